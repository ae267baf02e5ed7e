"""The manual page, the completion, and what `make install` and `make deb` produce."""

import os
import re
import subprocess

import pytest

from program import FIXTURES, ROOT, csv_rows, flowbpf

COMMANDS = re.findall(r"^  (?!flowbpf)(\w+)  ", flowbpf("--help").stdout, re.MULTILINE)


def run(*words, **options):
    done = subprocess.run(words, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done


def make(*words):
    """In the plain build, even while a sanitized one is under test."""
    run("make", "-C", ROOT, "-j2", *words, env={"PATH": os.environ["PATH"]})
    return ROOT / "build"


def options_of(command):
    return set(re.findall(r"^  (?:-\w, )?(--[\w-]+)", flowbpf(command, "--help").stdout, re.M))


def completions(*words):
    script = flowbpf("--completion").stdout + """
        COMP_WORDS=(flowbpf "$@") COMP_CWORD=$#; _flowbpf; echo "${COMPREPLY[@]}" """
    return set(run("bash", "-c", script, "bash", *words).stdout.split())


def test_the_manual_page_has_every_option_and_no_roff_fault():
    done = run("man", "--warnings", "-l", "-", input=flowbpf("--man").stdout,
               env={**os.environ, "LC_ALL": "C.UTF-8", "MANWIDTH": "120"})
    assert done.stderr == ""
    sections = dict(re.findall(r"^   flowbpf (\w+) (.*?)(?=^   \S|\Z)", done.stdout, re.M | re.S))
    assert list(sections) == COMMANDS and "train" in COMMANDS
    for command in COMMANDS:
        assert options_of(command) <= set(re.findall(r"--[\w-]+", sections[command]))


def test_bash_completes_commands_options_and_their_values():
    assert completions("") == set(COMMANDS)
    assert completions("train", "--") == options_of("train") | {"--help"}
    assert completions("train", "--algo", "nb") == {"nb", "nbd", "nbk", "nbtree"}
    assert completions("flows", "--format", "=", "j") == {"json"}
    assert completions("attach", "--mode", "") == {"auto", "xdp", "tc"}
    assert "lo" in completions("attach", "l")
    assert not completions("attach", "--model", "l")


def assert_classifies(program, folder):
    """Away from the checkout, with nothing on the PATH."""
    alone = {"cwd": folder, "env": {"PATH": "/nonexistent"}}
    run(program, "train", "--pcap", FIXTURES / "lab.pcap", "-o", "m.json", **alone)
    for model in ["--model", "m.json"], []:
        done = run(program, "classify", "--pcap", FIXTURES / "lab.pcap", "--format", "csv", *model,
                   **alone)
        assert "dns" in {row["class"] for row in csv_rows(done.stdout)}


def test_install_keeps_settings_and_uninstall_leaves_only_them(tmp_path):
    stage = tmp_path / "st age"
    places = f"DESTDIR={stage}", "PREFIX=/opt/f"
    make("install", *places)
    assert_classifies(stage / "opt/f/bin/flowbpf", tmp_path)
    unit = (stage / "opt/f/lib/systemd/system/flowbpf@.service").read_text()
    assert "ExecStart=/opt/f/bin/flowbpf attach" in unit
    (stage / "etc/flowbpf/default.conf").write_text("mine")
    make("install", *places)
    make("uninstall", *places)
    assert (stage / "etc/flowbpf/default.conf").read_text() == "mine"
    assert not [path for path in (stage / "opt").rglob("*") if path.is_file()]


@pytest.mark.skipif(not os.path.exists("/etc/debian_version"), reason="needs Debian")
def test_the_package_runs_and_depends_on_no_compiler(tmp_path):
    version = flowbpf("--version").stdout.split()[1]
    package, = make("deb").glob(f"flowbpf_{version}_*.deb")
    depends = run("dpkg-deb", "-f", package, "Depends").stdout
    assert "libbpf1" in depends and not re.search("clang|llvm", depends)
    run("dpkg-deb", "-x", package, tmp_path)
    assert_classifies(tmp_path / "usr/bin/flowbpf", tmp_path)

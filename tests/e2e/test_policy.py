"""Verdicts in the datapath: actions on real programs' traffic, reloads, and `compile`."""

import json
import os
import re
import socket
import subprocess
import threading

import pytest

import frames
from network import arrives, tcp_pair, udp_pair, wait_for
from program import FIXTURES, flowbpf

live = pytest.mark.live
SMALL, LARGE = 50, 500
# A classic BPF filter, since not every kernel has the `fw` one.
MARK_IS_0X10 = "4,32 0 0 4294963220,21 0 1 16,6 0 0 4294967295,6 0 0 0"
MODES = pytest.mark.parametrize("mode", ["xdp", "tc"])


def train_by_size(path, **sizes):
    """A model that decides at the first payload packet, by its size."""
    inputs = []
    for label, size in sizes.items():
        packets = [frames.udp(size, 40000 + n, back) for n in range(30) for back in (False, True)]
        capture = frames.saved(path.parent, frames.pcap(frames.timed(packets)), f"{label}.pcap")
        inputs.append(f"{label}={capture}")
    flowbpf("train", "--pcap", *inputs, "--features", "size1", "--at", 1, "-o", path)
    return path


@pytest.fixture(scope="module")
def by_size(tmp_path_factory):
    return train_by_size(tmp_path_factory.mktemp("m") / "size.json", small=SMALL, large=LARGE)


@pytest.fixture(scope="module")
def cascade(tmp_path_factory):
    path = tmp_path_factory.mktemp("m") / "cascade.json"
    flowbpf("train", "--pcap", FIXTURES / "lab.pcap", "--at", "2,4", "--max-depth", 6, "-o", path)
    return path


def serve_web(host, folder):
    """HTTP on port 7001 and TLS on port 7002."""
    host.run(["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=test",
              "-keyout", folder / "key.pem", "-out", folder / "cert.pem"])
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    host.start("/usr/bin/python3", "-m", "http.server", 7001, "--bind", "::", "-d", folder, **quiet)
    host.start("openssl", "s_server", "-www", "-accept", 7002, "-key", folder / "key.pem", "-cert",
               folder / "cert.pem", **quiet)
    host.wait_for_port(7001)
    host.wait_for_port(7002)


def fetches(host, url, seconds=20):
    return host.run(f"curl -sk --noproxy * -m {seconds} {url}", check=False).returncode == 0


@live
@MODES
def test_one_application_is_blocked_while_another_passes(hosts, tmp_path, cascade, mode):
    a, b = hosts
    serve_web(b, tmp_path)
    assert fetches(a, f"https://{b.ipv4}:7002/")
    a.attach("eth0", "--mode", mode, "--model", cascade, "--on", "tls=drop")
    for address in (b.ipv4, f"[{b.ipv6}]"):
        assert fetches(a, f"http://{address}:7001/")
    assert not fetches(a, f"https://{b.ipv4}:7002/", seconds=1)
    [blocked] = a.dump("--port", 7002)
    assert (blocked["verdict"], blocked["action"]) == ("tls", "drop")
    assert blocked["verdict_at"] in ("2", "4")
    [dropped] = [line for line in a.status()["classes"] if line["action"] == "drop"]
    assert dropped["class"] == "tls" and dropped["flows"] == 1 and dropped["packets"] > 0


@live
@MODES
def test_a_dscp_shows_at_the_peer_and_arrives_with_right_checksums(hosts, tmp_path, by_size, mode):
    a, b = hosts
    a.attach("eth0", "--mode", mode, "--model", by_size, "--on", "large=dscp:EF")
    seen = [host.start("tcpdump", "-i", "eth0", "-Z", "root", "-Q", "in", "-nvl", "-c", 4, "udp",
                       stdout=subprocess.PIPE, stderr=subprocess.PIPE) for host in hosts]
    for dump in seen:
        assert "listening" in dump.stderr.readline()
    for address, level, option in ((b.ipv4, socket.IPPROTO_IP, socket.IP_TOS),
                                   (b.ipv6, socket.IPPROTO_IPV6, socket.IPV6_TCLASS)):
        for size, tos in ((LARGE, 0xba), (SMALL, 0x22)):
            near, far = udp_pair(a, b, address, 7000 + size)
            near.setsockopt(level, option, 0x22)
            far.setsockopt(level, option, 0x22)
            ask = socket.IP_RECVTOS if address == b.ipv4 else socket.IPV6_RECVTCLASS
            near.setsockopt(level, ask, 1)
            assert arrives(near, far, size)
            far.send(b"x")
            assert near.recvmsg(1, 64)[1][0][2][0] == tos
    at_peer = seen[1].communicate()[0]
    assert re.findall(r"(?:tos|class) (0x..)", at_peer) == ["0xba", "0x22"] * 2
    assert "bad cksum" not in at_peer


@live
@MODES
def test_a_mark_reaches_nftables_inbound_and_an_htb_queue_outbound(hosts, by_size, mode):
    a, b = hosts
    a.run("nft -f -", input="""table inet t { chain c {
        type filter hook prerouting priority 0; meta mark & 0xf0 == 0x10 counter
    }; }""")
    a.run("tc -batch -", input=f"""
        qdisc add dev eth0 root handle 1: htb default 20
        class add dev eth0 parent 1: classid 1:10 htb rate 10mbit
        class add dev eth0 parent 1: classid 1:20 htb rate 10mbit
        filter add dev eth0 parent 1: bpf bytecode '{MARK_IS_0X10}' flowid 1:10
    """)
    a.attach("eth0", "--mode", mode, "--model", by_size, "--on", "large=mark:0x10/0xf0")
    for address in (b.ipv4, b.ipv6):
        for size in (SMALL, LARGE):
            near, far = udp_pair(b, a, address[:-1] + "1", 7000 + size)
            assert arrives(near, far, size) and arrives(far, near, 1) and arrives(near, far, 1)
    assert "packets 4 " in a.run("nft list ruleset").stdout
    assert " 2 pkt" in a.run("tc -s class show dev eth0 classid 1:10").stdout
    a.flowbpf("reload", "eth0", "--on", "none")
    assert "flowbpf_mark" not in a.run("bpftool net show").stdout


@live
def test_a_login_that_was_open_and_an_excepted_port_are_spared(hosts, by_size):
    a, b = hosts
    login = tcp_pair(b, a, a.ipv4, 7000)
    a.attach("eth0", "--model", by_size, "--on", "large=drop", "--except", "10.9.0.0/16, 22")
    assert arrives(*login, LARGE) and arrives(*tcp_pair(b, a, a.ipv4, 22), LARGE)
    assert not arrives(*tcp_pair(b, a, a.ipv4, 7001), LARGE, 0.3)
    assert a.status()["withheld"] == {"doubtful": 0, "midstream": 1, "excepted": 1}
    assert "1 midstream, 1 excepted" in a.flowbpf("status").stdout


@live
def test_a_dry_run_lasts_until_it_is_enforced(hosts, by_size):
    a, b = hosts
    a.attach("eth0", "--model", by_size, "--on", "small=drop", "--dry-run")
    assert "dry run" in a.flowbpf("reload", "eth0", "--on", "large=drop").stderr
    pair = udp_pair(b, a, a.ipv4, 7000)
    assert arrives(*pair, LARGE)
    assert [line["action"] for line in a.status()["classes"]] == ["drop"]
    a.flowbpf("reload", "eth0", "--enforce")
    assert not arrives(*pair, 1, 0.3)


@live
@pytest.mark.parametrize("words, status, cause", [
    (["--on", "nothing=drop"], 1, "no class 'nothing'"),
    (["--on", "dns=drop", "--model", "builtin:default"], 1, "kernel"),
    (["--on", "dns=dscp:64"], 2, "'64' is not a DSCP"),
    (["--on", "dns=mark:0x11/0x1"], 2, "outside its mask"),
    (["--on", "dns"], 2, "CLASS=ACTION"),
    (["--on", "dns=drop", "--on", "dns=pass"], 2, "two actions"),
    (["--except", "10.0.0.0/33"], 2, "10.0.0.0/33"),
    (["--on", "dns=drop", "--tap"], 2, "only copies"),
])
def test_a_wrong_policy_attaches_nothing(hosts, words, status, cause):
    assert cause in hosts[0].flowbpf("attach", "eth0", *words, status=status).stderr
    hosts[0].assert_clean()


@live
def test_verdicts_carry_over_by_name_and_a_failed_reload_changes_nothing(hosts, tmp_path, by_size):
    a, b = hosts
    other = train_by_size(tmp_path / "other.json", aardvark=900, zebra=300, large=10)
    a.attach("eth0", "--model", by_size, "--on", "small=dscp:1")
    small, large = udp_pair(b, a, a.ipv4, 7001), udp_pair(b, a, a.ipv4, 7002)
    assert arrives(*small, SMALL) and arrives(*large, LARGE)

    assert "no class 'small'" in a.flowbpf("reload", "eth0", "--model", other, status=1).stderr
    assert [row["action"] for row in a.dump()] == ["pass", "dscp"]

    a.flowbpf("reload", "eth0", "--model", other, "--on", "large=drop", "--on", "zebra=drop")
    assert [(row["verdict"], row["action"]) for row in a.dump()] == [("large", "drop"), ("", "")]
    assert arrives(*small, 1) and not arrives(*large, 1, 0.3)


@live
def test_on_alone_brings_in_the_built_in_cascade(hosts):
    a, _ = hosts
    a.attach("eth0")
    a.flowbpf("reload", "eth0", "--on", "bittorrent=drop")
    assert a.status()["orders"]["model"] == "builtin:kernel"


@live
@MODES
def test_reloads_under_load_lose_no_packet_and_no_flow(hosts, tmp_path, by_size, mode):
    """RELOADS=1000 makes it a long test."""
    a, b = hosts
    models = [by_size, train_by_size(tmp_path / "other.json", aardvark=900, large=LARGE, small=1)]
    a.attach("eth0", "--mode", mode, "--model", by_size, "--on", "large=dscp:EF")
    pairs = [udp_pair(b, a, a.ipv4, 7000 + n) for n in range(50)]
    done, rounds = threading.Event(), []

    def load():
        while not done.is_set() and len(rounds) < 1_000_000:
            rounds.append(all(arrives(near, far, LARGE) and arrives(far, near, 1)
                              for near, far in pairs))

    thread = threading.Thread(target=load)
    thread.start()
    try:
        wait_for(lambda: rounds)
        for n in range(int(os.environ.get("RELOADS", 10))):
            a.flowbpf("reload", "eth0", "--model", models[n % 2], "--on",
                      "large=mark:1" if n % 3 else "large=dscp:EF")
    finally:
        done.set()
        thread.join()
    assert all(rounds)
    flows = [(row["class"], int(row["fpackets"]), int(row["bpackets"])) for row in a.detach()]
    assert flows == [("large", len(rounds), len(rounds))] * len(pairs)


def test_the_object_reads_in_llvm_objdump_and_the_listing_has_names(by_size, tmp_path):
    listing = flowbpf("compile", by_size, "-o", tmp_path / "tree.o", "--asm").stdout
    assert f"; size1 > {SMALL}" in listing and "; large, confidence" in listing
    code = subprocess.run(["llvm-objdump", "-d", tmp_path / "tree.o"], capture_output=True,
                          text=True, check=True).stdout
    assert f"s> {SMALL} goto" in code.split("<flowbpf_tree>:")[1]


def test_the_listing_spells_every_instruction_of_the_built_in_cascade():
    listing = flowbpf("compile", "builtin:kernel", "--asm").stdout
    assert "goto" in listing and "(null)" not in listing


@live
def test_bpftool_loads_the_object(hosts, tmp_path):
    flowbpf("compile", "builtin:kernel", "-o", tmp_path / "tree.o")
    shown = hosts[0].run(["sh", "-ec", 'mount -t bpf bpf /sys/fs/bpf; cd /sys/fs/bpf; '
                          'bpftool prog load "$0" tree; bpftool -j prog show pinned tree',
                          tmp_path / "tree.o"])
    assert json.loads(shown.stdout)["name"] == "flowbpf_decide"


def test_a_port_is_a_feature_only_when_named(tmp_path, cascade):
    flowbpf("train", "--pcap", FIXTURES / "lab.pcap", "--features", "dst_port", "--at", 1, "-o",
            tmp_path / "m.json")
    listing = flowbpf("compile", tmp_path / "m.json", "--asm").stdout
    assert re.search("; dst_port (<=|>) 53\n", listing)
    assert "_port" not in flowbpf("show", cascade).stdout


def test_a_model_of_finished_flows_does_not_compile(tmp_path):
    flowbpf("train", "--pcap", FIXTURES / "lab.pcap", "-o", tmp_path / "m.json")
    assert "--at" in flowbpf("compile", tmp_path / "m.json", "--asm", status=1).stderr

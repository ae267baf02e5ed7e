"""Each format, read back by the programs that people open it with."""

import io
import json
import os
import subprocess

import pandas
import pytest

from frames import pcap, saved, timed, udp
from program import FIXTURES, flowbpf

LAB = FIXTURES / "lab.pcap"
WEKA = "/usr/share/java/weka.jar"
AWKWARD = ['say "hi", twice', "it's {50%} \\ ?", "two\nlines", "naïve 漢字", "?", "a;b\tc"]
FORMULAS = ["+1", "-cmd|x", "@SUM(A1)"]


def labelled(folder, labels, output):
    words = [f"{label}={saved(folder, pcap(timed([udp(), udp(back=True)])), str(at))}"
             for at, label in enumerate(labels)]
    return flowbpf("flows", *(f"--pcap={word}" for word in words), "--format", output).stdout


def test_pandas_reads_csv_and_json_alike():
    text = {output: flowbpf("flows", "--pcap", LAB, "--features", "all", "--format", output).stdout
            for output in ("csv", "json")}
    table = pandas.read_csv(io.StringIO(text["csv"]))
    assert table.to_dict("records") == [json.loads(line) for line in text["json"].splitlines()]
    assert list(table.columns[:12]) == ("start src_ip src_port dst_ip dst_port protocol duration "
                                        "fpackets fbytes bpackets bbytes end_reason").split()
    assert list(table.select_dtypes(exclude="int64")) == ["start", "src_ip", "dst_ip", "end_reason"]
    assert str(pandas.to_datetime(table["start"]).dt.tz) == "UTC"


def test_labels_stay_text_in_csv_and_json(tmp_path):
    table = pandas.read_csv(io.StringIO(labelled(tmp_path, AWKWARD + FORMULAS, "csv")))
    assert list(table["label"]) == AWKWARD + [f"'{formula}" for formula in FORMULAS]
    lines = labelled(tmp_path, AWKWARD + FORMULAS, "json").splitlines()
    assert [json.loads(line)["label"] for line in lines] == AWKWARD + FORMULAS


def test_weka_opens_arff_with_the_label_as_its_class(tmp_path):
    path = saved(tmp_path, labelled(tmp_path, AWKWARD, "arff").encode(), "flows.arff")
    report = subprocess.run(["java", "-cp", WEKA, "weka.core.Instances", path], check=True,
                            capture_output=True, text=True).stdout
    assert f"Num Instances:  {len(AWKWARD)}" in report
    label = report.strip().splitlines()[-1].split()
    assert label[1:4] == ["label", "Nom", "100%"] and label[-1] == str(len(AWKWARD))


@pytest.mark.parametrize("output", ["table", "csv", "json", "arff"])
def test_a_hostile_file_name_is_valid_utf8_with_no_control_code(tmp_path, output):
    name = os.fsdecode(b"\x1b[2J\xff\xc2\x9b\xed\xa0\x80\xf4\x90\x80\x80.pcap")
    capture = saved(tmp_path, pcap(timed([udp(), udp(back=True)])), name)
    text = flowbpf("flows", "--pcap", f"x={capture}", "--format", output).stdout
    assert "[2J\ufffd" in text and all(line.isprintable() for line in text.split("\n"))


def test_a_table_has_readable_units_in_aligned_columns(tmp_path):
    packets = timed([udp(1472), udp(1472), udp(port=7)], 20_300)
    text = flowbpf("flows", "--pcap", saved(tmp_path, pcap(packets)), "--features", "fbytes").stdout
    assert [line[29:] for line in text.splitlines()] == [
        "src_ip     src_port  dst_ip        dst_port  protocol  duration  fpackets    fbytes"
        "  bpackets    bbytes  end_reason",
        "192.0.2.1     40000  198.51.100.2         9        17   20.3 ms         2   3.00 kB"
        "         0       0 B  stop",
        "192.0.2.1         7  198.51.100.2         9        17      0 us         1      38 B"
        "         0       0 B  stop"]


def test_output_ignores_the_locale_and_the_time_zone():
    words = ("classify", "--pcap", LAB, "--format", "csv")
    german = {**os.environ, "LC_ALL": "de_DE.UTF-8", "TZ": "Asia/Tokyo"}
    assert flowbpf(*words, env=german).stdout == flowbpf(*words).stdout

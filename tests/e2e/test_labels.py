"""Labels for captures, and the labelled export."""

import gzip
import json
import shutil
import subprocess
from collections import Counter
from datetime import datetime

import pytest

from program import FIXTURES, csv_rows, flowbpf

LAB = FIXTURES / "lab.pcap"
TRUTH = csv_rows((FIXTURES / "lab.pcap.labels.csv").read_text())
TUPLE = "protocol", "src_ip", "src_port", "dst_ip", "dst_port"


def export(*args):
    return csv_rows(flowbpf("flows", *args, "--format", "csv").stdout)


def key(row):
    return row["protocol"], frozenset({(row["src_ip"], row["src_port"]),
                                       (row["dst_ip"], row["dst_port"])})


def labels(rows):
    return {key(row): row["label"] for row in rows}


def copy(source, target):
    target.parent.mkdir(parents=True, exist_ok=True)
    return shutil.copy(source, target)


@pytest.mark.parametrize("how", ["port", "csv"])
def test_flows_get_the_labels_that_the_lab_recorded(how):
    assert labels(export("--pcap", LAB, "--label-by", how)) == labels(TRUTH)


def test_ports_can_be_added_and_removed():
    rows = export("--pcap", LAB, "--port", "udp/440-450=h3,22=")
    assert labels(rows) == {flow: "h3" if label == "quic" else label
                            for flow, label in labels(TRUTH).items() if label != "ssh"}


def test_a_label_on_a_path_overrides_the_folders_name(tmp_path):
    for name in "a/x.pcap", "deep/b/x.pcap", "c/k=v.pcap", "d/x.pcap":
        copy(LAB, tmp_path / name)
    rows = export("--pcap", tmp_path / "a", tmp_path / "deep", tmp_path / "c" / "k=v.pcap",
                  f"given={tmp_path}/d", "--label-by", "dir")
    assert Counter(row["label"] for row in rows) == dict.fromkeys(["a", "b", "c", "given"],
                                                                  len(TRUTH))


def test_ndpireader_labels_a_gzipped_capture_with_an_awkward_name(tmp_path):
    capture = tmp_path / "a,b.pcap.gz"
    capture.write_bytes(gzip.compress(LAB.read_bytes()))
    subprocess.run(["ndpiReader", "-q", "-i", LAB, "-C", tmp_path / "n.csv"], check=True)
    found = labels(export("--pcap", capture, "--label-by", "dpi"))
    assert found == labels(export("--pcap", LAB, "--labels", tmp_path / "n.csv"))
    plain = labels(row for row in TRUTH if row["label"] in ("dns", "http", "ssh"))
    assert plain.items() <= found.items()


def test_a_missing_ndpireader_is_named():
    done = flowbpf("flows", "--pcap", LAB, "--label-by", "dpi", env={"PATH": "/none"}, status=1)
    assert "libndpi-bin" in done.stderr


@pytest.mark.parametrize("form", sorted((FIXTURES / "labels").iterdir()), ids=lambda p: p.name)
def test_each_form_of_label_file_is_joined(tmp_path, form):
    text = form.read_bytes().decode()
    tcp = next(row for row in TRUTH if row["label"] == "tls" and "." in row["src_ip"]
               and row["dst_port"] == "443")
    udp = next(row for row in TRUTH if row["label"] == "dns" and ":" in row["src_ip"]
               and row["protocol"] == "17" and row["dst_port"] == "53")
    for old, new in {"10.0.0.1": tcp["src_ip"], "10.0.0.2": tcp["dst_ip"], "40000": tcp["src_port"],
                     "fd00::1": udp["src_ip"], "fd00::2": udp["dst_ip"],
                     "40001": udp["src_port"]}.items():
        text = text.replace(old, new)
    (tmp_path / "labels").write_bytes(text.encode())
    assert labels(export("--pcap", LAB, "--labels", tmp_path / "labels")) == labels([tcp, udp])


def test_time_tells_apart_the_uses_of_one_tuple(tmp_path):
    flow = export("--pcap", LAB, "--label-by", "port")[0]
    start = datetime.fromisoformat(flow["start"].replace("Z", "+00:00")).timestamp()
    cells = ",".join(flow[name] for name in TUPLE)
    uses = (-90, "earlier"), (0.4, "this"), (70, "later")
    for column in "start", "other":
        (tmp_path / column).write_text(",".join(TUPLE) + f",{column},label\n" + "".join(
            f"{cells},{start + shift:.3f},{label}\n" for shift, label in uses))
    assert labels(export("--pcap", LAB, "--labels", tmp_path / "start")) == {key(flow): "this"}
    done = flowbpf("flows", "--pcap", LAB, "--labels", tmp_path / "other", status=1)
    assert "disagree" in done.stderr


def test_an_address_that_ndpi_mangled_is_matched(tmp_path):
    pair = "2001:db8:0:5:0:0:0:1", "2001:db8:1:2:0:19:0:0"
    (tmp_path / "hex").write_text("I\n0000 01 02\nO\n0000 03 04\n")
    subprocess.run(["text2pcap", "-qD", "-6", ",".join(pair), "-u", "7,9", tmp_path / "hex",
                    tmp_path / "c.pcap"], check=True)
    (tmp_path / "c.labels.csv").write_text(
        ",".join(TUPLE) + ",label\n17,2001:db8::5::1,7,2001:db8:1:2::19::,9,echo\n")
    rows = export("--pcap", tmp_path / "c.pcap", "--label-by", "csv")
    assert [row["label"] for row in rows] == ["echo"]


def test_a_bad_label_row_is_reported_with_its_line(tmp_path):
    (tmp_path / "l.csv").write_text(",".join(TUPLE) + ",label\n6,10.0.0.1,1,10.0.0.256,2,x\n")
    done = flowbpf("flows", "--pcap", LAB, "--labels", tmp_path / "l.csv", status=1)
    assert "line 2: '10.0.0.256'" in done.stderr


def test_the_class_map_merges_and_drops(tmp_path):
    (tmp_path / "map").write_text("\ufeff# web\r\nHTTP = web\r\n\r\nt?s,web\r\ndns=dns\r\n*=\r\n")
    names = {"http": "web", "tls": "web", "dns": "dns"}
    expected = {flow: names[label] for flow, label in labels(TRUTH).items() if label in names}
    for rules in "HTTP=web,t?s=web,dns=dns,*=", tmp_path / "map":
        assert labels(export("--pcap", LAB, "--class-map", rules)) == expected


def test_train_counts_each_class_and_what_it_left_out(tmp_path):
    said = flowbpf("train", "--pcap", LAB, "--class-map", "dns=", "-o", tmp_path / "m").stderr
    counts = Counter(row["label"] for row in TRUTH)
    assert f"{counts.pop('dns')} dropped" in said
    lines = [line.split() for line in said.splitlines()]
    assert all([name, str(count)] in lines for name, count in counts.items())
    assert "telnet" in next(line for line in said.splitlines() if "too small" in line)


def test_one_way_flows_are_not_trained_on(tmp_path):
    done = flowbpf("train", "--pcap", LAB, "--filter", "dst port 53", "-o", tmp_path / "m",
                   status=1)
    assert "no labelled flows" in done.stderr and "incomplete" in done.stderr
    assert not (tmp_path / "m").exists()


@pytest.mark.parametrize("form", ["csv", "arff", "json"])
@pytest.mark.parametrize("features", [[], ["--features", "paper"]], ids=["default", "paper"])
def test_training_on_the_export_equals_training_on_the_captures(tmp_path, form, features):
    awkward = "ssh==sum(A1),ntp=NA,dns=7.0,smtp=it's 5% \\ {x},tls=é;"
    (tmp_path / "map").write_text(awkward.replace(",", "\n").replace("==sum(A1)", '="=sum(A1)"'))
    source = ["--pcap", LAB, copy(LAB, tmp_path / "b c.pcap"), "--class-map", tmp_path / "map",
              *features]
    table = tmp_path / "export"
    table.write_text(flowbpf("flows", *source, "--format", form).stdout)

    def outcome(*args):
        model = flowbpf("train", *args, "--algo", "forest", "-o", "-").stdout
        scores = flowbpf("eval", *args, "--by-capture", "--format", "json").stdout
        return model, json.loads(scores)["confusion"]

    assert outcome("--table", table) == outcome(*source)


@pytest.mark.parametrize("features", ["paper", "early", "portable", "portable,fine", "all"])
def test_an_export_of_any_set_trains_the_same_model(tmp_path, features):
    source = "--pcap", LAB, "--label-by", "csv", "--features", features
    (tmp_path / "t.csv").write_text(flowbpf("flows", *source, "--format", "csv").stdout)
    assert (flowbpf("train", "--table", tmp_path / "t.csv", "-o", "-").stdout
            == flowbpf("train", *source, "-o", "-").stdout)


def test_a_label_column_of_no_known_name_is_named(tmp_path):
    text = (FIXTURES / "lab.pcap.labels.csv").read_text().replace("label", "activity", 1)
    (tmp_path / "l.csv").write_text(text)
    done = flowbpf("flows", "--pcap", LAB, "--labels", tmp_path / "l.csv")
    assert "its last, 'activity', gives the labels" in done.stderr


@pytest.mark.parametrize("victim", ["x.pcap", "l.csv", "map.txt"])
def test_a_model_never_replaces_its_own_input(tmp_path, victim):
    copy(LAB, tmp_path / "x.pcap")
    copy(FIXTURES / "lab.pcap.labels.csv", tmp_path / "l.csv")
    (tmp_path / "map.txt").write_text("tls=web\n")
    before = (tmp_path / victim).read_bytes()
    done = flowbpf("train", "--pcap", f"a={tmp_path}/x.pcap", "--labels", tmp_path / "l.csv",
                   "--class-map", tmp_path / "map.txt", "-o", tmp_path / victim, status=2)
    assert "is an input" in done.stderr and (tmp_path / victim).read_bytes() == before

"""The feature sets, and the features that are derived from a flow's first sizes."""

import pytest

from frames import ACK, SYN, pcap, tcp, timed, udp
from program import FIXTURES, csv_rows, flowbpf

EARLY = [*(f"size{n}" for n in range(1, 9)), *(f"burst{n}" for n in range(1, 5))]
DERIVED = ["handshake", "minsize", "alignment", "reply"]


def extra_columns(*options):
    text = flowbpf("flows", "--pcap", FIXTURES / "lab.pcap", "--format", "csv", *options).stdout
    return text.splitlines()[0].partition("end_reason,")[2].split(",")


def test_the_early_set_is_sizes_and_bursts_alone():
    assert extra_columns("--features", "early") == EARLY


def test_training_reads_the_portable_set_by_default():
    assert extra_columns("--label-by", "csv") == ["maxfpktl", "maxbpktl", *EARLY, *DERIVED,
                                                  "capture", "label"]


def datagrams(*sizes):
    return [udp(abs(size), back=size < 0) for size in sizes]


@pytest.mark.parametrize("packets, expected", [
    (datagrams(20, 28, -32), [0, 20, 4, 66]),
    (datagrams(128, -64), [0, 64, 16, 50]),
    (datagrams(33), [0, 33, 1, 0]),
    (datagrams(*[40] * 8, *[-3] * 30), [0, 40, 8, 20]),
    ([tcp(SYN, seq=0), tcp(ACK, 6), tcp(ACK, 6), tcp(ACK, 600, back=True)], [1, 6, 2, 10000]),
    ([tcp(SYN)], [1, 0, 16, 0]),
])
def test_derived_features_have_the_values_worked_out_by_hand(tmp_path, packets, expected):
    (tmp_path / "one.pcap").write_bytes(pcap(timed(packets)))
    row, = csv_rows(flowbpf("flows", "--pcap", tmp_path / "one.pcap", "--features", "portable",
                            "--format", "csv").stdout)
    assert [int(row[name]) for name in DERIVED] == expected


def confidence_between_classes(tmp_path, column, *options):
    """Of a row just on one side of the midpoint between two classes that each have one value."""
    (tmp_path / "train.csv").write_text(f"{column},label\n" + "1000,a\n1020,b\n" * 200)
    (tmp_path / "test.csv").write_text(f"{column},label\n1009,a\n")
    flowbpf("train", "--table", tmp_path / "train.csv", "--algo", "forest", "--param",
            "min-leaf=50", *options, "-o", tmp_path / "model.json")
    row, = csv_rows(flowbpf("classify", "--table", tmp_path / "test.csv", "--model",
                            tmp_path / "model.json", "--format", "csv").stdout)
    return float(row["confidence"])


def test_a_forest_allows_for_sizes_that_are_slightly_off(tmp_path):
    assert confidence_between_classes(tmp_path, "size1") < 0.75
    assert confidence_between_classes(tmp_path, "size1", "--blur", 0) == 1


def test_columns_that_are_no_sizes_are_not_blurred(tmp_path):
    assert confidence_between_classes(tmp_path, "duration") == 1

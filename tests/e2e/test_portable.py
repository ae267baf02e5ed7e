"""The feature sets, and the features that are derived from a flow's first sizes."""

import pytest

from frames import ACK, FIN, RST, SYN, pcap, tcp, timed, udp
from program import FIXTURES, csv_rows, flowbpf

EARLY = [*(f"size{n}" for n in range(1, 9)), *(f"burst{n}" for n in range(1, 5))]
DERIVED = ["handshake", "teardown", "minsize", "minfsize", "minbsize", "lastfsize", "lastbsize",
           "shortsegments", "wordshare", "reply", "followup"]


def extra_columns(*options):
    text = flowbpf("flows", "--pcap", FIXTURES / "lab.pcap", "--format", "csv", *options).stdout
    return text.splitlines()[0].partition("end_reason,")[2].split(",")


def test_the_early_set_is_sizes_and_bursts_alone():
    assert extra_columns("--features", "early") == EARLY


def test_training_reads_the_portable_set_by_default():
    assert extra_columns("--label-by", "csv") == ["maxfpktl", "maxbpktl", *EARLY, "handshake",
                                                  "minsize", "wordshare", "reply", "capture",
                                                  "label"]


def test_all_is_every_set():
    assert extra_columns("--features", "all") == extra_columns("--features",
                                                               "paper,early,portable,fine")


def datagrams(*sizes):
    return [udp(abs(size), back=size < 0) for size in sizes]


@pytest.mark.parametrize("packets, expected", [
    (datagrams(20, 28, -32), [0, 0, 20, 20, 32, 28, 32, 3, 100, 66, 0]),
    (datagrams(129, -64, 258), [0, 0, 64, 129, 64, 258, 64, 1, 33, 49, 200]),
    (datagrams(33), [0, 0, 33, 33, 0, 33, 0, 1, 0, 0, 0]),
    (datagrams(1200, 5), [0, 0, 5, 5, 0, 5, 0, 1, 50, 0, 0]),
    # Only the first 30 segments count.
    (datagrams(*[40] * 8, *[-3] * 22, 1, -1), [0, 0, 3, 40, 3, 40, 3, 30, 26, 20, 0]),
    # The second is sent again.
    ([tcp(SYN, seq=0), tcp(ACK, 6), tcp(ACK, 6), tcp(ACK, 600, back=True)],
     [1, 0, 6, 6, 600, 6, 600, 1, 50, 10000, 0]),
    # What is left over from a full segment is not the smallest.
    ([tcp(ACK, 1200, seq=1), tcp(ACK, 5, seq=1201), tcp(FIN | ACK, 31, seq=1206)],
     [0, 1, 31, 31, 0, 31, 0, 2, 33, 0, 0]),
    ([tcp(SYN)], [1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]),
    ([tcp(SYN), tcp(RST, back=True)], [1, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0]),
])
def test_derived_features_have_the_values_worked_out_by_hand(tmp_path, packets, expected):
    (tmp_path / "one.pcap").write_bytes(pcap(timed(packets)))
    row, = csv_rows(flowbpf("flows", "--pcap", tmp_path / "one.pcap", "--features", "all",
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

"""IPFIX and pseudonyms from captures, judged by nfdump, nfanon and tshark."""

import hashlib
import socket
import subprocess
from collections import Counter

import pytest

from collectors import Nfcapd, Recorder, free_port
from frames import SECOND, START, flows, pcap, pcap_records, saved, tcp, timed, udp, RST
from network import wait_for
from program import FIXTURES, FLOWBPF, csv_rows, flowbpf

LAB = FIXTURES / "lab.pcap"
KEY = b"a key that only this test knows"


def directions(rows):
    """Packets and bytes by one-way 5-tuple."""
    totals = Counter()
    for row in rows:
        ends = (row["src_ip"], row["src_port"]), (row["dst_ip"], row["dst_port"])
        for way, step in (("f", 1), ("b", -1)):
            for unit in ("packets", "bytes"):
                totals[ends[::step], unit] += row[way + unit]
    return +totals


def collected(records):
    totals = Counter()
    for record in records:
        ends = (record["sa"], int(record["sp"])), (record["da"], int(record["dp"]))
        totals[ends, "packets"] += int(record["ipkt"])
        totals[ends, "bytes"] += int(record["ibyt"])
    return totals


def test_nfdump_reports_each_direction_exactly(tmp_path):
    with Nfcapd(tmp_path / "flows") as collector:
        rows = flows(LAB, "--ipfix", collector.address)[0]
    assert len(rows) > 50
    assert collected(collector.records()) == directions(rows)


def test_interim_records_add_up_and_leave_the_features_alone(tmp_path):
    packets = [udp(100, back=at % 3 == 2) for at in range(300)]
    capture = saved(tmp_path, pcap(timed(packets, SECOND)))
    with Nfcapd(tmp_path / "flows") as collector:
        rows = flows(capture, "--features", "all", "--ipfix", collector.address)[0]
    assert rows == flows(capture, "--features", "all")[0]
    records = collector.records()
    assert [int(record["ipkt"]) for record in records] == [40, 20] * 5
    assert sum(int(record["ibyt"]) for record in records) == 300 * 128


@pytest.mark.parametrize("over_tcp", [False, True])
def test_tshark_decodes_the_classes_with_no_complaint(tmp_path, over_tcp):
    with Recorder(over_tcp) as recorder:
        rows = csv_rows(flowbpf("classify", "--pcap", LAB, "--format", "csv", "--ipfix",
                                recorder.address).stdout)
    names, packets = recorder.decode(tmp_path, "appl_name", "packets")
    sent = [(row["class"], row[way]) for row in rows for way in ("fpackets", "bpackets")
            if row[way] != "0"]
    assert list(zip(names, packets)) == sent
    assert max(map(len, recorder.messages())) <= 1400


def test_records_carry_absolute_times_and_why_they_ended(tmp_path):
    packets = [(START, tcp()), (START + 1_500_000, tcp(RST)), (START + 2 * SECOND, udp(port=1)),
               (START + 100 * SECOND, udp(port=2)), (START + 111 * SECOND, udp(port=2))]
    with Recorder() as recorder:
        flows(saved(tmp_path, pcap(packets)), "--ipfix", recorder.address, "--active-timeout", 10)
    ports, reasons, durations = recorder.decode(tmp_path, "srcport", "flow_end_reason", "timedelta")
    assert sorted(zip(ports, reasons)) == [("1", "1"), ("2", "2"), ("2", "4"), ("40000", "3")]
    assert float(durations[0]) == 1.5
    assert (START // 1000).to_bytes(8, "big") in recorder.data


@pytest.mark.parametrize("scheme, kind", [("", socket.SOCK_DGRAM), ("tcp://", socket.SOCK_STREAM)])
def test_an_absent_collector_fails_a_capture_at_once(scheme, kind):
    rows, message = flows(LAB, "--ipfix", f"{scheme}127.0.0.1:{free_port(kind)}", status=1)
    assert not rows and "Connection refused; start it first" in message


@pytest.mark.parametrize("address", ["127.0.0.1:0", "127.0.0.1:x", ":9", "::1:9", "[::1]9"])
def test_a_malformed_collector_is_misuse(address):
    assert f"'{address}' is not HOST:PORT" in flows(LAB, "--ipfix", address, status=2)[1]


@pytest.mark.parametrize("over_tcp", [False, True])
def test_a_restarted_collector_gets_the_templates_and_what_it_missed(tmp_path, over_tcp):
    def close_flow(port):
        meter.stdin.write(pcap_records(timed([tcp(RST, port=port)])))

    with Recorder(over_tcp) as first:
        meter = subprocess.Popen([FLOWBPF, "flows", "--pcap", "-", "--ipfix", first.address],
                                 stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, bufsize=0,
                                 stderr=subprocess.PIPE)
        meter.stdin.write(pcap([]))
        close_flow(1)
        wait_for(lambda: len(list(first.messages())) == 2)
    close_flow(2)
    assert b"holding records" in meter.stderr.readline()
    with Recorder(over_tcp, first.port) as second:
        close_flow(3)
        meter.communicate()
    assert meter.returncode == 0
    assert second.decode(tmp_path, "srcport") == [["2", "3"]]


def test_pseudonyms_are_those_of_nfanon_in_rows_and_in_ipfix(tmp_path):
    key = saved(tmp_path, KEY + b"\r\n", "key")
    with Nfcapd(tmp_path / "plain") as plain, Nfcapd(tmp_path / "hidden") as hidden:
        real = flows(LAB, "--ipfix", plain.address)[0]
        rows = flows(LAB, "--ipfix", hidden.address, "--anonymize", key)[0]
    assert not {row["src_ip"] for row in real} & {row["src_ip"] for row in rows}
    assert collected(hidden.records()) == directions(rows)
    subprocess.run(["nfanon", "-q", "-K", "0x" + hashlib.sha256(KEY).hexdigest(), "-r",
                    plain.folder], check=True, capture_output=True)

    def ipv4(totals):
        return {key: count for key, count in totals.items() if "." in key[0][0][0]}
    assert ipv4(directions(rows)) == ipv4(collected(plain.records())) != {}


@pytest.mark.parametrize("command", [["flows"], ["flows", "--label-by", "port"], ["classify"]])
@pytest.mark.parametrize("output", ["table", "csv", "json", "arff"])
def test_no_output_shows_a_real_address(tmp_path, command, output):
    text = flowbpf(*command, "--pcap", LAB, "--format", output, "--anonymize",
                   saved(tmp_path, KEY, "key")).stdout
    assert text.count("\n") > 50
    assert not any(row[end] in text for row in flows(LAB)[0] for end in ("src_ip", "dst_ip"))


def test_a_short_key_is_refused(tmp_path):
    key = saved(tmp_path, b"secret\n", "key")
    assert "under 16 bytes" in flows(LAB, "--anonymize", key, status=1)[1]

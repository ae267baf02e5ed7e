"""What `attach` sends out: IPFIX, the log file and pseudonyms, and their faults."""

import json
import os
import signal
import socket

import pytest

from collectors import Nfcapd, Recorder
from frames import saved
from network import arrives, udp_pair, wait_for

pytestmark = pytest.mark.live

PORT = 4739


def one_flow(hosts, port=9000):
    near, far = udp_pair(*hosts, hosts[1].ipv4, port)
    with near, far:
        assert arrives(near, far, 100)


def counter(host, name):
    return host.status()["output"][name]


def test_nfdump_reports_exactly_what_a_long_flow_sent(hosts, tmp_path):
    a, b = hosts
    with Nfcapd(tmp_path / "collected", PORT, a.prefix) as collector:
        a.attach("eth0", "--ipfix", collector.address, "--active-timeout", 0.2)
        near, far = udp_pair(a, b, b.ipv6, 9000)
        with near, far:
            for interim in range(3):
                wait_for(lambda: counter(a, "ipfix_delivered") >= 2 * interim)
                for _ in range(10):
                    assert arrives(near, far, 100) and arrives(far, near, 500)
        rows = a.detach()
    assert [(row["fpackets"], row["bpackets"]) for row in rows] == [("30", "30")]
    for source, size in ((a.ipv6, 148), (b.ipv6, 548)):
        records = [record for record in collector.records() if record["sa"] == source]
        assert len(records) >= 3
        assert sum(int(record["ipkt"]) for record in records) == 30
        assert sum(int(record["ibyt"]) for record in records) == 30 * size


@pytest.mark.parametrize("scheme", ["", "tcp://"])
def test_a_late_collector_stalls_nothing_and_misses_nothing(hosts, tmp_path, scheme):
    a = hosts[0]
    a.attach("eth0", "--timeout", 0.2, "--ipfix", f"{scheme}127.0.0.1:{PORT}")
    one_flow(hosts)
    assert wait_for(a.written) and counter(a, "ipfix_waiting") == 1
    with a.inside():
        recorder = Recorder(bool(scheme), PORT)
    with recorder:
        wait_for(lambda: counter(a, "ipfix_delivered") == 1)
        rows = a.detach()
    assert recorder.decode(tmp_path, "dstport", "appl_name") == [["9000"], [rows[0]["class"]]]


def test_records_wait_for_a_collector_whose_host_tires_of_refusing(hosts):
    a, b = hosts
    with a.socket(kind=socket.SOCK_DGRAM) as probe:
        for _ in range(5):  # all but one of the refusals that it gives in a burst
            probe.sendto(b"x", (b.ipv4, PORT))
    a.attach("lo", "--timeout", 0.1, "--ipfix", f"{b.ipv4}:{PORT}")
    assert arrives(*udp_pair(a, a, "127.0.0.1", 9000), 100)
    # UdpNoPorts counts the datagrams that found no collector.
    wait_for(lambda: int(b.run("nstat -asz UdpNoPorts").stdout.split()[2]) >= 8)
    assert a.status("lo")["output"]["ipfix_delivered"] == 0
    with b.socket(kind=socket.SOCK_DGRAM) as collector:
        collector.bind((b.ipv4, PORT))
        wait_for(lambda: a.status("lo")["output"]["ipfix_delivered"] == 1)
        assert any((9000).to_bytes(2, "big") in collector.recv(2000) for _ in range(2))
        a.detach("lo")


def test_rows_are_appended_only_under_their_own_header(hosts):
    a = hosts[0]
    for port in 9001, 9002:
        a.attach("eth0")
        one_flow(hosts, port)
        rows = a.detach()
    assert [row["dst_port"] for row in rows] == ["9001", "9002"]
    done = a.flowbpf("attach", "eth0", "--features", "early", "-o", a.folder / "flows.csv",
                     status=1)
    assert "holds other columns" in done.stderr and a.written() == rows
    a.assert_clean()


@pytest.mark.parametrize("active, reasons, packets", [(0.2, ["2", "1"], ["1", "0"]),
                                                      (1.9, ["1"], ["1"])])
def test_the_last_record_tells_that_a_flow_timed_out(hosts, tmp_path, active, reasons, packets):
    a = hosts[0]
    with a.inside():
        recorder = Recorder()
    with recorder:
        a.attach("eth0", "--timeout", 2, "--active-timeout", active, "--ipfix", recorder.address)
        one_flow(hosts)
        wait_for(a.written)
        a.detach()
    assert recorder.decode(tmp_path, "flow_end_reason", "packets") == [reasons, packets]


def test_a_collector_that_never_reads_does_not_hold_up_the_log(hosts):
    a, b = hosts
    a.run(["sysctl", "-w", "net.ipv4.tcp_wmem=4096 4096 4096"])
    with a.socket() as deaf, a.socket(kind=socket.SOCK_DGRAM) as sender:
        deaf.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1)
        deaf.bind(("127.0.0.1", PORT))
        deaf.listen()
        daemon = a.attach_foreground("eth0", "--timeout", 0.2, "--output", a.folder / "flows.csv",
                                     "--ipfix", f"tcp://127.0.0.1:{PORT}")
        for port in range(1, 2001):
            sender.sendto(b"x", (b.ipv4, port))
        wait_for(lambda: len(a.written()) == 2000)
        waiting = wait_for(lambda: counter(a, "ipfix_waiting"))
        a.detach()
    assert waiting <= 2000 and "of 2000 records were dropped" in daemon.stderr.read()


def test_sighup_reopens_a_rotated_log(hosts, tmp_path):
    a = hosts[0]
    pid = a.attach("eth0", "--timeout", 0.2)
    one_flow(hosts, 9001)
    wait_for(a.written)
    (tmp_path / "flows.csv").rename(tmp_path / "old.csv")
    os.kill(pid, signal.SIGHUP)
    wait_for((tmp_path / "flows.csv").exists)
    one_flow(hosts, 9002)
    assert [row["dst_port"] for row in a.detach()] == ["9002"]
    assert [row["dst_port"] for row in a.written("old.csv")] == ["9001"]
    assert not (tmp_path / "flows.csv").stat().st_mode & 0o007


def test_a_full_disk_is_reported_and_counted(hosts):
    a = hosts[0]
    daemon = a.attach_foreground("eth0", "--timeout", 0.2, "--output", "/dev/full")
    one_flow(hosts)
    assert "No space left on device; dropping" in daemon.stderr.readline()
    assert counter(a, "log_dropped") == 1
    assert "1 of 1 records were dropped" in a.flowbpf("detach", "eth0", status=1).stderr
    a.assert_clean()


def test_a_named_pipe_keeps_rows_for_its_next_reader(hosts, tmp_path):
    a = hosts[0]
    os.mkfifo(tmp_path / "pipe.json")
    a.attach("eth0", "--timeout", 0.2, output="pipe.json")
    for port in (9001, 9002):
        one_flow(hosts, port)
        wait_for(lambda: counter(a, "log_waiting") == 1)
        with open(tmp_path / "pipe.json") as pipe:
            assert json.loads(pipe.readline())["dst_port"] == port
    a.flowbpf("detach", "eth0")


def test_attach_ends_cleanly_once_nothing_reads_its_output(hosts):
    a = hosts[0]
    reader, writer = os.pipe()
    daemon = a.attach_foreground("eth0", "--timeout", 0.2, stdout=writer)
    os.close(reader)
    os.close(writer)
    one_flow(hosts)
    assert daemon.wait(30) == 1
    a.assert_clean()


def test_dump_shows_the_daemons_pseudonyms_and_status_hides_the_key(hosts, tmp_path):
    a, b = hosts
    a.attach("eth0", "--anonymize", saved(tmp_path, b"0123456789abcdef", "key"))
    one_flow(hosts)
    shown = [(row["src_ip"], row["dst_ip"]) for row in a.dump()]
    assert "key" not in json.dumps(a.status())
    assert [(row["src_ip"], row["dst_ip"]) for row in a.detach()] == shown
    assert len(shown) == 1 and not {a.ipv4, b.ipv4} & set(shown[0])

"""The built-in models, the flows that they are trained on, and the demo."""

import json
import random
import struct
import subprocess
import sys

import pytest

from frames import ACK, SYN, pcap, tcp, timed, udp
from program import FIXTURES, FLOWBPF, ROOT, csv_rows, flowbpf

sys.path.append(str(ROOT / "tools" / "models"))
from conversations import TCP, UDP, Conversation, write_capture  # noqa: E402

LAB = FIXTURES / "lab.pcap"
MODELS = ["default", "kernel"]
CLASSES = "bittorrent dns http mail ntp quic rtc ssh tls unknown vpn".split()


def classes(capture, *options):
    done = flowbpf("classify", "--pcap", capture, "--format", "csv", *options)
    return [row["class"] for row in csv_rows(done.stdout)]


def conversation(tmp_path, sizes, handshake=True):
    """A TCP flow. Negative sizes come from the server."""
    packets, seq = [tcp(SYN, seq=0), tcp(SYN | ACK, seq=0, back=True)] * handshake, [1, 1]
    for size in sizes:
        packets += [tcp(ACK, abs(size), seq[size < 0], back=size < 0),
                    tcp(ACK, 0, seq[size > 0], back=size > 0)]
        seq[size < 0] += abs(size)
    (tmp_path / "flow.pcap").write_bytes(pcap(timed(packets)))
    return tmp_path / "flow.pcap"


def with_ports_moved(data):
    """The fixture with each port swapped for a random one. Its IP headers have no options."""
    ports = random.Random(1).sample(range(65536), 65536)
    data, at = bytearray(data), 24
    while at < len(data):
        transport = at + 16 + 14 + (20 if data[at + 30] >> 4 == 4 else 40)
        old = struct.unpack_from(">HH", data, transport)
        struct.pack_into(">HH", data, transport, *(ports[port] for port in old))
        at += 16 + struct.unpack_from("<I", data, at + 8)[0]
    return data


@pytest.mark.parametrize("name", MODELS)
def test_the_program_holds_the_model_in_the_repository(name):
    path = ROOT / "models" / f"{name}.json"
    assert flowbpf("show", f"builtin:{name}").stdout == flowbpf("show", path).stdout
    assert json.loads(path.read_text())["classes"] == CLASSES


def test_the_models_take_under_two_megabytes():
    assert sum(path.stat().st_size for path in (ROOT / "models").glob("*.json")) < 2_000_000


def test_without_a_model_classify_uses_the_default():
    assert classes(LAB) == classes(LAB, "--model", "builtin:default")


def test_a_misspelt_model_is_refused_with_the_choices():
    assert "builtin:kernel" in flowbpf("show", "builtin:kernal", status=2).stderr


# The cascade confuses the fixture's tiny pages and certificates, as its card says.
@pytest.mark.parametrize("name, left_out", [("default", ""), ("kernel", ",http=,tls=")])
def test_real_programs_are_named(name, left_out):
    done = flowbpf("eval", "--pcap", LAB, "--label-by", "csv", "--class-map",
                   "smtp=mail,telnet=unknown" + left_out, "--model", f"builtin:{name}",
                   "--format", "json")
    assert json.loads(done.stdout.splitlines()[0])["accuracy"] > 0.9


@pytest.mark.parametrize("name", MODELS)
def test_moving_every_port_changes_no_class(tmp_path, name):
    (tmp_path / "moved.pcap").write_bytes(with_ports_moved(LAB.read_bytes()))
    model = ("--model", f"builtin:{name}")
    assert sorted(classes(tmp_path / "moved.pcap", *model)) == sorted(classes(LAB, *model))


@pytest.mark.parametrize("sizes, handshake, expected", [
    ([1440, 378, -1440, -1440, -1440, -977, 64, 92, 455, -565], True, "tls"),  # post-quantum
    ([211, 39, -39, -187, -31, -39, 39, 35], False, "tls"),  # HTTP/2, caught in mid-stream
    ([9, -9, 9, -9, 9, -9], True, "unknown"),
])
def test_the_default_copes_with_flows_unlike_the_fixture(tmp_path, sizes, handshake, expected):
    assert classes(conversation(tmp_path, sizes, handshake)) == [expected]


def test_an_unanswered_time_request_is_named(tmp_path):
    (tmp_path / "flow.pcap").write_bytes(pcap(timed([udp(48)])))
    assert classes(tmp_path / "flow.pcap") == ["ntp"]


@pytest.mark.parametrize("flow", [
    Conversation("", "x", TCP, True, (517, -1448, -300, 64), 52),
    Conversation("", "x", TCP, False, (-39, -24, 24), 40),
    Conversation("", "x", TCP, True, (-1400, -20), 72, answered=False),
    Conversation("", "x", UDP, False, (33, -49), 48),
])
def test_a_training_flow_is_metered_as_it_was_described(tmp_path, flow):
    write_capture(tmp_path / "flow.pcap", [flow])
    row, = csv_rows(flowbpf("flows", "--pcap", tmp_path / "flow.pcap", "--label-by", "csv",
                            "--keep-incomplete", "--format", "csv").stdout)
    assert [int(row[f"size{n}"]) for n in range(1, 6)] == [*flow.sizes, 0, 0, 0][:5]
    assert int(row["maxbpktl"]) == flow.header - min(flow.sizes)
    assert (row["handshake"], row["label"]) == (str(int(flow.handshake)), "x")
    assert (row["fpackets"] != "0") == flow.answered


@pytest.mark.live
def test_the_demo_names_live_programs_on_unusual_ports():
    done = subprocess.run([ROOT / "tools" / "demo.sh", FLOWBPF], capture_output=True, text=True,
                          timeout=300)
    assert done.returncode == 0, done.stderr
    rows = [line.split() for line in done.stdout.splitlines() if " demo0 " in line]
    assert sorted((row[4], row[-2]) for row in rows) == sorted(
        [("7001", "dns"), ("7002", "http"), ("7003", "tls")] * 3)

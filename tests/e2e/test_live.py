"""Metering real traffic on real interfaces."""

import fcntl
import json
import os
import signal
import socket
import struct
import subprocess
import threading
import time

import pytest

from network import arrives, tcp_pair, udp_pair, wait_for
from program import FIXTURES, csv_rows, flowbpf

pytestmark = pytest.mark.live

COMPARED = ["src_ip", "src_port", "dst_ip", "dst_port", "protocol", "fpackets", "fbytes",
            "bpackets", "bbytes", "end_reason",
            *(statistic + side + "pktl" for side in "fb" for statistic in
              ("min", "mean", "max", "std"))]
OFFLOADS = "tso {0} gso {0} gro {0} tx-udp-segmentation {0} tx-udp_tnl-segmentation {0} " \
    "tx-udp_tnl-csum-segmentation {0}"


def compared(rows):
    return sorted([row[name] for name in COMPARED] for row in rows)


def counts(row):
    return [int(row[name]) for name in ("fpackets", "fbytes", "bpackets", "bbytes")]


def record(host, path):
    dump = host.start("tcpdump", "-i", "eth0", "-Z", "root", "-s", 128, "-B", 32768, "-U",
                      "--immediate-mode", "-w", path, stderr=subprocess.PIPE)
    assert "listening" in dump.stderr.readline()
    return dump


def stop_recording(dump):
    time.sleep(0.3)
    dump.send_signal(signal.SIGINT)
    assert "\n0 packets dropped by kernel" in dump.communicate()[1]


def transfer(sender, receiver, size):
    thread = threading.Thread(target=sender.sendall, args=(b"x" * size,))
    thread.start()
    while size:
        size -= len(receiver.recv(size))
    thread.join()


def talk(client, server, folder):
    """HTTP both ways over both IP versions, with curl, and datagrams, some in fragments."""
    (folder / "large").write_bytes(os.urandom(3_000_000))
    for near, far in ((client, server), (server, client)):
        # Keep-alive makes the client close first. Were both to close at once, tcpdump and the
        # hooks could see the last two ACKs in either order, and the second one is late.
        far.start("/usr/bin/python3", "-m", "http.server", 8000, "--bind", "::", "-d", folder,
                  "--protocol", "HTTP/1.1", stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        far.wait_for_port(8000)
        for address in (far.ipv4, f"[{far.ipv6}]"):
            near.run(f"curl -sSf --noproxy * -o /dev/null http://{address}:8000/large")
    for address in (server.ipv4, server.ipv6):
        near, far = udp_pair(client, server, address, 5353)
        for size in (40, 1200, 4000):
            assert arrives(near, far, size) and arrives(far, near, size + 1)


@pytest.mark.parametrize("mode", ["xdp", "tc"])
@pytest.mark.parametrize("offloads, mtu", [("on", 1500), ("off", 1500), ("on", 1280), ("on", 9000)])
def test_records_equal_those_from_a_tcpdump(hosts, tmp_path, mode, offloads, mtu):
    a, b = hosts
    for host in hosts:
        host.run(f"ip link set eth0 mtu {mtu}")
        host.run("ethtool -K eth0 " + OFFLOADS.format(offloads))
    a.attach("eth0", "--mode", mode)
    dump = record(a, tmp_path / "a.pcap")
    talk(a, b, tmp_path)
    stop_recording(dump)
    assert a.status()["mode"] == mode and a.status()["packets"]["missed"] == 0
    live = a.detach()
    offline = csv_rows(flowbpf("flows", "--pcap", tmp_path / "a.pcap", "--format", "csv").stdout)
    assert len(live) == 6 and compared(live) == compared(offline)
    assert max(int(row["maxbpktl"]) for row in live) == mtu


def test_aggregates_in_a_udp_tunnel_count_as_on_the_wire(hosts, tmp_path):
    a, b = hosts
    for number, (host, peer) in enumerate(((a, b), (b, a)), 1):
        host.run("ip -batch -", input=f"""
            link add vx type vxlan id 7 remote {peer.ipv4} dstport 4789 dev eth0
            addr add 10.78.0.{number}/24 dev vx
            link set vx addrgenmode none up
        """)
    a.attach("eth0", "--mode", "tc", "--offload", "split")
    a.attach("vx", "--mode", "tc", output="inner.csv")
    near, far = tcp_pair(a, b, "10.78.0.2", 9000)
    transfer(near, far, 1_000_000)
    time.sleep(0.3)
    a.flowbpf("detach", "vx")
    [inner] = a.written("inner.csv")
    outer = max(a.detach(), key=lambda row: int(row["fbytes"]))
    assert int(outer["fpackets"]) == int(inner["fpackets"]) and outer["maxfpktl"] == "1500"
    assert int(outer["fbytes"]) == int(inner["fbytes"]) + 50 * int(inner["fpackets"])


def test_a_trained_model_names_live_flows(hosts, tmp_path):
    a, b = hosts
    flowbpf("train", "--pcap", FIXTURES / "lab.pcap", "--timeout", 2, "-o", tmp_path / "m.json")
    flowbpf_process = a.attach_foreground("eth0", "--model", tmp_path / "m.json", "--format",
                                          "json")
    near, far = udp_pair(a, b, b.ipv4, 4123)
    assert arrives(near, far, 48) and arrives(far, near, 48)
    assert [row["class"] for row in a.dump("eth0")] == ["ntp"]
    flow = json.loads(flowbpf_process.stdout.readline())
    assert (flow["class"], flow["end_reason"], flow["interface"]) == ("ntp", "timeout", "eth0")
    assert arrives(far, near, 48)
    flowbpf_process.send_signal(signal.SIGINT)
    rest, messages = flowbpf_process.communicate()
    assert json.loads(rest)["end_reason"] == "stop" and flowbpf_process.returncode == 0
    assert "ntp" in messages
    a.assert_clean()
    assert "clsact" not in a.run("tc qdisc").stdout


def test_loopback_counts_each_packet_once(hosts):
    a, _ = hosts
    a.attach("lo")
    near, far = udp_pair(a, a, "127.0.0.1", 7000)
    assert arrives(near, far, 100) and arrives(near, far, 100) and arrives(far, near, 10)
    assert a.status("lo")["packets"]["duplicate"] == 3
    assert [counts(row) for row in a.detach("lo")] == [[2, 256, 1, 38]]


def test_a_tun_device_has_no_ethernet_header(hosts):
    a, _ = hosts
    with a.inside(), open("/dev/net/tun", "r+b", buffering=0) as tun:
        fcntl.ioctl(tun, 0x400454ca, struct.pack("16sH", b"tun0", 0x1001))
        a.run("ip -batch -", input="link set tun0 addrgenmode none up\n"
                                   "addr add 10.79.0.1/24 dev tun0")
        a.attach("tun0")
        near = a.socket(kind=socket.SOCK_DGRAM)
        near.sendto(b"ping", ("10.79.0.2", 7))
        while (sent := tun.read(2000))[0] != 0x45:
            pass
        tun.write(sent[:12] + sent[16:20] + sent[12:16] + sent[22:24] + sent[20:22] + sent[24:])
        assert near.recv(10) == b"ping"
        assert [counts(row) for row in a.detach("tun0")] == [[1, 32, 1, 32]]


def test_a_tap_joins_its_ports_and_restores_them(hosts):
    a, b = hosts
    b.run("tc qdisc add dev eth0 clsact")
    for port, hook in (("m0", "ingress"), ("m1", "egress")):
        b.run("ip -batch -", input=f"""
            link add {port} type veth peer name {port}-out
            link set {port} addrgenmode none up
            link set {port}-out addrgenmode none up
        """)
        b.run(f"tc filter add dev eth0 {hook} protocol ip u32 match u32 0 0 "
              f"action mirred egress mirror dev {port}-out")
    b.attach("m0", "m1", "--tap")
    assert "PROMISC" in b.run("ip link show m1").stdout
    near, far = udp_pair(a, b, b.ipv4, 7000)
    assert arrives(near, far, 100) and arrives(far, near, 10)
    assert len(b.dump()) == 1
    [flow] = b.detach("m1")
    assert counts(flow) == [1, 128, 1, 38] and flow["interface"] == "m0+m1"
    assert "PROMISC" not in b.run("ip link").stdout


def test_one_daemon_meters_each_interface_on_its_own(hosts):
    a, b = hosts
    a.attach("eth0", "lo")
    assert arrives(*udp_pair(a, b, b.ipv4, 7000), 1) and arrives(*udp_pair(a, a, "::1", 7000), 1)
    a.flowbpf("detach", "lo")
    assert [row["interface"] for row in a.written()] == ["lo"]
    assert [row["interface"] for row in a.detach()] == ["lo", "eth0"]


def test_bpftool_shows_both_hooks_and_the_fields_of_a_flow(hosts):
    a, b = hosts
    a.attach("eth0")
    assert arrives(*udp_pair(a, b, b.ipv4, 7123), 1)
    [hooks] = json.loads(a.run("bpftool -j net show").stdout)
    assert hooks["xdp"][0]["mode"] == "driver" and "flowbpf_egress" in hooks["tc"][0]["name"]
    program = json.loads(a.run(f"bpftool -j prog show id {hooks['xdp'][0]['id']}").stdout)
    maps = [json.loads(a.run(f"bpftool -j map show id {n}").stdout) for n in program["map_ids"]]
    [table] = [entry["id"] for entry in maps if entry["name"] == "flowbpf_flows"]
    [flow] = json.loads(a.run(f"bpftool map dump id {table}").stdout)
    assert 7123 in flow["key"]["port"] and flow["value"]["end"] == "FLOW_OPEN"


def test_dump_sorts_filters_and_limits(hosts):
    a, b = hosts
    a.attach("eth0")
    for port in range(7001, 7701):
        assert arrives(*udp_pair(a, b, b.ipv4 if port % 2 else b.ipv6, port), 2 * (port - 7000))

    def ports(*options):
        return [int(row["dst_port"]) for row in a.dump("eth0", *options)]

    assert ports("--limit", 3) == [7700, 7698, 7696]
    assert ports("--host", "10.77.0.0/24", "--sort", "start", "-n", 2) == [7699, 7697]
    assert ports("--port", "7010-7011") == [7010, 7011]
    assert ports("--protocol", "tcp") == ports("--class", "no such") == []
    assert len(ports()) == 700
    table = a.flowbpf("dump")
    assert "kB" in table.stdout and "40 of 700 flows" in table.stderr


@pytest.fixture
def other_program(tmp_path):
    source = '__attribute__((section("xdp"))) int other(void *c) { return 2; }' \
             '__attribute__((section("tc"))) int other_tc(void *c) { return 0; }'
    subprocess.run(["clang", "-target", "bpf", "-O2", "-xc", "-c", "-o", tmp_path / "other.o", "-"],
                   input=source, text=True, check=True)
    return tmp_path / "other.o"


def test_another_xdp_program_is_never_displaced(hosts, other_program):
    a, b = hosts
    a.run(f"ip link set eth0 xdpdrv obj {other_program} sec xdp")
    refusal = a.flowbpf("attach", "eth0", "--mode", "xdp", status=1).stderr
    assert "another XDP program" in refusal and "--mode tc" in refusal
    a.attach("eth0")
    assert arrives(*udp_pair(b, a, a.ipv4, 7000), 1)
    assert len(a.detach()) == 1 and "other" in a.run("ip link show eth0").stdout


def test_clsact_is_shared_with_other_filters(hosts, other_program):
    a, b = hosts
    a.run("tc qdisc add dev eth0 clsact")
    a.run(f"tc filter add dev eth0 egress prio 1 bpf da obj {other_program} sec tc")
    a.run("tc filter add dev eth0 ingress prio 9 protocol ip u32 match ip sport 7000 0xffff "
          "action mirred egress redirect dev lo")
    a.attach("eth0", "--mode", "tc")
    near, far = udp_pair(a, b, b.ipv4, 7000)
    assert arrives(near, far, 1)
    far.send(b"x")
    wait_for(lambda: " 1 pkt" in a.run("tc -s filter show dev eth0 ingress").stdout)
    assert [counts(row) for row in a.detach()] == [[1, 29, 1, 29]]
    assert "other" in a.run("tc filter show dev eth0 egress").stdout


def test_a_clsact_that_others_have_joined_stays(hosts):
    a, _ = hosts
    a.attach("eth0")
    a.run("tc filter add dev eth0 ingress prio 9 u32 match u32 0 0")
    a.detach()
    assert "u32" in a.run("tc filter show dev eth0 ingress").stdout


def test_an_ingress_qdisc_in_place_of_clsact_is_left_alone(hosts):
    a, b = hosts
    a.run("tc qdisc add dev eth0 ingress")
    if tuple(map(int, os.uname().release.split(".")[:2])) < (6, 6):
        assert "lacks TCX" in a.flowbpf("attach", "eth0", status=1).stderr
        a.assert_clean()
    else:
        a.attach("eth0", "--mode", "tc")
        a.flowbpf("reload", "eth0")
        a.kill_daemon()
        a.attach("eth0")
        near, far = udp_pair(a, b, b.ipv4, 7000)
        assert arrives(near, far, 1) and arrives(far, near, 2)
        assert [counts(row) for row in a.detach()] == [[1, 29, 1, 30]]
    assert "ingress" in a.run("tc qdisc").stdout


@pytest.mark.parametrize("words, status, cause", [
    (["attach", "eth9"], 1, "eth9: no such interface"),
    (["attach", "eth0", "eth9", "--daemon"], 1, "eth9: no such interface"),
    (["attach", "eth0", "eth0"], 2, "named twice"),
    (["attach", "lo", "--mode", "xdp"], 1, "use --mode tc"),
    (["attach", "eth0", "--model", "/dev/null"], 1, "/dev/null"),
    (["attach", "eth0", "--output", "/no/such/file"], 1, "/no/such/file"),
    (["attach", "eth0", "--features", "colour"], 2, "colour"),
    (["dump"], 1, "no interface"),
    (["detach", "eth0"], 1, "not attached"),
    (["reload", "eth0"], 1, "not attached"),
])
def test_a_mistake_gets_one_line_and_attaches_nothing(hosts, words, status, cause):
    done = hosts[0].flowbpf(*words, status=status)
    assert cause in done.stderr and done.stderr.count("\n") == 1 and not done.stdout
    hosts[0].assert_clean()


def test_a_routed_trunk_counts_each_packet_once(hosts):
    """a routes the packet back out of the interface that it came in by."""
    a, b = hosts
    a.run("sysctl -qw net.ipv4.ip_forward=1 net.ipv4.conf.eth0.send_redirects=0")
    a.run(f"ip route add 10.80.0.0/24 via {b.ipv4}")
    b.run(f"ip route add 10.80.0.0/24 via {a.ipv4}")
    a.attach("eth0")
    b.socket(kind=socket.SOCK_DGRAM).sendto(b"x", ("10.80.0.1", 7))
    wait_for(lambda: a.status()["packets"]["duplicate"] == 1)
    assert [counts(row) for row in a.detach()] == [[1, 29, 0, 0]]

"""A daemon that dies, interfaces and clocks that change, floods, and least privilege."""

import contextlib
import json
import os
import shutil
import signal
import socket
import subprocess
import tempfile
import threading
import time
from pathlib import Path

import pytest

from network import Host, arrives, tcp_pair, udp_pair, wait_for
from program import FLOWBPF, csv_rows
from test_policy import LARGE, SMALL, train_by_size

pytestmark = pytest.mark.live

CAPABILITIES = "+bpf,+perfmon,+net_admin"


def packets(rows):
    return {int(row["dst_port"]): int(row["fpackets"]) + int(row["bpackets"]) for row in rows}


def map_ids(host):
    [hooks] = json.loads(host.run("bpftool -j net show").stdout)
    program = json.loads(host.run(f"bpftool -j prog show id {hooks['tc'][0]['id']}").stdout)
    return {json.loads(host.run(f"bpftool -j map show id {n}").stdout)["name"]: n
            for n in program["map_ids"]}


def assert_freed(host, maps):
    wait_for(lambda: host.run(f"bpftool map show id {maps['flowbpf_flows']}", check=False)
             .returncode)


@pytest.mark.parametrize("mode", ["xdp", "tc"])
def test_after_a_kill_the_policy_holds_and_the_next_attach_loses_nothing(hosts, tmp_path, mode):
    a, b = hosts
    model = train_by_size(tmp_path / "m.json", small=SMALL, large=LARGE)
    options = ("eth0", "--mode", mode, "--model", model, "--on", "large=drop")
    a.attach(*options)
    maps = map_ids(a)
    steady = udp_pair(b, a, a.ipv4, 7001)
    assert arrives(*steady, SMALL)
    a.kill_daemon()

    assert arrives(*steady, SMALL) and not arrives(*udp_pair(b, a, a.ipv4, 7002), LARGE, 0.3)
    with pytest.raises(ConnectionRefusedError):
        b.socket().connect((a.ipv4, 7003))
    assert "no daemon is harvesting" in a.flowbpf("status").stdout
    assert [row["verdict"] for row in a.dump()] == ["large", "small"]

    a.attach(*options)
    assert arrives(*steady, SMALL)
    assert packets(a.detach()) == {7001: 3, 7002: 1, 7003: 2}
    assert "clsact" not in a.run("tc qdisc").stdout
    assert_freed(a, maps)


def test_without_a_daemon_detach_prints_the_flows_and_cleans_up(hosts):
    a, b = hosts
    a.attach("eth0", "--tap")
    a.kill_daemon()
    assert arrives(*udp_pair(b, a, a.ipv4, 7001), 1)
    assert packets(csv_rows(a.flowbpf("detach", "eth0", "--format", "csv").stdout)) == {7001: 1}
    a.assert_clean()
    assert "PROMISC" not in a.run("ip link").stdout


def test_a_table_of_another_layout_is_never_read(hosts):
    a, _ = hosts
    a.attach("eth0")
    a.kill_daemon()
    maps = map_ids(a)
    entry = f"id {maps['flowbpf_state']} key 0 0 0 0"
    value = json.loads(a.run(f"bpftool -j map lookup {entry}").stdout)["value"]
    a.run(f"bpftool map update {entry} value 0xee " + " ".join(value[1:]))
    for command in ("attach", "dump", "status"):
        assert "another version" in a.flowbpf(command, "eth0", status=1).stderr
    a.flowbpf("detach", "eth0")
    a.assert_clean()
    assert_freed(a, maps)


def test_a_second_attach_is_refused(hosts):
    a, b = hosts
    pid = a.attach("eth0")
    assert f"already attached, as process {pid}" in a.flowbpf("attach", "eth0", status=1).stderr
    assert arrives(*udp_pair(a, b, b.ipv4, 7001), 1)
    assert packets(a.detach()) == {7001: 1}


def test_an_interface_may_go_down_be_renamed_and_be_deleted(hosts):
    a, b = hosts
    daemon = a.attach_foreground("eth0", "--format", "csv")
    maps = map_ids(a)
    pair = udp_pair(b, a, a.ipv4, 7001)
    assert arrives(*pair, 1)
    a.run("ip -batch -", input="link set eth0 down\nlink set eth0 name wan\nlink set wan up")
    wait_for(lambda: "LOWER_UP" in b.run("ip link show eth0").stdout and
             a.status("wan")["interface"] == "wan")
    b.run(f"ip neigh replace {a.ipv4} lladdr {a.mac} dev eth0")
    assert arrives(*pair, 1)
    a.run("ip link del wan")
    rows, messages = daemon.communicate()
    assert packets(csv_rows(rows)) == {7001: 2} and csv_rows(rows)[0]["interface"] == "wan"
    assert "gone" in messages and daemon.returncode == 0
    assert_freed(a, maps)


def test_an_interface_that_moves_away_takes_no_policy_with_it(hosts, tmp_path):
    a, b = hosts
    model = train_by_size(tmp_path / "m.json", small=SMALL, large=LARGE)
    with contextlib.closing(Host(tmp_path, 1)) as c:
        daemon = a.attach_foreground("eth0", "--model", model, "--on", "large=drop")
        a.run(f"ip link set eth0 netns {c.name}")
        assert "gone" in daemon.communicate()[1]
        c.run("ip -batch -", input=f"addr add {c.ipv4}/24 dev eth0\nlink set eth0 up")
        wait_for(lambda: "state UP" in b.run("ip link show eth0").stdout)
        b.run(f"ip neigh replace {c.ipv4} lladdr {c.mac} dev eth0")
        assert arrives(*udp_pair(b, c, c.ipv4, 7001), LARGE)
        c.detach(output=os.devnull)


@pytest.mark.parametrize("mode, removal, count", [("tc", "tc qdisc del dev eth0 clsact", 2),
                                                  ("xdp", "ip link set eth0 xdp off", 1)])
def test_a_removed_hook_is_reported_and_a_reload_restores_it(hosts, mode, removal, count):
    a, b = hosts
    a.attach("eth0", "--mode", mode)
    a.run(removal)
    wait_for(lambda: a.status()["lost_hooks"] == count)
    assert "pass unmetered" in a.flowbpf("status").stdout
    a.flowbpf("reload", "eth0")
    assert (a.status()["lost_hooks"], a.status()["mode"]) == (0, mode)
    near, far = udp_pair(b, a, a.ipv4, 7001)
    assert arrives(near, far, 1) and arrives(far, near, 1)
    assert packets(a.detach()) == {7001: 2}


def test_under_nohup_a_hangup_changes_nothing(hosts):
    a = hosts[0]
    daemon = a.attach_foreground("eth0",
                                 preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN))
    daemon.send_signal(signal.SIGHUP)
    # The first answer may come in the same turn as the signal; the second comes after it.
    assert a.status()["daemon"] and a.status()["daemon"]
    daemon.terminate()
    assert daemon.wait(30) == 0


def send_one_each(sender, receiver, ports):
    with sender.socket(kind=socket.SOCK_DGRAM) as source:
        for port in ports:
            source.sendto(b"x", (receiver.ipv4, port))


def test_adopting_a_half_empty_table_evicts_nothing(hosts):
    a, b = hosts
    a.attach("eth0", "--max-flows", 1000)
    a.kill_daemon()
    send_one_each(b, a, range(1, 451))
    a.attach("eth0")
    assert [row["end_reason"] for row in a.detach()] == ["stop"] * 450


def test_closed_connections_make_room_before_their_timeout(hosts):
    a, b = hosts
    a.attach("eth0", "--max-flows", 64, "--timeout", 600)
    a.kill_daemon()
    pairs = [tcp_pair(b, a, a.ipv4, 7000 + n) for n in range(60)]
    # Adoption finds them all established.
    a.attach("eth0", "--timeout", 600)
    wait_for(lambda: a.status()["lag_us"] < 200000 and len(a.dump()) == 60)
    time.sleep(0.5)
    for near, far in pairs:
        near.close()
        far.close()
    wait_for(lambda: a.status()["table"]["flows"] <= 48)
    assert len(a.detach()) == 60


def test_a_drop_that_outlasted_its_timeout_is_not_evicted(hosts, tmp_path):
    a, b = hosts
    model = train_by_size(tmp_path / "m.json", small=SMALL, large=LARGE)
    a.attach("eth0", "--max-flows", 64, "--timeout", 1, "--model", model, "--on", "large=drop")
    near, far = udp_pair(b, a, a.ipv4, 7001)
    assert not arrives(near, far, LARGE, 0.1) and not arrives(far, near, SMALL, 0.1)
    wait_for(a.written)
    assert not arrives(near, far, SMALL, 0.1)
    wait_for(lambda: len(a.written()) == 2)
    send_one_each(b, a, range(1, 61))
    wait_for(lambda: a.status()["table"]["evicted"])
    assert not arrives(near, far, SMALL, 0.3)
    a.detach()


def test_a_step_of_the_wall_clock_moves_only_the_start(hosts, tmp_path):
    a, b = hosts
    offset = tmp_path / "offset"
    offset.write_text("+0")
    [library] = Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1")
    daemon = a.attach_foreground("eth0", "--format", "json", env={
        **os.environ, "LD_PRELOAD": str(library), "FAKETIME_TIMESTAMP_FILE": str(offset),
        "FAKETIME_NO_CACHE": "1", "FAKETIME_DONT_FAKE_MONOTONIC": "1"})
    pair = udp_pair(b, a, a.ipv4, 7001)
    assert arrives(*pair, 1)
    [before] = a.dump()
    offset.write_text("+800d")
    assert arrives(*pair, 1)
    a.flowbpf("detach", "eth0")
    flow = json.loads(daemon.communicate()[0])
    assert flow["fpackets"] == 2 and flow["duration"] < 60e6 and flow["end_reason"] == "stop"
    assert int(flow["start"][:4]) - int(before["start"][:4]) in (2, 3)


def test_a_flood_leaves_an_established_transfer_exact(hosts):
    a, b = hosts
    table = 2000
    a.run("nft -f -", input="""table inet t { chain c {
        type filter hook prerouting priority 0; udp dport != 7001 drop
    }; }""")
    a.attach("eth0", "--max-flows", table)
    near, far = udp_pair(b, a, a.ipv4, 7001)
    assert arrives(near, far, 1) and arrives(far, near, 1)

    def flood():
        with b.socket(kind=socket.SOCK_DGRAM) as sender:
            for port in range(10000, 10000 + 10 * table):
                sender.sendto(b"x", (a.ipv4, port))

    thread = threading.Thread(target=flood)
    thread.start()
    exchanges = 1
    while thread.is_alive():
        assert arrives(near, far, 1) and arrives(far, near, 1)
        exchanges += 1
    assert arrives(near, far, 1)
    status = a.status()
    flows = packets(a.detach())
    assert flows.pop(7001) == 2 * exchanges + 1
    assert sum(flows.values()) + status["packets"]["missed"] == 10 * table
    assert status["packets"]["metered"] == sum(flows.values()) + 2 * exchanges + 1
    assert status["table"]["evicted"] > 0 and len(flows) > table


@pytest.fixture
def public_program():
    """A copy that other users can run, wherever the checkout is."""
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        yield shutil.copy(FLOWBPF, folder)


def as_user(uid, capabilities="-all"):
    return ["setpriv", f"--reuid={uid}", f"--regid={uid}", "--clear-groups",
            f"--inh-caps={capabilities}", f"--ambient-caps={capabilities}"]


def test_three_capabilities_suffice_and_only_the_daemons_user_and_root_may_ask(hosts,
                                                                               public_program):
    a, b = hosts
    daemon = a.start(*as_user(61001, CAPABILITIES), public_program, "attach", "eth0", "--format",
                     "csv", stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    assert "metering with XDP" in daemon.stderr.readline()
    near, far = tcp_pair(a, b, b.ipv4, 7001)
    assert arrives(near, far, 100)
    for command in ("dump", "status", "reload", "detach"):
        refused = a.run([*as_user(61002), public_program, command, "eth0"], check=False)
        assert refused.returncode == 1 and "root" in refused.stderr and not refused.stdout
    assert "7001" in a.flowbpf("dump").stdout
    owner = [*as_user(61001), public_program]
    assert "7001" in a.run([*owner, "dump"]).stdout
    a.run([*owner, "reload", "eth0", "--on", "dns=drop"])
    a.run([*owner, "detach", "eth0"])
    assert 7001 in packets(csv_rows(daemon.communicate()[0]))
    a.assert_clean()


def test_without_privilege_attach_names_what_it_needs(hosts, public_program):
    refused = hosts[0].run([*as_user(61001), public_program, "attach", "eth0"], check=False)
    assert refused.returncode == 1 and "CAP_BPF" in refused.stderr
    assert refused.stderr.count("\n") == 1


def test_another_users_socket_of_the_same_name_is_not_taken_for_a_daemon(hosts):
    a, _ = hosts
    with a.inside():
        name = f"flowbpf/{socket.if_nametoindex('eth0')}/0"
    a.start(*as_user(61002), "socat", f"ABSTRACT-LISTEN:{name},type=5,fork", "/dev/null")
    wait_for(lambda: name in a.run("ss -lx").stdout)
    a.attach("eth0")
    assert a.detach() == []

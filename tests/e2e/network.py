"""Test hosts: network namespaces with no route out, and flowbpf attached inside them."""

import contextlib
import ctypes
import itertools
import json
import os
import signal
import socket
import subprocess
import time

from program import FLOWBPF, csv_rows, flowbpf

CLONE_NEWNET = 0x40000000
PATIENCE = 120 if os.environ.get("FLOWBPF_EMULATED") else 30
_libc = ctypes.CDLL(None, use_errno=True)
_numbers = itertools.count()


def wait_for(condition, seconds=PATIENCE):
    """Returns the first true value of `condition`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.05)
    return value


def _enter(path_or_fd):
    fd = os.open(path_or_fd, os.O_RDONLY) if isinstance(path_or_fd, str) else path_or_fd
    assert _libc.setns(fd, CLONE_NEWNET) == 0
    os.close(fd)


class Host:
    def __init__(self, folder, number):
        self.name = f"flowbpf-test-{os.getpid()}-{next(_numbers)}"
        self.folder = folder
        self.ipv4, self.ipv6 = f"10.77.0.{number}", f"fd77::{number}"
        self.mac = f"02:00:00:00:00:{number:02}"
        self.prefix = ("ip", "netns", "exec", self.name)
        self.children = []
        self.daemons = []
        subprocess.run(["ip", "netns", "add", self.name], check=True)
        self.run("ip link set lo up")

    def run(self, command, check=True, **options):
        words = command.split() if isinstance(command, str) else map(str, command)
        done = subprocess.run([*self.prefix, *words], capture_output=True, text=True,
                              timeout=4 * PATIENCE, **options)
        assert not check or done.returncode == 0, done.stderr
        return done

    def start(self, *words, **options):
        child = subprocess.Popen([*self.prefix, *map(str, words)], text=True, **options)
        self.children.append(child)
        return child

    @contextlib.contextmanager
    def inside(self):
        home = os.open("/proc/thread-self/ns/net", os.O_RDONLY)
        _enter(f"/run/netns/{self.name}")
        try:
            yield
        finally:
            _enter(home)

    def socket(self, family=socket.AF_INET, kind=socket.SOCK_STREAM, protocol=0):
        with self.inside():
            made = socket.socket(family, kind, protocol)
        made.settimeout(PATIENCE)
        return made

    def wait_for_port(self, port):
        wait_for(lambda: self.run(f"ss -Hlntu sport = :{port}").stdout)

    def flowbpf(self, *args, **options):
        return flowbpf(*args, prefix=self.prefix, **options)

    def attach(self, *args, output="flows.csv"):
        """Starts a daemon that writes to a file in the test's folder."""
        self.flowbpf("attach", *args, "--daemon", "--output", self.folder / output)
        self.daemons.append(self.status(args[0])["pid"])
        return self.daemons[-1]

    def attach_foreground(self, *args, **options):
        child = self.start(FLOWBPF, "attach", *args, stderr=subprocess.PIPE,
                           **{"stdout": subprocess.PIPE, **options})
        while "metering with" not in (line := child.stderr.readline()):
            assert line, "flowbpf ended"
        return child

    def kill_daemon(self):
        pid = self.daemons.pop()
        os.kill(pid, signal.SIGKILL)
        wait_for(lambda: not _is_running(pid))

    def status(self, interface="eth0"):
        return json.loads(self.flowbpf("status", interface, "--format", "json").stdout)

    def dump(self, *args):
        return csv_rows(self.flowbpf("dump", *args, "--format", "csv").stdout)

    def written(self, output="flows.csv"):
        text = (self.folder / output).read_text()
        return csv_rows(text[:text.rfind("\n") + 1])

    def detach(self, interface="eth0", output="flows.csv"):
        """Returns every flow that the daemon has written, and checks that nothing stays."""
        self.flowbpf("detach", interface)
        self.assert_clean(interface)
        return self.written(output)

    def assert_clean(self, interface="eth0"):
        assert "not attached" in self.flowbpf("status", interface, status=1).stderr
        assert "flowbpf" not in self.run("bpftool net show").stdout

    def close(self):
        for child in self.children:
            with child:
                child.kill()
        for pid in self.daemons:
            if _is_running(pid):
                os.kill(pid, signal.SIGKILL)
        subprocess.run(["ip", "netns", "del", self.name], check=True)


def _is_running(pid):
    """Whether it is still a flowbpf that has not ended; a zombie has."""
    try:
        with open(f"/proc/{pid}/stat") as stat:
            name, state = stat.read().split()[1:3]
    except (FileNotFoundError, ProcessLookupError):
        return False
    return name == "(flowbpf)" and state != "Z"


def connect(a, b, interface="eth0"):
    """Joins two hosts by a veth pair. Neighbours are fixed, so that nothing else is sent."""
    a.run(f"ip link add {interface} address {a.mac} type veth "
          f"peer name {interface} address {b.mac} netns {b.name}")
    for host, peer in ((a, b), (b, a)):
        host.run("ip -batch -", input=f"""
            link set {interface} addrgenmode none
            addr add {host.ipv4}/24 dev {interface}
            addr add {host.ipv6}/64 dev {interface} nodad
            link set {interface} up
            neigh add {peer.ipv4} lladdr {peer.mac} dev {interface} nud permanent
            neigh add {peer.ipv6} lladdr {peer.mac} dev {interface} nud permanent
        """)


def family_of(address):
    return socket.AF_INET6 if ":" in address else socket.AF_INET


def tcp_pair(client, server, address, port):
    """Both ends of a new connection."""
    with server.socket(family_of(address)) as listener:
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind((address, port))
        listener.listen()
        near = client.socket(family_of(address))
        near.connect((address, port))
        far, _ = listener.accept()
    for end in (near, far):
        end.settimeout(PATIENCE)
        end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return near, far


def udp_pair(client, server, address, port):
    far = server.socket(family_of(address), socket.SOCK_DGRAM)
    far.bind((address, port))
    near = client.socket(family_of(address), socket.SOCK_DGRAM)
    near.connect((address, port))
    far.connect(near.getsockname())
    return near, far


def arrives(sender, receiver, size, seconds=PATIENCE):
    """Sends a small message, and tells whether all of it got through in time."""
    receiver.settimeout(seconds)
    try:
        sender.send(b"x" * size)
        while size > 0:
            size -= len(receiver.recv(size))
    except OSError:
        return False
    return True

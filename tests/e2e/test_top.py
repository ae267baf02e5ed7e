"""`flowbpf top` on a real terminal, which tmux provides."""

import os
import re
import shlex
import subprocess

import pytest

from network import arrives, udp_pair, wait_for
from program import FIXTURES, FLOWBPF, flowbpf

pytestmark = pytest.mark.live


class Terminal:
    def __init__(self, folder):
        self.socket = folder / "tmux"

    def tmux(self, *words):
        return subprocess.run(["tmux", "-uf", os.devnull, "-S", self.socket, *map(str, words)],
                              capture_output=True, text=True).stdout

    def start(self, host, *args):
        command = shlex.join(map(str, [*host.prefix, FLOWBPF, "top", *args]))
        self.tmux("new", "-d", "-x", 110, "-y", 24,
                  f"LC_ALL=C.UTF-8 {command}; echo status $?; sleep 60")

    def screen(self):
        return self.tmux("capture-pane", "-p")

    def shows(self, pattern):
        wait_for(lambda: re.search(pattern, self.screen()))

    def lists(self, *ports):
        wait_for(lambda: re.findall(r":(500\d) ", self.screen()) == list(map(str, ports)))


@pytest.fixture
def terminal(tmp_path):
    made = Terminal(tmp_path)
    yield made
    made.tmux("kill-server")


def send(a, b, address, port, packets, size):
    near, far = udp_pair(a, b, address, port)
    with near, far:
        assert all(arrives(near, far, size) for _ in range(packets))


def test_flows_are_sorted_filtered_and_laid_out_anew(hosts, terminal, tmp_path):
    a, b = hosts
    flowbpf("train", "--pcap", f"w\x1b[2Jéb={FIXTURES}/lab.pcap", "-o", tmp_path / "m")
    a.attach("eth0", "--model", tmp_path / "m")
    send(a, b, b.ipv4, 5001, 2, 972)
    send(a, b, b.ipv6, 5002, 9, 2)
    terminal.start(a, "--interval", 0.1)
    terminal.shows(r"w\?\[2Jéb +100% udp 10\.77\.0\.1:\d+ +10\.77\.0\.2:5001 .* 2\.00 kB +2 ")
    terminal.lists(5001, 5002)
    for keys, ports in (("ss", (5002, 5001)), ("r", (5001, 5002)), ("/fd77\n", (5002,)),
                        ("/ !udp\n", ()), ("\x1b", (5001, 5002))):
        terminal.tmux("send-keys", "-l", keys)
        terminal.lists(*ports)
    for width, height in (3, 2), (70, 12):
        terminal.tmux("resize-window", "-x", width, "-y", height)
    wait_for(lambda: "DURATION" not in terminal.screen() and "q quit" in terminal.screen())
    terminal.tmux("send-keys", "q")
    terminal.shows("status 0")


def test_traffic_shows_in_the_history_and_a_detach_is_told(hosts, terminal):
    a, b = hosts
    a.attach("eth0")
    terminal.start(a, "eth0", "--interval", 0.5)
    terminal.shows("0 open flows")
    send(a, b, b.ipv4, 5001, 20, 1000)
    terminal.shows("▇")
    a.detach()
    terminal.shows("not attached")
    a.attach("eth0")
    wait_for(lambda: "not attached" not in terminal.screen())


def test_without_a_terminal_it_points_to_dump(hosts):
    a, _ = hosts
    assert "attached to no interface" in a.flowbpf("top", status=1).stderr
    a.attach("eth0")
    assert "flowbpf dump" in a.flowbpf("top", status=1).stderr

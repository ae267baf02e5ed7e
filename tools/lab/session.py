"""One recording: the hosts, the random choices, and the label of each port."""

import csv
import random
import re
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from host import Host, LabError, end, wait_until

DOMAIN = "lab.test"
RANDOM_PORTS = range(11000, 32000)  # below the ephemeral ports, above those that browsers refuse
PACKET = re.compile(r"IP6? (\S+)\.(\d+) > (\S+)\.(\d+): (tcp|UDP)")


@dataclass
class Session:
    client: Host
    server: Host
    rng: random.Random
    port_rng: random.Random | None  # apart from `rng`, so that moving ports changes nothing else
    small: bool
    labels: dict[int, str] = field(default_factory=dict)
    tcp_labels: dict[int, str] = field(default_factory=dict)  # where TCP differs from UDP
    other_label: str = ""  # for programs that choose their own ports

    @property
    def folder(self) -> Path:
        return self.server.folder

    @property
    def ipv6(self) -> bool:
        return ":" in self.server.address

    def port(self, label: str, usual: int, count: int = 1) -> int:
        """Claims `count` ports for a protocol, and returns the first."""
        first = usual
        taken = self.labels.keys() | {usual}
        while self.port_rng and taken.intersection(range(first, first + count)):
            first = self.port_rng.choice(RANDOM_PORTS[::2])
        self.labels.update(dict.fromkeys(range(first, first + count), label))
        return first

    def write(self, name: str, content: str | bytes) -> Path:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def size(self, low: int, high: int) -> int:
        """A number of bytes, uniform in its logarithm as the sizes of real objects roughly are."""
        if self.small:
            high = min(high, max(2 * low, 3000))
        return round(low * float((high / low) ** self.rng.random()))

    def word(self, low: int = 3, high: int = 12) -> str:
        return "".join(self.rng.choices("abcdefghijklmnopqrstuvwxyz", k=self.size(low, high)))

    def prose(self, low: int, high: int) -> str:
        lines = range(self.size(low, high) // 60 + 1)
        return "\n".join(" ".join(self.word() for _ in range(8)) for _ in lines) + "\n"

    def host_name(self) -> str:
        return f"{self.word(2, 30)}.{DOMAIN}"

    def files(self, count: int, high: int = 300_000) -> list[str]:
        """Fills files/ with random content, and returns the names."""
        names = [f"{self.word(3, 60)}{number}" for number in range(count)]
        for name in names:
            self.write(f"files/{name}", self.rng.randbytes(self.size(20, high)))
        return names

    def chance(self, share: float) -> bool:
        return self.rng.random() < share

    def maybe(self, share: float, *words: object) -> tuple[object, ...]:
        return words if self.chance(share) else ()


Scenario = Callable[[Session], None]


@contextmanager
def recording(session: Session, capture: Path, snap_length: int) -> Iterator[None]:
    """Records the client's interface."""
    tcpdump = session.client.start("tcpdump", "-i", "eth0", "-Z", "root", "--immediate-mode", "-U",
                                   "-B", 16384, "-s", snap_length, "-w", capture, "tcp or udp")
    wait_until(capture.exists, "tcpdump")
    yield
    time.sleep(0.3)  # for the last packets to cross the link
    end(tcpdump)


def write_labels(session: Session, capture: Path) -> int:
    """Writes CAPTURE.labels.csv, a row for each labelled conversation. Returns the rows."""
    listing = subprocess.run(["tcpdump", "-Z", "root", "-nnqt", "-r", capture],
                             capture_output=True, text=True, check=True).stdout
    rows: dict[frozenset[object], tuple[object, ...]] = {}
    for source, source_port, target, target_port, name in PACKET.findall(listing):
        labels = session.labels | (session.tcp_labels if name == "tcp" else {})
        label = labels.get(int(target_port)) or labels.get(int(source_port)) or session.other_label
        if label:
            rows.setdefault(frozenset({name, (source, source_port), (target, target_port)}),
                            (6 if name == "tcp" else 17, source, source_port, target, target_port,
                             label))
    if not rows:
        raise LabError("no traffic was recorded")
    with open(f"{capture}.labels.csv", "w", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(["protocol", "src_ip", "src_port", "dst_ip", "dst_port", "label"])
        writer.writerows(rows.values())
    return len(rows)

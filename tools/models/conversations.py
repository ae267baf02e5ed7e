"""Labelled conversations, reduced to the sizes of their payload segments, read and written."""

import csv
import struct
import subprocess
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

TCP, UDP = 6, 17
SYN, ACK = 0x02, 0x10
TIMEOUT_US = 60_000_000  # the meter's default
ETHERNET_MSS = 1448
SYN_OPTIONS = 8
MAX_SEGMENTS = 300  # enough to start from the middle
LINKTYPE_RAW = 101


@dataclass(frozen=True)
class Conversation:
    capture: str
    label: str
    protocol: int
    handshake: bool
    sizes: tuple[int, ...]  # negative from the side that did not send the first packet
    header: int  # bytes of IP and TCP or UDP header in each packet
    answered: bool = True  # the other side was seen, if only acknowledging


@dataclass
class Tracker:
    """Follows one flow: leaves out retransmissions, and splits offload aggregates."""

    opener: tuple[str, str]
    handshake: bool
    last_us: int
    header: int = 0
    senders: set[tuple[str, str]] = field(default_factory=set)
    mss: int = ETHERNET_MSS
    seen: set[tuple[int, int]] = field(default_factory=set)
    sizes: list[int] = field(default_factory=list)

    def add(self, sender: tuple[str, str], protocol: int, length: int, seq: int) -> None:
        sign = 1 if sender == self.opener else -1
        if len(self.sizes) >= MAX_SEGMENTS or (sign, seq) in self.seen:
            return
        if protocol == TCP:
            self.seen.add((sign, seq))
            while length > 1460:
                self.sizes.append(sign * self.mss)
                length -= self.mss
        self.sizes.append(sign * length)


def read_labels(capture: Path) -> dict[frozenset[object], str]:
    with open(f"{capture}.labels.csv", newline="") as file:
        return {flow_key(row): row["label"] for row in csv.DictReader(file)}


def flow_key(row: dict[str, str]) -> frozenset[object]:
    """The same for both directions of a row of a label file, or of flowbpf's output."""
    return frozenset({int(row["protocol"]), (row["src_ip"], row["src_port"]),
                      (row["dst_ip"], row["dst_port"])})


def read_capture(lister: Path, capture: Path) -> Iterator[Conversation]:
    """The labelled flows that carry payload. `lister` is the program built from packets.c."""
    labels = read_labels(capture)
    listing = subprocess.run([lister, capture], stdout=subprocess.PIPE, text=True).stdout
    flows: list[tuple[str, int, Tracker]] = []
    latest: dict[frozenset[object], Tracker] = {}
    for line in listing.splitlines():
        words = line.split()
        sender, receiver = (words[0], words[1]), (words[2], words[3])
        protocol, time_us, ip_length, length, seq, flags, mss = map(int, words[4:])
        key = frozenset({protocol, sender, receiver})
        if key not in labels:
            continue
        flow = latest.get(key)
        if not flow or time_us - flow.last_us > TIMEOUT_US or (flags == SYN and flow.sizes):
            opener = receiver if flags & (SYN | ACK) == SYN | ACK else sender
            flow = latest[key] = Tracker(opener, bool(flags & SYN), time_us)
            flows.append((labels[key], protocol, flow))
        flow.last_us = time_us
        flow.mss = min(flow.mss, max(mss, 536)) if mss else flow.mss
        flow.senders.add(sender)
        if length:
            flow.header = flow.header or ip_length - length
            flow.add(sender, protocol, length, seq)
    for label, protocol, flow in flows:
        if flow.sizes:
            yield Conversation(capture.name, label, protocol, flow.handshake, tuple(flow.sizes),
                               flow.header, len(flow.senders) == 2)


def packets(flow: Conversation) -> list[tuple[bool, int, int]]:
    """Whether each packet goes forward, its payload, and its TCP flags."""
    steps = [(size > 0, abs(size), ACK) for size in flow.sizes]
    if flow.protocol == UDP:
        return steps
    # Without a handshake, the first packet sets the direction.
    opening = [(True, 0, SYN), (False, 0, SYN | ACK)] if flow.handshake else [(True, 0, ACK)]
    if not flow.answered:
        return [step for step in opening if step[0] == steps[0][0]] + steps
    return opening + steps + [(False, 0, ACK)]


def headers(flow: Conversation, client: int) -> Iterator[tuple[bytes, int]]:
    """Each packet's headers and length. IPv4 options stand in for any longer header."""
    next_seq = {True: 0, False: 0}
    for forward, length, flags in packets(flow):
        if flow.protocol == TCP:
            transport = struct.pack("!HHIIBBHI", 1, 1, next_seq[forward], 0, 0x50, flags, 1, 0)
            next_seq[forward] += length + bool(flags & SYN)
        else:
            transport = struct.pack("!HHHH", 1, 1, 8 + length, 0)
        header = flow.header + SYN_OPTIONS * bool(flags & SYN)
        words = max(5, min(15, (header - len(transport)) // 4))
        total = 4 * words + len(transport) + length
        ip = struct.pack("!BBHIBBHII", 0x40 + words, 0, total, 0, 64, flow.protocol, 0,
                         *((client, 1) if forward else (1, client)))
        yield ip.ljust(4 * words, b"\0") + transport, total


def write_capture(path: Path, conversations: Iterable[Conversation]) -> None:
    """Writes made-up headers from which flowbpf meters the same sizes, and the labels."""
    labels = ["protocol,src_ip,src_port,dst_ip,dst_port,label"]
    with open(path, "wb") as file:
        file.write(struct.pack("<IHHiIII", 0xa1b2c3d4, 2, 4, 0, 0, 65535, LINKTYPE_RAW))
        for client, conversation in enumerate(conversations, start=2):
            for header, length in headers(conversation, client):
                file.write(struct.pack("<IIII", 1, 0, len(header), length) + header)
            address = ".".join(map(str, client.to_bytes(4, "big")))
            labels.append(f"{conversation.protocol},{address},1,0.0.0.1,1,{conversation.label}")
    Path(f"{path}.labels.csv").write_text("\n".join(labels) + "\n")

"""Labelled conversations, reduced to the sizes of their payload segments, read and written."""

import csv
import struct
import subprocess
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

TCP, UDP = 6, 17
FIN, SYN, ACK = 0x01, 0x02, 0x10
# The largest MSS, so that the meter splits no segment, and padding to the usual length.
SYN_OPTIONS = struct.pack("!BBHI", 2, 4, 65535, 0)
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
    closed: bool = False  # by a FIN or a RST


def read_labels(capture: Path) -> dict[frozenset[object], str]:
    with open(f"{capture}.labels.csv", newline="") as file:
        return {flow_key(row): row["label"] for row in csv.DictReader(file)}


def flow_key(row: dict[str, str]) -> frozenset[object]:
    """The same for both directions of a row of a label file, or of flowbpf's output."""
    return frozenset({int(row["protocol"]), (row["src_ip"], row["src_port"]),
                      (row["dst_ip"], row["dst_port"])})


def read_capture(lister: Path, capture: Path) -> Iterator[Conversation]:
    """The labelled flows that carry payload. `lister` is the program built from segments.c."""
    labels = read_labels(capture)
    listing = subprocess.run([lister, capture], stdout=subprocess.PIPE, text=True).stdout
    for words in map(str.split, listing.splitlines()):
        protocol, handshake, answered, closed, header, *sizes = map(int, words[4:])
        key = frozenset({protocol, (words[0], words[1]), (words[2], words[3])})
        if sizes and key in labels:
            yield Conversation(capture.name, labels[key], protocol, bool(handshake), tuple(sizes),
                               header, bool(answered), bool(closed))


def packets(flow: Conversation) -> list[tuple[bool, int, int]]:
    """Whether each packet goes forward, its payload, and its TCP flags."""
    steps = [(size > 0, abs(size), ACK) for size in flow.sizes]
    if flow.protocol == UDP:
        return steps
    # Without a handshake, the first packet sets the direction.
    opening = [(True, 0, SYN), (False, 0, SYN | ACK)] if flow.handshake else [(True, 0, ACK)]
    if not flow.answered:
        sender = steps[0][0]
        return ([step for step in opening if step[0] == sender] + steps
                + [(sender, 0, FIN | ACK)] * flow.closed)
    return opening + steps + [(False, 0, FIN * flow.closed | ACK)]


def headers(flow: Conversation, client: int) -> Iterator[tuple[bytes, int]]:
    """Each packet's headers and length. IPv4 options stand in for any longer header."""
    next_seq = {True: 0, False: 0}
    for forward, length, flags in packets(flow):
        if flow.protocol == TCP:
            options = SYN_OPTIONS * bool(flags & SYN)
            transport = struct.pack("!HHIIBBHI", 1, 1, next_seq[forward], 0,
                                    0x50 + 4 * len(options), flags, 1, 0) + options
            next_seq[forward] += length + bool(flags & SYN)
        else:
            transport = struct.pack("!HHHH", 1, 1, 8 + length, 0)
        words = max(5, min(15, (flow.header - (20 if flow.protocol == TCP else 8)) // 4))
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

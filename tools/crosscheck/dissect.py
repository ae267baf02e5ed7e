"""The TCP and UDP packets of a capture, as tshark dissects them."""

import hashlib
import subprocess
from collections import Counter
from dataclasses import dataclass, replace
from decimal import Decimal
from pathlib import Path
from typing import Iterator

FIELDS = """frame.protocols frame.time_epoch vlan.id ieee8021ad.id sll.pkttype sll.ifindex
    ip.src ip.dst ip.len ip.hdr_len ip.id ip.proto ip.flags.mf ip.frag_offset
    ipv6.src ipv6.dst ipv6.plen ipv6.fraghdr.ident ipv6.fraghdr.offset ipv6.fraghdr.more
    tcp.srcport tcp.dstport tcp.flags tcp.seq_raw tcp.ack_raw tcp.len tcp.hdr_len
    tcp.options.mss_val udp.srcport udp.dstport udp.length""".split()
SETTINGS = ["ip.defragment:FALSE", "ipv6.defragment:FALSE", "tcp.desegment_tcp_streams:FALSE",
            "tcp.analyze_sequence_numbers:FALSE"]
EXTENSIONS = {"ipv6.hopopts", "ipv6.routing", "ipv6.dstopts", "ipv6.fraghdr", "ah"}
TUNNELS = {"gre", "vxlan", "geneve", "gtp"}

End = tuple[str, int]
Fields = dict[str, list[str]]


@dataclass(frozen=True)
class Packet:
    time_us: int
    protocol: int
    source: End
    destination: End
    ip_len: int
    place: tuple[str, ...]  # VLANs, and the interface and direction of a cooked header
    payload: int = 0
    flags: int = 0
    seq: int = 0
    ack: int = 0
    options: int = 0
    mss: int = 0
    fragment: bool = False


def run_tshark(capture: Path, cache: Path | None) -> str:
    command = ["tshark", "-n", "-T", "fields", *(f"-e{field}" for field in FIELDS),
               *(f"-o{setting}" for setting in SETTINGS), "-r"]
    digest = hashlib.sha256(repr(command).encode() + capture.read_bytes()).hexdigest()
    if cache and (cache / digest).exists():
        return (cache / digest).read_text()
    text = subprocess.run([*command, str(capture)], capture_output=True, text=True).stdout
    if cache:
        cache.mkdir(parents=True, exist_ok=True)
        (cache / digest).write_text(text)
    return text


def metered_layers(layers: list[str], decap: bool) -> list[str]:
    """The stack up to the header that follows the IP header that is metered."""
    for at, layer in enumerate(layers):
        if layer not in ("ip", "ipv6"):
            continue
        after = at + 1
        while layers[after:after + 1] and layers[after] in EXTENSIONS:
            after += 1
        inner = layers[after:after + 2]
        opened = decap and (inner[:1] in (["ip"], ["ipv6"], ["gre"]) or
                            (inner[:1] == ["udp"] and TUNNELS & set(inner) and
                             {"ip", "ipv6", "eth"} & set(layers[after:])))
        if not opened and inner != ["gre", "erspan"]:
            return layers[:after + 1]
    return []


class Frame:
    """Picks each field's occurrence that belongs to the last header of its kind in a stack."""

    def __init__(self, line: str, decap: bool):
        self.fields = {name: value.split(",") if value else []
                       for name, value in zip(FIELDS, line.split("\t"))}
        self.layers = metered_layers(":".join(self.fields["frame.protocols"]).split(":"), decap)
        self.depth = Counter(self.layers)
        self.ip = next((layer for layer in self.layers[::-1] if layer in ("ip", "ipv6")), "")

    def text(self, name: str) -> str:
        at = self.depth[name.rsplit(".", 1)[0]] or self.depth[name.split(".")[0]]
        values = self.fields[name]
        return values[at - 1] if 0 < at <= len(values) else ""

    def number(self, name: str) -> int:
        return int(self.text(name) or "0", 0)

    def fragment(self) -> tuple[str, int, bool]:
        """The datagram's identity, this fragment's offset, and whether more follow."""
        if self.ip == "ip":
            return (self.text("ip.id") + self.text("ip.proto"), self.number("ip.frag_offset"),
                    bool(self.number("ip.flags.mf")))
        if not self.depth["ipv6.fraghdr"]:
            return "", 0, False
        return (self.text("ipv6.fraghdr.ident"), self.number("ipv6.fraghdr.offset"),
                bool(self.number("ipv6.fraghdr.more")))

    def network(self, time_us: int) -> Packet:
        fields = self.fields
        vlans = fields["ieee8021ad.id"] + fields["vlan.id"][:self.depth["vlan"]]
        place = (*[vlan for vlan in vlans if vlan != "0"][-2:], *fields["sll.ifindex"],
                 *fields["sll.pkttype"])
        return Packet(time_us, 0, (self.text(f"{self.ip}.src"), 0),
                      (self.text(f"{self.ip}.dst"), 0),
                      self.number("ip.len") if self.ip == "ip" else self.number("ipv6.plen") + 40,
                      place)

    def transport(self, packet: Packet) -> Packet | None:
        kind = self.layers[-1]
        if kind not in ("tcp", "udp") or not self.text(f"{kind}.dstport"):
            return None
        packet = replace(packet, source=(packet.source[0], self.number(f"{kind}.srcport")),
                         destination=(packet.destination[0], self.number(f"{kind}.dstport")))
        if kind == "udp":
            return replace(packet, protocol=17, payload=max(self.number("udp.length") - 8, 0))
        header = self.number("tcp.hdr_len")
        payload = self.number("tcp.len")
        if self.ip == "ip" and not self.text("tcp.len"):
            payload = packet.ip_len - self.number("ip.hdr_len") - header
        return replace(packet, protocol=6, payload=payload, flags=self.number("tcp.flags"),
                       seq=self.number("tcp.seq_raw"), ack=self.number("tcp.ack_raw"),
                       options=header - 20, mss=self.number("tcp.options.mss_val"))


def packets(capture: Path, decap: bool = False, cache: Path | None = None) -> Iterator[Packet]:
    """A later fragment takes the ports of its first, if that came before it."""
    firsts: dict[tuple[End, End, str], Packet] = {}
    time_us = 0  # a simple packet block has none, and keeps that of the packet before
    for line in run_tshark(capture, cache).splitlines():
        frame = Frame(line, decap)
        for seconds in frame.fields["frame.time_epoch"]:
            time_us = int(Decimal(seconds) * 10**6)
        if not frame.ip:
            continue
        outer = frame.network(time_us)
        identity, offset, more = frame.fragment()
        datagram = (outer.source, outer.destination, identity)
        if offset:
            if first := firsts.get(datagram):
                yield replace(outer, protocol=first.protocol, source=first.source,
                              destination=first.destination, fragment=True)
        elif packet := frame.transport(replace(outer, fragment=more)):
            if more:
                firsts[datagram] = packet
            yield packet

"""Flows and their features, worked out from their definitions with lists and exact fractions."""

from collections import Counter
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import groupby
from math import isqrt
from typing import Iterable

from dissect import End, Packet

FIN, SYN, RST, ACK = 1, 2, 4, 16
TIMEOUT_US = 60_000_000
LINGER_US = 10_000_000
MTU = 1500
LEAP = 2**24
EARLY_SEGMENTS = 30

Key = tuple[int, End, End]


def key_of(protocol: int, one: End, other: End) -> Key:
    return protocol, min(one, other), max(one, other)


def summarise(name: str, values: list[int]) -> dict[str, int]:
    mean = Fraction(sum(values), len(values) or 1)
    variance = sum((value - mean) ** 2 for value in values) / Fraction(max(len(values) - 1, 1))
    return {f"min{name}": min(values, default=0), f"mean{name}": int(mean),
            f"max{name}": max(values, default=0), f"std{name}": isqrt(int(variance))}


@dataclass
class Side:
    times: list[int] = field(default_factory=list)
    lengths: list[int] = field(default_factory=list)
    place: tuple[str, ...] | None = None
    initial: int | None = None
    mss: int = 0
    finished: bool = False
    origin: int | None = None  # the first sequence number of its stream
    seen: set[int] = field(default_factory=set)

    def new_bytes(self, seq: int, length: int) -> int:
        """Bytes from before the first count as seen. A leap starts another stream."""
        start = (seq - (self.origin or 0) + 2**31) % 2**32 - 2**31
        if self.origin is None or abs(start - max(self.seen, default=0)) > LEAP:
            self.origin, self.seen, start = seq, set(), 0
        fresh = set(range(max(start, 0), start + length)) - self.seen
        self.seen |= fresh
        return len(fresh)


class Flow:
    def __init__(self, packet: Packet, split: bool):
        answers = packet.flags & (SYN | ACK) == SYN | ACK
        self.source, self.destination = (packet.source, packet.destination)[::-1 if answers else 1]
        self.protocol = packet.protocol
        self.start_us = packet.time_us
        self.split = split
        self.forward, self.backward = Side(), Side()
        self.sizes: list[int] = []
        self.closed = False

    def sides(self, packet: Packet) -> tuple[Side, Side]:
        """The sender's and the receiver's."""
        if packet.source == self.source:
            return self.forward, self.backward
        return self.backward, self.forward

    def last_us(self) -> int:
        return max(self.forward.times[-1:] + self.backward.times[-1:])

    def is_restarted_by(self, packet: Packet) -> bool:
        sender, receiver = self.sides(packet)
        if not packet.flags & SYN or packet.seq == sender.initial:
            return False
        if packet.flags & ACK:
            return self.closed and sender.initial is not None
        crossed = sender.initial is None and receiver.initial is not None and not sender.times
        return self.closed or bool(self.sizes) or not crossed

    def payloads(self, packet: Packet) -> list[int]:
        """Of the segments that crossed the wire."""
        announced = [side.mss for side in (self.forward, self.backward) if side.mss]
        accepted = self.sides(packet)[1].mss or 0xffff
        if (not self.split or packet.protocol != 6 or packet.fragment or not packet.payload or
                (packet.ip_len <= MTU and packet.payload + packet.options <= accepted)):
            return [packet.payload]
        headers = packet.ip_len - packet.payload
        size = min(announced) - packet.options if announced else MTU - headers
        return [min(size, packet.payload - at) for at in range(0, packet.payload, size)]

    def follow_flags(self, packet: Packet) -> None:
        sender, receiver = self.sides(packet)
        if packet.flags & SYN:
            sender.initial = packet.seq
            sender.mss = packet.mss or sender.mss
            if packet.flags & ACK and receiver.initial is None:
                receiver.initial = (packet.ack - 1) % 2**32
            for side in (sender, receiver):
                if side.origin is None and side.initial is not None:
                    side.origin = side.initial + 1
        last_ack = sender.finished and receiver.finished and packet.flags & (FIN | ACK) == ACK
        self.closed = last_ack or bool(packet.flags & RST)
        sender.finished |= bool(packet.flags & FIN)

    def add(self, packet: Packet) -> None:
        sender = self.sides(packet)[0]
        sender.place = packet.place
        self.follow_flags(packet)
        seq = packet.seq + bool(packet.flags & SYN)
        for payload in self.payloads(packet):
            sender.times.append(packet.time_us)
            sender.lengths.append(packet.ip_len - packet.payload + payload)
            if payload and len(self.sizes) < EARLY_SEGMENTS:
                if fresh := sender.new_bytes(seq, payload) if self.protocol == 6 else payload:
                    self.sizes.append(fresh if sender is self.forward else -fresh)
            seq += payload

    def paper(self) -> dict[str, int]:
        values = {"protocol": self.protocol, "duration": max(self.last_us() - self.start_us, 0)}
        for name, side in (("f", self.forward), ("b", self.backward)):
            gaps = [max(after - before, 0) for before, after in zip(side.times, side.times[1:])]
            values |= {f"{name}packets": len(side.lengths), f"{name}bytes": sum(side.lengths),
                       **summarise(f"{name}pktl", side.lengths), **summarise(f"{name}iat", gaps)}
        return values

    def early(self) -> dict[str, int]:
        bursts = [sum(run) for _, run in groupby(self.sizes, lambda size: size > 0)]
        return {f"{name}{at + 1}": (values + [0] * count)[at]
                for name, values, count in (("size", self.sizes, 8), ("burst", bursts, 4))
                for at in range(count)}


def meter(packets: Iterable[Packet], split: bool) -> tuple[list[Flow], Counter[tuple[Key, str]]]:
    """The flows, and how many packets of each key were `late` or `duplicate`."""
    flows: list[Flow] = []
    latest: dict[Key, Flow] = {}
    aside: Counter[tuple[Key, str]] = Counter()
    for packet in packets:
        key = key_of(packet.protocol, packet.source, packet.destination)
        flow = latest.get(key)
        if flow and packet.time_us - flow.last_us() > (LINGER_US if flow.closed else TIMEOUT_US):
            flow = None
        if flow and flow.sides(packet)[0].place not in (None, packet.place):
            aside[key, "duplicate"] += 1
            continue
        if not flow or flow.is_restarted_by(packet):
            flow = latest[key] = Flow(packet, split)
            flows.append(flow)
        if flow.closed:
            aside[key, "late"] += 1
        else:
            flow.add(packet)
    return flows, aside

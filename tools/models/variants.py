"""How the same conversation could look on another network, or half seen."""

import random
from collections.abc import Callable
from dataclasses import replace

from conversations import TCP, UDP, Conversation
from dialects import vary_datagrams, vary_writes
from sizes import lengths, messages, segments

Change = Callable[[Conversation, random.Random], Conversation]

# Payloads of full TCP segments on Ethernet, PPPoE, mobile and tunnelled paths, and IPv6.
SEGMENT_SIZES = [1460, 1460, 1448, 1448, 1448, 1440, 1440, 1428, 1420, 1418, 1412, 1400, 1388,
                 1380, 1368, 1360, 1348, 1300, 1268, 1240, 1220, 1208]
LARGE_SEGMENTS = [4096, 8948, 32768]  # on loopback, or with jumbo frames
# Mostly IPv4, sometimes IPv6, and TCP with and without timestamps.
HEADERS = {TCP: [40, 40, 40, 52, 52, 52, 60, 72], UDP: [28, 28, 48]}
# The share of variants that start in mid-stream, for protocols whose flows tend to last.
LONG_LIVED = {"tls": 0.4, "quic": 0.4, "vpn": 0.5, "rtc": 0.3, "ssh": 0.3}


def elsewhere(flow: Conversation, rng: random.Random) -> Conversation:
    """Between other programs, on a path with another MTU."""
    if flow.protocol == UDP:
        flow = vary_datagrams(flow, rng)
        writes = list(flow.sizes)
    else:
        writes = vary_writes(flow, messages(flow.sizes), rng)
    header = rng.choice(HEADERS[flow.protocol])
    if flow.protocol == TCP:
        mss = min(rng.choice(SEGMENT_SIZES), 1500 - header)
        writes = list(segments(writes, rng.choice(LARGE_SEGMENTS) if rng.random() < 0.04 else mss))
    return replace(flow, header=header, sizes=tuple(writes))


def unreliable(flow: Conversation, rng: random.Random) -> Conversation:
    """Datagrams are sent again, overtake one another, or are all seen twice."""
    if flow.protocol == TCP:
        return flow
    sizes, habit = list(flow.sizes), rng.random()
    place = rng.randrange(min(len(sizes), 6))
    if habit < 0.4:
        sizes[:1] = sizes[:1] * rng.randint(2, 4)
    elif habit < 0.6:
        sizes = [size for size in sizes for _ in range(2)]
    elif place:
        sizes[place:place + 2] = reversed(sizes[place:place + 2])
    return replace(flow, sizes=tuple(sizes))


def joined_late(flow: Conversation, rng: random.Random) -> Conversation:
    """As seen by a meter that started during the flow. Either side may seem to have opened it."""
    if len(flow.sizes) < 10:
        return flow
    starts = range(6, len(flow.sizes) - 2)
    # Most connections are idle at any moment, and wake with a request.
    requests = [start for start in starts if flow.sizes[start - 1] < 0 < flow.sizes[start]]
    rest = flow.sizes[rng.choice(requests if requests and rng.random() < 0.5 else starts):]
    if flow.label == "tls" and rng.random() < 0.3:
        # An idle connection shows only its last records, perhaps after a TCP keep-alive's byte.
        rest = (1,) * (rng.random() < 0.08) + flow.sizes[-rng.choice([1, 1, 2, 2, 3, 4, 5]):]
    forward = rest[0] if flow.protocol != TCP or rng.random() < 0.7 else -rest[0]
    return replace(flow, handshake=False, sizes=rest if forward > 0 else tuple(-n for n in rest))


def handshake_missed(flow: Conversation, rng: random.Random) -> Conversation:
    return replace(flow, handshake=False)


def one_sided(flow: Conversation, rng: random.Random) -> Conversation:
    """As seen on an asymmetric route. A SYN-ACK alone still tells which side is the server."""
    forward = rng.choice(flow.sizes[:8]) > 0
    sizes = [size for size in flow.sizes if (size > 0) == forward]
    return replace(flow, answered=False, sizes=tuple(sizes if flow.handshake else lengths(sizes)))


def cut_short(flow: Conversation, rng: random.Random) -> Conversation:
    """As `dump` sees a young flow, or as a capture's end leaves it."""
    return replace(flow, closed=False, sizes=flow.sizes[:rng.randint(1, 10)])


def left_open(flow: Conversation, rng: random.Random) -> Conversation:
    return replace(flow, closed=False)


def variant(flow: Conversation, rng: random.Random) -> Conversation:
    changes: list[tuple[Change, float]] = [
        (elsewhere, 0.75), (unreliable, 0.08), (joined_late, LONG_LIVED.get(flow.label, 0.1)),
        # A request on a kept-alive HTTP connection looks like the first. TLS says hello only once.
        (handshake_missed, 0.02 if flow.label == "tls" else 0.2),
        (one_sided, 0.06), (cut_short, 0.06), (left_open, 0.25)]
    for change, share in changes:
        if rng.random() < share:
            flow = change(flow, rng)
    return flow


def invented(rng: random.Random) -> Conversation:
    """A protocol that nobody has written: a few kinds of message, of any size, in any order."""
    tcp, largest = rng.random() < 0.5, rng.choice([100, 400, 1450, 1450])
    step, repeats = rng.choice([1, 1, 1, 4, 16]), rng.choice([0, 0, 0.3, 0.7])
    sign = -1 if tcp and rng.random() < 0.2 else 1
    sizes: list[int] = []
    for _ in range(rng.choice([2, rng.randint(2, 8), rng.randint(3, 30)])):
        size = int(2 * (largest / 2) ** rng.random() ** 0.55)
        if sizes and rng.random() < repeats:
            size = abs(rng.choice(sizes))
        elif sizes and rng.random() < 0.15:
            size = abs(sizes[-1]) + rng.randint(-30, 30)
        sizes.append(sign * max(step, size - size % step))
        sign = -sign if len(sizes) == 1 and rng.random() < 0.5 or rng.random() < 0.6 else sign
    protocol = TCP if tcp else UDP
    return Conversation(f"invented-{rng.randrange(10)}", "invented", protocol,
                        tcp and rng.random() < 0.9, tuple(sizes), rng.choice(HEADERS[protocol]),
                        closed=tcp and rng.random() < 0.6)

"""How the same conversation could look on another network, in another year, or half seen."""

import random
from collections.abc import Callable, Iterator
from dataclasses import replace

from conversations import TCP, Conversation

Change = Callable[[Conversation, random.Random], Conversation]

# Payloads of full TCP segments on Ethernet, PPPoE, mobile and tunnelled paths, and IPv6.
SEGMENT_SIZES = [1460, 1460, 1448, 1448, 1448, 1440, 1440, 1428, 1420, 1418, 1412, 1400, 1388,
                 1380, 1368, 1360, 1348, 1300, 1268, 1240, 1220, 1208]
QUIC_DATAGRAMS = [1200, 1200, 1220, 1230, 1232, 1250, 1250, 1252, 1280, 1330, 1350, 1357, 1378]
FULL = 1200  # a segment or datagram of this size may be as large as the path allows
# What X25519MLKEM768 adds to each hello.
CLIENT_KEY_SHARE, SERVER_KEY_SHARE = 1222, 1088
# Their sizes are fixed by the protocol, or padded to whole words.
RIGID = {"ntp", "rtc", "vpn", "ssh", "bittorrent"}


def scaled(size: int, factor: float, step: int = 1) -> int:
    """The size times about `factor`, changed by whole steps only, with its sign."""
    length = abs(size) + round(abs(size) * (factor - 1) / step) * step
    return max(length, 1) * (1 if size > 0 else -1)


def messages(sizes: tuple[int, ...]) -> list[int]:
    """Joins each run of full segments with the one that ends it."""
    full = max(FULL, *map(abs, sizes))
    joined: list[int] = []
    for previous, size in zip((0, *sizes), sizes):
        if abs(previous) >= full - 12 and previous * size > 0:
            joined[-1] += size
        else:
            joined.append(size)
    return joined


def segments(writes: list[int], mss: int) -> Iterator[int]:
    for size in writes:
        sign, (whole, rest) = 1 if size > 0 else -1, divmod(abs(size), mss)
        yield from [sign * mss] * whole + [sign * rest] * bool(rest)


def add_key_shares(writes: list[int], rng: random.Random) -> None:
    """Turns a classical TLS hello into a post-quantum one. Not every server takes it up."""
    writes[0] += CLIENT_KEY_SHARE + rng.randrange(300)
    if len(writes) > 1 and writes[1] < 0 and rng.random() < 0.6:
        writes[1] -= SERVER_KEY_SHARE


def vary_tcp(flow: Conversation, rng: random.Random) -> Conversation:
    writes = messages(flow.sizes)
    if flow.label not in RIGID:
        spread = 0.3 if flow.label == "http" else 0.1
        # The short records that end a TLS handshake have fixed sizes.
        fixed = 130 if flow.label == "tls" else 8
        writes = [scaled(size, rng.lognormvariate(0, spread))
                  if abs(size) > fixed and rng.random() < 0.7 else size for size in writes]
    elif flow.label == "ssh":
        writes = [scaled(size, rng.lognormvariate(0, 0.2), 8 if abs(size) > 60 else 1)
                  if abs(size) > 100 or place < 2 else size for place, size in enumerate(writes)]
    if flow.label == "tls" and flow.handshake and 200 < writes[0] < 900 and rng.random() < 0.25:
        add_key_shares(writes, rng)
    return replace(flow, sizes=tuple(segments(writes, rng.choice(SEGMENT_SIZES))))


def vary_quic(flow: Conversation, rng: random.Random) -> Conversation:
    full = {True: rng.choice(QUIC_DATAGRAMS), False: rng.choice(QUIC_DATAGRAMS)}
    sizes = [scaled(size, full[size > 0] / abs(size) if abs(size) >= FULL
                    else rng.lognormvariate(0, 0.1)) for size in flow.sizes]
    if sizes[0] >= FULL and rng.random() < 0.3:
        sizes.insert(0, sizes[0])  # a post-quantum hello takes two datagrams
    return replace(flow, sizes=tuple(sizes))


def vary_udp(flow: Conversation, rng: random.Random) -> Conversation:
    """Equal datagrams stay equal, and a DNS answer grows with its question."""
    if flow.label == "dns":
        longer = max(rng.randint(-8, 16), 20 - min(map(abs, flow.sizes)))
        return replace(flow, sizes=tuple(size + (longer if size > 0 else -longer)
                                         for size in flow.sizes))
    if flow.label in RIGID - {"rtc"}:
        return flow
    step = 4 if flow.label == "rtc" else 1
    factors = {length: rng.lognormvariate(0, 0.1) for length in sorted(set(map(abs, flow.sizes)))}
    return replace(flow, sizes=tuple(scaled(size, factors[abs(size)], step) for size in flow.sizes))


def elsewhere(flow: Conversation, rng: random.Random) -> Conversation:
    """With other names, cookies and certificates, on a path with another MTU."""
    if flow.protocol == TCP:
        return vary_tcp(flow, rng)
    return vary_quic(flow, rng) if flow.label == "quic" else vary_udp(flow, rng)


def joined_late(flow: Conversation, rng: random.Random) -> Conversation:
    """As seen by a meter that started during the flow. Either side may seem to have opened it."""
    if len(flow.sizes) < 12:
        return flow
    rest = flow.sizes[rng.randrange(6, len(flow.sizes) - 2):]
    forward = rest[0] if flow.protocol != TCP or rng.random() < 0.7 else -rest[0]
    return replace(flow, handshake=False, sizes=rest if forward > 0 else tuple(-n for n in rest))


def handshake_missed(flow: Conversation, rng: random.Random) -> Conversation:
    return replace(flow, handshake=False)


def one_sided(flow: Conversation, rng: random.Random) -> Conversation:
    """As seen on an asymmetric route. A SYN-ACK alone still tells which side is the server."""
    forward = rng.choice(flow.sizes[:8]) > 0
    sizes = [size for size in flow.sizes if (size > 0) == forward]
    return replace(flow, sizes=tuple(sizes if flow.handshake else map(abs, sizes)))


def cut_short(flow: Conversation, rng: random.Random) -> Conversation:
    """As `dump` sees a young flow, or as a capture's end leaves it."""
    return replace(flow, sizes=flow.sizes[:rng.randint(2, 10)])


# Each change, with the share of variants that get it.
CHANGES: list[tuple[Change, float]] = [
    (elsewhere, 0.75),
    (joined_late, 0.25),
    (handshake_missed, 0.05),
    (one_sided, 0.08),
    (cut_short, 0.12),
]


def variant(flow: Conversation, rng: random.Random) -> Conversation:
    for change, share in CHANGES:
        if rng.random() < share:
            flow = change(flow, rng)
    return flow

"""How the same conversation could look on another network, in another year, or half seen."""

import random
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from conversations import TCP, UDP, Conversation

Change = Callable[[Conversation, random.Random], Conversation]

# Payloads of full TCP segments on Ethernet, PPPoE, mobile and tunnelled paths, and IPv6.
SEGMENT_SIZES = [1460, 1460, 1448, 1448, 1448, 1440, 1440, 1428, 1420, 1418, 1412, 1400, 1388,
                 1380, 1368, 1360, 1348, 1300, 1268, 1240, 1220, 1208]
QUIC_DATAGRAMS = [1200, 1200, 1220, 1230, 1232, 1250, 1250, 1252, 1280, 1330, 1350, 1357, 1378]
# Mostly IPv4, sometimes IPv6, and TCP with and without timestamps.
HEADERS = {TCP: [40, 40, 40, 52, 52, 52, 60, 72], UDP: [28, 28, 48]}
FULL = 1200  # a segment or datagram of this size may be as large as the path allows
# What X25519MLKEM768 adds to each hello.
CLIENT_KEY_SHARE, SERVER_KEY_SHARE = 1222, 1088
# Their sizes are fixed by the protocol, or padded to whole words.
RIGID = {"ntp", "rtc", "vpn"}
BITTORRENT_HANDSHAKE = 68
# The share of variants that start in mid-stream, for protocols whose flows tend to last.
LONG_LIVED = {"tls": 0.4, "quic": 0.4, "vpn": 0.5, "rtc": 0.3, "ssh": 0.3}


def lengths(sizes: Iterable[int]) -> list[int]:
    return [abs(size) for size in sizes]


def scaled(size: int, factor: float, step: int = 1) -> int:
    """The size times about `factor`, changed by whole steps only, with its sign."""
    length = abs(size) + round(abs(size) * (factor - 1) / step) * step
    return max(length, 1) * (1 if size > 0 else -1)


def messages(sizes: tuple[int, ...]) -> list[int]:
    """Joins each run of full segments with the one that ends it."""
    full = max(FULL, *lengths(sizes))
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


def jitter(size: int, spread: float, rng: random.Random, step: int = 1) -> int:
    return scaled(size, rng.lognormvariate(0, spread), step)


def vary_tls(writes: list[int], handshake: bool, rng: random.Random) -> list[int]:
    """Hellos, certificates and data vary. The records that end a handshake have fixed sizes."""
    varied, turns = [], 0
    for previous, size in zip((0, *writes), writes):
        turn = previous * size < 0
        turns += turn
        fixed = abs(size) <= 130 or (handshake and turns == 2 and turn and size < 360)
        varied.append(size if fixed or rng.random() < 0.3 else jitter(size, 0.2, rng))
    if handshake and 0 < varied[0] < 900 and rng.random() < 0.2:
        varied[0] = rng.randint(50, 700)  # from a bare SSL hello to one with a ticket and padding
    if handshake and 200 < varied[0] < 900 and rng.random() < 0.25:
        varied[0] += CLIENT_KEY_SHARE + rng.randrange(300)
        if len(varied) > 1 and varied[1] < 0 and rng.random() < 0.6:  # not every server takes it up
            varied[1] -= SERVER_KEY_SHARE
    return varied


def vary_ssh(writes: list[int], rng: random.Random) -> list[int]:
    """Two banners, which race, and then packets that are padded to eight bytes."""
    varied = [jitter(size, 0.3, rng, 8 if abs(size) > 100 else 1)
              if abs(size) > 100 or place < 2 else size for place, size in enumerate(writes)]
    for place in range(min(3, len(varied) - 1)):
        if varied[place] * varied[place + 1] < 0 and rng.random() < 0.25:
            varied[place:place + 2] = varied[place + 1], varied[place]
    return varied


def coalesced(writes: list[int], rng: random.Random) -> list[int]:
    """What one program writes in two calls, another writes in one."""
    joined = writes[:1]
    for size in writes[1:]:
        if joined[-1] * size > 0 and rng.random() < 0.5:
            joined[-1] += size
        else:
            joined.append(size)
    return joined


def vary_tcp(flow: Conversation, rng: random.Random) -> Conversation:
    writes = messages(flow.sizes)
    if flow.label == "tls":
        writes = vary_tls(writes, flow.handshake, rng)
    elif flow.label == "ssh":
        writes = vary_ssh(writes, rng)
    elif flow.label == "bittorrent":  # extensions and bitfields follow the handshake
        writes = [size if abs(size) <= BITTORRENT_HANDSHAKE else jitter(size, 0.5, rng)
                  for size in writes]
    elif flow.label not in RIGID:
        writes = [jitter(size, 0.25, rng) if abs(size) > 8 else size for size in writes]
    if flow.label in {"ssh", "http", "bittorrent"} and rng.random() < 0.3:
        writes = coalesced(writes, rng)
    mss = min(rng.choice(SEGMENT_SIZES), 1500 - flow.header)
    return replace(flow, sizes=tuple(segments(writes, mss)))


def vary_quic(flow: Conversation, rng: random.Random) -> Conversation:
    full = {True: rng.choice(QUIC_DATAGRAMS), False: rng.choice(QUIC_DATAGRAMS)}
    sizes = [scaled(size, full[size > 0] / abs(size) if abs(size) >= FULL
                    else rng.lognormvariate(0, 0.1)) for size in flow.sizes]
    if sizes[0] >= FULL and rng.random() < 0.3:
        sizes.insert(0, sizes[0])  # a post-quantum hello takes two datagrams
    elif sizes[0] >= FULL and rng.random() < 0.1:
        # A Retry or a list of versions, after which the client may start again.
        sizes = [sizes[0], -rng.randint(30, 150), *sizes * rng.randint(0, 1)]
    return replace(flow, sizes=tuple(sizes))


def dns_answer(question: int, rng: random.Random) -> int:
    """It repeats the question, and adds no records, a few addresses, or aliases too."""
    return -question - rng.choice([0, 16 * rng.randint(1, 8), 28 * rng.randint(1, 4),
                                   rng.randint(30, 150), round(rng.lognormvariate(5, 0.9))])


def vary_dns(flow: Conversation, rng: random.Random) -> Conversation:
    longer = max(round(rng.triangular(-15, 40, -10)), 20 - min(lengths(flow.sizes)))
    sizes = [size + (longer if size > 0 else -longer) for size in flow.sizes]
    if len(sizes) != 2 or sizes[1] > 0 or rng.random() < 0.4:
        return replace(flow, sizes=tuple(sizes))
    question = sizes[0]
    answer, second = dns_answer(question, rng), dns_answer(question, rng)
    habit = rng.random()
    if habit < 0.1:  # over TCP, where some resolvers write the length apart
        sizes = (rng.choice([[2, question], [question + 2]])
                 + rng.choice([[answer - 2], [-2, answer], [-1, answer - 1]]))
        return replace(flow, protocol=TCP, handshake=True, sizes=tuple(sizes),
                       header=rng.choice(HEADERS[TCP]), closed=True)
    if habit < 0.25:  # for both kinds of address at once
        return replace(flow, sizes=(question, question, answer, second))
    if habit < 0.4:  # again from the same socket, as without the EDNS option that was refused
        again = max(20, question + rng.choice([0, -11, rng.randint(-15, 15)]))
        return replace(flow, sizes=(question, answer, again, dns_answer(again, rng)))
    return replace(flow, sizes=(question, answer))


def vary_udp(flow: Conversation, rng: random.Random) -> Conversation:
    """Equal datagrams stay equal, and STUN's stay whole words."""
    if flow.label in RIGID - {"rtc"}:
        return flow
    step = 4 if flow.label == "rtc" else 1
    factors = {length: rng.lognormvariate(0, 0.2) for length in sorted(set(lengths(flow.sizes)))}
    return replace(flow, sizes=tuple(scaled(size, factors[abs(size)], step) for size in flow.sizes))


def elsewhere(flow: Conversation, rng: random.Random) -> Conversation:
    """With other names, cookies and certificates, on a path with another MTU."""
    flow = replace(flow, header=rng.choice(HEADERS[flow.protocol]))
    if flow.protocol == TCP:
        return vary_tcp(flow, rng)
    return {"quic": vary_quic, "dns": vary_dns}.get(flow.label, vary_udp)(flow, rng)


def joined_late(flow: Conversation, rng: random.Random) -> Conversation:
    """As seen by a meter that started during the flow. Either side may seem to have opened it."""
    if len(flow.sizes) < 10:
        return flow
    starts = range(6, len(flow.sizes) - 2)
    # Most connections are idle at any moment, and wake with a request.
    requests = [start for start in starts if flow.sizes[start - 1] < 0 < flow.sizes[start]]
    rest = flow.sizes[rng.choice(requests if requests and rng.random() < 0.5 else starts):]
    if flow.label == "tls" and rng.random() < 0.3:
        # An idle connection shows only its last records, or the one byte of a TCP keep-alive.
        rest = rng.choice([(1,), (1, *flow.sizes[-2:]), *(flow.sizes[-n:] for n in range(1, 6))])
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
        (elsewhere, 0.7), (joined_late, LONG_LIVED.get(flow.label, 0.1)),
        # A request on a kept-alive HTTP connection looks like the first. TLS says hello only once.
        (handshake_missed, 0.02 if flow.label == "tls" else 0.12),
        (one_sided, 0.06), (cut_short, 0.06), (left_open, 0.25)]
    for change, share in changes:
        if rng.random() < share:
            flow = change(flow, rng)
    return flow


def invented(rng: random.Random) -> Conversation:
    """The start of a protocol that nobody has written: messages of any size, in any order."""
    tcp, largest = rng.random() < 0.6, rng.choice([100, 400, 1400, 1400])
    sign, sizes = -1 if tcp and rng.random() < 0.2 else 1, []
    for _ in range(2 + int(14 * rng.random() ** 2)):
        sizes.append(sign * int(4 * (largest / 4) ** rng.random() ** 0.7))
        sign = -sign if rng.random() < 0.65 else sign
    protocol = TCP if tcp else UDP
    return Conversation(f"invented-{rng.randrange(10)}", "invented", protocol, tcp, tuple(sizes),
                        rng.choice(HEADERS[protocol]), closed=tcp and rng.random() < 0.6)

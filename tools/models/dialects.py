"""What each protocol leaves to its peers: how the same exchange looks between other programs."""

import random
from collections.abc import Sequence
from dataclasses import replace

from conversations import TCP, Conversation
from sizes import (FULL, coalesced, jitter, jitter_alike, lengths, log_uniform, longer, scaled,
                   turn_starts)

QUIC_DATAGRAMS = [1200, 1200, 1220, 1230, 1232, 1250, 1250, 1252, 1280, 1330, 1350, 1357, 1378]
# What X25519MLKEM768 adds to each hello.
CLIENT_KEY_SHARE, SERVER_KEY_SHARE = 1222, 1088
CIPHER_BLOCK = 16
PADDED_HELLO = 517  # RFC 7685
ALERT, CHANGE_CIPHER_SPEC, HELLO_RETRY = 7, 6, 99
BITTORRENT_HANDSHAKE = 68
SHORTEST_QUESTION = 24  # a header, a type and a class, and a name such as "ab.com"
# For the rest: the spread of a size, its step, and the size up to which a message is fixed.
PLAIN_DIALECTS = {"rtc": (0.2, 4, 28), "bittorrent": (0.05, 1, 30), "dns": (0.25, 1, 8),
                  "ntp": (0, 1, 0), "vpn": (0, 1, 0)}
STRANGE_DIALECT = (0.55, 1, 4)  # wide, since each such protocol stands for many more


def plainly(label: str, sizes: Sequence[int], rng: random.Random) -> list[int]:
    spread, step, above = PLAIN_DIALECTS.get(label, STRANGE_DIALECT)
    return jitter_alike(sizes, spread, rng, step, above)


def vary_hello(hello: int, rng: random.Random) -> int:
    habit = rng.random()
    if habit < 0.15:
        return rng.randint(50, 750)  # from a bare SSL hello to one with a ticket
    if habit < 0.5 or hello == PADDED_HELLO and habit < 0.8:
        return hello
    return jitter(hello, 0.15, rng)


def tls_detour(writes: list[int], rng: random.Random) -> list[int]:
    """The less travelled ways through a handshake of RFC 8446."""
    hello, rest, habit = writes[0], writes[1:], rng.random()
    if habit < 0.03:  # the server asks for another key share
        again = hello + CHANGE_CIPHER_SPEC + rng.choice([0, 0, 33, 65])
        return [hello, -HELLO_RETRY, again, *rest]
    if habit < 0.07 and rest and -1500 < rest[0] < 0:  # a resumed session with early data
        data = log_uniform(60, 1500, rng)
        early = rng.choice([[CHANGE_CIPHER_SPEC, data], [CHANGE_CIPHER_SPEC + data]])
        return [hello, *early, *rest]
    if habit < 0.09 and len(starts := turn_starts(writes)) > 1:  # the client loses interest
        return writes[:starts[1]] + rng.choice([[], [ALERT]])
    return writes


def tls(writes: list[int], handshake: bool, rng: random.Random) -> list[int]:
    """Hellos, certificates and data vary. The records that end a handshake have fixed sizes."""
    varied = jitter_alike(writes, 0.25, rng, CIPHER_BLOCK, above=130)
    if not handshake or writes[0] < 0:
        return varied
    for place in turn_starts(writes)[:3]:
        if abs(writes[place]) < 360 and rng.random() < 0.8:
            varied[place] = writes[place]
    varied[0] = vary_hello(writes[0], rng) if writes[0] < 900 else writes[0] + rng.randrange(100)
    if 200 < varied[0] < 900 and rng.random() < 0.15:
        varied[0] += CLIENT_KEY_SHARE + rng.randrange(300)
        if len(varied) > 1 and varied[1] < 0 and rng.random() < 0.6:  # not every server takes it up
            varied[1] -= SERVER_KEY_SHARE
    return tls_detour(varied, rng)


def http(writes: list[int], rng: random.Random) -> list[int]:
    """Headers and bodies vary, and so does how much of a message goes into one write."""
    varied = jitter_alike(writes, 0.3, rng, above=30)
    habit = rng.random()
    if habit < 0.3:
        return coalesced(varied, rng)
    if habit < 0.38:
        # Each message of one side ends with a short write: a blank line, a last chunk or a body.
        tail = rng.choice([2, -2, -5, log_uniform(2, 200, rng), -log_uniform(2, 200, rng)])
        ends = {start - 1 for start in turn_starts(varied)} | {len(varied) - 1}
        return [part for place, size in enumerate(varied)
                for part in ([size, tail] if place in ends and size * tail > 0 else [size])]
    return varied


def ssh(writes: list[int], rng: random.Random) -> list[int]:
    """Two banners, which race, and then packets that are padded to eight bytes."""
    varied = [jitter(size, 0.3, rng, 8 if abs(size) > 100 else 1)
              if abs(size) > 100 or place < 2 else size for place, size in enumerate(writes)]
    for place in range(min(3, len(varied) - 1)):
        if varied[place] * varied[place + 1] < 0 and rng.random() < 0.25:
            varied[place:place + 2] = varied[place + 1], varied[place]
    return coalesced(varied, rng) if rng.random() < 0.3 else varied


def bittorrent(writes: list[int], rng: random.Random) -> list[int]:
    """Extensions and bitfields follow the handshake, at once or in the same write."""
    varied = jitter_alike(writes, 0.5, rng, above=BITTORRENT_HANDSHAKE)
    if varied[0] == BITTORRENT_HANDSHAKE and rng.random() < 0.5:
        # Some clients cut the reply at a random place, so that it has no telling size.
        reply = -BITTORRENT_HANDSHAKE - log_uniform(100, 800, rng)
        head = -rng.randint(BITTORRENT_HANDSHAKE, 130)
        rest = varied[(turn_starts(varied) + [len(varied)] * 2)[1]:]
        return [varied[0], *rng.choice([[reply], [head, reply - head]]), *rest]
    return coalesced(varied, rng) if rng.random() < 0.3 else varied


def mail(writes: list[int], rng: random.Random) -> list[int]:
    """Greetings, tags and names are free text. Commands without arguments are not."""
    return [jitter(size, 0.4, rng) if abs(size) > 10 else size for size in writes]


def vary_writes(flow: Conversation, writes: list[int], rng: random.Random) -> list[int]:
    """The messages of a TCP flow."""
    if flow.label == "tls":
        return tls(writes, flow.handshake, rng)
    dialects = {"http": http, "ssh": ssh, "bittorrent": bittorrent, "mail": mail}
    if flow.label in dialects:
        return dialects[flow.label](writes, rng)
    return plainly(flow.label, writes, rng)


def quic(flow: Conversation, rng: random.Random) -> Conversation:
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
    return -question - rng.choice([0, 16 * log_uniform(1, 12, rng), 28 * rng.randint(1, 4),
                                   rng.randint(30, 150), round(rng.lognormvariate(5, 0.8))])


def dns(flow: Conversation, rng: random.Random) -> Conversation:
    extra = rng.randint(20, 90) if rng.random() < 0.06 else round(rng.triangular(-12, 25, -5))
    extra = max(extra, SHORTEST_QUESTION - min(lengths(flow.sizes)))
    sizes = [longer(size, extra) for size in flow.sizes]
    if len(sizes) != 2 or sizes[1] > 0 or rng.random() < 0.35:
        return replace(flow, sizes=tuple(sizes))
    question = sizes[0]
    answer, second = dns_answer(question, rng), dns_answer(question, rng)
    habit = rng.random()
    if habit < 0.06:  # over TCP, often for a long answer; some resolvers write the length apart
        answer -= rng.choice([0, 0, log_uniform(300, 3000, rng)])
        sizes = (rng.choice([[2, question], [question + 2]])
                 + rng.choice([[answer - 2], [answer - 2], [-2, answer], [-1, answer - 1]]))
        return replace(flow, protocol=TCP, handshake=True, closed=True, sizes=tuple(sizes))
    if habit < 0.18:  # for both kinds of address at once
        return replace(flow, sizes=(question, question, answer, second))
    sizes = [question, answer]
    # Again from the same socket: another name or type, or without the EDNS option that was refused.
    for _ in range(log_uniform(1, 6, rng) * (habit < 0.3)):
        again = max(SHORTEST_QUESTION, question + rng.choice([0, -11, rng.randint(-15, 15)]))
        sizes += again, dns_answer(again, rng)
    return replace(flow, sizes=tuple(sizes))


def vary_datagrams(flow: Conversation, rng: random.Random) -> Conversation:
    """A UDP flow."""
    if dialect := {"quic": quic, "dns": dns}.get(flow.label):
        return dialect(flow, rng)
    return replace(flow, sizes=tuple(plainly(flow.label, flow.sizes, rng)))

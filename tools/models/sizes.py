"""Arithmetic on payload sizes, which are negative in the backward direction."""

import random
from collections.abc import Iterable, Iterator, Sequence

FULL = 1200  # a segment or datagram of this size may be as large as the path allows


def lengths(sizes: Iterable[int]) -> list[int]:
    return [abs(size) for size in sizes]


def longer(size: int, extra: int) -> int:
    """In the same direction, and never empty."""
    return max(abs(size) + extra, 1) * (1 if size > 0 else -1)


def scaled(size: int, factor: float, step: int = 1) -> int:
    """The size times about `factor`, changed by whole steps only."""
    return longer(size, round(abs(size) * (factor - 1) / step) * step)


def jitter(size: int, spread: float, rng: random.Random, step: int = 1) -> int:
    return scaled(size, rng.lognormvariate(0, spread), step)


def jitter_alike(sizes: Sequence[int], spread: float, rng: random.Random, step: int = 1,
                 above: int = 0) -> list[int]:
    """Sizes that were equal or close stay so, as those of repeated requests do."""
    extra: dict[int, int] = {}
    last = 0
    for size in sorted(set(sizes)):
        close = last * size > 0 and abs(size - last) <= abs(size) / 20
        extra[size] = extra[last] if close else abs(jitter(size, spread, rng, step)) - abs(size)
        last = size
    return [longer(size, extra[size]) if abs(size) > above else size for size in sizes]


def log_uniform(low: int, high: int, rng: random.Random) -> int:
    return round(low * float((high / low) ** rng.random()))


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


def coalesced(writes: list[int], rng: random.Random) -> list[int]:
    """What one program writes in two calls, another writes in one."""
    joined = writes[:1]
    for size in writes[1:]:
        if joined[-1] * size > 0 and rng.random() < 0.5:
            joined[-1] += size
        else:
            joined.append(size)
    return joined


def turn_starts(sizes: Sequence[int]) -> list[int]:
    """The places at which the other side starts to send."""
    return [place for place in range(1, len(sizes)) if sizes[place - 1] * sizes[place] < 0]

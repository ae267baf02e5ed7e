"""Reading a table into memory, against pandas. Its figure leaves out Python's start-up."""

import os
import random
import sys
from functools import partial
from pathlib import Path
from typing import Callable, Iterator

from harness import SECONDS, Bench, Case, Figures, read_figures, time_command

PANDAS = """
import sys, time, pandas
start = time.perf_counter()
pandas.read_csv(sys.argv[1])
print('{"seconds": %f}' % (time.perf_counter() - start))
"""
DISTINCT_ROWS = 10_000
Cell = Callable[[float], str]


def whole(value: float) -> str:
    return str(int(value))


def write_table(rows: int, columns: int, kinds: list[Cell], path: Path) -> None:
    rng = random.Random(1)
    block = "".join(
        ",".join(kinds[i % len(kinds)](rng.lognormvariate(2 + i % 7, 2)) for i in range(columns))
        + f",app{rng.randrange(11)}\n" for _ in range(DISTINCT_ROWS))
    with open(path, "w") as out:
        out.write("".join(f"f{i}," for i in range(columns)) + "class\n")
        for _ in range(rows // DISTINCT_ROWS):
            out.write(block)


def case(bench: Bench, name: str, rows: int, columns: int, kinds: list[Cell]) -> Case:
    def table() -> Path:
        return bench.cached(f"table-{name}.csv", partial(write_table, rows, columns, kinds))

    def ours(threads: int) -> Figures:
        return time_command([bench.program("table_read"), str(threads), table()])

    return Case(name, [SECONDS], {
        "flowbpf": partial(ours, len(os.sched_getaffinity(0))),
        "flowbpf, one thread": partial(ours, 1),
        "pandas": lambda: read_figures([sys.executable, "-c", PANDAS, table()]),
    }, prepare=table, slow=rows * columns > 10**8)


def cases(bench: Bench) -> Iterator[Case]:
    mixed: list[Cell] = [whole, whole, whole, "{:.3f}".format]
    yield case(bench, "1M-rows-22-integers", 10**6, 22, [whole])
    yield case(bench, "1M-rows-22-doubles", 10**6, 22, [repr])
    yield case(bench, "100k-rows-248-columns", 10**5, 248, mixed)
    yield case(bench, "1M-rows-248-columns", 10**6, 248, mixed)

"""Writes a seeded table of made-up flows with the paper's 22 features.

Usage: flow_table.py ROWS OUT.csv

Each class mixes a few kinds of flow. A kind sets the medians of log-normal packet counts, sizes
and gaps, so columns are heavy-tailed and related, and classes overlap, as in real tables.
"""

import sys
from typing import Any

import numpy as np

CLASSES = 11
KINDS = 3 * CLASSES
STATISTICS = "min", "mean", "max", "std"


def flows(rows: int) -> dict[str, Any]:
    random = np.random.default_rng(1)
    kind = random.choice(KINDS, rows, p=random.dirichlet(np.full(KINDS, 2.0)))

    def draw(median: float, between_kinds: float, within_kind: float) -> Any:
        of_class = np.resize(random.normal(0, between_kinds / 2, CLASSES), KINDS)
        of_kind = of_class + random.normal(0, between_kinds / 3, KINDS)
        return median * np.exp(of_kind[kind] + random.normal(0, within_kind, rows))

    def spread(name: str, floor: Any, mean: Any, ceiling: float) -> dict[str, Any]:
        low = floor + (mean - floor) / (1 + draw(8, 1, 0.4))
        high = np.minimum(mean * (1 + draw(2, 0.6, 0.3)), ceiling)
        values = low, mean, high, np.sqrt((high - mean) * (mean - low) / 2)
        return {statistic + name: value for statistic, value in zip(STATISTICS, values)}

    packets, gap_us = draw(20, 1, 1), draw(50_000, 1, 1.2)
    columns = {"protocol": random.choice([6, 6, 17], KINDS)[kind], "duration": packets * gap_us}
    for side in "fb":
        count = np.ceil(packets * draw(1, 0.2, 0.15))
        length = np.minimum(40 + draw(100, 0.7, 0.35), 1500)
        columns |= {f"{side}packets": count, f"{side}bytes": count * length}
        columns |= spread(f"{side}pktl", 40, length, 1500)
        columns |= spread(f"{side}iat", 0, columns["duration"] / count, np.inf)
    return columns | {"class": kind % CLASSES}


if __name__ == "__main__":
    table = flows(int(sys.argv[1]))
    np.savetxt(sys.argv[2], np.column_stack(list(table.values())).astype(np.int64),
               fmt="%d," * (len(table) - 1) + "app%d", header=",".join(table), comments="")

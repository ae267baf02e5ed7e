"""The flow tables that suites share."""

import subprocess
import sys
from pathlib import Path

from harness import HERE, Bench

PUBLIC = {"nims": "nims.csv", "iscx": "iscx-nonvpn-15s.csv"}
GENERATED = {"tiny": 100, "generated": 30_000, "million": 1_000_000}


def ordinary(bench: Bench) -> list[str]:
    """The names of the public tables, or of a generated one to stand in for them."""
    return list(PUBLIC) if bench.data else ["generated"]


def path(bench: Bench, name: str) -> Path:
    if bench.data and name in PUBLIC:
        return bench.data / "tables" / PUBLIC[name]
    command = [sys.executable, str(HERE / "flow_table.py"), str(GENERATED[name])]
    return bench.cached(f"{name}.csv", lambda out: subprocess.run([*command, out], check=True))

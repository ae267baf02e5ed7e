"""Runs the flowbpf under test."""

import csv
import io
import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
FIXTURES = ROOT / "tests" / "fixtures"
FLOWBPF = os.environ.get("FLOWBPF", str(ROOT / "build" / "flowbpf"))


def flowbpf(*args, status=0, prefix=(), **options):
    """Runs one command, checks its exit status and returns the finished process."""
    done = subprocess.run([*prefix, FLOWBPF, *map(str, args)], capture_output=True, text=True,
                          timeout=300, **options)
    assert done.returncode == status, done.stderr
    return done


def csv_rows(text):
    return list(csv.DictReader(io.StringIO(text)))

"""What a suite is made of.

A suite is a file suite_NAME.py in this folder with a function
`cases(bench: Bench) -> Iterator[Case]`. Listing cases must be cheap: make inputs in `prepare`.
"""

import json
import os
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Callable, Literal, Mapping, Sequence

HERE = Path(__file__).resolve().parent

Figures = dict[str, float]  # one run's values, by Metric.key
Run = Callable[[], Figures]
Command = Sequence[str | Path]


class BenchError(Exception):
    """One program could not be measured. The others still are."""


@dataclass(frozen=True)
class Metric:
    key: str
    title: str  # with its unit
    better: Literal["lower", "higher"] | None  # None: shown without a ratio
    plotted: bool = True


SECONDS = Metric("seconds", "seconds", "lower")
PEAK_MB = Metric("peak_mb", "peak MB", "lower", plotted=False)


@dataclass(frozen=True)
class Case:
    name: str
    metrics: Sequence[Metric]
    programs: Mapping[str, Run]  # ratios are taken against the first; "flowbpf..." is no peer
    prepare: Callable[[], object] = lambda: None
    slow: bool = False  # runs only with SLOW=1, or when named in full


@dataclass(frozen=True)
class Bench:
    build: Path
    data: Path | None  # public captures and tables; without it, suites generate their input

    @property
    def flowbpf(self) -> Path:
        return self.build / "flowbpf"

    def program(self, name: str) -> Path:
        """What tools/bench/NAME.c was built as."""
        return self.build / "tools" / "bench" / name

    def scratch(self, name: str) -> Path:
        folder = self.build / "bench"
        folder.mkdir(parents=True, exist_ok=True)
        return folder / name

    def cached(self, name: str, write: Callable[[Path], object]) -> Path:
        """The scratch file `name`, which `write` makes if an earlier run has not."""
        path = self.scratch(name)
        if not path.exists():
            partial = self.scratch(f"partial-{name}")
            write(partial)
            partial.rename(path)
        return path


def time_command(command: Command, output: Path | None = None) -> Figures:
    """Runs a command to its end: `seconds`, `cpu_seconds` and `peak_mb`.

    Linux counts this process's memory at the fork, so no peak reads below about 15 MB.
    """
    with open(output or os.devnull, "wb") as out, tempfile.TemporaryFile() as errors:
        start = time.perf_counter()
        child = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=out, stderr=errors)
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
        child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode:
            errors.seek(0)
            raise BenchError(f"{command[0]}: {errors.read().decode(errors='replace').strip()}")
    return {"seconds": seconds, "cpu_seconds": usage.ru_utime + usage.ru_stime,
            "peak_mb": usage.ru_maxrss / 1024}


def parse_figures(text: str) -> Figures:
    return {key: float(value) for key, value in json.loads(text).items()}


def read_figures(command: Command) -> Figures:
    """Runs a program that measures itself and prints one JSON object of numbers."""
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        raise BenchError(f"{command[0]}: {done.stderr.strip()}")
    return parse_figures(done.stdout)


class Worker:
    """A program that stays warm: it answers each line of tab-separated words with figures.

    It starts at the first question, and ends when its standard input closes.
    """

    def __init__(self, command: Callable[[], Command], env: Mapping[str, str] | None = None):
        self.command = command
        self.env = env
        self.child: subprocess.Popen[str] | None = None

    def ask(self, *words: str | Path) -> Figures:
        if not self.child:
            self.child = subprocess.Popen(self.command(), stdin=subprocess.PIPE, text=True,
                                          stdout=subprocess.PIPE, env=self.env)
        assert self.child.stdin and self.child.stdout
        print(*words, sep="\t", file=self.child.stdin, flush=True)
        answer = self.child.stdout.readline()
        if not answer:
            self.close()
            raise BenchError("it ended without an answer")
        return parse_figures(answer)

    def close(self) -> None:
        if self.child:
            self.child.communicate()
        self.child = None

"""Measured cases, their medians and ratios, and the JSON file that keeps them."""

import json
import statistics
from dataclasses import asdict, dataclass
from pathlib import Path

from harness import Figures, Metric


@dataclass
class Result:
    suite: str
    case: str
    metrics: list[Metric]
    runs: dict[str, list[Figures]]  # by program, ours first

    @property
    def name(self) -> str:
        return f"{self.suite}/{self.case}"

    def median(self, program: str, metric: Metric) -> float | None:
        values = [run[metric.key] for run in self.runs[program] if metric.key in run]
        return statistics.median(values) if values else None

    def ratio(self, program: str, metric: Metric) -> float | None:
        """How many times better the first program did than this one."""
        first = next(iter(self.runs))
        ours, theirs = self.median(first, metric), self.median(program, metric)
        if program == first or not metric.better or not ours or not theirs:
            return None
        return theirs / ours if metric.better == "lower" else ours / theirs

    def closest_peer(self, metric: Metric) -> tuple[float, str] | None:
        """The ratio against the peer that did best, and its name."""
        return min(((ratio, program) for program in self.runs
                    if not program.startswith("flowbpf")
                    and (ratio := self.ratio(program, metric))), default=None)


def load(path: Path) -> list[Result]:
    saved = json.loads(path.read_text()) if path.exists() else []
    return [Result(entry["suite"], entry["case"],
                   [Metric(**metric) for metric in entry["metrics"]], entry["runs"])
            for entry in saved]


def store(path: Path, result: Result) -> None:
    """Adds a result to the file, in place of an earlier one of the same case."""
    kept = {entry.name: entry for entry in [*load(path), result]}
    path.write_text(json.dumps([asdict(entry) for entry in kept.values()], indent=1) + "\n")

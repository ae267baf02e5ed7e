"""Every offline command through the command line, in every format, on a tiny and a large input."""

import subprocess
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Callable, Iterator

import suite_capture
import tables
from harness import Bench, Case, Figures, Metric, time_command
from suite_learners import WEKA

METRICS = (Metric("ms", "ms", None), Metric("cpu_ms", "CPU ms", None),
           Metric("peak_mb", "peak MB", None))
FORMATS = "table", "csv", "json", "arff"

# A word of a command line, or a function that makes a file when the case is about to run.
Word = str | Callable[[], Path]


@dataclass(frozen=True)
class Size:
    name: str
    capture: Word
    table: Word  # to classify
    training: Word  # to learn from


def spell(words: tuple[Word, ...]) -> list[str]:
    return [word if isinstance(word, str) else str(word()) for word in words]


def model(bench: Bench, name: str, *words: Word) -> Word:
    """A model that is trained anew whenever the program has been rebuilt."""
    def made() -> Path:
        path = bench.scratch(f"model-{name}.json")
        if not path.exists() or path.stat().st_mtime < bench.flowbpf.stat().st_mtime:
            subprocess.run([bench.flowbpf, "train", *spell(words), "-o", path], check=True,
                           capture_output=True)
        return path

    return made


def capture_commands(bench: Bench, size: Size) -> Iterator[tuple[str, tuple[Word, ...]]]:
    pcap = "--pcap", size.capture
    tree = model(bench, f"{size.name}-cascade", *pcap, "--at", "2,4,8", "--max-depth", "10")
    for name in FORMATS:
        yield f"flows-{name}", ("flows", *pcap, "--format", name)
        yield f"classify-pcap-{name}", ("classify", *pcap, "--format", name)
    yield "flows-labelled", ("flows", *pcap, "--label-by", "port", "--format", "csv")
    yield "classify-explain", ("classify", *pcap, "--explain", "--format", "csv")
    yield "train-pcap", ("train", *pcap, "-o", "-")
    yield "train-cascade", ("train", *pcap, "--at", "2,4,8", "-o", "-")
    yield "eval-model", ("eval", *pcap, "--model", tree)
    yield "compile", ("compile", tree, "-o", "-")
    yield "compile-asm", ("compile", tree, "--asm")
    yield "show-dot", ("show", tree, "--format", "dot")


def table_commands(bench: Bench, size: Size) -> Iterator[tuple[str, tuple[Word, ...]]]:
    training = "--table", size.training
    for algo in WEKA:
        trained = model(bench, f"{size.name}-{algo}", *training, "--algo", algo)
        classify = "classify", "--table", size.table, "--model", trained, "--format"
        yield f"train-{algo}", ("train", *training, "--algo", algo, "-o", "-")
        yield f"show-{algo}", ("show", trained)
        for name in FORMATS if algo == "c45" else ["csv"]:
            yield f"classify-{algo}-{name}", (*classify, name)
    for name in FORMATS:
        yield f"eval-{name}", ("eval", *training, "--format", name)
        yield f"select-{name}", ("select", *training, "--format", name)
    yield "select-consistency", ("select", *training, "--evaluator", "consistency")
    yield "select-wrapper", ("select", *training, "--evaluator", "wrapper")
    yield "study", ("study", *training, "-o", "-")


def run(bench: Bench, words: tuple[Word, ...]) -> Figures:
    figures = time_command([bench.flowbpf, *spell(words)])
    return figures | {"ms": 1000 * figures["seconds"], "cpu_ms": 1000 * figures["cpu_seconds"]}


def cases(bench: Bench) -> Iterator[Case]:
    def table(name: str) -> Word:
        return partial(tables.path, bench, name)

    tenth = partial(suite_capture.trace, bench, suite_capture.PACKETS // 10,
                    suite_capture.FLOWS // 10)
    for size in (Size("tiny", str(suite_capture.FIXTURE), table("tiny"), table("tiny")),
                 Size("large", tenth, table("million"), table("generated"))):
        for name, words in *capture_commands(bench, size), *table_commands(bench, size):
            yield Case(f"{size.name}/{name}", METRICS, {"flowbpf": partial(run, bench, words)},
                       partial(spell, words), slow=size.name == "large")

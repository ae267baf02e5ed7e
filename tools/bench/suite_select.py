"""Feature selection beside Weka's, on one thread and without reading the table; and `study`.

Both select on the training rows of the learners' suite. Weka is a warm worker that is asked
"TABLE<tab>EVALUATOR<tab>SEARCH", and answers with `seconds`, `merit` and `size`.
"""

import json
import subprocess
from functools import partial
from pathlib import Path
from typing import Iterator

import tables
from harness import PEAK_MB, SECONDS, Bench, Case, Figures, Metric, Worker, time_command
from suite_learners import weka_command

METRICS = (Metric("merit", "merit %", None), Metric("size", "features", None), SECONDS)
EVALUATORS = {"cfs": "CfsSubsetEval", "consistency": "ConsistencySubsetEval"}
SEARCHES = {
    "best-first": ("--search best-first", "BestFirst"),
    "best-first-backward": ("--search best-first --direction backward", "BestFirst -D 0"),
    "greedy": ("--search greedy", "GreedyStepwise"),
    "genetic": ("--search genetic", "GeneticSearch"),
}


def training_rows(bench: Bench, table: str) -> Path:
    def write(out: Path) -> None:
        header, *rows = tables.path(bench, table).read_text().splitlines(keepends=True)
        out.write_text(header + "".join(row for i, row in enumerate(rows) if i % 3 < 2))

    return bench.cached(f"{table}-training.csv", write)


def figures(found: Figures) -> Figures:
    return {"merit": 100 * found["merit"], "size": found["size"], "seconds": found["seconds"]}


def cases(bench: Bench) -> Iterator[Case]:
    weka = Worker(partial(weka_command, bench, "WekaSelect"))

    def ours(table: str, evaluator: str, search: str) -> Figures:
        return figures(json.loads(subprocess.check_output(
            [bench.flowbpf, "select", "--table", training_rows(bench, table), "--evaluator",
             evaluator, *search.split(), "--threads", "1", "--format", "json"])))

    def theirs(table: str, evaluator: str, search: str) -> Figures:
        return figures(weka.ask(training_rows(bench, table), EVALUATORS[evaluator], search))

    def study(table: str) -> Figures:
        return time_command([bench.flowbpf, "study", "--table", tables.path(bench, table),
                             "-o", bench.scratch("study.html")])

    for table in tables.ordinary(bench):
        for evaluator in EVALUATORS:
            for name, (our_search, their_search) in SEARCHES.items():
                yield Case(f"{table}/{evaluator}-{name}", METRICS,
                           {"flowbpf": partial(ours, table, evaluator, our_search),
                            "Weka": partial(theirs, table, evaluator, their_search)},
                           slow=name != "best-first")
    for table in *tables.ordinary(bench), "tiny":
        yield Case(f"{table}/study", (SECONDS, PEAK_MB), {"flowbpf": partial(study, table)},
                   slow=table != "tiny")
    weka.close()

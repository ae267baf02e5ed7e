"""Runs flowbpf beside its peers, and prints medians and ratios. `make bench` calls this."""

import argparse
import importlib
import subprocess
import sys
import time
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Iterator

import report
import results
from harness import HERE, Bench, BenchError, Case, Figures

# A program whose run takes longer than this runs once if it is a peer, and at most 3 times if ours.
LONG_RUN_SECONDS = 3
FAILURES = (BenchError, OSError, subprocess.CalledProcessError)


def chosen_cases(bench: Bench, patterns: list[str], slow: bool) -> Iterator[tuple[str, Case]]:
    for path in sorted(HERE.glob("suite_*.py")):
        suite = path.stem.removeprefix("suite_")
        if not any(fnmatchcase(suite, pattern.split("/")[0]) for pattern in patterns):
            continue
        for case in importlib.import_module(path.stem).cases(bench):
            name = f"{suite}/{case.name}"
            matches = any(fnmatchcase(name, pattern) or fnmatchcase(name, f"{pattern}/*")
                          for pattern in patterns)
            if name in patterns or (matches and (slow or not case.slow)):
                yield suite, case


def measure(case: Case, repeats: int) -> dict[str, list[Figures]]:
    """Programs take turns, so that a disturbance falls on all of them. A failed one has no runs."""
    runs: dict[str, list[Figures]] = {program: [] for program in case.programs}
    wanted = dict.fromkeys(case.programs, repeats)
    case.prepare()
    for turn in range(repeats):
        for program, run in case.programs.items():
            if turn >= wanted[program]:
                continue
            start = time.monotonic()
            try:
                runs[program].append(run())
            except FAILURES as failure:
                print(f"bench: {case.name}: {program}: {failure}", file=sys.stderr)
                runs[program], wanted[program] = [], 0
                continue
            if runs[program][-1].get("seconds", time.monotonic() - start) > LONG_RUN_SECONDS:
                wanted[program] = 3 if program.startswith("flowbpf") else 1
    return runs


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("patterns", nargs="*", default=["*"], metavar="SUITE[/CASE]",
                        help="what to run; * and ? match as in the shell")
    parser.add_argument("--build", type=Path, default=Path("build"), help="the build folder")
    parser.add_argument("--data", type=Path, help="a folder of public captures and tables")
    parser.add_argument("--repeats", type=int, default=5, help="runs of each program")
    parser.add_argument("--slow", action="store_true", help="include the slowest cases")
    parser.add_argument("--list", action="store_true", help="name the cases and run nothing")
    parser.add_argument("--report", type=Path, metavar="SVG",
                        help="print the saved results as Markdown, and draw them")
    return parser.parse_args()


def main() -> int:
    arguments = parse_arguments()
    bench = Bench(arguments.build.resolve(), arguments.data and arguments.data.resolve())
    saved = bench.scratch("results.json")
    if arguments.report:
        if not (measured := results.load(saved)):
            sys.exit(f"bench: {saved} has no results; run `make bench` first")
        arguments.report.write_text(report.plot(measured))
        print(report.markdown(measured), end="")
        return 0

    found = failed = False
    for suite, case in chosen_cases(bench, arguments.patterns, arguments.slow or arguments.list):
        found = True
        if arguments.list:
            print(f"{suite}/{case.name}" + (" (slow)" if case.slow else ""))
            continue
        runs = measure(case, arguments.repeats)
        failed |= not all(runs.values())
        result = results.Result(suite, case.name, list(case.metrics), runs)
        results.store(saved, result)
        print(report.table([result]), flush=True)
    if not found:
        sys.exit(f"bench: no case matches {' '.join(arguments.patterns)}; --list names them")
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())

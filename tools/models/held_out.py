"""Measures the recipes of the built-in models on real captures that they have not seen.

Each of five folds trains without a fifth of the public captures, and without any flow of a fifth
of the protocols that have no class. Lab recordings are only ever trained on. Prints Markdown.
"""

import csv
import hashlib
import io
import random
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import mean

from conversations import Conversation, flow_key, write_capture
from corpus import CLASSES, UNKNOWN, class_of, is_usable
from training import RECIPES, Workshop
from variants import one_sided

FOLDS = 5
MAIN_CLASSES = ["dns", "http", "tls", "quic", "ssh", "ntp", "rtc"]
Identity = tuple[str, frozenset[object]]


@dataclass(frozen=True)
class Answer:
    test: str  # a source of captures, or the way in which flows were cut
    label: str
    truth: str
    given: str


def fold_of(name: str, seed: int) -> int:
    return hashlib.sha256(f"{seed} {name}".encode()).digest()[0] % FOLDS


def test_fold(flow: Conversation, seed: int) -> int:
    return fold_of(flow.label if class_of(flow) == UNKNOWN else flow.capture, seed)


def rows(workshop: Workshop, *words: object) -> Iterator[tuple[Identity, dict[str, str]]]:
    for row in csv.DictReader(io.StringIO(workshop.run(*words, "--format", "csv"))):
        yield (row["start"], flow_key(row)), row


def complete_flows(workshop: Workshop, folder: Path) -> dict[Identity, Conversation]:
    """As flowbpf meters and labels the original captures. Only the first size is filled in."""
    captures = [path for path in sorted(folder.iterdir()) if Path(f"{path}.labels.csv").exists()]
    flows = {identity: Conversation(Path(row["capture"]).name, row["label"], int(row["protocol"]),
                                    row["handshake"] == "1", (int(row["size1"]),), 0)
             for identity, row in rows(workshop, "flows", "--label-by", "csv", "--pcap", *captures)}
    return {identity: flow for identity, flow in flows.items() if is_usable(flow, folder.name)}


def ask(workshop: Workshop, model: Path, captures: Path,
        flows: dict[Identity, Conversation]) -> Iterator[Answer]:
    for identity, row in rows(workshop, "classify", "--model", model, "--pcap", captures):
        if flow := flows.pop(identity, None):
            yield Answer(captures.stem, flow.label, class_of(flow), row["class"])


def write_cut_flows(flows: list[Conversation], folder: Path) -> list[Path]:
    """The flows from their ninth segment on, and one side of each."""
    rng = random.Random(0)
    late = [replace(flow, handshake=False,
                    sizes=tuple(n if flow.sizes[8] > 0 else -n for n in flow.sizes[8:]))
            for flow in flows if len(flow.sizes) > 8]
    paths = []
    for name, cut in ("mid-stream", late), ("one-sided", [one_sided(flow, rng) for flow in flows]):
        paths.append(folder / f"{name}.pcap")
        write_capture(paths[-1], cut)
    return paths


def run_fold(workshop: Workshop, data: Path, fold: int, seed: int,
             folder: Path) -> Iterator[tuple[str, Answer]]:
    """Yields each recipe's name with each of its answers."""
    def trains(flow: Conversation) -> bool:
        return class_of(flow) != UNKNOWN or fold_of(flow.label, seed) != fold

    workshop.train([flow for flow in workshop.real
                    if trains(flow) and fold_of(flow.capture, seed) != fold],
                   list(filter(trains, workshop.lab)), seed, folder)
    tests = {data / source: {identity: flow for identity, flow
                             in complete_flows(workshop, data / source).items()
                             if test_fold(flow, seed) == fold} for source in workshop.public}
    unseen = [flow for flow in workshop.real if class_of(flow) in MAIN_CLASSES and flow.answered
              and test_fold(flow, seed) == fold]
    for path in write_cut_flows(unseen, folder):
        tests[path] = {
            identity: Conversation(path.name, row["label"], 0, False, (), 0) for identity, row
            in rows(workshop, "flows", "--label-by", "csv", "--keep-incomplete", "--pcap", path)}
    for name in RECIPES:
        for captures, flows in tests.items():
            for answer in ask(workshop, folder / f"{name}.json", captures, dict(flows)):
                yield name, answer


def share_right(answers: Iterable[Answer]) -> float:
    return mean(answer.given == answer.truth for answer in answers)


def f1(answers: list[Answer], name: str) -> float:
    right = sum(answer.truth == answer.given == name for answer in answers)
    return 2 * right / max(1, sum((answer.truth, answer.given).count(name) for answer in answers))


def print_tests(answers: list[Answer], real: list[Answer]) -> None:
    print("| flows of the seven main classes | flows | accuracy | macro-F1 | coverage "
          "| accuracy of the answered |\n|---|---|---|---|---|---|")
    tests = {"all real": real} | {test: [answer for answer in answers if answer.test == test]
                                  for test in sorted({answer.test for answer in answers})}
    for test, members in tests.items():
        main = [answer for answer in members if answer.truth in MAIN_CLASSES]
        answered = [answer for answer in main if answer.given != UNKNOWN]
        macro = mean(f1(main, name) for name in {answer.truth for answer in main})
        print(f"| {test} | {len(main)} | {share_right(main):.1%} | {macro:.3f} "
              f"| {len(answered) / len(main):.1%} | {share_right(answered):.1%} |")


def print_classes(real: list[Answer]) -> None:
    print("\n| class | flows | recall | most often taken for |\n|---|---|---|---|")
    for name in [*CLASSES, UNKNOWN]:
        members = [answer for answer in real if answer.truth == name]
        wrong = Counter(answer.given for answer in members if answer.given != name)
        print(f"| {name} | {len(members)} | {share_right(members):.1%} | "
              + ", ".join(f"{given} ({count})" for given, count in wrong.most_common(3)) + " |")
    strangers = defaultdict(list)
    for answer in real:
        if answer.truth == UNKNOWN:
            strangers[answer.label].append(answer)
    print(f"\nThe `unknown` row is {len(strangers)} protocols that training never saw. With each "
          f"weighing the same, {mean(map(share_right, strangers.values())):.1%} come out unknown.")


def main() -> None:
    options = Workshop.parser(__doc__).parse_args()
    workshop = Workshop.open(options)
    answers = defaultdict(list)
    for fold in range(FOLDS):
        with tempfile.TemporaryDirectory() as scratch:
            for name, answer in run_fold(workshop, options.data, fold, options.seed, Path(scratch)):
                answers[name].append(answer)
    for name, given in answers.items():
        real = [answer for answer in given if answer.test in workshop.public]
        print(f"\n## {name}\n")
        print_tests(given, real)
        print_classes(real)


if __name__ == "__main__":
    main()

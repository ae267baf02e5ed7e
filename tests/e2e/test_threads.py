"""Every threaded path gives what one thread gives. `make test-threads` also looks for races here.

The inputs are just large enough for each path to start its threads.
"""

import gzip
import random

import pytest

from frames import ethernet, pcap, timed, udp
from learning import train
from program import csv_rows, flowbpf

LEARNERS = ["c45", "nb", "nbd", "nbk", "bayesnet", "nbtree", "knn", "svm", "rbf",
            "mlp --param epochs=1", "adaboost-c45 --param rounds=2",
            "adaboost-nbd --param rounds=2", "forest --param trees=4"]


def write_table(path, rows):
    rng = random.Random(1)
    with open(path, "w") as out:
        print(*"abcdefgh", "class", sep=",", file=out)
        for _ in range(rows):
            label = rng.randrange(3)
            print(*(int(rng.lognormvariate(8 + label * (f % 3), 1)) for f in range(8)),
                  "xyz"[label], sep=",", file=out)
    return path


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    return write_table(tmp_path_factory.mktemp("threads") / "table.csv", 30000)


@pytest.fixture(scope="module")
def captures(tmp_path_factory):
    folder = tmp_path_factory.mktemp("captures")
    data = pcap(timed([ethernet(udp(i % 97, port=1024 + i // 6, back=i % 2))
                       for i in range(60000)], step=5000), link=1)
    (folder / "plain.pcap").write_bytes(data)
    (folder / "packed.pcap.gz").write_bytes(gzip.compress(data, 1))
    return folder


def outputs(*args):
    return [flowbpf(*args, "--threads", threads).stdout for threads in (1, 4)]


def assert_same(*args):
    alone, together = outputs(*args)
    same = alone == together  # pytest would take minutes to describe a difference
    assert alone and same


def assert_same_but_for_timings(*args):
    alone, together = ([{name: value for name, value in row.items() if "second" not in name}
                        for row in csv_rows(text) if "second" not in row.get("measure", "")]
                       for text in outputs(*args))
    assert alone == together != []


@pytest.mark.parametrize("command", ["flows", "classify", "flows --label-by dir"])
def test_captures_give_the_same_rows(captures, command):
    assert_same(*command.split(), "--pcap", captures, "--format", "csv")


@pytest.mark.parametrize("algo", LEARNERS)
def test_a_learner_gives_the_same_model_and_answers(tmp_path, table, algo):
    model = train(tmp_path, "--table", table, "--algo", *algo.split(), "--threads", 4)
    assert_same("train", "--table", table, "--algo", *algo.split(), "-o", "-")
    assert_same("classify", "--table", write_table(tmp_path / "some.csv", 4000), "--model", model,
                "--format", "csv")


@pytest.mark.parametrize("evaluator", ["cfs", "consistency", "wrapper --algo nb --search greedy"])
def test_selection_picks_the_same_features(table, evaluator):
    assert_same_but_for_timings("select", "--table", table, "--evaluator", *evaluator.split(),
                                "--format", "csv")


def test_folds_give_the_same_scores(table):
    assert_same_but_for_timings("eval", "--table", table, "--per-class", 500, "--algo", "c45,svm",
                                "--select", "cfs", "--format", "csv")


def test_a_study_gives_the_same_scores(tmp_path, table):
    assert_same_but_for_timings("study", "--table", table, "--per-class", 30, "--folds", 3,
                                "--algo", "c45,nbd,rbf", "-o", tmp_path / "out.html", "--csv", "-")

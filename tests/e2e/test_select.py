"""select and --select, checked against Weka and on tables whose answer is known."""

import json
import random
import re

import pytest

from learning import evaluate, train, weka, write_arff
from program import flowbpf

SEARCHES = ["greedy", "greedy --direction backward", "best-first",
            "best-first --direction backward", "genetic"]


def select(*args):
    return json.loads(flowbpf("select", *args, "--format", "json").stdout)


def write_csv(path, columns, rows):
    path.write_text("".join(",".join(map(str, row)) + "\n" for row in [columns, *rows]))
    return path


def two_bits(path):
    """Only `high` and `low` matter. There is a gap in every seventh row of `noise`."""
    rng = random.Random(1)
    return write_csv(path, ["noise", "high", "constant", "low", "label"],
                     [[rng.random() if i % 7 else "", i >> 1 & 1, 5, i & 1, "abcd"[i & 3]]
                      for i in range(200)])


@pytest.mark.parametrize("evaluator, peer", [("cfs", ("CfsSubsetEval", "-L")),
                                             ("consistency", ("ConsistencySubsetEval",))])
def test_filters_find_wekas_subset_and_merit(tmp_path, evaluator, peer):
    table = write_arff(tmp_path / "made.arff", rows=4000)
    printed = weka(f"weka.attributeSelection.{peer[0]}", "-i", table, *peer[1:],
                   "-s", "weka.attributeSelection.BestFirst")
    columns = re.search(r"Selected attributes: ([\d,]+)", printed)[1].split(",")
    merit = float(re.search(r"Merit of best subset found: +([\d.]+)", printed)[1])
    found = select("--table", table, "--evaluator", evaluator)
    assert found["features"] == ",".join(f"f{int(column) - 1}" for column in columns)
    assert found["merit"] == pytest.approx(merit, abs=0.0005)


@pytest.mark.parametrize("search", SEARCHES)
@pytest.mark.parametrize("evaluator", ["cfs", "consistency", "wrapper"])
def test_each_evaluator_and_search_finds_the_features_that_matter(tmp_path, evaluator, search):
    found = select("--table", two_bits(tmp_path / "t.csv"), "--evaluator", evaluator,
                   "--search", *search.split())
    assert (found["features"], found["size"]) == ("high,low", 2)


@pytest.mark.parametrize("evaluator", ["cfs", "consistency", "wrapper"])
def test_threads_do_not_change_the_result(tmp_path, evaluator):
    table = write_arff(tmp_path / "made.arff", rows=12000, missing=0.05)
    one, three = (select("--table", table, "--evaluator", evaluator, "--threads", threads)
                  | {"seconds": 0} for threads in (1, 3))
    assert one == three


def test_a_model_trained_with_select_needs_only_the_chosen_columns(tmp_path):
    model = train(tmp_path, "--table", two_bits(tmp_path / "t.csv"), "--select", "cfs")
    narrow = write_csv(tmp_path / "narrow.csv", ["low", "high"], [[1, 0], [0, 1]])
    printed = flowbpf("classify", "--table", narrow, "--model", model, "--format", "json").stdout
    assert [json.loads(line)["class"] for line in printed.splitlines()] == ["b", "c"]


def test_selection_in_eval_never_sees_the_test_fold(tmp_path):
    """Among 248 columns of noise some fit the labels by chance, but only in the rows seen."""
    rng = random.Random(3)
    table = write_csv(tmp_path / "noise.csv", [*(f"n{i}" for i in range(248)), "label"],
                      [[*(rng.randrange(2) for _ in range(248)), "ab"[i % 2]] for i in range(80)])
    leaked = select("--table", table, "--evaluator", "wrapper", "--algo", "nb")["features"]
    assert evaluate("--table", table, "--algo", "nb", "--features", leaked)[0]["accuracy"] > 0.72
    assert evaluate("--table", table, "--algo", "nb", "--select", "wrapper",
                    "--folds", 4)[0]["accuracy"] < 0.65


def test_a_single_class_is_named_by_select_and_costs_train_no_feature(tmp_path):
    table = write_csv(tmp_path / "one.csv", ["x", "y", "label"], [[1, 2, "web"], [3, 4, "web"]])
    assert "every row is of class 'web'" in flowbpf("select", "--table", table, status=1).stderr
    model = train(tmp_path, "--table", table, "--select", "consistency")
    assert json.loads(model.read_text())["features"] == ["x", "y"]


@pytest.mark.parametrize("words, message", [
    ("select --evaluator best", "cfs, consistency, wrapper"),
    ("select --algo nb", "--algo needs --evaluator wrapper"),
    ("select --search genetic --direction backward", "has no direction"),
    ("eval --search greedy", "--search needs --select"),
])
def test_options_that_cannot_apply_are_refused(tmp_path, words, message):
    table = two_bits(tmp_path / "t.csv")
    assert message in flowbpf(*words.split(), "--table", table, status=2).stderr

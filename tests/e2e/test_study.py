"""study: its figures against eval and select, and its report through HTML and XML parsers."""

import csv
import json
import re
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest

from learning import evaluate, write_arff
from program import FIXTURES, csv_rows, flowbpf

LAB = ("--pcap", FIXTURES / "lab.pcap", "--label-by", "csv")
QUICK = ("--algo", "c45,nbd,rbf", "--folds", 3)


class Report(HTMLParser):
    def __init__(self, folder, *args):
        super().__init__()
        self.tags, self.links, self.text = set(), [], ""
        flowbpf("study", *args, "-o", folder / "report.html")
        self.html = (folder / "report.html").read_text()
        self.feed(self.html)
        self.figures = csv_rows((folder / "report-figures.csv").read_text())

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.links += [value for name, value in attrs if name in ("href", "src")]

    def handle_data(self, data):
        self.text += data

    def where(self, **wanted):
        return [row for row in self.figures if wanted.items() <= row.items()]

    def value(self, **wanted):
        (row,) = self.where(**wanted)
        return float(row["value"])

    def keys(self, column, **wanted):
        return list(dict.fromkeys(row[column] for row in self.where(**wanted)))


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    return Report(tmp_path_factory.mktemp("lab"), *LAB, "--features", "early", "--folds", 3)


def write_table(path, rows):
    with open(path, "w", newline="") as out:
        csv.writer(out).writerows(rows)
    return path


def test_every_learner_scores_what_eval_gives_it(lab):
    expected = evaluate(*LAB, "--features", "early", "--algo", "all", "--folds", 3)
    assert len(expected) == 13
    for row in expected:
        accuracy = lab.value(experiment="learners", learner=row["learner"], measure="accuracy")
        assert accuracy == pytest.approx(row["accuracy"], abs=1e-6)
        assert f"{accuracy:.2%}" in lab.text


@pytest.mark.parametrize("experiment, setting, option", [("packets", "2", "--at"),
                                                         ("timeout", "600", "--timeout")])
def test_captures_are_judged_as_eval_judges_them(lab, experiment, setting, option):
    (row,) = evaluate(*LAB, "--features", "early", "--folds", 3, option, setting)
    assert lab.value(experiment=experiment, setting=setting, learner="c45",
                     measure="accuracy") == pytest.approx(row["accuracy"], abs=1e-6)


def test_captures_get_every_experiment(lab):
    assert lab.keys("setting", experiment="timeout") == ["60", "600", "1800"]
    assert lab.keys("setting", experiment="packets")[:4] == ["1", "2", "3", "4"]
    assert lab.keys("evaluator", experiment="rbf") == ["all features", "cfs"]
    assert lab.keys("learner", experiment="size") == ["c45", "nbd", "bayesnet"]
    assert len(lab.keys("search", experiment="selection", evaluator="consistency")) == 5
    assert "Not measured" not in lab.text and "failed" not in lab.text


def test_the_report_says_that_it_samples_and_which_wrappers_it_skips(lab):
    skipped = re.search(r"skipped for the slowest learners: (.*?)\.", lab.text)[1].split(", ")
    wrapped = lab.keys("learner", experiment="selection", evaluator="wrapper")
    assert {"nbtree", "knn", "mlp"} <= set(skipped) and "c45" in wrapped
    assert sorted(skipped + wrapped) == sorted(lab.keys("learner", experiment="learners"))
    assert "up to 1000 flows a class" in lab.text


def test_a_features_frequency_is_its_share_of_the_subsets(lab):
    for row in lab.where(experiment="features"):
        chosen = [float(subset["value"]) for subset in lab.where(
            experiment="subsets", evaluator=row["evaluator"], feature=row["feature"])]
        assert float(row["value"]) == pytest.approx(sum(chosen) / len(chosen), abs=1e-6)


def test_the_report_is_self_contained_and_its_plots_are_well_formed(lab):
    assert not lab.tags & {"script", "link", "img", "iframe"}
    assert all(link.startswith("#") for link in lab.links)
    plots = re.findall(r'<svg class="plot".*?</svg>', lab.html, re.DOTALL)
    assert len(plots) >= 15
    for plot in plots:
        assert len(ElementTree.fromstring(plot)) > 3
        assert not re.search(r"\b(nan|inf)\b", plot)


def test_names_stay_text(tmp_path):
    names = ["</text><script>alert(1)</script>", "\"><img src=x> &amp; é", "=1+1"]
    table = write_table(tmp_path / "<b>.csv", [["<u>x</u>", "label"],
                                               *([i, names[i // 20]] for i in range(60))])
    report = Report(tmp_path, "--table", table, *QUICK)
    assert not report.tags & {"script", "img", "u"}
    assert all(name in report.text for name in [*names, "<u>x</u>", "<b>.csv"])
    assert set(report.keys("class", experiment="classes")) == {*names[:2], "'=1+1"}


def test_a_table_is_sampled_and_told_what_needs_captures(tmp_path):
    table = write_arff(tmp_path / "made.arff", rows=900, missing=0.1)
    report = Report(tmp_path, "--table", table, "--per-class", 40, *QUICK)
    assert report.keys("value", experiment="data", measure="sampled") == ["40"]
    assert max(map(int, report.keys("value", experiment="size", measure="train_rows"))) == 600
    assert report.text.count("Not measured") == 2


def test_a_wide_table_with_gaps_constants_and_a_class_of_one_row_is_studied(tmp_path):
    rows = [[*(i % 2 * 9 + i % 5 if f == 200 else "" if f % 3 else 7 for f in range(248)),
             "ab"[i % 2] if i else "lone"] for i in range(61)]
    table = write_table(tmp_path / "wide.csv", [[*(f"n{f}" for f in range(248)), "label"], *rows])
    report = Report(tmp_path, "--table", table, *QUICK)
    recalls = report.where(experiment="classes", learner="c45", measure="recall")
    assert {row["class"]: row["value"] for row in recalls} == {"a": "1", "b": "1", "lone": "0"}
    assert report.keys("value", experiment="features", feature="n200") == ["1"]
    assert "failed" not in report.text


def test_threads_change_nothing_but_times(tmp_path):
    table = write_arff(tmp_path / "made.arff", rows=300)
    one, three = (
        [json.dumps(row) for row in Report(tmp_path, "--table", table, *QUICK, "--threads",
                                           threads).figures if "second" not in row["measure"]]
        for threads in (1, 3))
    assert one == three


def test_a_single_class_is_refused_by_name(tmp_path):
    table = write_table(tmp_path / "one.csv", [["x", "label"], [1, "web"], [2, "web"]])
    done = flowbpf("study", "--table", table, "-o", tmp_path / "report.html", status=1)
    assert "every flow is of class 'web'" in done.stderr
    assert not (tmp_path / "report.html").exists()


def test_an_input_is_never_overwritten(tmp_path):
    table = write_table(tmp_path / "r-figures.csv", [["x", "label"], [1, "a"], [2, "b"]])
    assert "is an input" in flowbpf("study", "--table", table, "-o", tmp_path / "r.html",
                                    status=2).stderr
    assert table.read_text().startswith("x,label")


def test_what_came_through_a_pipe_is_not_read_twice(tmp_path):
    flowbpf("study", *LAB, *QUICK, "--class-map", "/dev/stdin", "-o", tmp_path / "r.html",
            input="http=web\ntls=web\n")
    assert "no input from a pipe" in (tmp_path / "r.html").read_text()

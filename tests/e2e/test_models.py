"""train, classify, eval and show, checked against Weka, Graphviz and sums made here."""

import json
import re
import subprocess
from collections import Counter

import pytest

from learning import classify, evaluate, train, weka, write_arff
from program import FIXTURES, csv_rows, flowbpf

LAB = FIXTURES / "lab.pcap"
LABELLED = ("--pcap", LAB, "--label-by", "csv")


def branches(text):
    """A printed tree's lines, without the weights at its leaves."""
    return re.findall(r"^([| ]*f\d [<=>]+ \d+(?:: \w)?)", text, re.MULTILINE)


@pytest.mark.parametrize("missing", [0, 0.1])
@pytest.mark.parametrize("ours, theirs", [
    ((), ()),
    (("--param", "raising=0"), ("-S",)),
    (("--param", "confidence=0.4", "--param", "min-leaf=4"), ("-C", 0.4, "-M", 4)),
])
def test_c45_grows_the_tree_that_j48_grows(tmp_path, missing, ours, theirs):
    table = write_arff(tmp_path / "made.arff", missing=missing)
    expected = branches(weka("weka.classifiers.trees.J48", "-t", table, "-no-cv", *theirs))
    assert len(expected) > 30
    assert branches(flowbpf("show", train(tmp_path, "--table", table, *ours)).stdout) == expected


@pytest.mark.parametrize("algo, peer", [
    ("c45", ("trees.J48",)),
    ("adaboost-c45", ("meta.AdaBoostM1", "-I", 3, "-W", "weka.classifiers.trees.J48")),
])
def test_new_rows_get_wekas_answers(tmp_path, algo, peer):
    table = write_arff(tmp_path / "train.arff")
    test = write_arff(tmp_path / "test.arff", rows=300, missing=0.05, seed=2)
    printed = weka(f"weka.classifiers.{peer[0]}", "-t", table, "-T", test, "-p", 0, *peer[1:])
    expected = re.findall(r"^ *\d+ +\d:\w +\d:(\w)", printed, re.MULTILINE)
    rounds = ("--param", "rounds=3") if len(peer) > 1 else ()
    model = train(tmp_path, "--table", table, "--algo", algo, "--preset", "paper", *rounds)
    answers = [row["class"] for row in classify("--table", test, "--model", model)]
    assert len(expected) == 300
    assert sum(ours != theirs for ours, theirs in zip(answers, expected)) <= 3


def test_a_capture_and_its_exported_table_give_one_model_and_one_set_of_answers(tmp_path):
    table = tmp_path / "flows.csv"
    table.write_text(flowbpf("flows", *LABELLED, "--format", "csv").stdout)
    from_table = train(tmp_path, "--table", table).read_text()
    model = train(tmp_path, *LABELLED)
    assert model.read_text() == from_table
    assert ([row["class"] for row in classify("--pcap", LAB, "--model", model)]
            == [row["class"] for row in classify("--table", table, "--model", model)])


def test_classify_meters_with_the_models_timeout_unless_told_otherwise(tmp_path):
    def count_flows(*args):
        return len(csv_rows(flowbpf("flows", "--pcap", LAB, "--format", "csv", *args).stdout))

    model = train(tmp_path, *LABELLED, "--timeout", 0.005)
    assert count_flows("--timeout", 0.005) > count_flows()
    assert len(classify("--pcap", LAB, "--model", model)) == count_flows("--timeout", 0.005)
    assert len(classify("--pcap", LAB, "--model", model, "--timeout", 60)) == count_flows()


def test_the_closing_summary_counts_the_flows_of_each_class(tmp_path):
    done = flowbpf("classify", "--pcap", LAB, "--model", train(tmp_path, *LABELLED),
                   "--format", "csv")
    summary = re.findall(r"^(\w+) +(\d+) +[\d.]+ k?B$", done.stderr, re.MULTILINE)
    assert ({name: int(flows) for name, flows in summary}
            == Counter(row["class"] for row in csv_rows(done.stdout)))


@pytest.mark.parametrize("algo", ["c45", "forest", "adaboost-c45"])
def test_every_test_in_an_explanation_holds_for_its_flow(tmp_path, algo):
    model = train(tmp_path, *LABELLED, "--features", "paper", "--algo", algo)
    rows = classify("--pcap", LAB, "--model", model, "--explain", "--features", "paper")
    assert rows
    for row in rows:
        for test in row["explanation"].split(": ")[-1].split(" and "):
            feature, relation, threshold = test.split()
            assert (int(row[feature]) <= int(threshold)) == (relation == "<=")


def test_a_missing_feature_is_refused_by_name(tmp_path):
    model = train(tmp_path, "--table", write_arff(tmp_path / "made.arff"))
    assert "'f0'" in flowbpf("classify", "--pcap", LAB, "--model", model, status=1).stderr
    (tmp_path / "less.csv").write_text("f0,f1,f2,f4\n1,2,3,4\n")
    refusal = flowbpf("classify", "--table", tmp_path / "less.csv", "--model", model, status=1)
    assert "f3" in refusal.stderr and not refusal.stdout


@pytest.mark.parametrize("damage, cause", [
    (lambda text: text[:200], "damaged"),
    (lambda text: "{}", "not a flowbpf model"),
    (lambda text: text.replace('"version":1', '"version":2'), "version"),
    (lambda text: text.replace('"tests":[', '"tests":[0,'), "'tests'"),
    (lambda text: "[" * 20_000_000, "limited to"),
])
def test_a_damaged_model_is_refused_in_one_line_that_names_it(tmp_path, damage, cause):
    model = train(tmp_path, *LABELLED)
    model.write_text(damage(model.read_text()))
    message, = flowbpf("show", model, status=1).stderr.splitlines()
    assert str(model) in message and cause in message


def test_names_stay_text_in_graphviz_and_on_a_terminal(tmp_path):
    names = ['say "hi" \\N', "<b>&amp;</b>", "red\x1b[31m"]
    rows = [f'{number},"{name.replace(chr(34), 2 * chr(34))}"' for number, name in enumerate(names)]
    (tmp_path / "odd.csv").write_text("\n".join(["size,class", *rows * 5]))
    model = train(tmp_path, "--table", tmp_path / "odd.csv")
    assert "\x1b" not in flowbpf("show", model).stdout
    graph = flowbpf("show", model, "--format", "dot").stdout
    drawn = subprocess.check_output(["dot", "-Tjson"], input=graph, text=True)
    texts = {step.get("text") for node in json.loads(drawn)["objects"] for step in node["_ldraw_"]}
    assert {*names[:2], "red?[31m"} <= texts


def test_eval_scores_a_model_as_its_answers_do(tmp_path):
    model = train(tmp_path, "--table", write_arff(tmp_path / "train.arff"))
    test = write_arff(tmp_path / "test.arff", seed=2)
    truths = [line[-1] for line in test.read_text().split("@data\n")[1].splitlines()]
    answers = [row["class"] for row in classify("--table", test, "--model", model)]
    pairs = Counter(zip(truths, answers))
    for source in (("--table", test, "--model", model),
                   ("--table", tmp_path / "train.arff", "--test-table", test)):
        report, = evaluate(*source)
        assert report["confusion"] == [[pairs[t, a] for a in "abc"] for t in "abc"]
        assert report["accuracy"] == pytest.approx(sum(pairs[c, c] for c in "abc") / len(truths))


def test_holding_out_captures_exposes_what_twins_hide(tmp_path):
    (tmp_path / "copy.pcap").write_bytes(LAB.read_bytes())
    copies = ("--pcap", f"one={LAB}", f"two={tmp_path}/copy.pcap")
    assert evaluate(*copies, "--by-capture")[0]["accuracy"] == 0
    report, = evaluate(*copies, "--by-capture", "--class-map", "two=one")
    assert (report["folds"], report["twins"]) == (2, report["rows"])


def test_learners_side_by_side_share_a_sample_and_take_their_own_parameters(tmp_path):
    reports = evaluate("--table", write_arff(tmp_path / "made.arff"), "--algo", "nb,forest",
                       "--per-class", 40, "--param", "trees=5", "--folds", 3)
    assert [(r["learner"], r["rows"], r["folds"]) for r in reports] == [("nb", 120, 3),
                                                                        ("forest", 120, 3)]


def test_unknown_is_opt_in_and_gives_up_about_its_share_of_right_answers(tmp_path):
    split = ("--table", write_arff(tmp_path / "train.arff"), "--algo", "forest",
             "--test-table", write_arff(tmp_path / "test.arff", seed=2))
    plain, = evaluate(*split)
    careful, = evaluate(*split, "--unknown-cost", 0.2)
    assert plain["coverage"] == 1
    assert careful["accuracy"] / plain["accuracy"] == pytest.approx(0.8, abs=0.06)
    assert careful["answered_accuracy"] > plain["accuracy"]


@pytest.mark.parametrize("algo", ["c45", "nb"])
def test_a_stage_decides_every_flow_that_reaches_it_and_no_other(algo):
    flows = csv_rows(flowbpf("flows", *LABELLED, "--features", "early", "--format", "csv").stdout)
    reaching = sum(flow["size4"] != "0" for flow in flows)
    report, = evaluate(*LABELLED, "--at", 4, "--algo", algo)
    assert ([(stage["at"], stage["rows"]) for stage in report["stages"]]
            == [(4, reaching), (None, len(flows) - reaching)])


def test_a_stage_cannot_see_later_packets(tmp_path):
    model = train(tmp_path, *LABELLED, "--at", 2, "--features", "size3,size4")
    stage, finished = re.findall(r"(\d+) nodes?,", flowbpf("show", model).stdout)
    assert stage == "1" and finished != "1"


def test_a_cascade_decides_early_only_where_its_leaves_are_supported(tmp_path):
    def decided(*args):
        model = train(tmp_path, *LABELLED, "--at", "2,4,8", *args)
        counts = [stage["rows"] for stage in evaluate(*LABELLED, "--model", model)[0]["stages"]]
        rows = classify("--pcap", LAB, "--model", model, "--explain")
        assert counts[:3] == [sum(row["explanation"].startswith(f"at payload packet {at}:")
                                  for row in rows) for at in (2, 4, 8)]
        return counts

    assert decided()[0] > 40
    first, second, last, _ = decided("--stage-support", 1000)
    assert first == second == 0 < last


def test_max_depth_bounds_each_stage(tmp_path):
    shown = flowbpf("show", train(tmp_path, *LABELLED, "--at", "2,4", "--max-depth", 2)).stdout
    assert re.findall(r"depth (\d+)", shown)[:2] == ["2", "2"]


@pytest.mark.parametrize("args, cause", [
    (("--algo", "oak"), "forest"),
    (("--param", "trees=5"), "min-leaf"),
    (("--param", "min-leaf=1.5"), "whole number"),
    (("--at", "4,2"), "later than"),
    (("--at", 31), "1 to 30"),
    (("--at", "2,4", "--algo", "nb"), "single --at"),
    (("--max-depth", 3, "--algo", "nb"), "--max-depth"),
])
def test_a_misused_option_is_explained(tmp_path, args, cause):
    assert cause in flowbpf("train", *LABELLED, *args, "-o", tmp_path / "m", status=2).stderr


def test_unknown_does_not_swallow_a_small_class(tmp_path):
    table = tmp_path / "rare.csv"
    table.write_text("x,class\n" + "1,web\n2,dns\n" * 1000 + "3,ssh\n" * 35)
    flowbpf("train", "--table", table, "--unknown", "-o", tmp_path / "m.json")
    rows = csv_rows(flowbpf("classify", "--table", table, "--model", tmp_path / "m.json",
                            "--format", "csv").stdout)
    assert Counter(row["class"] for row in rows) == {"web": 1000, "dns": 1000, "ssh": 35}

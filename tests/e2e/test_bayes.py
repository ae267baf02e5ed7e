"""The Bayesian learners under --preset paper, checked against Weka."""

import re

import pytest

from learning import classify, train, weka, write_arff


def answers(tmp_path, algo, peer, missing):
    """Pairs of (class, confidence), ours and Weka's, for rows that training did not see."""
    table = write_arff(tmp_path / "train.arff", missing=missing)
    test = write_arff(tmp_path / "test.arff", rows=400, missing=missing, seed=2)
    name, *options = peer.split()
    printed = weka(f"weka.classifiers.bayes.{name}", "-t", table, "-T", test, "-p", 0, *options)
    theirs = re.findall(r"^ *\d+ +\d:\w +\d:(\w)[ +]+([\d.]+)", printed, re.MULTILINE)
    model = train(tmp_path, "--table", table, "--preset", "paper", "--algo", *algo.split())
    ours = classify("--table", test, "--model", model)
    assert len(theirs) == len(ours) == 400
    return [((row["class"], float(row["confidence"])), (label, float(confidence)))
            for row, (label, confidence) in zip(ours, theirs)]


@pytest.mark.parametrize("algo, peer, missing", [
    ("nbd", "NaiveBayes -D", 0),
    ("nbd", "NaiveBayes -D", 0.1),
    ("bayesnet", "BayesNet -D", 0),
    ("bayesnet --param parents=2",
     "BayesNet -D -Q weka.classifiers.bayes.net.search.local.K2 -- -P 2", 0),
])
def test_tables_give_wekas_probabilities(tmp_path, algo, peer, missing):
    for ours, theirs in answers(tmp_path, algo, peer, missing):
        assert ours == (theirs[0], pytest.approx(theirs[1], abs=0.001))


@pytest.mark.parametrize("algo, peer", [("nb", "NaiveBayes"), ("nbk", "NaiveBayes -K")])
def test_densities_come_close_to_wekas(tmp_path, algo, peer):
    pairs = answers(tmp_path, algo, peer, 0.1)
    assert sum(ours[0] != theirs[0] for ours, theirs in pairs) <= 16
    assert sum(abs(ours[1] - theirs[1]) for ours, theirs in pairs) / len(pairs) < 0.01

"""The Bayesian learners under --preset paper, checked against Weka."""

import pytest

from learning import answers_beside_weka


@pytest.mark.parametrize("algo, peer, missing", [
    ("nbd", "NaiveBayes -D", 0),
    ("nbd", "NaiveBayes -D", 0.1),
    ("bayesnet", "BayesNet -D", 0),
    ("bayesnet --param parents=2",
     "BayesNet -D -Q weka.classifiers.bayes.net.search.local.K2 -- -P 2", 0),
])
def test_tables_give_wekas_probabilities(tmp_path, algo, peer, missing):
    for ours, theirs in answers_beside_weka(tmp_path, algo, f"bayes.{peer}", missing):
        assert ours == (theirs[0], pytest.approx(theirs[1], abs=0.001))


@pytest.mark.parametrize("algo, peer", [("nb", "NaiveBayes"), ("nbk", "NaiveBayes -K")])
def test_densities_come_close_to_wekas(tmp_path, algo, peer):
    pairs = answers_beside_weka(tmp_path, algo, f"bayes.{peer}", 0.1)
    assert sum(ours[0] != theirs[0] for ours, theirs in pairs) <= 16
    assert sum(abs(ours[1] - theirs[1]) for ours, theirs in pairs) / len(pairs) < 0.01

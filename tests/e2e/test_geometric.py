"""The geometric learners under --preset paper, checked against Weka."""

import pytest

from learning import answers_beside_weka

QUADRATIC = "weka.classifiers.functions.supportVector.PolyKernel -E 2"


@pytest.mark.parametrize("algo, peer, differences", [
    ("knn", "lazy.IBk", 0),
    ("knn --param k=5", "lazy.IBk -K 5", 0),
    ("svm", "functions.SMO", 4),
    ("svm --param degree=2", f"functions.SMO -K '{QUADRATIC}'", 4),
])
def test_the_answers_are_wekas(tmp_path, algo, peer, differences):
    pairs = answers_beside_weka(tmp_path, algo, peer, 0)
    assert sum(ours[0] != theirs[0] for ours, theirs in pairs) <= differences

"""Times scikit-learn's learners. suite_learners.py describes the questions and answers."""

import functools
import json
import sys
import time
import warnings
from typing import Any

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

MIN_CLASSIFY_SECONDS = 0.1


def signed_log(values: Any) -> Any:
    return np.copysign(np.log1p(np.abs(values)), values)


def log_scaled(*steps: Any) -> Any:
    """With the scaling that flowbpf's geometric learners do, and are timed with."""
    return make_pipeline(FunctionTransformer(signed_log), StandardScaler(copy=False), *steps)


LEARNERS = {
    "tree": DecisionTreeClassifier(criterion="entropy", min_samples_leaf=2, random_state=1),
    "forest": RandomForestClassifier(100, random_state=1),
    "forest-10": RandomForestClassifier(10, random_state=1),
    "nb": GaussianNB(),
    "knn": log_scaled(KNeighborsClassifier(1)),
    "knn-tree": log_scaled(KNeighborsClassifier(1, algorithm="kd_tree")),
    "mlp": log_scaled(MLPClassifier((16,), random_state=1)),
    "svm": log_scaled(LinearSVC(dual=False)),
}


@functools.lru_cache(maxsize=1)
def read(path: str) -> tuple[Any, Any]:
    with open(path) as table:
        last = table.readline().count(",")
        labels = np.unique([line.rsplit(",", 1)[1].strip() for line in table], return_inverse=True)
    return np.loadtxt(path, delimiter=",", skiprows=1, usecols=range(last)), labels[1]


def measure(path: str, test_rows: str, name: str) -> dict[str, float]:
    values, labels = read(path)
    model = LEARNERS[name]
    trains = np.arange(len(labels)) % 3 < 2
    train = values[trains], labels[trains]
    test, truth = values[~trains][:int(test_rows)], labels[~trains][:int(test_rows)]

    start = time.perf_counter()
    model.fit(*train)
    trained = time.perf_counter()
    asked, seconds = 0, 0.0
    while seconds < MIN_CLASSIFY_SECONDS:
        answers = model.predict(test)
        asked += len(test)
        seconds = time.perf_counter() - trained
    return {"train": trained - start, "tested": len(test), "rate": asked / seconds,
            "accuracy": 100 * float(np.mean(answers == truth))}


if __name__ == "__main__":
    warnings.simplefilter("ignore", ConvergenceWarning)
    for question in sys.stdin:
        print(json.dumps(measure(*question.rstrip("\n").split("\t"))), flush=True)

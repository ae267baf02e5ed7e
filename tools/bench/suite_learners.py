"""Every learner beside Weka's and scikit-learn's, on one thread, timed in the learner alone.

Each of the three is a worker that is asked "TABLE<tab>MOST TEST ROWS<tab>LEARNER". It tests on
every third row and trains on the rest, and answers with `train` in seconds, the rows `tested`,
`rate` in rows classified a second, and `accuracy` in percent.
"""

import os
import subprocess
import sys
from functools import partial
from typing import Iterator

import tables
from harness import HERE, Bench, Case, Command, Figures, Metric, Worker

METRICS = (Metric("accuracy", "accuracy %", None), Metric("train", "train s", "lower"),
           Metric("rate", "flows/s", "higher"))
WEKA_JAR = "/usr/share/java/weka.jar"
WEKA = {
    "c45": "trees.J48",
    "nb": "bayes.NaiveBayes",
    "nbd": "bayes.NaiveBayes -D",
    "nbk": "bayes.NaiveBayes -K",
    "bayesnet": "bayes.BayesNet -D",
    "nbtree": "trees.NBTree",
    "knn": "lazy.IBk",
    "mlp": "functions.MultilayerPerceptron",
    "svm": "functions.SMO",
    "rbf": "functions.RBFNetwork -M 100",
    "adaboost-c45": "meta.AdaBoostM1 -W weka.classifiers.trees.J48",
    "adaboost-nbd": "meta.AdaBoostM1 -W weka.classifiers.bayes.NaiveBayes -- -D",
    "forest": "trees.RandomForest -I 100",
}
SKLEARN = {"c45": "tree", "nb": "nb", "knn": "knn", "mlp": "mlp", "svm": "svm", "forest": "forest"}
PAPER_DIFFERS = {"knn", "mlp", "svm", "rbf"}
TEST_ROWS = 20_000
LAZY = {"knn", "nbk"}  # slower to classify the more rows they learnt
FEW_TEST_ROWS = 2_000
# On a million rows these take seconds in scikit-learn. The others, and Weka, take minutes.
QUICK_ON_A_MILLION = {"c45", "nb", "knn"}


def weka_command(bench: Bench, program: str = "WekaBench") -> Command:
    classes = bench.scratch("java")
    subprocess.run(["javac", "-cp", WEKA_JAR, "-d", classes, *HERE.glob("*.java")], check=True)
    return ["java", "-XX:+UseSerialGC", "-Xms2g", "-cp", f"{WEKA_JAR}:{classes}", program]


def cases(bench: Bench) -> Iterator[Case]:
    one_thread = {**os.environ, "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    ours = Worker(lambda: [bench.program("learners")], one_thread)
    weka = Worker(partial(weka_command, bench))
    sklearn = Worker(lambda: [sys.executable, HERE / "sklearn_bench.py"], one_thread)

    def case(table: str, name: str, askings: dict[str, tuple[Worker, str]],
             slow: bool = False) -> Case:
        test_rows = FEW_TEST_ROWS if table == "million" and name in LAZY else TEST_ROWS

        def ask(worker: Worker, learner: str) -> Figures:
            figures = worker.ask(tables.path(bench, table), str(test_rows), learner)
            return figures | {"seconds": figures["train"] + figures["tested"] / figures["rate"]}

        return Case(f"{table}/{name}", METRICS,
                    {program: partial(ask, *asking) for program, asking in askings.items()},
                    slow=slow)

    def peers(algo: str) -> dict[str, tuple[Worker, str]]:
        found = {"scikit-learn": (sklearn, SKLEARN[algo])} if algo in SKLEARN else {}
        return found | ({"scikit-learn k-d tree": (sklearn, "knn-tree")} if algo == "knn" else {})

    for table in tables.ordinary(bench):
        for algo, weka_name in WEKA.items():
            paper = {"flowbpf paper": (ours, f"{algo} paper")} if algo in PAPER_DIFFERS else {}
            yield case(table, algo, {"flowbpf": (ours, algo), **paper,
                                     "Weka": (weka, weka_name), **peers(algo)})
    yield case("million", "forest-10", {"flowbpf": (ours, "forest trees=10"),
                                        "scikit-learn": (sklearn, "forest-10")})
    for algo in WEKA:
        yield case("million", algo, {"flowbpf": (ours, algo), **peers(algo)},
                   slow=algo not in QUICK_ON_A_MILLION)
    for algo in "c45", "nb", "nbd", "bayesnet":
        yield case("million", f"{algo}-weka", {"flowbpf": (ours, algo), "Weka": (weka, WEKA[algo])},
                   slow=True)
    for worker in ours, weka, sklearn:
        worker.close()

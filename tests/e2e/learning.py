"""What the tests of learning share: a made-up table, the commands, and Weka."""

import json
import random
import re
import shlex
import subprocess

from program import csv_rows, flowbpf

WEKA = ("java", "-cp", "/usr/share/java/weka.jar")


def write_arff(path, rows=1500, missing=0.0, seed=1):
    """Three noisy classes that depend on four of five features."""
    rng = random.Random(seed)
    lines = ["@relation made", *(f"@attribute f{i} numeric" for i in range(5)),
             "@attribute class {a,b,c}", "@data"]
    for _ in range(rows):
        f = [rng.randrange(limit) for limit in (100, 1000, 12, 300, 50)]
        label = (f[0] > 40) + (f[1] + 3 * f[3] > 900) * (1 + (f[2] > 7))
        label = rng.randrange(3) if rng.random() < 0.25 else label % 3
        cells = ["?" if rng.random() < missing else str(value) for value in f]
        lines.append(",".join([*cells, "abc"[label]]))
    path.write_text("\n".join(lines) + "\n")
    return path


def train(tmp_path, *args):
    model = tmp_path / "model.json"
    flowbpf("train", *args, "-o", model)
    return model


def evaluate(*args):
    lines = flowbpf("eval", *args, "--format", "json").stdout.splitlines()
    return [json.loads(line) for line in lines]


def classify(*args):
    return csv_rows(flowbpf("classify", *args, "--format", "csv").stdout)


def weka(*args):
    return subprocess.run([*WEKA, *map(str, args)], check=True, capture_output=True,
                          text=True).stdout


def answers_beside_weka(tmp_path, algo, peer, missing):
    """Pairs of (class, confidence), ours and Weka's, for rows that training did not see."""
    table = write_arff(tmp_path / "train.arff", missing=missing)
    test = write_arff(tmp_path / "test.arff", rows=400, missing=missing, seed=2)
    name, *options = shlex.split(peer)
    printed = weka(f"weka.classifiers.{name}", "-t", table, "-T", test, "-p", 0, *options)
    theirs = re.findall(r"^ *\d+ +\d:\w +\d:(\w)[ +]+([\d.]+)", printed, re.MULTILINE)
    model = train(tmp_path, "--table", table, "--preset", "paper", "--algo", *algo.split())
    ours = classify("--table", test, "--model", model)
    assert len(theirs) == len(ours) == 400
    return [((row["class"], float(row["confidence"])), (label, float(confidence)))
            for row, (label, confidence) in zip(ours, theirs)]

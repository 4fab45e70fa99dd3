"""RIPPER beside Weka's JRip, on the same folds of van Kranenburg's two ARFF tables.

Needs Java and Debian's weka package. Times are CPU seconds of learning alone, so Weka pays nothing for starting
Java, reading the table, compiling or collecting garbage. Rules are counted without the default rule.
"""

import argparse
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np

from breathmark.evaluation.folds import stratified_folds
from breathmark.models.ripper.learning import deciding_rule, learn
from timing import corpora

TABLES = ("chor-elementaryrhythm.arff", "chor-elementarypitch.arff")


def read_arff(path):
    """Values, each column's number of nominal values, and labels."""
    head, body = path.read_text().split("@data")
    kinds = [line.split(None, 2)[2] for line in head.splitlines() if line.startswith("@attribute")][:-1]
    names = [kind.strip("{}").replace(" ", "").split(",") if "{" in kind else [] for kind in kinds]
    rows = [line.split(",") for line in body.split()]
    values = [
        [np.nan if cell == "?" else known.index(cell) if known else float(cell) for known, cell in zip(names, row)]
        for row in rows
    ]
    return np.array(values), [len(known) for known in names], np.array([row[-1] == "midcadence" for row in rows])


def ours(values, nominal, labels, folds_by_seed):
    """For each seed and fold: hits, found, marked, rules, seconds."""
    for seed, folds in enumerate(folds_by_seed, 1):
        for held in range(5):
            scored = folds == held
            training = values[~scored], nominal, labels[~scored]
            start = time.process_time()
            rules = learn(*training, seed=seed)
            seconds = time.process_time() - start
            found, marked = deciding_rule(rules, values[scored]) < len(rules), labels[scored]
            yield (found & marked).sum(), found.sum(), marked.sum(), len(rules), seconds


def weka(jar, table, folds_by_seed):
    with tempfile.NamedTemporaryFile("w") as file:
        print(*("".join(map(str, folds)) for folds in folds_by_seed), sep="\n", file=file, flush=True)
        program = Path(__file__).with_name("JRipFolds.java")
        command = ["java", "-XX:+UseSerialGC", "-cp", jar, program, table, file.name]
        output = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    return [line.split() for line in output.splitlines()]


def summary(results):
    """Mean F1 over the seeds, mean rules, and mean seconds to learn one rule set."""
    hits, found, marked, rules, seconds = np.array(list(results), float).reshape(-1, 5, 5).sum(axis=1).T
    return (2 * hits / (found + marked)).mean(), rules.mean() / 5, seconds.mean() / 5


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="one seed, not ten: enough for the speed")
    parser.add_argument("--weka", default="/usr/share/java/weka.jar")
    args = parser.parse_args()
    for name in TABLES:
        table = corpora() / "ismir2020" / name
        values, nominal, labels = read_arff(table)
        folds = [stratified_folds(labels, seed) for seed in range(1 if args.quick else 10)]
        mine, theirs = summary(ours(values, nominal, labels, folds)), summary(weka(args.weka, table, folds))
        print(name)
        for who, (f1, rules, seconds) in {"breathmark": mine, "Weka JRip": theirs}.items():
            print(f"  {who:10}  F1 {f1:.4f}  {rules:4.1f} rules  {seconds:.3f} s")
        print(
            f"  F1 {mine[0] - theirs[0]:+.4f} (target: -0.01 or more), {mine[1] / theirs[1]:.2f} times the rules "
            f"(1.2 or less), {theirs[2] / mine[2]:.1f} times as fast (3 or more)"
        )


if __name__ == "__main__":
    main()

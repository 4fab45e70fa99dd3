"""Score models on labelled melodies: precision, recall and F1 by style.

Only the exact note counts, and each melody's last note is left out. Models never see the labels.
"""

import argparse

from breathmark.cli.console import Console
from breathmark.cli.options import Options, add_inputs, add_labelling, add_output_forms, add_phrasing
from breathmark.commands.evaluate import evaluate
from breathmark.models.conditions import CONDITIONS

EXAMPLE = "breathmark evaluate essen/ --splits splits.csv --split test --model default --model grouper"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_output_forms(parser, "a score a line", "a score a row")
    group = add_labelling(parser)
    group.add_argument("--split", help="score only this split, such as test")
    group.add_argument("--hide", metavar="A,B", help=f"evidence to take away: {', '.join(CONDITIONS)}")
    group.add_argument("--folds", type=int, metavar="N", help="train and score by grouped cross-validation")
    group.add_argument("--train-on", action="append", metavar="PATH", help="train on these files first")
    group.add_argument("--cadences", metavar="LABELS", help="score cadences and keys against these labels instead")
    add_phrasing(parser, several_models=True, keep_marks=False)
    add_inputs(parser)


def run(options: Options, console: Console) -> None:
    evaluation = evaluate(**options)
    if console.shape == "text":
        console.show([evaluation])
    else:
        records = evaluation.to_records()
        console.show(records, list(records[0]), record=dict, rows=lambda record: [record.values()])

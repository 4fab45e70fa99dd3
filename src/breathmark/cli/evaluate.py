"""Accuracy models on labelled melodies: precision, recall and F1 by style.

Only the exact note counts, and each melody's last note is left out. Models never see the labels.
"""

import argparse

from breathmark.cli import options
from breathmark.cli.console import Console
from breathmark.commands.evaluate import evaluate
from breathmark.evaluation.trial import Accuracy
from breathmark.formats.jsonl import json_line
from breathmark.models.conditions import CONDITIONS
from breathmark.output import csv_text

EXAMPLE = "breathmark evaluate essen/ --splits splits.csv --split test --model default --model grouper"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_output_forms(parser, "a score a line", "a score a row")
    group = options.add_labelling(parser)
    group.add_argument("--split", help="score only this split, such as test")
    group.add_argument("--hide", default="", metavar="A,B", help=f"evidence to take away: {', '.join(CONDITIONS)}")
    group.add_argument("--folds", type=int, metavar="N", help="train and score by grouped cross-validation")
    group.add_argument("--train-on", action="append", metavar="PATH", help="train on these files first")
    options.add_phrasing(parser, several_models=True, keep_marks=False)
    options.add_inputs(parser)


def run(args: argparse.Namespace, console: Console) -> None:
    evaluation = evaluate(
        args.paths,
        splits=args.splits,
        split=args.split,
        hide=[name for name in args.hide.split(",") if name],
        folds=args.folds,
        train_on=args.train_on,
        seed=args.seed,
        trust_model_phrases=args.trust_model_phrases,
        **options.phrase_options(args),
        **options.batch_options(args, console),
    )
    rows = [[round(v, 4) if isinstance(v, float) else v for v in score] for score in evaluation.scores]
    if args.json:
        console.data(json_line(dict(zip(Accuracy._fields, row))) for row in rows)
    elif args.csv:
        console.data([csv_text([Accuracy._fields, *rows])])
    else:
        console.blocks([evaluation])

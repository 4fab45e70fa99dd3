"""Fit a model to labelled melodies, or adapt the default model to your own idea of a phrase.

With --splits, it learns from the train split and is calibrated and scored on dev.
If training of the default model is interrupted, the same command resumes it.
"""

import argparse

from breathmark.cli.console import Console
from breathmark.cli.options import Options, add_force, add_inputs, add_labelling, add_settings
from breathmark.commands.train import train
from breathmark.models import MODELS

EXAMPLE = "breathmark train --from default corrected/ -o mine.npz"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-o", "--output", required=True, metavar="FILE", help="where to write the model")
    parser.add_argument("--model", choices=MODELS, metavar="NAME", help=", ".join(MODELS))
    parser.add_argument("--from", dest="start_from", metavar="MODEL", help="adapt this model: default, or a file")
    parser.add_argument(
        "--card", metavar="FILE", help="text to store in the model: what it learned from, and its terms"
    )
    add_force(parser)
    add_settings(parser)
    group = add_labelling(parser)
    group.add_argument("--sample", type=int, metavar="N", help="learn from so many melodies, evenly over the styles")
    add_inputs(parser)


def run(options: Options, console: Console) -> None:
    options["progress"] = True  # a log file should show it too
    console.show([train(**options)])

"""Fit a model to labelled melodies, or adapt the default model to your own idea of a phrase.

With --splits, it learns from the train split and is calibrated and scored on dev.
If training of the default model is interrupted, the same command resumes it.
"""

import argparse

from breathmark.cli import options
from breathmark.cli.console import Console
from breathmark.commands.train import train
from breathmark.models import MODELS

EXAMPLE = "breathmark train --from default corrected/ -o mine.npz"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-o", "--output", required=True, metavar="FILE", help="where to write the model")
    parser.add_argument("--model", default="default", choices=MODELS, metavar="NAME", help=", ".join(MODELS))
    parser.add_argument("--from", dest="start_from", metavar="MODEL", help="adapt this model: default, or a file")
    options.add_settings(parser)
    group = options.add_labelling(parser)
    group.add_argument("--sample", type=int, metavar="N", help="learn from so many melodies, evenly over the styles")
    options.add_inputs(parser)


def run(args: argparse.Namespace, console: Console) -> None:
    batch_options = options.batch_options(args, console)
    batch_options["progress"] = True
    training = train(
        args.paths,
        args.output,
        model=args.model,
        start_from=args.start_from,
        settings=options.settings_of(args),
        splits=args.splits,
        sample=args.sample,
        seed=args.seed,
        trust_model_phrases=args.trust_model_phrases,
        **batch_options,
    )
    console.blocks([training])

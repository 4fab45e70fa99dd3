"""Write copies of score files with their phrases marked.

A copy differs from its original only by the marks and a note of where they came from.
To resume an interrupted run, give the same command again.
"""

import argparse

from breathmark.annotation.run import Annotator
from breathmark.cli.console import Console
from breathmark.cli.options import add_inputs, add_phrasing, batch_options, phrase_options
from breathmark.phrases.segmenter import Segmenter

EXAMPLE = "breathmark annotate songs/ -o phrased/"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-o", "--output", required=True, metavar="DIR", help="the folder for the copies")
    parser.add_argument("--replace", action="store_true", help="also mark melodies that have phrases already")
    parser.add_argument(
        "--corrections", metavar="FILE", help="phrases corrected in the report; PATH may then be left out"
    )
    add_phrasing(parser)
    add_inputs(parser, "*")


def run(args: argparse.Namespace, console: Console) -> None:
    annotator = Annotator(
        args.paths,
        args.output,
        Segmenter(**phrase_options(args)),
        replace=args.replace,
        corrections=args.corrections,
        **batch_options(args, console),
    )
    for annotation in annotator.run():
        console.blocks([annotation])
    console.finish(annotator)

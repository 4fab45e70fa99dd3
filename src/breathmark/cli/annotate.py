"""Write copies of score files with their phrases marked.

A copy differs from its original only by the marks and a note of where they came from.
To resume an interrupted run, give the same command again. With --corrections, PATH may be left out.
"""

import argparse

from breathmark.cli.console import Console
from breathmark.cli.options import Options, add_force, add_inputs, add_phrasing
from breathmark.commands.annotate import annotate

EXAMPLE = "breathmark annotate songs/ -o phrased/"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-o", "--output", required=True, metavar="DIR", help="the folder for the copies")
    parser.add_argument("--replace", action="store_true", help="also mark melodies that have phrases already")
    parser.add_argument(
        "--with",
        dest="with_labels",
        action="append",
        metavar="LABELS",
        help="also write these as text in the score: cadences, letters, sections; with commas between",
    )
    add_force(parser)
    add_phrasing(parser)
    add_inputs(parser, "*")


def run(options: Options, console: Console) -> None:
    for annotation in annotate.stream(**options):
        console.blocks([annotation])

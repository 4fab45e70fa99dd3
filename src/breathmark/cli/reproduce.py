"""Reproduce Tables 1 to 4 of van Kranenburg (2020) and the F1 of Henel et al. (2023).

Our figures stand beside the papers', under their protocol and under ours. On one core, the four tables take about
a quarter of an hour, and the network's 30 epochs about 50 minutes. A stopped run goes on where it was.
"""

import argparse

from breathmark.cli.console import Console
from breathmark.cli.options import Options, add_output_forms, add_seed, add_settings, operand
from breathmark.commands.reproduce import reproduce
from breathmark.reproduction.results import TABLES

EXAMPLE = "breathmark reproduce corpora/ --tables 1,3"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "corpora", type=operand, metavar="CORPORA", help="the folder of the unpacked corpora, with splits.csv"
    )
    add_output_forms(parser, "a row of a table a line")
    parser.add_argument("--tables", metavar="A,B", help=f"some of: {', '.join(TABLES)} (default: all)")
    parser.add_argument("--cache", metavar="DIR", help="for finished cells (default: ~/.cache/breathmark/reproduce)")
    add_settings(parser)
    add_seed(parser)
    parser.add_argument("-j", "--jobs", type=int, metavar="N", help="cores to use (default: all)")


def run(options: Options, console: Console) -> None:
    reproduction = reproduce(**options)
    console.show(reproduction.rows if console.shape == "json" else [reproduction])

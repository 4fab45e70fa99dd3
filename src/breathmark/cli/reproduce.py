"""Reproduce Tables 1 to 4 of van Kranenburg (2020) and the F1 of Henel et al. (2023).

Our figures stand beside the papers', under their protocol and under ours. On one core, the four tables take about
a quarter of an hour, and the network's 30 epochs about 50 minutes. A stopped run goes on where it was.
"""

import argparse
import sys

from breathmark.cli import options
from breathmark.cli.console import Console
from breathmark.commands.reproduce import reproduce
from breathmark.formats.jsonl import json_line
from breathmark.reproduction.results import TABLES

EXAMPLE = "breathmark reproduce corpora/ --tables 1,3"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("corpora", metavar="CORPORA", help="the folder of the unpacked corpora, with splits.csv")
    options.add_output_forms(parser, "a row of a table a line")
    parser.add_argument("--tables", default=TABLES, metavar="A,B", help=f"some of: {', '.join(TABLES)} (default: all)")
    parser.add_argument("--cache", metavar="DIR", help="for finished cells (default: ~/.cache/breathmark/reproduce)")
    options.add_settings(parser)
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="for all random choices (default: 0)")
    parser.add_argument("-j", "--jobs", type=int, metavar="N", help="cores to use (default: all)")


def run(args: argparse.Namespace, console: Console) -> None:
    reproduction = reproduce(
        args.corpora,
        tables=args.tables,
        cache=args.cache,
        settings=options.settings_of(args),
        seed=args.seed,
        jobs=args.jobs,
        progress=sys.stderr.isatty(),
    )
    if args.json:
        console.data(json_line(row.to_record()) for row in reproduction.rows)
    else:
        console.blocks([reproduction])

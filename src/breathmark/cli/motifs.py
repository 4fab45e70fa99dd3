"""Find the recurring motifs of each piece, in all of its voices. In a fugue the first is the subject.

With --across, group like phrases from different melodies instead.
"""

import argparse

from breathmark.cli.console import Console
from breathmark.cli.options import Options, add_inputs, add_output_forms, add_phrasing
from breathmark.commands.motifs import motifs

EXAMPLE = "breathmark motifs fugue.krn --top 2"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_output_forms(parser, "a piece or a cluster a line")
    parser.add_argument("--subject", metavar="NOTES", help="the subject, as a file or as notes in ABC")
    parser.add_argument("--top", type=int, metavar="N", help="motifs a piece (default: 10), or clusters (default: all)")
    parser.add_argument("--across", action="store_true", help="group like phrases from different melodies")
    add_phrasing(parser, keep_marks=False)
    add_inputs(parser)


def run(options: Options, console: Console) -> None:
    console.show(motifs.stream(**options))

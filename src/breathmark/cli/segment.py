"""Find the phrases of each melody."""

import argparse

from breathmark.cli.console import Console
from breathmark.cli.options import Options, add_force, add_inputs, add_output_forms, add_phrasing
from breathmark.commands.segment import segment
from breathmark.phrases.segmentation import CSV_COLUMNS

EXAMPLE = "breathmark segment songs/ --json > phrases.jsonl"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_output_forms(parser, "a melody a line", "a phrase a row")
    parser.add_argument("--replace", action="store_true", help="give the model's phrases in place of your corrections")
    parser.add_argument("--keep-phrases", action="store_true", help="give a melody's own phrases, whoever marked them")
    parser.add_argument("--explain", action="store_true", help="give each boundary's reasons")
    parser.add_argument("--sections", action="store_true", help="also group the phrases into longer sections")
    parser.add_argument("--levels", action="store_true", help="print every level, from sections to short ideas")
    parser.add_argument("--sort", choices=["doubt"], help="list first the melodies most worth checking")
    parser.add_argument("--phrases-to", metavar="DIR", help="also write each phrase there as a melody of its own")
    parser.add_argument("--phrases-as", choices=["jsonl", "midi"], help="the format of those files (default: jsonl)")
    add_force(parser)
    add_phrasing(parser)
    add_inputs(parser)


def run(options: Options, console: Console) -> None:
    console.show(segment.stream(**options), CSV_COLUMNS)

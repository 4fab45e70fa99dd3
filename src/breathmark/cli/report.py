"""Write an offline page to see, hear and correct phrases, or a figure for a paper."""

import argparse

from breathmark.cli.console import Console
from breathmark.cli.options import Options, add_force, add_inputs, add_phrasing
from breathmark.commands.report import report

EXAMPLE = "breathmark report songs/ -o report.html"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-o", "--output", required=True, metavar="FILE", help="an .html page, or an .svg figure")
    add_force(parser)
    add_phrasing(parser, several_models=True)
    add_inputs(parser)


def run(options: Options, console: Console) -> None:
    written = report(**options)
    if written.melodies:
        console.remark(str(written))

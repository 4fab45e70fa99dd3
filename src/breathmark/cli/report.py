"""Write an offline page to see, hear and correct phrases, or a figure for a paper."""

import argparse

from breathmark.batch import Batch
from breathmark.cli.console import Console
from breathmark.cli.options import add_inputs, add_phrasing, batch_options, phrase_options
from breathmark.commands.report import write_report

EXAMPLE = "breathmark report songs/ -o report.html"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-o", "--output", required=True, metavar="FILE", help="an .html page, or an .svg figure")
    add_phrasing(parser, several_models=True)
    add_inputs(parser)


def run(args: argparse.Namespace, console: Console) -> None:
    options = phrase_options(args)
    batch = Batch(args.paths, **batch_options(args, console))
    written = write_report(batch, args.output, options.pop("model"), **options)
    if written.melodies:
        console.remark(str(written))
    console.finish(batch)

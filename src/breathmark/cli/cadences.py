"""Find the cadences and keys of each score, from all its parts.

The number after a cadence is the probability that an analyst would mark one there.
"""

import argparse

from breathmark.cli.console import Console
from breathmark.cli.options import Options, add_inputs, add_output_forms
from breathmark.commands.cadences import cadences
from breathmark.harmony.result import CSV_COLUMNS, EXPLAINED_COLUMNS

EXAMPLE = "breathmark cadences sonata.mscz --explain"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_output_forms(parser, "a piece a line", "a cadence a row")
    parser.add_argument("--explain", action="store_true", help="give the chords, bass and top voice of each cadence")
    add_inputs(parser, corrections=False)


def run(options: Options, console: Console) -> None:
    console.show(cadences.stream(**options), EXPLAINED_COLUMNS if options.get("explain") else CSV_COLUMNS)

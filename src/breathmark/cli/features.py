"""Export the note features of van Kranenburg (2020), a row for each note.

Without -o, the table is printed as CSV. --list shows the features and subsets.
"""

import argparse
import sys

from breathmark.cli.console import Console
from breathmark.cli.options import Options, add_force, add_inputs
from breathmark.commands.features import features
from breathmark.descriptors.table import FEATURES, SUBSETS, choose_features
from breathmark.descriptors.table_files import TABLE_FORMATS
from breathmark.display import table
from breathmark.errors import BreathmarkError

EXAMPLE = "breathmark features songs/ --features el-nolyr -o features.parquet"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-o", "--output", metavar="FILE", help="a .csv, .parquet or .arff file to write")
    parser.add_argument("--to", type=str.lower, choices=TABLE_FORMATS, help="where the output's name does not tell")
    parser.add_argument(
        "--features", dest="names", metavar="NAMES", help="subsets or features, with commas between (default: all)"
    )
    parser.add_argument("--list", action="store_true", help="describe the features, and export nothing")
    parser.add_argument("--paper-rows", action="store_true", help="leave out each melody's first two notes and last")
    parser.add_argument("--language", help="of the lyrics: nl, en or de (default: a guess for each melody)")
    parser.add_argument("--idyom", metavar="FILE", help="an idyom model of your own, for information content")
    parser.add_argument("--trust-model-phrases", action="store_true", help="accept phrases that a model marked")
    add_force(parser)
    add_inputs(parser, "*")


def _listing(names: tuple[str, ...]) -> list[str]:
    rows = [(f.name, f.group, " ".join(f.values or ["number"]), f.wording) for f in map(FEATURES.__getitem__, names)]
    subsets = ", ".join(f"{name} ({len(members)})" for name, members in SUBSETS.items())
    return [table([("feature", "group", "values", "meaning"), *rows]), f"Subsets: {subsets}"]


def run(options: Options, console: Console) -> None:
    if options.get("list"):
        console.blocks(_listing(choose_features(options.get("names", list(FEATURES)))))
    elif not options["inputs"]:
        raise BreathmarkError("give the files or folders to read, or --list")
    else:
        options.setdefault("output", sys.stdout.buffer)
        features(**options)

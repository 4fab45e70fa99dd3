"""Export the note features of van Kranenburg (2020), a row for each note.

Without -o, the table is printed as CSV. --list shows the features and subsets.
"""

import argparse

from breathmark.batch import Batch
from breathmark.cli.console import Console
from breathmark.cli.options import add_inputs, batch_options
from breathmark.commands.features import TABLE_FORMATS, Tabulator
from breathmark.descriptors.table import FEATURES, SUBSETS
from breathmark.display import table
from breathmark.errors import BreathmarkError

EXAMPLE = "breathmark features songs/ --features el-nolyr -o features.parquet"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-o", "--output", metavar="FILE", help="a .csv, .parquet or .arff file to write")
    parser.add_argument("--to", type=str.lower, choices=TABLE_FORMATS, help="where the output's name does not tell")
    parser.add_argument("--features", metavar="NAMES", help="subsets or features, with commas between (default: all)")
    parser.add_argument("--list", action="store_true", help="describe the features, and export nothing")
    parser.add_argument("--paper-rows", action="store_true", help="leave out each melody's first two notes and last")
    parser.add_argument("--language", help="of the lyrics: nl, en or de (default: a guess for each melody)")
    parser.add_argument("--idyom", metavar="FILE", help="an idyom model of your own, for information content")
    parser.add_argument("--trust-model-phrases", action="store_true", help="accept phrases that a model marked")
    add_inputs(parser, "*")


def _listing(names: tuple[str, ...]) -> list[str]:
    rows = [(f.name, f.group, " ".join(f.values or ["number"]), f.wording) for f in map(FEATURES.__getitem__, names)]
    subsets = ", ".join(f"{name} ({len(members)})" for name, members in SUBSETS.items())
    return [table([("feature", "group", "values", "meaning"), *rows]), f"Subsets: {subsets}"]


def run(args: argparse.Namespace, console: Console) -> None:
    tabulator = Tabulator(args.features, args.paper_rows, args.language, args.idyom, args.trust_model_phrases)
    if args.list:
        console.blocks(_listing(tabulator.names))
        return
    if not args.paths:
        raise BreathmarkError("give the files or folders to read, or --list")
    batch = Batch(args.paths, **batch_options(args, console))
    if args.output:
        tabulator.write(batch, args.output, args.to)
    elif args.to == "parquet":
        raise BreathmarkError("Parquet cannot be printed: name a file with -o")
    else:
        console.data(tabulator.texts(batch, args.to or "csv"))
    if remark := tabulator.summary.about_lyrics:
        console.remark(remark)
    console.finish(batch)

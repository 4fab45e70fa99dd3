"""Letter the sections and phrases of each melody (A B A' C), and name their imitations and their form.

A melody's own phrases are used if it has any, and the model's otherwise. A prime marks a changed version.
"""

import argparse
from collections.abc import Iterable, Iterator
from operator import attrgetter
from typing import get_args

from breathmark.cli.console import Console
from breathmark.cli.options import Options, add_force, add_inputs, add_output_forms, add_phrasing
from breathmark.commands.form import Method, form
from breathmark.patterns.form.census import Census
from breathmark.patterns.form.result import CSV_COLUMNS

EXAMPLE = "breathmark form reels.abc"
_FORMS_SHOWN = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_output_forms(parser, "a melody a line", "a phrase a row")
    parser.add_argument("--count", action="store_true", help="print only how often each form occurs")
    parser.add_argument("--method", choices=get_args(Method), help="apriori groups phrases by their sets of notes")
    parser.add_argument("--support", type=int, metavar="N", help="phrases that make a set frequent (default: 2)")
    parser.add_argument("--event-log", metavar="FILE", help="also write a .csv or .xes log for process mining")
    add_force(parser)
    add_phrasing(parser, keep_marks=False)
    add_inputs(parser)


def run(options: Options, console: Console) -> None:
    census, played = Census(), attrgetter("played.letters")

    def counting(results: Iterable[tuple[str, tuple[str, ...]]]) -> Iterator[str]:
        for text, letters in results:
            census.add(letters)
            yield text
        if census.total > 1:
            yield census.describe(_FORMS_SHOWN)

    if options.pop("count", False):
        census = Census(form.stream(**options).map(played))
        if census.total:
            console.show(census.to_records() if console.shape == "json" else [census], Census.COLUMNS, record=dict)
    elif console.shape == "text":
        console.show(form.stream(**options).through(played, counting))
    else:
        console.show(form.stream(**options), CSV_COLUMNS)

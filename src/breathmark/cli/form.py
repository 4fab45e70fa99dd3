"""Letter the phrases of each melody (A B A' C) and name the imitations between them.

A melody's own phrases are used if it has any, and the model's otherwise. A prime marks a changed version.
"""

import argparse
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from typing import get_args

from breathmark.batch import Batch
from breathmark.cli.console import Console
from breathmark.cli.options import add_inputs, add_output_forms, add_phrasing, batch_options, phrase_options
from breathmark.commands.form import FormFinder, Method
from breathmark.formats.jsonl import json_line
from breathmark.output import refuse_overwriting
from breathmark.patterns.form import Form
from breathmark.patterns.form.apriori import SUPPORT
from breathmark.patterns.form.census import Census
from breathmark.patterns.form.eventlog import Case, case_of, event_log

EXAMPLE = "breathmark form reels.abc"
_FORMS_SHOWN = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_output_forms(parser, "a melody a line")
    parser.add_argument("--count", action="store_true", help="print only how often each form occurs")
    parser.add_argument(
        "--method", choices=get_args(Method), default="imitation", help="apriori groups phrases by their sets of notes"
    )
    parser.add_argument(
        "--support", type=int, default=SUPPORT, metavar="N", help="phrases that make a set frequent (default: 2)"
    )
    parser.add_argument("--event-log", metavar="FILE", help="also write a .csv or .xes log for process mining")
    add_phrasing(parser, keep_marks=False)
    add_inputs(parser)


def _json(form: Form) -> str:
    return json_line(form.to_record())


def _digest(render: Callable[[Form], str] | None, logged: bool, form: Form) -> tuple[str, tuple[str, ...], Case | None]:
    return render(form) if render else "", form.played.letters, case_of(form) if logged else None


def run(args: argparse.Namespace, console: Console) -> None:
    finder = FormFinder(args.method, args.support, **phrase_options(args))
    batch = Batch(args.paths, **batch_options(args, console))
    render = None if args.count else _json if args.json else str
    census = Census()

    def texts() -> Iterator[str]:
        with ExitStack() as stack:
            if args.event_log:
                refuse_overwriting(args.event_log, batch.paths)
            add = None
            for text, letters, case in batch.map(finder, partial(_digest, render, bool(args.event_log))):
                if case:
                    add = add or stack.enter_context(event_log(args.event_log))
                    add(case)
                if args.count or not args.json:
                    census.add(letters)
                if text:
                    yield text
        if args.json:
            yield from map(json_line, census.to_records())
        elif census.total > (0 if args.count else 1):
            yield census.describe(None if args.count else _FORMS_SHOWN)

    (console.data if args.json else console.blocks)(texts())
    console.finish(batch)

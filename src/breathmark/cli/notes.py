"""Show each melody as it is read, with the file's own phrase marks.

A note is shown as name:length in quarter notes, and } closes a phrase.
"""

import argparse

from breathmark.batch import Batch
from breathmark.cli.console import Console
from breathmark.cli.options import add_inputs, add_output_forms, batch_options
from breathmark.formats.jsonl import json_line, to_record
from breathmark.music.melody import Melody

EXAMPLE = "breathmark notes hymn.musicxml --part alto"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_output_forms(parser, "a melody a line")
    add_inputs(parser)


def _json(melody: Melody) -> str:
    return json_line(to_record(melody))


def run(args: argparse.Namespace, console: Console) -> None:
    batch = Batch(args.paths, **batch_options(args, console))
    if args.json:
        console.data(batch.map(then=_json))
    else:
        console.blocks(batch.map(then=str))
    console.finish(batch)

"""Show each melody as it is read, with the file's own phrase marks.

A note is shown as name:length in quarter notes, and } closes a phrase.
"""

import argparse

from breathmark.cli.console import Console
from breathmark.cli.options import Options, add_inputs, add_output_forms
from breathmark.commands.notes import CSV_COLUMNS, csv_rows, notes
from breathmark.formats.jsonl import to_record

EXAMPLE = "breathmark notes hymn.musicxml --part alto"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_output_forms(parser, "a melody a line", "a note a row")
    add_inputs(parser)


def run(options: Options, console: Console) -> None:
    console.show(notes.stream(**options), CSV_COLUMNS, record=to_record, rows=csv_rows)

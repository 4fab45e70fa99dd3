"""Breaking the lines of EsAC melodies at their phrase ends."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from breathmark.formats.esac.barring import find_barlines
from breathmark.formats.esac.book import Record
from breathmark.formats.esac.code import INDENT
from breathmark.formats.esac.reader import Book, Tune
from breathmark.formats.marks import Marks, melodies_in
from breathmark.formats.source import ReadOptions, Source
from breathmark.formats.text import Edit
from breathmark.music.melody import Melody
from breathmark.music.provenance import noted_part, write_note

# The spaces that say what stands at a line break: a barline, none, or whatever the lengths imply.
_EXTRA_INDENT = {True: "  ", False: " ", None: ""}
_OLD_NOTE = re.compile(r"breathmark \S+: phrases of part \S+ from (?:model [\w.-]+|the \w+)")
_END_SIGN = re.compile(r"[ \t>]+")


def _line_starts(tune: Tune, phrase_ends: Sequence[int]) -> set[int]:
    """The events that start a line. A line that already ends a phrase stays as it is.

    Rests stay with the phrase before them, except those that share a bar with the next phrase alone.
    """
    events = tune.events
    barlines = set(tune.barlines)
    ends = set(phrase_ends)
    notes = [index for index, event in enumerate(events) if event.pitch]
    starts = {index for index, event in enumerate(events) if event.new_line and not notes[0] < index <= notes[-1]}
    for note, (index, following) in enumerate(pairwise(notes)):
        if note in ends:
            between = range(index + 1, following + 1)
            kept = [i for i in between if events[i].new_line]
            at_barline = [i for i in between if events[i].time in barlines and not events[i].prolongs]
            starts.update(kept or at_barline[-1:] or [following])
    return starts


def _said_at_breaks(tune: Tune, starts: set[int]) -> dict[int, bool | None]:
    """What each line's indent must say for the bars to be read as before. Books say nothing, so least is best."""
    barlines = set(tune.barlines)
    barred = [event.time in barlines for event in tune.events]
    least = {i: tune.events[i].barline if tune.events[i].new_line else None for i in starts - {0}}
    for said in (least, {i: barred[i] or least[i] for i in least}):
        events = [
            event._replace(barline=said.get(i, barred[i])) if i in said or event.new_line else event
            for i, event in enumerate(tune.events)
        ]
        if find_barlines(events, tune.key) == tune.barlines:
            return said
    return {i: barred[i] for i in least}


def _melody_edits(book: Book, record: Record, melody: Melody, line_end: str) -> Iterator[Edit]:
    tune = book.tune(record)
    barlines = set(tune.barlines)
    said = _said_at_breaks(tune, _line_starts(tune, melody.phrase_ends or ()))
    indent = record.melody[0].margin + " " * INDENT
    text = book.decoded.text
    for index, event in enumerate(tune.events[1:], 1):
        if index not in said:
            if event.new_line:
                yield Edit(event.gap, event.start, "  " if event.time in barlines else "")
        elif event.new_line and event.barline is said[index] is not None:
            continue
        elif not event.new_line:
            yield Edit(event.gap, event.start, line_end + indent + _EXTRA_INDENT[said[index]])
        else:
            before = text[event.gap : event.start].rstrip(" \t\xa0")
            usual = "" if before.endswith("[") else indent
            # One stray space means nothing until the record carries our note.
            if said[index] is not None or text[event.gap : event.start] == f"{before}{usual} ":
                yield Edit(event.gap + len(before), event.start, usual + _EXTRA_INDENT[said[index]])


def _note_edit(book: Book, record: Record, melody: Melody, line_end: str, remark: str) -> Edit:
    note = write_note(melody)
    for field in record.notes:
        if noted_part(field.value) and (old := _OLD_NOTE.search(field.value)):
            return Edit(field.value_start + old.start(), field.value_start + old.end(), note)
    last = record.melody[-1]
    end_sign = _END_SIGN.match(book.decoded.text, last.end)
    at = end_sign.end() if end_sign else last.end
    return Edit(at, at, f"{line_end}{last.margin}{remark}[{note}]")


def mark(source: Source, marks: Marks, options: ReadOptions) -> bytes:
    book = Book(source, options)
    line_end = book.decoded.line_end
    remark = "CMT" if any("CMT" in record.fields for record in book.records) else "BEM"
    edits: list[Edit] = []
    for melody in melodies_in(marks):
        record = book.records[melody.piece]
        edits += _melody_edits(book, record, melody, line_end)
        edits.append(_note_edit(book, record, melody, line_end, remark))
    return book.decoded.splice(edits)

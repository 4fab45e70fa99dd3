"""From the records of an EsAC book to scores. Each line of a melody is a phrase."""

from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from breathmark.errors import NotAScoreError, ReadError
from breathmark.formats.esac.barring import find_barlines, find_meters
from breathmark.formats.esac.book import Record, split_records
from breathmark.formats.esac.code import Event, KeyField, parse_key_field, parse_melody
from breathmark.formats.source import ReadOptions, Source
from breathmark.formats.text import decode
from breathmark.music.melody import Key, Place
from breathmark.music.provenance import noted_part
from breathmark.music.score import PHRASE_END, TIE, Note, Part, Score, Time, Timeline, Voice


class Tune(NamedTuple):
    key: KeyField
    events: list[Event]
    barlines: list[Time]


class Book:
    def __init__(self, source: Source, options: ReadOptions) -> None:
        self.decoded = decode(source.data, options.encoding, usual="cp437")
        self.records = split_records(self.decoded.text)
        self.line_starts = self.decoded.line_starts()
        if not self.records:
            raise NotAScoreError("this is not EsAC: there is no KEY[…] or MEL[…] field")

    def place(self, offset: int) -> Place:
        line = bisect_right(self.line_starts, offset)
        return line, offset - self.line_starts[line - 1] + 1

    def line(self, offset: int) -> str:
        return f"line {self.place(offset)[0]}"

    def tune(self, record: Record) -> Tune:
        for name in ("KEY", "MEL"):
            if name not in record.fields:
                raise ReadError(f"the record has no {name} field", self.line(record.start))
        annotated = any(noted_part(note.value) for note in record.notes)
        key = parse_key_field(record.value("KEY"), self.line(record.fields["KEY"].start))
        events = parse_melody(self.decoded.text, record.melody, key, annotated, self.line)
        if not events:
            raise ReadError("the MEL field is empty", self.line(record.melody[0].start))
        return Tune(key, events, find_barlines(events, key))

    def score(self, record: Record) -> Score:
        key, events, barlines = self.tune(record)
        end = events[-1].time + events[-1].length
        timeline = Timeline(
            barlines=[(time, None) for time in barlines],
            meters=find_meters(barlines, end, key),
            keys=[(0, Key(0, None, key.tonic))],
            end=end,
        )
        title = record.value("CUT").strip().splitlines()
        return Score(
            [Part(voices=[Voice(self._notes(events))], timeline=timeline)],
            title=title[0].strip() if title else None,
            id=key.id,
            place=self.line(record.start),
            comments=[note.value for note in record.notes],
        )

    def _notes(self, events: list[Event]) -> list[Note]:
        notes: list[Note] = []
        pitch = None
        for event in events:
            if event.new_line and notes:
                notes[-1].marks |= PHRASE_END
            if not event.prolongs:
                pitch = event.pitch
            elif pitch:
                notes[-1].marks |= TIE
            if pitch:
                notes.append(Note(event.time, event.length, *pitch, self.place(event.start)))
        if notes:
            notes[-1].marks |= PHRASE_END
        return notes


def parse(source: Source, options: ReadOptions) -> Iterator[Score | ReadError]:
    book = Book(source, options)
    for record in book.records:
        try:
            yield book.score(record)
        except ReadError as error:
            yield error

"""Phrases into kern, as ``{`` on a phrase's first note and ``}`` on its last, and labels as layout commands."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence

from breathmark.formats.kern.book import Line, split_tunes
from breathmark.formats.kern.reader import Tune
from breathmark.formats.labels import Caption, Text
from breathmark.formats.marks import Marks, PieceMarks
from breathmark.formats.source import ReadOptions, Source
from breathmark.formats.text import Decoded, Edit, decode
from breathmark.music.melody import Melody, Place
from breathmark.music.provenance import renewed, subject_of

_BRACES = re.compile(r"&*[{}]")
_TEXT = re.compile(r"!LO:TX:[ab]:t=(.*)")
_FIELD = re.compile(r"[^\t \x1a\ufeff](?:[^\t]*[^\t \x1a])?| +(?=\t)")


def _braces_by_head(lines: list[Line]) -> dict[Place, list[Place]]:
    """For each head, the tokens with braces in its voice. A tune that has none is not read."""
    if not any("{" in line or "}" in line for _, line in lines):
        return {}
    tune = Tune(lines)
    voices = [voice.notes for part in tune.read() for voice in part.voices]
    return {note.place: tune.braces[id(notes)] for notes in voices for note in notes}


def _columns(line: str) -> Iterator[tuple[int, re.Match[str]]]:
    """The fields of a line as it is typed, numbered from 1."""
    return enumerate(_FIELD.finditer(line, len(line) - len(line.lstrip(" \t"))), 1)


def _token_edits(line: str, start: int, braces: dict[int, str]) -> Iterator[Edit]:
    """Give each of these columns just these braces."""
    for column, field in _columns(line):
        if column in braces:
            bare = _BRACES.sub("", field[0]).strip() or "."
            token = "{" * ("{" in braces[column]) + bare + "}" * ("}" in braces[column])
            yield Edit(start + field.start(), start + field.end(), token)


def _label_line(line: str, column: int, label: Caption) -> str:
    """A line of comments to stand before ``line``, with a layout command for text in one column."""
    command = f"!LO:TX:{'b' if label.below else 'a'}:t={label.text.replace('&', '&amp;').replace(':', '&colon;')}"
    return "\t".join(command if number == column else "!" for number, _ in _columns(line))


class _Marker:
    """The edits to one file."""

    def __init__(self, decoded: Decoded) -> None:
        self.lines, self.starts, self.line_end = decoded.lines(), decoded.line_starts(), decoded.line_end
        self.tunes = [data for data, _ in split_tunes(self.lines)]
        first_lines = [data[0][0] for data in self.tunes]
        self.notes: defaultdict[int, dict[str, int]] = defaultdict(dict)  # by piece and subject, the line's number
        self.labels: defaultdict[int, list[int]] = defaultdict(list)
        for number, line in enumerate(self.lines, 1):
            if "breathmark" in line and line.lstrip().startswith("!!") and (subject := subject_of(line)):
                self.notes[max(bisect_right(first_lines, number) - 1, 0)][subject] = number
            elif "!LO:TX:" in line:
                self.labels[max(bisect_right(first_lines, number) - 1, 0)].append(number)

    def _end_of(self, number: int) -> int:
        return self.starts[number - 1] + len(self.lines[number - 1].rstrip("\x1a"))

    def brace_edits(self, piece: int, melodies: Sequence[Melody]) -> Iterator[Edit]:
        older = _braces_by_head(self.tunes[piece]) if melodies else {}
        braces: defaultdict[int, dict[int, str]] = defaultdict(dict)
        for melody in melodies:
            assert melody.place is not None
            for number, column in older.get(melody.place[0][:2], ()):
                braces[number][column] = ""
            for first, last in melody.spans if melody.phrase_ends else ():
                for (number, column), brace in (melody.place[first][:2], "{"), (melody.place[last][2:], "}"):
                    braces[number][column] = braces[number].get(column, "") + brace
        for number, columns in braces.items():
            yield from _token_edits(self.lines[number - 1], self.starts[number - 1], columns)

    def texts(self, piece: int, marks: PieceMarks) -> Iterator[tuple[Place, Text]]:
        """The layout commands that may be labels, by line and column, each at the head of the next line of notes."""
        for number in self.labels[piece]:
            following = range(number + 1, len(self.lines) + 1)
            notes = next((later for later in following if self.lines[later - 1].lstrip()[:1] not in "!*="), 0)
            for column, field in _columns(self.lines[number - 1]):
                if (text := _TEXT.fullmatch(field[0])) and (notes, column) in marks.heads:
                    yield (
                        (number, column),
                        marks.text_at((notes, column), text[1].replace("&colon;", ":").replace("&amp;", "&")),
                    )

    def label_edits(self, outdated: set[Place], marks: PieceMarks) -> Iterator[Edit]:
        for number in {number for number, _ in outdated}:
            fields = _columns(self.lines[number - 1])
            left = ["!" if (number, column) in outdated else field[0] for column, field in fields]
            line = "" if set(left) == {"!"} else "\t".join(left) + self.line_end
            yield Edit(self.starts[number - 1], self.starts[number], line)
        for label in marks.new_labels:
            number, column = label.place
            start = self.starts[number - 1]
            yield Edit(start, start, _label_line(self.lines[number - 1], column, label) + self.line_end)

    def note_edits(self, piece: int, marks: PieceMarks, on_labels: dict[str, str]) -> Iterator[Edit]:
        """Voices that share their chords share their braces too, so their notes list the ends."""
        chords = any(" " in line for _, line in self.tunes[piece])
        notes = marks.notes(listed=lambda melody: chords and marks.shares_chords(melody.part_number))
        for subject, note in (notes | on_labels).items():
            if number := self.notes[piece].get(subject):
                line = renewed(self.lines[number - 1].rstrip("\x1a"), note)
                yield Edit(self.starts[number - 1], self._end_of(number), line)
            else:
                end = self._end_of(self.tunes[piece][-1][0])
                yield Edit(end, end, f"{self.line_end}!! {note}")


def mark(source: Source, marks: Marks, options: ReadOptions) -> bytes:
    decoded = decode(source.data, options.encoding)
    marker = _Marker(decoded)
    edits: list[Edit] = []
    for piece, own in marks.items():
        outdated, on_labels = own.relabelled(marker.texts(piece, own))
        edits += (
            *marker.brace_edits(piece, own.melodies),
            *marker.label_edits(set(outdated), own),
            *marker.note_edits(piece, own, on_labels),
        )
    return decoded.splice(edits)

"""Phrases into kern, as ``{`` on a phrase's first note and ``}`` on its last, and labels as layout commands."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence

from breathmark.formats.kern.book import split_tunes
from breathmark.formats.kern.reader import Tune
from breathmark.formats.labels import Label, Text
from breathmark.formats.marks import Marks, PieceMarks
from breathmark.formats.source import ReadOptions, Source
from breathmark.formats.text import Decoded, Edit, decode
from breathmark.music.melody import Melody, Place
from breathmark.music.provenance import renewed, subject_of

_BRACES = re.compile(r"&*[{}]")
_TEXT = re.compile(r"!LO:TX:[ab]:t=(.*)")
_FIELD = re.compile(r"[^\t \x1a\ufeff](?:[^\t]*[^\t \x1a])?| +(?=\t)")


class _BraceFinder:
    def __init__(self, lines: list[tuple[int, str]]) -> None:
        self._tune = Tune(lines)
        voices = [voice.notes for part in self._tune.read() for voice in part.voices]
        self._voice_at = {note.place: id(notes) for notes in voices for note in notes}

    def beside(self, place: Place) -> list[Place]:
        """The tokens with braces in the voice that has a note at this place."""
        return self._tune.braces[self._voice_at[place]]


def _token_edits(line: str, start: int, braces: dict[int, str]) -> Iterator[Edit]:
    """Give each of these columns just these braces."""
    for column, field in enumerate(_FIELD.finditer(line, len(line) - len(line.lstrip(" \t"))), 1):
        if column in braces:
            bare = _BRACES.sub("", field[0]).strip() or "."
            token = "{" * ("{" in braces[column]) + bare + "}" * ("}" in braces[column])
            yield Edit(start + field.start(), start + field.end(), token)


def _label_line(line: str, column: int, label: Label) -> str:
    """A line of comments to stand before ``line``, with a layout command for text in one column."""
    command = f"!LO:TX:{'b' if label.below else 'a'}:t={label.text.replace(':', '&colon;')}"
    fields = _FIELD.findall(line, len(line) - len(line.lstrip(" \t")))
    return "\t".join(command if number == column else "!" for number in range(1, len(fields) + 1))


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
            elif "‹" in line and "!LO:TX:" in line:
                self.labels[max(bisect_right(first_lines, number) - 1, 0)].append(number)

    def _end_of(self, number: int) -> int:
        return self.starts[number - 1] + len(self.lines[number - 1].rstrip("\x1a"))

    def brace_edits(self, piece: int, melodies: Sequence[Melody]) -> Iterator[Edit]:
        tune = self.tunes[piece]
        finder = _BraceFinder(tune) if melodies and any("{" in line or "}" in line for _, line in tune) else None
        braces: defaultdict[int, dict[int, str]] = defaultdict(dict)
        for melody in melodies:
            assert melody.place is not None
            for number, column in finder.beside(melody.place[0][:2]) if finder else ():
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
            for column, field in enumerate(_FIELD.findall(self.lines[number - 1].lstrip(" \t")), 1):
                if (text := _TEXT.fullmatch(field)) and (notes, column) in marks.heads:
                    yield (number, column), marks.text_at((notes, column), text[1].replace("&colon;", ":"))

    def label_edits(self, outdated: Sequence[Place], marks: PieceMarks) -> Iterator[Edit]:
        columns = defaultdict(list)
        for number, column in outdated:
            columns[number].append(column)
        for number in columns:
            fields = _FIELD.findall(self.lines[number - 1].lstrip(" \t"))
            left = ["!" if column in columns[number] else field for column, field in enumerate(fields, 1)]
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
        outdated, on_labels = own.relabelled(dict(marker.texts(piece, own)))
        edits += (
            *marker.brace_edits(piece, own.melodies),
            *marker.label_edits(outdated, own),
            *marker.note_edits(piece, own, on_labels),
        )
    return decoded.splice(edits)

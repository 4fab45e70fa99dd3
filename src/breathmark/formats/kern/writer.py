"""Phrases into kern, as ``{`` on a phrase's first note and ``}`` on its last."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence

from breathmark.formats.kern.book import split_tunes
from breathmark.formats.kern.reader import Tune
from breathmark.formats.source import ReadOptions, Source
from breathmark.formats.text import Edit, decode
from breathmark.lines.parts import choose_lines
from breathmark.music.melody import Melody, Place
from breathmark.music.provenance import noted_part, write_note
from breathmark.music.score import Score

_BRACES = re.compile(r"&*[{}]")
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


def _sharing(lines: list[tuple[int, str]]) -> set[str]:
    """The voices that share their chords with another, and so their braces."""
    if not any(" " in line for _, line in lines):
        return set()
    places = {
        line.number: {note.place for note in line.notes} for line in choose_lines(Score(Tune(lines).read()), "all")
    }
    staves = [number for number in places if places[number] & places.get(f"{number}.2", set())]
    return {*staves, *(f"{number}.2" for number in staves)}


def mark(source: Source, melodies: Sequence[Melody], options: ReadOptions) -> bytes:
    decoded = decode(source.data, options.encoding)
    lines, starts = decoded.lines(), decoded.line_starts()
    tunes = [data for data, _ in split_tunes(lines)]
    first_lines = [data[0][0] for data in tunes]
    notes = {
        (max(bisect_right(first_lines, number) - 1, 0), part): number
        for number, line in enumerate(lines, 1)
        if "breathmark" in line and line.lstrip().startswith("!!") and (part := noted_part(line))
    }
    finders = {
        piece: _BraceFinder(tunes[piece])
        for piece in {melody.piece for melody in melodies}
        if any("{" in line or "}" in line for _, line in tunes[piece])
    }
    sharing = {piece: _sharing(tunes[piece]) for piece in {melody.piece for melody in melodies}}
    braces: defaultdict[int, dict[int, str]] = defaultdict(dict)
    edits = []
    for melody in melodies:
        assert melody.place is not None
        old = finders[melody.piece].beside(melody.place[0][:2]) if melody.piece in finders else []
        for number, column in old:
            braces[number][column] = ""
        for first, last in melody.spans:
            for (number, column), brace in (melody.place[first][:2], "{"), (melody.place[last][2:], "}"):
                braces[number][column] = braces[number].get(column, "") + brace

        note = f"!! {write_note(melody, as_breaths=False, listed=melody.part_number in sharing[melody.piece])}"
        if number := notes.get((melody.piece, melody.part_number or ""), 0):
            edits.append(Edit(starts[number - 1], starts[number - 1] + len(lines[number - 1].rstrip("\x1a")), note))
        else:
            number = tunes[melody.piece][-1][0]
            end = starts[number - 1] + len(lines[number - 1].rstrip("\x1a"))
            edits.append(Edit(end, end, decoded.line_end + note))
    for number, columns in braces.items():
        edits += _token_edits(lines[number - 1], starts[number - 1], columns)
    return decoded.splice(edits)

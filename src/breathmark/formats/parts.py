"""Choosing the line: which part and voice of a piece is the melody."""

from dataclasses import replace
from typing import NamedTuple

from breathmark import limits
from breathmark.errors import ReadError
from breathmark.formats.notation import Note, Part, Piece, Timeline


class Line(NamedTuple):
    """A voice that ``--part`` can choose."""

    number: str  # "2" for the top voice of part 2, "2.2" for the next
    name: str
    notes: list[Note]
    timeline: Timeline

    @property
    def sung(self) -> bool:
        return any(note.syllable for note in self.notes)


def _lines_of(part: Part, part_number: int) -> list[Line]:
    lines = []
    for index, voice in enumerate((voice for voice in part.voices if voice.notes), 1):
        number = str(part_number) if index == 1 else f"{part_number}.{index}"
        name = part.name and (part.name if index == 1 else f"{part.name}, voice {index}")
        lines.append(Line(number, voice.name or name or number, voice.notes, part.timeline))
    return lines


def _with_borrowed_words(line: Line, lines: list[Line]) -> Line:
    """A wordless voice sings the words of its own part, or else of the top sung one, where onsets agree."""
    lenders = [other for other in lines if other.sung]
    if not lenders or line.sung:
        return line
    lender = next((other for other in lenders if other.timeline is line.timeline), lenders[0])
    words = {note.onset: note for note in lender.notes if note.syllable}
    notes = [
        replace(note, syllable=sung.syllable, word_end=sung.word_end) if (sung := words.get(note.onset)) else note
        for note in line.notes
    ]
    return line._replace(notes=notes)


def _named(lines: list[Line], wanted: str) -> Line:
    name = wanted.strip().casefold()
    found = (
        [line for line in lines if line.number == name.removesuffix(".1")]
        or [line for line in lines if line.name.casefold() == name]
        or [line for line in lines if name in line.name.casefold()]
    )
    if not found:
        known = "; ".join(line.number if line.name == line.number else f"{line.number} {line.name}" for line in lines)
        raise ReadError(f"there is no part {wanted!r} (the parts are: {known})")
    return found[0]


def choose_lines(piece: Piece, wanted: str | None) -> list[Line]:
    """The lines that ``--part`` asks for; by default the top one with lyrics, else the top one."""
    lines = [line for number, part in enumerate(piece.parts, 1) for line in _lines_of(part, number)]
    if not lines:
        raise ReadError("the score has no notes")
    limits.check(len(lines), limits.VOICES, "voices in a piece")
    if wanted is not None:
        chosen = lines if wanted.casefold() == "all" else [_named(lines, wanted)]
    elif len(lines) == 1:
        return lines
    elif piece.melody_part is not None:
        chosen = [_named(lines, str(piece.melody_part + 1))]
    else:
        sung = next((line for line in lines if line.sung), lines[0])
        chosen = [next(line for line in lines if line.timeline is sung.timeline)]
    return [_with_borrowed_words(line, lines) for line in chosen]

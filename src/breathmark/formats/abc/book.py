"""Finding the tunes of an ABC file, and telling their music from the text around it."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from breathmark.formats.abc.prose import BARLINE, has_notes, is_prose, plain_notes, starts_with_field
from breathmark.formats.directions import jump_named

MUSIC = ""
WORDS = " "

_BLANK = " \t\xa0\x0c\x1a\ufeff"
# "A:|" is a note before a repeat sign.
_FIELD = re.compile(r"(?![A-Ga-gxzZ]:[|:\]])([A-Za-z+]):((?:[^%\\]|\\.?)*+)")
# What a file header can set for every tune. The last of each holds.
_SETTING = re.compile(r"[LM]:|U:[H-Wh-w~]|I:(?:score|staves|propagate-accidentals)")
_FEW_NOTES = 3


class Line(NamedTuple):
    number: int
    name: str  # a field's letter (I for a %% directive too), MUSIC, or WORDS between lines of music
    text: str  # a field's value, or the whole line of music


@dataclass
class TuneText:
    """A tune's lines, after those of the file header."""

    first_line: int
    lines: list[Line] = field(default_factory=list)
    comments: dict[int, str] = field(default_factory=dict)  # those that may be annotate's notes, by line
    key_line: int | None = None  # the K: field that ends the header
    barred: bool = False
    has_music: bool = False
    stray_line: int | None = None  # the first music after the blank line that ended it


class _Book:
    def __init__(self) -> None:
        self.header = self.tune = TuneText(1)
        self.tunes: list[TuneText] = []
        self.after_gap = False  # a blank line has passed since the last music
        self.ended = False
        self.continued: list[str] = []  # further text of the last field

    def add_field(self, number: int, name: str, value: str) -> None:
        if name == "X" or (name == "T" and self.after_gap and self.tune.has_music):
            self.close_field()
            self.tune = TuneText(number)
            self.tunes.append(self.tune)
            self.after_gap = self.ended = False
        if self.ended:
            return
        if self.tune.lines and (name == "+" or (name == "w" and self._words_go_on())):
            self.continued.append(value)
            return
        self.close_field()
        self.tune.lines.append(Line(number, name, value))
        if name == "K" and self.tune.key_line is None:
            self.tune.key_line = number

    def add_other(self, number: int, line: str) -> None:
        tune = self.tune
        if self.ended:
            self._leave_out(number, line)
            return
        barred = bool(BARLINE.search(line))
        prose = is_prose(line)
        if prose and self._words_go_on():
            self.continued.append(line.partition("%")[0].strip())
        elif tune.key_line is None and (prose or not barred):
            pass  # such as an old H: field of several lines
        elif prose or (self.after_gap and not barred and not self._may_be_music(line)):
            self.ended = self.after_gap and tune.has_music
            if self.ended:
                self._leave_out(number, line)
            elif jump_named(line):
                self.close_field()
                tune.lines.append(Line(number, WORDS, line))
        else:
            self.close_field()
            tune.lines.append(Line(number, MUSIC, line))
            tune.has_music = True
            tune.barred |= barred
            self.after_gap = False

    def _may_be_music(self, line: str) -> bool:
        """Whether a line without barlines, after a blank one, still belongs to the tune."""
        return starts_with_field(line) or (not self.tune.barred and plain_notes(line) > 0)

    def _leave_out(self, number: int, line: str) -> None:
        if not self.tune.stray_line and not is_prose(line):
            notes = plain_notes(line) > _FEW_NOTES or (BARLINE.search(line) and has_notes(line))
            self.tune.stray_line = number if notes else None

    def _words_go_on(self) -> bool:
        last = self.tune.lines[-1] if self.tune.lines else None
        return last is not None and last.name == "w" and (self.continued or [last.text])[-1].endswith("\\")

    def close_field(self) -> None:
        if self.continued and (last := self.tune.lines[-1]).name != MUSIC:
            pieces = [piece.removesuffix("\\") for piece in (last.text, *self.continued)]
            self.tune.lines[-1] = last._replace(text=" ".join(pieces))
        self.continued = []


def split_tunes(lines: list[str]) -> tuple[list[Line], list[TuneText]]:
    """The file header and the tunes. A blank line ends a tune unless more music follows it."""
    book = _Book()
    in_block = False
    for number, line in enumerate(lines, 1):
        text = line.strip(_BLANK)
        if in_block and not text.startswith("X:"):
            in_block = not text.startswith("%%end")
            continue
        in_block = text.startswith("%%begin")
        if not text:
            book.after_gap = True
        elif text.startswith("%%"):
            book.add_field(number, "I", text[2:].partition("%")[0].strip())
        elif text[0] == "%":
            if "breathmark" in text:
                book.tune.comments[number] = text
        elif match := _FIELD.match(text):
            book.add_field(number, match[1], match[2].strip())
        else:
            book.add_other(number, line.rstrip(_BLANK))
    book.close_field()
    if book.header.has_music and (book.header.key_line or not book.tunes):  # a first tune without X:
        return [], [book.header, *book.tunes]
    settings = {match[0]: line for line in book.header.lines if (match := _SETTING.match(f"{line.name}:{line.text}"))}
    return list(settings.values()), book.tunes

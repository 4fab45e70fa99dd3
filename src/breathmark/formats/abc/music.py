"""Reading a line of ABC music, symbol by symbol."""

import re
from collections.abc import Callable
from typing import NamedTuple

from breathmark.errors import ReadError
from breathmark.formats.abc.tokens import (
    DECORATIONS,
    JUMP_LETTERS,
    TIES,
    TOKEN,
    WrittenNote,
    parse_length,
    parse_note,
    unknown_symbol,
)
from breathmark.formats.abc.voice import VoiceReader
from breathmark.formats.directions import Direction, is_direction
from breathmark.formats.signatures import passes_of
from breathmark.music.melody import Place
from breathmark.music.score import BREATH


class Span(NamedTuple):
    """Characters of a line, counted from 0 with the end left out."""

    line: int
    start: int
    end: int


class MusicReader:
    """Sends notes and signs to the current voice, and keeps what a writer must know of where they stand."""

    def __init__(self, current_voice: Callable[[], VoiceReader], set_field: Callable[[str, str], None]) -> None:
        self.current_voice = current_voice
        self.set_field = set_field
        self.symbols = dict(DECORATIONS)
        self.letters = dict(JUMP_LETTERS)  # the names of the decorations that single letters stand for
        self.directions: list[Direction] = []
        self.breaths: dict[Place, list[Span]] = {}  # by the head that they mark
        self.chord_starts: dict[Place, Place] = {}
        self.line_breaks: list[Span] = []  # each lone !
        self.continued = False
        self._marks = 0
        self._breaths: list[Span] = []
        self._waiting: list[Direction] = []  # until it is known whether a note follows them

    def read(self, text: str, line: int) -> None:
        voice = self.current_voice()
        line_start = voice.line_start if self.continued else len(voice.slots)
        if not self.continued:
            voice.start_line()
        self.continued = False
        for match in TOKEN.finditer(text):
            kind = match.lastgroup or ""
            token = match[kind]
            if kind == "note":
                note = parse_note(token)
                voice.add_chord([(note, (line, match.start(kind) + 1), 0)], *note.length)
                if self._marks:
                    self._attach_marks(voice)
            elif kind in ("bar", "passes"):
                self._attach_marks(voice)
                self._place_jumps(voice)
                voice.barline(match["bar"])
                if kind == "passes":
                    voice.start_ending(passes_of(token))
            elif kind == "layout":
                self.continued |= token == "\\"
                if token[:1] == "y":
                    self._attach_marks(voice)
            elif kind == "decoration":
                self._marks |= self._decoration(match, line, self._breaths)
                voice.slash_next |= token == "!style=rhythm!"
                self._note_words(voice, self.letters.get(token, token))
            elif kind == "annotation" or kind == "words":
                self._note_words(voice, token)
            elif kind == "slur":
                voice.slur(opening=token != ")")
            elif kind == "field":
                self._place_jumps(voice)
                self._end_line(voice, line_start)
                self.set_field(token[0], token[2:].strip())
                if voice is not self.current_voice():
                    voice = self.current_voice()
                    line_start = len(voice.slots)
            elif kind == "chord":
                self._chord(voice, match, line)
            elif kind == "line_break":
                self.line_breaks.append(Span(line, *match.span(kind)))
            elif kind == "unknown":
                raise unknown_symbol(token, match.end())
            else:
                self._rhythm(voice, kind, token)
        self._place_jumps(voice)
        self._end_line(voice, line_start)

    def finish(self) -> None:
        self._attach_marks(self.current_voice())

    def take_words(self, text: str, *, is_mark: bool) -> None:
        """Take a direction that stands between lines of music."""
        self.directions.append(Direction(self.current_voice().layer.time, text, trailing=True, is_mark=is_mark))

    def _note_words(self, voice: VoiceReader, words: str) -> None:
        if is_direction(words):
            self._waiting.append(Direction(voice.layer.time, words.strip('"').lstrip("^_<>@")))

    def _place_jumps(self, voice: VoiceReader) -> None:
        if self._waiting:
            self.directions += [each._replace(trailing=each.time == voice.layer.time) for each in self._waiting]
            self._waiting = []

    @staticmethod
    def _end_line(voice: VoiceReader, line_start: int) -> None:
        if len(voice.slots) > line_start:
            voice.line_start = line_start

    def _rhythm(self, voice: VoiceReader, kind: str, token: str) -> None:
        if kind == "tie":
            voice.tie(TIES[token])
        elif kind == "broken":
            voice.break_rhythm(token)
        elif kind == "tuplet":
            voice.start_tuplet(token)
        elif kind == "rest":
            self._attach_marks(voice)
            voice.add_rest(*parse_length(token[1:]), printed=token[0] == "z")
        elif kind == "bar_rests":
            self._attach_marks(voice)
            voice.rest_for_bars(int(token[1:] or 1))
        elif kind == "overlay":
            voice.overlay(token)
        elif kind == "grace":
            for match in TOKEN.finditer(token):
                if match.lastgroup == "note":
                    voice.alter_of(parse_note(match["note"]))  # its accidental holds for the bar
        else:
            voice.start_ending(passes_of(token) if kind == "ending" else ())

    def _decoration(self, match: re.Match[str], line: int, breaths: list[Span]) -> int:
        marks = self.symbols.get(match["decoration"].strip("!+"), 0)
        if marks & BREATH:
            breaths.append(Span(line, *match.span("decoration")))
        return marks

    def _attach_marks(self, voice: VoiceReader) -> None:
        """Give waiting decorations to the last note read. One on a rest or a barline falls on the note before."""
        if not self._marks:
            return
        heads = voice.layer.heads or voice.layer.notes[-1:]
        for head in heads:
            head.marks |= self._marks
            if self._breaths:
                self.breaths.setdefault(head.place, []).extend(self._breaths)
        self._marks, self._breaths = 0, []

    def _chord(self, voice: VoiceReader, chord: re.Match[str], line: int) -> None:
        """A chord lasts as long as its first note."""
        text, (start, end) = chord.string, chord.span("chord")
        close = text.rindex("]" if text[start] == "[" else "+", start, end)
        heads: list[tuple[WrittenNote, Place, int]] = []
        rest = None
        marks = 0
        breaths: list[Span] = []
        for match in TOKEN.finditer(text, start + 1, close):
            if match.lastgroup == "note":
                place = (line, match.start("note") + 1)
                heads.append((parse_note(match["note"]), place, marks))
                self.chord_starts[place] = (line, start + 1)
                if breaths:
                    self.breaths[place] = breaths
                marks, breaths = 0, []
            elif match.lastgroup == "tie" and heads:
                heads[-1] = (*heads[-1][:2], heads[-1][2] | TIES[match["tie"]])
            elif match.lastgroup == "decoration":
                marks |= self._decoration(match, line, breaths)
            elif match.lastgroup == "rest":
                rest = parse_length(match["rest"][1:])
            elif match.lastgroup == "unknown":
                raise unknown_symbol(match["unknown"], match.end())
        length = heads[0][0].length if heads else rest
        if length is None:
            raise ReadError(f"the chord at column {start + 1} has no notes")
        top, bottom = parse_length(text[close + 1 : end])
        if heads:
            voice.add_chord(heads, top * length[0], bottom * length[1])
        else:
            voice.add_rest(top * length[0], bottom * length[1], printed=True)
        self._attach_marks(voice)

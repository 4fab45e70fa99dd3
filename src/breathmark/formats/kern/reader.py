"""Following the spines of a kern file."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from breathmark import limits
from breathmark.display import counted
from breathmark.errors import NotAScoreError, ReadError
from breathmark.formats.directions import Direction, add_directions, is_direction
from breathmark.formats.kern.book import Line, split_tunes
from breathmark.formats.kern.staff import Staff, set_context
from breathmark.formats.kern.tokens import (
    Extras,
    direction_in,
    looks_like_event,
    parse_barline,
    parse_event,
    parse_syllable,
)
from breathmark.formats.slurs import Slurs
from breathmark.formats.source import ReadOptions, Source
from breathmark.formats.text import decode
from breathmark.music.melody import Place
from breathmark.music.score import BREATH, TIE, Note, Part, Score, Time, Voice
from breathmark.music.voices import drop_playback, mark_barline

_NEARBY_LINES = 20
_STRUCTURAL = frozenset("*-v^+xS")  # the second characters of interpretations that may rearrange spines


@dataclass(slots=True)
class _Spine:
    staff: Staff | None = None  # for notes
    sings_for: Staff | None = None  # for words
    verse: int = 0
    notes: list[Note] = field(default_factory=list)
    time: Time = 0
    ossia: bool = False
    slurs: Slurs = field(default_factory=Slurs)
    layout: str = ""  # a comment on its next note


def fields_of(line: str) -> list[str]:
    """A line's tokens. Doubled tabs only align columns."""
    return [token for token in line.split("\t") if token] if "\t" in line else [line]


class Tune:
    """Reads one tune, and keeps for a writer where the braces of each voice stand, on rests and grace notes too."""

    def __init__(self, lines: list[Line], break_signs: str = "") -> None:
        self.braces: defaultdict[int, list[Place]] = defaultdict(list)  # by the id of the voice's notes
        self._lines = lines
        self._break_signs = break_signs
        self._spines = [_Spine() for _ in fields_of(lines[0][1])]
        self._staves: list[Staff] = []
        self._directions: list[Direction] = []
        self._plain = not break_signs  # a token then means the same wherever it stands

    def read(self) -> list[Part]:
        self._follow_spines()
        for spine in self._spines:
            self._close(spine)
        if not self._staves:
            raise NotAScoreError("there is no **kern spine", f"line {self._lines[0][0]}")
        parts = [staff.part for staff in reversed(self._staves)]
        for part in parts:
            drop_playback(part.voices)
        add_directions(parts, self._directions)
        return parts

    def _follow_spines(self) -> None:
        spines, width, plain, number = self._spines, len(self._spines), self._plain, 0
        try:
            for number, line in self._lines:
                if width == 1 and "\t" not in line:
                    tokens = [line]
                elif len(tokens := line.split("\t")) != width or "\t\t" in line:
                    tokens = self._checked_fields(line)
                if line[0] in "=*!":
                    if line[0] == "=":
                        self._barline(tokens, number)
                        continue
                    if line[0] == "*":
                        self._interpret(tokens)
                    else:
                        self._comment(tokens, number)
                    spines, width, plain = self._spines, len(self._spines), self._plain
                    continue
                column = 0
                for token in tokens:
                    spine = spines[column]
                    column += 1
                    if token == ".":
                        continue
                    if spine.staff is None:
                        self._sing(spine, token, number)
                        continue
                    duration, heads, extras = parse_event(token)
                    for length, pitch, spelling, marks in heads:
                        spine.notes.append(Note(spine.time, length, pitch, spelling, (number, column), marks))
                    spine.time += duration
                    if not plain:
                        self._apply_context(spine, spine.staff, token, len(heads))
                    if extras:
                        self._apply_extras(spine, extras, (number, column))
        except ReadError as error:
            raise ReadError(error.cause, f"line {number}") from None

    def _checked_fields(self, line: str) -> list[str]:
        tokens, width = fields_of(line), len(self._spines)
        if len(tokens) == width or line[0] == "!":
            return tokens
        if not width:
            raise ReadError("there is more data after the spines have ended")
        # Typists leave out the last cells where there are no words. No note is lost, unless one has slipped left.
        unpitched = [spine.staff is None for spine in self._spines]
        slipped = any(looks_like_event(token) for token, words in zip(tokens, unpitched) if words)
        if len(tokens) < width and all(unpitched[len(tokens) :]) and not slipped and not line.startswith("**"):
            return tokens + ["*" if line[0] == "*" else "."] * (width - len(tokens))
        raise ReadError(f"{counted(len(tokens), 'field')} where {width} {'is' if width == 1 else 'are'} expected")

    @staticmethod
    def _sing(spine: _Spine, token: str, line: int) -> None:
        if spine.sings_for and (syllable := parse_syllable(token)):
            for voice in spine.sings_for.part.voices:
                if voice.notes and (note := voice.notes[-1]).place[0] == line:
                    note.sing(spine.verse, syllable)

    def _apply_context(self, spine: _Spine, staff: Staff, token: str, added: int) -> None:
        """Change a token's notes as the file's own signs, its note heads and a layout comment say."""
        notes, first = spine.notes, len(spine.notes) - added
        if staff.slashes or "head=slash" in spine.layout:
            del notes[first:]
        elif ":lv" in spine.layout:
            for note in notes[first:]:
                note.marks &= ~TIE
        if notes and any(sign in token for sign in self._break_signs):
            notes[-1].marks |= BREATH
        spine.layout = ""

    def _apply_extras(self, spine: _Spine, extras: Extras, place: Place) -> None:
        notes = spine.notes
        first = len(notes)
        while first and notes[first - 1].place == place:
            first -= 1
        if first:
            notes[first - 1].marks |= extras.marks_before
        if extras.braced:
            self.braces[id(notes)].append(place)
        for bracket in extras.slurs:
            spine.slurs.take(bracket == "(", notes, first)

    def _neighbour(self, number: int, step: int, skipped: str) -> str:
        """The nearest line before or after one that starts with none of these characters."""
        here = bisect_left(self._lines, (number, ""))
        indexes = range(here + step, here + step * _NEARBY_LINES, step)
        lines = (self._lines[index][1] for index in indexes if 0 <= index < len(self._lines))
        return next((line for line in lines if line[0] not in skipped), "=")

    def _comment(self, tokens: list[str], line: int) -> None:
        """Layout comments stand before what they belong to. Plain ones follow it."""
        spines = [spine for spine in self._spines if spine.staff]
        for spine, token in zip(self._spines, tokens):
            if token.startswith(("!LO:T:", "!LO:N:")):
                spine.layout = token
                self._plain = False
            elif spines and (direction := direction_in(token)):
                layout = ":" in token
                on_barline = self._neighbour(line, 1 if layout else -1, "!")[0] in "=*"
                onsets = [] if layout or on_barline else [each.notes[-1].onset for each in spines if each.notes]
                time = max(onsets, default=min(each.time for each in spines))
                self._directions.append(direction._replace(time=time, trailing=on_barline))

    def _barline_time(self, line: int) -> Time:
        """A spine that is ahead of the others is right, unless it holds a note across the barline."""
        voices = [spine for spine in self._spines if spine.staff]
        if len({spine.time for spine in voices}) > 1:
            following = fields_of(self._neighbour(line, 1, "!*="))
            if len(following) == len(self._spines):
                struck = [spine for spine, token in zip(self._spines, following) if spine.staff and token != "."]
                if not any("q" in token.lower() for spine, token in zip(self._spines, following) if spine.staff):
                    voices = struck or voices
        return max([spine.time for spine in voices], default=0)

    def _barline(self, tokens: list[str], line: int) -> None:
        spines = self._spines
        now = spines[0].time if len(spines) == 1 else self._barline_time(line)
        for spine, token in zip(spines, tokens):
            if spine.staff and token[0] == "=":
                timeline = spine.staff.part.timeline
                number, signs, marks, faint = parse_barline(token)
                if marks:
                    mark_barline(spine.notes, timeline, now, marks)
                if spine.time < now:
                    spine.time = now
                timeline.barlines.append((now, number))
                if faint:
                    timeline.faint.append(now)
                for sign in signs:
                    timeline.signs.append((now, sign, ()))

    def _close(self, spine: _Spine) -> None:
        if spine.staff:
            timeline = spine.staff.part.timeline
            timeline.end = max(timeline.end, spine.time)

    def _set_context(self, spine: _Spine, token: str) -> None:
        if spine.staff:
            set_context(spine.staff, token, spine.time)
            self._plain = self._plain and not spine.staff.slashes
            if "[" not in token and token.lower() != "*strophe" and is_direction(token):  # that one opens an ossia
                self._directions.append(Direction(spine.time, token.lstrip("*>"), trailing=True))

    def _interpret(self, tokens: list[str]) -> None:
        spines: list[_Spine] = []
        exchanged = []
        rearranged = False
        previous = ""
        for spine, token in zip(self._spines, tokens):
            token = token.strip()
            if token[1:2] not in _STRUCTURAL:
                spines.append(spine)
                self._set_context(spine, token)
            elif token == "*-":
                self._close(spine)
            elif token == "*v" == previous and spines[-1].staff is spine.staff:
                spines[-1].time = max(spines[-1].time, spine.time)
            else:
                spines.append(spine)
                rearranged = True
                if token == "*^":
                    spines.append(replace(spine, sings_for=None, slurs=Slurs()))
                elif token == "*+":
                    spines.append(_Spine(time=min((s.time for s in self._spines if s.staff), default=0)))
                elif token == "*x":
                    exchanged.append(len(spines) - 1)
                elif token.startswith("**"):
                    self._open(spine, token.lower(), spines)
                elif token.startswith("*S/"):
                    spine.ossia = token == "*S/ossia"
            previous = token
        if len(exchanged) == 2:
            left, right = exchanged
            spines[left], spines[right] = spines[right], spines[left]
        self._spines = spines
        if rearranged:
            limits.check(len(spines), limits.VOICES, "spines")
            self._assign_voices()

    def _open(self, spine: _Spine, kind: str, spines: list[_Spine]) -> None:
        if kind == "**kern":
            spine.staff = Staff()
            self._staves.append(spine.staff)
            limits.check(len(self._staves), limits.VOICES, "spines")
        elif kind in ("**text", "**silbe"):
            staff = next((left.staff for left in reversed(spines) if left.staff), None)
            if staff:
                staff.verses += 1
                spine.sings_for, spine.verse = staff, staff.verses

    def _assign_voices(self) -> None:
        """The subspines of a staff are its voices, the upper one on the left. An ossia is none."""
        taken: dict[int, int] = {}
        for spine in self._spines:
            if spine.staff is None:
                continue
            index = taken.get(id(spine.staff), 0)
            if spine.ossia and index:
                spine.notes = []
                continue
            taken[id(spine.staff)] = index + 1
            voices = spine.staff.part.voices
            if index == len(voices):
                voices.append(Voice())
            spine.notes = voices[index].notes


def parse(source: Source, options: ReadOptions) -> Iterator[Score | ReadError]:
    tunes = split_tunes(decode(source.data, options.encoding).lines())
    if not tunes:
        raise ReadError("there is no **kern spine")
    for tune in tunes:
        number, opening = tune.lines[0]
        if not opening.startswith("**"):
            yield ReadError("this is not kern: the data must start with **kern", f"line {number}")
            continue
        try:
            parts = Tune(tune.lines, tune.break_signs).read()
        except ReadError as error:
            yield error
        else:
            notes = [comment for comment in tune.comments if "breathmark" in comment]
            yield Score(parts, tune.title, place=f"line {number}" if len(tunes) > 1 else None, comments=notes)

"""Following the spines of a kern file."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from breathmark import limits
from breathmark.display import counted
from breathmark.errors import NotAScoreError, ReadError
from breathmark.formats.jumps import Jump, add_jumps, jump_named
from breathmark.formats.kern.tokens import jump_in, parse_barline, parse_event, parse_key, parse_syllable, plain_text
from breathmark.formats.slurs import Slurs
from breathmark.formats.source import ReadOptions, Source
from breathmark.formats.text import decode
from breathmark.music.melody import Key
from breathmark.music.meter import is_meter
from breathmark.music.score import Note, Part, Score, Time, Voice

_METER = re.compile(r"\*M([0-9+]+/[0-9]+)")
_TEMPO = re.compile(r"\*MM([0-9]{1,3}(?:\.[0-9]+)?)")
_ENDING = re.compile(r"\*>(?:([^\[]*?)([1-9])|([1-9])(?:st|nd|rd|th).*)")
_VOICE_NAMES = {"soprn": "Soprano", "alto": "Alto", "tenor": "Tenor", "bass": "Bass", "vox": "Voice"}


@dataclass
class _Staff:
    """What belongs to a ``**kern`` spine and all that splits from it."""

    part: Part = field(default_factory=Part)
    verses: int = 0
    key: Key = field(default_factory=lambda: Key(0))
    section: str = ""
    in_ending: bool = False


@dataclass(slots=True)
class _Spine:
    staff: _Staff | None = None  # for notes
    sings_for: _Staff | None = None  # for words
    verse: int = 0
    notes: list[Note] = field(default_factory=list)
    time: Time = 0
    ossia: bool = False
    slurs: Slurs = field(default_factory=Slurs)


def fields_of(line: str) -> list[str]:
    """A line's tokens. Doubled tabs only align columns."""
    return [token for token in line.split("\t") if token] if "\t" in line else [line]


class Tune:
    def __init__(self) -> None:
        self.spines: list[_Spine] = []
        self.staves: list[_Staff] = []
        self._jumps: list[Jump] = []

    def read(self, lines: list[tuple[int, str]]) -> list[Part]:
        number = lines[0][0]
        try:
            self.spines = [_Spine() for _ in fields_of(lines[0][1])]
            for index, (number, line) in enumerate(lines):
                tokens = fields_of(line)
                if line[0] == "!":
                    self._comment(tokens, lines, index)
                    continue
                if len(tokens) != len(self.spines):
                    if not self.spines:
                        raise ReadError("there is more data after the spines have ended")
                    verb = "is" if len(self.spines) == 1 else "are"
                    raise ReadError(f"{counted(len(tokens), 'field')} where {len(self.spines)} {verb} expected")
                if line[0] == "=":
                    self._barline(tokens)
                elif line[0] == "*":
                    self._interpret(tokens)
                else:
                    self.take_events(tokens, number)
        except ReadError as error:
            raise ReadError(error.cause, f"line {number}") from None
        for spine in self.spines:
            self._close(spine)
        if not self.staves:
            raise NotAScoreError("there is no **kern spine", f"line {lines[0][0]}")
        add_jumps([staff.part.timeline for staff in self.staves], self._jumps)
        return [staff.part for staff in reversed(self.staves)]

    def take_events(self, tokens: list[str], line: int) -> None:
        column = 0
        for spine, token in zip(self.spines, tokens):
            column += 1
            if token == ".":
                continue
            if spine.staff:
                duration, heads, marks_before, slurs = parse_event(token)
                notes = spine.notes
                if marks_before and notes:
                    notes[-1].marks |= marks_before
                for length, pitch, spelling, marks in heads:
                    notes.append(Note(spine.time, length, pitch, spelling, (line, column), marks))
                spine.time += duration
                for bracket in slurs:
                    if bracket == "(":
                        spine.slurs.start(notes, len(notes) - bool(heads))
                    else:
                        spine.slurs.stop(notes)
            elif spine.sings_for and (syllable := parse_syllable(token)):
                for voice in spine.sings_for.part.voices:
                    if voice.notes and (note := voice.notes[-1]).place[0] == line:
                        note.sing(spine.verse, syllable)

    def _comment(self, tokens: list[str], lines: list[tuple[int, str]], index: int) -> None:
        """Layout comments stand before what they belong to. Plain ones follow it."""
        spines = [spine for spine in self.spines if spine.staff]
        now = min([spine.time for spine in spines], default=max((s.part.timeline.end for s in self.staves), default=0))
        for token in tokens:
            if not (kind := jump_in(token)):
                continue
            if "LO:" in token:
                following = next((line for _, line in lines[index : index + 20] if line[0] != "!"), "=")
                self._jumps.append(Jump(now, kind, trailing=following[0] in "=*"))
                continue
            before = next((line for _, line in reversed(lines[max(index - 20, 0) : index]) if line[0] != "!"), "=")
            onsets = [spine.notes[-1].onset for spine in spines if spine.notes and before[0] not in "=*"]
            self._jumps.append(Jump(max(onsets, default=now), kind, trailing=not onsets))

    def _barline(self, tokens: list[str]) -> None:
        now = max([spine.time for spine in self.spines])
        for spine, token in zip(self.spines, tokens):
            if spine.staff and token[0] == "=":
                spine.time = now
                timeline = spine.staff.part.timeline
                number, signs = parse_barline(token)
                timeline.barlines.append((now, number))
                for sign in signs:
                    timeline.signs.append((now, sign, ()))

    def _close(self, spine: _Spine) -> None:
        if spine.staff:
            timeline = spine.staff.part.timeline
            timeline.end = max(timeline.end, spine.time)

    def _interpret(self, tokens: list[str]) -> None:
        spines: list[_Spine] = []
        exchanged = []
        rearranged = False
        previous = ""
        for spine, token in zip(self.spines, tokens):
            token = token.strip()
            if token == "*-":
                self._close(spine)
            elif token == "*v" == previous and spines[-1].staff is spine.staff:
                spines[-1].time = max(spines[-1].time, spine.time)
            else:
                spines.append(spine)
                if token == "*^":
                    spines.append(replace(spine, sings_for=None, slurs=Slurs()))
                elif token == "*+":
                    spines.append(_Spine(time=min((s.time for s in self.spines if s.staff), default=0)))
                elif token == "*x":
                    exchanged.append(len(spines) - 1)
                elif token.startswith("**"):
                    self._open(spine, token.lower(), spines)
                elif token.startswith("*S/"):
                    spine.ossia = token == "*S/ossia"
                elif spine.staff:
                    if token[1:2] in ">scfDSCF" and "[" not in token and (kind := jump_named(token)):
                        self._jumps.append(Jump(spine.time, kind, trailing=True))
                    _set_context(spine.staff, token, spine.time)
            rearranged = rearranged or token[:2] in ("**", "*^", "*v", "*x", "*S")
            previous = token
        if len(exchanged) == 2:
            left, right = exchanged
            spines[left], spines[right] = spines[right], spines[left]
        limits.check(len(spines), limits.VOICES, "spines")
        self.spines = spines
        if rearranged:
            self._assign_voices()

    def _open(self, spine: _Spine, kind: str, spines: list[_Spine]) -> None:
        if kind == "**kern":
            spine.staff = _Staff()
            self.staves.append(spine.staff)
            limits.check(len(self.staves), limits.VOICES, "spines")
        elif kind in ("**text", "**silbe"):
            staff = next((left.staff for left in reversed(spines) if left.staff), None)
            if staff:
                staff.verses += 1
                spine.sings_for, spine.verse = staff, staff.verses

    def _assign_voices(self) -> None:
        """The subspines of a staff are its voices, the upper one on the left. An ossia is none."""
        taken: dict[int, int] = {}
        for spine in self.spines:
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


def _set_context(staff: _Staff, token: str, now: Time) -> None:
    """Take a metre, key, tempo, name or section label."""
    timeline = staff.part.timeline
    if token.startswith("*MM"):
        if timeline.tempo is None and (tempo := _TEMPO.match(token)):
            timeline.tempo = float(tempo[1]) or None
    elif token.startswith("*M"):
        meter = _METER.match(token)
        timeline.meters.append((now, meter[1] if meter and is_meter(meter[1]) else None))
    elif token.startswith("*k["):
        fifths = token.count("#") - token.count("-")
        keeps_tonic = (bool(timeline.keys) and timeline.keys[-1][0] == now) or fifths == staff.key.fifths
        staff.key = Key(0, fifths, *staff.key[2:]) if keeps_tonic else Key(0, fifths)
        timeline.keys.append((now, staff.key))
    elif token.startswith('*I"'):
        staff.part.name = plain_text(token[3:]).strip() or staff.part.name
    elif token.startswith("*I"):
        if token[2:3].islower() and staff.part.name is None:
            staff.part.name = _VOICE_NAMES.get(token[2:], token[2:])
    elif token.startswith("*>"):
        if "[" not in token:
            _start_section(staff, token, now)
    elif key := parse_key(token):
        staff.key = Key(0, staff.key.fifths, *key)
        timeline.keys.append((now, staff.key))


def _start_section(staff: _Staff, token: str, now: Time) -> None:
    """Sections A1 and A2 after a section A are its endings."""
    signs = staff.part.timeline.signs
    if staff.in_ending:
        signs.append((now, "ending_end", ()))
    ending = _ENDING.fullmatch(token)
    staff.in_ending = bool(ending and ending[1] in (None, "", staff.section))
    if ending and staff.in_ending:
        signs.append((now, "ending", (int(ending[2] or ending[3]),)))
    else:
        staff.section = token[2:]


def split_tunes(lines: list[str]) -> list[tuple[list[tuple[int, str]], list[str]]]:
    """Each tune's numbered lines of data, and its global comments.

    Comments between two tunes belong to the first, except for a title and all that follows it.
    """
    data: list[tuple[int, str]] = []
    comments: list[str] = []
    tunes = [(data, comments)]
    ended = False
    for number, line in enumerate(lines, 1):
        line = line.strip(" \t\x1a\ufeff")
        if not line:
            continue
        if line[0] == "!":
            if line.startswith("!!"):
                if ended and line.startswith(("!!!!SEGMENT", "!!!OTL")):
                    data, comments, ended = [], [], False
                    tunes.append((data, comments))
                comments.append(line)
            if data and not ended and any(map(jump_in, line.split("\t"))):
                data.append((number, line))
            continue
        if line[0] == "*":
            if data and line.startswith("**") and "*+" not in data[-1][1]:
                data, comments = [], []
                tunes.append((data, comments))
            ended = not line.strip("*-\t ") and "-" in line
        data.append((number, line))
    if len(tunes) > 1 and not data:
        tunes.pop()
        tunes[-1][1].extend(comments)
    return [tune for tune in tunes if tune[0]]


def _title(comments: list[str]) -> str | None:
    titles = (line.partition(":")[2].strip() for line in comments if line.startswith("!!!OTL"))
    return plain_text(next(titles, "")) or None


def parse(source: Source, options: ReadOptions) -> Iterator[Score | ReadError]:
    tunes = split_tunes(decode(source.data, options.encoding).lines())
    if not tunes:
        raise ReadError("there is no **kern spine")
    for lines, comments in tunes:
        place = f"line {lines[0][0]}"
        if not lines[0][1].startswith("**"):
            yield ReadError("this is not kern: the data must start with **kern", place)
            continue
        try:
            parts = Tune().read(lines)
        except ReadError as error:
            yield error
        else:
            notes = [comment for comment in comments if "breathmark" in comment]
            yield Score(parts, _title(comments), place=place if len(tunes) > 1 else None, comments=notes)

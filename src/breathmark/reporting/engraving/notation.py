"""Staves as an engraver would write them: measures of note heads and rests, with beams, clefs and accidentals."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby, pairwise
from operator import attrgetter
from typing import Literal, NamedTuple

from breathmark.music.score import QUARTER, Time
from breathmark.reporting.engraving.barring import Bar, staff_bars
from breathmark.reporting.engraving.clefs import Clef, clefs_of
from breathmark.reporting.engraving.rhythm import Tuplet, UnwritableError, Value, beat_edges, note_values, rounded
from breathmark.reporting.engraving.spelling import Accidentals
from breathmark.reporting.engraving.staves import Chord, Staff, Staves, Voice

MOST_SYMBOLS = 6_000  # in a line
_MOST_SYMBOLS_IN_ALL = 50_000
_MOST_LAYERS = 8
_PLAIN_EIGHTH = (0.5, 0, None)
_ONSET, _END = attrgetter("onset"), attrgetter("end")

Barline = Literal["invis", "single", "dbl", "end", "rptstart", "rptend", "rptboth"]  # as MEI names them


@dataclass(slots=True)
class Symbol:
    value: Value
    chord: Chord | None  # None for a rest
    continued: bool = False  # tied from the symbol before, which is part of the same chord
    unseen: bool = False  # a rest that is not printed
    accidentals: Sequence[int | None] = ()  # for each head


class Layer(NamedTuple):
    """One voice in one measure."""

    symbols: list[Symbol]
    beams: list[range]

    @property
    def tuplets(self) -> Iterator[tuple[Tuplet, range]]:
        stop = 0
        for tuplet, run in groupby([symbol.value.tuplet for symbol in self.symbols]):
            start, stop = stop, stop + len([*run])
            if tuplet:
                yield tuplet, range(start, stop)

    @property
    def joined(self) -> set[int]:
        """The symbols that a beam, a tuplet or a tie joins to the one before."""
        return {
            *(index for beam in self.beams for index in beam[1:]),
            *(index for _, members in self.tuplets for index in members[1:]),
            *(index for index, symbol in enumerate(self.symbols) if symbol.continued),
        }


@dataclass
class Measure:
    bar: Bar
    staves: list[list[Layer]]  # a staff that rests for a whole bar has no layer
    fifths: list[int] = field(default_factory=list)  # for each staff
    clefs: list[Clef] = field(default_factory=list)
    silent_bars: int = 0  # how many whole bars it stands for, in which every staff rests
    signs: set[str] = field(default_factory=set)  # those at its end
    ending: tuple[int, ...] | None = None
    opens_repeat: bool = False  # after a new key or metre; otherwise the barline before shows it

    def new_meter(self, before: "Measure | None") -> str | None:
        return None if before and self.bar.meter == before.bar.meter else self.bar.meter

    def barline(self, last: bool) -> Barline:
        if self.bar.runs_on:
            return "invis"
        if "repeat_start" in self.signs and not last:
            return "rptboth" if "repeat_end" in self.signs else "rptstart"
        if "repeat_end" in self.signs:
            return "rptend"
        return "end" if last else "dbl" if "double_bar" in self.signs else "single"


class Notation(NamedTuple):
    music: Staves
    measures: list[Measure]

    @property
    def opening_signs(self) -> set[str]:
        return {kind for time, kind, _ in self.music.timeline.signs if time <= self.measures[0].bar.start}


def _chords_in(bar: Bar, voice: Voice) -> list[Chord]:
    chords = voice.chords
    return chords[bisect_right(chords, bar.start, key=_END) : bisect_left(chords, bar.end, key=_ONSET)]


def _symbols(
    bar: Bar, chords: Sequence[Chord], printed: Sequence[tuple[Time, Time]] | None, exact: bool
) -> list[Symbol]:
    """Where the ``printed`` rests are given, others are unseen. Unless ``exact``, odd times are rounded."""
    edges = [bar.start]
    events: list[Chord | None] = []
    for chord in chords:
        if chord.onset > edges[-1]:
            edges.append(chord.onset)
            events.append(None)
        edges.append(min(chord.end, bar.end))
        events.append(chord)
    if edges[-1] < bar.end:
        edges.append(bar.end)
        events.append(None)
    times, rests = tuple([edge - bar.origin for edge in edges]), tuple([event is None for event in events])
    symbols, before = [], 0 if chords and chords[0].onset < bar.start else None
    try:
        values = list(note_values(times, rests, bar.meter))
    except UnwritableError:
        if exact:
            raise
        values = list(note_values(rounded(times), rests, bar.meter))
    for event, value in values:
        symbols.append(symbol := Symbol(value, events[event], event == before and not rests[event]))
        if rests[event] and printed is not None:
            time = float(bar.origin) + value.position * QUARTER + 1
            index = bisect_right(printed, (time,))
            symbol.unseen = not index or printed[index - 1][1] <= time
        before = event
    return symbols


def _beats(symbols: Sequence[Symbol], meter: str | None) -> list[int]:
    """A number for each symbol; those that may share a beam have the same."""
    if meter is None:
        numbers, first = [], 0
        for index, symbol in enumerate(symbols):
            opener = symbols[first]
            if opener.value.base >= 1 or not opener.chord or symbol.value.position - opener.value.position > 0.999:
                first = index
            numbers.append(first)
        return numbers
    edges = list(map(float, beat_edges(meter)))
    plain_eighths = all(s.value.base >= 1 or (s.value.base == 0.5 and not s.value.tuplet) for s in symbols)
    if edges[1] == 2 and not plain_eighths:
        return [int(symbol.value.position) for symbol in symbols]
    numbers = [bisect_right(edges, symbol.value.position) - 1 for symbol in symbols]
    if meter == "4/4":
        for half in (0, 2):
            inside = [index for index, beat in enumerate(numbers) if beat in (half, half + 1)]
            if len(inside) == 4 and all(symbols[n].value[1:] == _PLAIN_EIGHTH and symbols[n].chord for n in inside):
                numbers[inside[0] : inside[-1] + 1] = [half] * 4
    return numbers


def _beams(symbols: Sequence[Symbol], meter: str | None, phrase_starts: Sequence[Time]) -> Iterator[range]:
    """Beams follow the beat, and stop at rests and at the ends of phrases."""
    if sum([symbol.value.base < 1 for symbol in symbols]) < 2:
        return
    groups = [
        (beat, bisect_right(phrase_starts, symbol.chord.onset)) if symbol.chord and symbol.value.base < 1 else None
        for symbol, beat in zip(symbols, _beats(symbols, meter))
    ]
    # A beam holds a tuplet whole, or lies inside it.
    shared = Counter(tuplet for tuplet, _ in {(s.value.tuplet, group) for s, group in zip(symbols, groups)})
    keys = [(group, s.value.tuplet if shared[s.value.tuplet] > 1 else None) for s, group in zip(symbols, groups)]
    for (group, _), run in groupby(range(len(symbols)), keys.__getitem__):
        members = list(run)
        if group and len(members) > 1:
            yield range(members[0], members[-1] + 1)


def _layers(bar: Bar, staff: Staff, music: Staves) -> list[Layer]:
    """One bar that a program has rounded badly should not cost a whole score its staves."""
    exact = len(music.staves) == len(staff.voices) == 1
    sounding = [(chords, voice.rests) for voice in staff.voices if (chords := _chords_in(bar, voice))]
    if not sounding and bar.meter and bar.end - bar.start == beat_edges(bar.meter)[-1] * QUARTER:
        return []
    if len(sounding) > _MOST_LAYERS:
        raise UnwritableError("a staff has too many voices")
    voices = [_symbols(bar, chords, rests if sounding[1:] else None, exact) for chords, rests in sounding or [([], ())]]
    return [Layer(symbols, list(_beams(symbols, bar.meter, music.phrase_starts))) for symbols in voices]


def _add_signs(measures: Sequence[Measure], music: Staves) -> None:
    ends = [measure.bar.end for measure in measures]
    endings: dict[int, tuple[int, ...] | None] = {}
    for time, kind, passes in music.timeline.signs:
        following = bisect_right(ends, time)
        if following and time <= ends[-1]:
            measures[following - 1].signs.add(kind)
        if kind in ("ending", "ending_end", "repeat_start", "repeat_end"):
            endings[following] = passes if kind == "ending" else None
    ending = None
    for index, measure in enumerate(measures):
        measure.ending = ending = endings.get(index, ending)


def _join_silent_bars(measures: Sequence[Measure]) -> list[Measure]:
    joined: list[Measure] = []
    for measure in measures:
        if not any(measure.staves):
            before = joined[-1] if joined else None
            if before and before.silent_bars and not before.signs and before.bar.meter == measure.bar.meter:
                before.silent_bars += 1
                before.signs, before.bar = measure.signs, before.bar._replace(end=measure.bar.end)
                continue
            measure.silent_bars = 1
        joined.append(measure)
    return joined


def _spell(measures: Sequence[Measure], music: Staves, number: int) -> None:
    """Give one staff its clefs, keys and accidentals. A key holds from the bar in which the first note has it."""
    staff, phrase_starts = music.staves[number], set(music.phrase_starts)
    accidentals = Accidentals(barred=bool(measures[0].bar.meter) or not all(m.bar.runs_on for m in measures[:-1]))
    times, fifths, pitches = [time for time, _ in staff.keys], staff.keys[0][1], []
    for before, measure in zip([None, *measures], measures):
        struck = [(s, s.chord) for layer in measure.staves[number] for s in layer.symbols if s.chord]
        if len(measure.staves[number]) > 1:
            struck.sort(key=lambda pair: pair[0].value.position)
        opening = next((chord.onset for symbol, chord in struck if not symbol.continued), None)
        if (when := measure.bar.start if music.staves[1:] else opening) is not None:
            fifths = staff.keys[max(bisect_right(times, when) - 1, 0)][1]
        measure.fifths.append(fifths)
        if not (before and before.bar.runs_on and before.fifths[number] == fifths):
            accidentals.new_bar(fifths)
        for symbol, chord in struck:
            new_line = chord.onset in phrase_starts
            symbol.accidentals = [
                accidentals.needed(pitch, new_line, tied=symbol.continued or ink in music.ties)
                for ink, pitch in zip(chord.inks, chord.pitches)
            ]
        pitches.append([pitch for symbol, chord in struck if not symbol.continued for pitch in chord.pitches])
    for measure, clef in zip(measures, clefs_of(staff, pitches, alone=len(music.staves) == 1)):
        measure.clefs.append(clef)


def _put_repeats_after_signatures(measures: Sequence[Measure]) -> None:
    for before, measure in pairwise(measures):
        if "repeat_start" in before.signs and (measure.new_meter(before) or measure.fifths != before.fifths):
            before.signs = before.signs - {"repeat_start"} | {"double_bar"}
            measure.opens_repeat = True


def notate(music: Staves) -> Notation:
    """Raises `UnwritableError` for music that has no sensible notation."""
    voices = [voice for staff in music.staves for voice in staff.voices]
    most = MOST_SYMBOLS if len(voices) == 1 else _MOST_SYMBOLS_IN_ALL
    if sum(len(voice.chords) for voice in voices) > most:
        raise UnwritableError("it is too long to engrave")
    bars = staff_bars(music)
    measures = [Measure(bar, [_layers(bar, staff, music) for staff in music.staves]) for bar in bars]
    _add_signs(measures, music)
    measures = _join_silent_bars(measures)
    if sum(len(layer.symbols) for measure in measures for layers in measure.staves for layer in layers) > most:
        raise UnwritableError("it is too long to engrave")
    for number in range(len(music.staves)):
        _spell(measures, music, number)
    _put_repeats_after_signatures(measures)
    return Notation(music, measures)

"""A melody as an engraver would write it: measures of note heads and rests, with beams and accidentals."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby, pairwise
from typing import Literal

from breathmark.lines.voice_names import choir_voices
from breathmark.music.key import signatures_of
from breathmark.music.melody import Melody
from breathmark.music.pitch import LETTERS
from breathmark.music.score import Score, Timeline
from breathmark.reporting.barring import Bar, staff_bars
from breathmark.reporting.rhythm import UnwritableError, Value, beat_edges, note_values
from breathmark.reporting.spelling import Accidentals, Written, written_pitches

Clef = Literal["treble", "tenor", "bass"]  # the tenor's is the treble clef with an 8 below
MOST_SYMBOLS = 6_000
_MOST_QUARTERS = 40_000
_PLAIN_EIGHTH = (0.5, 0, None)
_LONG_MEASURE = 32  # symbols
_MIDDLE_LINES: dict[Clef, int] = {"treble": 34, "tenor": 27, "bass": 22}  # in diatonic steps above C0
_SINGERS_CLEFS = {"Soprano": "treble", "Alto": "treble", "Tenor": "tenor", "Bass": "bass"}


@dataclass
class Symbol:
    value: Value
    note: int | None  # None for a rest
    continued: bool = False  # tied from the symbol before
    accidental: int | None = None


@dataclass
class Measure:
    bar: Bar
    symbols: list[Symbol]
    fifths: int = 0
    silent_bars: int = 0  # how many whole bars of rest it stands for
    beams: list[range] = field(default_factory=list)
    signs: set[str] = field(default_factory=set)  # those at its end
    ending: tuple[int, ...] | None = None
    opens_repeat: bool = False  # after a new key or metre; otherwise the barline before shows it
    runs_on: bool = False  # no barline ends it

    @property
    def joined(self) -> set[int]:
        """The symbols that a beam, a tuplet or a tie joins to the one before."""
        tuplets = pairwise(symbol.value.tuplet for symbol in self.symbols)
        return {
            *(index for beam in self.beams for index in beam[1:]),
            *(index for index, (before, own) in enumerate(tuplets, 1) if own and own == before),
            *(index for index, symbol in enumerate(self.symbols) if symbol.continued),
        }


@dataclass
class Notation:
    melody: Melody
    clef: Clef
    pitches: list[Written]
    measures: list[Measure]

    @property
    def opening_signs(self) -> set[str]:
        return {sign.kind for sign in self.melody.signs if sign.tick <= 0}


def _clef(pitches: Sequence[Written], part: str | None) -> Clef:
    """The clef that a singer of this name reads, or else the treble clef, unless another saves many ledger lines."""
    steps = Counter(7 * octave + LETTERS.index(letter) for letter, _, octave in pitches)
    singers = (singer for word in re.findall(r"\w\w+", part or "") for singer in choir_voices(word))
    own = _SINGERS_CLEFS.get(next(iter(choir_voices(part) or singers), ""))

    def cost(clef: Clef) -> float:
        ledger_lines = sum(count * max(abs(step - _MIDDLE_LINES[clef]) // 2 - 2, 0) for step, count in steps.items())
        strangeness = 1.6 * (clef != own) if own else {"treble": 0, "bass": 0.7, "tenor": 0.8}[clef]
        return ledger_lines / len(pitches) + strangeness

    return min(_MIDDLE_LINES, key=cost)


def _symbols(bar: Bar, onsets: Sequence[int], ends: Sequence[int], quarter: int) -> list[Symbol]:
    edges = [bar.start]
    notes: list[int | None] = []
    for note in range(bisect_right(ends, bar.start), bisect_right(onsets, bar.end - 1)):
        if onsets[note] > edges[-1]:
            edges.append(onsets[note])
            notes.append(None)
        edges.append(min(ends[note], bar.end))
        notes.append(note)
    if edges[-1] < bar.end:
        edges.append(bar.end)
        notes.append(None)
    ticks, rests = tuple(edge - bar.origin for edge in edges), tuple(note is None for note in notes)
    return [Symbol(value, notes[event]) for event, value in note_values(ticks, rests, quarter, bar.meter)]


def _beats(symbols: Sequence[Symbol], meter: str | None) -> list[int]:
    """A number for each symbol; those that may share a beam have the same."""
    if meter is None:
        numbers, first = [], 0
        for index, symbol in enumerate(symbols):
            opener = symbols[first]
            if opener.value.base >= 1 or opener.note is None or symbol.value.position - opener.value.position > 0.999:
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
            if len(inside) == 4 and all(
                symbols[index].value[1:] == _PLAIN_EIGHTH and symbols[index].note is not None for index in inside
            ):
                numbers[inside[0] : inside[-1] + 1] = [half] * 4
    return numbers


def _beams(symbols: Sequence[Symbol], meter: str | None, phrase_ends: Sequence[int]) -> Iterator[range]:
    """Beams follow the beat, and stop at rests and at the ends of phrases."""
    if sum(symbol.value.base < 1 for symbol in symbols) < 2:
        return
    groups = [
        (beat, bisect_right(phrase_ends, symbol.note - 1))
        if symbol.note is not None and symbol.value.base < 1
        else None
        for symbol, beat in zip(symbols, _beats(symbols, meter))
    ]
    # A beam holds a tuplet whole, or lies inside it.
    shared = Counter(tuplet for tuplet, _ in {(s.value.tuplet, group) for s, group in zip(symbols, groups)})
    keys = [(group, s.value.tuplet if shared[s.value.tuplet] > 1 else None) for s, group in zip(symbols, groups)]
    for (group, _), run in groupby(range(len(symbols)), keys.__getitem__):
        members = list(run)
        if group and len(members) > 1:
            yield range(members[0], members[-1] + 1)


def _add_signs(measures: Sequence[Measure], melody: Melody, fine: int) -> None:
    ends = [measure.bar.end for measure in measures]
    endings: dict[int, tuple[int, ...] | None] = {}
    for tick, kind, passes in melody.signs:
        following = bisect_right(ends, tick * fine)
        if following:
            measures[following - 1].signs.add(kind)
        if kind in ("ending", "ending_end", "repeat_start", "repeat_end"):
            endings[following] = passes if kind == "ending" else None
    ending = None
    for index, measure in enumerate(measures):
        measure.ending = ending = endings.get(index, ending)


def _join_silent_bars(measures: Sequence[Measure], quarter: int) -> list[Measure]:
    joined: list[Measure] = []
    for measure in measures:
        start, end, _, meter = measure.bar
        if meter and all(s.note is None for s in measure.symbols) and end - start == beat_edges(meter)[-1] * quarter:
            before = joined[-1] if joined else None
            if before and before.silent_bars and not before.signs and before.bar.meter == meter:
                before.silent_bars += 1
                before.signs, before.bar = measure.signs, before.bar._replace(end=end)
                continue
            measure.silent_bars, measure.symbols = 1, measure.symbols[:1]
        joined.append(measure)
    return joined


def _add_accidentals(notation: Notation, signatures: Sequence[int], phrase_starts: set[int]) -> None:
    accidentals = Accidentals(barred=any(notation.melody.meter) or len(set(notation.melody.bar)) > 1)
    last, fifths = None, signatures[0]
    for measure in notation.measures:
        opening = next((s.note for s in measure.symbols if s.note not in (None, last)), None)
        measure.fifths = fifths = fifths if opening is None else signatures[opening]
        accidentals.new_bar(fifths)
        for symbol in measure.symbols:
            if symbol.note is None:
                continue
            symbol.continued, last = symbol.note == last, symbol.note
            if symbol.continued:
                accidentals.hold(notation.pitches[last])
            else:
                symbol.accidental = accidentals.needed(notation.pitches[last], new_line=last in phrase_starts)


def _put_repeats_after_signatures(measures: Sequence[Measure]) -> None:
    for before, measure in pairwise(measures):
        new_meter = measure.bar.meter not in (None, before.bar.meter)
        if "repeat_start" in before.signs and (new_meter or measure.fifths != before.fifths):
            before.signs = before.signs - {"repeat_start"} | {"double_bar"}
            measure.opens_repeat = True


def _in_pieces(measure: Measure, phrase_starts: set[int]) -> Iterator[Measure]:
    """Verovio's time grows with the square of a measure's length, so a long one gets unseen barlines."""
    symbols, cuts = measure.symbols, [0]
    if len(symbols) <= _LONG_MEASURE:
        yield measure
        return
    joined = measure.joined
    for index, symbol in enumerate(symbols):
        length = index - cuts[-1]
        due = length >= 3 * _LONG_MEASURE or (length >= _LONG_MEASURE and symbol.note in phrase_starts)
        if due and symbol.note is not None and index not in joined:
            cuts.append(index)
    for first, stop in pairwise([*cuts, len(symbols)]):
        beams = [range(beam.start - first, beam.stop - first) for beam in measure.beams if first <= beam.start < stop]
        piece = replace(
            measure, symbols=symbols[first:stop], beams=beams, opens_repeat=measure.opens_repeat and not first
        )
        yield piece if stop == len(symbols) else replace(piece, signs=set(), runs_on=True)


def _timeline(melody: Melody, score: Score) -> Timeline:
    """That of the melody's own part, which may be in another metre than the rest."""
    numbered = {str(number): part for number, part in enumerate(score.parts, 1)}
    own = numbered.get((melody.part_number or "").partition(".")[0])
    return own.timeline if own else score.timeline


def notate(melody: Melody, score: Score) -> Notation:
    """Raises `UnwritableError` for a melody that is better shown as a piano roll."""
    if melody.performed:
        raise UnwritableError("it was played freely")
    if (
        len(melody) > MOST_SYMBOLS
        or melody.end_tick - melody.final_rest_ticks > _MOST_QUARTERS * melody.ticks_per_quarter
    ):
        raise UnwritableError("it is too long to engrave")
    bars, fine = staff_bars(melody, _timeline(melody, score))
    quarter = melody.ticks_per_quarter * fine
    onsets = [tick * fine for tick in melody.onset_ticks]
    ends = [onset + length * fine for onset, length in zip(onsets, melody.duration_ticks)]
    measures = [Measure(bar, _symbols(bar, onsets, ends, quarter)) for bar in bars]
    _add_signs(measures, melody, fine)
    measures = _join_silent_bars(measures, quarter)
    if sum(len(measure.symbols) for measure in measures) > MOST_SYMBOLS:
        raise UnwritableError("it is too long to engrave")
    for measure in measures:
        measure.beams = list(_beams(measure.symbols, measure.bar.meter, melody.phrase_ends or ()))
    signatures = signatures_of(melody)
    pitches = written_pitches(melody)
    notation = Notation(melody, _clef(pitches, melody.part), pitches, measures)
    phrase_starts = {first for first, _ in melody.spans}
    _add_accidentals(notation, signatures, phrase_starts)
    _put_repeats_after_signatures(measures)
    notation.measures = [piece for measure in measures for piece in _in_pieces(measure, phrase_starts)]
    return notation

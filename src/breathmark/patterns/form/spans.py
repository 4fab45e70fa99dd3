"""The phrases or sections of one level, with their letters, lengths and order of playing."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from breathmark.music.heard import WholePhrase
from breathmark.music.letters import plain
from breathmark.music.melody import Melody
from breathmark.music.meter import parse_meter
from breathmark.music.playing import bar_ticks_at
from breathmark.patterns.form.letters import Material
from breathmark.repeats.themes import Repeats

_FEW_PHRASES = 8


class Span(NamedTuple):
    """A phrase, or a section of several."""

    first: int
    last: int
    letter: str
    bars: float  # up to the next one's first note, less any interlude. With no metre, two quarters count as one
    interlude: int  # whole bars of rest after it, if there are several
    completes: int | None = None  # for a later ending, the span whose first notes lead to it

    @property
    def family(self) -> str:
        return plain(self.letter)


def time_after(melody: Melody, note: int) -> int:
    return melody.onset_ticks[note + 1] if note + 1 < len(melody) else melody.end_tick


def _bars(melody: Melody, phrase: WholePhrase) -> float:
    bars = 0.0
    for run in phrase.runs:
        first = run.start
        for meter, notes in groupby(melody.meter[run.start : run.stop]):
            stop = first + len(list(notes))
            bar = float(parse_meter(meter).bar) * melody.ticks_per_quarter if meter else bar_ticks_at(melody, first)
            bars += (time_after(melody, stop - 1) - melody.onset_ticks[first]) / bar
            first = stop
    # Upbeats of different lengths do not change what a musician counts.
    return round(bars) if bars > 0.6 and abs(bars - round(bars)) < 0.4 else max(round(2 * bars), 1) / 2


def spans_of(melody: Melody, phrases: Sequence[WholePhrase], letters: Sequence[str]) -> list[Span]:
    spans = []
    for phrase, letter in zip(phrases, letters):
        first, last = phrase.first, phrase.last
        rest = time_after(melody, last) - melody.onset_ticks[last] - melody.duration_ticks[last]
        silent = rest // bar_ticks_at(melody, last)
        bars = _bars(melody, phrase)
        interlude = silent if 1 < silent < bars else 0
        spans.append(Span(first, last, letter, bars - interlude, interlude, phrase.completes))
    return spans


def total_bars(spans: Sequence[Span]) -> float:
    return sum(span.bars for span in spans)


def inside(spans: Sequence[Span], first: int, last: int) -> Sequence[Span]:
    """Those that end on the notes ``first`` to ``last``."""
    start, stop = (bisect_left(spans, note, key=lambda span: span.last) for note in (first, last + 1))
    return spans[start:stop]


def materials(repeats: Repeats, phrases: Sequence[Span]) -> dict[Span, Material]:
    """In a long melody, a phrase with a new letter may still lie in a varied reprise, whose music it then has."""
    melody, found = repeats.melody, repeats.reprises if len(phrases) > _FEW_PHRASES else []
    origins: dict[str, str] = {}
    for span in phrases:
        start, stop = melody.onset_ticks[span.first], time_after(melody, span.last)
        if span.family not in origins:
            quarters = (3 * start + stop) // 4, (start + 3 * stop) // 4
            later = next((r.later for r in found if all(r.start <= t - r.later <= r.stop for t in quarters)), 0)
            model = inside(phrases, melody.note_before((start + stop) // 2 - later + 1), len(melody))[0]
            origins[span.family] = origins.get(model.family, span.family)
    return {span: Material(span.letter, origins[span.family], round(2 * span.bars)) for span in phrases}

"""Periods and sentences: the two ways in which the textbook builds a theme."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from breathmark.music.key import tonic_of
from breathmark.music.melody import Melody
from breathmark.music.meter import parse_meter
from breathmark.music.passages import cadences_on
from breathmark.music.playing import bar_ticks_at
from breathmark.patterns.compare.opening import shared_opening
from breathmark.patterns.compare.passage import Line, upbeat_ticks
from breathmark.patterns.form.spans import Name, Span, place, time_after

_FEWEST_COUNTS = 8  # in half a period: two bars of 4/4 or 6/8, or four of 2/4
_LONGEST_HALF = 16  # bars
_SHARE, _SHARE_IN_EVEN_NOTES = 0.75, 0.9  # of its notes that a figure keeps; an even rhythm is no evidence
_DEGREES = ("tonic", *["second"] * 2, *["third"] * 2, "fourth", "", "fifth", *["sixth"] * 2, *["seventh"] * 2)


class Close(NamedTuple):
    strength: int
    words: str


# By the numbers of the evidence `cadence_type`.
_CADENCES = {
    1: Close(3, "a perfect authentic cadence"),
    2: Close(2, "an imperfect authentic cadence"),
    3: Close(1, "a half cadence"),
}


def _cadence(melody: Melody, span: Span) -> Close | None:
    """The cadence in a span's last bar or so. It may arrive on the next span's first note."""
    if not (cadences := cadences_on(melody)):
        return None
    since = min(time_after(melody, span.last) - 1.5 * bar_ticks_at(melody, span.last), melody.onset_ticks[span.last])
    notes = range(max(bisect_left(melody.onset_ticks, since), span.first + 1), min(span.last + 2, len(melody)))
    arrival = max(filter(cadences.__getitem__, notes), key=melody.evidence["cadence"].__getitem__, default=None)
    return None if arrival is None else _CADENCES.get(cadences[arrival])


def _question_and_answer(melody: Melody, first: Span, second: Span) -> tuple[str, str] | None:
    """How each closes, if the second does so more strongly: by the harmony, or in a bare tune by the last notes."""
    if "cadence" in melody.evidence:
        question, answer = _cadence(melody, first), _cadence(melody, second)
        if question and answer and question.strength < answer.strength:
            return f"with {question.words}", f"with {answer.words}"
        return None
    tonic = tonic_of(melody)
    opened, closed = (_DEGREES[(melody.pitch[span.last] - tonic) % 12] for span in (first, second))
    if closed == "tonic" and opened in ("second", "third", "fifth", "seventh"):
        return f"on the {opened} degree", "on the tonic"
    return None


def _periods(line: Line, spans: Sequence[Span]) -> Iterator[Name]:
    melody = line.melody
    for first, second in pairwise(spans):
        meter = melody.meter[first.first]
        counts = first.bars * (parse_meter(meter).numerator if meter else 2)
        fitting = counts >= _FEWEST_COUNTS and 2 <= first.bars <= _LONGEST_HALF and 0.7 <= second.bars / first.bars <= 2
        if not fitting or (first.completes, second.completes) != (None, None):
            continue
        closes = _question_and_answer(melody, first, second)
        if closes and shared_opening(*(line.passage(span.first, span.last) for span in (first, second))):
            question, answer = (place(melody, span.first, span.last) for span in (first, second))
            evidence = f"{question} close {closes[0]}; {answer} begin alike and close {closes[1]}"
            yield Name("period", first.first, second.last, evidence)


def _figure(line: Line, start: float, length: float) -> dict[float, int]:
    """The notes in a stretch of time: each one's time in it, and whether it goes up, down or on from the one before."""
    onsets = line.melody.onset_ticks
    notes = range(bisect_left(onsets, start), bisect_left(onsets, start + length))
    return {onsets[note] - start: line.contour[note - 1] if note > notes.start else 0 for note in notes}


def _repeats(line: Line, start: float, length: float, upbeat: int = 0) -> bool:
    """Whether a stretch of time is followed by another with much the same rhythm and outline."""
    one, other = (_figure(line, time, length - upbeat) for time in (start, start + length))
    even = len({after - before for before, after in pairwise(one)}) == 1
    share = _SHARE_IN_EVEN_NOTES if even else _SHARE
    return len(one.items() & other.items()) >= max(3, share * max(len(one), len(other)))


def _sentence(line: Line, span: Span) -> Name | None:
    melody = line.melody
    position, bar = melody.position_ticks[span.first], bar_ticks_at(melody, span.first)
    if position is None or span.completes is not None:
        return None
    # Upbeats come and go, so the ideas are compared from their barlines.
    upbeat = upbeat_ticks(melody, span.first)
    start = melody.onset_ticks[span.first] + (upbeat or -position)
    for bars in (2, 4):
        idea = bars * bar
        if not 3.5 * bars <= span.bars <= 6 * bars:
            continue
        if _repeats(line, start, idea, upbeat) and not _repeats(line, start + idea, idea, upbeat):
            if _repeats(line, start, idea / 2) or not _repeats(line, start + 2 * idea, idea / 2):
                continue
            middle = bisect_left(melody.onset_ticks, start + 2 * idea - upbeat)
            cadence = _cadence(melody, span)
            if "cadence" in melody.evidence and not cadence:
                return None
            evidence = (
                f"an idea is stated and repeated in {place(melody, span.first, middle - 1)}; "
                f"{place(melody, middle, span.last)} go on in units half as long"
            )
            return Name("sentence", span.first, span.last, evidence + (f", to {cadence.words}" if cadence else ""))
    return None


def theme_names(line: Line, levels: Sequence[Sequence[Span]]) -> list[Name]:
    """The periods and sentences among the spans of all levels. Of two that overlap, the earlier or shorter stays."""
    periods = [name for spans in levels for name in _periods(line, spans)]
    sentences = filter(None, (_sentence(line, span) for spans in levels for span in spans))
    kept: list[Name] = []
    for name in sorted([*periods, *sentences], key=lambda name: (name.first, name.name, name.last)):
        if not kept or name.first > kept[-1].last:
            kept.append(name)
    return kept

"""Phrases of the length that the user wants, and sections of several phrases."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from breathmark.errors import BreathmarkError
from breathmark.music.melody import Melody
from breathmark.music.meter import parse_meter

Floats = NDArray[np.float64]

_AMOUNT = re.compile(r"([0-9]{1,6}(?:\.[0-9]+)?) ?(bars?|notes?|s|seconds?|)")
_RELATIVE = {"shorter": 0.5, "longer": 2.0}
_FIRMNESS = 5.0  # what a phrase of half or twice the wanted length costs, against a boundary's log probability
_LEAST_PROBABILITY = 1e-9
_DIVIDING = 0.1


def _gaps(melody: Melody) -> Floats:
    """Ticks from each onset to the next."""
    end = melody.onset_ticks[-1] + melody.duration_ticks[-1] + melody.final_rest_ticks
    return np.diff(np.array([*melody.onset_ticks, end], float))


def _merit(melody: Melody, probability: Floats, ends: Sequence[int]) -> Floats:
    """How good each note is as a boundary. Among sure ones, a long note or the final's pitch wins."""
    gaps = _gaps(melody)
    probability = np.maximum(probability, _LEAST_PROBABILITY)
    # However sure the model is that a phrase is whole, it still knows the best place to divide it.
    inner = probability.copy()
    inner[list(ends)] = _LEAST_PROBABILITY
    phrase = np.searchsorted(ends, np.arange(len(melody)))
    merit = np.log(np.maximum(probability, _DIVIDING * inner / np.bincount(phrase, inner)[phrase]))
    merit += 0.3 * np.clip(np.log2(gaps / np.median(gaps)) - 2, -3, 0)
    merit -= 0.2 * ((np.array(melody.pitch) - melody.pitch[-1]) % 12 != 0)
    return merit


def _best_cuts(merit: Floats, clock: Floats, wanted: float, candidates: Sequence[int], fixed: set[int]) -> list[int]:
    """The candidates that best divide the melody into spans of about ``wanted`` on a clock read after each note."""
    notes = np.array(candidates)
    times = np.append(0, clock[notes])
    best, back = np.zeros(len(times)), np.zeros(len(times), int)
    reach = np.searchsorted(times, times - 3 * wanted)
    floor = 0
    for cut in range(1, len(times)):
        first = max(floor, min(reach[cut], cut - 1))
        ratio = np.maximum(times[cut] - times[first:cut], 1e-9) / wanted
        totals = best[first:cut] - _FIRMNESS * np.log2(ratio) ** 2 * np.maximum(ratio, 0.5)
        back[cut] = first + totals.argmax()
        best[cut] = totals.max() + merit[notes[cut - 1]]
        if notes[cut - 1] in fixed:
            floor = cut
    cuts, cut = [], len(times) - 1
    while cut:
        cuts.append(int(notes[cut - 1]))
        cut = int(back[cut])
    return cuts[::-1]


def _typical_length(clock: Floats, ends: Sequence[int]) -> float:
    return float(np.median(np.diff(clock[list(ends)], prepend=0)))


def _sung_seconds(melody: Melody, tempo: float | None) -> tuple[Floats, Floats]:
    """When each note starts and stops."""
    onsets, durations = np.array(melody.onset_ticks, float), np.array(melody.duration_ticks, float)
    if melody.seconds and len(melody) > 1 and not tempo:
        starts = np.array(melody.seconds)
        pace = np.diff(starts) / np.diff(onsets)
        return starts, starts + durations * np.append(pace, pace[-1])
    if not (tempo := tempo or melody.tempo):
        raise BreathmarkError("the file gives no tempo, so a length in seconds needs --tempo", melody.id, melody.source)
    tick = 60 / tempo / melody.ticks_per_quarter
    return onsets * tick, (onsets + durations) * tick


def _within_breath(merit: Floats, starts: Floats, stops: Floats, limit: float, first: int, last: int) -> list[int]:
    """The likeliest cuts that leave no piece of a phrase longer than the limit, unless it is a single note."""
    best, back = np.zeros(last - first + 2), np.zeros(last - first + 2, int)
    reach = np.searchsorted(starts[first : last + 1], stops[first : last + 1] - limit - 1e-9)
    for cut in range(1, len(best)):
        earliest = min(reach[cut - 1], cut - 1)
        # Uneven pieces cost a little, so that no single note is left over.
        shares = (stops[first + cut - 1] - starts[first + earliest : first + cut]) / limit
        totals = best[earliest:cut] + np.log(np.clip(shares, 1e-3, 0.5))
        back[cut] = earliest + totals.argmax()
        best[cut] = totals.max() + merit[first + cut - 1] - 1
    cuts, cut = [], len(best) - 1
    while cut:
        cuts.append(first + cut - 1)
        cut = int(back[cut])
    return cuts[::-1]


@dataclass(frozen=True)
class PhraseLength:
    amount: float
    unit: str  # "times" the model's own length, about so many "bars" or "notes", or at most so many "seconds"
    tempo: float | None = None

    @classmethod
    def parse(cls, text: str | float, tempo: float | None = None) -> "PhraseLength":
        """``shorter``, ``longer``, ``4bars`` (or just 4), ``12notes`` or ``6s``."""
        text = str(text).strip().lower()
        if text in _RELATIVE:
            return cls(_RELATIVE[text], "times")
        match = _AMOUNT.fullmatch(text)
        if not match or not float(match[1]):
            raise BreathmarkError(f"{text!r} is not a phrase length: use shorter, longer, 4bars, 12notes or 6s")
        return cls(float(match[1]), {"n": "notes", "s": "seconds"}.get(match[2][:1], "bars"), tempo)

    def apply(self, melody: Melody, probability: Floats, ends: list[int], known: Sequence[int]) -> list[int]:
        """Boundaries for this length, from those that the model chose. The ``known`` ones stay."""
        merit = _merit(melody, probability, ends)
        if self.unit == "seconds":
            starts, stops = _sung_seconds(melody, self.tempo)
            spans = pairwise([-1, *ends])
            return [cut for a, b in spans for cut in _within_breath(merit, starts, stops, self.amount, a + 1, b)]
        steps, wanted = _gaps(melody), self.amount
        if self.unit == "notes":
            steps = np.ones(len(melody))
        elif self.unit == "bars":
            if not any(melody.meter):
                raise BreathmarkError("there is no metre, so give the length in notes", melody.id, melody.source)
            fallback = next(filter(None, melody.meter))
            steps /= [float(parse_meter(m or fallback).bar) * melody.ticks_per_quarter for m in melody.meter]
        clock = np.cumsum(steps)
        candidates: Sequence[int] = range(len(melody))
        if self.unit == "times":
            # Longer phrases join the model's own, and shorter ones divide them.
            wanted *= _typical_length(clock, ends)
            candidates, known = (ends, known) if self.amount > 1 else (candidates, ends)
        return _best_cuts(merit, clock, wanted, candidates, set(known))


def section_ends(melody: Melody, probability: Floats, ends: Sequence[int]) -> list[int]:
    """Which boundaries also close a section: those at repeat signs and double bars, and about every second one."""
    clock = np.cumsum(_gaps(melody))
    boundaries = np.array(ends)
    fixed = set()
    for sign in melody.signs:
        if sign.kind in ("repeat_start", "repeat_end", "double_bar"):
            # A pickup may stand before the sign.
            nearest = int(boundaries[np.abs(clock[boundaries] - sign.tick).argmin()])
            fixed.add(nearest)
    inner_signs = fixed - {ends[-1]}
    if inner_signs:
        return sorted(inner_signs | {ends[-1]})
    return _best_cuts(_merit(melody, probability, ends), clock, 2 * _typical_length(clock, ends), ends, set())

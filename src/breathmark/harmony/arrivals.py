"""A cadence's type, its key and the chord on which it arrives are decided together, so that each bears out the others.

``benchmarks/cadences.py naming`` measures this on ``dev``, which does not change over the range given for a constant.
"""

from collections.abc import Collection, Mapping
from typing import NamedTuple

import numpy as np

from breathmark.harmony.decoding import Peaks
from breathmark.harmony.outputs import QUALITIES, TYPES
from breathmark.harmony.slices import Slices, extreme
from breathmark.harmony.texture import run_starts
from breathmark.networks.recurrence import Array

# Of the chord on which each of `TYPES` arrives; -1 if that may be any.
_ROOT_ABOVE_TONIC = np.array([{"PAC": 0, "IAC": 0, "PC": 0, "HC": 7}.get(name, -1) for name in TYPES])
_PAC, _IAC, _DC = map(TYPES.index, ("PAC", "IAC", "DC"))
_TOLD_BY_A_LINE = 3  # of `TYPES`; the others differ from these only in the bass
_MINOR = list(QUALITIES).index("m")
_TONICS = np.arange(24) % 12
_TRIADS = np.array([sum(1 << (root + step) % 12 for step in (0, 3, 4, 7)) for root in range(12)])  # a bit a note
_ANY_KEY = 0.01  # from 0 to 0.05; a cadence can confirm a key that was not heard before it
_ENOUGH = 0.2  # from 0.05 to 0.5; a type loses nothing if its chord has this chance
Sounded = tuple[int, int]  # an onset and a pitch


class Arrivals(NamedTuple):
    """A value for each peak."""

    types: Array  # its index in `TYPES`
    keys: Array
    roots: Array  # of its chord
    stops: Array  # the first onset after its chord


def outer_note(slices: Slices, span: range, line: Array, wanted: Collection[int]) -> Sounded:
    """A line's first note of a wanted pitch class, so as to pass over an appoggiatura; or else its first.

    While one hand rests, the other has both the highest note and the lowest. Those far from the line do not count.
    """
    pitches, voices = line[span.start : span.stop].tolist(), slices.voices[span.start : span.stop].tolist()
    edge = min(pitches) if line is slices.bass else max(pitches)
    notes = [(at, pitch) for at, pitch, count in zip(span, pitches, voices) if count > 1 or abs(pitch - edge) < 12]
    return next((note for note in notes if note[1] % 12 in wanted), notes[0])


def tonic_on_top(slices: Slices, span: range, tonic: int) -> Sounded | None:
    """In the tune, or else above it. Analysts allow it to come late: to ask for it first costs 0.007 in typed F1."""
    notes = (outer_note(slices, span, line, [tonic]) for line in (slices.tune, slices.top))
    return next((note for note in notes if note[1] % 12 == tonic), None)


def _is_perfect(slices: Slices, span: range, tonic: int) -> bool:
    # Only in four parts or more is the lowest note surely the bass, which in a perfect cadence leaps.
    before, at = max(span.start - 1, 0), span.start
    if abs(slices.bass[at] - slices.bass[before]) in (1, 2) and min(slices.voices[at], slices.voices[before]) >= 4:
        return False
    return outer_note(slices, span, slices.bass, [tonic])[1] % 12 == tonic and bool(tonic_on_top(slices, span, tonic))


def _stops(slices: Slices, heads: Mapping[str, Array], at: Array) -> Array:
    """An arrival lasts until another root is heard, for half a beat at least and a bar at most."""
    changes = np.append(run_starts(heads["root"].argmax(axis=1)), len(slices))
    least, most = np.searchsorted(slices.time, slices.time[at] + [slices.beat[at] // 2, slices.bar[at]])
    return np.maximum(np.minimum(changes[np.searchsorted(changes, at, "right")], most), np.maximum(least, at + 1))


def _likeliest(chances: Array, imperfect: Array | list[int]) -> Array:
    """What cannot be a perfect authentic cadence may well be an imperfect one."""
    chances[imperfect, _IAC] += chances[imperfect, _PAC]
    chances[imperfect, _PAC] = -1
    return chances.argmax(axis=1)


def _roots(slices: Slices, heard: Array, window: tuple[Array, Array]) -> Array:
    """The chances that were ``heard``, less those of roots whose triad has no note in the bass."""
    basses = extreme(np.bitwise_or, 1 << slices.bass % 12, window)
    roots = (heard + 1e-6) * (basses[:, None] & _TRIADS > 0)
    return roots / roots.sum(axis=1, keepdims=True)


def _fits(root: Array, major: Array) -> Array:
    """For each arrival, type and key: the chance that the chord is one on which such a cadence arrives."""
    fits = np.ones((len(root), len(TYPES), 24))
    for kind, above in enumerate(_ROOT_ABOVE_TONIC.tolist()):
        if above >= 0:
            fits[:, kind] = root[:, (_TONICS + above) % 12]
            # A minor key may close on a major chord, but no key's dominant is minor.
            fits[:, kind, : 24 if above else 12] *= major
    fits[:, _DC] -= root[:, _TONICS]
    return fits


def arrivals(slices: Slices, heads: Mapping[str, Array], peaks: Peaks, keys: Array) -> Arrivals:
    """Each type is tried in the key that suits it best, and must suit the chord and the outer voices."""
    at = peaks.at
    if slices.single_line or not len(at):
        types = _likeliest(peaks.types[:, :_TOLD_BY_A_LINE].copy(), (slices.top - keys)[at] % 12 > 0)
        return Arrivals(types, keys[at], keys[at] % 12, at + 1)
    stops = _stops(slices, heads, at)
    roots = _roots(slices, heads["root"][at], (at, stops))
    fits = _fits(roots, 1 - heads["quality"][at, _MINOR, None])
    tried = (fits * (heads["key"][np.maximum(at - 1, 0)] + heads["key"][at] + _ANY_KEY)[:, None]).argmax(axis=2)
    chances = peaks.types * np.minimum(np.take_along_axis(fits, tried[..., None], axis=2)[..., 0], _ENOUGH)
    claimed = np.flatnonzero(chances.argmax(axis=1) == _PAC).tolist()
    denied = [peak for peak in claimed if not _is_perfect(slices, range(at[peak], stops[peak]), tried[peak, _PAC] % 12)]
    types = _likeliest(chances, denied)
    for peak in np.flatnonzero(types == _IAC).tolist():
        # The dominant in the bass, and a beat later the tonic in both outer voices, is perfect by definition.
        # On `dev` this raises the F1 of typed cadences by 0.003.
        span, tonic = range(at[peak], at[peak] + 1), tried[peak, _IAC] % 12
        led = slices.bass[slices.time.searchsorted(slices.time[span.start] - slices.beat[span.start]) : span.start]
        if (led % 12 == (tonic + 7) % 12).any() and slices.voices[span.start] > 1 and _is_perfect(slices, span, tonic):
            types[peak] = _PAC
    chosen, above = tried[np.arange(len(at)), types], _ROOT_ABOVE_TONIC[types]
    return Arrivals(types, chosen, np.where(above < 0, roots.argmax(axis=1), (chosen + above) % 12), stops)

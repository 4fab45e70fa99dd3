"""From times as played to note values. Times here are in quarter notes, as floats, until they are put on a grid."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import groupby
from math import exp, log, pi, sqrt
from typing import NamedTuple

from breathmark.music.score import QUARTER

# Divisions of a quarter note, simplest first, and how many nats of better fit each needs before it is believed.
_DIVISIONS = {1: 0.0, 2: 0.5, 4: 2.0, 3: 3.5, 6: 5.0, 8: 6.0, 12: 9.0, 16: 10.0, 5: 10.0, 7: 11.0, 24: 13.0, 48: 17.0}
# Where in a quarter note onsets fall, in twenty-fourths; each of the others has a small share.
_COMMON_PLACES = {0: 0.45, 12: 0.25, 6: 0.06, 18: 0.08, 8: 0.035, 16: 0.045}
_RARE_SHARE, _STRAY_SHARE = 0.003, 0.026
_BINS = 96
_EXACT = 0.004
_JITTERS = (_EXACT, 0.012, 0.025, 0.04, 0.06)
_LAGS = range(-6, 7)  # in bins
_SHORTEST_REST = 0.11


class Click(NamedTuple):
    """How a performance lies on the file's own beats."""

    jitter: float  # the standard deviation of an onset
    lag: float  # how far behind the beat it is as a whole


@lru_cache
def _evidence(jitter: float) -> list[float]:
    """For each bin of a quarter note, the log odds that an onset there was played to a click rather than freely."""

    def density(phase: float) -> float:
        distances = {place: abs((phase - place / 24 + 0.5) % 1 - 0.5) for place in range(24)}
        bells = (_COMMON_PLACES.get(p, _RARE_SHARE) * exp(-0.5 * (d / jitter) ** 2) for p, d in distances.items())
        return _STRAY_SHARE + sum(bells) / (jitter * sqrt(2 * pi))

    return [log(density(index / _BINS)) for index in range(_BINS)]


def find_click(onsets: Iterable[float]) -> Click | None:
    """None if the music was played with no regard to the file's beats."""
    bins = Counter([round(onset * _BINS) % _BINS for onset in onsets])
    if all(index % 4 == 0 for index in bins) and bins[0]:
        return Click(_EXACT, 0)

    def odds(jitter: float, lag: int) -> float:
        evidence = _evidence(jitter)
        return sum([count * evidence[(index - lag) % _BINS] for index, count in bins.items()]) - 2 * bool(lag)

    best, jitter, lag = max((odds(jitter, lag), jitter, lag) for jitter in _JITTERS for lag in _LAGS)
    # An invented metre does more harm than a lost one, so a click needs more than even odds.
    needed = 0.1 * bins.total() + min(0.3 * bins.total(), 3)
    return Click(jitter, lag / _BINS) if best > needed else None


@lru_cache(maxsize=4096)
def _on_grid(phases: tuple[float, ...], following: float | None, jitter: float) -> list[int]:
    """The onsets within one quarter note, in ticks, on the simplest grid that fits them and keeps them apart."""

    def cost(division: int) -> float:
        steps = [round(phase * division) for phase in phases]
        misfit = sum(((phase - step / division) / jitter) ** 2 for phase, step in zip(phases, steps)) / 2
        merged = len(steps) - len(set(steps)) + (following is not None and steps[-1] == division)
        return _DIVISIONS[division] + misfit + 8 * merged

    division = min(_DIVISIONS, key=cost)
    return [round(phase * division) * QUARTER // division for phase in phases]


def _quantised_onsets(onsets: Sequence[float], jitter: float) -> list[int]:
    ticks: list[int] = []
    for beat, inside in groupby(onsets, int):
        phases = tuple([round(onset - beat, 4) for onset in inside])
        after = len(ticks) + len(phases)
        following = 1 if after < len(onsets) and onsets[after] < beat + 1 + 2 * jitter else None
        ticks += [beat * QUARTER + tick for tick in _on_grid(phases, following, jitter)]
    return ticks


def _articulation(onsets: Sequence[float], ends: Sequence[float], jitter: float) -> tuple[float, float]:
    """For what share of its value a note is usually held, and by what share that varies."""
    played = jitter > _EXACT
    shares = (
        (end - onset) / (following - onset)
        for onset, end, following in zip(onsets, ends, onsets[1:])
        if following > onset
    )
    # In a sequenced file, three quarters of a value is a dotted note and a rest.
    held = sorted([min(share, 1) for share in shares if share > (0.55 if played else 0.76)]) or [1]
    usual = held[len(held) // 2]
    spread = held[3 * len(held) // 4] - held[len(held) // 4]
    return usual, min(max(1.5 * spread, 0.15 if played else 0.01), 0.25)


def quantise(onsets: Sequence[float], ends: Sequence[float], click: Click) -> list[tuple[int, int]]:
    """The onset and duration of each note of a line, in ticks. A grace note may come out with no duration."""
    onsets = [max(onset - click.lag, 0) for onset in onsets]
    ends = [end - click.lag for end in ends]
    usual, slack = _articulation(onsets, ends, click.jitter)
    starts = _quantised_onsets(onsets, click.jitter)
    values = []
    for start, following, onset, end in zip(starts, [*starts[1:], None], onsets, ends):
        length = (end - onset) / usual
        tolerance = slack * length + 2 * click.jitter
        room = None if following is None else following - start
        if room is not None and room / QUARTER - length <= max(tolerance, _SHORTEST_REST):
            values.append((start, room))
            continue
        for division in _DIVISIONS:
            step = QUARTER // division
            duration = round((start + length * QUARTER) / step) * step - start
            if duration > 0 and abs(duration / QUARTER - length) <= tolerance:
                break
        values.append((start, max(duration, QUARTER // 48)))
    return values

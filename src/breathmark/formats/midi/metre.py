"""The bars that the notes show, where they contradict those that a file states.

Scores are log chances by the network of `accents`. The costs and margins below were set by hand, those for accents on
abc2midi's playing of the Nottingham tunes. What is said of the others was measured on the dev split's pop and folk
songs and the train split's bands. Rerun ``benchmarks/midi_metre.py dev`` after changing any of them.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from breathmark.formats.midi.accents import CELL, heard, strengths_of
from breathmark.music.arrays import Floats, Integers, distinct
from breathmark.music.barring import Stretch, regular_bars
from breathmark.music.bars import bar_ticks
from breathmark.music.heads import Played
from breathmark.music.meter import parse_meter
from breathmark.music.score import QUARTER, Time
from breathmark.networks.paths import steadiest_path

_SIXTEENTH = 3  # cells
# The metres that are inferred, each with what it must gain at each onset over the commoner one that it resembles.
_METERS = {"4/4": 0.0, "3/4": 0.0, "6/8": 0.0, "2/4": 0.1, "9/8": 0.05}
_FEWEST_ONSETS = 12  # the network learned from passages of 14 notes or more
_LONGEST_BAR = 12 * QUARTER  # a limit on the work, which 12/4 still meets
_GROUP = 4  # onsets between which the bars may not shift. That saves time, and finds pop's bars as well as 1 does.
_SHIFT = 25.0  # what an irregular bar costs. Half or twice as much finds about as many of pop's bars.
# The middle of a bar often sounds like its start, so a pickup of over five sixteenths has a cost at each onset.
# Without it, a few folk songs lose their right barlines.
_LONGEST_PICKUP, _LONG_PICKUP = 5, 0.6
_ACCENT = 15.0  # what a program's accent adds to the log odds of a downbeat; the network can take only 4 away
_ACCENTED_BARS = 0.6  # of the accents must come a bar apart
_BEAT = 2  # among the strengths
_NEVER = 2**60


class _Margin(NamedTuple):
    """What a reading must gain to overrule a file."""

    in_all: float
    each_onset: float = 0
    # Syncopated music fits no bars well, so a reading must also gain so many times what it leaves unexplained.
    misfits: float = 0


# Barlines mean little beside a program's accents, or where the music misses the file's beats.
_OVER_ACCENTS, _OVER_NO_BEATS = _Margin(4), _Margin(4, 0.15)
_OVER_A_METRE = _Margin(30, 0.7)  # with the margin above, some right files lose their 4/4
# Chosen on the lines of ``benchmarks/midi_metre.py dev``: to spare right barlines first, and then to find pickups.
_OVER_A_START, _OVER_BARLINES = _Margin(10, 0.15, 2), _Margin(200, 2, 8)


class Cues(NamedTuple):
    """What a file says of its bars beside its notes."""

    accents: Integers  # see `bar_accents`
    bass_drum: Floats  # the onsets, in quarter notes
    snare: Floats


class _Reading(NamedTuple):
    meter: str
    downbeats: list[tuple[int, int]]  # from each cell on, the cell of one downbeat
    score: float = 0  # the log chance of the onsets, less the costs of its irregular bars and its pickup

    def strengths(self, cells: Integers) -> Integers:
        firsts, downbeats = np.array(self.downbeats).T
        return strengths_of(self.meter).take(cells - downbeats[firsts[1:].searchsorted(cells, "right")], mode="wrap")

    def misfit(self, cells: Integers, chances: Floats) -> float:
        return -float(chances[np.arange(len(cells)), self.strengths(cells)].sum())

    def off_beat(self, bass_drum: Integers, snare: Integers) -> Integers:
        """How weak each drum's places are. The bass drum likes the downbeat, and the snare any beat."""
        return np.array([self.strengths(bass_drum).sum(), np.maximum(self.strengths(snare), _BEAT).sum()])


def _fits(cells: Integers, chances: Floats, meter: str) -> Floats:
    """For each group of onsets, the log chance of what it holds if a bar starts on each sixteenth."""
    strengths = strengths_of(meter)
    places = np.arange(len(strengths))
    classes = strengths[places[:, None] - places[::_SIXTEENTH]].take(cells % len(places), axis=0)
    fits = np.zeros((len(cells) + -len(cells) % _GROUP, classes.shape[1]), chances.dtype)
    fits[: len(cells)] = chances.take(classes + np.arange(0, chances.size, chances.shape[1])[:, None])
    return fits.reshape(-1, _GROUP, classes.shape[1]).sum(axis=1)


def _best_reading(
    cells: Integers, chances: Floats, meter: str, long_pickup: float = 0, shift: float = _SHIFT
) -> _Reading:
    """The best path through the places of the downbeat."""
    totals = _fits(cells, chances, meter)
    totals[:, _LONGEST_PICKUP + 1 :] -= long_pickup * _GROUP
    phases, total = steadiest_path(totals, shift)
    groups = np.flatnonzero(np.diff(phases, prepend=-1))
    return _Reading(meter, list(zip(cells[groups * _GROUP].tolist(), (phases[groups] * _SIXTEENTH).tolist())), total)


def _plainly_agree(onset: Integers, duration: Integers, stretch: Stretch) -> bool:
    """Whether clearly more is struck on the downbeats than anywhere else, which spares most files the network."""
    bar = int(stretch.bar) // CELL
    weights = np.bincount((onset - int(stretch.start)) // CELL % bar, np.minimum(duration, 2 * QUARTER), bar)
    weights[bar // 2] *= 0.8  # the middle of a bar may be as heavy as its start
    # The lead that chance could give shrinks with the root of the number of notes.
    return bool(weights[0] > min(1 + 7 / len(onset) ** 0.5, 1.5) * weights[1:].max())


def _is_usable(meter: str | None) -> bool:
    return meter is not None and bar_ticks(meter) % (_SIXTEENTH * CELL) == 0 and CELL < bar_ticks(meter) <= _LONGEST_BAR


def states_bars(stretches: Sequence[Stretch], onset: Integers) -> bool:
    """Bars of one beat, through most of a piece, are what a program writes when it knows only the beats."""
    counts = np.diff(np.sort(onset).searchsorted([float(each.start) for each in stretches]), append=len(onset))
    barred = [count for each, count in zip(stretches, counts) if each.meter and parse_meter(each.meter).numerator > 1]
    return bool(2 * sum(barred) > len(onset))


def bar_accents(onset: Integers, velocity: Integers, stated: Sequence[Stretch]) -> Integers:
    """The onsets of a line's loudest notes, if it has a program's two or three levels and they come a bar apart."""
    loudest = onset[velocity == velocity.max()][1:]  # the first note is loud wherever it stands
    a_bar_apart = np.isin(np.diff(loudest), [int(stretch.bar) for stretch in stated]).sum()
    is_pattern = 1 < len(distinct(velocity)) <= 3 and a_bar_apart >= max(_ACCENTED_BARS * len(loudest), 3)
    return loudest if is_pattern else loudest[:0]


class Listener:
    def __init__(self, notes: Played, adrift: bool, cues: Cues) -> None:
        """Notes that are ``adrift`` lie beside the file's beats, so that its barlines mean nothing."""
        order = notes.onset.argsort(kind="stable")
        self._onset, self._duration, self._pitch = notes.onset[order], notes.duration[order], notes.pitch[order]
        self._adrift = adrift
        self._drums = [np.rint(4 * hits).astype(np.int64) * _SIXTEENTH for hits in (cues.bass_drum, cues.snare)]
        # Whoever puts silence before the first note does so to put it in its place.
        self._unpadded = bool(self._onset[0] == 0)
        self._accents = cues.accents if self._unpadded else cues.accents[:0]

    @cached_property
    def _heard(self) -> tuple[Integers, Floats]:
        cells, chances = heard(self._onset, self._duration, self._pitch)
        chances[:, 0] += _ACCENT * np.isin(cells, (self._accents + CELL // 2) // CELL)
        return cells, chances

    def _agrees(self, stretch: Stretch, stop: int) -> bool:
        inside = slice(*self._onset.searchsorted([int(stretch.start), stop]))
        if inside.stop - inside.start < _FEWEST_ONSETS:
            return True
        if len(accents := self._accents[slice(*self._accents.searchsorted([int(stretch.start), stop]))]):
            return not ((accents - int(stretch.start)) % int(stretch.bar)).any()
        return not self._adrift and _plainly_agree(self._onset[inside], self._duration[inside], stretch)

    def _best(self, cells: Integers, chances: Floats, meters: Sequence[str]) -> _Reading:
        readings = [_best_reading(cells, chances, meter) for meter in meters]
        return max(readings, key=lambda reading: reading.score - _METERS.get(reading.meter, 0) * len(cells))

    def _better(self, stretch: Stretch, stop: int, may_change: bool) -> _Reading | None:
        if not stretch.meter or not _is_usable(stretch.meter) or stretch.bar != bar_ticks(stretch.meter):
            return None
        if self._agrees(stretch, stop):
            return None
        cells, chances = self._heard
        inside = slice(*cells.searchsorted([stretch.start // CELL, stop // CELL]))
        cells, chances = cells[inside], chances[inside]
        if len(cells) < _FEWEST_ONSETS:
            return None
        own = _Reading(stretch.meter, [(0, int(stretch.start // CELL))])
        own = own._replace(score=-own.misfit(cells, chances))
        drums = [hits[(hits >= cells[0]) & (hits <= cells[-1])] for hits in self._drums]

        def beats(reading: _Reading, rival: _Reading, margin: _Margin) -> bool:
            needed = np.dot(margin, [1, len(cells), reading.misfit(cells, chances)])
            return bool(reading.score - rival.score > needed)

        accented = len(self._accents) > 0
        may_change = may_change and not accented
        loose = self._adrift or accented
        best = _best_reading(cells, chances, own.meter, _LONG_PICKUP * (stretch.start == 0 and not loose))
        margin = _OVER_NO_BEATS if self._adrift else _OVER_ACCENTS if accented else _OVER_BARLINES
        # 4/4 is what a sequencer says when it was told nothing.
        if may_change and (own.meter == "4/4" or self._adrift):
            meters, needed = (list(_METERS), _OVER_NO_BEATS) if self._adrift else (["3/4", "6/8"], _OVER_A_METRE)
            other = self._best(cells, chances, meters)
            if beats(other, best, needed) and beats(other, own, needed):
                best, margin = other, needed
        if not loose and self._unpadded and stretch.start == 0 and best.meter == own.meter:
            # A pickup moves every bar alike. Syncopation, which moves only some, must not pass for one.
            pickup = _best_reading(cells, chances, own.meter, _LONG_PICKUP, np.inf)
            if beats(pickup, own, _OVER_A_START) and not beats(best, pickup, _OVER_A_METRE):
                best, margin = pickup, _OVER_A_START
        return best if beats(best, own, margin) and all(best.off_beat(*drums) <= own.off_beat(*drums)) else None

    def bars(self, stated: Sequence[Stretch], may_change: bool) -> list[Stretch] | None:
        """Other bars than the ``stated`` ones, if the notes call for them."""
        if not any(stretch.meter for stretch in stated) or len(self._onset) < _FEWEST_ONSETS:
            return None
        if not states_bars(stated, self._onset):
            return regular_bars(_runs(self._best(*self._heard, list(_METERS)), 0, _NEVER)) if may_change else None
        stops = [*(stretch.start for stretch in stated[1:]), _NEVER]
        readings = [self._better(stretch, int(stop), may_change) for stretch, stop in zip(stated, stops)]
        if not any(readings):
            return None
        runs: list[tuple[Time, str | None]] = []
        for stretch, stop, reading in zip(stated, stops, readings):
            runs += _runs(reading, stretch.start, stop) if reading else [(stretch.start, stretch.meter)]
        return regular_bars(runs)


def _runs(reading: _Reading, start: Time, stop: Time) -> list[tuple[Time, str | None]]:
    """The first downbeat of each run of equal bars."""
    bar = bar_ticks(reading.meter)
    firsts = [start, *(cell * CELL for cell, _ in reading.downbeats[1:])]
    downbeats = [first + (downbeat * CELL - first) % bar for first, (_, downbeat) in zip(firsts, reading.downbeats)]
    return [(time, reading.meter) for time, until in zip(downbeats, [*downbeats[1:], stop]) if time < min(until, stop)]

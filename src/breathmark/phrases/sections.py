"""The handful of sections of a long melody: by its repeat signs, by what comes back, and by its longest breaks."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from breathmark.music.arrays import Integers
from breathmark.music.key import diatonic_steps
from breathmark.music.melody import Melody
from breathmark.music.playing import bar_ticks_at, melody_passes
from breathmark.phrases.returns import Themes

_HANDFUL, _MOST = 5, 12  # only signs and the returns of the opening make more than a handful
_FEWEST_BARS, _SMALLEST_SHARE = 6, 0.04  # of a section that no sign marks
_STROPHE_SHARE = 0.15  # music that is repeated at once makes two sections only if it is this much of the whole
_FIRST_HALF_SHARE = 0.2
_THEME_BARS, _MOST_THEME_NOTES = 4, 64
_SMOOTHED_BARS = 5  # on either side, so that a reprise may stray for some bars
_FIGURE = 6  # moves from one pitch to another
_DISTANCES_TRIED = 24
_INTERLUDE_BARS = 1.75


class Reprise(NamedTuple):
    """Music that comes back later, in any key and perhaps varied. Times are in ticks."""

    start: int
    stop: int
    later: int  # by how much
    moved: int  # by how many steps, in any octave


def _likely_distances(onsets: list[int], steps: list[int]) -> list[tuple[int, int]]:
    """The times and steps by which most figures are moved when they recur. Repeated notes count as one."""
    notes = [note for note, step in enumerate(steps) if not note or step != steps[note - 1]]
    moves = bytes([(steps[after] - steps[before]) % 7 for before, after in pairwise(notes)])
    places: defaultdict[bytes, list[int]] = defaultdict(list)
    votes: Counter[tuple[int, int]] = Counter()
    for index, note in enumerate(notes[:-_FIGURE]):
        earlier = places[moves[index : index + _FIGURE]]
        for other in {*earlier[:2], *earlier[-2:]}:
            votes[onsets[note] - onsets[other], (steps[note] - steps[other]) % 7] += 1
        earlier.append(note)
    return [distance for distance, count in votes.most_common(_DISTANCES_TRIED) if count > 2]


def _likely_returns(onsets: Integers, steps: Integers, bar: int) -> list[tuple[int, int]]:
    """The whole numbers of bars after which most of the opening's notes sound again, however ornamented."""
    opening = np.flatnonzero(onsets[:_MOST_THEME_NOTES] < _THEME_BARS * bar)
    later = bar * np.unique(onsets // bar)[_THEME_BARS:]
    sounding = np.searchsorted(onsets, later[:, None] + onsets[opening], "right") - 1
    shares = ((steps[sounding] - steps[opening]) % 7 == 0).mean(axis=1)
    return [(int(later[best]), 0) for best in np.argsort(-shares, kind="stable")[:_MOST] if shares[best] > 0.6]


def reprises(melody: Melody) -> Iterator[Reprise]:
    """At each likely distance, the stretches in which the same notes mostly sound at the same times."""
    onsets, steps = np.array(melody.onset_ticks), diatonic_steps(melody)
    times, bar = np.append(onsets, melody.end_tick), bar_ticks_at(melody, 0)
    weights = np.minimum(np.diff(times), melody.ticks_per_quarter)
    before, after = (np.searchsorted(onsets, onsets + side * _SMOOTHED_BARS * bar) for side in (-1, 1))
    distances = *_likely_returns(onsets, steps, bar), *_likely_distances(onsets.tolist(), steps.tolist())
    for later, shift in dict.fromkeys(distances):
        sounding = np.searchsorted(onsets, onsets + later, "right") - 1
        same = ((steps[sounding] - steps) % 7 == shift) & (onsets + later < melody.end_tick)
        total = np.append(0, np.cumsum(np.where(same, weights, -weights)))
        edges = np.flatnonzero(np.diff(total[after] > total[before], prepend=False, append=False))
        runs = [(start, stop) for start, stop in times[edges].reshape(-1, 2).tolist() if stop - start >= 2 * bar]
        for start, stop in runs[:_MOST]:
            # Music that goes on repeating itself, as strophes do, is one reprise after another.
            for time in range(start if start >= 2 * bar else 0, stop, later)[:_MOST]:
                yield Reprise(time, min(time + later, stop), later, shift)


def _interludes(melody: Melody, ends: Sequence[int]) -> list[tuple[int, int]]:
    """When long rests start and stop, the longest first."""
    onsets, durations = melody.onset_ticks, melody.duration_ticks
    times = (*onsets, melody.end_tick)
    rests = [(onsets[end] + durations[end], times[end + 1], bar_ticks_at(melody, end)) for end in ends]
    long = [(start, stop) for start, stop, bar in rests if stop - start >= _INTERLUDE_BARS * bar]
    return sorted(long, key=lambda rest: rest[0] - rest[1])[:_MOST]


class _Cuts:
    """The phrases that have been chosen to start sections. The end of the melody counts as one."""

    def __init__(self, melody: Melody, ends: Sequence[int]) -> None:
        self.times = np.array([0, *(melody.onset_ticks[end + 1] for end in ends[:-1]), melody.end_tick])
        self.rests = np.array([0, *(melody.onset_ticks[end] + melody.duration_ticks[end] for end in ends)])
        self.chosen = {0, len(ends)}
        self.bar = bar_ticks_at(melody, 0)
        self.shortest = max(_FEWEST_BARS * self.bar, _SMALLEST_SHARE * melody.end_tick)
        self.interludes = _interludes(melody, ends)
        self.whole: list[tuple[int, int]] = []  # music that comes back is not divided further

    def nearest(self, time: int) -> int:
        """The phrase that starts nearest a time, or after a rest that holds it."""
        return int(np.maximum(self.rests - time, time - self.times).argmin())

    def offer(self, time: int, most: int = _HANDFUL) -> bool:
        """Start a section near this time, if there are not yet ``most``, and it cuts nothing short."""
        time = self.times[self.nearest(time)]
        # A few bars before an interlude still belong to the section.
        soon = [stop for start, stop in self.interludes if start - _THEME_BARS * self.bar < time < stop]
        time = min(soon, default=time)
        inside = any(start + self.shortest / 2 < time < stop - self.shortest / 2 for start, stop in self.whole)
        if inside or len(self.chosen) > most or np.abs(self.times[list(self.chosen)] - time).min() < self.shortest:
            return False
        self.chosen.add(self.nearest(time))
        return True

    def offer_reprise(self, reprise: Reprise, most: int = _HANDFUL) -> None:
        start, stop, later, _ = reprise
        if start + later - stop >= self.shortest or later >= _STROPHE_SHARE * self.times[-1]:
            for time in (start + later, start, stop, stop + later):
                self.offer(time, most)
            self.whole += (start, stop), (start + later, stop + later)


def _home_returns(melody: Melody, theme: int, found: Sequence[Reprise]) -> list[int]:
    """The times at which a theme comes back in its own key: note for note, or varied for some bars."""
    notes = [note for note in Themes(melody).returns(theme) if (melody.pitch[note] - melody.pitch[theme]) % 12 == 0]
    start, bar = melody.onset_ticks[theme], bar_ticks_at(melody, theme)
    varied = [
        r for r in found if not r.moved and r.start < start + 2 * bar and r.stop >= start + (_THEME_BARS - 1) * bar
    ]
    return sorted({*(melody.onset_ticks[note] for note in notes), *(start + reprise.later for reprise in varied)})


def sections(melody: Melody, ends: Sequence[int]) -> list[int]:
    """Those of the boundaries ``ends`` that close a section."""
    cuts = _Cuts(melody, ends)
    signed = {(s.stretches[0][0], s.stretches[-1][1]): s.repeated for s, _ in melody_passes(melody)}
    for start, _ in signed:
        if 2 * cuts.bar <= start <= melody.end_tick - 2 * cuts.bar:
            cuts.chosen.add(cuts.nearest(start))
    every = sorted(reprises(melody), key=lambda reprise: reprise.start - reprise.stop)
    found = [reprise for reprise in every if reprise.stop - reprise.start >= cuts.shortest]
    repeated = [span for span, twice in signed.items() if twice]
    if 0 < len(repeated) < 3 and repeated[0][1] - repeated[0][0] >= _FIRST_HALF_SHARE * melody.end_tick:
        # In a dance or a sonata movement, the first half stays whole, and so does all from its return onwards.
        opening, middle = repeated[0]
        times = [r.start + r.later for r in found if abs(r.start - opening) < 2 * cuts.bar]
        times += _home_returns(melody, min(melody.note_before(opening) + 1, len(melody) - 1), every)
        for time in times:
            if time > middle and cuts.offer(time):
                break
    else:
        cuts.whole += repeated
        for reprise in (reprise for reprise in found if not reprise.start):
            cuts.offer_reprise(reprise, _MOST)
        for before, time in pairwise([0, *_home_returns(melody, 0, every)]):
            if time - before >= 2 * cuts.shortest:
                cuts.offer(time, _MOST)
        for reprise in found:
            cuts.offer_reprise(reprise)
        for _, time in cuts.interludes:
            cuts.offer(time)
    return [ends[phrase - 1] for phrase in sorted(cuts.chosen)[1:]]

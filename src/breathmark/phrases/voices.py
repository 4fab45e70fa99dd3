"""Voices that move together breathe together: each takes its phrases from the first voice that it moves with."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from breathmark.lines.evidence import score_times
from breathmark.music.arrays import Flags, Floats, Integers
from breathmark.music.melody import Melody

_AROUND = 6  # notes on each side of a place
_TOGETHER = 0.7  # the least share of the two voices' notes there that start with one of the other's, on average
_MOST_LEADERS = 8


class Following(NamedTuple):
    """Where one melody of a batch follows another. A place is the one after a written note."""

    follower: int
    leader: int
    places: Integers
    leading: Integers  # for each, the leader's place; -1 where the leader is in mid-note
    held: Integers  # the leader's places at which the follower is in mid-note


def _scores(melodies: Sequence[Melody]) -> Iterator[list[int]]:
    """The voices of each score that has several, which stand next to each other."""
    voices: dict[str | None, int] = {}
    piece = None
    for index, melody in enumerate(melodies):
        own = melody.source, melody.piece, melody.id
        if own != piece or melody.part_number in voices or melody.part_number is None:
            if len(voices) > 1:
                yield list(voices.values())
            voices, piece = {}, own
        voices[melody.part_number] = index
    if len(voices) > 1:
        yield list(voices.values())


def _share_near(times: Floats, shared: Flags, starts: Floats, stops: Floats) -> Floats:
    low, high = np.searchsorted(times, starts), np.searchsorted(times, stops, "right")
    total = np.append(0, np.cumsum(shared))
    return (total[high] - total[low]) / np.maximum(high - low, 1)


def _together(follower: Melody, leader: Melody, times: Floats, lead: Floats) -> Flags:
    """For each of the follower's notes, whether the two voices have much the same rhythm and words round it."""
    _, own, other = np.intersect1d(times, lead, assume_unique=True, return_indices=True)
    if follower.syllables and leader.syllables:
        pairs = ((follower.syllables[a], leader.syllables[b]) for a, b in zip(own.tolist(), other.tolist()))
        same = np.array([not (a and b) or a[0].lower() == b[0].lower() for a, b in pairs], bool)
        own, other = own[same], other[same]
    notes = np.arange(len(times))
    starts, stops = times[np.maximum(notes - _AROUND, 0)], times[np.minimum(notes + _AROUND, notes[-1])]
    mine = _share_near(times, np.isin(notes, own), starts, stops)
    theirs = _share_near(lead, np.isin(np.arange(len(lead)), other), starts, stops)
    return (mine + theirs >= 2 * _TOGETHER) & (np.minimum(mine, theirs) >= _TOGETHER / 2)


def followings(melodies: Sequence[Melody], probability: Callable[[int], Floats]) -> Iterator[Following]:
    """Voices with words lead those without, and upper voices lower ones. ``probability`` gives a melody's own."""
    for voices in _scores(melodies):
        voices.sort(key=lambda voice: not melodies[voice].syllables)
        onsets = {voice: score_times(melodies[voice])[:-1] for voice in voices}
        for rank, follower in enumerate(voices):
            times = onsets[follower]
            free = np.ones(len(times) - 1, bool)
            for leader in voices[: min(rank, _MOST_LEADERS)]:
                lead = onsets[leader]
                places = np.flatnonzero(free & _together(melodies[follower], melodies[leader], times, lead)[1:])
                if len(lead) < 2 or not len(places):
                    continue
                free[places] = False
                # Of the leader's places during a note of the follower's, the likeliest stands for that note's end.
                during = np.searchsorted(times, lead[1:]) - 1
                order = np.lexsort((probability(leader)[:-1], during))
                leading = np.full(len(times) + 1, -1)
                leading[during[order]] = order
                held = np.flatnonzero(np.isin(during, places) & ~np.isin(lead[1:], times))
                yield Following(follower, leader, places, leading[places], held)

"""Voices that move together breathe together: each takes its phrases from the first voice that it moves with."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from breathmark.music.arrays import Flags, Floats, Integers
from breathmark.music.heads import score_times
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


def _share_near(times: Floats, shared: Integers, starts: Floats, stops: Floats) -> Floats:
    """What share of a voice's notes from each start to its stop are among the ``shared`` ones."""
    low, high = np.searchsorted(times, starts), np.searchsorted(times, stops, "right")
    return (np.searchsorted(shared, high) - np.searchsorted(shared, low)) / np.maximum(high - low, 1)


class _Voice:
    def __init__(self, melody: Melody) -> None:
        self.times = score_times(melody)[:-1]
        texts = melody.syllables or [None] * len(melody)
        self.words = np.array(["".join(filter(str.isalpha, text)).lower()[:3] if text else "" for text in texts])
        silence = np.diff(melody.onset_ticks) - melody.duration_ticks[:-1]
        self.rests = silence >= melody.ticks_per_quarter

    def sings_with(self, notes: Integers, other: "_Voice", theirs: Integers) -> Flags:
        """Whether each pair of notes has no two different syllables."""
        one, two = self.words[notes], other.words[theirs]
        agree: Flags = (one == two) | (one == "") | (two == "")
        return agree

    def moves_with(self, leader: "_Voice") -> Flags:
        """For each note, whether the two voices have much the same rhythm and words round it."""
        _, own, other = np.intersect1d(self.times, leader.times, assume_unique=True, return_indices=True)
        same = self.sings_with(own, leader, other)
        notes = np.arange(len(self.times))
        starts, stops = self.times[np.maximum(notes - _AROUND, 0)], self.times[np.minimum(notes + _AROUND, notes[-1])]
        mine = _share_near(self.times, own[same], starts, stops)
        theirs = _share_near(leader.times, other[same], starts, stops)
        return (mine + theirs >= 2 * _TOGETHER) & (np.minimum(mine, theirs) >= _TOGETHER / 2)

    def follows(self, leader: "_Voice", probability: Floats, free: Flags) -> tuple[Integers, Integers, Integers]:
        """The last three fields of a `Following`, among the ``free`` places."""
        # Of the leader's places during a note of this voice, the likeliest stands for that note's end.
        during = np.searchsorted(self.times, leader.times[1:]) - 1
        order = np.lexsort((probability[:-1], during))
        leading = np.full(len(self.times) + 1, -1)
        leading[during[order]] = order
        places = np.flatnonzero(free & self.moves_with(leader)[1:])
        # A voice goes its own way if it comes in with other words, or rests while the leader sings on.
        passed = np.bincount(during + 1, minlength=len(self.times))[places + 1]
        same_words = (passed == 0) | self.sings_with(places + 1, leader, leading[places] + 1)
        places = places[same_words & ((passed == 1) | (passed == 2) | ~self.rests[places])]
        return places, leading[places], np.flatnonzero(np.isin(during, places) & ~np.isin(leader.times[1:], self.times))


def followings(melodies: Sequence[Melody], probability: Callable[[int], Floats]) -> Iterator[Following]:
    """Voices with words lead those without, and upper voices lower ones. ``probability`` gives a melody's own."""
    for numbers in _scores(melodies):
        numbers.sort(key=lambda number: not melodies[number].syllables)
        voices = [(number, _Voice(melodies[number])) for number in numbers if len(melodies[number]) > 1]
        for rank, (follower, voice) in enumerate(voices):
            free = np.ones(len(voice.times) - 1, bool)
            for leader, leading_voice in voices[: min(rank, _MOST_LEADERS)]:
                following = Following(follower, leader, *voice.follows(leading_voice, probability(leader), free))
                free[following.places] = False
                yield following
                if not free.any():
                    break

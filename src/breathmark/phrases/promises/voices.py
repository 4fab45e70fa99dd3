"""Voices that move together breathe together: each takes its phrases from the first voice that it moves with."""

from collections.abc import Iterator, Sequence

import numpy as np

from breathmark.music.arrays import Flags, Floats, Integers
from breathmark.music.heads import score_times
from breathmark.music.melody import ByVerse, Melody
from breathmark.phrases.places import Places
from breathmark.repeats.index import first_of_chain

_AROUND = 6  # notes on each side of a place
_TOGETHER = 0.7  # the least share of the two voices' notes there that start with one of the other's, on average
_MOST_LEADERS = 8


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
        """Those of the ``free`` places at which it follows, and the leader's for each, or -1 if that is in mid-note.

        Last come the leader's places at which this voice is in mid-note.
        """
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


def _follow(places: Places, rows: Integers, lead: Integers, leading: Integers, held: Integers) -> None:
    """Tie these ``rows`` to the ``leading`` ones among the leader's."""
    rows, idle, theirs = rows[leading >= 0], rows[leading < 0], lead[leading[leading >= 0]]
    places.like[rows], places.like[idle], places.led[rows] = theirs, idle, theirs
    places.chances[:, rows], places.chances[:, idle] = places.chances[:, theirs], 0
    places.barred[idle] = places.idle[idle] = places.held[lead[held]] = True
    places.held[theirs] |= places.barred[rows]
    places.closes[rows], places.closes[idle] = places.closes[theirs], False


def join_voices(places: Places) -> None:
    """A person's phrases lead the model's. Then voices with words lead those without, and upper voices lower ones."""
    melodies, own = places.written, places.probability.copy()
    for numbers in _scores(melodies):
        numbers.sort(key=lambda number: (not places.given[places.starts[number]], not melodies[number].syllables))
        voices = [(places.rows_of(number), _Voice(melodies[number])) for number in numbers if len(melodies[number]) > 1]
        for rank, (rows, voice) in enumerate(voices):
            free = ~places.given[rows[:-1]]
            for lead, leader in voices[: min(rank, _MOST_LEADERS)]:
                if free.any():
                    following, *ties = voice.follows(leader, own[lead], free)
                    free[following] = False
                    _follow(places, rows[following], lead, *ties)
    places.like, places.led = first_of_chain(places.like), first_of_chain(places.led)
    # A breath mark in any of the voices holds for all.
    marked = np.bincount(places.led[places.known & ~places.given & (places.remaining > 0)], minlength=places.count) > 0
    places.known |= marked[places.led] & ~places.given[places.led] & ~places.barred
    places.chances[:, places.known] = 1


def followed_verses(places: Places, ends: Flags, kept: Sequence[Melody | None]) -> list[ByVerse]:
    """The ends of each verse: a kept melody's own, and for a voice that follows a person's, those of its leader."""
    verses = [dict(melody.verse_ends) if melody else {} for melody in kept]
    for number in sorted({number for own in verses for number in own}):
        leads = places.spread([number in own for own in verses]) & places.given
        theirs = np.zeros(places.count, bool)
        for index in np.flatnonzero(leads[places.starts]).tolist():
            theirs[places.rows_of(index)[list(verses[index][number])]] = True
        follows = leads[places.led] & ~places.given
        own_ends = np.where(follows, theirs[places.led], ends) | (places.remaining == 0)
        for index in np.flatnonzero(np.logical_or.reduceat(follows, places.starts)).tolist():
            if not kept[index]:
                shown = number == (places.melodies[index].verse or 1)
                verses[index][number] = tuple(places.notes_in(ends if shown else own_ends, index))
    return [*verses]

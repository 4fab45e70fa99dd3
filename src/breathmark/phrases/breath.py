"""Phrases that a singer can take in one breath of so many seconds, verse by verse."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from breathmark.descriptors.gaps import Gap, runs_on
from breathmark.errors import BreathmarkError
from breathmark.music.arrays import Flags, Floats, Integers
from breathmark.music.melody import Melody
from breathmark.music.verses import as_sung, verse_numbers
from breathmark.phrases.decoding import Pace, best_cuts, phrases_of
from breathmark.phrases.levels import merit_of
from breathmark.phrases.places import Places
from breathmark.phrases.promises.words import SURELY_LEANS, Words

# Costs, against 1 for a breath. They were set by hand on the hymnal's verses from the fourth on and the Lieder's `dev`,
# by `benchmarks/breaths.py --split dev`. Half or twice `_MUSIC` or `_LONG_NOTE` changes by under 1% how many of the
# singers' own breath marks are found.
_GAP_COSTS = np.array([14, 9, 3.5, 2, 1, 0])  # for each `Gap`
_MUSIC, _LEAST_MERIT = 0.3, -8  # for the phrase model's log probability, which says little among unlikely places
_LONG_NOTE, _REST, _LINE = 1.3, 3.0, 4.0  # gained by a note twice as long, a rest or fermata, and the end of a line
_STOP = 1.5  # what the end of a sentence gains over a comma
_MELISMA, _BETWEEN_SYLLABLES = 1.0, 3.0
_OTHER_VERSES = 0.3  # their share in what a gap costs
_ALONE = 2.0  # where a voice that moves with this one cannot breathe
_LEANS = 0.4  # the chance of it from which no breath is added; with 0.7, more breaths go against the sense
_CLINGS = 0.9  # the same, for a word that leans or clings
_STAGGER, _OVERRUN = 14.0, 8.0  # for a phrase that is too long, and each further breath; with half, 11% are too long
_SCRAP, _SCRAP_NOTES = 13.0, 2  # with half, 2% of the phrases of English songs are scraps
_NEVER, _SLACK = 1000.0, 1e-6


def _breath_cost(lengths: Floats) -> Floats:
    """Each breath costs a little, an uneven one more, and a phrase that outlasts the breath much more."""
    within = 1 + np.minimum(lengths, 1) ** 2 - np.log(np.clip(lengths, 1e-3, 0.5))
    cost: Floats = within + (lengths > 1 + _SLACK) * (_STAGGER + _OVERRUN * (lengths - 1))
    return cost


class Breathing(NamedTuple):
    """One verse of every melody of a batch."""

    ends: Flags
    too_long: Floats  # at the end of each phrase that outlasts the breath, its seconds; elsewhere 0
    no_breath: Flags  # the ends of lines over which the sense runs on


@dataclass(frozen=True)
class Breath:
    amount: float  # seconds
    tempo: float | None = None

    def objection(self, melody: Melody) -> BreathmarkError | None:
        if self.tempo or melody.tempo or melody.seconds:
            return None
        return BreathmarkError(
            "the file gives no tempo, so a length in seconds needs --tempo", melody.id, melody.source
        )

    def seconds(self, places: Places) -> tuple[Floats, Floats]:
        """When each note starts and stops."""
        tick = 60 / places.spread([self.tempo or melody.tempo or 120 for melody in places.melodies]) / places.quarter
        starts, lengths = places.onset_ticks * tick, places.duration_ticks * tick
        for melody, first in zip(places.melodies, places.starts.tolist()):
            if melody.seconds and len(melody) > 1 and not self.tempo:
                rows = slice(first, first + len(melody))
                starts[rows] = melody.seconds
                pace = np.diff(melody.seconds) / np.diff(melody.onset_ticks)
                lengths[rows] = places.duration_ticks[rows] * np.append(pace, pace[-1])
        return starts, starts + lengths

    def verses(self, places: Places, lines: Flags, kept: Sequence[Melody | None]) -> dict[int, Breathing]:
        """By number. The ``lines`` are the phrases that the music has anyway, and ``kept`` melodies keep their own."""
        choir = _Choir(places, lines, self)
        numbers = list(map(verse_numbers, places.melodies))
        verses = {n: _Verse(choir, n, [n in own for own in numbers], kept) for n in sorted(set().union(*numbers))}
        # Where the other verses part their words, the tune is likely to have a caesura.
        singing = np.sum([verse.present for verse in verses.values()], axis=0)
        usual = np.sum([verse.sense * verse.present for verse in verses.values()], axis=0) / singing
        ends = {number: verse.breaths(usual) for number, verse in verses.items()}
        for number, verse in verses.items():
            for rows, lender in verse.refrains:
                ends[number][rows] = ends[lender][rows]
        return {number: verse.breathing(ends[number]) for number, verse in verses.items()}


class _Choir:
    """What the music says of each place, which is the same in every verse."""

    def __init__(self, places: Places, lines: Flags, breath: Breath) -> None:
        self.places, self.lines, self.limit = places, lines, breath.amount
        starts, stops = (times / self.limit for times in breath.seconds(places))
        self.pace = Pace(starts, stops, _breath_cost, self._penalty)
        self.quiet = (places.rest > 0) | (places.remaining == 0)
        self.sung = places.spread([bool(melody.syllables or melody.verses) for melody in places.melodies])
        # Words differ where the music is the same, so with words only the voices agree.
        self.leader = np.where(self.sung, places.led, places.like)
        self.certain = places.closes | (places.remaining == 0)
        self.pauses = self.quiet | places.marked(melody.fermatas for melody in places.melodies)
        length = np.log2(np.maximum(places.gap_ticks, 1))
        length -= places.spread(np.add.reduceat(length, places.starts) / places.lengths)
        merit = merit_of(places, alone=True)
        sung = _MUSIC * np.maximum(merit, _LEAST_MERIT) + _LONG_NOTE * (np.clip(length, -1.5, 1) - 1)
        self.merit = np.where(self.sung, sung + _REST * self.pauses, merit)
        self.merit -= _ALONE * (places.held & ~places.in_words)
        tied = places.marked(_tied(melody) for melody in places.melodies)
        self.long = self.pauses | tied | (places.gap_ticks > places.following(places.gap_ticks, 0)) & (length > 0)

    def _scraps(self, firsts: Integers, lasts: Integers) -> Flags:
        scraps: Flags = (lasts - firsts < _SCRAP_NOTES) & ~(self.quiet[firsts - 1] & self.quiet[lasts])
        return scraps

    def _penalty(self, firsts: Integers, lasts: Integers) -> Floats:
        """Without words any place will do, so only a single note may outlast the breath."""
        over = self.pace.stops[lasts] - self.pace.starts[firsts] > 1 + _SLACK
        penalty: Floats = _SCRAP * self._scraps(firsts, lasts) + _NEVER * (~self.sung[lasts] & (firsts < lasts) & over)
        return penalty

    def beside_scraps(self) -> Flags:
        phrases = phrases_of(self.lines)
        scraps = self._scraps(phrases.starts, phrases.lasts)
        beside = np.zeros(self.places.count, bool)
        beside[phrases.lasts[scraps]] = beside[phrases.starts[scraps] - 1] = True
        return beside

    def lengths(self, ends: Flags) -> Floats:
        """At each row, how many breaths its phrase lasts."""
        phrases = phrases_of(ends)
        return phrases.spread(self.pace.stops[phrases.lasts] - self.pace.starts[phrases.starts])

    def too_long(self, ends: Flags) -> Flags:
        return self.lengths(ends) > 1 + 2 * _SLACK


def _tied(melody: Melody) -> list[int]:
    heads = () if melody.seconds else enumerate(melody.place or ())
    return [note for note, place in heads if place[:2] != place[2:]]


class _Verse:
    """What the words of one verse say of each place."""

    def __init__(self, choir: _Choir, number: int, present: Sequence[bool], kept: Sequence[Melody | None]) -> None:
        self.choir, places = choir, choir.places
        self.present = places.spread(present)
        verses, borrowed = zip(*(as_sung(melody, number) for melody in places.melodies))
        self.refrains = [
            (slice(start + notes.start, start + notes.stop), lender)
            for start, passages, has, own in zip(places.starts.tolist(), borrowed, present, kept)
            for notes, lender in passages * (has and not own)
        ]
        words = Words(places, verses)
        inside = words.inside()
        self.whole = inside & ~choir.too_long(~inside)
        self.gaps = words.gaps(self.present & choir.sung & ~choir.pauses)
        leans = self.gaps[:, Gap.LEANS] > np.where(choir.lines, SURELY_LEANS, _LEANS)
        leans |= (self.gaps[:, : Gap.BOUND].sum(axis=1) > _CLINGS) & ~choir.lines
        self.unfit = self.whole | leans | inside & ~choir.long & ~choir.lines
        self.runs_on = runs_on(self.gaps)
        self.sense = self.gaps @ _GAP_COSTS + _GAP_COSTS[Gap.CLINGS] * self.whole
        self.gain = choir.merit - _MELISMA * inside + _STOP * words.stops(self.gaps[:, Gap.PUNCTUATION] > 0)
        self.gain -= _BETWEEN_SYLLABLES * words.between_syllables()
        self.gain[choir.leader[self.whole]] -= _ALONE
        self.kept = places.spread([melody is not None for melody in kept])
        self.certain = choir.certain | self._marked(number)
        self.own = np.zeros(places.count, bool)
        for index, melody in enumerate(kept):
            if melody:
                rows = places.rows_of(index)[list(melody.verse_ends.get(number) or melody.phrase_ends or ())]
                # Ends that were given for another verse hold for this one too, but break none of its words.
                borrowed_ends = number not in (*melody.verse_ends, melody.verse or 1)
                self.own[rows] = ~(self.whole[rows] & borrowed_ends)

    def _marked(self, number: int) -> Flags:
        """A person's mark holds for the voices that move with its own, unless it breaks a word only for them."""
        places, leader = self.choir.places, self.choir.places.led
        commas = places.marked(melody.breaths for melody in places.melodies)
        ticks = places.marked(melody.verse_breaths.get(number, ()) for melody in places.melodies)
        marked = commas | ticks
        shared, mid_word = (
            np.bincount(leader[rows], minlength=places.count) > 0 for rows in (marked, marked & self.whole)
        )
        carried = shared[leader] & (~self.whole | mid_word[leader])
        # A correction overrules them, but for a comma on the voice's own staff.
        return np.where(places.given[leader], commas, marked | carried)

    def _settled(self, ends: Flags) -> Flags:
        return np.where(self.kept, self.own[self.choir.places.first_time], ends)

    def breaths(self, usual: Floats) -> Flags:
        """Each voice chooses, the others follow their leaders, and then each takes what more it needs."""
        choir, places = self.choir, self.choir.places
        lines = choir.lines & ~self.unfit
        doubtful = lines & ~choir.pauses & self.runs_on | lines & choir.beside_scraps() & ~choir.quiet
        fixed = self.certain | lines & ~doubtful
        gain = self.gain - self.sense - _OTHER_VERSES * (usual - self.sense)
        gain = np.where(lines, np.where(self.runs_on, np.clip(gain, -_LINE, 0), _LINE), gain)
        shunned = places.idle | places.barred & ~places.in_words
        free = ~self.unfit & self.present & ~self.kept
        cuts = self._settled(best_cuts(gain, fixed, free & (doubtful | choir.too_long(fixed) & ~shunned), choir.pace))
        ends = self._settled(cuts[choir.leader] & ~self.whole | self.certain)
        too_long = choir.too_long(ends)
        # Where the leader finds no place, or a person has taken it out, the others look for none.
        follows = places.melody[choir.leader] != places.melody
        staggered = phrases_of(ends)
        free &= too_long & ~staggered.spread(np.logical_or.reduceat(follows & too_long[choir.leader], staggered.starts))
        cuts = best_cuts(gain - _ALONE * shunned, ends, free, choir.pace)
        # A breath that one pass needs is written, and so holds for all.
        return ends | np.isin(places.first_time, places.first_time[cuts & ~ends])

    def breathing(self, ends: Flags) -> Breathing:
        choir = self.choir
        too_long = choir.too_long(ends)
        seconds = choir.lengths(ends) * choir.limit * (ends & too_long)
        return Breathing(ends, seconds, choir.lines & ~ends & ~too_long & self.runs_on)

"""The values of single notes from which the features are taken, under the names that the catalogue gives them."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from breathmark.descriptors.expectancy import pitch_proximity, pitch_reversal
from breathmark.descriptors.gpr import gpr_sum
from breathmark.descriptors.grouper import group
from breathmark.descriptors.lbdm import lbdm_strength
from breathmark.descriptors.lyrics import LyricFeatures, sung_notes
from breathmark.music.arrays import Flags, Floats, Integers, NoteArrays
from breathmark.music.key import diatonic_steps, key_of
from breathmark.music.pitch import LETTERS

# Vos and Pasveer (2002): the consonance of 0 to 12 semitones, and the intervals that point to their second note.
_HARMONY = np.array([0, 2, 3, 4, 5, 6, 1, 6, 5, 4, 3, 2, 7])
_GRAVITATING = (1, 5, 8, -2, -4, -6, -7, -11)
DECIMALS = 9  # hides the rounding of floats, so that equal values compare equal


def _known(flags: Flags, *needed: Floats) -> Floats:
    """True or false, and undefined where anything that it needs is."""
    return np.where(np.isnan(needed).any(axis=0), np.nan, flags)


class Sources(NoteArrays):
    """Set ``language`` and ``surprise`` before asking for the values that need them."""

    language: str | None = None
    surprise: Callable[[], Floats]

    @cached_property
    def height(self) -> Integers:
        """Diatonic steps above the tonic in octave 0."""
        tonics = [LETTERS.index(str(key_of(melody).tonic)[0]) for melody in self.melodies]
        return np.concatenate([diatonic_steps(melody) for melody in self.melodies]) - self.spread(tonics)

    @cached_property
    def steps(self) -> tuple[Floats, Floats]:
        """Diatonic steps to the previous note and to this one."""
        step = self.height - self.shifted(self.height, -1)
        return self.shifted(step, -1), step

    @cached_property
    def intervals(self) -> tuple[Floats, Floats]:
        return self.shifted(self.interval, -1), self.interval

    @cached_property
    def quarters(self) -> Floats:
        """To the next onset. The last note has its duration."""
        return np.where(self.remaining > 0, self.ioi, self.duration)

    @cached_property
    def length(self) -> Floats:
        """In beats; in quarter notes where there is no metre."""
        return self.quarters / np.nan_to_num(self.metre.beat, nan=1)

    @cached_property
    def sung(self) -> LyricFeatures:
        return LyricFeatures(*np.concatenate([sung_notes(melody, self.language) for melody in self.melodies], axis=1))

    @cached_property
    def phrase_end(self) -> Floats:
        """Whether a marked phrase ends with each note; undefined in an unmarked melody."""
        ends = self.marked(melody.phrase_ends or () for melody in self.melodies)
        return np.where(self.spread([melody.phrase_ends is None for melody in self.melodies]), np.nan, ends)

    def _opening_after(self, closes: Floats) -> Integers:
        """For each note, the first after the latest earlier one that closes something."""
        rows = np.arange(self.count)
        return np.maximum.accumulate(np.where((self.index == 0) | (np.roll(closes, 1) == 1), rows, 0))

    def notes_since(self, closes: Floats) -> Floats:
        return np.where(np.isnan(closes), np.nan, np.arange(self.count) - self._opening_after(closes))

    def beats_since(self, closes: Floats) -> Floats:
        elapsed = self.beat_clock - self.beat_clock[self._opening_after(closes)]
        return np.where(np.isnan(closes + self.metre.beat), np.nan, elapsed)

    def completes(self, closes: Floats, unit: Floats) -> Floats:
        """Whether the next note starts at the same place in the bar or beat as the last opening did.

        An upbeat is measured back from its barline, so that it is recognised after a change of metre.
        """
        position, opening = self.metre.position, self._opening_after(closes)
        upbeat = -position[opening] % self.metre.bar[opening]
        units = (position + self.quarters + upbeat) / unit
        return _known(np.abs(units - units.round()) < 1e-7, units, closes)

    def at_window_start(self, values: Floats) -> Floats:
        return values[np.arange(self.count) - np.minimum(self.index, 2)]


def _harmony(notes: Sources) -> Floats:
    size = np.abs(np.nan_to_num(notes.interval)).astype(int)
    return np.where(notes.index > 0, _HARMONY[np.where(size > 0, (size - 1) % 12 + 1, 0)], np.nan)


def _ambitus(notes: Sources) -> Floats:
    before, now = notes.steps
    return np.abs([before, now, before + now]).max(axis=0)


def _compared(notes: Sources) -> Floats:
    """Intervals for comparing neighbours. In the author's tables, the first two notes' count as equal."""
    return np.where(notes.index > 0, notes.interval, notes.shifted(notes.interval, 1))


def _growing(notes: Sources) -> Floats:
    first, second = notes.shifted(notes.length, -2), notes.shifted(notes.length, -1)
    return _known((first < second) & (second < notes.length), first, notes.length)


SOURCES: dict[str, Callable[[Sources], Floats | Integers | Flags]] = {
    "scaledegree": lambda n: n.height % 7 + 1,
    "diatonicpitch": lambda n: n.height,
    "midipitch": lambda n: n.pitch,
    "interval": lambda n: np.nan_to_num(n.interval),
    "intervaldir": lambda n: np.sign(_compared(n)),
    "intervalsize": lambda n: np.abs(_compared(n)),
    "VosCenterGravity": lambda n: np.isin(n.interval, _GRAVITATING),
    "VosHarmony": _harmony,
    "contour": lambda n: np.sign(n.interval) + 1,
    "registraldirectionchange": lambda n: _known(np.not_equal(*np.sign(n.intervals)), *n.intervals),
    "contourreversal": lambda n: _known(np.multiply(*n.intervals) < 0, *n.intervals),
    "largetosmall": lambda n: _known((n.intervals[0] >= 6) & (n.intervals[1] <= 4), *n.intervals),
    "isascending": lambda n: _known(np.minimum(*n.steps) > 0, *n.steps),
    "isdescending": lambda n: _known(np.maximum(*n.steps) < 0, *n.steps),
    "ambitus": _ambitus,
    "containsleap": lambda n: _known(np.abs(n.steps).max(axis=0) > 1, *n.steps),
    "beatstrength": lambda n: n.metre.strength,
    "IOIbeatfraction": lambda n: n.length,
    "onthebeat": lambda n: n.metre.on_beat,
    "meternumerator": lambda n: n.at_window_start(n.metre.numerator),
    "meterdenominator": lambda n: n.at_window_start(n.metre.denominator),
    "beatduration": lambda n: n.at_window_start(n.metre.beat),
    "beatcount": lambda n: n.at_window_start((n.metre.bar / n.metre.beat).round()),
    "durationcummulation": _growing,
    "completesmeasuresong": lambda n: n.completes(np.zeros(n.count), n.metre.bar),
    "completesbeatsong": lambda n: n.completes(np.zeros(n.count), n.metre.beat),
    "wordstress": lambda n: n.sung.stress,
    "rhymes": lambda n: n.sung.rhymes,
    "noncontentword": lambda n: n.sung.function_word,
    "wordend": lambda n: n.sung.word_end,
    "melismastate": lambda n: n.sung.melisma,
    "rhyme_noteoffset": lambda n: n.notes_since(n.sung.rhymes),
    "rhyme_beatoffset": lambda n: n.beats_since(n.sung.rhymes),
    "informationcontent": lambda n: n.surprise(),
    "pitchproximity": pitch_proximity,
    "pitchreversal": pitch_reversal,
    "grouper": lambda n: group(n).ends & (n.remaining > 0),
    "gprsum": gpr_sum,
    "lbdm": lbdm_strength,
    "nextisrest": lambda n: _known(n.rest > 0, n.ioi),
    "completesmeasurephrase": lambda n: n.completes(n.phrase_end, n.metre.bar),
    "completesbeatphrase": lambda n: n.completes(n.phrase_end, n.metre.beat),
    "noteoffset": lambda n: n.notes_since(n.phrase_end),
    "beatoffset": lambda n: n.beats_since(n.phrase_end),
}

"""Many melodies end to end in flat arrays, so that each step of the model is a few NumPy calls."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np

from breathmark.models.default.words import Sung, sung_notes
from breathmark.music.melody import Melody
from breathmark.music.meter import parse_meter
from breathmark.networks.recurrence import Array

_SIGN_CODES = {"ending_end": 1, "ending": 2, "double_bar": 3, "repeat_start": 4, "repeat_end": 5}
SIGN_CODES = len(_SIGN_CODES) + 1


@dataclass
class Notes:
    """All that the default model may see. Times are in quarter notes."""

    lengths: Array  # notes in each melody; every other field has one row a note
    pitch: Array
    gap: Array  # to the next onset
    duration: Array
    position: Array  # in the bar
    bar: Array  # its length; 0 with no metre
    beats: Array  # in a bar
    compound: Array  # whether a beat divides in three
    performed: Array
    sign: Array  # after the note
    fermata: Array
    sung: Array  # a column for each field of Sung

    @cached_property
    def starts(self) -> Array:
        return np.cumsum(self.lengths) - self.lengths

    @cached_property
    def lasts(self) -> Array:
        return np.cumsum(self.lengths) - 1

    @cached_property
    def melody(self) -> Array:
        """Each note's melody."""
        return self.spread(np.arange(len(self.lengths)))

    @cached_property
    def index(self) -> Array:
        """Each note's number within its melody."""
        return np.arange(len(self.pitch)) - self.spread(self.starts)

    @cached_property
    def longest_first(self) -> Array:
        """The melodies in an order in which those still going at any step come first."""
        return np.argsort(-self.lengths, kind="stable")

    @cached_property
    def still_going(self) -> Array:
        """For each step, how many melodies have a note there."""
        return np.searchsorted(-self.lengths[self.longest_first], -np.arange(self.lengths.max()), side="left")

    def has_steady_bars(self) -> Array:
        """Whether each melody has a metre, and bars of one length."""
        shortest = np.minimum.reduceat(self.bar, self.starts)
        return (shortest > 0) & (shortest == np.maximum.reduceat(self.bar, self.starts))

    def spread(self, per_melody: Array) -> Array:
        return np.repeat(per_melody, self.lengths, axis=0)

    def following(self, values: Array, at_end: Any) -> Array:
        """Each note's successor's value."""
        shifted = np.roll(values, -1)
        shifted[self.lasts] = at_end
        return shifted

    def preceding(self, values: Array, at_start: Any) -> Array:
        shifted = np.roll(values, 1)
        shifted[self.starts] = at_start
        return shifted

    def total_before(self, values: Array) -> Array:
        """The sum of whole-number values over the earlier notes of the same melody."""
        total: Array = np.cumsum(values) - values
        return total - self.spread(total[self.starts])

    def median(self, values: Array) -> Array:
        """The median of whole numbers below a million in size, over each note's melody."""
        keys = np.sort((self.melody << 21) + values + (1 << 20))
        return self.spread((keys[self.starts + self.lengths // 2] & ((1 << 21) - 1)) - (1 << 20))

    def take(self, rows: Array, lengths: Array) -> "Notes":
        return Notes(lengths, *(getattr(self, field.name)[rows] for field in fields(self)[1:]))


def _is_performed(melody: Melody) -> bool:
    """Also true of played timing that arrives without saying so, such as a list of times in seconds."""
    if melody.performed or melody.ticks_per_quarter < 96 or melody.meter[0]:
        return melody.performed
    gaps = np.diff(melody.onset_ticks[:64])
    return len(set(gaps.tolist())) > max(len(gaps) // 2, 6)


def gather_notes(melodies: Sequence[Melody]) -> Notes:
    lengths = np.array([len(melody.pitch) for melody in melodies])
    total = int(lengths.sum())
    starts = np.cumsum(lengths) - lengths

    def flat(columns: Iterable[Iterable[Any]], dtype: type = np.int64) -> Array:
        return np.fromiter(chain.from_iterable(columns), dtype, total)

    quarter = np.repeat([float(melody.ticks_per_quarter) for melody in melodies], lengths)
    duration = flat(melody.duration_ticks for melody in melodies)
    gap = np.diff(flat(melody.onset_ticks for melody in melodies), append=0)
    gap[starts + lengths - 1] = duration[starts + lengths - 1]
    position = flat((melody.position_ticks for melody in melodies), np.float64) / quarter

    signatures = list(chain.from_iterable(melody.meter for melody in melodies))
    numbers = {signature: number for number, signature in enumerate(set(signatures))}
    meters = [signature and parse_meter(signature) for signature in numbers]
    table = np.array([(float(m.bar), m.beats, m.beats != m.numerator) if m else (0, 0, 0) for m in meters])
    bar, beats, compound = table[flat([map(numbers.__getitem__, signatures)])].T
    metred = (bar > 0) & ~np.isnan(position)

    sign, fermata = np.zeros(total, np.int64), np.zeros(total, bool)
    sung = np.zeros((total, len(Sung._fields)), np.int64)
    for melody, start in zip(melodies, starts.tolist()):
        for tick, kind, _ in melody.signs:
            if kind in _SIGN_CODES and 0 <= (note := melody.note_before(tick)) < len(melody) - 1:
                sign[start + note] = max(sign[start + note], _SIGN_CODES[kind])
        if melody.fermatas:
            fermata[np.add(start, melody.fermatas)] = True
        if melody.syllables:
            sung[start : start + len(melody)] = sung_notes(melody)
    return Notes(
        lengths=lengths,
        pitch=flat(melody.pitch for melody in melodies),
        gap=gap / quarter,
        duration=duration / quarter,
        position=np.where(metred, position, 0),
        bar=bar * metred,
        beats=beats.astype(np.int64),
        compound=compound > 0,
        performed=np.repeat([_is_performed(melody) for melody in melodies], lengths),
        sign=sign,
        fermata=fermata,
        sung=sung,
    )

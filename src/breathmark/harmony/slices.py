"""What sounds at each onset of a texture."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from breathmark.harmony.texture import Texture, run_starts
from breathmark.music.arrays import distinct
from breathmark.music.score import FERMATA
from breathmark.networks.recurrence import Array

CLASSES = np.eye(12, dtype=np.float32)
_WIDEST = 96  # onsets to either side that a window holds, which keeps its cost bounded


class Sounds(NamedTuple):
    """The little of `Slices` that is worth keeping, for each onset."""

    classes: Array  # a bit for each pitch class that sounds
    bass: Array
    top: Array
    voices: Array
    held_until: Array
    fermata: Array


class Slices:
    """Each array has a row for each onset."""

    def __init__(self, texture: Texture) -> None:
        self.notes = notes = texture.notes
        self.lowest = run_starts(notes.onset)  # the index of the lowest note struck
        self.highest = np.append(self.lowest[1:], len(notes.onset)) - 1
        self.time = notes.onset[self.lowest]
        self.of_note = np.repeat(np.arange(len(self)), self.highest - self.lowest + 1)
        self.stops = np.searchsorted(self.time, notes.end)  # for each note, the first onset that it does not reach
        self.held_until = np.maximum.accumulate(notes.end)[self.highest]
        self.end = int(self.held_until[-1])
        self.gap = np.append(self.time[1:], self.end) - self.time
        self.bar, self.beat = notes.bar[self.lowest], notes.beat[self.lowest]
        self.metred = notes.position[self.lowest] >= 0
        self.position = np.where(self.metred, notes.position[self.lowest], self.time % self.bar)
        self.bars = run_starts(self.time - self.position)  # the first onset of each
        self.beats = run_starts(self.time - self.position % self.beat)
        inner = texture.edges[(texture.edges > self.time[0]) & (texture.edges <= self.time[-1])]
        self.edges = np.concatenate([self.time[:1], distinct(inner), [self.end]])

        self.floor = notes.pitch.min() // 12 * 12
        roll = self.roll(np.arange(len(notes.onset)))
        self.voices = roll.sum(axis=1)
        self.single_line = bool(self.voices.max() == 1)
        self.bass, self.top = self.floor + roll.argmax(axis=1), self.top_of(roll)
        self.sounding = np.asarray(roll.reshape(len(self), -1, 12).any(axis=1), np.float32)
        self.struck = np.zeros_like(self.sounding)
        self.struck[self.of_note, notes.pitch % 12] = 1
        self.weight = np.minimum(self.gap / self.beat, 4).astype(np.float32)[:, None]

    def __len__(self) -> int:
        return len(self.time)

    @property
    def sounds(self) -> Sounds:
        classes = (self.sounding @ 2 ** np.arange(12, dtype=np.float32)).astype(np.int16)
        small = (column.astype(np.uint8) for column in (self.bass, self.top, self.voices))
        return Sounds._make((classes, *small, self.held_until, self.any_note(self.notes.marks & FERMATA > 0)))

    def roll(self, chosen: Array) -> Array:
        """Which pitches of the chosen notes sound at each onset, in whole octaves from `floor` up."""
        width = (self.notes.pitch.max() - self.floor) // 12 * 12 + 12
        column = self.notes.pitch[chosen] - self.floor
        until = np.zeros((len(self), width), np.int32)
        until[self.of_note[chosen], column] = self.stops[chosen]
        return np.maximum.accumulate(until, out=until) > np.arange(len(self), dtype=np.int32)[:, None]

    def top_of(self, roll: Array) -> Array:
        return self.floor + roll.shape[1] - 1 - roll[:, ::-1].argmax(axis=1)

    @cached_property
    def top_of_upper_staff(self) -> Array:
        """It is -1 where that staff rests."""
        roll = self.roll(np.flatnonzero(self.notes.staff == self.notes.staff.min()))
        return np.where(roll.any(axis=1), self.top_of(roll), -1)

    @cached_property
    def tune(self) -> Array:
        """A singer has the tune, though the piano may lie above."""
        return np.where(self.top_of_upper_staff > self.bass, self.top_of_upper_staff, self.top)

    def any_note(self, flags: Array) -> Array:
        """Whether any of the notes struck at an onset is flagged."""
        return np.logical_or.reduceat(flags, self.lowest)

    def ahead(self, length: Array) -> tuple[Array, Array]:
        """The window that starts at each onset: its first onset, and the one after its last."""
        here = np.arange(len(self))
        return here, np.minimum(np.maximum(self.time.searchsorted(self.time + length), here + 1), here + _WIDEST)

    def behind(self, length: Array) -> tuple[Array, Array]:
        """The window that ends at each onset. It holds at least the onset before."""
        here = np.maximum(np.arange(len(self)), 1)
        return np.minimum(np.maximum(self.time.searchsorted(self.time - length), here - _WIDEST), here - 1), here

    def means(self, values: Array, windows: list[tuple[Array, Array]]) -> list[Array]:
        """The mean of each column over time, in each kind of window."""
        totals = np.zeros((len(self) + 1, values.shape[1] + 1))
        totals[1:, :-1], totals[1:, -1:] = values * self.weight, self.weight
        np.cumsum(totals, axis=0, out=totals)
        sums = [(totals.take(stop, axis=0) - totals.take(first, axis=0)).astype(np.float32) for first, stop in windows]
        return [each[:, :-1] / np.maximum(each[:, -1:], 1e-6) for each in sums]


def extreme(function: np.ufunc, values: Array, window: tuple[Array, Array]) -> Array:
    """``np.minimum``, ``np.maximum`` or the like, over each window."""
    return function.reduceat(np.concatenate([values, [0]]), np.array(window).T.ravel())[::2]

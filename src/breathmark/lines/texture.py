"""What `breathmark.lines.tune` knows of each note of a texture: its chord, its neighbours, and whether it returns."""

from functools import cached_property

import numpy as np

from breathmark.music.arrays import Floats, Integers
from breathmark.music.heads import Heads
from breathmark.music.score import QUARTER
from breathmark.networks.recurrence import Array, Columns
from breathmark.networks.tagger import Steps
from breathmark.repeats.index import RunIndex, commonest, equal_pairs

_TOGETHER = QUARTER // 18  # notes that follow each other so closely are one chord
_NEAR = 7  # semitones either way within which a line may go on
_OFFSETS = np.array([*range(-_NEAR, _NEAR + 1), -12, 12])
_LAGS = 8
_FAR = 1e4  # quarter notes


def _smoothed(values: Floats, reach: int) -> Floats:
    """The mean over so many neighbours either way, along the last axis."""
    index = np.arange(values.shape[-1])
    start, stop = np.maximum(index - reach, 0), np.minimum(index + reach + 1, len(index))
    sums = np.cumsum(values, axis=-1, dtype=float)
    return (sums[..., stop - 1] - sums[..., start] + values[..., start]) / (stop - start)


def _ratio(first: Floats, second: Floats) -> Floats:
    return np.log2(first / second).clip(-3, 3) / 2


class Texture:
    """Sounding notes, chord by chord and from the top down, with one row for a unison. Times are quarter notes."""

    def __init__(self, notes: Heads) -> None:
        order = notes.onset.argsort(kind="stable")
        moment = np.empty_like(order)
        moment[order] = np.cumsum(np.diff(notes.onset[order], prepend=notes.onset.min()) > _TOGETHER)
        keys = moment * 128 + 127 - notes.pitch.clip(0, 127)
        order = keys.argsort(kind="stable")
        unisons = np.flatnonzero(np.diff(keys[order], prepend=-1))
        self.rows = order[unisons]  # in the notes
        self.moment, self.pitch = moment[self.rows], notes.pitch[self.rows].clip(0, 127)
        self.tops = np.flatnonzero(np.diff(self.moment, prepend=-1))
        self.times = notes.onset[self.rows[self.tops]] / QUARTER
        self.onset = self.times[self.moment]
        held = np.maximum(notes.held[order] / QUARTER, 1 / 32)
        self.held, self.longest = np.minimum.reduceat(held, unisons), np.maximum.reduceat(held, unisons)
        self.doubled = np.diff(unisons, append=len(order)) > 1

    def __len__(self) -> int:
        return len(self.rows)

    def plan(self) -> list[Steps]:
        """The network steps by notes, by pitches, by chords, by eight chords, and with each return folded in."""

        def by(keys: Integers) -> Steps:
            order = keys.argsort(kind="stable")
            firsts = np.flatnonzero(np.diff(keys[order], prepend=-1))
            return Steps(firsts, np.array([len(firsts)]), order)

        notes, chords, bars = (
            Steps(rows, np.array([len(rows)])) for rows in (np.arange(len(self)), self.tops, self.tops[::8])
        )
        return [notes, by(self.pitch), chords, bars, by(self._first_statements()), notes]

    def _in_chord(self) -> Columns:
        pitch, held = self.pitch, self.held
        sizes = np.diff(self.tops, append=len(self))
        rank = np.arange(len(self)) - self.tops[self.moment]
        from_below = sizes[self.moment] - 1 - rank
        columns = {"top": rank == 0, "second": rank == 1, "third": rank == 2, "bottom": from_below == 0}
        columns |= {"second_lowest": from_below == 1, "chord_size": np.log(sizes)[self.moment]}
        for side, shift, there in ("above", 1, rank > 0), ("below", -1, from_below > 0):
            interval = np.abs(np.roll(pitch, shift) - pitch) * there
            likeness = _ratio(held, np.roll(held, shift)) * there
            columns |= {
                f"interval_{side}": np.minimum(interval, 24) / 12,
                f"octave_{side}": interval == 12,
                f"close_{side}": (interval > 0) & (interval < 5),
                f"longer_than_{side}": likeness,
                f"as_long_as_{side}": there & (np.abs(likeness) < 0.08),
            }
        return columns | {"doubled": self.doubled, "double_longer": _ratio(self.longest, held)}

    def _in_time(self) -> Columns:
        gaps = np.diff(self.times, prepend=self.times[0] - 4, append=self.times[-1] + 4)
        before, after = gaps[:-1][self.moment], gaps[1:][self.moment]
        usual = np.exp(_smoothed(np.log(gaps[1:]), 32))[self.moment]
        value = np.rint(12 * np.log2(self.held)).astype(np.int64) + 60
        return {
            "length": _ratio(self.held, 0.5 + 0 * usual),
            "length_to_gap": _ratio(self.held, after),
            "length_to_pace": _ratio(self.held, usual),
            "length_commonness": np.log(np.bincount(value)[value] / len(value)) / 2 + 1.5,
            "length_extremity": np.log2(self.held).clip(-5, 3) ** 2 / 8,
            "gap_before": _ratio(before, usual),
            "gap_after": _ratio(after, usual),
            "pace": np.log2(usual).clip(-4, 2) / 2 + 0.5,
            "near_start": np.exp(-(self.onset - self.times[0]) / 24),
            "near_end": np.exp(-(self.times[-1] - self.onset) / 24),
        }

    def _in_register(self) -> Columns:
        pitch, top = self.pitch, self.pitch[self.tops]
        counts, on_top = np.bincount(pitch, minlength=128), np.bincount(top, minlength=128)
        classes = np.bincount(pitch % 12, minlength=12)
        return {
            "height": (pitch - 66) / 12,
            "height_rank": 3 * (counts.cumsum() - counts / 2)[pitch] / len(pitch) - 1.5,
            "pitch_on_top": on_top[pitch] / counts[pitch],
            "pitch_commonness": np.log(counts[pitch] / counts.max()) / 2,
            "class_commonness": classes[pitch % 12] / classes.max(),
            **{f"above_tops_{reach}": (pitch - _smoothed(top, reach)[self.moment]) / 12 for reach in (3, 24)},
        }

    def _among_neighbours(self) -> Columns:
        """From piano rolls of when each key was last struck and released, and is next struck."""
        column = self.pitch - self.pitch.min() + 12
        shape = len(self.times) + 2, column.max() + 13
        onset = (self.onset - self.times[0]).astype(np.float32)
        struck, released, coming = (np.full(shape, value, np.float32) for value in (-_FAR, -_FAR, onset[-1] + _FAR))
        struck[self.moment + 1, column] = coming[self.moment + 1, column] = onset
        released[self.moment + 1, column] = onset + self.longest
        np.maximum.accumulate(struck, out=struck)
        np.maximum.accumulate(released, out=released)
        coming = np.minimum.accumulate(coming[::-1])[::-1].copy()
        cells = self.moment * shape[1] + column + _OFFSETS[:, None]
        since, until = onset - struck.take(cells), coming.take(cells + 2 * shape[1]) - onset
        overhang = (released.take(cells) - onset)[:-2]
        end_gap = until[:-2] - self.held.astype(np.float32)
        sounding = released[:-2] > (self.times - self.times[0] + 0.1)[:, None].astype(np.float32)
        under = sounding.cumsum(axis=1, dtype=np.int8)
        above = under[self.moment, -1] - under[self.moment, column]
        reaches = {"step": slice(_NEAR - 2, _NEAR + 3), "leap": slice(None)}
        sides = {"before": -overhang, "after": end_gap}
        joins = {f"{reach}_{side}": gaps[near] for side, gaps in sides.items() for reach, near in reaches.items()}
        return {
            **dict(zip((f"struck_at_{offset}" for offset in _OFFSETS), 1 / (1 + since))),
            **dict(zip((f"coming_at_{offset}" for offset in _OFFSETS), 1 / (1 + until))),
            **{f"legato_{name}": np.exp(-6 * np.abs(gaps).min(axis=0)) for name, gaps in joins.items()},
            **{f"silence_{name}": np.tanh(gaps.min(axis=0)) for name, gaps in joins.items()},
            "covered": above > 0,
            "held_above": np.minimum(above, 4) / 2,
            "held_below": np.minimum(under[self.moment, column], 6) / 3,
        }

    @cached_property
    def _echoes(self) -> tuple[Integers, Floats]:
        """At each distance at which the piece repeats itself, each note's like or -1, and the share with one nearby."""
        step = np.rint(self.onset * 12).astype(np.int64)
        top_step, top = step[self.tops], self.pitch[self.tops]
        figures = RunIndex(np.resize(top, len(top) + 2)).every(3)
        figures += RunIndex(np.diff(np.resize(top_step, len(top) + 2)) & 127).every(2)
        earlier, later = equal_pairs(figures, reach=3)
        distances = top_step[later] - top_step[earlier]
        lags = commonest(distances[distances >= 72], _LAGS)
        keys = step * 128 + 127 - self.pitch
        sought = keys + 128 * np.concatenate([lags, -lags])[:, None]
        like = np.minimum(keys.searchsorted(sought), len(keys) - 1)
        hits = keys[like] == sought
        return np.where(hits, like, -1), _smoothed(hits, 24)

    def _first_statements(self) -> Integers:
        like, fit = self._echoes
        first = np.where((like >= 0) & (fit > 0.4), like, len(self)).min(axis=0, initial=len(self))
        first = np.minimum(first, np.arange(len(self)))
        for _ in range(3):
            first = first[first]
        return first

    def _returns(self) -> Columns:
        """Whether a note comes again when its passage does. A tune keeps its notes while its accompaniment varies."""
        like, fit = self._echoes
        trust = np.square(fit**2)
        returned = like >= 0
        note, weight = returned.nonzero()[1], trust[returned]
        total = np.bincount(note, weight, len(self))
        share = total / (trust.sum(axis=0) + 0.01)
        likeness = np.exp(-10 * np.abs(_ratio(self.held[like[returned]], self.held[note])))
        as_long = np.bincount(note, weight * likeness, len(self)) / (total + 0.01)
        return {
            "returns": share,
            "returns_more": share - _smoothed(share, 24),
            "returns_as_long": as_long,
            "passage_returns": fit.max(axis=0, initial=0),
            "passage_count": (fit > 0.4).sum(axis=0) / 3,
        }

    def columns(self) -> Columns:
        return self._in_chord() | self._in_time() | self._in_register() | self._among_neighbours() | self._returns()

    def features(self) -> Array:
        return np.array(list(self.columns().values()), np.float32).T

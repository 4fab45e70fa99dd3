"""How strong a beat each onset sounds like, by a network that sees the notes and no bars."""

from functools import lru_cache

import numpy as np

from breathmark.music.arrays import Floats, Integers, distinct, stretches_of_time
from breathmark.music.meter import metric_levels
from breathmark.music.score import QUARTER
from breathmark.networks.recurrence import Array, Columns
from breathmark.networks.shipped import shipped_network
from breathmark.networks.tagger import Steps, softmax

CELL = QUARTER // 12
STRENGTHS = 5  # a downbeat; the middle of a long bar; a beat; an eighth; anything less
_VALUES = (3, 4, 6, 8, 9, 12, 18, 24, 30, 36, 48)  # common note values, in cells
_PERIODS = (12, 18, 24, 36, 48, 54, 72)
_REACHES = (12, 18, 24, 36, 48)
_NEIGHBOURS = (3, 6, 12, 18, 24, 36, 48, -3, -6, -12, -18, -24, -36, -48)
_COMMON_BAR = 432  # cells that every one of the periods divides
_TEETH = 6  # bars either way over which an accent is compared
_AT_ONCE = 4000  # onsets


@lru_cache(maxsize=64)
def strengths_of(meter: str) -> Integers:
    """For each cell of a bar."""
    bar, *levels = (float(12 * level) for level in metric_levels(meter))
    cells = np.arange(max(round(bar), 1))
    coarsest = np.max([level * (cells % level == 0) for level in levels], axis=0)
    return np.where(cells == 0, 0, 4 - np.searchsorted([6, 12, 24], coarsest, "right"))


def _log_value(cells: Floats) -> Floats:
    return np.log2(cells.clip(1, 96) / 8) / 2


def _values(name: str, cells: Floats) -> Columns:
    return {name: _log_value(cells)} | {f"{name}_is_{value}": np.abs(cells / value - 1) < 0.06 for value in _VALUES}


def _harmony(time: Integers, moment: Integers, pitch: Integers, weight: Floats) -> Columns:
    """How much the pitch classes after each onset differ from those before it, and how common its own are."""
    chroma = np.bincount(moment * 12 + pitch % 12, weight, 12 * len(time)).reshape(-1, 12)
    sums = np.vstack([np.zeros(12), chroma.cumsum(axis=0)])
    changes = {}
    for reach in _REACHES:
        before, after = (
            sums[:-1] - sums[time.searchsorted(time - reach)],
            sums[time.searchsorted(time + reach)] - sums[:-1],
        )
        sizes = np.einsum("ij,ij->i", before, before) * np.einsum("ij,ij->i", after, after)
        changes[f"change_over_{reach}"] = 1 - np.einsum("ij,ij->i", before, after) / np.sqrt(sizes + 1e-6)
    return changes | {"commonness": chroma @ sums[-1] / (chroma.sum(axis=1) * sums[-1].max())}


def _recurrence(time: Integers, accents: Columns) -> Columns:
    """Each kind of accent around an onset, and at its place in the neighbouring bars of several lengths."""
    grid = np.zeros((len(accents), (time[-1] // _COMMON_BAR + 2) * _COMMON_BAR), np.float32)
    grid[:, time] = list(accents.values())
    columns = {f"weight_at_{offset}": grid[1].take(time + offset, mode="wrap") for offset in _NEIGHBOURS}
    for period in _PERIODS:
        bars = grid.reshape(len(grid), -1, period)
        near = bars.copy()
        for apart in range(1, _TEETH + 1):
            near[:, apart:] += bars[:, :-apart]
            near[:, :-apart] += bars[:, apart:]
        highest = near.transpose(2, 0, 1).copy().max(axis=0)  # NumPy is slow along a short last axis
        shares = near.reshape(len(grid), -1).take(time, axis=1) / (highest + 1e-3).take(time // period, axis=1)
        columns.update(zip((f"{kind}_every_{period}" for kind in accents), shares))
    return columns


class Onsets:
    """The different onsets of some notes, in cells, and what starts on each."""

    def __init__(self, onset: Integers, duration: Integers, pitch: Integers) -> None:
        cell = (onset + CELL // 2) // CELL
        order = np.argsort(cell * 128 + pitch, kind="stable")
        self._lows = np.flatnonzero(np.diff(cell[order], prepend=-1))
        self.cells = cell[order][self._lows]
        self._length, self._pitch = duration[order] / CELL, pitch[order]

    def plan(self) -> list[Steps]:
        onsets = np.arange(len(self.cells))
        return [Steps(firsts, np.array([len(firsts)])) for firsts in (onsets, onsets[::8], onsets)]

    def features(self) -> Array:
        return np.array(list(self.columns().values()), np.float32).T

    def columns(self) -> Columns:
        lows, pitch, length = self._lows, self._pitch, self._length
        sizes = np.diff(lows, append=len(pitch))
        highs = lows + sizes - 1
        gaps = np.diff(self.cells)
        # A long silence is shortened by whole bars.
        time = np.append(0, np.where(gaps > _COMMON_BAR, _COMMON_BAR + gaps % _COMMON_BAR, gaps).cumsum())
        longest = np.maximum.reduceat(length, lows)
        after = np.append(gaps, longest[-1])
        top, bass = pitch[highs], pitch[lows]
        depth = np.tanh((bass.mean() - bass) / 8)
        harmony = _harmony(time, np.repeat(np.arange(len(lows)), sizes), pitch, np.sqrt(length.clip(1, 48)))
        weight = np.sqrt(np.add.reduceat(length.clip(1, 36), lows))
        weight /= weight.mean()
        accents = {"onsets": np.ones(len(time)), "weight": weight, "weight_squared": weight**2}
        accents |= {"depth": np.maximum(depth, 0) ** 2, "change": harmony["change_over_24"] ** 2}
        rise, fall = np.diff(top, prepend=top[0]), np.diff(top, append=top[-1])
        return {
            **_values("gap", after),
            **_values("length", longest),
            "gap_before": _log_value(np.roll(after, 1)),
            "top_length": _log_value(length[highs]),
            "bass_length": _log_value(length[lows]),
            "interval": np.tanh(rise / 5),
            "next_interval": np.tanh(fall / 5),
            "bass_interval": np.tanh(np.diff(bass, prepend=bass[0]) / 5),
            "repeats": rise == 0,
            "leaps": np.abs(rise) > 2,
            "next_repeats": fall == 0,
            "next_leaps": np.abs(fall) > 2,
            "notes": np.log(sizes),
            "weight": np.log(weight),
            "depth": depth,
            "height": np.tanh((top - top.mean()) / 8),
            "last": time == time[-1],
            **harmony,
            **_recurrence(time, accents),
        }


def heard(onset: Integers, duration: Integers, pitch: Integers) -> tuple[Integers, Floats]:
    """The different onsets, in cells, and for each the log chance of each strength."""
    cell = (onset + CELL // 2) // CELL
    cells = distinct(cell)
    chances = []
    for rows in stretches_of_time(cell, cells, _AT_ONCE):
        onsets = Onsets(onset[rows], duration[rows], pitch[rows])
        chances.append(softmax(shipped_network("metre")(onsets.features(), onsets.plan())))
    # No one onset may count for too much.
    return cells, np.log(np.vstack(chances) + 0.02)

"""Where a score repeats itself. A phrase often starts where earlier music returns, and ends where a return stops."""

import numpy as np

from breathmark.harmony.slices import Slices
from breathmark.harmony.texture import run_starts
from breathmark.networks.recurrence import Array

_LAGS = (-8, -4, -2, -1, 1, 2, 4)  # in bars
_MIXER = np.int64(0x2545F4914F6CDD1D)


def _echoes(slices: Slices) -> Array:
    """Whether the rhythm and the outer voices are the same some bars away, in the bar before and the bar after."""
    wanted = slices.time[:, None] + slices.bar[:, None] * np.array(_LAGS)
    other = np.searchsorted(slices.time, wanted).clip(max=len(slices) - 1)
    rhythm = (slices.time[other] == wanted) & (slices.gap[other] == slices.gap[:, None])
    same = [rhythm & (voice[other] == voice[:, None]) for voice in (slices.top, slices.bass)]
    windows = [slices.behind(slices.bar), slices.ahead(slices.bar)]
    return np.hstack(slices.means(np.hstack([rhythm, *same]), windows))


def _returns(slices: Slices) -> list[Array]:
    """Whether the next 8 and the next 32 onsets come, in any key, before, later, or at the start of a section."""
    count = len(slices)
    leap = np.diff(slices.top, append=slices.top[-1])
    runs = (np.sign(leap) * ((abs(leap) + 1) // 2) + 256 * slices.gap) * _MIXER + slices.position
    openings = np.searchsorted(slices.time, slices.edges[:-1])
    columns = []
    for half in (1, 2, 4, 8, 16):
        runs = (runs ^ runs >> 29) * _MIXER + np.append(runs[half:], np.arange(half))[:count]
        if half in (4, 16):
            order = np.argsort(runs, kind="stable")
            firsts = run_starts(runs[order])
            earlier, later = np.ones((2, count), bool)
            earlier[order[firsts]] = later[order[firsts - 1]] = False
            just_ended = np.roll(earlier | later, 2 * half) & (np.arange(count) >= 2 * half)
            columns += [earlier, later, just_ended, np.isin(runs, runs[openings]), runs == runs[0]]
    return columns


def repetition(slices: Slices) -> Array:
    return np.column_stack([_echoes(slices), *_returns(slices)])

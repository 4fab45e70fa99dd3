"""Where a score repeats itself. A phrase often starts where earlier music returns, and ends where a return stops."""

import numpy as np

from breathmark.harmony.slices import Slices
from breathmark.networks.recurrence import Columns
from breathmark.repeats.index import RunIndex, equal_pairs, first_statements

_LAGS = (-8, -4, -2, -1, 1, 2, 4)  # in bars


def echoes(slices: Slices) -> Columns:
    """Whether the rhythm and the outer voices are the same some bars away, in the bar before and the bar after."""
    wanted = slices.time[:, None] + slices.bar[:, None] * np.array(_LAGS)
    other = np.minimum(slices.time.searchsorted(wanted), len(slices) - 1)
    rhythm = (slices.time[other] == wanted) & (slices.gap[other] == slices.gap[:, None])
    same = [rhythm & (voice[other] == voice[:, None]) for voice in (slices.top, slices.bass)]
    windows = [slices.behind(slices.bar), slices.ahead(slices.bar)]
    return dict(zip(("echoes_before", "echoes_after"), slices.means(np.hstack([rhythm, *same]), windows)))


def returns(slices: Slices) -> Columns:
    """Whether the next 8 and the next 32 onsets come, in any key, before, later, or at the start of a section."""
    count = len(slices)
    leap = np.diff(slices.top, append=slices.top[-1])
    index = RunIndex(np.sign(leap) * ((abs(leap) + 1) // 2), slices.gap, slices.position)
    openings, onsets = np.searchsorted(slices.time, slices.edges[:-1]), np.arange(count)
    columns: Columns = {}
    for length in (8, 32):
        pairs = equal_pairs(index.every(length))
        first, (later, opens) = first_statements(count, *pairs), np.zeros((2, count), bool)
        later[pairs[0]] = opens[first[openings]] = True
        columns |= {
            f"{length}_came_before": first < onsets,
            f"{length}_come_later": later,
            f"{length}_just_ended": ((first < onsets) | later).take(onsets - length, mode="clip") & (onsets >= length),
            f"{length}_open_a_section": opens[first],
            f"{length}_open_the_piece": first == 0,
        }
    return columns

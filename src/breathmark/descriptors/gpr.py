"""Lerdahl and Jackendoff's grouping preference rules, as quantified by Frankland and Cohen (2004)."""

import numpy as np

from breathmark.music.arrays import Floats, NoteArrays


def gpr_rules(notes: NoteArrays) -> dict[str, Floats]:
    """Each rule's strength for a boundary after each note; undefined where its condition fails."""
    shifted, rest, duration, ioi = notes.shifted, notes.rest, notes.duration, notes.ioi
    inner = (notes.index > 0) & (notes.remaining > 1)

    before, after = shifted(duration, -1), shifted(duration, 1)
    longest = (duration > before) & (duration > after) & (shifted(rest, -1) + rest + shifted(rest, 1) == 0)

    into = np.abs(notes.interval)
    leap, beyond = shifted(into, 1), shifted(into, 2)
    widest = (leap > into) & (leap > beyond)

    following = shifted(ioi, 1)
    paired = (shifted(ioi, -1) == ioi) & (following == shifted(ioi, 2))
    with np.errstate(divide="ignore", invalid="ignore"):
        return {
            "2a": np.where(rest > 0, np.minimum(rest / 4, 1), np.nan),
            "2b": np.where(inner & longest, 1 - (before + after) / (2 * duration), np.nan),
            "3a": np.where(widest, 1 - (into + beyond) / (2 * leap), np.nan),
            "3d": np.where(paired, 1 - np.minimum(ioi, following) / np.maximum(ioi, following), np.nan),
        }


def gpr_sum(notes: NoteArrays) -> Floats:
    return np.nansum(list(gpr_rules(notes).values()), axis=0)

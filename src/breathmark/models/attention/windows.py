"""What the network is shown: for each token, the 36 tokens before it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from breathmark.networks.recurrence import Array

WINDOW = 36
REST, START = 128, 129
NOTE_TOKENS = START + 1
PADDING = 2 * START  # a window holds codes: twice the note, plus 1 where it ends a bar


class Vectors(NamedTuple):
    """Henel et al.'s four vectors of one piece. A token is a note or a rest."""

    notes: Sequence[int]  # MIDI numbers in the key of C, or REST
    durations: Sequence[float]
    bars: Sequence[int]  # 1 where a token ends a bar
    phrases: Sequence[int]  # 1 where a token ends a phrase


def windows_of(pieces: Sequence[Vectors]) -> Array:
    """A row for each token of each piece. Start tokens fill the places before a piece's first token."""
    windows = []
    for piece in pieces:
        codes = np.full(WINDOW + len(piece.notes), PADDING, np.int16)
        codes[WINDOW:] = 2 * np.array(piece.notes) + piece.bars
        windows.append(sliding_window_view(codes[:-1], WINDOW))
    return np.concatenate(windows)


def by_length(windows: Array) -> tuple[Array, Array]:
    """The order that puts the fullest windows first, and how many are past their start tokens at each step.

    Windows that are still in their start tokens all have one state, so the network computes it once.
    """
    begun = windows != PADDING
    return np.argsort(-begun.sum(axis=1), kind="stable"), begun.sum(axis=0)

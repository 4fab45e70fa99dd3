"""How likely it is that something starts at each edge, whatever it may be."""

import numpy as np

from breathmark.networks.recurrence import Array
from breathmark.outline.judge import Clues, Judge
from breathmark.outline.likeness import Likeness
from breathmark.outline.piece import Piece, mean, shifted

PARTS = "theme", "variation", "minuet", "trio", "coda", "exposition", "development", "recapitulation"
NAMED = *PARTS, "verse", "refrain", "episode"


def contrast(piece: Piece, bars: int) -> Array:
    """Between the texture of so many bars before each edge and after it."""
    edges = piece.grid.edges[1:-1]
    change = mean(piece.texture, edges, edges + bars) - mean(piece.texture, edges - bars, edges)
    return np.concatenate([[0], np.sqrt(np.abs(change).mean(axis=1)), [0]])


def repeat_edges(music: Likeness) -> tuple[Array, Array]:
    """How plainly music that is heard elsewhere too starts at each edge, and how plainly it stops there."""
    after = np.where(np.abs(music.lags) >= 4, music.fours.anyhow, 0).clip(0.3)
    before = np.full_like(after, 0.3)
    before[4:, 4:] = after[:-4, :-4]
    last, first = (np.zeros_like(after) for _ in range(2))
    first[:-1, :-1] = last[1:, 1:] = music.table(1).anyhow[:-1, :-1]
    starts, stops = (
        (one - 0.5 * (other + next_door)).max(axis=1)
        for one, other, next_door in ((after, before, last), (before, after, first))
    )
    return starts, stops


def start_clues(piece: Piece) -> Clues:
    grid, edges = piece.grid, piece.grid.edges
    starts, stops = repeat_edges(piece.music)
    rhythms = piece.rhythms
    return {
        "a phrase starts": np.log(piece.opening),
        "a perfect cadence before": shifted(piece.perfect, -1),
        "a perfect cadence here": piece.perfect,
        "a half cadence before": shifted(piece.half, -1),
        "silence before": shifted(piece.silence, -1),
        "a fermata before": shifted(piece.fermata, -1),
        "a repeat sign": grid.signs("repeat_start", "repeat_end"),
        "a double bar": grid.signs("double_bar", "fine", "coda"),
        "a heading": grid.headed(*NAMED, "mark"),
        "a new tempo or signature": np.maximum(grid.headed("tempo"), grid.changes()),
        "contrast of one bar": contrast(piece, 1),
        "contrast of four bars": contrast(piece, 4),
        "a rhythm sets in": rhythms.same(edges, edges + 2, 2) - rhythms.same(edges - 2, edges, 2),
        "an idea is repeated": np.maximum(
            piece.music.anyhow(edges, edges + 2, 2), piece.music.anyhow(edges, edges + 4, 2)
        ),
        "a repeat starts": starts,
        "a repeat stops": stops,
        "the opening returns": piece.music.anyhow(0, edges, 2).clip(0.4),
    }


def start_odds(piece: Piece, judge: Judge) -> Array:
    """Log odds, held within bounds so that no sign outweighs all else."""
    odds = judge.log_odds("start", piece.grid.edges, start_clues(piece)).clip(-7, 2)
    odds[[0, -1]] = 0
    return odds

"""Plain sections, for a piece that no form explains: where the music turns from one material to another."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from breathmark.networks.recurrence import Array
from breathmark.networks.tagger import Network, Steps, softmax
from breathmark.outline.judge import Choice
from breathmark.outline.likeness import Likeness
from breathmark.outline.piece import Piece, mean, shifted
from breathmark.outline.plan import Hearing, Part, in_a_row
from breathmark.outline.starts import NAMED, repeat_edges

_SHORTEST, _LONGEST_STRAIN = 3, 20  # bars
_LEAST = 0.35  # on `dev`, F1 is the same from 0.3 to 0.4
_NAMING = "introduction", "coda", "verse", "refrain", "trio", "variation", "theme"


def _elsewhere(music: Likeness) -> Iterator[Array]:
    """Whether the bars after each edge, and those before, are heard just before, earlier, just after or later."""
    lags = music.lags
    for bars, table in (2, music.twos), (4, music.fours):
        for low, high in (-12, -2), (-999, -13), (2, 12), (13, 999):
            best = (table.anyhow * ((lags >= low) & (lags <= high) & (np.abs(lags) >= bars))).max(axis=1)
            yield from (best, shifted(best, -bars))


def _novelty(pairs: Array, bars: int) -> Array:
    """How much more the bars on each side of an edge resemble their own side than the other."""
    count = len(pairs)
    totals = np.zeros((count + 1, count + 1))
    totals[1:, 1:] = pairs.cumsum(axis=0).cumsum(axis=1)
    at = np.arange(count + 1)
    low, high = (at - bars).clip(0), (at + bars).clip(max=count)

    def block(a: Array, b: Array, c: Array, d: Array) -> Array:
        return (totals[b, d] - totals[a, d] - totals[b, c] + totals[a, c]) / ((b - a) * (d - c)).clip(1)

    return block(low, at, low, at) + block(at, high, at, high) - 2 * block(low, at, at, high)


def section_features(piece: Piece) -> Array:
    """A row for each edge. The network learned from bare tunes, so it is given only the tune."""
    edges, (music, rhythms) = piece.grid.edges, piece.line
    repeats = repeat_edges(music)
    columns = [*_elsewhere(music), *repeats]
    for lag in (1, 2, 4, 8):
        columns += [each.same(edges, edges + by, min(lag, 2)) for each in (music, rhythms) for by in (lag, -lag)]
    columns += [_novelty(each.pairs, bars) for each in (music, rhythms) for bars in (2, 4, 8)]
    rests = piece.rests.mean(axis=1)
    first = int(np.argmax(rests < 0.6))
    columns += [music.same(first, edges, 2), music.same(first, edges, 4), piece.sung, edges == first]
    columns += [*piece.rests.T, shifted(piece.rests[:, 1], -1), np.log(piece.opening) / 4, shifted(piece.perfect, -1)]
    texture = np.vstack([piece.texture[:, [1, 5]], [0, 0]])
    texture = (texture - texture[piece.sung > 0].mean(axis=0)) * piece.sung[:, None]
    columns += [
        *texture.T,
        *(
            each
            for bars in (2, 6)
            for each in (mean(texture, edges, edges + bars) - mean(texture, edges - bars, edges)).T
        ),
    ]
    own = np.column_stack(columns)
    # What surrounds the same music elsewhere is evidence here too.
    alike = np.where(np.abs(music.lags) >= 4, music.fours.anyhow - 0.45, 0).clip(0) ** 2
    alike /= alike.sum(axis=1, keepdims=True) + 0.02
    there = [shifted(rests, -1), shifted(rests, -2), edges == first, *repeats, _novelty(music.pairs, 4)]
    return np.hstack([own, alike @ np.column_stack(there)]).astype(np.float32)


def plan_for(edges: int) -> list[Steps]:
    return [Steps.of(np.arange(edges))]


def _turns(hearing: Hearing, network: Network) -> dict[int, float]:
    """The edges at which the network hears another section start, with their chances."""
    chances = softmax(network(section_features(hearing.piece), plan_for(hearing.count + 1)))[:, 1]
    near = (chances + shifted(chances, 1) + shifted(chances, -1)).clip(max=1)
    peaks = chances >= np.max([shifted(chances, by) for by in (-2, -1, 1, 2)], axis=0)
    return {edge: float(near[edge]) for edge in np.flatnonzero(peaks & (near > _LEAST)).tolist()}


def plain_sections(hearing: Hearing, network: Network) -> list[Part]:
    """Signs and headings divide a piece, and the network divides what is then still long."""
    grid, count = hearing.grid, hearing.count
    signed = grid.signs("repeat_start", "repeat_end", "double_bar", "fine", "coda") + grid.headed(*NAMED, "mark")
    starts = {0: 1.0}
    for edge in np.flatnonzero(signed).tolist():
        if edge - max(starts) >= _SHORTEST <= count - edge:
            starts[edge] = 1.0
    long = [(first, stop) for first, stop in pairwise([*starts, count]) if stop - first > _LONGEST_STRAIN]
    if long and not grid.headed(*NAMED, "mark")[1:].sum() >= count / _LONGEST_STRAIN:
        turns = _turns(hearing, network).items()
        starts |= {
            edge: chance for edge, chance in turns if any(a + _SHORTEST <= edge <= b - _SHORTEST for a, b in long)
        }
    names = {edge: heading.kind for edge, own in grid.headings.items() for heading in own if heading.kind in _NAMING}
    return in_a_row([(names.get(edge), Choice(edge, starts[edge])) for edge in sorted(starts)], count)

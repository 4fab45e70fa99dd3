"""A theme and its variations, which keep its harmony and its length, and change its texture."""

from collections.abc import Iterator
from statistics import median

import numpy as np

from breathmark.outline.judge import Choice
from breathmark.outline.piece import mean, shifted
from breathmark.outline.plan import Hearing, Plan, in_a_row, off
from breathmark.outline.starts import contrast

_SHORTEST, _LONGEST = 4, 64  # bars in a theme
_FEWEST = 2  # variations
_EXACT = 0.9  # the likeness of a repeat


def _theme(hearing: Hearing, first: int) -> Choice | None:
    """Where the first variation starts."""
    piece, grid, harmonies = hearing.piece, hearing.grid, hearing.piece.harmonies
    edges = hearing.between(first + _SHORTEST, first + min(_LONGEST, (hearing.count - first) // (_FEWEST + 1)) + 1)
    length, headed = edges - first, grid.headed("variation")
    multiples = np.minimum(edges + length * np.arange(1, 3)[:, None], hearing.count)
    clues = {
        "a start": hearing.starts[edges],
        "the first such heading": (headed * (np.cumsum(headed) == 1))[edges],
        "the same harmony": harmonies.same(first, edges, length),
        "and again": harmonies.same(first, edges + length, length),
        "starts at that interval": hearing.starts[multiples].mean(axis=0),
        "another texture": contrast(piece, 4)[edges],
        "another rhythm": -piece.rhythms.same(first, edges, 4),
        "a cadence at home": piece.perfect_at_home[edges - 1],
        "not two variations": -harmonies.same(first, first + length // 2, length // 2)
        * (1 - piece.rhythms.same(first, first + length // 2, length // 2)),
        "the usual length": off(length, 20),
        "no shorter theme": -np.maximum.accumulate(
            shifted(harmonies.same(first, edges, length) * hearing.plainly[edges], -2)
        ),
    }
    return hearing.judge.place("first variation", edges, clues)


def _next(hearing: Hearing, theme: range, last: int, fixed: dict[str, np.ndarray]) -> Choice | None:
    length, harmonies = len(theme), hearing.piece.harmonies
    edges = hearing.between(last + length // 2 + 1, min(last + 4 * length + 1, hearing.count - length // 2))
    bars, headed = edges - last, fixed["a heading"]
    clues = {name: values[edges] for name, values in fixed.items()} | {
        "the theme's length": bars == length,
        "repeats written out": np.isin(2 * bars, (3 * length, 4 * length)),
        "near that length": -np.abs(np.log(bars / length)),
        "the theme's end before": harmonies.same(theme.stop - 4, edges - 4, 4),
    }
    sought = {"a heading": headed[edges], "a variation": fixed["the theme's harmony"][edges] * hearing.plainly[edges]}
    none = {"no heading is left": float(headed.any() and not headed[last + 1 :].any())}
    none["little is left"] = -float(np.log((hearing.count - last) / length).clip(0))
    return hearing.next_place("variation", edges, clues, sought, none)


def plans(hearing: Hearing) -> Iterator[Plan]:
    piece, grid, count = hearing.piece, hearing.grid, hearing.count
    headed, first = grid.headed("variation"), int(grid.headed("theme")[:-1].argmax())
    is_tune = piece.tune.syllables or (piece.single_line and count <= _LONGEST) or len(piece.tune) < count
    if (is_tune and not headed.any()) or not (choice := _theme(hearing, first)):
        return
    theme, edges = range(first, choice.edge), grid.edges
    fixed = {
        "a start": hearing.starts,
        "a heading": headed,
        "the theme's first bars": piece.harmonies.same(first, edges, 4),
        "the theme's harmony": piece.harmonies.same(first, edges, len(theme)),
        "another texture": contrast(piece, 4),
        "a cadence at home": shifted(piece.perfect_at_home, -1),
    }
    found = [choice]
    while following := _next(hearing, theme, found[-1].edge, fixed):
        found.append(following)
    # What the file heads as a variation is one, however freely it goes. Others need room between those.
    if len(printed := np.flatnonzero(headed[:-1] * (edges[:-1] > first))) >= _FEWEST:
        theme = range(first, int(printed[0]))
        found = [each for each in found if each.edge > printed[0] and abs(printed - each.edge).min() >= len(theme)]
        found = sorted([*found, *(Choice(edge, 1) for edge in printed.tolist())])
    starts = np.array([each.edge for each in found])
    if len(found) < _FEWEST or (piece.music.same(first, starts, len(theme)).mean() > _EXACT and not headed.any()):
        return
    end = int(starts[-1]) + len(theme)
    coda = next(
        (int(edge) for edge in np.flatnonzero(grid.headed("coda") + grid.signs("coda")) if edge > starts[-1]), None
    )
    named = [("introduction", Choice(0, 1)), ("theme", Choice(first, 1)), *(("variation", each) for each in found)]
    clues = {
        "they keep the harmony": float(median(fixed["the theme's harmony"][starts])),
        "they keep the length": float((np.diff(starts) == len(theme)).sum() / len(starts)),
        "they start plainly": float(hearing.starts[starts].mean()),
        "how many": min(float(np.log(len(starts))), 2),
        "they fill the piece": min(end / count, 1),
        "they change the rhythm": -float(piece.rhythms.same(first, starts, len(theme)).mean()),
        "headings": float(headed[starts].mean()),
        "the theme closes at home": float(mean(piece.perfect_at_home, theme.stop - 2, theme.stop)),
    }
    how = "are headed as variations of" if headed[starts].mean() > 0.5 else "follow the harmony of"
    evidence = f"{len(starts)} parts {how} {grid.bars(first, theme.stop)}"
    yield Plan("variations", in_a_row([*named, ("coda", (coda and Choice(coda, 1)) or None)], count), clues, evidence)

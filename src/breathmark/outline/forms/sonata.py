"""Sonata form: the opening comes back at home, and what the exposition had in another key follows it there."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from breathmark.networks.recurrence import Array
from breathmark.outline.judge import PRIOR, Choice
from breathmark.outline.piece import mean, shifted
from breathmark.outline.plan import Hearing, Part, Plan, in_a_row, off, standing_out

_FEWEST_BARS, _SHORTEST_EXPOSITION = 28, 10
_LINK = 4  # bars; no more than this is not a development


class _Echo(NamedTuple):
    """How the end of the exposition comes back in another key."""

    first: int
    lag: int
    likeness: float


def _returning(hearing: Hearing) -> tuple[Array, Array]:
    """How well the four bars from each edge come back much later: at the same pitch, and at another."""
    music = hearing.piece.music
    far = music.lags >= hearing.count // 3
    return (music.fours.same * far).max(axis=1), (music.fours.moved * far).max(axis=1)


def _exposition(hearing: Hearing, same: Array) -> Choice:
    grid, edges = hearing.grid, np.append(0, hearing.between(_LINK, hearing.count // 5))
    later = edges > 0
    clues = {
        PRIOR: ~later,
        "a start": hearing.starts[edges],
        "a repeat starts": grid.signs("repeat_start")[edges] * later,
        "a long repeat starts": _near_a_long_repeat(hearing, edges) * later,
        "a new tempo": np.maximum(grid.headed("tempo", "exposition"), grid.changes())[edges] * later,
        "it returns": same[edges],
        "nothing before it returns": -np.maximum.accumulate(shifted(same, -4))[edges],
    }
    return hearing.judge.place("exposition", edges, clues) or Choice(0, 1)


def _near_a_long_repeat(hearing: Hearing, edges: Array) -> Array:
    """An ending or a link may lie between the sign and the development."""
    signs = [edge for strain in hearing.grid.strains if strain[1] - strain[0] > hearing.count / 6 for edge in strain]
    distances = np.abs(edges[:, None] - np.array([*signs, -hearing.count])).min(axis=1)
    return np.exp(-distances / 5)


def _development(hearing: Hearing, first: int, moved: Array) -> Choice | None:
    piece, grid = hearing.piece, hearing.grid
    edges = hearing.between(first + _SHORTEST_EXPOSITION, first + 0.6 * (hearing.count - first))
    away = piece.perfect - piece.perfect_at_home
    clues = {
        "a start": hearing.starts[edges],
        "a repeat ends": grid.signs("repeat_end")[edges],
        "near a long repeat": _near_a_long_repeat(hearing, edges),
        "a heading": grid.headed("development")[edges],
        "another key before": -mean(piece.at_home, edges - 8, edges),
        "cadences in that key": np.sqrt(mean(away, edges - 8, edges)),
        "what is before returns in a new key": mean(moved, edges - 10, edges - 3),
        "what follows does not": -mean(moved, edges, edges + 6),
        "the opening returns": piece.music.anyhow(first, edges, 2),
        "proportion": off((edges - first) / (hearing.count - first), 0.36),
    }
    return hearing.judge.place("development", edges, clues)


def _echo(hearing: Hearing, first: int, stop: int) -> _Echo:
    """The lag at which most of the exposition's second half comes back."""
    music, half = hearing.piece.music, (first + stop) // 2
    lags = np.arange(stop - first, max(hearing.count - stop + (stop - half) // 2, stop - first + 1))
    edges = np.arange(half, max(stop - 3, half + 1))[:, None]
    found = music.fours.moved[edges, np.minimum(edges + lags, hearing.count)]
    # A recapitulation may add or drop some bars, so each passage is also sought at lags nearby.
    best = int(np.square(found.clip(0)).mean(axis=0).argmax())
    nearby = found[:, max(best - 12, 0) : best + 13].max(axis=1)
    return _Echo(half, int(lags[best]), float(nearby.mean()))


def _recapitulation(hearing: Hearing, first: int, stop: int, echo: _Echo) -> Choice | None:
    piece, music = hearing.piece, hearing.piece.music
    edges = hearing.between(stop, hearing.count - (stop - first) // 2)
    opening = music.fours.same[first]
    earlier = np.max([shifted(opening * (hearing.grid.edges >= stop + 4), -by) for by in range(2, 26, 1)], axis=0)
    clues = {
        "a start": hearing.starts[edges],
        "a heading": hearing.grid.headed("recapitulation")[edges],
        "the first bars return": music.same(first, edges, 2),
        "the first phrase returns": music.same(first, edges, 8),
        "it goes on alike": music.same(first + 4, edges + 4, 14),
        "not what came later": -music.same(first + np.arange(4, 21)[:, None], edges, 10).max(axis=0),
        "it stands out": standing_out(opening)[edges],
        "in any key": music.anyhow(first, edges, 6),
        "not just heard": -earlier[edges].clip(0.5),
        "the home key": mean(piece.at_home, edges, edges + 6),
        "the dominant before": mean(piece.in_bass(piece.home + 7), edges - 4, edges),
        "the rest follows in time": -np.sqrt(np.abs(edges - first - echo.lag) / (stop - first)),
    }
    return hearing.judge.place("recapitulation", edges, clues)


def _coda(hearing: Hearing, exposition: Part, back: int, echo: _Echo) -> Choice | None:
    piece, music, stop = hearing.piece, hearing.piece.music, exposition.stop
    edges = hearing.between(back + (stop - exposition.first) // 2, hearing.count - 2)
    signs = hearing.grid.signs("repeat_end")
    clues = {
        "a start": hearing.starts[edges],
        "a heading": np.maximum(hearing.grid.headed("coda"), hearing.grid.signs("coda"))[edges],
        "a repeat ends": signs[edges],
        "the exposition's end before": music.anyhow(stop - 4, edges - 4, 4),
        "the exposition's last bar": music.anyhow(stop - 2, edges - 2, 2),
        "as the development starts": music.anyhow(stop, edges, 2),
        "the opening returns": music.anyhow(exposition.first, edges, 2),
        "in time": -np.sqrt(np.abs(edges - stop - echo.lag) / (stop - exposition.first)),
        "a cadence": np.maximum(piece.perfect, shifted(piece.perfect, -1))[edges],
    }
    left = max(hearing.count - stop - echo.lag, 0) / (stop - exposition.first)
    none = {PRIOR: 1, "little is left": -np.sqrt(left), "the last bars are repeated": signs[-1]}
    return hearing.judge.place("coda", edges, clues, none)


def _second_group(hearing: Hearing, first: int, stop: int, same: Array, moved: Array) -> Choice | None:
    piece, edges = hearing.piece, hearing.between(first + 4, stop - 3)
    away = piece.perfect - piece.perfect_at_home
    key = piece.key_in(stop - (stop - first) // 4, stop)
    keys, share = piece.in_key(key), (edges - first) / (stop - first)
    change = mean(piece.texture, edges, edges + 2) - mean(piece.texture, edges - 4, edges - 1)
    clues = {
        "a start": hearing.starts[edges],
        "a half cadence before": np.sqrt(mean(piece.half, edges - 6, edges)),
        "a pause before": np.maximum(piece.silence, piece.rests.mean(axis=1))[edges - 1],
        "the second key": mean(keys, edges, edges + 6),
        "not long in that key": -np.sqrt(mean(keys, first, edges)),
        "no cadence in it yet": -(mean(away, first, edges - 1) * (edges - 1 - first)).clip(max=1.5),
        "it returns in a new key": mean(moved - same, edges, edges + 4),
        "its start returns": moved[edges],
        "it is new": -piece.music.anyhow(edges - 4, edges, 4),
        "it is repeated": np.maximum(piece.music.same(edges, edges + 4, 3), piece.music.same(edges, edges + 8, 3)),
        "its dominant before": mean(piece.in_bass(key + 7), edges - 4, edges),
        "its tonic first": piece.in_bass(key)[edges],
        "no cadence just before": -np.maximum(away[edges], away[edges - 1]),
        "a calmer tune": -change[:, 1].clip(-1, 1),
        "an idea is repeated": piece.rhythms.same(edges, edges + 2, 2),
        "not early": (share - 0.33).clip(max=0),
        "not late": (0.58 - share).clip(max=0),
    }
    return hearing.judge.place("second group", edges, clues)


def _groups(hearing: Hearing, exposition: Part, same: Array, moved: Array) -> list[Part]:
    piece, judge, (first, stop) = hearing.piece, hearing.judge, exposition[1:3]
    if not (second := _second_group(hearing, first, stop, same, moved)):
        return []
    edges = hearing.between(first + 4, second.edge - 2)
    clues = {
        "a start": hearing.starts[edges],
        "a cadence at home": piece.closes_at_home(edges),
        "the opening again": piece.music.anyhow(first, edges, 2),
        "it does not return": mean(same, first, edges - 3) - mean(same, edges, second.edge),
        "proportion": off((edges - first) / (second.edge - first), 0.55),
    }
    transition = judge.place("transition", edges, clues, {PRIOR: 1})
    edges = hearing.between(second.edge + 4, stop - 1)
    clues = {
        "a start": hearing.starts[edges],
        "a cadence": np.maximum(piece.perfect[edges], piece.perfect[edges - 1]),
        "it is repeated": np.maximum(piece.music.same(edges, edges + 2, 2), piece.music.same(edges, edges + 4, 2)),
        "proportion": off((stop - edges) / (stop - first), 0.17),
    }
    closing = judge.place("closing group", edges, clues, {PRIOR: 1})
    names = "first group", "transition", "second group", "closing group"
    return in_a_row(zip(names, (Choice(first, 1), transition, second, closing)), stop)


def _groups_again(hearing: Hearing, groups: list[Part], back: Part, echo: _Echo) -> list[Part]:
    """Where each of the exposition's groups comes back."""
    music, starts = hearing.piece.music, [(groups[0].name, Choice(back.first, 1))]
    for name, first, stop, chance, *_ in groups[1:]:
        edges = hearing.between(starts[-1][1].edge + 2, back.stop - 1)
        lag = back.first - groups[0].first if name == "transition" else echo.lag
        clues = {
            "a start": hearing.starts[edges],
            "its first bars": music.anyhow(first, edges, 2),
            "its first phrase": music.anyhow(first, edges, min(stop - first, 8)),
            "what led to it": music.anyhow(first - 2, edges - 2, 2),
            "in time": -np.log1p(np.abs(edges - first - lag)),
        }
        if choice := hearing.judge.place(f"group again:{name}", edges, clues, {PRIOR: 1}):
            starts.append((name, Choice(choice.edge, chance * choice.chance)))
    return in_a_row(starts, back.stop)


def plans(hearing: Hearing) -> Iterator[Plan]:
    piece, grid, count = hearing.piece, hearing.grid, hearing.count
    if count < _FEWEST_BARS or piece.tune.syllables or piece.single_line:
        return
    same, moved = _returning(hearing)
    opening = _exposition(hearing, same)
    first = opening.edge
    if not (development := _development(hearing, first, moved)):
        return
    stop = development.edge
    echo = _echo(hearing, first, stop)
    if not (return_ := _recapitulation(hearing, first, stop, echo)):
        return
    developed, back = return_.edge - stop > _LINK, return_.edge
    exposition = Part("exposition", first, stop)
    starts = [("introduction", Choice(0, opening.chance)), ("exposition", opening)]
    starts += [("development", development)] * developed + [("recapitulation", return_)]
    parts = in_a_row([*starts, ("coda", _coda(hearing, exposition, back, echo))], count)
    groups = _groups(hearing, exposition, same, moved)
    for index, part in enumerate(parts):
        if groups and part.name in ("exposition", "recapitulation"):
            inner = groups if part.name == "exposition" else _groups_again(hearing, groups, part, echo)
            parts[index] = part._replace(parts=inner)
    # A rondo comes home to its refrain between its episodes.
    middle = hearing.between(min(first + (stop - first) // 2, first + 24), back - 8)
    clues = {
        "the opening returns": float(max(piece.music.same(first, back, 8), piece.music.same(first, back, 4))),
        "the second half returns in a new key": echo.likeness,
        "plainly so": max(echo.likeness - 0.6, 0),
        "and not in the old": -float(mean(same, echo.first, stop - 3)),
        "some of it does": float(same[first : first + (stop - first) // 4].max()),
        "its first half returns": float(mean(np.maximum(same, moved), first, echo.first)),
        "the recapitulation is plain": float(np.log(return_.chance)),
        "the exposition is repeated": float(_near_a_long_repeat(hearing, np.array([stop]))[0]),
        "its end comes home": float(mean(piece.at_home, echo.first + echo.lag, stop + echo.lag)),
        "it ends in another key": -float(mean(piece.at_home, stop - (stop - first) // 3, stop)),
        "no refrain between": -float(piece.music.same(first, middle, 6).max(initial=0.4)),
        "size": min(float(np.log(len(piece.curves.ticks))), 7),
        "few repeat signs": -float(np.log(max(len(grid.strains), 2))),
    }
    evidence = (
        f"the opening comes back in {grid.bars(back, back + 1)}, "
        f"and {grid.bars(echo.first, stop)} follow it in a new key"
    )
    yield Plan("sonata" if developed else "sonata without development", parts, clues, evidence)

"""Forms in which the first part comes back at home after other music: ternary, minuet and trio, and rondo."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from breathmark.networks.recurrence import Array
from breathmark.outline.judge import PRIOR, Choice
from breathmark.outline.piece import mean
from breathmark.outline.plan import Hearing, Part, Plan, in_a_row, listed, off, standing_out

_SHORTEST = 4  # bars in a part
_TUNE = 32  # bars
_READINGS = 3  # of where the first part ends


def _first_episodes(hearing: Hearing) -> Iterator[Choice]:
    piece, grid, music = hearing.piece, hearing.grid, hearing.piece.music
    edges = hearing.between(_SHORTEST, min(0.7 * hearing.count, hearing.count - _SHORTEST) + 1)
    far = music.lags >= np.maximum(grid.edges, 2 * _SHORTEST)[:, None]
    returning = (music.fours.same * far).max(axis=1)
    heard = (music.fours.same * (music.lags <= -4)).max(axis=1).clip(0.4)
    opening = music.fours.same[0].clip(0.5)
    soon = opening.take(edges[:, None] + np.arange(9), mode="clip").max(axis=1)
    in_a_strain, rounded = np.zeros((2, hearing.count + 1))
    for first, stop in grid.strains:
        in_a_strain[first + 1 : stop] = 1
        rounded[first] = opening[first:stop].max() - 0.5
    clues = {
        "a start": hearing.starts[edges],
        "not in a strain": -in_a_strain[edges],
        "not a strain that rounds it": -rounded[edges],
        "not after one strain alone": -1.0 * (edges == (grid.strains[0][1] if grid.strains else 0)),
        "a heading": grid.headed("trio", "episode")[edges],
        "the end of a da capo": grid.signs("fine")[edges],
        "a new signature": grid.changes()[edges],
        "a cadence at home": hearing.piece.closes_at_home(edges),
        "home before": mean(piece.at_home, edges - 4, edges),
        "another key or mode after": np.maximum(
            1 - mean(piece.at_home, edges, edges + 12),
            np.abs(mean(piece.minor, edges, edges + 8) - piece.minor[:4].mean()),
        ),
        "all before returns": mean(returning, 0, edges - 3),
        "what follows does not": -mean(returning, edges, edges + 8),
        "what follows is new": -mean(heard, edges, edges + 12),
        "the opening is not soon back": -soon * (edges >= 8),
        "proportion": off(edges / hearing.count, 0.2),
    }
    return hearing.judge.places("first episode", edges, clues)


def _return(hearing: Hearing, length: int, after: int) -> Choice | None:
    piece, music = hearing.piece, hearing.piece.music
    edges = hearing.between(after + _SHORTEST, hearing.count - _SHORTEST + 1)
    opening = music.fours.same[0, edges]
    clues: dict[str, Array] = {
        "a start": hearing.starts[edges],
        "its first bars": music.same(0, edges, 2),
        "its first four": opening,
        "its first phrase": music.same(0, edges, min(length, 8)),
        "it stands out": standing_out(music.fours.same[0])[edges],
        "its tune": piece.melodies.same(0, edges, min(length, 6)),
        "its harmony": piece.harmonies.same(0, edges, min(length, 12)),
        "the home key": mean(piece.at_home, edges, edges + 4),
    }
    sought = {"the opening": (opening - 0.4).clip(0), "its likeness": (clues["it stands out"] - 2).clip(0)}
    return hearing.next_place("return", edges, clues, sought, {})


def _departure(hearing: Hearing, length: int, back: int) -> Choice | None:
    """Where a return gives way to other music, if it does."""
    music, grid = hearing.piece.music, hearing.grid
    edges = hearing.between(back + _SHORTEST, min(back + 2 * length + 9, hearing.count - 1))
    known = music.fours.same[: max(length - 3, 1)].max(axis=0)
    clues = {
        "a start": hearing.starts[edges],
        "a heading": np.maximum(grid.headed("coda", "episode"), grid.signs("coda"))[edges],
        "a cadence at home": hearing.piece.closes_at_home(edges),
        "the same length": edges - back == length,
        "the same end": music.same(length - 3, edges - 3, 3),
        "all before is known": mean(known, back, edges - 3),
        "what follows is not": -mean(known, edges, edges + 6),
        "near that length": -np.abs(np.log((edges - back) / length)),
    }
    none = {PRIOR: 1, "little is left": -float(np.log(max((hearing.count - back) / length, 1)))}
    return hearing.judge.place("departure", edges, clues, none)


def _turns(hearing: Hearing, away: Choice) -> list[Part]:
    """The first part and its returns, with what lies between and after them."""
    starts: list[tuple[str, Choice | None]] = [("refrain", Choice(0, 1))]
    leaving: Choice | None = away
    while leaving and (back := _return(hearing, away.edge, leaving.edge)):
        starts += ("episode", leaving), ("refrain", back)
        leaving = _departure(hearing, away.edge, back.edge)
    return in_a_row([*starts, ("coda" if len(starts) > 1 else "episode", leaving)], hearing.count)


def _with_da_capo(hearing: Hearing, parts: list[Part]) -> tuple[list[Part], bool]:
    """A da capo or dal segno brings the first part back unwritten. Any music after it is a coda."""
    jumps = np.flatnonzero(hearing.grid.signs("da_capo", "dal_segno"))
    if not len(jumps) or jumps[-1] < parts[0].stop + _SHORTEST:
        return parts, False
    last = int(jumps[-1])
    kept = [
        part._replace(name=part.name and part.name.replace("coda", "episode")) for part in parts if part.first < last
    ]
    kept[-1] = kept[-1]._replace(stop=last)
    return kept + [Part("coda", last, hearing.count)] * (last < hearing.count), True


def _returns_and_episodes(parts: Sequence[Part]) -> tuple[list[Part], list[Part]]:
    returns, episodes = ([part for part in parts[1:] if part.name == name] for name in ("refrain", "episode"))
    return returns, episodes


def _clues(hearing: Hearing, away: Choice, parts: Sequence[Part], *, unwritten: bool) -> dict[str, float]:
    """Those that all three forms share."""
    piece, length = hearing.piece, away.edge
    known = piece.music.twos.same[: length - 1].max(axis=0)
    returns, episodes = _returns_and_episodes(parts)
    openings = [max(each.same(0, part.first, 4) for each in (piece.music, piece.melodies)) for part in returns]
    kept = [mean(known, part.first, min(part.stop - 1, part.first + length)) for part in returns]
    keys = [
        1 - piece.at_home[a:b].mean() + abs(piece.minor[a:b].mean() - piece.minor[:4].mean())
        for _, a, b, *_ in episodes
    ]
    clues = {
        "the first part ends plainly": np.log(away.chance),
        "it closes at home": hearing.piece.closes_at_home(np.array(length)),
        "its opening returns": np.mean(openings + [1] * unwritten),
        "the rest does": np.mean(kept + [1] * unwritten),
        "the middle is new": -np.mean([mean(known, part.first, part.stop - 1) for part in episodes]),
        "and in another key": min(np.mean(keys), 0.7),
        "not a long bare tune": not (piece.single_line and hearing.count > _TUNE) or hearing.grid.headed("trio").any(),
        "not an art song": piece.single_line or not piece.tune.syllables,
        "the tune returns": np.mean(
            [piece.melodies.same(0, part.first, min(length, 12)) for part in returns] + [1] * unwritten
        ),
    }
    return {f"a return: {name}": float(value) for name, value in clues.items()}


def _places(hearing: Hearing, returns: Sequence[Part], *, da_capo: bool) -> str:
    unwritten = ["a da capo"] if da_capo else [] if returns else ["a da capo that the file leaves unsaid"]
    return listed([hearing.grid.bars(part.first, part.stop) for part in returns] + unwritten)


def _rondo(hearing: Hearing, length: int, parts: list[Part], common: dict[str, float], *, da_capo: bool) -> Plan:
    grid, count, (returns, episodes) = hearing.grid, hearing.count, _returns_and_episodes(parts)
    first_episode, _, anyhow = (table[slice(*episodes[0][1:3])].max(axis=0) for table in hearing.piece.music.twos)
    clues = common | {
        "returns": min(len(episodes), 3),
        "no long part": -max(part.stop - part.first for part in parts) / count,
        "no repeated half": -max([stop - first for first, stop in grid.strains], default=0) / count,
        "the episodes differ": -max(float(mean(first_episode, part.first, part.stop)) for part in episodes[1:]),
        "one is new in any key": -min(float(mean(anyhow, part.first, part.stop)) for part in episodes[1:]),
        "the first has weight": min(float(np.log(episodes[0].stop - episodes[0].first)), 3),
    }
    places = _places(hearing, returns, da_capo=da_capo)
    return Plan("rondo", parts, clues, f"{grid.bars(0, length)} come back in {places}, between episodes")


def _one_return(
    hearing: Hearing, length: int, parts: list[Part], common: dict[str, float], *, da_capo: bool, is_dance: bool
) -> Iterator[Plan]:
    """Ternary form, and minuet and trio."""
    grid, count, strains = hearing.grid, hearing.count, hearing.grid.strains
    (returns, episodes), trio = _returns_and_episodes(parts), bool(grid.headed("trio")[length])
    if not da_capo and returns and 4 * (returns[0].stop - returns[0].first) < length:
        return  # a glance back is no return
    if any(part.name == "coda" and grid.headed("trio")[part.first] for part in parts):
        return
    clues = common | {
        "one return: no long coda": -(parts[-1].stop - parts[-1].first) / count * (parts[-1].name == "coda"),
        "one return: it is whole": min((returns[0].stop - returns[0].first) / length, 1) if returns else 1,
        "one return: in proportion": float(off(np.array((episodes[0].stop - length) / length), 0.9)),
        "one return: it is there": bool(returns) or da_capo or trio,
        "one return: a da capo": da_capo,
        "one return: no repeated half": -float(len(strains) <= 2 and not da_capo and length in np.ravel(strains)),
    }
    places = _places(hearing, returns, da_capo=da_capo)
    evidence = f"{grid.bars(0, length)} come back in {places}, after {grid.bars(*episodes[0][1:3])}"

    def named(first: str | None, middle: str | None) -> list[Part]:
        names = {"refrain": first, "episode": middle}
        return [part._replace(name=names.get(part.name or "", part.name), letter=part.name or "") for part in parts]

    if returns or da_capo:
        yield Plan("ternary", named(None, None), clues, evidence)
    if is_dance:
        clues = clues | {"headings": trio + float(grid.headed("minuet")[0]), "triple time": grid.is_triple(0)}
        clues["quick bars"] = -float(np.log(max(len(hearing.piece.curves.ticks) / count, 4)))
        yield Plan("minuet and trio", named("minuet", "trio"), clues, evidence)


def _plans_from(hearing: Hearing, away: Choice) -> Iterator[Plan]:
    piece, grid, count = hearing.piece, hearing.grid, hearing.count
    length, trio = away.edge, bool(grid.headed("trio")[away.edge])
    parts, da_capo = _with_da_capo(hearing, _turns(hearing, away))
    returns, episodes = _returns_and_episodes(parts)
    before, after = (sum((stop <= length) == side for _, stop in grid.strains) for side in (True, False))
    # Editions leave out the da capo of a dance, as everyone knows to play it.
    is_dance = not piece.tune.syllables and (trio or bool(before >= 2 and (da_capo or (after and grid.is_triple(0)))))
    if piece.tune.syllables and length < piece.first_sung + _SHORTEST:
        return  # a pianist's ritornello is no first part
    if not (returns or da_capo or (is_dance and not piece.single_line) or trio):
        return
    common = _clues(hearing, away, parts, unwritten=da_capo or not returns)
    if len(episodes) > 1:
        yield _rondo(hearing, length, parts, common, da_capo=da_capo)
        # The first return may be all that there is, with a coda that recalls the opening.
        if not returns or returns[0].stop < 0.65 * count or da_capo:
            return
        parts = [*parts[:3], parts[3]._replace(name="coda", stop=count)]
    yield from _one_return(hearing, length, parts, common, da_capo=da_capo, is_dance=is_dance)


def plans(hearing: Hearing) -> Iterator[Plan]:
    if hearing.count >= 2 * _SHORTEST and (not hearing.piece.is_dance_tune or hearing.grid.headed("trio").any()):
        for away in islice(_first_episodes(hearing), _READINGS):
            yield from _plans_from(hearing, away)

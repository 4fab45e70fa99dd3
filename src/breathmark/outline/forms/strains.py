"""Forms of two parts, which are plain from their repeats: binary form and bar form."""

from collections.abc import Iterator

import numpy as np

from breathmark.outline.plan import Hearing, Part, Plan

_SHORTEST = 3  # bars in a strain
_REPEAT = 0.75  # the likeness of a strain that is written out again
_RETURN = 0.6
_STOLLEN = 8  # bars; a longer tune that is written out twice is two verses
_CHORALE = 0.2  # fermatas in a bar; they have one in every two to four
_OUTSIDE = 0.15  # the share that an introduction or a coda may take


def _written_twice(hearing: Hearing, first: int, stop: int) -> int | None:
    """The length of the longest strain that starts at ``first``, and is heard again at once."""
    lengths = np.arange(_SHORTEST + 1, (stop - first) // 2 + 1)
    music = hearing.piece.music
    alike = (music.same(first, first + lengths, lengths) > _REPEAT) & (music.same(first, first + lengths, 2) > _RETURN)
    return int(lengths[alike][-1]) if alike.any() else None


def _strains_in(hearing: Hearing, first: int, stop: int) -> tuple[Part, Part, bool] | None:
    """Two parts of some bars, and whether the second is heard twice. None if the first is not."""
    signed = [(a, b) for a, b in hearing.grid.strains if first <= a and b <= stop and b - a >= _SHORTEST]
    slack = _OUTSIDE * (stop - first)
    if len(signed) > 2:
        return None
    if signed and signed[0][0] - first <= slack:
        middle, signed = signed[0][1], signed[1:]
    elif length := _written_twice(hearing, first, signed[0][0] if signed else stop):
        middle = first + 2 * length
    else:
        return None
    if stop - middle < _SHORTEST or (signed and (signed[0][0] - middle > 1 or stop - signed[0][1] > slack)):
        return None
    length = None if signed else _written_twice(hearing, middle, stop)
    twice = bool(signed) or (length is not None and stop - middle - 2 * length <= slack)
    return Part(None, first, middle, letter="first"), Part(None, middle, stop, letter="second"), twice


def two_parts(hearing: Hearing, first: int, stop: int) -> Part | None:
    """These bars as binary form, rounded binary form or bar form, if they are."""
    piece, grid = hearing.piece, hearing.grid
    if not (strains := _strains_in(hearing, first, stop)):
        return None
    one, other, twice = strains
    places = grid.bars(*one[1:3]), grid.bars(*other[1:3])
    edges = hearing.between(other.first + 2, stop - 3)
    returns = piece.music.same(first, edges, 3)
    if twice:
        evidence = f"{places[0]} and {places[1]} are each repeated"
        if len(edges) and returns.max() > _RETURN > piece.music.same(first, other.first, 3):
            back = int(edges[(returns >= returns.max() - 0.1).argmax()])
            evidence += f", and the opening comes back in {grid.bars(back, back + 1)}"
            return Part("rounded binary", first, stop, 1, evidence, [one, other])
        return Part("binary", first, stop, 1, evidence, [one, other])
    signed = any(b == one.stop for _, b in grid.strains)
    stollen = (one.stop - first) / (1 if signed else 2)
    if not signed and stollen > _STOLLEN:
        return None
    is_song = piece.tune.syllables or piece.fermata[first:stop].mean() > _CHORALE
    again = piece.melodies.fours.anyhow[max(first, piece.first_sung), other.first : other.first + int(stollen) // 2 + 1]
    if is_song and stollen <= stop - other.first <= 4 * stollen and again.max() < _RETURN:
        evidence = (
            f"{places[0]} are heard twice, and {places[1]} follow once"
            if signed
            else f"{places[0]} have one tune twice, and {places[1]} follow once"
        )
        return Part("bar form", first, stop, 1, evidence, [one, other])
    return None


def plans(hearing: Hearing) -> Iterator[Plan]:
    if whole := two_parts(hearing, 0, hearing.count):
        one, other = whole.parts
        if whole.name == "rounded binary":
            other = other._replace(parts=[whole._replace(first=other.first, parts=())])
        size = float(np.log(len(hearing.piece.curves.ticks)))
        back = float(hearing.piece.music.fours.same[0, other.first + 4 :].max(initial=0))
        clues = {"short": -max(size, 5), "no recapitulation": -back * max(size - 5, 0)}
        clues["no interludes"] = float(hearing.piece.sung[:-1].all())
        yield Plan("bar form" if whole.name == "bar form" else "binary", [one, other], clues, whole.evidence)

"""A strophic song: the same music, or nearly, to new words."""

import re
from collections.abc import Iterator

import numpy as np

from breathmark.music.passages import lyrics_of
from breathmark.outline.judge import PRIOR, Choice
from breathmark.outline.piece import Piece, mean
from breathmark.outline.plan import Hearing, Part, Plan, in_a_row, listed

_SHORTEST = 6  # bars in a verse
_INTRODUCTION = 4  # bars; analysts count a shorter one as part of the first verse
_SAME = 0.8  # the likeness of a tune that only fits its rhythm to other words


def _notes_in(piece: Piece, first: int, stop: int) -> list[int]:
    starts = np.append(piece.grid.starts, np.inf)
    return list(piece.tune_times.searchsorted(starts[[first, min(stop, piece.count)]]).tolist())


def _words(piece: Piece, first: int, stop: int) -> set[str]:
    low, high = _notes_in(piece, first, stop)
    return set(re.findall(r"\w{3,}", lyrics_of(piece.tune, low, high - 1).casefold())) if low < high else set()


def _verses_in(piece: Piece, first: int, stop: int) -> int:
    """How many are printed under most of these bars.

    Two lines of words may be one verse in two languages, unless a repeat sign sends the singer back.
    """
    grid, (low, high) = piece.grid, _notes_in(piece, first, stop)
    columns = ({*texts} - {None, ""} for texts in zip(*(verse.syllables[low:high] for verse in piece.tune.verses)))
    counts = sorted(len(texts) for texts in columns if texts)
    most = counts[len(counts) * 2 // 3] if counts and counts[len(counts) // 2] > 1 else 1
    returns = grid.signs("da_capo", "dal_segno").any() or any(a < stop and first < b for a, b in grid.strains)
    return most if most > 2 or returns else 1


def _next(hearing: Hearing, first: int, last: int, length: int | None) -> Choice | None:
    piece, melodies = hearing.piece, hearing.piece.melodies
    edges = hearing.between(last + _SHORTEST, hearing.count - _SHORTEST + 1)
    span = np.minimum(length or edges - first, hearing.count - edges)
    opening = melodies.anyhow(first, edges, 4)
    resting = piece.rests.mean(axis=1)
    clues = {
        "a start": hearing.starts[edges],
        "its first bars": melodies.anyhow(first, edges, 2),
        "its first phrase": opening,
        "its accompaniment": piece.music.same(first, edges, 4),
        "the whole tune": melodies.same(first, edges, span),
        "its rhythm": piece.rhythms.same(first, edges, np.minimum(span, 8)),
        "the singer rests before": mean(resting, edges - 2, edges),
        "the singer starts": piece.sung[edges],
        "as long as the first": -np.abs(np.log((edges - last) / length)) if length else 0.0,
        "none halfway": -melodies.anyhow(first, (last + edges) // 2, np.minimum((edges - last) // 2, 8)),
        "not long": -np.log(np.maximum(edges - last, 16)),
        "not short": np.log(np.minimum(edges - last, 16)),
    }
    sought = {"a fresh start": opening * mean(resting, edges - 2, edges), "the tune": melodies.anyhow(first, edges, 6)}
    none = {"little is left": -float(np.log(max((hearing.count - last) / length, 1))) if length else -1.0}
    return hearing.next_place("verse", edges, clues, sought, none)


def _coda(hearing: Hearing, starts: list[int], end: int) -> Choice | None:
    """What follows the singer's ``end`` may only be what followed every verse."""
    piece, last = hearing.piece, starts[-1]
    length, edges = (
        last - starts[-2] if starts[1:] else end - last,
        hearing.between(last + _SHORTEST, hearing.count - 2),
    )
    known = piece.music.twos.same[starts[0] : last].max(axis=0, initial=0)
    clues = {
        "a start": hearing.starts[edges],
        "the singer has ended": np.exp(-np.abs(edges - end)),
        "as long as the last": np.exp(-np.abs(edges - last - length)),
        "it is new": -mean(known, edges, edges + 4),
        "it is long enough": np.log(np.minimum(hearing.count - edges, 8)),
    }
    return hearing.judge.place("postlude", edges, clues, {PRIOR: 1})


def _sung(piece: Piece) -> tuple[int, int]:
    return piece.first_sung, int(np.flatnonzero(piece.sung).max(initial=0)) + 1


def printed_verses(piece: Piece) -> int:
    """How many stand under all its lines, as in a hymn. Then a return of the tune is no new verse."""
    first, end = _sung(piece)
    return min(_verses_in(piece, *half) for half in ((first, (first + end) // 2), ((first + end) // 2, end)))


def plans(hearing: Hearing) -> Iterator[Plan]:
    piece, grid, count = hearing.piece, hearing.grid, hearing.count
    if not piece.tune.syllables:
        return
    (first, end), printed = _sung(piece), printed_verses(piece)
    found = [Choice(first * (first >= _INTRODUCTION), 1)]
    while printed == 1 and (
        following := _next(hearing, first, max(found[-1].edge, first), found[1].edge - first if found[1:] else None)
    ):
        found.append(following)
    if len(found) == 1 and (printed := _verses_in(piece, first, end)) == 1:
        return
    coda = _coda(hearing, [max(each.edge, first) for each in found], end)
    parts = in_a_row([("introduction", Choice(0, 1)), *(("verse", each) for each in found), ("coda", coda)], count)
    parts = [part._replace(verses=_verses_in(piece, *part[1:3])) if part.name == "verse" else part for part in parts]
    verses = [part for part in parts if part.name == "verse"]
    # Each sung bar of the later verses, against the first verse and wherever in it.
    length = verses[0].stop - first
    known = piece.melodies.twos.same[first : max(verses[0].stop - 1, first + 1)].max(axis=0)
    later = np.flatnonzero(piece.sung[:-1] * piece.sung[1:] * (grid.edges[:-1] >= verses[0].stop))
    kept = float(known[later].mean()) if len(later) else 1.0
    if piece.single_line and later.size and (kept < _SAME or length < _SHORTEST + 2):
        return  # in a bare tune, lines return too
    pairs = piece.melodies.twos.anyhow[first : max(verses[0].stop - 1, first + 1)]
    recalled = pairs[:, later].max(axis=1) if later.size else np.ones(len(pairs))
    words = [_words(piece, max(verse.first, first), max(verse.first, first) + min(length, 6)) for verse in verses]
    repeated = [len(words[0] & own) / max(len(own), 1) for own in words[1:]]
    clues = {
        "printed verses": printed > 1,
        "the tune is kept": kept,
        "it starts alike": float(
            np.mean([piece.melodies.anyhow(first, verse.first, min(length, 8)) for verse in verses[1:]] or 1)
        ),
        "new words": -float(np.mean(repeated or 0)),
        "verses of one length": -float(
            np.std(np.log([max(piece.sung[verse.first : verse.stop].sum(), 1) for verse in verses]))
        ),
        "the whole first verse returns": float(np.average(recalled, weights=piece.sung[first:][: len(pairs)] + 0.01)),
        "in its order": float(np.max([piece.melodies.same(first, each.first, length) for each in verses[1:]] or 1)),
        "whole verses": float(np.log(min(length, 16))),
    }
    if len(verses) == 1:
        evidence = f"{printed} verses are sung to {grid.bars(*verses[0][1:3])}"
    else:
        places = listed([grid.bars(verse.first, verse.stop) for verse in verses])
        evidence = f"{places} have the same tune" + ", with changes" * (kept < _SAME)
    for verse in verses[1:]:
        own = later[(later >= verse.first) & (later < verse.stop)]
        if len(own) and known[own].mean() < _SAME:
            changed = Part("modified strophic", verse.first, verse.stop, 1, "this verse changes the tune of the first")
            parts[parts.index(verse)] = verse._replace(parts=[changed])
    yield Plan("strophic", parts, clues, evidence)

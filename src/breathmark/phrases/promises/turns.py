"""A phrase closes before the music goes back, and each later ending closes where the first did."""

from bisect import bisect_left, bisect_right

import numpy as np

from breathmark.music.arrays import Floats, Integers
from breathmark.music.playing import bar_ticks_at
from breathmark.phrases.places import LIKELY, Places
from breathmark.phrases.route import Route, Turn

_LEAST = 1e-9
# Below this, the music plainly runs on through a repeat sign. Analysts' phrases on `dev` are found as well with 0.
_CONCEIVABLE = 0.01
# How much likelier an ending closes just where the one before it did. Set by hand: without it, the second ending of
# Nottingham's "A and D" takes the first note of the next upbeat.
_PARALLEL = 10


def _close(places: Places, rows: Integers, sure: bool, weights: Floats | float = 1) -> int | None:
    """Require a boundary at the likeliest of these rows."""
    chance = places.probability[rows]
    if not len(rows) or not (sure or chance.max() > _CONCEIVABLE):
        return None
    shares = weights * (chance + _LEAST * places.gap_ticks[rows]) * np.where(places.barred[rows], _LEAST, 1)
    best = int(rows[shares.argmax()])
    places.closes[places.like[best]] = True
    places.probability[places.like[best]] = max(places.probability[best], shares.max() / shares.sum())
    return best


def _close_with_upbeat(places: Places, rows: Integers, close: int) -> None:
    """Move the close to the last of these rows, and allow no other among them."""
    inner, last, sure = places.like[rows[:-1]], places.like[rows[-1]], places.probability[close]
    places.closes[inner], places.barred[inner], places.probability[inner] = False, True, 0
    places.closes[last], places.barred[last], places.probability[last] = True, False, sure


def _without_upbeat(places: Places, rows: Integers, last: int, since: float) -> Integers:
    """The rows up to a likely boundary from which only shorter notes, after ``since``, lead to ``last``; or all."""
    for row in rows[(rows < last) & (places.probability[rows] > LIKELY)].tolist():
        if places.onset_ticks[row + 1] >= since and places.gap_ticks[row] > places.gap_ticks[row + 1 : last + 1].max():
            return rows[rows <= row]
    return rows


def _close_again(places: Places, route: Route, start: int, turn: Turn, parallel: int) -> None:
    """A later ending closes on a note of its own, within a bar of the time at which the earlier one did."""
    melody, divisions = route.melody, route.divisions
    bar, onsets = bar_ticks_at(melody, turn.notes[-1]), melody.onset_ticks
    signs = divisions[bisect_right(divisions, parallel) : bisect_right(divisions, parallel + bar)]
    until = signs[0] if signs else turn.again
    last = start + melody.note_before(until)
    rows = start + np.arange(bisect_left(onsets, parallel - bar + 1), bisect_right(onsets, parallel + bar))
    closed_already = (~places.as_written[rows] & (places.onset_ticks[rows] == parallel)).any()
    rows = rows[places.as_written[rows]]
    final = start + len(melody) - 1
    closing = (last == final and last in rows) or (turn.whole and onsets[-1] < parallel + 2 * bar)
    rows = np.array([final]) if closing else _without_upbeat(places, rows, last, until - bar / 2)
    weights = np.where(places.onset_ticks[rows] == parallel, _PARALLEL, 1.0)
    if (close := _close(places, rows, bool(signs) and not closed_already, weights)) is not None:
        # Neither the closing notes nor the upbeat after them are a phrase, which without words needs a whole bar.
        first = start + bisect_right(onsets, onsets[close - start] - bar // 2)
        if turn.whole and close < final:
            following = onsets[close + 1 - start]
            first = min(first, start + max(melody.note_before(following - bar + 1), 0))
            last = max(last, start + melody.note_before(following + bar) - 1)
        places.barred[places.like[[*range(first, close), *range(close + 1, last + 1)]]] = True


def close_turns(places: Places) -> None:
    routes = zip(places.routes, places.starts.tolist())
    turns = [(route, start, turn) for route, start in routes for turn in route.turns if not places.given[start]]
    for route, start, turn in turns:
        rows = start + np.array(turn.notes)
        if (close := _close(places, rows, turn.skips)) is None:
            continue
        places.barred[places.like[close + 1 : rows[-1] + 1]] = True
        if turn.whole:
            _close_with_upbeat(places, rows, close)
        if turn.again:
            _close_again(places, route, start, turn, int(places.onset_ticks[close]) + turn.again - turn.tick)
    if turns:
        places.closes, places.barred = places.closes[places.like], places.barred[places.like]
        places.probability[:] = np.where(places.known, 1, places.probability[places.like])

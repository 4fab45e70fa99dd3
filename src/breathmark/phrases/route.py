"""What a model is shown of a melody with repeats: the written order, with each later ending after its lead-in.

So each distinct join is heard once, which is as accurate as playing every repeat out, and far cheaper.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from breathmark.music.heard import Fork, forks_of
from breathmark.music.melody import Melody, Sign
from breathmark.music.playing import DIVIDING, along, bar_ticks_at, joined, position_at

_LEAD_IN_BARS = 8  # a lead-in of twice this length is shortened by a multiple of it


class Turn(NamedTuple):
    """The notes of the last bar before the music goes back. A phrase closes on one, and the rest are an upbeat."""

    notes: range
    tick: int  # when it goes back
    skips: bool = False  # whether what is written next is a later ending or a coda
    again: int = 0  # with a later ending, when that has lasted as long as this one
    whole: bool = False  # whether the phrase closes on the last note, and so takes any upbeat with it


class Route(NamedTuple):
    written: Melody
    melody: Melody  # with no phrases; its breaths are the boundaries that are certain
    notes: Sequence[int] | None = None  # for each of its notes, the written one; None if they are the same
    turns: Sequence[Turn] = ()
    divisions: Sequence[int] = ()  # the times of the signs that divide sections, shown or not


def _last_bar(melody: Melody, tick: int) -> range:
    """The notes that sound, or whose rest lasts, in the bar before a time."""
    last = melody.note_before(tick)
    return range(max(bisect_right(melody.onset_ticks, tick - bar_ticks_at(melody, last)) - 1, 0), last + 1)


def _may_follow_upbeat(melody: Melody, sign: Sign, before: int) -> bool:
    """Some tune books end a strain with its last long note, and others fill the bar with the next one's upbeat."""
    onsets = melody.onset_ticks
    if not 0 < sign.tick <= onsets[-1] or position_at(melody, sign.tick) != 0:
        return False
    notes = _last_bar(melody, sign.tick)
    if 0 < sign.tick - before < bar_ticks_at(melody, notes[-1]):
        return True
    last_gap = onsets[notes.stop] - onsets[notes[-1]]
    return any(onsets[note + 1] - onsets[note] > last_gap for note in notes[:-1])


def _stretches(melody: Melody, forks: Sequence[Fork]) -> Iterator[tuple[int, int]]:
    done = 0
    for fork in forks:
        block = _LEAD_IN_BARS * bar_ticks_at(melody, fork.before)
        yield done, fork.start
        yield fork.since + max((fork.left - fork.since) // block - 1, 0) * block, fork.left
        done = fork.start
    yield done, melody.end_tick


def _ending_turns(melody: Melody, forks: Sequence[Fork], shown: Melody, written: Sequence[int]) -> Iterator[Turn]:
    row = 0
    for fork in forks:
        last = row = written.index(fork.first - 1, row)
        row = written.index(fork.first, row)
        turned = shown.onset_ticks[last] + fork.start - melody.onset_ticks[fork.first - 1]
        resumed = shown.onset_ticks[row] + fork.start - melody.onset_ticks[fork.first]
        again = resumed + fork.start - fork.left if fork.ending else 0
        # The next written note is never played next. Singers keep their breath before the upbeat all the same, and
        # `whole_phrases` leaves that out of the phrase after it.
        yield Turn(_last_bar(shown, turned), turned, True, again, whole=not melody.syllables)


def route_of(melody: Melody, *, as_written: bool = False) -> Route:
    """``as_written`` is for the published models, which see every sign and are not made to close at a repeat."""
    if not melody.signs:
        return Route(melody, melody)
    shown, written = melody, None
    turns: list[Turn] = []
    if forks := forks_of(melody):
        shown, written = along(melody, joined(_stretches(melody, forks)))
        turns += _ending_turns(melody, forks, shown, written)
    signs = [sign for sign in shown.signs if sign.kind in DIVIDING]
    divisions = [sign.tick for sign in shown.signs if not sign.kind.startswith("ending")]
    if as_written:
        return Route(melody, shown, written, turns, divisions)
    hidden = {
        sign.tick
        for sign, before in zip(signs, [0, *(sign.tick for sign in signs)])
        if _may_follow_upbeat(shown, sign, before)
    }
    for turn in turns:
        # A later ending that is longer than the first holds the upbeat to what follows.
        reach = turn.again + bar_ticks_at(shown, turn.notes[-1]) if turn.again else 0
        hidden.update(divisions[bisect_right(divisions, turn.again) : bisect_left(divisions, reach)])
    unseen = hidden.intersection(sign.tick for sign in signs if sign.kind == "repeat_end") - {t.tick for t in turns}
    turns += [Turn(_last_bar(shown, tick), tick) for tick in sorted(unseen)]
    visible = tuple([sign for sign in signs if sign.tick not in hidden])
    return Route(melody, shown if visible == shown.signs else replace(shown, signs=visible), written, turns, divisions)

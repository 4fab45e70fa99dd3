"""The times at which a melody's notes are written. In a MIDI file, keys are let go at any moment."""

from fractions import Fraction

from breathmark.music.melody import Melody
from breathmark.music.score import QUARTER, Time, ticks

_GRIDS = QUARTER // 4, QUARTER // 8, QUARTER // 16
_EIGHTH = QUARTER // 2
_FINEST = 24  # notes to a quarter, in any rhythm that a person wrote
_UNTIDY = 0.05  # with a greater share of odd releases, the others too are only where a key was let go


def _on_a_grid(time: Time, steps: tuple[int, ...]) -> bool:
    return any(time * step % QUARTER == 0 for step in steps)


def _tidy_onsets(onsets: list[Time]) -> list[Time]:
    tidy: list[Time] = []
    for onset, following in zip(onsets, [*onsets[1:], onsets[-1] + QUARTER]):
        near = (round(Fraction(onset, grid)) * grid for grid in _GRIDS)
        free = (time for time in near if (not tidy or time > tidy[-1]) and time < following)
        tidy.append(onset if _on_a_grid(onset, (16, _FINEST, 5, 7)) else next(free, onset))
    return tidy


def written_times(melody: Melody) -> list[tuple[Time, Time]]:
    """Each note's start and end in the score's ticks. A played note lasts to the next, unless a true rest follows."""
    start, tick = ticks(melody.start), ticks(1, melody.ticks_per_quarter)
    onsets = [start + onset * tick for onset in melody.onset_ticks]
    ends = [onset + length * tick for onset, length in zip(onsets, melody.duration_ticks)]
    if not melody.seconds or melody.performed:
        return list(zip(onsets, ends))
    legato = [end == following for end, following in zip(ends, [*onsets[1:], None])]
    odd = [not (joined or _on_a_grid(end, (8, 6))) for end, joined in zip(ends, legato)]
    untidy, onsets = sum(odd) > _UNTIDY * len(odd), _tidy_onsets(onsets)
    times = []
    for onset, end, joined, is_odd, following in zip(onsets, ends, legato, odd, [*onsets[1:], ends[-1] + 4 * QUARTER]):
        if joined or ((untidy or is_odd) and (following - onset <= QUARTER or following - end <= _EIGHTH)):
            end = following
        elif untidy or is_odd or end <= onset:
            end = max(round(Fraction(end, _EIGHTH)), onset // _EIGHTH + 1) * _EIGHTH
        times.append((onset, min(end, following)))
    return times

"""The voices of a piece as lanes, with each entry of its subject."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from breathmark.melody import Melody
from breathmark.reporting.packing import part_name

_HEAD_NOTES = 8
_MOST_NOTES = 30_000


def _head(voice: Melody) -> list[tuple[int, object]]:
    """The directions and note values of a voice's opening, less the first note, which an answer may change."""
    notes = list(zip(voice.pitch[1 : _HEAD_NOTES + 1], voice.onset[1 : _HEAD_NOTES + 1]))
    return [((new > old) - (new < old), end - start) for (old, start), (new, end) in pairwise(notes)]


def opens_like_a_fugue(voices: Sequence[Melody]) -> bool:
    """Whether one voice starts alone, and a later one enters with the same tune, upright or inverted."""
    if len(voices) < 2:
        return False
    first, *others = sorted(voices, key=lambda voice: voice.start)
    head = _head(first)
    if len(head) < _HEAD_NOTES - 1 or others[0].start < first.start + first.onset[2]:
        return False
    return any(
        sum(value == own_value and way == sign * own for (own, own_value), (way, value) in zip(head, _head(voice)))
        >= len(head) - 2
        for voice in others[:3]
        for sign in (1, -1)
    )


def _barlines(voices: Sequence[Melody]) -> list[tuple[float, str]]:
    starts: dict[str, float] = {}
    for voice in voices:
        for bar, onset, position in zip(voice.bar, voice.onset, voice.bar_position):
            if bar is not None and bar not in starts:
                starts[bar] = max(float(voice.start + onset - (position or 0)), 0)
    return sorted((start, bar) for bar, start in starts.items())


def lanes_of(voices: Sequence[Melody]) -> dict[str, Any] | None:
    """What the page draws. Times are quarters from the start of the score."""
    from breathmark.patterns.motifs import find_motifs

    if sum(map(len, voices)) > _MOST_NOTES:
        return None
    motifs = find_motifs(voices).motifs
    return {
        "fugue": opens_like_a_fugue(voices),
        "tempo": voices[0].tempo,
        "bars": _barlines(voices),
        "voices": [
            {
                "name": part_name(voice) or f"Part {voice.part_number or number}",
                "notes": [
                    (round(float(voice.start + onset), 3), round(float(duration), 3), pitch)
                    for onset, duration, pitch in zip(voice.onset, voice.duration, voice.pitch)
                ],
            }
            for number, voice in enumerate(voices, 1)
        ],
        "entries": [
            {
                "voice": entry.voice,
                "start": round(float(entry.onset), 3),
                "end": round(float(entry.onset + entry.length), 3),
                "kinds": entry.kinds,
            }
            for entry in (motifs[0].occurrences if motifs else ())
        ],
    }

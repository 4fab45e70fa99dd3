"""A setting as the page's script reads it: every note to play, the keys and cadences, and the lanes."""

from itertools import pairwise
from typing import Any

import numpy as np

from breathmark.analysis import Analysis
from breathmark.errors import BreathmarkError
from breathmark.music.bars import bars_of
from breathmark.music.heads import heads_of
from breathmark.music.score import QUARTER, Score
from breathmark.reporting.clock import Clock
from breathmark.reporting.packing import key_name, packed, part_name, times_of
from breathmark.reporting.setting import Lanes, Setting

MOST_NOTES = 100_000
_LONGEST_APPROACH = 12  # quarters


def _notes(score: Score, clock: Clock) -> list[list[float]]:
    """The starts, ends and pitches of all that sounds, in order."""
    heads, _ = heads_of(score.voices).sounding()
    heads = heads.take(np.argsort(heads.onset, kind="stable")[:MOST_NOTES])
    return [clock(heads.onset / QUARTER).tolist(), clock(heads.end / QUARTER).tolist(), heads.pitch.tolist()]


def _harmony(setting: Setting, clock: Clock) -> dict[str, Any]:
    """A cadence is heard from the bar before its own, until a quarter note has passed."""
    score, heard = setting.analysis.score, any(map(setting.analysis.hears, setting.analysis.lines))
    if not heard or isinstance(harmony := Analysis.harmonies.each([setting.analysis])[0], BreathmarkError):
        return {"keys": [], "cadences": []}
    from breathmark.harmony import TYPE_NAMES

    end = max(int(score.timeline.end), int(harmony.curves.ticks[-1]) + 1)
    struck = np.append(harmony.curves.ticks, end) / QUARTER
    bars = bars_of(score.timeline, end)
    bar_starts = np.array([bar[0] for bar in bars], float) / QUARTER
    key_edges = [*(float(key.onset) for key in harmony.keys), struck[-1]]
    keys = [
        {
            "name": key_name(key.key),
            "start": clock(start),
            "end": clock(stop),
            "bars": [key.bar, bars[bar_starts.searchsorted(stop) - 1][2]],
        }
        for key, (start, stop) in zip(harmony.keys, pairwise(key_edges))
    ]
    cadences = []
    for cadence in harmony.cadences:
        onset = float(cadence.onset)
        approach = max(bar_starts[max(bar_starts.searchsorted(onset, "right") - 2, 0)], onset - _LONGEST_APPROACH)
        release = struck[min(struck.searchsorted(onset + 1), len(struck) - 1)]
        cadences.append(
            {
                **{name: getattr(cadence, name) for name in ("type", "bar", "probability")},
                **dict(zip(("start", "time", "end"), clock([approach, onset, release]))),
                "name": f"{TYPE_NAMES[cadence.type].capitalize()} cadence",
                "key": key_name(cadence.key),
            }
        )
    return {"keys": keys, "cadences": cadences}


def _lanes(lanes: Lanes, clock: Clock) -> dict[str, Any]:
    """A voice that divides has several lines."""
    lines, numbers = lanes.found.voices, lanes.found.numbers
    return {
        "fugue": lanes.fugue,
        "voices": [
            part_name(lines[numbers.index(voice)], among_others=True) or f"Part {voice + 1}"
            for voice in range(max(numbers) + 1)
        ],
        "lines": [
            {"voice": voice, "partNumber": line.part_number or line.part, "notes": [*times_of(line, clock), line.pitch]}
            for line, voice in zip(lines, numbers)
        ],
        "entries": [
            {
                **{name: getattr(entry, name) for name in ("line", "first", "last", "bar", "kinds")},
                "role": entry.role if lanes.fugue else "motif",
                "stretto": lanes.fugue and entry.stretto,
            }
            for motif in lanes.found.motifs
            for entry in motif.occurrences
        ],
    }


def packed_backing(setting: Setting, clock: Clock) -> bytes | None:
    """None for a tune on its own."""
    if not setting.accompanied:
        return None
    return packed(
        {
            "notes": _notes(setting.analysis.score, clock),
            **_harmony(setting, clock),
            "lanes": setting.lanes and _lanes(setting.lanes, clock),
        }
    )

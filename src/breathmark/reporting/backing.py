"""A piece as the page's script reads it: its bars, every note to play, its labels and its lanes.

Times are quarters from the start of the score.
"""

from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import numpy as np

from breathmark.analysis import Analysis
from breathmark.analysis.labels import labels_of_harmony, labels_of_outline
from breathmark.analysis.stage import first_fault
from breathmark.harmony import Harmony
from breathmark.harmony.result import Step
from breathmark.lines.parts import lines_in
from breathmark.music.bars import bars_of
from breathmark.music.heads import Heads, heads_of
from breathmark.music.labels import Label
from breathmark.music.pitch import parse_spelling, spell
from breathmark.music.score import QUARTER, Score
from breathmark.reporting.packing import part_name, times_of
from breathmark.reporting.setting import Lanes, Setting

MOST_NOTES = 100_000
_MOST_BARS = 20_000


def _voice_names(score: Score) -> Iterator[str]:
    """One for each voice. Those that have the same are played as one."""
    names = [part.name for part in score.parts]
    for number, part in enumerate(score.parts, 1):
        own = part.name if part.name and names.count(part.name) == 1 else f"{part.name or 'Part'} {number}"
        for index, voice in enumerate(part.voices, 1):
            yield voice.name or own + f", voice {index}" * (index > 1 and score.voiced)


def _accompaniment(score: Score) -> dict[str, Any]:
    """The starts, ends, pitches and voices of all that sounds, in order."""
    heads, _ = heads_of(score.voices).sounding()
    heads = heads.take(np.argsort(heads.onset, kind="stable")[:MOST_NOTES])
    return {
        "notes": [(heads.onset / QUARTER).round(6), (heads.end / QUARTER).round(6), heads.pitch, heads.voice],
        "voices": list(_voice_names(score)),
        "parts": [(line.number, line.name) for line in lines_in(score)],
    }


def _step(step: Step, heads: Heads) -> dict[str, Any]:
    """With the head of its bass: the first of that pitch that is not over."""
    pitch = step.bass and spell(*parse_spelling(step.bass))[0]
    inks = np.flatnonzero((heads.pitch == pitch) & (heads.end > float(step.onset * QUARTER)))
    ink = int(inks[heads.onset[inks].argmin()]) if len(inks) else None
    return step._asdict() | {"onset": round(float(step.onset), 6), "ink": ink}


def approaches(harmony: Harmony, score: Score) -> dict[str, Any]:
    """The chords that lead to each cadence, by its onset and its key."""
    heads = heads_of(score.voices)
    return {f"{each.onset} {each.key}": [_step(step, heads) for step in each.approach] for each in harmony.cadences}


def list_name(kind: str, part: str | None) -> str:
    """By which the page knows a list of labels."""
    return f"letter {part or ''}" if kind == "letter" else kind


def _labels(analysis: Analysis) -> dict[str, Any]:
    """The cadences of a single line are only implied, so it shows none but the user's."""
    labels: list[Label] = []
    details: dict[str, Any] = {}
    given = analysis.piece.labels
    if not first_fault(Analysis.outlines.each([analysis])):
        labels += labels_of_outline(outline := analysis.outline)
        shown = set(outline.shown)
        for span in outline.spans:
            details[f"{span.onset} {span.depth}"] = {"evidence": span.evidence, "hidden": span not in shown}
    heard = any(map(analysis.has_cadences, analysis.lines))
    if not first_fault(Analysis.harmonies.each([analysis])):
        labels += (label for label in labels_of_harmony(analysis.harmony) if heard or (label.kind, None) in given)
        details |= approaches(analysis.harmony, analysis.score) if heard else {}
    lists = {kind: [label for label in labels if label.kind == kind] for kind in ("form", "key", "cadence")}
    lists |= {list_name(kind, part): list(own) for (kind, part), own in given.items() if kind == "letter"}
    return {"labels": {name: list(map(Label.to_record, own)) for name, own in lists.items()}, "details": details}


def _lanes(lanes: Lanes) -> dict[str, Any]:
    """A voice that divides has several lines."""
    lines, numbers = lanes.found.voices, lanes.found.numbers
    return {
        "fugue": lanes.fugue,
        "voices": [
            part_name(lines[numbers.index(voice)], among_others=True) or f"Part {voice + 1}"
            for voice in range(max(numbers) + 1)
        ],
        "lines": [
            {"voice": voice, "partNumber": line.part_number or line.part, "notes": [*times_of(line), line.pitch]}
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


def backing_of(setting: Setting) -> dict[str, Any]:
    score = setting.analysis.score
    end = max(score.timeline.end, *(v.notes[-1].onset + v.notes[-1].duration for v in score.voices if v.notes))
    return {
        "bars": [(round(float(start / QUARTER), 6), number) for start, _, number, *_ in bars_of(score.timeline, end)][
            :_MOST_BARS
        ],
        "end": str(Fraction(end, QUARTER)),
        **(_accompaniment(score) if setting.accompanied else {"notes": [[]] * 4, "voices": [], "parts": []}),
        **_labels(setting.analysis),
        "lanes": setting.lanes and _lanes(setting.lanes),
    }

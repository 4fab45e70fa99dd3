"""partitura scores, part groups and parts."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from breathmark.formats.directions import Direction, add_directions
from breathmark.formats.signatures import Transposition, joined_meter, passes_of, sounding_key, sounding_pitch
from breathmark.formats.slurs import mark_slur
from breathmark.music.score import FERMATA, TIE, TRILL, Note, Part, Score, Time, Timeline, Voice, ticks
from breathmark.music.voices import top_down

_JUMPS = {"DaCapo": "D.C.", "DalSegno": "D.S.", "Fine": "Fine", "Segno": "Segno", "Coda": "Coda", "ToCoda": "To Coda"}


def _parts(item: Any) -> list[Any]:
    if hasattr(item, "quarter_durations"):
        return [item]
    inner = getattr(item, "part_structure", None) or getattr(item, "children", ())
    return [part for child in inner for part in _parts(child)]


def is_score(item: Any) -> bool:
    return any(hasattr(item, name) for name in ("quarter_durations", "part_structure", "group_symbol"))


def _clock(part: Any) -> dict[Any, Time]:
    """The time of each of a part's points. Its divisions of a quarter may change on the way."""
    point = part.first_point
    times = {} if point is None else {point.t: ticks(int(point.t), int(point.quarter))}
    while point is not None and point.next is not None:
        times[point.next.t] = times[point.t] + ticks(int(point.next.t - point.t), int(point.quarter))
        point = point.next
    return times


def _add_context(timeline: Timeline, item: Any, start: Time, end: Time, by: Transposition) -> None:
    kind = type(item).__name__
    if kind == "Measure":
        timeline.barlines.append((start, str(item.name or item.number or "") or None))
    elif kind == "TimeSignature":
        timeline.meters.append((start, joined_meter([(item.beats, item.beat_type)])))
    elif kind == "KeySignature":
        mode = item.mode if isinstance(item.mode, str) else None
        timeline.keys.append((start, sounding_key(int(item.fifths or 0), mode, by)))
    elif kind == "Repeat":
        timeline.signs += (start, "repeat_start", ()), (end, "repeat_end", ())
    elif kind == "Ending":
        timeline.signs += (start, "ending", passes_of(str(item.number))), (end, "ending_end", ())
    elif kind == "Tempo" and item.unit in (None, "q"):
        timeline.tempo = timeline.tempo or float(item.bpm)


def _words_of(item: Any) -> str:
    words = getattr(item, "raw_text", None) or getattr(item, "text", None) or ""
    return _JUMPS.get(type(item).__name__, str(words))


def _staves(part: Any, directions: list[Direction]) -> Iterator[Part]:
    times = _clock(part)
    timeline = Timeline(end=max(times.values(), default=0))
    staves: dict[int, dict[str, Voice]] = defaultdict(lambda: defaultdict(Voice))
    by = Transposition()
    heads: dict[Any, Note] = {}
    items = list(part.iter_all()) if times else []
    for item in sorted(items, key=lambda item: (item.start.t, not hasattr(item, "chromatic"))):
        if hasattr(item, "chromatic"):
            by = Transposition.of(item.diatonic, item.chromatic or 0)
        start = times[item.start.t]
        end = times[item.end.t] if item.end else start
        if not hasattr(item, "tie_next"):
            _add_context(timeline, item, start, end, by)
            if words := _words_of(item):
                directions.append(Direction(start, words, trailing=type(item).__name__ in _JUMPS))
            continue
        voice = staves[item.staff or 1][str(item.voice or 1)]
        marks = FERMATA * bool(item.fermata)
        if type(item).__name__ == "Rest":
            voice.rests.append((start, end))
            if voice.notes:
                voice.notes[-1].marks |= marks
        elif hasattr(item, "alter") and end > start:
            sounding = sounding_pitch(item.step.upper(), int(item.alter or 0), int(item.octave), by)
            marks |= TIE * bool(item.tie_next) | TRILL * ("trill-mark" in (item.ornaments or ()))
            heads[item] = Note(start, end - start, *sounding, (), marks)
            voice.notes.append(heads[item])
    for item, head in heads.items():
        for slur in item.slur_starts:
            if slur.end_note in heads:
                mark_slur(head, heads[slur.end_note])
    for index, staff in enumerate(sorted(staves)):
        name = f"{part.part_name}, staff {staff}" if part.part_name and index else part.part_name
        yield Part(name or None, top_down(staves[staff]), timeline)


def score_of(item: Any) -> Score:
    title = getattr(item, "movement_title", None) or getattr(item, "title", None) or getattr(item, "work_title", None)
    directions: list[Direction] = []
    parts = [staff for part in _parts(item) for staff in _staves(part, directions)]
    add_directions(parts, directions)
    return Score(parts, title)

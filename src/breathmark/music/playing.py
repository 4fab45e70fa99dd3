"""A melody as it is played, with its repeats and endings."""

from bisect import bisect_left
from collections import Counter
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from breathmark.music.melody import Melody
from breathmark.music.meter import parse_meter

_MOST_PASSES = 16


@dataclass
class _Section:
    """The music between repeat signs or double bars: runs of notes, each with the passes on which it is played."""

    runs: list[tuple[range, tuple[int, ...]]] = field(default_factory=list)
    repeated: bool = False

    def passes(self) -> list[list[int]]:
        numbered = [number for _, passes in self.runs for number in passes]
        count = min(max([*numbered, 1 + self.repeated]), _MOST_PASSES)
        return [
            [note for notes, passes in self.runs if not passes or number in passes for note in notes]
            for number in range(1, count + 1)
        ]


def _sections(melody: Melody) -> list[_Section]:
    sections = [_Section()]
    passes: tuple[int, ...] = ()
    done = 0
    ending_ticks = {sign.tick for sign in melody.signs if sign.kind == "ending"}
    repeats = [sign for sign in melody.signs if sign.kind in ("repeat_start", "repeat_end")]
    # A double bar between an opening repeat sign and its closing one does not start a section.
    enclosed = [(a.tick, b.tick) for a, b in pairwise(repeats) if (a.kind, b.kind) == ("repeat_start", "repeat_end")]
    for tick, kind, numbers in melody.signs:
        if kind not in ("repeat_start", "repeat_end", "double_bar", "ending", "ending_end"):
            continue
        note = bisect_left(melody.onset_ticks, tick)
        if note > done:
            sections[-1].runs.append((range(done, note), passes))
            done = note
        if kind == "ending":
            passes = numbers
            continue
        if kind == "repeat_end":
            closed = sections[-1] if sections[-1].runs or len(sections) == 1 else sections[-2]
            closed.repeated = True
        if kind == "double_bar" and any(start < tick < stop for start, stop in enclosed):
            continue
        passes = ()
        if sections[-1].runs and (kind == "repeat_start" or tick not in ending_ticks):
            sections.append(_Section())
    if done < len(melody):
        sections[-1].runs.append((range(done, len(melody)), passes))
    return [section for section in sections if section.runs]


class Performance(NamedTuple):
    phrases: list[tuple[int, list[int]]]  # each phrase as played: the written one that it mostly is, and its notes
    sections: list[range]  # the notes of the section, for each pass through one


def _is_upbeat(melody: Melody, notes: list[int]) -> bool:
    meter = melody.meter[notes[0]]
    ticks = sum(melody.duration_ticks[note] for note in notes)
    return ticks < (parse_meter(meter).bar if meter else 2) * melody.ticks_per_quarter


def perform(melody: Melody) -> Performance:
    """The phrases and sections in the order of playing. A second ending completes the phrase that leads to it."""
    phrase_of = [phrase for phrase, (first, last) in enumerate(melody.spans) for _ in range(first, last + 1)]
    order: list[int] = []
    turns: set[int] = set()  # how many notes have been played at each end of a repeated section
    sections = []
    for section in _sections(melody):
        passes = [notes for notes in section.passes() if notes]
        for notes in passes:
            if len(passes) > 1:
                turns.update((len(order), len(order) + len(notes)))
            order += notes
        if passes and not (len(passes) == 1 and _is_upbeat(melody, passes[0])):
            sections += [range(section.runs[0][0].start, section.runs[-1][0].stop)] * len(passes)
    ends = {last for _, last in melody.spans}
    phrases = []
    start = 0
    for stop, note in enumerate(order, 1):
        if note in ends or stop == len(order) or (stop in turns and not _is_upbeat(melody, order[start:stop])):
            notes = order[start:stop]
            phrases.append((Counter(phrase_of[note] for note in notes).most_common(1)[0][0], notes))
            start = stop
    return Performance(phrases, sections)

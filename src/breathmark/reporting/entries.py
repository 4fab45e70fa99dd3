"""From analyses to what a page holds of each melody."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from breathmark.analysis import Analysis
from breathmark.analysis.stage import first_fault
from breathmark.errors import BreathmarkError
from breathmark.output import Shareable
from breathmark.patterns.compare.passage import Line
from breathmark.patterns.compare.table import Stretches, tabulate
from breathmark.reporting.backing import backing_of
from breathmark.reporting.engraving.drawing import draw_line, draw_scores, inks_in, places_in
from breathmark.reporting.engraving.strip import Strip
from breathmark.reporting.packing import Packet, melody_fields, packed, piece_key, row_of, strip_fields
from breathmark.reporting.setting import Setting, setting_of
from breathmark.reporting.sheet import Sheet, SheetMaker, too_long


class Shown(NamedTuple):
    """A piece, and its melodies that a page shows."""

    setting: Setting
    sheets: list[Sheet]


@dataclass
class Entry:
    row: dict[str, Any]
    tune: Stretches
    packets: dict[str, Packet]  # by kind: the melody, its piece, and perhaps all the staves of that
    roll: bool = False


def drawable(analyses: Sequence[Analysis]) -> tuple[list[BreathmarkError], list[Analysis]]:
    """The faults, and the analyses that have none."""
    groups = zip(analyses, Analysis.lines.of(analyses))
    faults = [first_fault(lines) or first_fault(map(too_long, analysis.lines)) for analysis, lines in groups]
    return list(filter(None, faults)), [analysis for analysis, fault in zip(analyses, faults) if not fault]


def shown_of(make: SheetMaker, analyses: Sequence[Analysis]) -> tuple[list[BreathmarkError], list[Shown]]:
    faults, good = drawable(analyses)
    settings, shown = list(map(setting_of, good)), []
    for setting, found in zip(settings, make([setting.analysis for setting in settings])):
        faults += (each for each in found if isinstance(each, BreathmarkError))
        if sheets := [each for each in found if isinstance(each, Sheet)]:
            shown.append(Shown(setting, sheets))
    return faults, shown


def listed(shown: Shown, shareable: Shareable) -> list[Entry]:
    """With no packets."""
    key, among_others = piece_key(shown.setting.analysis), shown.setting.accompanied
    rows = (row_of(sheet, shareable(sheet.melody.source), among_others) | {"pieceKey": key} for sheet in shown.sheets)
    return [Entry(row, tabulate([Line(sheet.melody)]), {}) for row, sheet in zip(rows, shown.sheets)]


def packed_staves(staves: Strip | str | None) -> dict[str, Packet]:
    return {"staves": packed(strip_fields(staves))} if isinstance(staves, Strip) else {}


def entries_of(
    shown: Shown, shareable: Shareable, lines: Sequence[Strip | None], staves: Strip | str | None
) -> list[Entry]:
    """``lines`` has each melody's own strip, and ``staves`` that of the whole score or why it has none."""
    score, entries = shown.setting.analysis.score, listed(shown, shareable)
    piece = packed(backing_of(shown.setting) | {"unengraved": staves if isinstance(staves, str) else None})
    for entry, sheet, line in zip(entries, shown.sheets, lines, strict=True):
        melody = sheet.melody
        fields = melody_fields(sheet, shareable(melody.source), entry.row["part"])
        fields["line"] = line and strip_fields(line) | {"notes": places_in(line, melody)}
        if isinstance(staves, Strip):
            fields["staves"] = {"inks": (inks := inks_in(score, melody)), "notes": places_in(staves, melody, inks)}
        entry.packets, entry.roll = {"melody": packed(fields), "piece": piece}, bool(line and line.roll)
    return entries


def engraved_entries(shown: Sequence[Shown], shareable: Shareable) -> Iterator[Entry]:
    """With all their drawings, for a page that stands on its own."""
    wholes = iter(draw_scores([each.setting.analysis.score for each in shown if each.setting.accompanied]))
    for each in shown:
        staves = next(wholes) if each.setting.accompanied else None
        packet = packed_staves(staves)
        lines = [draw_line(sheet.melody, each.setting.analysis.score) for sheet in each.sheets]
        for entry in entries_of(each, shareable, lines, staves):
            entry.packets |= packet
            yield entry


def page_entries(
    make: SheetMaker, shareable: Shareable, analyses: Sequence[Analysis]
) -> Iterator[Entry | BreathmarkError]:
    faults, shown = shown_of(make, analyses)
    yield from faults
    Analysis.outlines.of([each.setting.analysis for each in shown])
    yield from engraved_entries(shown, shareable)

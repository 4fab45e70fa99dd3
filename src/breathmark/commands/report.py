import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from breathmark.batch import Inputs, Piece
from breathmark.commands.options import batch_and_phrasing
from breathmark.display import counted
from breathmark.errors import BreathmarkError, printable
from breathmark.formats.source import ReadOptions
from breathmark.models import ModelSpec
from breathmark.output import Output, Shareable, sealed
from breathmark.reporting.backing import packed_backing
from breathmark.reporting.clock import Clock
from breathmark.reporting.figure import MOST_MELODIES, figure_of
from breathmark.reporting.packing import Entry, entry_of
from breathmark.reporting.page import write_page
from breathmark.reporting.setting import Setting, setting_of
from breathmark.reporting.sheet import MOST_NOTES, Sheet, SheetMaker

_PAGE = sealed("a page", b"<!-- breathmark %b -->\n")
_FIGURE = sealed("a figure", b"<!-- breathmark %b -->\n")


@dataclass
class Report:
    """What `report` wrote."""

    path: Path
    melodies: int
    piano_rolls: int
    problems: list[BreathmarkError]

    def __str__(self) -> str:
        rolls = f" ({counted(self.piano_rolls, 'as a piano roll', 'as piano rolls')})" if self.piano_rolls else ""
        return printable(f"wrote {counted(self.melodies, 'melody', 'melodies')}{rolls} to {self.path}")


def _sheets(make: SheetMaker, settings: Sequence[Setting]) -> list[Sheet | BreathmarkError]:
    return make(*zip(*((melody, setting.score) for setting in settings for melody in setting.melodies)))


def _figure_sheets(make: SheetMaker, pieces: Sequence[Piece]) -> list[Sheet | BreathmarkError]:
    return _sheets(make, [Setting(piece.score, piece.melodies) for piece in pieces])


def _entries(
    make: SheetMaker, shareable: Shareable, options: ReadOptions, pieces: Sequence[Piece]
) -> list[Entry | BreathmarkError]:
    settings = [setting_of(piece, options) for piece in pieces]
    sheets = iter(_sheets(make, settings))
    entries: list[Entry | BreathmarkError] = []
    for setting in settings:
        own = list(islice(sheets, len(setting.melodies)))
        entries += [error for error in own if isinstance(error, BreathmarkError)]
        if drawn := [sheet for sheet in own if isinstance(sheet, Sheet)]:
            clock = Clock(max(setting.melodies, key=len))
            backing = packed_backing(setting, clock)
            entries += [entry_of(sheet, clock, shareable(sheet.melody.source), backing) for sheet in drawn]
    return entries


def report(
    inputs: Inputs,
    output: str | os.PathLike[str],
    *,
    model: ModelSpec | Sequence[ModelSpec] = "default",
    force: bool = False,
    **options: Any,
) -> Report:
    """Write an offline ``.html`` page to see, hear and correct phrases, or an ``.svg`` figure.

    A melody's own phrases are drawn if it has any, and the first model's otherwise. The other options are
    those of `segment`. Nothing is written if there is no melody.
    """
    models = list(model) if isinstance(model, Sequence) and not isinstance(model, str) else [model]
    suffix = Path(output).suffix.lower()
    if suffix not in (".html", ".htm", ".svg"):
        cause = "the output's name must end in .html for a page or .svg for a figure"
        raise BreathmarkError(cause, source=os.fspath(output))
    is_figure = suffix == ".svg"
    if not models or (is_figure and len(models) > 1):
        raise BreathmarkError("a figure shows one model, and a page one or more")
    batch, phrasing = batch_and_phrasing(inputs, options)
    batch.reading = replace(batch.reading, most_notes=MOST_NOTES)
    target = Output(output, _FIGURE if is_figure else _PAGE, force=force, inputs=batch.files)
    make = SheetMaker(models, not is_figure, **phrasing)
    if is_figure:
        sheets = batch.collect(islice(batch.map_pieces(partial(_figure_sheets, make)), MOST_MELODIES + 1))
        if len(sheets) > MOST_MELODIES:
            raise BreathmarkError(f"over the limit of {MOST_MELODIES} melodies in a figure; write an .html page")
        rolls = [sheet.strip.roll is not None for sheet in sheets]
    else:
        entries = batch.collect(batch.map_pieces(partial(_entries, make, Shareable(batch.files), batch.reading)))
        rolls = [entry.roll for entry in entries]
    batch.finish()
    if rolls:
        with target.open() as file:
            if is_figure:
                file.write(figure_of(sheets).encode())
            else:
                write_page(entries, file)
    return Report(target.path, len(rolls), sum(rolls), batch.problems)

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from breathmark.batch import Inputs, Unit, read_units
from breathmark.commands.options import batch_and_phrasing
from breathmark.display import counted
from breathmark.errors import BreathmarkError, printable
from breathmark.formats.source import ReadOptions, Source
from breathmark.models import ModelSpec
from breathmark.music.melody import Melody
from breathmark.output import Output, Shareable, known_by, sealed
from breathmark.reporting.figure import MOST_MELODIES, figure_of
from breathmark.reporting.lanes import packed_lanes, piece_of, pieces_of
from breathmark.reporting.packing import Entry, entry_of
from breathmark.reporting.page import write_page
from breathmark.reporting.sheet import Sheet, SheetMaker

_ONE_VOICE_FORMATS = ("jsonl", "esac")
_PAGE = known_by("a page", rb'<!doctype html>.{,1000}<meta name="generator" content="breathmark ')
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


def _fugues(units: list[Unit], options: ReadOptions) -> dict[object, bytes | None]:
    """The lanes of those scores that prove to be fugues when all their parts are read."""
    scores = [unit for unit in units if isinstance(unit, Source) and unit.format not in _ONE_VOICE_FORMATS]
    voices = (item for item in read_units(scores, replace(options, part="all")) if isinstance(item, Melody))
    return {piece_of(piece[0]): packed_lanes(piece, only_fugue=True) for piece in pieces_of(voices)}


def _sheets(make: SheetMaker, shareable: Shareable, melodies: Sequence[Melody]) -> list[Sheet | BreathmarkError]:
    return make([replace(melody, source=shareable(melody.source)) for melody in melodies])


def _entries(
    make: SheetMaker, shareable: Shareable, units: list[Unit], options: ReadOptions
) -> list[Entry | BreathmarkError]:
    items = read_units(units, options)
    fugues = {} if (options.part or "").casefold() == "all" else _fugues(units, options)
    melodies = [item for item in items if isinstance(item, Melody)]
    sheets = zip(_sheets(make, shareable, melodies), melodies)
    return [
        *(item for item in items if isinstance(item, BreathmarkError)),
        *(entry_of(s, fugues.get(piece_of(melody))) if isinstance(s, Sheet) else s for s, melody in sheets),
    ]


def _add_lanes(entries: Sequence[Entry]) -> None:
    """For pieces whose voices are all in the report. They may have been in different chunks of work."""
    remaining = iter(entries)
    for voices in pieces_of(entry.melody for entry in entries):
        lanes = packed_lanes(voices)
        for entry in islice(remaining, len(voices)):
            entry.lanes = lanes or entry.lanes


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
    target = Output(output, _FIGURE if is_figure else _PAGE, force=force, inputs=batch.files)
    make, shareable = SheetMaker(models, not is_figure, **phrasing), Shareable(batch.files)
    if is_figure:
        sheets = batch.collect(islice(batch.map(partial(_sheets, make, shareable)), MOST_MELODIES + 1))
        if len(sheets) > MOST_MELODIES:
            raise BreathmarkError(f"over the limit of {MOST_MELODIES} melodies in a figure; write an .html page")
        rolls = [sheet.strip.roll is not None for sheet in sheets]
    else:
        entries = batch.collect(batch.map_units(partial(_entries, make, shareable)))
        _add_lanes(entries)
        rolls = [entry.roll for entry in entries]
    batch.finish()
    if rolls:
        with target.open() as file:
            if is_figure:
                file.write(figure_of(sheets).encode())
            else:
                write_page(entries, file)
    return Report(target.path, len(rolls), sum(rolls), batch.problems)

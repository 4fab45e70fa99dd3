import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from breathmark.batch import Batch, Inputs, Unit, read_units
from breathmark.display import counted
from breathmark.errors import BreathmarkError, printable
from breathmark.formats.source import ReadOptions, Source
from breathmark.models import ModelSpec
from breathmark.music.melody import Melody
from breathmark.output import refuse_overwriting, whole_file
from breathmark.phrases.segmenter import take_phrase_options
from breathmark.reporting.figure import MOST_MELODIES, figure_of
from breathmark.reporting.lanes import packed_lanes, piece_of, pieces_of
from breathmark.reporting.packing import Entry, entry_of
from breathmark.reporting.page import write_page
from breathmark.reporting.sheet import Sheet, SheetMaker

_ONE_VOICE_FORMATS = ("jsonl", "esac")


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


def _entries(make: SheetMaker, units: list[Unit], options: ReadOptions) -> list[Entry | BreathmarkError]:
    items = read_units(units, options)
    fugues = {} if (options.part or "").casefold() == "all" else _fugues(units, options)
    sheets = make([item for item in items if isinstance(item, Melody)])
    return [
        *(item for item in items if isinstance(item, BreathmarkError)),
        *(entry_of(s, fugues.get(piece_of(s.melody))) if isinstance(s, Sheet) else s for s in sheets),
    ]


def _add_lanes(entries: Sequence[Entry]) -> None:
    """For pieces whose voices are all in the report. They may have been in different chunks of work."""
    remaining = iter(entries)
    for voices in pieces_of(entry.melody for entry in entries):
        lanes = packed_lanes(voices)
        for entry in islice(remaining, len(voices)):
            entry.lanes = lanes or entry.lanes


def write_report(batch: Batch, output: str | os.PathLike[str], models: Sequence[ModelSpec], **options: Any) -> Report:
    """Nothing is written if there is no melody."""
    path = Path(output)
    if path.suffix.lower() not in (".html", ".htm", ".svg"):
        raise BreathmarkError("the output's name must end in .html for a page or .svg for a figure", source=str(path))
    refuse_overwriting(path, batch.paths)
    is_figure = path.suffix.lower() == ".svg"
    if not models or (is_figure and len(models) > 1):
        raise BreathmarkError("a figure shows one model, and a page one or more")
    make = SheetMaker(models, explain=not is_figure, **options)
    if is_figure:
        sheets = batch.collect(islice(batch.map(make), MOST_MELODIES + 1))
        if len(sheets) > MOST_MELODIES:
            raise BreathmarkError(f"over the limit of {MOST_MELODIES} melodies in a figure; write an .html page")
        rolls = [sheet.strip.roll is not None for sheet in sheets]
    else:
        entries = batch.collect(batch.map_units(partial(_entries, make)))
        _add_lanes(entries)
        rolls = [entry.roll for entry in entries]
    if rolls:
        with whole_file(path) as file:
            if is_figure:
                file.write(figure_of(sheets).encode())
            else:
                write_page(entries, file)
    return Report(path, len(rolls), sum(rolls), batch.problems)


def report(
    inputs: Inputs,
    output: str | os.PathLike[str],
    *,
    model: ModelSpec | Sequence[ModelSpec] = "default",
    **options: Any,
) -> Report:
    """Write an offline ``.html`` page to see, hear and correct phrases, or an ``.svg`` figure.

    A melody's own phrases are drawn if it has any, and the first model's otherwise. The other options are
    those of `segment`.
    """
    models = list(model) if isinstance(model, Sequence) and not isinstance(model, str) else [model]
    phrase_options = take_phrase_options(options)
    batch = Batch(inputs, **options)
    written = write_report(batch, output, models, **phrase_options)
    if not written.melodies and not written.problems:
        raise BreathmarkError("no scores were found", source=", ".join(batch.paths))
    return written

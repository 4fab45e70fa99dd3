import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any

from breathmark.analysis import Analysis
from breathmark.analysis.batch import Inputs
from breathmark.analysis.stage import all_at_once
from breathmark.commands.options import batch_and_phrasing, models_named
from breathmark.display import counted
from breathmark.errors import BreathmarkError, printable
from breathmark.models import ModelSpec
from breathmark.output import Output, Shareable, sealed
from breathmark.reporting.entries import drawable, page_entries
from breathmark.reporting.figure import MOST_MELODIES, Drawn, drawn_sheets, figure_of
from breathmark.reporting.page import write_page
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


def _figure_sheets(make: SheetMaker, analyses: Sequence[Analysis]) -> Iterator[Drawn | BreathmarkError]:
    faults, good = drawable(analyses)
    groups = [
        [(sheet, analysis.score) if isinstance(sheet, Sheet) else sheet for sheet in sheets]
        for analysis, sheets in zip(good, make(good))
    ]
    return chain(faults, *all_at_once(lambda pairs: drawn_sheets(*zip(*pairs)), groups))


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
    models = models_named(model)
    suffix = Path(output).suffix.lower()
    if suffix not in (".html", ".htm", ".svg"):
        cause = "the output's name must end in .html for a page or .svg for a figure"
        raise BreathmarkError(cause, source=os.fspath(output))
    is_figure = suffix == ".svg"
    if is_figure and len(models) > 1:
        raise BreathmarkError("a figure shows one model, and a page one or more")
    batch, phrasing = batch_and_phrasing(inputs, options | {"model": models[0]})
    target = Output(output, _FIGURE if is_figure else _PAGE, force=force, inputs=batch.files)
    make = SheetMaker(models[1:], not is_figure, **phrasing)
    task = partial(_figure_sheets, make) if is_figure else partial(page_entries, make, Shareable(batch.files))
    results = batch.map_analyses(task, most_notes=MOST_NOTES, explain=not is_figure)
    if is_figure:
        sheets = batch.collect(islice(results, MOST_MELODIES + 1))
        if len(sheets) > MOST_MELODIES:
            raise BreathmarkError(f"over the limit of {MOST_MELODIES} melodies in a figure; write an .html page")
        rolls = [sheet.strip.roll is not None for sheet in sheets]
    else:
        entries = batch.collect(results)
        rolls = [entry.roll for entry in entries]
    batch.finish()
    if rolls:
        with target.open() as file:
            if is_figure:
                file.write(figure_of(sheets).encode())
            else:
                write_page(entries, file)
    return Report(target.path, len(rolls), sum(rolls), batch.problems)

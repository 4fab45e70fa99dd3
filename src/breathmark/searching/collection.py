"""Reading the melodies that are to be searched."""

from functools import partial
from typing import NamedTuple

import orjson

from breathmark.analysis import Analysis
from breathmark.analysis.batch import Batch
from breathmark.errors import BreathmarkError
from breathmark.formats.source import ReadOptions, Source
from breathmark.inputs.reading import Piece, Unit, pieces_in
from breathmark.music.melody import Melody
from breathmark.patterns.families import pairs as families
from breathmark.patterns.families.result import Name
from breathmark.patterns.limits import MOST_NOTES, past_limit
from breathmark.phrases.segmenter import Segmenter
from breathmark.searching.catalogue import Catalogue, catalogue_of, joined


class Collection(NamedTuple):
    catalogue: Catalogue
    files: list[str | None]  # the file of each melody

    def label(self, melody: int) -> Name:
        """A source is stored only where it is not the melody's file."""
        id, source, title, part, piece = orjson.loads(self.catalogue.labels[melody])
        return Name(id, source or self.files[melody], title, part, piece)


class Harvest(NamedTuple):
    """What some files held, and the name of the file in which each problem lies."""

    collection: Collection
    problems: list[tuple[str | None, BreathmarkError]]


def _searchable(analysis: Analysis, limit: int, what: str) -> tuple[Analysis, list[BreathmarkError]]:
    """The lines that may be searched, and the faults of the others. A long one is refused before any model runs."""
    items = [
        (isinstance(item, Melody) and past_limit(item, len(item), limit, what)) or item
        for item in Analysis.lines.each([analysis])
    ]
    lines = [item for item in items if isinstance(item, Melody)]
    return analysis.with_lines(lines), [item for item in items if isinstance(item, BreathmarkError)]


def harvest(segmenter: Segmenter | None, units: list[Unit], options: ReadOptions) -> list[Harvest]:
    """The melodies, and with a ``segmenter`` its phrases where they have none. Their problems are not yet reported."""
    pieces = [(unit, piece) for unit in units for piece in pieces_in([unit], options)]
    limit = (MOST_NOTES, "notes for a search") if segmenter else (families.MOST_NOTES, "notes for a tune's family")
    analyses = (Analysis(piece, options, segmenter) for _, piece in pieces if isinstance(piece, Piece))
    sorted_out = [_searchable(analysis, *limit) for analysis in analyses]
    results = (Analysis.phrased if segmenter else Analysis.lines).of([analysis for analysis, _ in sorted_out])
    phrased = ([*faults, *melodies] for (_, faults), melodies in zip(sorted_out, results))
    found: list[tuple[str | None, Melody | BreathmarkError]] = []
    for unit, piece in pieces:
        for item in next(phrased) if isinstance(piece, Piece) else [piece]:
            found.append((unit.name if isinstance(unit, Source) else item.source, item))
    files = [file for file, item in found if isinstance(item, Melody)]
    catalogue = catalogue_of([item for _, item in found if isinstance(item, Melody)], files)
    problems = [(file, item) for file, item in found if isinstance(item, BreathmarkError)]
    return [Harvest(Collection(catalogue, files), problems)]


def read_collection(batch: Batch, segmenter: Segmenter | None) -> Collection:
    parts = []
    for collection, problems in batch.map_units(partial(harvest, segmenter)):
        parts.append(collection)
        for _, problem in problems:
            batch.report(problem)
    return Collection(joined([part.catalogue for part in parts]), [file for part in parts for file in part.files])

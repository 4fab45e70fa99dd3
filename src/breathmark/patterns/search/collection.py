"""Reading the melodies that are to be searched."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from breathmark.batch import Batch, Unit, read_units
from breathmark.errors import BreathmarkError, NotAScoreError
from breathmark.formats.source import ReadOptions, Source
from breathmark.music.melody import Melody
from breathmark.patterns.phrasing import MOST_NOTES, past_limit
from breathmark.patterns.search.catalogue import Catalogue, Label, catalogue_of, joined
from breathmark.phrases.segmenter import Segmenter


class Collection(NamedTuple):
    catalogue: Catalogue
    files: list[str | None]  # the file of each melody

    def label(self, melody: int) -> Label:
        label = self.catalogue.label(melody)
        return label._replace(source=label.source or self.files[melody])


class Harvest(NamedTuple):
    """What some files held, and the name of the file in which each problem lies."""

    collection: Collection
    problems: list[tuple[str | None, BreathmarkError]]


def _harvest(segmenter: Segmenter, units: list[Unit], options: ReadOptions) -> list[Harvest]:
    found: list[tuple[str | None, Melody | BreathmarkError]] = []
    for unit in units:
        for item in read_units([unit], options):
            file = unit.name if isinstance(unit, Source) else item.source
            refusal = isinstance(item, Melody) and past_limit(item, len(item), MOST_NOTES, "notes for a search")
            found.append((file, refusal or item))
    phrased = iter(segmenter.phrased([item for _, item in found if isinstance(item, Melody)]))
    found = [(file, next(phrased) if isinstance(item, Melody) else item) for file, item in found]
    files = [file for file, item in found if isinstance(item, Melody)]
    catalogue = catalogue_of([item for _, item in found if isinstance(item, Melody)], files)
    problems = [(file, item) for file, item in found if isinstance(item, BreathmarkError)]
    return [Harvest(Collection(catalogue, files), problems)]


def harvests(batch: Batch, segmenter: Segmenter) -> Iterator[Harvest]:
    """A batch's melodies, with their own phrases or the model's. Its problems are not yet reported."""
    return batch.map_units(partial(_harvest, segmenter))


def report(batch: Batch, problem: BreathmarkError) -> None:
    if isinstance(problem, NotAScoreError):
        batch.passed_over += 1
    else:
        batch.report(problem)


def read_collection(batch: Batch, segmenter: Segmenter) -> Collection:
    parts = []
    for collection, problems in harvests(batch, segmenter):
        parts.append(collection)
        for _, problem in problems:
            report(batch, problem)
    return Collection(joined([part.catalogue for part in parts]), [file for part in parts for file in part.files])

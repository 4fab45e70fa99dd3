"""Many pieces: the user's inputs, shared out in chunks, each of which is read and analysed in one worker."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar, Unpack

from breathmark import limits
from breathmark.analysis import Analysis
from breathmark.analysis.stage import Stage
from breathmark.batch import Run
from breathmark.batch.stream import Then
from breathmark.errors import BreathmarkError, ReadError
from breathmark.formats.source import ReadOptions, Source
from breathmark.inputs.discovery import STANDARD_INPUT, Found, file_identity, find_files, load_sources, split_tune
from breathmark.inputs.listing import Inputs, listed
from breathmark.inputs.options import BatchOptions, reading_options
from breathmark.inputs.reading import Corrected, Correction, Piece, Unit, piece_of, pieces_in
from breathmark.music.melody import Melody
from breathmark.music.score import Score
from breathmark.process import undisturbed

if TYPE_CHECKING:
    from breathmark.inputs.corrections import Corrections
    from breathmark.phrases.segmenter import Segmenter

__all__ = ["Batch", "BatchOptions", "Inputs"]

Item = TypeVar("Item")
Task: TypeAlias = Callable[[list[Item]], Iterable[Any]]  # a result for each item, or an error in its place
Work: TypeAlias = Callable[[list[Unit], ReadOptions], Sequence[Any]]

# Chunks do not depend on the number of workers, and so neither do results.
_CHUNK_WEIGHT = 256 * 1024
_HANDFUL_WEIGHT = 32 * 1024
_UNIT_WEIGHT = 256
_NOTE_WEIGHT = 16
_SCORE_WEIGHT = 4 * 1024
_FULL_SCORES = "midi", "musicxml", "musescore", "mei"


def _past_errors(task: Task[Any], items: Sequence[Any]) -> list[Any]:
    good = [item for item in items if not isinstance(item, BreathmarkError)]
    return [*(item for item in items if isinstance(item, BreathmarkError)), *(task(good) if good else ())]


def _analyses(units: list[Unit], options: ReadOptions, plan: dict[str, Any]) -> list[Analysis | BreathmarkError]:
    return [Analysis(each, options, **plan) if isinstance(each, Piece) else each for each in pieces_in(units, options)]


def _lean_analyses(
    units: list[Unit], options: ReadOptions, plan: dict[str, Any]
) -> Iterator[Analysis | BreathmarkError]:
    """A handful of scores at a time, so that both they and the code of one stage stay in the processor's cache."""
    for handful in _chunks(units, _weight, _HANDFUL_WEIGHT):
        analyses = [each for unit in handful for each in _analyses([unit], options, plan)]
        yield from (each.lean() if isinstance(each, Analysis) else each for each in analyses)


def _analysed(
    task: Task[Analysis], then: Then, plan: dict[str, Any], whole: bool, units: list[Unit], options: ReadOptions
) -> list[Any]:
    results = _past_errors(task, [*(_analyses if whole else _lean_analyses)(units, options, plan)])
    return [result if not then or isinstance(result, BreathmarkError) else then(result) for result in results]


def _of_melodies(stage: Stage[Melody], task: Task[Melody], analyses: list[Analysis]) -> list[Any]:
    return _past_errors(task, stage.each(analyses))


def _of_scores(task: Task[Score], analyses: list[Analysis]) -> Iterable[Any]:
    return task([analysis.score for analysis in analyses])


def _run_chunk(work: Work, options: ReadOptions, units: list[Unit]) -> Any:
    files = sum(not isinstance(unit, Source) or unit.first_line == 1 for unit in units)
    with undisturbed():
        return files, work(units, options)


def _weight(unit: Unit) -> int:
    if isinstance(unit, Source):
        # Records spend several times the bytes of a score on each note.
        return _UNIT_WEIGHT + len(unit.data) // (2 if unit.in_blocks else 1)
    notes = 0 if isinstance(unit, BreathmarkError) else len(unit.written.notes if unit.written else unit.loose[0])
    return _UNIT_WEIGHT + _NOTE_WEIGHT * notes


def _line_weight(unit: Unit) -> int:
    """In a large score, the melody is a small part. A zipped one counts double, so that a songbook fills a pool."""
    if not isinstance(unit, Source) or unit.format not in _FULL_SCORES:
        return _weight(unit)
    size = len(unit.data)
    return _UNIT_WEIGHT + min(size, _SCORE_WEIGHT + size // (4 if unit.zipped else 8))


def _chunks(units: Iterable[Unit], weigh: Callable[[Unit], int], most: int) -> Iterator[list[Unit]]:
    chunk: list[Unit] = []
    weight = 0
    for unit in units:
        last = chunk[-1] if weight >= most else None
        if last and not (isinstance(last, Piece) and isinstance(unit, Piece) and last.goes_on_with(unit)):
            yield chunk
            chunk, weight = [], 0
        chunk.append(unit)
        weight += weigh(unit)
    if chunk:
        yield chunk


class Batch(Run):
    """Inputs and how to read them. `map` streams results, so that memory stays flat on any number of files."""

    def __init__(self, inputs: Inputs, **options: Unpack[BatchOptions]) -> None:
        super().__init__(options)
        self.reading, self.options = reading_options(options), options
        self.corrections: Corrections | None = None
        if given := options.get("corrections"):
            from breathmark.inputs import corrections

            paths = [given] if isinstance(given, str | os.PathLike) else given
            self.corrections = corrections.Corrections(
                [os.path.expanduser(path) for path in paths], self.report, options.get("tempo")
            )
        self.take(listed(inputs))

    def take(self, inputs: list[Any]) -> None:
        self.inputs, self.paths = inputs, [item for item in inputs if isinstance(item, str)]
        self.files = [split_tune(path)[0] for path in self.paths] + [
            *(self.corrections.paths if self.corrections else ())
        ]

    def find(self, path: str) -> Iterator[Found | ReadError]:
        """The files of one input. Corrections that lie in its folder are no music to be read."""
        given = set(map(file_identity, self.corrections.paths)) if self.corrections else None
        for found in find_files(path):
            if not given or isinstance(found, ReadError) or found.named or file_identity(found.path) not in given:
                yield found

    def found_files(self) -> Iterator[Found]:
        return (found for path in self.paths for found in self.find(path) if isinstance(found, Found))

    @cached_property
    def traced(self) -> dict[str, list[Correction]]:
        """Each file's corrections."""
        if not self.corrections:
            return {}
        files = (found for found in self.found_files() if found.path != STANDARD_INPUT)
        return self.corrections.trace(files, self.reading, self.options.get("format"), self.warn)

    def corrected(self) -> list[Melody]:
        """The melodies of the corrections, whether they are among the inputs or not."""
        _ = self.traced
        return self.corrections.melodies if self.corrections else []

    def sources(self, found: Found) -> Iterator[Unit]:
        corrections = self.traced.get(found.path)
        for source in load_sources(found, self.options.get("format")):
            if corrections and isinstance(source, Source):
                source = Corrected(**vars(source), corrections=corrections)
            yield source

    def units(self) -> Iterator[Unit]:
        _ = self.traced  # corrections that fit nothing are told of, whatever the inputs
        for item in self.inputs:
            if isinstance(item, str):
                for found in self.find(item):
                    yield from [found] if isinstance(found, ReadError) else self.sources(found)
            elif isinstance(music := getattr(item, "melody", item), Melody | Score):
                yield piece_of(music, self.reading)
            else:
                from breathmark.formats.objects import scores_from

                yield from (
                    s if isinstance(s, BreathmarkError) else piece_of(s, self.reading)
                    for s in scores_from(item, self.reading)
                )

    def _whole_units(self, most_notes: int = limits.NOTES) -> Iterator[Unit]:
        """The voices of a piece may lie in two blocks of records, so those are read before they are shared out."""
        reading = replace(self.reading, most_notes=most_notes)
        for unit in self.units():
            yield from pieces_in([unit], reading) if isinstance(unit, Source) and unit.in_blocks else [unit]

    def map_units(
        self, work: Work, units: Iterable[Unit] | None = None, most_notes: int = limits.NOTES, whole: bool = True
    ) -> Iterator[Any]:
        """Like `map`, for work that needs the files themselves."""
        paths = [path for path in self.paths if path != STANDARD_INPUT]
        shown = self.options.get("progress") and (len(paths) > 1 or any(map(os.path.isdir, paths)))
        total = sum(1 for path in paths for _ in find_files(path)) if shown else None
        run = partial(_run_chunk, work, replace(self.reading, most_notes=most_notes))
        chunks = _chunks(self.units() if units is None else units, _weight if whole else _line_weight, _CHUNK_WEIGHT)
        return self.spread(run, chunks, total)

    def map_analyses(
        self,
        task: Task[Analysis],
        then: Then = None,
        *,
        segmenter: "Segmenter | None" = None,
        explain: bool = False,
        most_notes: int = limits.NOTES,
        whole: bool = True,
    ) -> Iterator[Any]:
        """Like `map`, for a task that takes analyses. One that looks only at their lines needs no ``whole`` pieces."""
        work = partial(_analysed, task, then, {"segmenter": segmenter, "explain": explain}, whole)
        return self.map_units(work, self._whole_units(most_notes) if whole else None, most_notes, whole)

    def map(self, task: Task[Melody] = list, then: Then = None, *, cadences: bool = True) -> Iterator[Any]:
        """Give ``task`` the melodies, many at a time, and yield its results; by default, the melodies.

        A task may return an error in the place of a result. ``then`` is applied to each result in the worker.
        Without ``cadences``, no time is spent on finding those as evidence.
        """
        stage = Analysis.melodies if cadences else Analysis.lines
        return self.map_analyses(partial(_of_melodies, stage, task), then, whole=False)

    def map_scores(self, task: Task[Score] = list, then: Then = None) -> Iterator[Any]:
        """Like `map`, for a task that takes whole scores."""
        return self.map_analyses(partial(_of_scores, task), then)

"""Running a task over files, folders and melodies: in order, on all cores, and past bad files."""

import os
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar, Unpack

from breathmark.batch.discovery import STANDARD_INPUT, Found, file_identity, find_files, load_sources, split_tune
from breathmark.batch.inputs import Inputs, listed
from breathmark.batch.options import BatchOptions, reading_options
from breathmark.batch.pieces import Piece
from breathmark.batch.reading import (
    Corrected,
    Correction,
    Unit,
    pieces_apart,
    read_pieces,
    read_units,
    read_whole_scores,
)
from breathmark.batch.results import Results
from breathmark.batch.workers import ordered_map
from breathmark.errors import BreathmarkError, NotAScoreError, ReadError
from breathmark.formats.source import ReadOptions, Source
from breathmark.music.melody import Melody
from breathmark.music.score import Score

if TYPE_CHECKING:
    from breathmark.batch.corrections import Corrections

__all__ = ["Batch", "BatchOptions", "Inputs", "Piece", "Results", "Unit", "read_units"]

Item = TypeVar("Item")
Result = TypeVar("Result")
Task: TypeAlias = Callable[[list[Item]], Sequence[Result | BreathmarkError]]
Work: TypeAlias = Callable[[list[Unit], ReadOptions], Sequence[Any]]

# Chunks do not depend on the number of workers, and so neither do results.
_CHUNK_WEIGHT = 256 * 1024
_UNIT_WEIGHT = 256
_NOTE_WEIGHT = 16


def _read_and_apply(
    read: Work, task: Task[Any, Any], then: Callable[[Any], Any] | None, units: list[Unit], options: ReadOptions
) -> list[Any]:
    items = read(units, options)
    good = [item for item in items if not isinstance(item, BreathmarkError)]
    results = task(good) if good else []
    if then:
        results = [result if isinstance(result, BreathmarkError) else then(result) for result in results]
    return [*(item for item in items if isinstance(item, BreathmarkError)), *results]


def _run_chunk(work: Work, options: ReadOptions, units: list[Unit]) -> Any:
    files = sum(not isinstance(unit, Source) or unit.first_line == 1 for unit in units)
    return files, work(units, options)


def _weight(unit: Unit) -> int:
    if isinstance(unit, Source):
        # Records spend several times the bytes of a score on each note.
        return _UNIT_WEIGHT + len(unit.data) // (2 if unit.in_blocks else 1)
    notes = len(unit.notes) if isinstance(unit, Score) else sum(map(len, _loose(unit)))
    return _UNIT_WEIGHT + _NOTE_WEIGHT * notes


def _loose(unit: Unit) -> list[Melody]:
    return unit.melodies if isinstance(unit, Piece) else [unit] if isinstance(unit, Melody) else []


def _one_piece(unit: Unit, following: Unit) -> bool:
    return bool(_loose(unit)) and any(map(Piece(None, _loose(unit)).goes_on_with, _loose(following)))


def _chunks(units: Iterable[Unit]) -> Iterator[list[Unit]]:
    chunk: list[Unit] = []
    weight = 0
    for unit in units:
        if weight >= _CHUNK_WEIGHT and not _one_piece(chunk[-1], unit):
            yield chunk
            chunk, weight = [], 0
        chunk.append(unit)
        weight += _weight(unit)
    if chunk:
        yield chunk


def _warn(text: str) -> None:
    """In the name of the first caller outside this package."""
    level, frame = 1, sys._getframe()
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("breathmark."):
        level, frame = level + 1, frame.f_back
    warnings.warn(text, stacklevel=level)


class Batch:
    """Inputs and how to read them. `map` streams results, so that memory stays flat on any number of files.

    Each bad file or tune is added to ``problems`` and given to ``on_problem``, and the rest go on.
    """

    def __init__(self, inputs: Inputs, **options: Unpack[BatchOptions]) -> None:
        self.reading = reading_options(options)
        self.inputs = listed(inputs)
        self.options = options
        self.problems: list[BreathmarkError] = []
        self.passed_over = 0
        self.results = 0
        self.corrections: Corrections | None = None
        if given := options.get("corrections"):
            from breathmark.batch import corrections

            paths = [given] if isinstance(given, str | os.PathLike) else given
            self.corrections = corrections.Corrections([os.path.expanduser(path) for path in paths], self.report)

    @property
    def paths(self) -> list[str]:
        return [item for item in self.inputs if isinstance(item, str)]

    @property
    def files(self) -> list[str]:
        """The files and folders that are read, and that no output may replace."""
        return [*(split_tune(path)[0] for path in self.paths), *(self.corrections.paths if self.corrections else [])]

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

    def sources(self, found: Found) -> Iterator[Unit]:
        corrections = self.traced.get(found.path)
        for source in load_sources(found, self.options.get("format")):
            if corrections and isinstance(source, Source):
                source = Corrected(**vars(source), corrections=corrections)
            yield source

    def units(self) -> Iterator[Unit]:
        _ = self.traced  # corrections that fit nothing are told of, whatever the inputs
        for item in self.inputs:
            if isinstance(item, Melody | Score):
                yield item
            elif isinstance(item, str):
                for found in self.find(item):
                    yield from [found] if isinstance(found, ReadError) else self.sources(found)
            elif isinstance(getattr(item, "melody", None), Melody):
                yield item.melody
            else:
                from breathmark.formats.objects import scores_from

                yield from scores_from(item)

    def _whole_units(self) -> Iterator[Unit]:
        """The voices of a piece may lie in two blocks of records, so those are read before they are shared out."""
        for unit in self.units():
            yield from pieces_apart([unit], self.reading) if isinstance(unit, Source) and unit.in_blocks else [unit]

    def map_units(self, work: Work, units: Iterable[Unit] | None = None) -> Iterator[Any]:
        """Like `map`, for work that needs the files themselves."""
        bar = self._progress_bar()
        chunks = ordered_map(
            partial(_run_chunk, work, self.reading),
            _chunks(self.units() if units is None else units),
            self.options.get("jobs"),
            self.options.get("scheduler"),
        )
        try:
            for files, results in chunks:
                if bar is not None:
                    bar.clear()
                for result in results:
                    if isinstance(result, NotAScoreError):
                        self.passed_over += 1
                    elif isinstance(result, BreathmarkError):
                        self.report(result)
                    else:
                        self.results += 1
                        yield result
                if bar is not None:
                    bar.update(files)
        finally:
            chunks.close()
            if bar is not None:
                bar.close()

    def map(self, task: Task[Melody, Any] = list, then: Callable[[Any], Any] | None = None) -> Iterator[Any]:
        """Give ``task`` the melodies, many at a time, and yield its results; by default, the melodies.

        A task may return an error in the place of a result. ``then`` is applied to each result in the worker.
        """
        return self.map_units(partial(_read_and_apply, read_units, task, then))

    def map_scores(self, task: Task[Score, Any] = list, then: Callable[[Any], Any] | None = None) -> Iterator[Any]:
        """Like `map`, for a task that takes whole scores."""
        return self.map_units(partial(_read_and_apply, read_whole_scores, task, then), self._whole_units())

    def map_pieces(self, task: Task[Piece, Any] = list, then: Callable[[Any], Any] | None = None) -> Iterator[Any]:
        """Like `map`, for a task that takes each score together with its chosen melodies."""
        return self.map_units(partial(_read_and_apply, read_pieces, task, then), self._whole_units())

    def finish(self, found: bool = False) -> None:
        """Once all is read: say what the folders held besides scores, and refuse inputs that held none."""
        if self.passed_over:
            others = "file that is not a score" if self.passed_over == 1 else "files that are not scores"
            self.remark(f"passed over {self.passed_over:,} {others}")
        if self.paths and not (found or self.results or self.problems):
            raise BreathmarkError("no scores were found", source=", ".join(self.paths))

    def collect(self, results: Iterable[Result]) -> Results[Result]:
        """All results. If there are only problems, the first is raised; otherwise they are a warning."""
        collected = Results(results)
        collected.problems = self.problems
        if self.problems and not self.options.get("on_problem"):
            if not collected:
                raise self.problems[0]
            more = f" (and {len(self.problems) - 1} more in .problems)" if len(self.problems) > 1 else ""
            _warn(f"{self.problems[0]}{more}")
        return collected

    def report(self, problem: BreathmarkError) -> None:
        self.problems.append(problem)
        if on_problem := self.options.get("on_problem"):
            on_problem(problem)

    def remark(self, text: str) -> None:
        """Something worth knowing, which is no fault. The command line prints it."""
        if on_remark := self.options.get("on_remark"):
            on_remark(text)

    def warn(self, text: str) -> None:
        """A remark that Python users must not miss either."""
        (self.options.get("on_remark") or _warn)(text)

    def _progress_bar(self) -> Any:
        paths = [path for path in self.paths if path != STANDARD_INPUT]
        if not self.options.get("progress") or not (len(paths) > 1 or any(map(os.path.isdir, paths))):
            return None
        from tqdm import tqdm

        total = sum(1 for path in paths for _ in find_files(path))
        return tqdm(total=total, unit=" files", leave=False, mininterval=0, disable=None)

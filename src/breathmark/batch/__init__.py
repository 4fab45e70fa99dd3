"""Running a task over files, folders and melodies: in order, on all cores, and past bad files."""

import codecs
import os
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, TypeAlias, TypedDict, TypeVar, Unpack, get_args

from breathmark.batch.discovery import STANDARD_INPUT, find_files, load_sources
from breathmark.batch.reading import lines_of, read_source
from breathmark.batch.results import Results
from breathmark.batch.workers import ordered_map
from breathmark.errors import BreathmarkError, NotAScoreError, ReadError
from breathmark.formats import FORMATS
from breathmark.formats.source import ReadOptions, Source
from breathmark.lines import with_labels
from breathmark.music.melody import Labels, Melody

__all__ = ["Batch", "BatchOptions", "Inputs", "Results"]

# A path, a melody, a JSON record, a music21 or partitura object, a list of notes, or many of them.
Inputs: TypeAlias = Any
Unit: TypeAlias = Source | Melody | BreathmarkError
Result = TypeVar("Result")

# Chunks do not depend on the number of workers, and so neither do results.
_CHUNK_WEIGHT = 256 * 1024
_UNIT_WEIGHT = 256
_NOTE_WEIGHT = 16


class BatchOptions(TypedDict, total=False):
    """Options that every command's function takes. They mean what the command line's do."""

    part: str | int | None
    verse: int
    encoding: str | None
    format: str | None
    labels: Labels
    jobs: int | None
    scheduler: str | None
    progress: bool
    on_problem: Callable[[BreathmarkError], None] | None


def read_units(units: Iterable[Unit], options: ReadOptions) -> list[Melody | BreathmarkError]:
    """The melodies of these units, with errors in their places."""
    items: list[Melody | BreathmarkError] = []
    for unit in units:
        if isinstance(unit, Source):
            for item in read_source(unit, options):
                refused = unit.named and isinstance(item, NotAScoreError)
                items.append(ReadError(*item.args) if refused else item)  # type: ignore[union-attr]
        else:
            items.append(with_labels(unit, options.labels) if isinstance(unit, Melody) else unit)
    return items


def _read_and_apply(
    task: Callable[[list[Melody]], Sequence[Any]],
    then: Callable[[Any], Any] | None,
    units: list[Unit],
    options: ReadOptions,
) -> list[Any]:
    items = read_units(units, options)
    melodies = [item for item in items if isinstance(item, Melody)]
    results = task(melodies) if melodies else []
    if then:
        results = [result if isinstance(result, BreathmarkError) else then(result) for result in results]
    return [*(item for item in items if not isinstance(item, Melody)), *results]


def _run_chunk(work: Callable[..., Sequence[Any]], options: ReadOptions, units: list[Unit]) -> Any:
    files = sum(not isinstance(unit, Source) or unit.first_line == 1 for unit in units)
    return files, work(units, options)


def _weight(unit: Unit) -> int:
    if isinstance(unit, Source):
        # JSON spends several times the bytes of a score on each note.
        return _UNIT_WEIGHT + len(unit.data) // (2 if unit.format == "jsonl" else 1)
    return _UNIT_WEIGHT + (_NOTE_WEIGHT * len(unit) if isinstance(unit, Melody) else 0)


def _is_path(item: object) -> bool:
    return isinstance(item, str | os.PathLike)


def _as_list(inputs: Inputs) -> list[Any]:
    """Tell several inputs from a single one, which may itself be a list of notes or an iterable stream."""
    if isinstance(inputs, Iterator) and not hasattr(inputs, "srcStream"):  # music21's part.notes is one input
        inputs = list(inputs)
    if not isinstance(inputs, list | tuple):
        return [inputs]
    # A file may be called C4.
    if not inputs or isinstance(inputs[0], Melody) or (_is_path(inputs[0]) and os.path.exists(inputs[0])):
        return list(inputs)
    from breathmark.formats.objects import is_note_list

    return [inputs] if is_note_list(inputs) else list(inputs)


class Batch:
    """Inputs and how to read them. `map` streams results, so that memory stays flat on any number of files.

    Each bad file or tune is added to ``problems`` and given to ``on_problem``, and the rest go on.
    """

    def __init__(self, inputs: Inputs, **options: Unpack[BatchOptions]) -> None:
        if unknown := options.keys() - BatchOptions.__annotations__.keys():
            raise TypeError(f"unknown option {min(unknown)!r}")
        _check(options)
        part = options.get("part")
        self.inputs = _as_list(inputs)
        self.options = options
        self.reading = ReadOptions(
            part=None if part is None else str(part),
            verse=options.get("verse", 1),
            encoding=options.get("encoding"),
            labels=options.get("labels", "phrases"),
        )
        self.problems: list[BreathmarkError] = []
        self.passed_over = 0
        self.results = 0

    @property
    def paths(self) -> list[str]:
        return [os.fspath(item) for item in self.inputs if _is_path(item)]

    def units(self) -> Iterator[Unit]:
        for item in self.inputs:
            if isinstance(item, Melody):
                yield item
            elif _is_path(item):
                for found in find_files(os.fspath(item)):
                    if isinstance(found, ReadError):
                        yield found
                    else:
                        yield from load_sources(found, self.options.get("format"))
            elif isinstance(getattr(item, "melody", None), Melody):
                yield item.melody
            else:
                from breathmark.formats.objects import scores_from

                yield from lines_of(scores_from(item), replace(self.reading, labels="phrases"))

    def _chunks(self) -> Iterator[list[Unit]]:
        chunk: list[Unit] = []
        weight = 0
        for unit in self.units():
            if weight >= _CHUNK_WEIGHT:
                yield chunk
                chunk, weight = [], 0
            chunk.append(unit)
            weight += _weight(unit)
        if chunk:
            yield chunk

    def map_units(self, work: Callable[[list[Unit], ReadOptions], Sequence[Any]]) -> Iterator[Any]:
        """Like `map`, for work that needs the files themselves."""
        bar = self._progress_bar()
        chunks = ordered_map(
            partial(_run_chunk, work, self.reading),
            self._chunks(),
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

    def map(
        self,
        task: Callable[[list[Melody]], Sequence[Result | BreathmarkError]] = list,  # type: ignore[assignment]
        then: Callable[[Result], Any] | None = None,
    ) -> Iterator[Any]:
        """Give ``task`` the melodies, many at a time, and yield its results; by default, the melodies.

        A task may return an error in the place of a result. ``then`` is applied to each result in the worker.
        """
        return self.map_units(partial(_read_and_apply, task, then))

    def collect(self, results: Iterable[Result]) -> Results[Result]:
        """All results. If there are only problems, the first is raised; otherwise they are a warning."""
        collected = Results(results)
        collected.problems = self.problems
        if self.problems and not self.options.get("on_problem"):
            if not collected:
                raise self.problems[0]
            more = f" (and {len(self.problems) - 1} more in .problems)" if len(self.problems) > 1 else ""
            warnings.warn(f"{self.problems[0]}{more}", stacklevel=3)
        return collected

    def report(self, problem: BreathmarkError) -> None:
        self.problems.append(problem)
        if on_problem := self.options.get("on_problem"):
            on_problem(problem)

    def _progress_bar(self) -> Any:
        paths = [path for path in self.paths if path != STANDARD_INPUT]
        if not self.options.get("progress") or not (len(paths) > 1 or any(map(os.path.isdir, paths))):
            return None
        from tqdm import tqdm

        total = sum(1 for path in paths for _ in find_files(path))
        return tqdm(total=total, unit=" files", leave=False, mininterval=0, disable=None)


def _check(options: Mapping[str, Any]) -> None:
    if options.get("format") not in (None, *FORMATS):
        raise BreathmarkError(f"the format must be one of {', '.join(FORMATS)}")
    if options.get("labels", "phrases") not in get_args(Labels):
        raise BreathmarkError(f"labels must be one of {', '.join(get_args(Labels))}")
    for name in ("verse", "jobs"):
        if options.get(name) is not None and options[name] < 1:
            raise BreathmarkError(f"{name} must be 1 or more")
    try:
        "a".encode(codecs.lookup(options.get("encoding") or "utf-8").name)
    except LookupError:
        raise BreathmarkError(f"there is no encoding called {options['encoding']!r}") from None

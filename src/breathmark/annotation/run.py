"""One run of annotate. Workers make the copies' bytes, and only this process writes them."""

import errno
import hashlib
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, fields
from functools import partial
from itertools import chain, groupby, islice
from pathlib import Path
from typing import Any, NamedTuple, Unpack

from breathmark.annotation.folder import OutputFolder, digest_of
from breathmark.annotation.layout import copy_name, find_inputs
from breathmark.annotation.marking import Marked, Marker
from breathmark.annotation.result import Annotation, Status
from breathmark.batch import Batch, BatchOptions, Inputs, Unit
from breathmark.batch.discovery import STANDARD_INPUT, Found, load_sources
from breathmark.batch.reading import Correction
from breathmark.errors import BreathmarkError, NotAScoreError, ReadError
from breathmark.formats.jsonl.envelope import Envelope, envelope_of
from breathmark.formats.source import ReadOptions, Source
from breathmark.models import BUNDLED, MODELS, Model
from breathmark.phrases.segmenter import Segmenter
from breathmark.version import VERSION

_ENDS_THE_RUN = (errno.ENOSPC, errno.EDQUOT, errno.EROFS)


class _Plan(NamedTuple):
    """An input file and its copy."""

    number: int
    found: Found
    name: str
    recipe: str
    envelope: Envelope | None  # of JSON Lines, which arrive in blocks
    settled: Status | None


@dataclass(frozen=True, kw_only=True)
class _Task(Source):
    plan: _Plan
    corrections: Sequence[Correction] = ()
    failure: ReadError | None = None  # the file broke off here


class _Abandoned(Exception):
    """The input gives no copy."""


def _work(marker: Marker, units: list[Any], options: ReadOptions) -> list[Any]:
    due = [unit for unit in units if isinstance(unit, _Task) and not (unit.plan.settled or unit.failure)]
    results = dict(zip(map(id, due), marker([(task, task.corrections) for task in due], options)))

    def outcome(task: _Task) -> tuple[_Plan, Marked | ReadError | None, bytes]:
        marked = results.get(id(task))
        # A block of JSON Lines that stays as it is still belongs in the copy.
        spare = task.data if marked and marked.data is None and task.plan.envelope else b""
        return task.plan, marked or task.failure, spare

    return [outcome(unit) if isinstance(unit, _Task) else unit for unit in units]


def _options_digest(marker: Marker, reading: ReadOptions, format: str | None) -> str:
    options: dict[str, Any] = {name: value for name, value in marker.segmenter.options.items() if value}
    model = options.pop("model", "default")
    if isinstance(model, Model):
        weights = [hashlib.sha256(model.to_bytes()).hexdigest()]
    else:
        weights = [digest_of(path) or "" for path in (BUNDLED.glob(f"{model}.*") if model in MODELS else [model])]
    name = marker.segmenter.load().name
    return repr((VERSION, name, sorted(weights), sorted(options.items()), marker.replace, reading, format))


class Annotator(Batch):
    """A batch whose results are `Annotation`s."""

    def __init__(
        self,
        inputs: Inputs,
        output: str | os.PathLike[str],
        segmenter: Segmenter,
        *,
        replace: bool = False,
        **options: Unpack[BatchOptions],
    ) -> None:
        super().__init__(inputs, **options)
        self.output = os.path.expanduser(output)
        self._check_paths(self.corrections is not None)
        self.marker = Marker(segmenter, replace)
        self._keep_folders = not inputs
        self._settings = _options_digest(self.marker, self.reading, options.get("format"))
        self._folder = OutputFolder(self.output, self._protected)
        self._traced: dict[str, list[Correction]] = {}

    def _check_paths(self, corrected: bool) -> None:
        if len(self.paths) < len(self.inputs):
            raise BreathmarkError("annotate marks files: give it their paths")
        if not self.inputs and not corrected:
            raise BreathmarkError("name the files or folders to annotate")
        if corrected and STANDARD_INPUT in self.paths:
            raise BreathmarkError("corrections need the original files, not standard input")
        if self.output in ("", "-") or (os.path.exists(self.output) and not os.path.isdir(self.output)):
            raise BreathmarkError("the output must be a folder", source=self.output)
        if os.path.isdir(self.output) and any(
            os.path.isdir(p) and os.path.samefile(p, self.output) for p in self.paths
        ):
            raise BreathmarkError("the copies would overwrite the inputs; choose another folder", source=self.output)

    def _found(self) -> Iterator[Found | ReadError]:
        """The inputs, without the copies in an output folder that lies inside an input folder."""
        output = Path(os.path.realpath(self.output))
        folders = [Path(os.path.realpath(path)) for path in self.paths if os.path.isdir(path)]
        named_inside = any(folder.is_relative_to(output) for folder in folders)
        for found in find_inputs(self.paths, self._keep_folders):
            if isinstance(found, ReadError) or found.named or named_inside or not self._folder.holds_copy(found.path):
                yield found

    def _files(self) -> Iterator[Found]:
        return (found for found in self._found() if isinstance(found, Found))

    def _protected(self) -> Iterator[str | int]:
        if self.corrections:
            yield self.corrections.path
        for found in self._files():
            yield sys.stdin.fileno() if found.path == STANDARD_INPUT else found.path

    def _plan(self, number: int, found: Found, source: Source) -> _Plan | None:
        name = copy_name(found, source)
        if not self._folder.claim(name, found.path):
            return None
        target = self._folder.path / name
        on_disk = found.path != STANDARD_INPUT and os.path.isfile(found.path)
        if on_disk and target.exists() and target.samefile(found.path):
            raise BreathmarkError("the copy would overwrite the input; choose another folder", source=source.name)
        envelope = None
        if source.format == "jsonl":
            envelope = envelope_of(found.path) if on_disk else Envelope()
            content = digest_of(found.path) if on_disk else None
        else:
            content = hashlib.sha256(source.data).hexdigest()
        ingredients = repr((self._settings, content, self._traced.get(found.path), found.tune))
        recipe = hashlib.sha256(ingredients.encode()).hexdigest() if content else ""
        return _Plan(number, found, name, recipe, envelope, self._folder.settled(name, recipe))

    def _tasks(self, number: int, found: Found) -> Iterator[Unit]:
        sources = load_sources(found, self.options.get("format"))
        first = next(sources)
        if isinstance(first, ReadError):
            if not isinstance(first, NotAScoreError):
                self._folder.withdraw(found.relative, found.path)
            yield first
            return
        plan = self._plan(number, found, first)
        if plan is None:
            return
        if plan.settled:
            yield _Task(first.name, first.format, b"", plan=plan)
            return
        for source in chain([first], sources):
            if isinstance(source, ReadError):
                yield _Task(first.name, first.format, b"", first_line=0, plan=plan, failure=source)
            else:
                values = [getattr(source, each.name) for each in fields(Source)]
                yield _Task(*values, plan=plan, corrections=self._traced.get(found.path, ()))

    def units(self) -> Iterator[Unit]:
        for number, found in enumerate(self._found()):
            try:
                yield from [found] if isinstance(found, ReadError) else self._tasks(number, found)
            except BreathmarkError as error:
                yield error

    def _store(self, plan: _Plan, outcomes: Iterable[tuple[Marked | ReadError, bytes]]) -> Annotation | None:
        result = Annotation(plan.found.path, self._folder.path / plan.name, "written")
        problems: list[BreathmarkError] = []
        corrected: list[str] = []

        def blocks() -> Iterator[bytes]:
            for marked, spare in outcomes:
                if isinstance(marked, ReadError):
                    problems.append(marked)
                    raise _Abandoned
                problems.extend(marked.problems)
                corrected.extend(f"{piece}/{part}" for piece, part in marked.corrected)
                result.marked += marked.melodies
                result.phrases += marked.phrases
                result.kept += marked.kept
                result.parts = list(dict.fromkeys([*result.parts, *marked.parts]))
                if marked.data is None and not plan.envelope:
                    raise _Abandoned
                yield spare if marked.data is None else marked.data
            if not result.marked + result.kept:
                raise _Abandoned

        def outcome() -> tuple[str, str]:
            # A file with problems is read again by every run, which then reports them again.
            return "" if problems else plan.recipe, " ".join(corrected)

        try:
            stream = blocks()
            whole = chain(list(islice(stream, 2)), stream)  # most failures then leave not even a folder
            if not self._folder.write(plan.name, plan.found.path, (plan.envelope or Envelope()).pack(whole), outcome):
                result.status = "up to date"
            result.corrected = len(corrected)
        except _Abandoned:
            self._folder.withdraw(plan.name, plan.found.path)
            if problems and not plan.found.named and all(isinstance(p, NotAScoreError) for p in problems):
                self.passed_over += 1
                problems.clear()
            return None
        except BreathmarkError as error:
            if not error.source or getattr(error.__cause__, "errno", None) in _ENDS_THE_RUN:
                raise
            problems.append(error)
            return None
        finally:
            for problem in problems:
                self.report(ReadError(*problem.args) if isinstance(problem, NotAScoreError) else problem)
        return result

    def run(self) -> Iterator[Annotation]:
        """Write the copies, and yield what became of each."""
        done = 0
        with self._folder.in_use():
            if self.corrections:
                self._traced = self.corrections.trace(self._files(), self.reading, self.options.get("format"))
            for plan, outcomes in groupby(self.map_units(partial(_work, self.marker)), lambda outcome: outcome[0]):
                if plan.settled:
                    result: Annotation | None = Annotation(plan.found.path, self._folder.path / plan.name, plan.settled)
                else:
                    result = self._store(plan, (outcome[1:] for outcome in outcomes))
                if result:
                    done += 1
                    yield result
        self.results = done

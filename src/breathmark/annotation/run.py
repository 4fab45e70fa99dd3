"""One run of annotate. Workers make the copies' bytes, and only this process writes them."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, groupby
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple, Unpack

from breathmark.analysis.batch import Batch, BatchOptions, Inputs
from breathmark.annotation.folder import Draft, Entry, OutputFolder, ends_the_run
from breathmark.annotation.layout import check_paths, copy_name, find_inputs
from breathmark.annotation.marking import Marker
from breathmark.annotation.recipe import Recipes, content_of
from breathmark.annotation.result import Annotation, Marked, Status
from breathmark.errors import BreathmarkError, ReadError
from breathmark.formats.jsonl.envelope import Envelope, envelope_of
from breathmark.formats.source import ReadOptions, Source
from breathmark.inputs.discovery import STANDARD_INPUT, Found, find_files, load_sources
from breathmark.inputs.reading import Correction, Unit
from breathmark.output import FilePath


class _Plan(NamedTuple):
    """An input file and its copy."""

    found: Found
    name: str
    recipe: str
    packing: Envelope  # how a list of records was packed
    format: str
    content: str  # a digest of the input; empty if it cannot be known before all is read
    settled: Status | None  # what an earlier run left, if that needs no work


@dataclass(frozen=True, kw_only=True)
class _Job(Source):
    """A file, or a block of one. Those that need no work pass through a worker too, which keeps all in order."""

    plan: _Plan
    corrections: Sequence[Correction] = ()
    done: Marked | None = None


def _work(marker: Marker, units: list[Any], options: ReadOptions) -> list[Any]:
    due = [(unit, unit.corrections) for unit in units if isinstance(unit, _Job) and not unit.done]
    results = iter(marker(due, options))
    return [(unit.plan, unit.done or next(results)) if isinstance(unit, _Job) else unit for unit in units]


class Annotator(Batch):
    """A batch whose results are `Annotation`s."""

    def __init__(
        self,
        inputs: Inputs,
        output: FilePath,
        marker_for: Callable[[Batch], Marker],
        *,
        force: bool = False,
        **options: Unpack[BatchOptions],
    ) -> None:
        super().__init__(inputs, **options)
        self.output = os.path.expanduser(output)
        if len(self.paths) < len(self.inputs):
            raise BreathmarkError("annotate marks files: give it their paths, or one music21 stream and no output")
        if self.corrections and not self.inputs:
            self.take(self.corrections.own_sources())
        check_paths(self.paths, self.output, corrected=self.corrections is not None)
        self._keep_folders = not inputs
        self._folder = OutputFolder(self.output, self._protected, self.reading.encoding, force=force)
        own, self.marker = len(self.files), marker_for(self)
        self._examples = self.files[own:]
        choices = {"replace": self.marker.replace, "with": self.marker.kinds, "format": options.get("format")}
        self._recipes = Recipes(self.marker.segmenter, vars(self.reading) | choices)

    def run(self) -> Iterator[Annotation]:
        """Write the copies, and yield what became of each."""
        with self._folder.in_use():
            for plan, outcomes in groupby(self.map_units(partial(_work, self.marker)), itemgetter(0)):
                if plan.settled:
                    yield Annotation(plan.found.path, self._folder.path / plan.name, plan.settled)
                elif result := self._store(plan, map(itemgetter(1), outcomes)):
                    yield result
        self.results = 0  # it counted blocks, of which some gave no copy

    # Before the workers: which files, and which of them need work.

    def _found(self) -> Iterator[Found | ReadError]:
        """The inputs, without the copies in an output folder that lies inside an input folder."""
        output = Path(os.path.realpath(self.output))
        named_inside = any(Path(os.path.realpath(p)).is_relative_to(output) for p in self.paths if os.path.isdir(p))
        for found in find_inputs(self, self._keep_folders):
            if isinstance(found, ReadError) or found.named or named_inside or not self._folder.holds_copy(found.path):
                yield found

    def found_files(self) -> Iterator[Found]:
        return (found for found in self._found() if isinstance(found, Found))

    def _protected(self) -> Iterator[str | int]:
        if self.corrections:
            yield from self.corrections.paths
        yield from (found.path for path in self._examples for found in find_files(path) if isinstance(found, Found))
        for found in self.found_files():
            yield sys.stdin.fileno() if found.path == STANDARD_INPUT else found.path

    def units(self) -> Iterator[Unit]:
        _ = self.traced  # corrections that fit nothing are told of, whatever the inputs
        for found in self._found():
            try:
                yield from [found] if isinstance(found, ReadError) else self._jobs(found)
            except BreathmarkError as error:
                yield error

    def _jobs(self, found: Found) -> Iterator[_Job]:
        sources = load_sources(found, self.options.get("format"))
        first = next(sources)
        if isinstance(first, ReadError):
            raise first
        name, corrections = copy_name(found, first), self.traced.get(found.path, [])
        if not self._folder.claim(name, found):
            return
        content = content_of(found, first)
        recipe = self._recipes.of(content, found.tune, corrections)
        packing = envelope_of(found.path) if first.in_blocks and os.path.isfile(found.path) else Envelope()
        plan = _Plan(found, name, recipe, packing, first.format, content, self._folder.settled(name, recipe))
        empty = partial(_Job, first.name, first.format, b"", plan=plan)
        if plan.settled:
            yield empty(done=Marked())
            return
        for source in chain([first], sources):
            if isinstance(source, ReadError):
                yield empty(first_line=0, done=Marked(problems=[source], broken=True))
            else:
                yield _Job(**vars(source), plan=plan, corrections=corrections)

    # After the workers: the copy of one file.

    def _store(self, plan: _Plan, blocks: Iterable[Marked]) -> Annotation | None:
        total = Marked()
        changed = None
        try:
            with Draft(plan.packing.pack(map(total.add, blocks))) as draft:
                if total.is_a_copy:
                    # A file with problems is read again by every run, which then reports them again.
                    recipe = "" if total.problems else plan.recipe
                    entry = Entry(plan.content, recipe, " ".join(total.corrected), draft.digest)
                    changed = self._folder.write(plan.name, plan.found.path, draft, entry, plan.format)
        except BreathmarkError as error:
            if ends_the_run(error):
                raise
            total.problems.append(error)
        for problem in total.problems:
            self.report(problem)
        if changed is None:
            return None
        return total.annotation(plan.found.path, self._folder.path / plan.name, "written" if changed else "up to date")

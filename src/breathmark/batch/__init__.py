"""Running work over many inputs: in order, on all cores, and past bad ones. It knows nothing of what they hold."""

import sys
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypedDict, TypeVar

from breathmark.batch.results import Results
from breathmark.batch.workers import ordered_map
from breathmark.errors import BreathmarkError, NotAScoreError

__all__ = ["Results", "Run", "RunOptions"]

Chunk = TypeVar("Chunk")
Result = TypeVar("Result")


class RunOptions(TypedDict, total=False):
    jobs: int | None
    scheduler: str | None
    progress: bool
    on_problem: Callable[[BreathmarkError], None] | None
    on_remark: Callable[[str], None] | None


def _warn(text: str) -> None:
    """In the name of the first caller outside this package."""
    level, frame = 1, sys._getframe()
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("breathmark."):
        level, frame = level + 1, frame.f_back
    warnings.warn(text, stacklevel=level)


class Run:
    """Each bad input is added to ``problems`` and given to ``on_problem``, and the rest go on."""

    paths: list[str]  # as the user gave them
    files: list[str]  # the files and folders that are read, and that no output may replace

    def __init__(self, options: RunOptions) -> None:
        self._options = options
        self.problems: list[BreathmarkError] = []
        self.passed_over = 0
        self.results = 0

    def spread(
        self, work: Callable[[Chunk], tuple[int, Sequence[Any]]], chunks: Iterable[Chunk], total: int | None = None
    ) -> Iterator[Any]:
        """The results of all chunks. ``work`` also counts its files, for a bar of progress if there is a ``total``."""
        bar = None
        if total:
            from tqdm import tqdm

            bar = tqdm(total=total, unit=" files", leave=False, mininterval=0, disable=None)
        done = ordered_map(work, chunks, self._options.get("jobs"), self._options.get("scheduler"))
        try:
            for files, results in done:
                if bar is not None:
                    bar.clear()
                for result in results:
                    if isinstance(result, BreathmarkError):
                        self.report(result)
                    else:
                        self.results += 1
                        yield result
                if bar is not None:
                    bar.update(files)
        finally:
            done.close()
            if bar is not None:
                bar.close()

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
        if self.problems and not self._options.get("on_problem"):
            if not collected:
                raise self.problems[0]
            more = f" (and {len(self.problems) - 1} more in .problems)" if len(self.problems) > 1 else ""
            _warn(f"{self.problems[0]}{more}")
        return collected

    def report(self, problem: BreathmarkError) -> None:
        """A file in a folder that turns out to be no score is only counted."""
        if isinstance(problem, NotAScoreError):
            self.passed_over += 1
            return
        self.problems.append(problem)
        if on_problem := self._options.get("on_problem"):
            on_problem(problem)

    def remark(self, text: str) -> None:
        """Something worth knowing, which is no fault. The command line prints it."""
        if on_remark := self._options.get("on_remark"):
            on_remark(text)

    def warn(self, text: str) -> None:
        """A remark that Python users must not miss either."""
        (self._options.get("on_remark") or _warn)(text)

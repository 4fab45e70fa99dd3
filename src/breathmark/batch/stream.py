"""What a command gives: results one at a time, which Python collects and the command line prints."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any, Generic, TypeAlias, TypeVar

from breathmark.batch import Results, Run

Item = TypeVar("Item")
Extract = TypeVar("Extract")
Then: TypeAlias = Callable[[Any], Any] | None  # applied to each result where it is made, which may be in a worker


def _with_extract(then: Then, extract: Callable[[Any], Any], result: Any) -> tuple[Any, Any]:
    return then(result) if then else result, extract(result)


class Stream(Generic[Item]):
    """``produce(then)`` does the work, as ``partial(batch.map, task)`` would. Nothing runs until results are wanted."""

    def __init__(self, batch: Run, produce: Callable[[Then], Iterable[Any]]) -> None:
        self.batch = batch
        self._produce = produce

    @classmethod
    def of(cls, batch: Run, results: Iterable[Item]) -> "Stream[Item]":
        """For results that are made in this process."""
        return cls(batch, lambda then: map(then, results) if then else results)

    def map(self, then: Callable[[Item], Any] | None) -> Iterator[Any]:
        """``then`` of each result. Turning results into text there spares sending them from the workers."""
        found = False
        for result in self._produce(then):
            found = True
            yield result
        self.batch.finish(found)

    def __iter__(self) -> Iterator[Item]:
        return self.map(None)

    def collect(self) -> Results[Item]:
        return self.batch.collect(self)

    def through(
        self, extract: Callable[[Item], Extract], stage: Callable[[Iterable[tuple[Any, Extract]]], Iterable[Any]]
    ) -> "Stream[Item]":
        """Adds a step, such as sorting or writing files. It gets each result with its ``extract``, and hands it on."""
        return Stream(self.batch, lambda then: stage(self._produce(partial(_with_extract, then, extract))))

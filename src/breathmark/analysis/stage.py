"""A step of an analysis, which runs when it is first asked for, and once."""

from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from typing import Any, Generic, Protocol, Self, TypeAlias, TypeVar, overload

from breathmark.errors import BreathmarkError

Item = TypeVar("Item")
Result = TypeVar("Result")
Found: TypeAlias = list[Item | BreathmarkError]  # of one piece: for each line, or one fault for all


class Staged(Protocol):
    known: dict[str, Any]  # what each stage found

    @property
    def together(self) -> Sequence[Any]: ...


class Stage(Generic[Item]):
    """On one analysis it is a list, or raises its first fault. On the class it takes many, and returns faults."""

    def __init__(self, compute: Callable[[Sequence[Any]], Sequence[Found[Item]]]) -> None:
        self._compute = compute
        self.__doc__ = compute.__doc__

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def of(self, analyses: Sequence[Staged]) -> list[Found[Item]]:
        if due := [analysis for analysis in analyses if self.name not in analysis.known]:
            for analysis, found in zip(due, self._compute(due), strict=True):
                analysis.known[self.name] = found
        return [analysis.known[self.name] for analysis in analyses]

    def each(self, analyses: Sequence[Staged]) -> Found[Item]:
        return list(chain.from_iterable(self.of(analyses)))

    @overload
    def __get__(self, analysis: None, owner: type) -> Self: ...
    @overload
    def __get__(self, analysis: Staged, owner: type) -> list[Item]: ...
    def __get__(self, analysis: Staged | None, owner: type) -> Any:
        if analysis is None:
            return self
        if self.name not in analysis.known:
            self.of(analysis.together)
        if fault := first_fault(analysis.known[self.name]):
            raise fault
        return analysis.known[self.name]


def first_fault(items: Iterable[object]) -> BreathmarkError | None:
    return next((item for item in items if isinstance(item, BreathmarkError)), None)


def all_at_once(
    task: Callable[[list[Item]], Iterable[Result | BreathmarkError]], groups: Sequence[Found[Item]]
) -> list[Found[Result]]:
    """Give a task the items of many pieces together, and each piece its results. A fault keeps its place."""
    items = [item for group in groups for item in group if not isinstance(item, BreathmarkError)]
    results = iter(task(items) if items else ())
    return [[item if isinstance(item, BreathmarkError) else next(results) for item in group] for group in groups]

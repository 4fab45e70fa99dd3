"""A step of an analysis, which runs when it is first asked for, and once."""

from collections.abc import Callable, Sequence
from typing import Any, Generic, Protocol, Self, TypeVar, overload

from breathmark.errors import BreathmarkError

Value = TypeVar("Value")
Item = TypeVar("Item")


class Staged(Protocol):
    known: dict[str, Any]  # each stage's value, or why it has none
    together: Sequence[Any]  # those that go through a network with it


class Stage(Generic[Value]):
    """On one analysis it is an attribute, which raises any fault. On the class it takes many, and returns faults."""

    def __init__(self, compute: Callable[[Sequence[Any]], Sequence[Value | BreathmarkError]]) -> None:
        self._compute = compute
        self.__doc__ = compute.__doc__

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def of(self, analyses: Sequence[Staged]) -> list[Value | BreathmarkError]:
        if due := [analysis for analysis in analyses if self.name not in analysis.known]:
            for analysis, value in zip(due, self._compute(due), strict=True):
                analysis.known[self.name] = value
        return [analysis.known[self.name] for analysis in analyses]

    def each(self: "Stage[list[Item]]", analyses: Sequence[Staged]) -> list[Item | BreathmarkError]:
        """For a stage with a result for each melody: all of them in one list."""
        return flattened(self.of(analyses))

    @overload
    def __get__(self, analysis: None, owner: type) -> Self: ...
    @overload
    def __get__(self, analysis: Staged, owner: type) -> Value: ...
    def __get__(self, analysis: Staged | None, owner: type) -> Any:
        if analysis is None:
            return self
        if self.name not in analysis.known:
            self.of(analysis.together or [analysis])
        if isinstance(value := analysis.known[self.name], BreathmarkError):
            raise value
        return value


def flattened(groups: Sequence[Sequence[Item] | BreathmarkError]) -> list[Item | BreathmarkError]:
    return [item for group in groups for item in ([group] if isinstance(group, BreathmarkError) else group)]


def all_at_once(
    task: Callable[[list[Item]], Sequence[Value | BreathmarkError]], groups: Sequence[Sequence[Item] | BreathmarkError]
) -> list[list[Value] | BreathmarkError]:
    """Give a task the melodies of many pieces together, and each piece its results, or else its first fault."""
    items = [item for group in groups if not isinstance(group, BreathmarkError) for item in group]
    results = iter(task(items) if items else ())

    def own(group: Sequence[Item] | BreathmarkError) -> Any:
        found = [group] if isinstance(group, BreathmarkError) else [next(results) for _ in group]
        return next((result for result in found if isinstance(result, BreathmarkError)), found)

    return list(map(own, groups))

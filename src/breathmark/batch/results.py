"""What the Python functions return."""

from collections.abc import Iterable
from typing import Any, TypeVar

from breathmark.errors import BreathmarkError
from breathmark.notebook import Illustrated

Item = TypeVar("Item")


class Results(list[Item], Illustrated):
    """One result for each melody, in order. With exactly one, its attributes are this list's too."""

    def __init__(self, items: Iterable[Item] = (), problems: Iterable[BreathmarkError] = ()) -> None:
        super().__init__(items)
        self.problems = list(problems)

    def __getattr__(self, name: str) -> Any:
        if len(self) == 1 and not name.startswith("__"):
            return getattr(self[0], name)
        raise AttributeError(f"there are {len(self)} results: index or loop over them to get {name!r}")

    def __str__(self) -> str:
        return "\n\n".join(map(str, self))

    def __repr__(self) -> str:
        if len(self) <= 10:
            return str(self) or "<no results>"
        return "\n\n".join([*map(str, self[:3]), f"... and {len(self) - 3:,} more"])

"""One function a command, a module each. It checks its options and runs the work; `breathmark.cli` only prints.

A command with a result for each melody or piece returns a `Stream`, and is wrapped in `streaming`.
"""

from collections.abc import Callable
from functools import wraps
from inspect import signature
from typing import Any, ParamSpec, Protocol, TypeVar, cast

from breathmark.batch import Results
from breathmark.batch.stream import Stream

Arguments = ParamSpec("Arguments")
Item = TypeVar("Item")


class Command(Protocol[Arguments, Item]):
    """Called, it returns a list of all results. Its ``stream`` takes the same arguments, and gives one at a time."""

    stream: Callable[Arguments, Stream[Item]]

    def __call__(self, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Results[Item]: ...


def streaming(stream: Callable[Arguments, Stream[Item]]) -> Command[Arguments, Item]:
    @wraps(stream)
    def collected(*args: Any, **kwargs: Any) -> Results[Item]:
        return stream(*args, **kwargs).collect()

    vars(collected).update(stream=stream, __signature__=signature(stream).replace(return_annotation=Results))
    return cast(Command[Arguments, Item], collected)

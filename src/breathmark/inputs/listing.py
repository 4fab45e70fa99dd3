"""What Python users may give in the place of a path."""

import os
from collections.abc import Iterator
from typing import Any, TypeAlias

from breathmark.music.melody import Melody
from breathmark.music.score import Score

# A path, a score, a melody, a JSON record, another library's object, a list of notes, or many of them.
Inputs: TypeAlias = Any


def _is_path(item: object) -> bool:
    return isinstance(item, str | os.PathLike)


def _as_list(inputs: Inputs) -> list[Any]:
    """Tell several inputs from a single one, which may itself be a list of notes or an iterable stream."""
    # music21's part.notes and a partitura score or performance are iterators, but each is one input.
    if isinstance(inputs, Iterator) and not (
        hasattr(inputs, "srcStream") or hasattr(inputs, "part_structure") or hasattr(inputs, "performedparts")
    ):
        inputs = list(inputs)
    if not isinstance(inputs, list | tuple):
        return [] if inputs is None else [inputs]
    # A file may be called C4.
    if not inputs or isinstance(inputs[0], Melody | Score) or (_is_path(inputs[0]) and os.path.exists(inputs[0])):
        return list(inputs)
    from breathmark.formats.objects import is_note_list

    return [inputs] if is_note_list(inputs) else list(inputs)


def listed(inputs: Inputs) -> list[Any]:
    """The inputs one by one, with each path as text."""
    return [os.path.expanduser(item) if _is_path(item) else item for item in _as_list(inputs)]

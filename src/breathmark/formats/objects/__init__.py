"""Music that is already in Python: music21 and partitura objects, JSON records, and plain lists of notes.

Neither library is imported. Their objects are known by what they have.
"""

from collections.abc import Mapping
from typing import Any

from breathmark.errors import BreathmarkError, ReadError
from breathmark.formats import melodies_of
from breathmark.formats.jsonl import from_record
from breathmark.formats.jsonl.mtcfeatures import as_own_record
from breathmark.formats.notation import Piece
from breathmark.formats.objects import music21, partitura, plain
from breathmark.formats.objects.plain import is_note_list
from breathmark.formats.source import ReadOptions
from breathmark.melody import Melody

__all__ = ["is_note_list", "melodies_from"]


def _pieces(item: Any, verse: int) -> list[Piece]:
    if hasattr(item, "srcStream"):  # such as part.notes
        item = item.stream()
    if getattr(item, "isStream", False):
        return music21.pieces(item, verse)
    if partitura.is_score(item):
        return [partitura.piece(item)]
    if isinstance(item, list | tuple) or (hasattr(item, "tolist") and getattr(item, "ndim", None)):
        return [plain.piece(item)]
    raise BreathmarkError(
        f"cannot read a melody from {type(item).__name__!r}: give a path, a Melody, a JSON record, "
        "a music21 stream, a partitura score or part, or a list of notes"
    )


def _from_mapping(item: Mapping[str, Any]) -> Melody:
    record = {name: value.tolist() if hasattr(value, "tolist") else value for name, value in item.items()}
    return from_record(as_own_record(record) if "pitch" not in record and "features" in record else record)


def melodies_from(item: Any, options: ReadOptions) -> list[Melody | ReadError]:
    """The melodies of an object, with an error in the place of each that cannot be read."""
    try:
        if isinstance(item, Mapping):
            return [_from_mapping(item)]
        pieces = _pieces(item, options.verse)
    except ReadError as error:
        return [error]
    melodies: list[Melody | ReadError] = []
    for index, piece in enumerate(pieces):
        try:
            melodies += melodies_of(piece, options.part, f"melody#{index + 1}" if pieces[1:] else "melody", None, index)
        except ReadError as error:
            melodies.append(error)
    return melodies

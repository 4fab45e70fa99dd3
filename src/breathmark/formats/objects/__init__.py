"""Music that is already in Python: objects of music21, partitura, pretty_midi and mido, JSON records, and plain
lists of notes. The libraries' objects are known by what they have.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from breathmark.errors import BreathmarkError, ReadError
from breathmark.formats import read_scores
from breathmark.formats.jsonl import from_record
from breathmark.formats.jsonl.mtcfeatures import as_own_record
from breathmark.formats.objects import music21, partitura, plain
from breathmark.formats.objects.performances import midi_bytes
from breathmark.formats.objects.plain import is_note_list
from breathmark.formats.source import ReadOptions, Source
from breathmark.formats.unsung import drop_unsung
from breathmark.music.melody import Melody
from breathmark.music.score import Score

__all__ = ["is_note_list", "scores_from"]


def _scores(item: Any) -> list[Score]:
    if hasattr(item, "srcStream"):  # such as part.notes
        item = item.stream()
    if getattr(item, "isStream", False):
        return music21.scores_of(item)
    if partitura.is_score(item):
        return [partitura.score_of(item)]
    if isinstance(item, list | tuple) or (hasattr(item, "tolist") and getattr(item, "ndim", None)):
        return [plain.score_of(item)]
    raise BreathmarkError(
        f"cannot read a melody from {type(item).__name__!r}: give a path, a Melody, a JSON record, "
        "a music21 stream, a partitura score, part or performance, a PrettyMIDI or mido object, or a list of notes"
    )


def _from_mapping(item: Mapping[str, Any]) -> Melody:
    record = {name: value.tolist() if hasattr(value, "tolist") else value for name, value in item.items()}
    return from_record(as_own_record(record) if "pitch" not in record and "features" in record else record)


def scores_from(item: Any, options: ReadOptions | None = None) -> list[Score | Melody | ReadError]:
    """The scores of an object, or why it cannot be read. A JSON record holds a melody."""
    try:
        if isinstance(item, Mapping):
            return [_from_mapping(item)]
        if data := midi_bytes(item):
            found = list(read_scores(Source("melody", "midi", data), options or ReadOptions()))
            return [replace(own, source=None) if isinstance(own, Score) else own for own in found]
        scores = _scores(item)
    except ReadError as error:
        return [error]
    for index, score in enumerate(scores):
        score.id, score.piece = score.id or (f"melody#{index + 1}" if scores[1:] else "melody"), index
        drop_unsung(score)
    return [*scores]

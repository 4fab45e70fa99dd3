"""Notes that a user types in ABC."""

import os
import re
from dataclasses import replace

from breathmark.errors import BreathmarkError
from breathmark.formats import format_of
from breathmark.formats.source import ReadOptions, Source
from breathmark.inputs.discovery import split_tune
from breathmark.inputs.reading import read_source
from breathmark.music.melody import Melody

_FIELD = re.compile(r"^[A-Za-z]:(?![|:]).*$|\[[A-Za-z]:[^\]]*\]", re.MULTILINE)
_NOTES = re.compile(r"[A-Ga-gzx0-9\s^_=,'/|:\[\]()<>~-]*")


def is_typed(query: object) -> bool:
    """Whether a query is notes rather than the name of a file."""
    return isinstance(query, str) and not (query == "-" or os.path.exists(split_tune(query)[0]) or format_of(query))


def typed_melody(text: str) -> Melody:
    """Without fields of its own, the text is in C major and counts in eighth notes."""
    text = text.replace("\\n", "\n").strip()
    whole_tune = text.startswith("X:")
    if not whole_tune and not _NOTES.fullmatch(_FIELD.sub("", text)):
        raise BreathmarkError("this is neither a file nor notes in ABC, such as 'G2 AB c2 ^f'", source=text[:60])
    abc = text if whole_tune else f"X:1\nL:1/8\nK:C\n{text}"
    melody = next(read_source(Source("query", "abc", f"{abc}\n".encode(errors="replace")), ReadOptions()))
    if isinstance(melody, BreathmarkError):
        raise BreathmarkError(melody.cause, "typed notes")
    return replace(melody, id="query", source=None, part=None)

"""The note by which an annotated file says whose phrases it holds, so that a guess never passes for an editor's."""

import re
from collections.abc import Iterable
from dataclasses import replace

from breathmark.music.melody import Melody
from breathmark.version import VERSION

_NOTE = re.compile(
    r"breathmark \S+: phrases of part (?P<part>[0-9.]+|melody) from (?:model (?P<model>[^\s,]+)|the (?P<author>user|file))"
    r"(?:, ending on notes(?P<ends>(?: [0-9]{1,7})+))?"
    r"(?:, marked after notes(?P<notes>(?: [0-9]{1,7})*))?"
)


def write_note(melody: Melody, *, as_breaths: bool, listed: bool = False) -> str:
    """One line of ASCII that is safe in any format's comment.

    Where phrases are written ``as_breaths``, it lists the marks that were added, counting notes from 1.
    Every other breath mark is the user's. The ends are ``listed`` where marks cannot show whose they are.
    """
    model = re.sub(r"[^A-Za-z0-9_.-]+|--+", "_", melody.model or "unknown")
    author = f"model {model}" if melody.phrases_from == "model" else f"the {melody.phrases_from}"
    note = f"breathmark {VERSION}: phrases of part {melody.part_number} from {author}"
    if listed:
        note += ", ending on notes" + "".join(f" {index + 1}" for index in melody.phrase_ends or ())
    if as_breaths:
        added = sorted(set(melody.phrase_ends or ()) - set(melody.breaths))
        note += ", marked after notes" + "".join(f" {index + 1}" for index in added)
    return note


def noted_part(comment: str) -> str | None:
    """The number of the part that a comment speaks for, if it is one of our notes."""
    match = _NOTE.search(comment)
    return match["part"] if match else None


def apply_notes(melody: Melody, comments: Iterable[str]) -> Melody:
    """Credit a melody's marks as the note for its part says."""
    for comment in comments:
        match = _NOTE.search(comment)
        if not match or match["part"] != melody.part_number:
            continue
        ends = melody.phrase_ends
        if match["ends"]:
            ends = tuple(int(number) - 1 for number in match["ends"].split() if 0 < int(number) <= len(melody))
        if match["notes"] is not None:
            added = {int(number) - 1 for number in match["notes"].split()}
            ends = melody.breaths
            melody = replace(melody, breaths=tuple(note for note in ends if note not in added))
        if ends and match["model"]:
            return melody.with_phrases(ends, "model", match["model"])
        if ends:
            return melody.with_phrases(ends, "user" if match["author"] == "user" else "file")
    return melody

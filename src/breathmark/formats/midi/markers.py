"""How a phrase or a part of the form is marked: a marker where it begins, which sequencers show above the tracks."""

import re

CLIP_REMARK = b'{"phrase_of":'  # how the first text of one of our clips begins. Its bars need no checking.
_MARKER = re.compile(rb"Phrase [0-9]+ \(part ([0-9]{1,4}|melody)\)")
_LABEL = re.compile(rb"(Section )?.* \(from the (?:model|user)\)")


def marker_text(phrase: int, part: str | None) -> bytes:
    return f"Phrase {phrase} (part {part})".encode()


def marked_part(text: bytes) -> str | None:
    """The number of the part that a marker speaks for, if it is one of ours."""
    match = _MARKER.fullmatch(text)
    return match[1].decode() if match else None


def label_text(words: str, by: str) -> bytes:
    return f"{words} (from the {by})".encode(errors="replace")


def marked_kind(text: bytes) -> str | None:
    """The kind of label that a marker is, if it is one of ours."""
    match = _LABEL.fullmatch(text)
    return match and ("sections" if match[1] else "form")

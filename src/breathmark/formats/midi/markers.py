"""How a phrase is marked: a marker where it begins, which sequencers show above the tracks."""

import re

CLIP_REMARK = b'{"phrase_of":'  # how the first text of one of our clips begins. Its bars need no checking.
_MARKER = re.compile(rb"Phrase [0-9]+ \(part ([0-9]{1,4}|melody)\)")


def marker_text(phrase: int, part: str | None) -> bytes:
    return f"Phrase {phrase} (part {part})".encode()


def marked_part(text: bytes) -> str | None:
    """The number of the part that a marker speaks for, if it is one of ours."""
    match = _MARKER.fullmatch(text)
    return match[1].decode() if match else None

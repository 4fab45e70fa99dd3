"""Putting the blocks of a marked file together as those of its original were."""

import os

from breathmark.formats.jsonl.envelope import Envelope, envelope_of
from breathmark.formats.source import Source

Packing = Envelope


def packing_of(source: Source, path: str | None) -> Packing:
    """How the file at ``path`` packs its blocks, of which ``source`` is one. Other files are read as they are."""
    return envelope_of(path) if source.in_blocks and path and os.path.isfile(path) else Packing()

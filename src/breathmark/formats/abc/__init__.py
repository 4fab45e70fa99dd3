"""ABC 2.1, and the looser ABC of old tune books. A head's place is its line and column, both from 1."""

from breathmark.formats.abc.reader import parse
from breathmark.formats.abc.writer import mark

__all__ = ["mark", "parse"]

WRITES_LABELS = WRITES_VERSES = True

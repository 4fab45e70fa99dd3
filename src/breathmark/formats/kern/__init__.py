"""Humdrum kern. A head's place is its line and its field on that line, both from 1."""

from breathmark.formats.kern.reader import parse
from breathmark.formats.kern.writer import mark

__all__ = ["mark", "parse"]

WRITES_LABELS = True

"""Humdrum kern. A head's place is its line and its field on that line, both from 1."""

from breathmark.formats.kern.reader import parse

__all__ = ["parse"]

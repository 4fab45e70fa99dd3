"""EsAC, the Essen Associative Code. A head's place is its line and column, both from 1."""

from breathmark.formats.esac.reader import parse
from breathmark.formats.esac.writer import mark

__all__ = ["mark", "parse"]

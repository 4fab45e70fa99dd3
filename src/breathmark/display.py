"""Counts and tables as text for people."""

from collections.abc import Sequence


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def titled(title: str | None, id: str) -> str:
    return f"{title} ({id})" if title and title != id else id


def table(rows: Sequence[Sequence[str]], indent: str = "") -> str:
    """Left-aligned columns."""
    widths = [max(map(len, column)) for column in zip(*rows)]
    return "\n".join((indent + "  ".join(map(str.ljust, row, widths))).rstrip() for row in rows)

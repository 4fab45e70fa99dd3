"""What is said of each melody of a collection: its family, its nearest relative, and what differs from that."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import PurePath
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from breathmark.display import counted, table, titled
from breathmark.errors import printable
from breathmark.patterns.compare.differences import Difference, differences_record, shortened
from breathmark.patterns.families import Grouping, Verdict, are_duplicates, both_compared

CSV_COLUMNS = (
    *("id", "source", "title", "part", "family", "size", "verdict", "score", "nearest", "nearest_source"),
    *("nearest_part", "differs_in", "nearest_differs_in", "corpus", "group"),
)


class Name(NamedTuple):
    id: str
    source: str | None
    title: str | None
    part: str | None
    piece: int

    def __str__(self) -> str:
        return titled(self.title, self.id) + self._part

    @property
    def _part(self) -> str:
        return f", part {self.part}" if self.part not in (None, "1") else ""

    @property
    def short(self) -> str:
        return self.id + self._part


@dataclass(repr=False, eq=False)
class Kinship:
    id: str
    source: str | None
    title: str | None
    part: str | None
    piece: int
    family: int
    size: int = 1  # of the family
    verdict: Verdict = "alone"
    score: float = 0  # the chance that it and the nearest are versions of one tune
    relative: Name | None = None  # the nearest
    differences: Sequence[Difference] = ()  # its own, and the nearest's; none if it is alone

    @property
    def nearest(self) -> str | None:
        return self.relative and self.relative.id

    @property
    def name(self) -> Name:
        return Name(self.id, self.source, self.title, self.part, self.piece)

    def to_record(self) -> dict[str, Any]:
        """What ``families --json`` prints."""
        record = self.name._asdict() | {"family": self.family, "size": self.size, "verdict": self.verdict}
        record |= {"score": round(self.score, 3), "nearest": self.nearest}
        record |= {f"nearest_{field}": getattr(self.relative, field, None) for field in ("source", "part")}
        return record | differences_record(self.differences, "nearest_")

    def csv_rows(self) -> Iterator[tuple[object, ...]]:
        """One row of `CSV_COLUMNS`. The last two make it a table for ``--splits``."""
        record = self.to_record()
        differences = map(str, self.differences or ("", ""))
        yield *map(record.get, CSV_COLUMNS[:-4]), *differences, PurePath(self.source or "").parent.name, self.family

    def __repr__(self) -> str:
        kin = f" of {self.nearest} ({self.score:.2f})" * (self.size > 1)
        return printable(f"{self.name}: family {self.family}, {self.verdict}{kin}")


def kinships(grouping: Grouping, name_of: Callable[[int], Name], bars: NDArray[Any]) -> list[Kinship]:
    """``bars`` has a number for each note of the table."""
    tunes, families, nearest = grouping.tunes, grouping.families, grouping.nearest()
    sizes, names = np.bincount(families)[families], list(map(name_of, range(len(tunes))))
    found = [Kinship(*name, family, size) for name, family, size in zip(names, families.tolist(), sizes.tolist())]
    for one, two, chance in zip(nearest.ones.tolist(), nearest.twos.tolist(), nearest.chances.tolist()):
        found[one].relative, found[one].score = names[two], chance
    related = nearest.pick(sizes[nearest.ones] > 1)
    # The earlier comes first, so that two melodies say the same of each other.
    low, high = np.sort([related.ones, related.twos], axis=0)
    _, rows, back = np.unique(len(tunes) * low + high, return_index=True, return_inverse=True)
    comparisons = both_compared(tunes, tunes, related._replace(ones=low, twos=high).pick(rows))
    own_bars, copied = np.split(bars, tunes.melodies.first[1:]), are_duplicates(comparisons)
    for one, two, pair in zip(related.ones.tolist(), related.twos.tolist(), back.tolist()):
        sides = zip(comparisons[pair][:: 1 if one < two else -1], (one, two))
        found[one].differences = [Difference.at(side.differing, own_bars[melody]) for side, melody in sides]
        found[one].verdict = "duplicate" if copied[pair] else "variant"
    return found


def _table(members: Sequence[Kinship]) -> str:
    rows = [["melody", "verdict", "nearest", "chance", "differs from it in", "source"]]
    for each in members:
        nearest, where = each.relative.short if each.relative else "-", shortened(each.differences)
        rows.append([str(each.name), each.verdict, nearest, f"{each.score:.2f}", where, each.source or "-"])
    shown = [0, 1, 2, 3, 4, 5] if members[0].size > 1 else [0, 2, 3, 5]
    return table([[printable(row[column]) for column in shown] for row in rows], "  ")


def described(collection: Sequence[Kinship]) -> Iterator[str]:
    """A block of text for each family, and one for the melodies that are alone."""
    ordered = sorted(collection, key=lambda each: each.family)
    for family, members in groupby(ordered, lambda each: each.family if each.size > 1 else None):
        own = list(members)
        heading = f"family {family}" if family else "alone"
        yield f"{heading}: {counted(len(own), 'melody', 'melodies')}\n{_table(own)}"

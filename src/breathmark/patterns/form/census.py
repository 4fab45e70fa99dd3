"""How often each form occurs in a collection."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from breathmark.display import counted, table

_VERSIONS_SHOWN = 3


def _versions(record: dict[str, Any]) -> list[str]:
    return [f"{name} ({count:,})" for name, count in record["versions"].items()]


class Census:
    """Counts forms as played. A A' B and A A B are versions of one form."""

    COLUMNS = ("form", "count", "versions")

    def __init__(self, forms: Iterable[Sequence[str]] = ()) -> None:
        self.versions: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for letters in forms:
            self.add(letters)

    def add(self, letters: Sequence[str]) -> None:
        version = " ".join(letters)
        self.versions[version.replace("'", "")][version] += 1

    @property
    def total(self) -> int:
        return sum(versions.total() for versions in self.versions.values())

    def to_records(self) -> list[dict[str, Any]]:
        """The commonest form first."""
        ranked = sorted(self.versions.items(), key=lambda item: (-item[1].total(), item[0]))
        return [{"form": form, "count": each.total(), "versions": dict(each.most_common())} for form, each in ranked]

    def csv_rows(self) -> Iterator[tuple[object, ...]]:
        for record in self.to_records():
            yield record["form"], record["count"], ", ".join(_versions(record))

    def describe(self, most: int | None = None) -> str:
        records, total = self.to_records(), self.total
        rows = [["count", "share", "form", "commonest versions"]]
        for record in records[:most]:
            versions = _versions(record)[:_VERSIONS_SHOWN]
            rows.append([f"{record['count']:,}", f"{record['count'] / total:.1%}", record["form"], ", ".join(versions)])
        title = f"{counted(len(records), 'form')} as played in {counted(total, 'melody', 'melodies')}"
        more = f"\n  ... and {len(records) - most:,} more; --count lists all" if most and len(records) > most else ""
        return f"{title}\n{table(rows, '  ')}{more}"

    def __repr__(self) -> str:
        return self.describe()

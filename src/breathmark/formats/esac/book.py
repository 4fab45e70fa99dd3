"""Finding the records of an EsAC book, and the fields of each."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

_NAME = r"[A-Z]{3}|(?i:cut|key|mel)"
# A field that lacks its closing bracket ends where the next one starts.
_FIELD = re.compile(
    rf"(?<![^\r\n\]])[\ufeff\x1a]*+(?P<margin>[ \t\xa0]*+)(?P<name>{_NAME}) ?\["
    rf"(?P<value>(?:[^\]\r\n]++|[\r\n](?![ \t]*+(?:{_NAME}) ?\[))*+)\]?"
)
_BLANK_LINE = re.compile(r"\n[ \t]*+\r?\n|\r[ \t]*+\r")
_BETWEEN_MELODY_FIELDS = re.compile(r"[\s>]*")


class Field(NamedTuple):
    name: str
    value: str
    start: int  # of the name, in the book's text
    value_start: int
    end: int  # after the closing bracket, or the last character if there is none
    margin: str  # the space before the name


@dataclass
class Record:
    start: int
    fields: dict[str, Field] = field(default_factory=dict)  # the first of each name
    melody: list[Field] = field(default_factory=list)  # a long one goes on in further MEL fields
    notes: list[Field] = field(default_factory=list)  # the remarks that may be annotate's

    def value(self, name: str) -> str:
        return self.fields[name].value if name in self.fields else ""


def _starts_record(text: str, record: Record, new: Field, previous_end: int) -> bool:
    if new.name == "MEL" and record.melody:
        last = record.melody[-1]
        return "//" in last.value or not _BETWEEN_MELODY_FIELDS.fullmatch(text, last.end, new.start)
    if new.name not in ("CUT", "KEY"):
        return False
    return new.name in record.fields or bool(record.melody and _BLANK_LINE.search(text, previous_end, new.start))


def split_records(text: str) -> list[Record]:
    """Records are told apart by their fields, since blank lines between them come and go."""
    records: list[Record] = []
    previous_end = 0
    for match in _FIELD.finditer(text):
        offsets = match.start("name"), match.start("value"), match.start() + len(match[0].rstrip())
        new = Field(match["name"].upper(), match["value"], *offsets, match["margin"])
        if not records or _starts_record(text, records[-1], new, previous_end):
            records.append(Record(new.start))
        record = records[-1]
        record.fields.setdefault(new.name, new)
        if new.name == "MEL":
            record.melody.append(new)
        elif "breathmark" in new.value:
            record.notes.append(new)
        previous_end = new.end
    return records

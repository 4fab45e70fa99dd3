"""What a reader is given."""

import os
from dataclasses import dataclass
from fractions import Fraction

from breathmark import limits
from breathmark.music.melody import Labels

LISTS_OF_RECORDS = ("jsonl",)  # the formats that hold melodies rather than scores


def stem_of(path: str) -> str:
    return os.path.splitext(os.path.basename(path).removesuffix(".gz").removesuffix(".GZ"))[0]


@dataclass(frozen=True)
class Source:
    """The bytes of a score file, or a block of whole lines from a JSON Lines file."""

    name: str  # the path as the user would write it
    format: str
    data: bytes
    relative: str = ""  # the path below the folder that the user named
    named: bool = True  # named by the user, rather than found in a folder
    first_line: int = 1
    first_record: int = 0
    tune: str | None = None  # what followed the # of ``FILE#3``

    @property
    def in_blocks(self) -> bool:
        """Whether the file is a list of records, which comes a block at a time."""
        return self.format in LISTS_OF_RECORDS

    @property
    def zipped(self) -> bool:
        return self.data.startswith(b"PK")

    @property
    def stem(self) -> str:
        return stem_of(self.name)


@dataclass(frozen=True)
class ReadOptions:
    part: str | None = None  # a number, "number.voice", a name, "singers" or "all"; several have commas between
    verse: int | None = None  # the first, with no word of another verse cut in two
    encoding: str | None = None
    labels: Labels = "phrases"
    meter: str | None = None  # overrules the file
    pickup: Fraction | None = None  # in quarter notes; overrules the file
    most_notes: int = limits.NOTES  # in a melody, for a command that takes fewer than can be read

"""What became of a source in a worker, and of its whole file."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from breathmark.display import counted
from breathmark.errors import BreathmarkError, printable

Status = Literal["written", "up to date", "edited"]
_NOUNS = {"form": "form label"}


@dataclass(repr=False)
class Annotation:
    """The copy of one file. The counts are of melodies, and 0 where an earlier run's copy was passed over."""

    source: str
    path: Path
    status: Status  # "edited": changed by hand since an earlier run, and left as it is
    marked: int = 0
    corrected: int = 0  # among the marked
    kept: int = 0  # that had phrases already
    phrases: int = 0  # in the marked
    parts: list[str] = field(default_factory=list)
    labels: dict[str, int] = field(default_factory=dict)  # how many of each kind
    unlabelled: bool = False  # labels were asked for, and the format has no place for them
    remarks: list[str] = field(default_factory=list)  # on phrases that outlast the breath that was asked for

    def __repr__(self) -> str:
        facts = []
        if self.marked:
            melodies = f" in {self.marked:,} melodies" if self.marked > 1 else ""
            parts = f", part {'; '.join(self.parts[:8])}" if self.parts else ""
            facts.append(f"{counted(self.phrases, 'phrase')} marked{melodies}{parts}")
        if self.corrected:
            facts.append(f"{counted(self.corrected, 'correction')} applied")
        if self.kept:
            whose = (
                "its phrases"
                if (self.kept, self.marked) == (1, 0)
                else f"the phrases of {counted(self.kept, 'melody', 'melodies')}"
            )
            facts.append(f"kept {whose} (see --replace)")
        if self.labels:
            facts.append(", ".join(counted(count, _NOUNS.get(kind, kind[:-1])) for kind, count in self.labels.items()))
        if self.unlabelled:
            facts.append(f"no {'other ' * bool(self.labels)}labels, for which this format has no place")
        if self.status != "written":
            facts.append("edited by hand, so left as it is" if self.status == "edited" else self.status)
        return "\n  ".join(map(printable, [f"{self.path}: {'; '.join(facts) or 'nothing to label'}", *self.remarks]))


@dataclass
class Marked:
    """A file's new bytes, or those of one of its blocks."""

    data: bytes = b""
    problems: list[BreathmarkError] = field(default_factory=list)
    broken: bool = False  # the file broke off here
    melodies: int = 0  # that were marked
    phrases: int = 0
    kept: int = 0
    unmarked: int = 0  # melodies that were to get only labels
    corrected: list[str] = field(default_factory=list)  # which melodies, for the ledger
    parts: list[str] = field(default_factory=list)
    labels: Counter[str] = field(default_factory=Counter)
    unlabelled: bool = False
    remarks: list[str] = field(default_factory=list)

    @property
    def is_a_copy(self) -> bool:
        return not self.broken and self.melodies + self.kept + self.unmarked > 0

    def add(self, block: "Marked") -> bytes:
        """Count in a further block, and hand on its bytes."""
        self.problems += block.problems
        self.broken |= block.broken
        self.melodies += block.melodies
        self.phrases += block.phrases
        self.kept += block.kept
        self.unmarked += block.unmarked
        self.corrected += block.corrected
        self.parts = list(dict.fromkeys(self.parts + block.parts))
        self.labels += block.labels
        self.unlabelled |= block.unlabelled
        self.remarks += block.remarks
        return block.data

    def annotation(self, source: str, path: Path, status: Status) -> Annotation:
        counts = self.melodies, len(self.corrected), self.kept, self.phrases
        return Annotation(source, path, status, *counts, self.parts, dict(self.labels), self.unlabelled, self.remarks)

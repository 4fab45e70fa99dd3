"""What became of one file."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from breathmark.display import counted
from breathmark.errors import printable

Status = Literal["written", "up to date", "edited"]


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
        if self.status != "written":
            facts.append("edited by hand, so left as it is" if self.status == "edited" else self.status)
        return printable(f"{self.path}: {'; '.join(facts)}")

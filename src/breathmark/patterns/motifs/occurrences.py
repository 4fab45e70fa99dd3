"""The motifs of a piece as results: their occurrences, records and text."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, NamedTuple

from breathmark.display import counted, table, titled
from breathmark.errors import printable
from breathmark.music.melody import Melody
from breathmark.patterns.compare.transformations import Transformation


class Occurrence(NamedTuple):
    voice: int  # from 0 at the top
    onset: Fraction  # quarters from the start of the score
    length: Fraction
    change: Transformation  # from the motif's first statement
    similarity: float
    role: str | None  # subject, real answer, tonal answer or countersubject
    line: int  # which of the piece's melodies holds it; a voice that divides has two
    first: int  # notes of that melody
    last: int
    bar: str | None
    beat: Fraction | None  # from 1
    stretto: bool = False  # it starts before an entry in another voice has reached its last note

    @property
    def kinds(self) -> tuple[str, ...]:
        return self.change.kinds

    def to_record(self) -> dict[str, Any]:
        return {
            "voice": self.voice,
            "onset": str(self.onset),
            "length": str(self.length),
            **self.change.to_record(),
            "similarity": round(self.similarity, 3),
            "role": self.role,
            "stretto": self.stretto,
            "bar": self.bar,
            "beat": None if self.beat is None else str(self.beat),
            "line": self.line,
            "first_note": self.first,
            "last_note": self.last,
        }


class Motif(NamedTuple):
    role: str | None  # subject or countersubject
    notes: tuple[str, ...]  # the names in its first statement
    occurrences: list[Occurrence]  # by onset
    statement: int  # the occurrence from which the others' kinds are named

    def to_record(self) -> dict[str, Any]:
        return {
            "role": self.role,
            "notes": self.notes,
            "statement": self.statement,
            "occurrences": [o.to_record() for o in self.occurrences],
        }


@dataclass(repr=False, eq=False)
class PieceMotifs:
    voices: Sequence[Melody]
    numbers: list[int]  # the voice of each melody
    motifs: list[Motif]  # the most salient first
    remarks: list[str] = field(default_factory=list)
    voices_separated: bool = True

    def to_record(self) -> dict[str, Any]:
        """What ``motifs --json`` prints."""
        first = self.voices[0]
        return {
            "id": first.id,
            "source": first.source,
            "title": first.title,
            "lines": [
                {"voice": number, "part": melody.part, "part_number": melody.part_number}
                for number, melody in zip(self.numbers, self.voices)
            ],
            "voices_separated": self.voices_separated,
            "remarks": self.remarks,
            "motifs": [motif.to_record() for motif in self.motifs],
        }

    def _voice_names(self) -> list[str]:
        """What ``--part`` takes. Melodies that came without a score may have no names, and are counted instead."""
        names = [self.voices[self.numbers.index(number)].part or "" for number in range(self.numbers[-1] + 1)]
        named = len(set(names)) == len(names) and all(names)
        return [printable(name) if named else str(number) for number, name in enumerate(names, 1)]

    def __repr__(self) -> str:
        first, names = self.voices[0], self._voice_names()
        voices = counted(len(names), "voice") + (", numbered from the top" if "2" in names else "")
        lines = [printable(f"{titled(first.title, first.id)}: {', '.join(filter(None, [first.source, voices]))}")]
        lines += [f"  {remark}" for remark in self.remarks]
        for number, motif in enumerate(self.motifs, 1):
            opening = " ".join(motif.notes[:16]) + " ..." * (len(motif.notes) > 16)
            size = f"{counted(len(motif.notes), 'note')}, {len(motif.occurrences)} times"
            lines.append(f"  {motif.role or f'motif {number}'}: {opening} ({size})")
            rows = [["voice", "bar", "beat", "as", "how"]]
            for index, found in enumerate(motif.occurrences):
                how = "as stated" if index == motif.statement else found.change.wording
                place = [printable(found.bar or "-"), _mixed(found.beat) if found.beat else f"note {found.first + 1}"]
                rows.append([names[found.voice], *place, found.role or "", how + ", in stretto" * found.stretto])
            lines.append(table([row if motif.role else [*row[:3], row[4]] for row in rows], "    "))
        return "\n".join(lines if self.motifs else [*lines, "  no motif recurs"])


def _mixed(beat: Fraction) -> str:
    whole, part = divmod(beat, 1)
    return f"{whole}+{part}" if part else str(whole)

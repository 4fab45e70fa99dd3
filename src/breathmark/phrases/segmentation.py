"""A melody with the phrases that were found in it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from breathmark.display import bars_of, counted, heading, lyrics_of, opening_of, table
from breathmark.formats.jsonl import to_record
from breathmark.music.melody import Melody
from breathmark.notebook import Illustrated

CSV_COLUMNS = (
    *("id", "source", "title", "part", "model", "phrase", "first_note", "last_note", "first_bar", "last_bar"),
    *("onset", "length", "confidence", "words", "notes", "section", "reasons", "phrases_from"),
)


class Phrase(NamedTuple):
    first: int
    last: int
    confidence: float  # that a phrase ends with its last note
    bars: str
    words: str


class Reason(NamedTuple):
    text: str
    own: bool  # whether the model decided by it; otherwise it is only true of the music


@dataclass(repr=False, eq=False)
class Segmentation(Illustrated):
    melody: Melody  # its phrase_ends are the ones found
    probability: NDArray[np.float64]  # for each note, that a phrase ends with it
    extras: dict[str, Any] = field(default_factory=dict)  # the model's further JSON fields, such as strength
    levels: tuple[tuple[int, ...], ...] = ()  # nested ends, coarsest first; one of them is `phrase_ends`
    section_ends: tuple[int, ...] | None = None
    reasons: list[list[Reason]] | None = None  # for each boundary
    # With a length in seconds: how long each phrase lasts that could not be made short enough, by its last note.
    out_of_breath: dict[int, float] = field(default_factory=dict)

    @property
    def phrase_ends(self) -> tuple[int, ...]:
        return self.melody.phrase_ends or ()

    @property
    def phrases(self) -> list[Phrase]:
        melody = self.melody
        return [
            Phrase(
                first,
                last,
                float(self.probability[last]),
                bars_of(melody, first, last),
                lyrics_of(melody, first, last),
            )
            for first, last in melody.spans
        ]

    @property
    def doubt(self) -> float:
        """How many wrong decisions to expect for each phrase."""
        ends = list(self.phrase_ends)
        return float(self.probability.sum() + (1 - 2 * self.probability[ends]).sum()) / len(ends)

    def to_record(self) -> dict[str, Any]:
        """What ``segment --json`` prints."""
        record = to_record(self.melody)
        record["probability"] = self.probability.round(3).tolist()
        record["doubt"] = round(self.doubt, 3)
        record["levels"] = self.levels
        if self.section_ends is not None:
            record["section_ends"] = self.section_ends
        if self.reasons is not None:
            record["reasons"] = [[reason._asdict() for reason in reasons] for reasons in self.reasons]
        return record | self.extras

    def _sections(self) -> list[int] | None:
        """Each phrase's section, from 1."""
        if self.section_ends is None:
            return None
        return [int(index) + 1 for index in np.searchsorted(self.section_ends, self.phrase_ends)]

    def _why(self, phrase: int) -> list[str]:
        reasons = self.reasons[phrase] if self.reasons else []
        groups = {
            "because": [r.text for r in reasons if r.own],
            "observed": [r.text for r in reasons if not r.own],
        }
        return [f"{label}: {'; '.join(texts)}" for label, texts in groups.items() if texts]

    def csv_rows(self) -> Iterator[tuple[object, ...]]:
        """A row of `CSV_COLUMNS` for each phrase."""
        melody, sections, names = self.melody, self._sections(), self.melody.note_names
        for index, (first, last, confidence, _, words) in enumerate(self.phrases):
            onset = melody.onset[first]
            yield (
                *(melody.id, melody.source, melody.title, melody.part, melody.model, index + 1, first, last),
                *(melody.bar[first], melody.bar[last], round(float(onset), 6)),
                round(float(melody.onset[last] + melody.duration[last] - onset), 6),
                *(round(confidence, 3), words, " ".join(names[first : last + 1])),
                *(sections and sections[index], " / ".join(self._why(index)), melody.phrases_from),
            )

    def __repr__(self) -> str:
        rows = [["phrase", "bars", "notes", "confidence", "opening"]]
        for number, (first, last, confidence, bars, _) in enumerate(self.phrases, 1):
            sure = "end" if last == len(self.melody) - 1 else f"{confidence:.2f}"
            rows.append([str(number), bars, str(last - first + 1), sure, opening_of(self.melody, first, last)])
        if sections := self._sections():
            labels = [
                "section",
                *(str(s) if s != before else "" for before, s in zip([0, *sections], sections)),
            ]
            rows = [[label, *row] for label, row in zip(labels, rows)]
        header, *body = table(rows, "  ").split("\n")
        lines = [f"{heading(self.melody)}, {counted(len(body), 'phrase')}", header]
        for index, line in enumerate(body):
            lines += [line, *(f"          {why}" for why in self._why(index))]
        return "\n".join(lines)

"""What a writer is given: the phrases and labels to write, and the voices as the file has them now."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeVar

from breathmark.formats.edited import Standing, standing_among
from breathmark.formats.labels import BREATHING, Caption, Text, likely_among, noted_among
from breathmark.formats.renewal import Renewal
from breathmark.music.melody import PHRASE_FIELDS, Author, Melody, Place
from breathmark.music.provenance import (
    NotedLabels,
    WrittenVoice,
    labels_note,
    noted_labels,
    write_note,
)
from breathmark.music.score import Score, Time

_Where = TypeVar("_Where")  # a writer's own way to say where in its file a text is


@dataclass
class PieceMarks:
    """What goes into one tune or movement."""

    score: Score
    find_voices: Callable[[Score], Mapping[str, WrittenVoice]]  # most writers of simple files never ask
    find_starts: Callable[[Score], Iterable[Place]]  # the first heads of the phrases that the file has
    melodies: list[Melody] = field(default_factory=list)  # each with the phrases that its voice is to have
    labels: Mapping[str, Sequence[Caption]] = field(default_factory=dict)  # by kind, in place of ours of that kind
    typed: set[Caption] = field(default_factory=set)  # those that the user has written already
    seen: list[Text] | None = None  # if a list is given, a writer's texts are put into it

    @cached_property
    def voices(self) -> Mapping[str, WrittenVoice]:
        """By part number."""
        return self.find_voices(self.score)

    @property
    def new_labels(self) -> list[Caption]:
        return [label for labels in self.labels.values() for label in labels if label not in self.typed]

    @cached_property
    def heads(self) -> dict[Place, tuple[int, Time]]:
        """The part, from 1, and the onset of each head."""
        parts = enumerate(self.score.parts, 1)
        return {note.place: (n, note.onset) for n, part in parts for voice in part.voices for note in voice.notes}

    def text_at(self, head: Place, words: str) -> Text:
        return Text(words, *self.heads[head])

    def relabelled(self, found: Iterable[tuple[_Where, Text]]) -> tuple[list[_Where], dict[str, str]]:
        """Of a piece's texts, in the file's order, those that the new labels replace; and the new labels' notes."""
        places, texts = list(own := dict(found) if self.labels or self.seen is not None else {}), list(own.values())
        if self.seen is not None:
            self.seen += texts
        earlier = noted_labels(self.score.comments)
        standing = standing_among(texts, earlier, self.score.timeline.end) if self.labels else {}
        renewed = {kind: self._renewed(kind, texts, earlier, standing.get(kind)) for kind in self.labels}
        outdated = [places[index] for indices, _ in renewed.values() for index in sorted(indices)]
        return outdated, {kind: labels_note(kind, noted) for kind, (_, noted) in renewed.items()}

    def _renewed(
        self, kind: str, texts: list[Text], earlier: Mapping[str, NotedLabels | None], standing: Standing | None
    ) -> tuple[set[int], NotedLabels]:
        new = {label: self.text_at(label.place, label.text) for label in self.labels[kind]}
        alike = [index for index, text in enumerate(texts) if text.kind == kind]
        authors: Mapping[int, Author] = (
            standing.authors if standing else dict.fromkeys(self._ours(alike, texts, earlier, kind), "model")
        )
        renewal = Renewal(kind, texts, authors, new, self._staves_left() if kind == BREATHING else set())
        self.typed.update(renewal.typed)
        return renewal.outdated, renewal.note(standing.noted.lines if standing else (), self.score.timeline.end)

    def _ours(
        self, alike: list[int], texts: list[Text], earlier: Mapping[str, NotedLabels | None], kind: str
    ) -> set[int]:
        """Of a kind that the user cannot correct, or whose note lists none."""
        alike = alike if kind in earlier else []
        own = [texts[index] for index in alike]
        if noted := earlier.get(kind):
            return {alike[n] for n in noted_among(own, noted, self.score.timeline.end)}
        starts = {self.heads[head] for head in self.find_starts(self.score)} if own else ()
        return {alike[n] for n in likely_among(own, starts)}

    def _staves_left(self) -> set[str]:
        """Those with a voice whose breaths are not marked now, so that what is written of them must stay."""
        renewed = {melody.part_number for melody in self.melodies}
        return {v.melody.staff for number, v in self.voices.items() if v.melody.verse_ends and number not in renewed}

    def shares_chords(self, number: str | None) -> bool:
        """Whether a voice is one of two that are written as chords on one staff."""
        staff = (number or "").removesuffix(".2")
        upper, lower = self.voices.get(staff), self.voices.get(f"{staff}.2")
        return bool(upper and lower and upper.heads & lower.heads)

    def as_they_will_be(self) -> list[Melody]:
        """Every voice, with its new phrases if it has any. The file alone knows where its own breath marks are."""
        melodies = {number: voice.melody for number, voice in self.voices.items()}
        for new in self.melodies:
            number = new.part_number or ""
            melodies[number] = melodies[number].with_marks(**{name: getattr(new, name) for name in PHRASE_FIELDS})
        return list(melodies.values())

    def notes(self, listed: Callable[[Melody], bool] = lambda _: False) -> dict[str, str]:
        """For a format with signs for phrases: the notes on phrases to add or renew, by their subjects."""
        return {m.part_number or "": write_note(m, listed=listed(m)) for m in self.melodies}


Marks = Mapping[int, PieceMarks]  # by the piece's index in its file


def melodies_in(marks: Marks) -> list[Melody]:
    return [melody for piece in marks.values() for melody in piece.melodies]

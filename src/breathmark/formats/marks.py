"""What a writer is given: the phrases and labels to write, and the voices as the file has them now."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from breathmark.formats.labels import Label, label_kind
from breathmark.music.melody import Melody, Place
from breathmark.music.provenance import labels_note, subject_of, write_note


class WrittenVoice(NamedTuple):
    """A line that ``--part`` can choose, with the phrases and breath marks that it has in the file."""

    melody: Melody
    heads: set[Place]  # of its chords too


def _added_marks(melody: Melody) -> list[tuple[Place, Place]]:
    """The first and last head of each note that ends a phrase without a breath mark of the file's own."""
    places = melody.place or ()
    return [(places[note][:2], places[note][2:]) for note in set(melody.phrase_ends or ()) - set(melody.breaths)]


@dataclass
class PieceMarks:
    """What goes into one tune or movement."""

    find_voices: Callable[[], Mapping[str, WrittenVoice]]  # most writers of simple files never ask
    melodies: list[Melody] = field(default_factory=list)  # each with the phrases that its voice is to have
    labels: Mapping[str, Sequence[Label]] = field(default_factory=dict)  # by kind, in place of ours of that kind

    @cached_property
    def voices(self) -> Mapping[str, WrittenVoice]:
        """By part number."""
        return self.find_voices()

    @property
    def new_labels(self) -> list[Label]:
        return [label for labels in self.labels.values() for label in labels]

    def outdates(self, text: str, comments: Iterable[str]) -> bool:
        """Whether a text is a label that an earlier run wrote, by the file's notes, and that this one replaces."""
        kind = label_kind(text)
        return kind in self.labels and kind in map(subject_of, comments)

    def shares_chords(self, number: str | None) -> bool:
        """Whether a voice is one of two that are written as chords on one staff."""
        staff = (number or "").removesuffix(".2")
        upper, lower = self.voices.get(staff), self.voices.get(f"{staff}.2")
        return bool(upper and lower and upper.heads & lower.heads)

    def _on_present_voices(self) -> dict[str, Melody]:
        """The new phrases on the voices of the file, which alone know where its own breath marks are."""
        return {
            number: self.voices[number].melody.with_phrases(m.phrase_ends or (), m.phrases_from or "file", m.model)
            for m in self.melodies
            if (number := m.part_number)
        }

    def notes(self, *, as_breaths: bool, listed: Callable[[Melody], bool] = lambda _: False) -> dict[str, str]:
        """The notes to write, by their subjects."""
        melodies = self._on_present_voices().values() if as_breaths else self.melodies
        phrases = {m.part_number or "": write_note(m, as_breaths=as_breaths, listed=listed(m)) for m in melodies}
        return phrases | {kind: labels_note(kind) for kind in self.labels}

    def breath_heads(self) -> tuple[set[Place], set[Place]]:
        """The heads that are to have a breath mark of ours, and those where an earlier run may have left one.

        A voice that is not marked now keeps its marks, even on a chord that it shares with one that is.
        """
        present = {number: voice.melody for number, voice in self.voices.items()}
        marked = self._on_present_voices()
        wanted = {last for melody in (present | marked).values() for _, last in _added_marks(melody)}
        earlier = {head for number in marked for heads in _added_marks(present[number]) for head in heads}
        return wanted, earlier


Marks = Mapping[int, PieceMarks]  # by the piece's index in its file


def melodies_in(marks: Marks) -> list[Melody]:
    return [melody for piece in marks.values() for melody in piece.melodies]

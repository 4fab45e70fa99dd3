"""What a writer is given: the phrases and labels to write, and the voices as the file has them now."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from breathmark.formats.labels import LABEL_KINDS, Label, label_kind
from breathmark.music.melody import Melody, Place
from breathmark.music.provenance import WrittenVoice, labels_note, subject_of, write_note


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

    def _as_they_will_be(self) -> dict[str, Melody]:
        """Every voice, with its new phrases if it has any. The file alone knows where its own breath marks are."""
        melodies = {number: voice.melody for number, voice in self.voices.items()}
        for new in self.melodies:
            number = new.part_number or ""
            melodies[number] = replace(
                melodies[number], phrase_ends=new.phrase_ends, phrases_from=new.phrases_from, model=new.model
            )
        return melodies

    def notes(self, listed: Callable[[Melody], bool] = lambda _: False) -> dict[str, str]:
        """For a format with signs for phrases: the notes to add or renew, by their subjects."""
        phrases = {m.part_number or "": write_note(m, as_breaths=False, listed=listed(m)) for m in self.melodies}
        return phrases | {kind: labels_note(kind) for kind in self.labels}

    def breath_notes(self, comments: Iterable[str]) -> dict[str, str]:
        """For a format with breath marks: every note that the piece is to have, by its subject.

        The notes of all voices are written anew, since the music may have been edited under them.
        """
        phrases = {
            number: write_note(m, as_breaths=True) for number, m in self._as_they_will_be().items() if m.phrase_ends
        }
        kinds = {*self.labels, *map(subject_of, comments)}
        return phrases | {kind: labels_note(kind) for kind in LABEL_KINDS if kind in kinds}

    def breath_heads(self) -> tuple[set[Place], set[Place]]:
        """The heads that are to have a breath mark of ours, and those where an earlier run may have left one.

        A voice that is not marked now keeps its marks, even on a chord that it shares with one that is.
        """
        wanted = {last for melody in self._as_they_will_be().values() for _, last in _added_marks(melody)}
        present = (self.voices[melody.part_number or ""].melody for melody in self.melodies)
        return wanted, {head for melody in present for heads in _added_marks(melody) for head in heads}


Marks = Mapping[int, PieceMarks]  # by the piece's index in its file


def melodies_in(marks: Marks) -> list[Melody]:
    return [melody for piece in marks.values() for melody in piece.melodies]

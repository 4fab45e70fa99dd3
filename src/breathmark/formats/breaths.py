"""How phrases look on a page with breath marks.

A breath that all verses take is a comma over the staff, and any other is a tick in its verse's line of words. None
is drawn before a rest or after the last note, and one serves all the voices that share the staff or the words.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import replace
from itertools import takewhile
from typing import Generic, TypeVar

from breathmark.formats.labels import A_BREATH, BREATHING, Remark, captions_for
from breathmark.formats.marks import PieceMarks
from breathmark.formats.ticks import TICKS, tick_text, ticks_in
from breathmark.music.heads import release_of
from breathmark.music.melody import Melody, Place
from breathmark.music.provenance import (
    STAFF,
    Mark,
    MarkKind,
    NotedLabels,
    labels_note,
    noted_part,
    notes_in,
    subject_of,
    write_note,
)
from breathmark.music.score import Note
from breathmark.music.underlay import Printed, Underlay
from breathmark.music.verses import as_sung

_Handle = TypeVar("_Handle", bound=Hashable)  # a writer's own way to say where in its file a syllable is


def _letters(text: str) -> str:
    return "".join(filter(str.isalpha, text))


class BreathPlan(Generic[_Handle]):
    """What a writer is to draw and rub out. The labels of its `marks` include any that stand in for a tick."""

    def __init__(
        self,
        marks: PieceMarks,
        written: Callable[[Place], Sequence[tuple[str, _Handle]]],
        drawn_so: Callable[[Melody], bool] = lambda _: True,
    ) -> None:
        """``written`` gives the syllables under a head, in order. Only the voices that are ``drawn_so`` get marks."""
        self.marks, self._written = marks, written
        self.commas: set[Place] = set()  # the heads that are to have one of ours
        self.earlier: set[Place] = set()  # those where an earlier run may have left one
        self._voices = [melody for melody in marks.as_they_will_be() if melody.phrase_ends and drawn_so(melody)]
        self._kinds: dict[str | None, dict[Mark, MarkKind]] = defaultdict(dict)
        self._plan_commas()
        self._ticks: dict[_Handle, Printed] = {}
        self._underlay = Underlay(marks.score)
        untickable = [
            Remark(melody, verse, note, A_BREATH)
            for melody in self._voices
            for verse in melody.verse_ends
            for note in self._plan_ticks(melody, verse)
            if any(melody.staff == renewed.staff for renewed in marks.melodies)
        ]
        if untickable:
            breathing = [*marks.labels.get(BREATHING, ()), *captions_for(untickable)]
            self.marks = replace(marks, labels={**marks.labels, BREATHING: breathing})
        ticks = ticks_in(marks.score)
        self._own_ticks = [text.stamp for text, heads in ticks.items() if heads[0][2].breath == "own"]
        present = {
            self._handle(head, verse)
            for heads in ticks.values()
            for head, verse, sung in heads
            if sung.breath == "added"
        }
        self.new_ticks = [handle for handle in self._ticks if handle not in present]
        self.old_ticks = [handle for handle in present if handle is not None and handle not in self._ticks]

    def _plan_commas(self) -> None:
        voices, renewed = self.marks.voices, {melody.part_number or "" for melody in self.marks.melodies}
        for voice in (voices[number] for number in renewed):
            places = voice.melody.place or ()
            self.earlier.update(head for note in voice.added for head in (places[note][:2], places[note][2:]))
        # A voice that is not marked now keeps its marks, even on a chord that it shares with one that is.
        standing = {number: () if number in renewed else voice.added for number, voice in voices.items()}
        drawn = {
            (voice.melody.staff, release_of(voice.melody, note))
            for number, voice in voices.items()
            for note in (*standing[number], *voice.melody.breaths)
        }
        for melody in self._voices:
            ends, kinds = melody.shared_ends, self._kinds[melody.part_number]
            kinds |= {(note, STAFF): "own" if note in ends else "unended" for note in melody.breaths}
            for note in sorted(ends.difference(melody.breaths)):
                where = melody.staff, release_of(melody, note)
                if note in standing[melody.part_number or ""] or not (melody.rests_after(note) or where in drawn):
                    kinds[note, STAFF] = "added"
                    drawn.add(where)
                    self.commas.add((melody.place or ())[note][2:])
                else:
                    kinds[note, STAFF] = "unmarked" if melody.rests_after(note) else "shared"

    def _handle(self, head: Note, verse: int) -> _Handle | None:
        """The verses that have the same letters on a head are told apart by their order. A refrain serves them all."""
        sung = [_letters(syllable.text) if syllable else None for syllable in head.lyrics[:verse]]
        same = [handle for text, handle in self._written(head.place) if _letters(text) == sung[-1]]
        return same[min(sung.count(sung[-1]), len(same)) - 1] if same else None

    def _under(self, melody: Melody, note: int, verse: int) -> list[Printed]:
        return self._underlay.under(melody, note, verse, self.marks.voices[melody.part_number or ""].heads)

    def _tick(self, melody: Melody, note: int, verse: int) -> bool:
        """Put one after the word that ends with a note, unless a voice above reads that word and sings on."""
        words = self._under(melody, note, verse)
        if any(each.syllable.breath == "own" or self._handle(each.head, verse) in self._ticks for each in words):
            return True
        if not words or not words[0].syllable.word_end or (handle := self._handle(words[0].head, verse)) is None:
            return False
        for above in takewhile(lambda voice: voice is not melody, self._voices):
            if verse in above.verse_ends and self._reads(above, verse, words[0]):
                return False
        self._ticks[handle] = words[0]
        return True

    def _reads(self, melody: Melody, verse: int, printed: Printed) -> bool:
        heads = self.marks.voices[melody.part_number or ""].heads
        return self._underlay.before(printed.head.onset + 1, verse, melody.staff, heads) is printed

    def _plan_ticks(self, melody: Melody, verse: int) -> Iterator[int]:
        """Gives the breaths for which there can be no tick."""
        kinds, own = self._kinds[melody.part_number], melody.verse_breaths.get(verse, ())
        ends, (sung, refrains) = melody.verse_ends[verse], as_sung(melody, verse)
        kinds |= {(note, verse): "own" if note in ends else "unended" for note in own}
        for note in sorted(set(ends) - melody.shared_ends - set(own)):
            kinds[note, verse] = "unmarked"
            if melody.rests_after(note) or any(notes.start <= note < notes.stop for notes, _ in refrains):
                continue
            if sung.syllables[note + 1] and self._tick(melody, note, verse):
                kinds[note, verse] = "shared"
            else:
                yield note

    def notes(self) -> dict[str, str]:
        """The notes on phrases and ticks, and those on other labels as they are, by their subjects.

        The notes of all voices are written anew, since the music may have been edited under them.
        """
        score = self.marks.score
        older = (note for comment in score.comments for note in notes_in(comment) if not noted_part(note))
        notes = {m.part_number or "": write_note(m, self._kinds[m.part_number]) for m in self._voices}
        notes |= {subject_of(note) or "": note for note in older}
        if self._ticks or TICKS in notes:
            ours = [
                tick_text(part, head, verse).stamp
                for handle, (part, head, _) in self._ticks.items()
                for verse, syllable in enumerate(head.lyrics, 1)
                if syllable and self._handle(head, verse) == handle
            ]
            notes[TICKS] = labels_note(TICKS, NotedLabels((), ours, self._own_ticks, score.timeline.end))
        return notes

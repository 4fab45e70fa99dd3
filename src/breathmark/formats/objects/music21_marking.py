"""Phrases and labels, written into a music21 stream."""

from typing import Any

from breathmark.formats.breaths import BreathPlan
from breathmark.formats.labels import Text
from breathmark.formats.marks import PieceMarks
from breathmark.formats.objects.music21 import OURS, PartReader, pieces_in, score_of
from breathmark.formats.unsung import drop_unsung


class Markable:
    """One piece of a stream that is to be marked in place. Each head has a place, which leads back to its note."""

    def __init__(self, piece: Any) -> None:
        self._piece, self._readers = piece, list[PartReader]()
        self.score = score_of(piece, self._readers)
        heads = [pair for reader in self._readers for pair in reader.events]
        for number, (note, _) in enumerate(heads):
            note.place = 0, number
        self._events = {note.place: event for note, event in heads}
        drop_unsung(self.score)

    @classmethod
    def pieces_of(cls, stream: Any) -> list["Markable"]:
        return list(map(cls, pieces_in(stream)))

    def mark(self, marks: PieceMarks) -> None:
        """A verse's own breaths are written as text."""
        from music21 import articulations, expressions, metadata

        plan = BreathPlan[int](marks, lambda _: ())
        for heads, wanted in (plan.earlier, False), (plan.commas, True):
            for _, event in map(self._events.__getitem__, heads):
                others = [sign for sign in event.articulations if "BreathMark" not in sign.classSet]
                event.articulations = others + [articulations.BreathMark()] * wanted
        readers = enumerate(self._readers, 1)
        texts = [(own, Text(str(own[1].content), part, time)) for part, each in readers for time, own in each.texts]
        outdated, on_labels = plan.marks.relabelled(texts)
        for holder, text in outdated:
            holder.remove(text)
        for label in plan.marks.new_labels:
            (holder, event), text = self._events[label.place], expressions.TextExpression(label.text)
            text.placement = "below" if label.below else "above"
            holder.insert(holder.elementOffset(event), text)
        if self._piece.metadata is None:
            self._piece.metadata = metadata.Metadata()
        self._piece.metadata.setCustom(OURS, list((plan.notes() | on_labels).values()))

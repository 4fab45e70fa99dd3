"""Grouper: the phrases that best combine wide gaps, a usual length, and like places in the metre."""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np

from breathmark.descriptors.grouper import GrouperParameters, Grouping, group
from breathmark.display import counted
from breathmark.models.earlier import EarlierModel, Verdict
from breathmark.music.arrays import NoteArrays


class Grouper(EarlierModel[GrouperParameters]):
    kind = "grouper"
    carrier = "after"
    ranges: ClassVar = {"ideal_length": (1, 200), "longest": (1, 200), "cycle_bars": (1, 64)}

    def _group(self, notes: NoteArrays) -> Grouping:
        return group(notes, self.parameters, notes.marked(melody.breaths for melody in notes.melodies))

    def judge(self, notes: NoteArrays) -> Verdict:
        grouping = self._group(notes)
        return Verdict(np.roll(grouping.gap, 1), grouping.gap / (self.parameters.gap_weight or 1), grouping.ends)

    def because(self, notes: NoteArrays, verdict: Verdict, ends: Sequence[int]) -> list[str]:
        grouping = self._group(notes)
        cuts = np.flatnonzero(grouping.ends)
        lengths = dict(zip(cuts.tolist(), np.diff(cuts, prepend=-1).tolist()))
        return [
            f"Grouper's best grouping cuts here, with a gap score of {grouping.gap[end]:.0f} "
            f"and a phrase of {counted(lengths[end], 'note')} (it prefers {self.parameters.ideal_length:g})"
            + (", which starts at the same place in the metre as the next" if grouping.parallel[end] else "")
            for end in ends
        ]


load = Grouper(GrouperParameters()).restored
fit = Grouper(GrouperParameters()).fitted

"""Pairing the two ends of slurs, so that a slur is marked whole or not at all."""

from collections.abc import Hashable

from breathmark.music.score import SLUR_END, SLUR_START, Note


def mark_slur(first: Note, last: Note) -> None:
    """A slur from a grace note to its own main note spans nothing."""
    if first.onset < last.onset:
        first.marks |= SLUR_START
        last.marks |= SLUR_END


class Slurs:
    """The open slurs of a voice. Those without a name nest like brackets."""

    def __init__(self) -> None:
        self._open: dict[Hashable, tuple[list[Note], int]] = {}

    def take(self, starts: bool, notes: list[Note], index: int, name: Hashable = None) -> None:
        """Start a slur on the note at ``index``, or else stop one on the last of ``notes``.

        From a rest or a grace note, ``index`` is that of the note still to come.
        """
        if starts:
            self._open[len(self._open) if name is None else name] = notes, index
            return
        opened = self._open.pop(len(self._open) - 1 if name is None else name, None)
        if opened and notes and opened[1] < len(opened[0]):
            mark_slur(opened[0][opened[1]], notes[-1])

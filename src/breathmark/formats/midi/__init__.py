"""Standard MIDI files and karaoke files. A head's place is its track, from 1, and the ticks of its start and end."""

from breathmark.formats.midi.reader import parse
from breathmark.formats.midi.writer import mark

__all__ = ["mark", "parse"]

WRITES_LABELS = "sections", "form"

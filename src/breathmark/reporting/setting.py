"""What the rest of a score adds to the melodies that a page shows from it."""

from typing import NamedTuple

from breathmark.analysis import Analysis
from breathmark.reporting.lanes import Lanes, lanes_of, may_be_fugue


class Setting(NamedTuple):
    analysis: Analysis  # its lines are those that are engraved
    lanes: Lanes | None = None

    @property
    def accompanied(self) -> bool:
        """Whether the score has more than one line of notes."""
        voices = [voice.notes for voice in self.analysis.score.voices if voice.notes]
        return len(voices) > 1 or len({note.onset for note in voices[0]}) < len(voices[0])


def setting_of(analysis: Analysis) -> Setting:
    """A fugue has no one melody, so all its voices are engraved unless the user has named some."""
    if may_be_fugue(analysis.score):
        voices = analysis.other_lines("all") or analysis.lines
        if (lanes := lanes_of(voices)) and lanes.fugue:
            return Setting(analysis if analysis.options.part else analysis.with_lines(voices), lanes)
        if len(voices) == len(analysis.lines):
            return Setting(analysis, lanes)
    return Setting(analysis, lanes_of(analysis.lines))

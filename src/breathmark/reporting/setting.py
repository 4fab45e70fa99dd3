"""What the rest of a score adds to the melodies that a page shows from it."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from breathmark.batch import Piece
from breathmark.batch.reading import read_pieces
from breathmark.formats.source import ReadOptions
from breathmark.music.melody import Melody
from breathmark.music.score import Score
from breathmark.reporting.lanes import Lanes, lanes_of, may_be_fugue

if TYPE_CHECKING:
    from breathmark.harmony import Analysis


@dataclass
class Setting:
    score: Score
    melodies: list[Melody]  # those that are engraved
    harmony: "Analysis | None" = None
    lanes: Lanes | None = None

    @property
    def accompanied(self) -> bool:
        """Whether the score has more than one line of notes."""
        voices = [voice.notes for voice in self.score.voices if voice.notes]
        return len(voices) > 1 or len({note.onset for note in voices[0]}) < len(voices[0])


def _all_voices(score: Score, chosen: list[Melody], options: ReadOptions) -> list[Melody]:
    """The chosen ones stay as they are, since they may have been corrected."""
    known = {melody.part_number: melody for melody in chosen}
    (piece,) = read_pieces([score], replace(options, part="all"))
    return [known.get(voice.part_number, voice) for voice in piece.melodies] if isinstance(piece, Piece) else chosen


def setting_of(piece: Piece, options: ReadOptions) -> Setting:
    """A fugue has no one melody, so all its voices are engraved unless the user has named some."""
    score = piece.score
    if may_be_fugue(score):
        voices = _all_voices(piece.written, piece.melodies, options) if piece.written else piece.melodies
        lanes = lanes_of(voices)
        if lanes and lanes.fugue:
            return Setting(score, piece.melodies if options.part else voices, piece.harmony, lanes)
    return Setting(score, piece.melodies, piece.harmony, lanes_of(piece.melodies))

"""What the rest of a score adds to the melodies that a page shows from it."""

from collections.abc import Sequence
from typing import NamedTuple

from breathmark.analysis import Analysis
from breathmark.music.melody import Melody
from breathmark.music.score import Score
from breathmark.patterns.motifs import MOST_NOTES, PieceMotifs, find_motifs

_NOTES_ALONE = 3
_SHARE_IN_CHORDS = 0.1


class Lanes(NamedTuple):
    """The voices of a piece, with each entry of its subject or its main motif."""

    found: PieceMotifs
    fugue: bool


class Setting(NamedTuple):
    analysis: Analysis  # its lines are those that are engraved
    lanes: Lanes | None = None

    @property
    def accompanied(self) -> bool:
        return is_accompanied(self.analysis.score)


def is_accompanied(score: Score) -> bool:
    """Whether it has more than one line of notes."""
    voices = [voice.notes for voice in score.voices if voice.notes]
    return len(voices) > 1 or len({note.onset for note in voices[0]}) < len(voices[0])


def _may_be_fugue(score: Score) -> bool:
    """Whether one voice opens alone, and the voices have few chords: a quick test, before the search for a subject."""
    voices = [voice.notes for voice in score.voices if voice.notes]
    if len(voices) < 2:
        return False
    first, second, *_ = sorted(voices, key=lambda notes: notes[0].onset)
    if len(first) <= _NOTES_ALONE or second[0].onset <= first[_NOTES_ALONE - 1].onset:
        return False
    strokes = sum(len({note.onset for note in notes}) for notes in voices)
    return strokes >= (1 - _SHARE_IN_CHORDS) * sum(map(len, voices))


def _is_fugue(piece: PieceMotifs) -> bool:
    """Whether the first three voices come in with the subject, each in turn. A song may only echo its prelude."""
    if not piece.motifs or piece.motifs[0].role != "subject":
        return False
    starts = sorted(voice.start for voice in piece.voices)[: min(max(piece.numbers) + 1, 3)]
    entries = [entry.onset for entry in piece.motifs[0].occurrences]
    return all(abs(start - onset) <= 1 for start, onset in zip(starts, entries))


def _lanes_of(voices: Sequence[Melody]) -> Lanes | None:
    if len(voices) < 2 or sum(map(len, voices)) > MOST_NOTES:
        return None
    found = find_motifs(voices, top=1)
    return Lanes(found, _is_fugue(found))


def setting_of(analysis: Analysis) -> Setting:
    """A fugue has no one melody, so all its voices are engraved unless the user has named some."""
    if _may_be_fugue(analysis.score):
        voices = analysis.other_lines("all") or analysis.lines
        if (lanes := _lanes_of(voices)) and lanes.fugue:
            return Setting(analysis if analysis.options.part else analysis.with_lines(voices), lanes)
        if len(voices) == len(analysis.lines):
            return Setting(analysis, lanes)
    return Setting(analysis, _lanes_of(analysis.lines))

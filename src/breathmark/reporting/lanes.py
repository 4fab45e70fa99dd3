"""The voices of a piece, with each entry of its subject or its main motif."""

from collections.abc import Sequence
from typing import NamedTuple

from breathmark.music.melody import Melody
from breathmark.music.score import Score
from breathmark.patterns.motifs import MOST_NOTES, PieceMotifs, find_motifs

_NOTES_ALONE = 3
_SHARE_IN_CHORDS = 0.1


class Lanes(NamedTuple):
    found: PieceMotifs
    fugue: bool


def may_be_fugue(score: Score) -> bool:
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


def lanes_of(voices: Sequence[Melody]) -> Lanes | None:
    if len(voices) < 2 or sum(map(len, voices)) > MOST_NOTES:
        return None
    found = find_motifs(voices, top=1)
    return Lanes(found, _is_fugue(found))

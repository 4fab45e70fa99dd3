"""Handing a format's writer what it needs to know of the lines through a score."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from breathmark.formats import format_module
from breathmark.formats.labels import BREATHING, Caption
from breathmark.formats.marks import Marks, PieceMarks
from breathmark.formats.source import ReadOptions, Source
from breathmark.lines import melodies_of
from breathmark.lines.credit import written_voices
from breathmark.lines.line import MELODY
from breathmark.lines.wandering import shared_out, wanders
from breathmark.music.melody import Melody, Place
from breathmark.music.provenance import noted_labels
from breathmark.music.score import Score

Labels = Mapping[str, Sequence[Caption]]  # by kind


def _phrase_starts(score: Score) -> list[Place]:
    melodies = [voice.melody for voice in written_voices(score).values()]
    melodies += melodies_of(score, MELODY) if len(melodies) > 1 else ()
    return [m.place[first][:2] for m in melodies if m.place and m.phrase_ends for first, _ in m.spans]


def _shares_places(score: Score) -> bool:
    notes = score.notes
    return len({note.place for note in notes}) < len({(note.place, note.onset) for note in notes})


def written_out(source: Source, scores: Iterable[Score], options: ReadOptions) -> Source:
    """The source with a place for a mark on every note, even under a repeat sign."""
    write = getattr(format_module(source.format), "written_out", None)
    return replace(source, data=write(source, options)) if write and any(map(_shares_places, scores)) else source


def marks_for(scores: Mapping[int, Score], melodies: Sequence[Melody], labels: Mapping[int, Labels]) -> Marks:
    """The phrases of these melodies, and these labels. Scores and labels go by piece."""
    marks = {
        piece: PieceMarks(scores.get(piece) or Score(), written_voices, _phrase_starts, labels=labels.get(piece, {}))
        for piece in dict.fromkeys([*labels, *(melody.piece for melody in melodies)])
    }
    for melody in melodies:
        piece = marks[melody.piece]
        piece.melodies += shared_out(melody, piece.voices) if wanders(melody, scores.get(melody.piece)) else [melody]
        if BREATHING in noted_labels(piece.score.comments):  # it was for the phrases that are replaced
            piece.labels = {BREATHING: [], **piece.labels}
    return marks

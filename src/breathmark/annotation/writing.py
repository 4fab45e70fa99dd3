"""Handing a format's writer what it needs to know of the lines through a score."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial

from breathmark.formats import format_module
from breathmark.formats.labels import Label
from breathmark.formats.marks import PieceMarks, WrittenVoice
from breathmark.formats.source import ReadOptions, Source
from breathmark.lines.assembly import assemble
from breathmark.lines.parts import choose_lines
from breathmark.music.melody import Melody
from breathmark.music.provenance import apply_notes
from breathmark.music.score import Score

Labels = Mapping[str, Sequence[Label]]  # by kind


def _voices(scores: Mapping[int, Score], piece: int) -> dict[str, WrittenVoice]:
    score = scores[piece]
    return {
        line.number: WrittenVoice(
            apply_notes(assemble(line.notes, line.timeline, part_number=line.number), score.comments),
            {note.place for note in line.notes},
        )
        for line in choose_lines(score, "all")
    }


def marked_bytes(
    source: Source,
    scores: Mapping[int, Score],
    melodies: Iterable[Melody],
    labels: Mapping[int, Labels],
    options: ReadOptions,
) -> bytes:
    """The source with the phrases of these melodies, and these labels. Scores and labels go by piece."""
    marks = {piece: PieceMarks(partial(_voices, scores, piece), labels=own) for piece, own in labels.items()}
    for melody in melodies:
        marks.setdefault(melody.piece, PieceMarks(partial(_voices, scores, melody.piece))).melodies.append(melody)
    data: bytes = format_module(source.format).mark(source, marks, options)
    return data

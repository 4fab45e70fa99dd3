"""Handing a format's writer what it needs to know of the lines through a score."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial

from breathmark.formats import format_module
from breathmark.formats.labels import Label
from breathmark.formats.marks import PieceMarks
from breathmark.formats.source import ReadOptions, Source
from breathmark.lines.credit import written_voices
from breathmark.lines.wandering import shared_out, wanders
from breathmark.music.melody import Melody
from breathmark.music.provenance import WrittenVoice
from breathmark.music.score import Score

Labels = Mapping[str, Sequence[Label]]  # by kind


def _voices(scores: Mapping[int, Score], piece: int) -> dict[str, WrittenVoice]:
    return written_voices(scores[piece])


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
        piece = marks.setdefault(melody.piece, PieceMarks(partial(_voices, scores, melody.piece)))
        piece.melodies += shared_out(melody, piece.voices) if wanders(melody, scores.get(melody.piece)) else [melody]
    data: bytes = format_module(source.format).mark(source, marks, options)
    return data

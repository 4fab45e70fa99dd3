"""The text that ``--with`` asks for, each piece of it at a note head."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import get_args

from breathmark.batch.pieces import Piece
from breathmark.batch.reading import read_pieces
from breathmark.errors import BreathmarkError
from breathmark.formats.labels import LABEL_KINDS, Label
from breathmark.formats.source import ReadOptions
from breathmark.lines.credit import written_voices
from breathmark.lines.line import MELODY
from breathmark.music.heard import whole_phrases
from breathmark.music.melody import Author, Melody
from breathmark.music.provenance import noted_labels
from breathmark.music.score import Score, ticks
from breathmark.phrases.segmentation import Segmentation
from breathmark.phrases.segmenter import PhraseOptions, Segmenter

_OF_PHRASES = ("letters", "sections")


def kinds_named(names: str | Collection[str]) -> tuple[str, ...]:
    """The kinds of label in a list such as ``cadences,letters``, in the order in which they are written."""
    wanted = {
        kind.strip().lower() for name in ([names] if isinstance(names, str) else names) for kind in name.split(",")
    }
    if unknown := wanted - {"", *LABEL_KINDS}:
        raise BreathmarkError(f"--with takes {', '.join(LABEL_KINDS)}, and not {min(unknown)!r}")
    return tuple(kind for kind in LABEL_KINDS if kind in wanted)


def _cadences(piece: Piece) -> Iterator[Label]:
    """Under the lowest staff that strikes a note at the cadence, as ``f#: PAC`` for F sharp minor."""
    from breathmark.harmony import analyse

    score = piece.score
    heads = {note.onset: note.place for part in score.parts for voice in part.voices[::-1] for note in voice.notes}
    for cadence in (piece.harmony or analyse(score)).cadences:
        tonic, _, mode = cadence.key.partition(" ")
        if place := heads.get(ticks(cadence.onset)):
            yield Label(place, f"{tonic.lower() if mode == 'minor' else tonic}: {cadence.type}", below=True)


def _lettered(melody: Melody, ends: Sequence[int], letters: Sequence[str], wording: str) -> Iterator[Label]:
    """At the first note of each phrase or section. A later ending only completes an earlier one."""
    from breathmark.patterns.form.text import written

    for phrase, letter in zip(whole_phrases(melody, ends), letters):
        if melody.place and phrase.completes is None:
            yield Label(melody.place[phrase.first][:2], wording.format(written(letter)), line=melody.part_number)


def _levels(melody: Melody, phrasing: PhraseOptions) -> Sequence[Sequence[int]]:
    """From the sections down to the melody's phrases: the model's own levels, if it still finds those phrases."""
    for keep in ("file", "user"), get_args(Author):
        [result] = Segmenter(keep=keep, **phrasing)([melody])
        if isinstance(result, Segmentation) and result.phrase_ends == melody.phrase_ends:
            return result.levels[: result.levels.index(result.phrase_ends) + 1]
    return [[last for _, last in melody.spans]]


def labels_of(piece: Piece, kinds: Collection[str], phrasing: PhraseOptions) -> dict[str, list[Label]]:
    """By kind. Letters go by the phrases that the piece's melodies have, over the first of them on each staff."""
    labels: dict[str, list[Label]] = {kind: [] for kind in kinds}
    if "cadences" in kinds:
        labels["cadences"] += _cadences(piece)
    if labels.keys() & _OF_PHRASES:
        from breathmark.patterns.form import analyse_forms

        tops = {(melody.part_number or "").partition(".")[0]: melody for melody in reversed(piece.melodies)}
        for melody in tops.values():
            [form] = analyse_forms([melody], [_levels(melody, phrasing)])
            if "letters" in kinds:
                labels["letters"] += _lettered(melody, form.levels[-1], form.phrase_letters, "{}")
            if "sections" in kinds:
                labels["sections"] += _lettered(melody, form.levels[0], form.level_letters[0], "Section {}")
    return labels


def _lines(score: Score, numbers: Sequence[str], options: ReadOptions) -> list[Melody]:
    pieces = (piece for number in numbers for piece in read_pieces([score], replace(options, part=number)))
    return [melody for piece in pieces if isinstance(piece, Piece) for melody in piece.melodies]


def outdated_lines(
    before: Score, after: Score, marked: Collection[str | None], options: ReadOptions
) -> dict[str, list[Melody]]:
    """The kinds of label that are outdated by marking some parts, each with the lines that it is over.

    These have the phrases that they have ``after``, and the places that they had ``before``.
    """
    outdated = {}
    options = replace(options, meter=None, pickup=None)  # the scores have them already
    for kind, noted in noted_labels(before.comments).items():
        if kind not in _OF_PHRASES:
            continue
        old = [melody for melody in _lines(before, noted.lines if noted else (), options) if melody.phrase_ends]
        if not old:  # the note names no parts, or the staves have moved
            phrased = [number for number, voice in written_voices(before).items() if voice.melody.phrase_ends]
            old = _lines(before, [MELODY] if MELODY in marked else phrased, options)
        new = _lines(after, [melody.part_number or "" for melody in old], options)
        if any(was.part_number in marked or was.phrase_ends != now.phrase_ends for was, now in zip(old, new)):
            outdated[kind] = [replace(now, place=was.place) for was, now in zip(old, new) if now.phrase_ends]
    return outdated

"""From a file's bytes to its pieces, and from a piece to the lines that the user asked for."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from breathmark.display import counted
from breathmark.errors import BreathmarkError, NotAScoreError, ReadError
from breathmark.formats import read_scores
from breathmark.formats.source import ReadOptions, Source
from breathmark.lines import melodies_of, with_labels
from breathmark.lines.line import MELODY
from breathmark.music.barring import overruled_melody, overruled_score
from breathmark.music.labels import NO_LABELS, Label, UsersLabels
from breathmark.music.melody import Author, ByVerse, Melody
from breathmark.music.score import Score
from breathmark.music.verses import in_verse, verse_numbers

# Which melody of a source: its piece and part; in JSON Lines, where those may repeat, its record's index.
Slot = tuple[int, str | None]


class UsersPhrases(NamedTuple):
    ends: tuple[int, ...]  # they hold for every verse that has none of its own
    verses: ByVerse
    by: Author = "user"  # a file of labels may hold anyone's

    def on(self, melody: Melody) -> Melody:
        verses = {number: self.verses[number] for number in verse_numbers(melody) if number in self.verses}
        return melody.with_phrases(self.ends, self.by, verses=verses).with_marks(pinned=True)


class Correction(NamedTuple):
    first_line: int  # of the block of JSON Lines that it belongs to
    slot: Slot
    phrases: UsersPhrases | None  # None if it was refused, or if it is for labels
    labels: UsersLabels | None = None  # of the whole piece


@dataclass(frozen=True)
class Corrected(Source):
    """A source with the user's corrections to its melodies."""

    corrections: Sequence[Correction] = ()


class Piece(NamedTuple):
    """A score with the user's phrases for any of its parts; or else melodies that came without one."""

    written: Score | None
    loose: Sequence[Melody] = ()
    corrected: Mapping[str | None, UsersPhrases] = {}
    labels: UsersLabels = NO_LABELS

    def letters_of(self, line: Melody) -> Sequence[Label] | None:
        return self.labels.get(("letter", line.part_number))

    @property
    def identity(self) -> Score | Melody:
        return self.written or self.loose[0]

    def goes_on_with(self, other: "Piece") -> bool:
        """Whether the other is a further voice of this piece. Ids may repeat, so a part that it has starts another."""
        if self.written or other.written:
            return False
        first, melody = self.loose[0], other.loose[0]
        same = (melody.source, melody.id) == (first.source, first.id)
        return same and all((melody.part, melody.part_number) != (m.part, m.part_number) for m in self.loose)


Unit: TypeAlias = Source | Piece | BreathmarkError  # what a worker is sent


def piece_of(
    music: Score | Melody,
    options: ReadOptions,
    corrected: Mapping[str | None, UsersPhrases] = {},
    labels: UsersLabels = NO_LABELS,
) -> Piece | ReadError:
    """With the metre and the pickup that the user gave."""
    overruled = options.meter is not None or options.pickup is not None
    try:
        if isinstance(music, Score):
            score = overruled_score(music, options.meter, options.pickup) if overruled else music
            return Piece(score, (), corrected, {**music.labels, **labels})
        melody = overruled_melody(music, options.meter, options.pickup) if overruled else music
    except ReadError as error:
        return ReadError(error.cause, music.id, music.source)
    if options.verse and melody.verses:
        if options.verse > len(melody.verses):
            cause = f"there is no verse {options.verse} (the melody has {counted(len(melody.verses), 'verse')})"
            return ReadError(cause, melody.id, melody.source)
        melody = in_verse(melody, options.verse)
    melody = with_labels(melody, options.labels)
    return Piece(None, [corrected[None].on(melody) if corrected else melody], labels=labels)


def _contents(source: Source, options: ReadOptions) -> list[tuple[int, Score | Melody | ReadError]]:
    """The pieces of a source with their indices; after ``FILE#3``, only that tune."""
    items = list(enumerate(read_scores(source, options), source.first_record))
    if source.tune is None or (len(items) == 1 and isinstance(items[0][1], ReadError)):
        return items
    ids = source.tune, f"{source.stem}#{source.tune}"
    missing = ReadError(f"there is no tune {source.tune!r} among its {len(items):,}", source=source.name)
    return (
        [(index, item) for index, item in items if not isinstance(item, ReadError) and item.id in ids]
        or [(index, item) for index, item in items if str(index + 1) == source.tune]
        or [(index, item) for index, item in items if isinstance(item, Score) and item.number == source.tune]
        or [(0, missing)]
    )


def indexed_pieces(source: Source, options: ReadOptions) -> Iterator[tuple[int, Piece | ReadError]]:
    corrected: dict[int, dict[str | None, UsersPhrases]] = {}
    labelled: dict[int, UsersLabels] = {}
    for first_line, (index, part), phrases, labels in source.corrections if isinstance(source, Corrected) else ():
        if phrases and first_line == source.first_line:
            corrected.setdefault(index, {})[part] = phrases
        if labels and first_line == source.first_line:
            labelled[index] = {**labelled.get(index, {}), **labels}
    for index, item in _contents(source, options):
        if not isinstance(item, ReadError):
            yield index, piece_of(item, options, corrected.get(index, {}), labelled.get(index, {}))
        else:  # what is passed over in a folder is a fault in a file that the user named
            yield index, ReadError(*item.args) if source.named and isinstance(item, NotAScoreError) else item


def pieces_in(units: Iterable[Unit], options: ReadOptions) -> list[Piece | BreathmarkError]:
    """Melodies that come without a score are grouped by their piece."""
    pieces: list[Piece | BreathmarkError] = []
    for unit in units:
        for _, item in indexed_pieces(unit, options) if isinstance(unit, Source) else [(0, unit)]:
            if pieces and isinstance(last := pieces[-1], Piece) and isinstance(item, Piece) and last.goes_on_with(item):
                pieces[-1] = Piece(None, [*last.loose, *item.loose], labels={**last.labels, **item.labels})
            else:
                pieces.append(item)
    return pieces


def gives_way(melody: Melody, corrected: Collection[str | None]) -> bool:
    """Whether a line that nobody asked for yields to corrected parts: a guess to any, and a voice to the tune."""
    if not corrected or melody.part_number in corrected:
        return False
    return melody.part_confidence is not None or MELODY in corrected


def lines_of(piece: Piece, options: ReadOptions) -> list[Melody] | ReadError:
    """The chosen melodies. Where no part was asked for, the corrected ones are among them."""
    score, loose, corrected, _ = piece
    if score is None:
        return list(loose)
    try:
        lines = melodies_of(score, options.part, options.verse, options.most_notes)
        if not options.part and corrected.keys() - {line.part_number for line in lines}:
            parts = {*corrected, *(line.part_number for line in lines if not gives_way(line, corrected))}
            from_top = sorted(filter(None, parts), key=lambda part: [step.zfill(3) for step in part.split(".")])
            lines = melodies_of(score, ",".join(from_top), options.verse, options.most_notes)
    except ReadError as error:
        return ReadError(error.cause, error.place or score.place, score.source)
    lines = [with_labels(line, options.labels) for line in lines]
    return [phrases.on(line) if (phrases := corrected.get(line.part_number)) else line for line in lines]


def slots_of(index: int, piece: Piece, lines: Iterable[Melody]) -> dict[Slot, Melody]:
    return {(index, line.part_number if piece.written else None): line for line in lines}


def read_source(source: Source, options: ReadOptions) -> Iterator[Melody | BreathmarkError]:
    """The chosen melodies, with an error in the place of each piece that is bad or lacks the wanted line."""
    for piece in pieces_in([source], options):
        lines = lines_of(piece, options) if isinstance(piece, Piece) else piece
        yield from lines if isinstance(lines, list) else [lines]

"""The whole way from a file's bytes to the melodies that the user asked for."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeAlias, TypeVar

from breathmark.batch.pieces import Piece
from breathmark.errors import BreathmarkError, NotAScoreError, ReadError
from breathmark.formats import read_scores
from breathmark.formats.source import ReadOptions, Source
from breathmark.lines import melodies_of, with_labels
from breathmark.lines.line import MELODY
from breathmark.music.barring import overruled_melody, overruled_score
from breathmark.music.melody import Melody
from breathmark.music.score import Score

Unit: TypeAlias = Source | Score | Melody | Piece | BreathmarkError  # what a worker is sent
# Which melody of a source: its piece and part; in JSON Lines, where those may repeat, its record's index.
Slot = tuple[int, str | None]
_MOST_PARTS = 4  # of a MIDI file that is not a band
_Item = TypeVar("_Item")


class Correction(NamedTuple):
    first_line: int  # of the block of JSON Lines that it belongs to
    slot: Slot
    ends: tuple[int, ...] | None  # None if it was refused


@dataclass(frozen=True)
class Corrected(Source):
    """A source with the user's corrections to its melodies."""

    corrections: Sequence[Correction] = ()


def _barred(item: _Item, options: ReadOptions) -> _Item | Score | Melody | ReadError:
    """With the metre and the pickup that the user gave."""
    if (options.meter is None and options.pickup is None) or not isinstance(item, Score | Melody):
        return item
    try:
        if isinstance(item, Score):
            return overruled_score(item, options.meter, options.pickup)
        return overruled_melody(item, options.meter, options.pickup)
    except ReadError as error:
        return ReadError(error.cause, item.id, item.source)


def _contents(source: Source, options: ReadOptions) -> list[tuple[int, Score | Melody | ReadError]]:
    """The pieces of a source with their indices; after ``FILE#3``, only that tune."""
    items = list(enumerate((_barred(item, options) for item in read_scores(source, options)), source.first_record))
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


def _with_cadences(melodies: list[Melody], score: Score, which: str) -> Piece:
    """Only accompanied lines have cadences worth hearing. A band's are not: its melody is phrased by the breath."""
    band = melodies[0].seconds and len(score.parts) > _MOST_PARTS
    asked = (which == "all" or (which == "wordless" and not melody.syllables) for melody in melodies)
    wanted = [ask and not band and "accompaniment" in melody.evidence for ask, melody in zip(asked, melodies)]
    if not any(wanted):
        return Piece(score, melodies)
    from breathmark.harmony import analyse_each
    from breathmark.harmony.evidence import with_cadences

    [harmony] = analyse_each([score])
    if isinstance(harmony, ReadError):  # past its limit, which a melody alone is not
        return Piece(score, melodies)
    melodies = [with_cadences(melody, harmony.curves) if heard else melody for melody, heard in zip(melodies, wanted)]
    return Piece(score, melodies, harmony)


def _piece(item: Score | Melody, options: ReadOptions) -> Piece | ReadError:
    if isinstance(item, Melody):
        return Piece(None, [with_labels(item, options.labels)])
    try:
        melodies = melodies_of(item, options.part, options.verse, options.most_notes)
        melodies = [with_labels(melody, options.labels) for melody in melodies]
        return _with_cadences(melodies, item, options.cadences)
    except ReadError as error:
        return ReadError(error.cause, error.place or item.place, item.source)


def gives_way(melody: Melody, corrected: Collection[str | None]) -> bool:
    """Whether a line that nobody asked for yields to corrected parts: a guess to any, and a voice to the tune."""
    if not corrected or melody.part_number in corrected:
        return False
    return melody.part_confidence is not None or MELODY in corrected


def _corrected(
    item: Score | Melody, ends: dict[str | None, tuple[int, ...]], options: ReadOptions
) -> Piece | ReadError:
    piece = _piece(item, options)
    chosen = piece.melodies if isinstance(piece, Piece) else []
    if not options.part and ends.keys() - {None, *(melody.part_number for melody in chosen)}:
        standing = [melody.part_number for melody in chosen if not gives_way(melody, ends)]
        parts = sorted(filter(None, {*standing, *ends}), key=lambda part: [step.zfill(3) for step in part.split(".")])
        piece = _piece(item, replace(options, part=",".join(parts)))
    if isinstance(piece, Piece):
        for place, melody in enumerate(piece.melodies):
            if found := ends.get(melody.part_number if piece.written else None):
                piece.melodies[place] = melody.with_phrases(found, "user")
    return piece


def indexed_pieces(source: Source, options: ReadOptions) -> Iterator[tuple[int, Piece | ReadError]]:
    corrected: dict[int, dict[str | None, tuple[int, ...]]] = {}
    for first_line, (index, part), ends in source.corrections if isinstance(source, Corrected) else ():
        if ends and first_line == source.first_line:
            corrected.setdefault(index, {})[part] = ends
    for index, item in _contents(source, options):
        if isinstance(item, ReadError):
            yield index, item
        else:
            yield index, _corrected(item, corrected[index], options) if index in corrected else _piece(item, options)


def read_source(source: Source, options: ReadOptions) -> Iterator[Melody | ReadError]:
    """The chosen melodies, with an error in the place of each piece that is bad or lacks the wanted line."""
    for _, piece in indexed_pieces(source, options):
        yield from piece.melodies if isinstance(piece, Piece) else [piece]


def read_slots(source: Source, options: ReadOptions) -> tuple[dict[Slot, Melody], list[BreathmarkError]]:
    melodies: dict[Slot, Melody] = {}
    problems: list[BreathmarkError] = []
    for index, piece in indexed_pieces(source, options):
        if isinstance(piece, Piece):
            melodies |= {(index, melody.part_number if piece.written else None): melody for melody in piece.melodies}
        else:
            problems.append(piece)
    return melodies, problems


def _refusal(error: ReadError, source: Source) -> ReadError:
    """What is passed over in a folder is a fault in a file that the user named."""
    return ReadError(*error.args) if source.named and isinstance(error, NotAScoreError) else error


def pieces_apart(units: Iterable[Unit], options: ReadOptions) -> Iterator[Piece | BreathmarkError]:
    """Each score, and each melody that comes without one, as a piece."""
    for unit in (_barred(each, options) for each in units):
        if isinstance(unit, Source):
            yield from (
                item if isinstance(item, Piece) else _refusal(item, unit) for _, item in indexed_pieces(unit, options)
            )
        else:
            yield unit if isinstance(unit, Piece | BreathmarkError) else _piece(unit, options)


def read_units(units: Iterable[Unit], options: ReadOptions) -> list[Melody | BreathmarkError]:
    """The melodies of these units, with errors in their places."""
    items: list[Melody | BreathmarkError] = []
    for piece in pieces_apart(units, options):
        items += piece.melodies if isinstance(piece, Piece) else [piece]
    return items


def read_pieces(units: Iterable[Unit], options: ReadOptions) -> list[Piece | BreathmarkError]:
    """Each score with its chosen melodies. Melodies that come without a score are grouped by their piece."""
    items: list[Piece | BreathmarkError] = []
    for item in pieces_apart(units, options):
        last = items[-1] if items else None
        loose = item.melodies[0] if isinstance(item, Piece) and not item.written else None
        if loose and isinstance(last, Piece) and last.goes_on_with(loose):
            last.melodies.append(loose)
        else:
            items.append(item)
    return items


def read_whole_scores(units: Iterable[Unit], options: ReadOptions) -> list[Score | BreathmarkError]:
    """The scores of these units, with no time spent on choosing their melodies."""
    items: list[Score | BreathmarkError] = []
    loose: list[Unit] = []

    def group_loose() -> None:
        items.extend(each.score if isinstance(each, Piece) else each for each in read_pieces(loose, options))
        loose.clear()

    for unit in units:
        for _, item in _contents(unit, options) if isinstance(unit, Source) else [(0, _barred(unit, options))]:
            if isinstance(item, Score):
                group_loose()
                items.append(item)
            else:
                loose.append(_refusal(item, unit) if isinstance(item, ReadError) and isinstance(unit, Source) else item)
    group_loose()
    return items

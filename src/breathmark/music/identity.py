"""Whether two things of one name are the same music. Paths change, so an input is known by its notes."""

from collections.abc import Iterable, Sequence

from breathmark.music.melody import Melody
from breathmark.music.score import Score, ticks

Notes = tuple[int, ...]  # a number for each note, which stands for its pitch and length

# Of 318,000 pairs of reels, Essen songs and hymns, 30 have more of their notes in common, and 99.9% under 0.36.
_MOSTLY = 0.5


def notes_of(music: Score | Melody) -> Notes:
    if isinstance(music, Score):
        return tuple([hash((note.pitch, note.duration)) for note in music.notes])
    lengths = (ticks(length, music.ticks_per_quarter) for length in music.duration_ticks)
    return tuple(map(hash, zip(music.pitch, lengths)))


def likest(notes: Notes, others: Iterable[Notes]) -> int | None:
    """The index of the other that is most nearly the same piece, if any has mostly the same notes."""
    from rapidfuzz import process
    from rapidfuzz.distance import Levenshtein

    found = process.extractOne(notes, others, scorer=Levenshtein.normalized_similarity, score_cutoff=_MOSTLY)
    return found[2] if found and found[1] > _MOSTLY else None


def same_piece(one: Score | Melody, other: Score | Melody) -> bool:
    return likest(notes_of(one), [notes_of(other)]) is not None


def mostly_kept(then: Sequence[Notes], now: Sequence[Notes]) -> bool:
    """Whether most of the pieces that a file had are in it still, edited or not."""
    unchanged = set(now)
    edited = [notes for notes in then if notes not in unchanged]
    losses = len(then) / 2
    for checked, notes in enumerate(edited):
        if len(edited) - checked < losses:
            break
        if (losses := losses - (likest(notes, now) is None)) <= 0:
            return False
    return True

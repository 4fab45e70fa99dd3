"""Whether two things of one name are the same music. Paths change, so an input is known by its notes."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from breathmark.music.melody import Melody
from breathmark.music.score import Score, Time, ticks

# Of 318,000 pairs of reels, Essen songs and hymns, 30 have more of their notes in common, and 99.9% under 0.36.
MOSTLY = 0.5
_OCTAVES = 132  # keeps intervals above 0, since -1 and -2 have one hash
_MOSTLY_MOVED = 0.8  # intervals agree more often by chance, and a change of key or of note values spares them all


class Tune(NamedTuple):
    """One voice, with a number for each note: for its pitch and length, and for how those change."""

    notes: tuple[int, ...]
    moves: tuple[int, ...]
    title: str | None
    words: str

    @classmethod
    def of(cls, notes: Sequence[tuple[int, Time]], title: str | None, syllables: Iterable[str | None]) -> "Tune":
        moves = (
            hash((pitch - before + _OCTAVES, length / (last or 1)))
            for (before, last), (pitch, length) in pairwise(notes)
        )
        return cls(tuple(map(hash, notes)), tuple(moves), title, "".join(filter(None, syllables)).casefold())


def tune_of(phrases: Sequence[Melody], title: str | None) -> Tune:
    """Of one melody, or of several end to end."""
    notes = [(p, ticks(d, m.ticks_per_quarter)) for m in phrases for p, d in zip(m.pitch, m.duration_ticks)]
    return Tune.of(notes, title, (text for melody in phrases for text in melody.syllables or ()))


def tunes_in(music: Score | Melody) -> list[Tune]:
    if isinstance(music, Melody):
        return [tune_of([music], music.title)]
    words = [sung.text for note in music.notes if (sung := note.syllable(1))]
    return [Tune.of([(n.pitch, n.duration) for n in v.notes], music.title, words) for v in music.voices if v.notes]


def is_another_song(one: Tune, other: Tune) -> bool:
    """Many songs share a tune. Two with other titles and mostly other words are not one song, edited."""
    from rapidfuzz.distance.Levenshtein import normalized_similarity

    worded = bool(one.words and other.words)
    return worded and one.title != other.title and normalized_similarity(one.words, other.words) <= MOSTLY


def likest(tune: Tune, others: Sequence[Tune], share: float = MOSTLY) -> int | None:
    """The index of the other that is most nearly the same piece, if any has more than this share of its notes."""
    from rapidfuzz.distance.Levenshtein import normalized_similarity
    from rapidfuzz.process import extract

    for view, least in enumerate((share, max(share, _MOSTLY_MOVED))):
        choices = [other[view] for other in others]
        for _, likeness, index in extract(
            tune[view], choices, scorer=normalized_similarity, score_cutoff=least, limit=None
        ):
            if likeness > least and tune[view] and not is_another_song(tune, others[index]):
                return index
    return None


def mostly_kept(then: Sequence[Tune], now: Sequence[Tune]) -> bool:
    """Whether most of the voices and tunes that a file had are in it still, edited or not."""
    unchanged = set(now)
    edited = [tune for tune in then if tune not in unchanged]
    losses = len(then) / 2  # that would be too many
    for checked, tune in enumerate(edited):
        if len(edited) - checked < losses:
            break
        if (losses := losses - (likest(tune, now) is None)) <= 0:
            return False
    return True

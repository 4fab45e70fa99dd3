"""Melodies with phrases, where they are short enough to have each compared with every other."""

from collections.abc import Sequence

from breathmark.errors import BreathmarkError
from breathmark.music.melody import Melody
from breathmark.phrases.segmenter import Segmenter

MOST_NOTES = 20_000
MOST_PHRASES = 1_000
LONGEST_PHRASE = 2_000


def past_limit(melody: Melody, count: int, limit: int, what: str) -> BreathmarkError | None:
    """The error for a melody that has more than ``limit`` of ``what``."""
    return BreathmarkError(f"over the limit of {limit:,} {what}", melody.id, melody.source) if count > limit else None


def past_limits(melody: Melody) -> BreathmarkError | None:
    """Why a melody's phrases cannot be compared, if they cannot."""
    spans = melody.spans
    longest = max(last - first + 1 for first, last in spans) if len(spans) > 1 else 0
    return (
        past_limit(melody, len(melody), MOST_NOTES, "notes for comparing phrases")
        or past_limit(melody, len(spans), MOST_PHRASES, "phrases to compare")
        or past_limit(melody, longest, LONGEST_PHRASE, "notes in a phrase to compare")
    )


def phrased_within_limits(segmenter: Segmenter, melodies: Sequence[Melody]) -> list[Melody | BreathmarkError]:
    """Each melody with its own phrases or the model's. One that is too long is refused before the model runs."""
    errors = list(map(past_limits, melodies))
    phrased = iter(segmenter.phrased([melody for melody, error in zip(melodies, errors) if error is None]))
    items = [error or next(phrased) for error in errors]
    return [
        past_limits(item) or item if isinstance(item, Melody) and item is not melody else item
        for item, melody in zip(items, melodies)
    ]

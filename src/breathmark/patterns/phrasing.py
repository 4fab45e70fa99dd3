"""Melodies with phrases, where they are short enough to have each compared with every other."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from breathmark.errors import BreathmarkError
from breathmark.music.melody import Melody
from breathmark.phrases.segmentation import Segmentation

MOST_NOTES = 20_000
MOST_PHRASES = 1_000
LONGEST_PHRASE = 2_000

Phrased = TypeVar("Phrased", Melody, Segmentation)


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


def within_limits(
    find: Callable[[list[Melody]], list[Phrased | BreathmarkError]], melodies: Sequence[Melody]
) -> list[Phrased | BreathmarkError]:
    """What a `Segmenter` or its ``phrased`` gives. A melody that is too long is refused before the model runs."""

    def checked(item: Phrased | BreathmarkError) -> Phrased | BreathmarkError:
        if isinstance(item, BreathmarkError):
            return item
        return past_limits(item if isinstance(item, Melody) else item.melody) or item

    errors = list(map(past_limits, melodies))
    found = map(checked, find([melody for melody, error in zip(melodies, errors) if error is None]))
    return [error or next(found) for error in errors]

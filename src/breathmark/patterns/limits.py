"""How long a melody may be, to have each of its phrases compared with every other."""

from breathmark.errors import BreathmarkError
from breathmark.music.melody import Melody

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

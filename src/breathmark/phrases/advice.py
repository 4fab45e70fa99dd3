"""What is known of a melody's phrases from elsewhere than its model, such as from its phrased variants."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol

from breathmark.music.arrays import Floats
from breathmark.music.melody import Melody


class Advice(NamedTuple):
    log_odds: Floats  # to add to the model's, for each note
    teachers: Mapping[int, str]  # by note, the example that ends a phrase there


class Adviser(Protocol):
    """Its ``repr`` differs whenever its advice may, since that tells whether a stored result is up to date."""

    def advise(self, melodies: Sequence[Melody], chances: Floats) -> list[Advice]:
        """``chances`` are the model's, for all notes end to end."""

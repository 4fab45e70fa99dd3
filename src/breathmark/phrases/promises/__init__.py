"""What users are promised of any phrasing. Each promise only constrains the places, and the decoder keeps them all."""

from collections.abc import Sequence

from breathmark.phrases.places import Places
from breathmark.phrases.promises.alike import pool_alike
from breathmark.phrases.promises.returns import start_returns
from breathmark.phrases.promises.turns import close_turns
from breathmark.phrases.promises.voices import join_voices
from breathmark.phrases.promises.words import Words, keep_words_whole
from breathmark.repeats.themes import Repeats


def constrain(places: Places, repeats: Sequence[Repeats], *, as_published: bool, for_singers: bool) -> None:
    """A published model keeps its own answer, except where that could not be played, or sung by a choir."""
    words = Words(places)
    if not as_published:
        keep_words_whole(places, words)
        pool_alike(places)
    close_turns(places)
    if not as_published:
        start_returns(places, repeats, words)
    if for_singers or not as_published:
        join_voices(places)
        if places.in_words.any():  # a person has weighed the other verses already
            places.barred &= ~(places.in_words & (places.known & places.given)[places.led] & ~words.inside())

"""Taking evidence away from melodies, to train and score models on poorer input."""

import re
from collections.abc import Callable, Collection
from dataclasses import replace
from itertools import pairwise
from zlib import crc32

import numpy as np

from breathmark.errors import BreathmarkError
from breathmark.models.default.notes import gather_notes
from breathmark.models.default.performance import performed_timing
from breathmark.music.melody import Melody

_PLAYED_TICKS = 960  # a second is two quarters, as in a MIDI file with no tempo of its own


def without_rests(melody: Melody) -> Melody:
    """Each note lasts until the next onset."""
    gaps = [following - onset for onset, following in pairwise(melody.onset_ticks)]
    return replace(melody, duration_ticks=(*gaps, melody.duration_ticks[-1]), final_rest_ticks=0)


def without_metre(melody: Melody) -> Melody:
    nothing = (None,) * len(melody)
    return replace(melody, meter=nothing, position_ticks=nothing, bar=nothing)


def without_lyrics(melody: Melody) -> Melody:
    evidence = {name: values for name, values in melody.evidence.items() if name not in ("mid_word", "line_end")}
    return replace(melody, syllables=None, word_end=None, verses=(), evidence=evidence)


def without_typography(melody: Melody) -> Melody:
    """Lyrics in lower case, without punctuation."""
    if not melody.syllables:
        return melody
    plain = (text and (re.sub(r"[^\w ']", "", text.lower()) or "_") for text in melody.syllables)
    return replace(melody, syllables=tuple(plain))


def as_played(melody: Melody) -> Melody:
    """What MIDI played without a click would keep. The same melody is always played the same way."""
    random = np.random.default_rng(crc32(bytes(melody.pitch)))
    gaps, durations = np.ceil(np.array(performed_timing(gather_notes([melody]), random)) * _PLAYED_TICKS).astype(int)
    return replace(
        without_metre(melody),
        onset_ticks=tuple((np.cumsum(gaps) - gaps).tolist()),
        duration_ticks=tuple(durations.tolist()),
        ticks_per_quarter=_PLAYED_TICKS // 2,
        performed=True,
        spelling=None,
        keys=(),
        signs=(),
        fermatas=(),
        final_rest_ticks=0,
        evidence={},
    )


CONDITIONS: dict[str, Callable[[Melody], Melody]] = {
    "rests": without_rests,
    "metre": without_metre,
    "lyrics": without_lyrics,
    "typography": without_typography,
    "signs": lambda melody: replace(melody, signs=()),
    "fermatas": lambda melody: replace(melody, fermatas=()),
    "setting": lambda melody: replace(melody, evidence={}),
    "notation": as_played,
}


def hiding(melody: Melody, hidden: Collection[str]) -> Melody:
    if unknown := set(hidden) - CONDITIONS.keys():
        raise BreathmarkError(f"cannot hide {min(unknown)!r} (choose from: {', '.join(CONDITIONS)})")
    for name, condition in CONDITIONS.items():
        if name in hidden:
            melody = condition(melody)
    return melody

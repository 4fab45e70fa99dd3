"""Which voice of a choir a name stands for."""

import re
from functools import lru_cache

CHOIR = ("Soprano", "Alto", "Tenor", "Bass")
# The mean pitch of each lies within these bounds in all of Bach's chorales and the Open Hymnal.
MIDDLE_PITCHES = (65, 76), (60, 70), (49, 64), (40, 57)
_SPELLINGS = (
    "s sop sopr soprano sopranos soprani sopran sopraan sopranen cantus superius treble",
    "a alt alto altos alti alten altus contralto",
    "t ten tenor tenors tenore tenori tenoren ténor ténors",
    "b bas bass basses bassen basse basso bassi bassus",
)
_VOICES = {word: (voice,) for voice, words in zip(CHOIR, _SPELLINGS) for word in words.split()} | {
    **dict.fromkeys(("sa", "women"), CHOIR[:2]),
    **dict.fromkeys(("tb", "men"), CHOIR[2:]),
    **dict.fromkeys(("and", "und", "en", "et", "e", "y"), ()),
}


@lru_cache(maxsize=1024)
def choir_voices(name: str | None) -> tuple[str, ...]:
    """The voices in a name such as ``Alt``, ``S. A.`` or ``Tenor/Bass``; none if it says anything else."""
    words = re.findall(r"\w+", (name or "").casefold())
    if not all(word in _VOICES for word in words):
        return ()
    return tuple(voice for word in words for voice in _VOICES[word])

"""The words with which a score names its own parts, in the languages of its editions."""

import re
from functools import lru_cache

from breathmark.formats.labels import holds_label
from breathmark.music.score import HeadingKind

_LONGEST = 60
_NUMBER = r"(?:[0-9]{1,3}|[ivxl]{1,7})"
_ORDINAL = rf"{_NUMBER} (?:(?:st|nd|rd|th|e|a|te|re|me) )?"
_DANCE = r"(?:men[uo]ett?o?|minuett?o?|bourr[eé]e|gavotte|passepied)"
# The first that fits is taken. Each must open the text, so that "come il tema" names nothing.
_WORDS: dict[HeadingKind, str] = {
    "variation": rf"(?:{_ORDINAL})?var(?:iation|iazione|iatio|iatie|iaci[oó]n)?|double$",
    "theme": r"th?[eè]m[ae]",
    "trio": rf"trio|alternativo|{_DANCE} (?:ii|2|second[oa]?)|(?:2 ?[a-z]{{0,3}}|second) {_DANCE}",
    "minuet": rf"{_DANCE}|scherzo|tempo di {_DANCE}",
    "coda": r"coda|outro|postlude|nachspiel",
    "introduction": r"intro(?:duction|duzione)?|einleitung|vorspiel",
    "exposition": r"exposition",
    "development": r"development|durchf[uü]hrung",
    "recapitulation": r"recapitulation",
    "verse": rf"(?:{_NUMBER} )?(?:verse?|strophe|stanza)",
    "refrain": r"refrain|chorus|refrein|kehrreim",
    "episode": rf"(?:{_NUMBER} ?[a-z]{{0,3}} )?couplet|episode|bridge|minore|maggiore",
    "tempo": (
        r"(?:molto |poco |un poco |pi[uù] |meno )?(?:grave|largo|larghetto|lento|adagio|andante|andantino|moderato"
        r"|allegretto|allegro|vivace|presto|prestissimo|maestoso|langsam|schnell|lebhaft)|tempo (?:i|1|primo|1mo|imo)"
    ),
}
_REMARK = r" (?:tacet|in|im|nel|dans|au|with|mit|col|senza|ohne)\b"  # as in "Chorus tacet" or "theme in the bass"
_PATTERNS = {
    kind: re.compile(rf"(?:{words})\b" + f"(?!{_REMARK})" * (kind in ("theme", "refrain", "verse")))
    for kind, words in _WORDS.items()
}


@lru_cache(maxsize=4096)
def heading_named(text: str) -> HeadingKind | None:
    """What a text such as ``Var. 3`` or ``TRIO`` says that the music under it is; None for other words."""
    if len(text) > _LONGEST or holds_label(text):
        return None
    words = " ".join(re.findall(r"[^\W\d_]+|\d+", text.casefold()))
    return next((kind for kind, pattern in _PATTERNS.items() if pattern.match(words)), None)

"""Da capo, dal segno, fine and coda: the words that stand for them, and where each takes effect."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from breathmark.formats.labels import label_kind
from breathmark.music.melody import SignKind
from breathmark.music.score import Part, Time

# Unicode's glyphs, then SMuFL's.
_GLYPHS = {"𝄋": "segno", "𝄌": "coda", "𝄊": "da capo", "𝄉": "dal segno"}
_GLYPHS |= {"\ue047": "segno", "\ue048": "coda", "\ue046": "da capo", "\ue045": "dal segno"}
_GLYPHS |= {"\ue049": "coda", "\ue04a": "segno", "\ue04b": "segno"}
_SPELLED_OUT = str.maketrans({glyph: f" {word} " for glyph, word in _GLYPHS.items()})
_WORDS: dict[SignKind, re.Pattern[str]] = {
    "da_capo": re.compile(r"\bda ?capo|\bdc\b|\bd ?c ?al"),
    "dal_segno": re.compile(r"\bda[l ]l? ?(?:segno|signo)|\bds\b|\bd ?s ?al|^al segno$"),
    "to_coda": re.compile(r"^(?:to|al|alla|da|zur) ?(?:the )?coda(?: coda)?$"),
    "fine": re.compile(r"^(?:il )?(?:fine|fin|finis)$"),
    "segno": re.compile(r"^segno$"),
    "coda": re.compile(r"^coda(?: coda)?$"),
}
_DENIED = re.compile(r"\b(?:senza|sans|without|ohne|no) (?:da ?capo|d[cs]\b)")
_INITIALS = re.compile(r"\bd\.\s*(?=[cs](?:\b|al))")
_SYMBOL = re.compile(r"(segno|coda|daCapo|dalSegno)(?:Serpent[12]|Square|Japanese)?")
_LONGEST = 80


class Jump(NamedTuple):
    """A jump, or the goal of one, where it is written."""

    time: Time
    kind: SignKind
    trailing: bool  # it follows the music that ends at this time, and does not stand over what starts there


def symbol_words(name: str | None) -> str:
    """The words for the SMuFL symbol of this name, if it belongs to a jump."""
    match = _SYMBOL.fullmatch((name or "").strip())
    return match[1] if match else ""


@lru_cache(maxsize=4096)
def jump_named(text: str) -> SignKind | None:
    """What a direction such as ``D.C. al Fine``, ``To Coda`` or ``(Fine)`` asks for; None for other words."""
    if len(text) > _LONGEST or label_kind(text):
        return None
    words = " ".join(re.findall(r"[^\W_]+", _INITIALS.sub("d", text.translate(_SPELLED_OUT).lower())))
    if _DENIED.search(words):
        return None
    return next((kind for kind, pattern in _WORDS.items() if pattern.search(words)), None)


def _settled(jumps: Sequence[Jump], barlines: Sequence[Time]) -> set[tuple[Time, SignKind]]:
    def closing(jump: Jump) -> Time:
        index = (bisect_left if jump.trailing else bisect_right)(barlines, jump.time)
        return barlines[min(index, len(barlines) - 1)]

    segni, codas = ([jump for jump in jumps if jump.kind == kind] for kind in ("segno", "coda"))
    placed: set[tuple[Time, SignKind]] = {
        (closing(jump), jump.kind) for jump in jumps if jump.kind not in ("segno", "coda")
    }
    # Old books write the sign twice, and mean that the second leads back to the first.
    later = {closing(jump) for jump in segni if jump.time > segni[0].time}
    if len(later) == 1 and not any(kind == "dal_segno" for _, kind in placed):
        [time] = later
        placed = placed - {(time, "da_capo")} | {(time, "dal_segno")}
    placed |= {(j.time, "segno") for j in segni if j is segni[0] or (closing(j), "dal_segno") not in placed}

    # Likewise, the coda sign stands both where the music is left and where the coda begins.
    turn = max((time for time, kind in placed if kind in ("da_capo", "dal_segno")), default=0)
    early = [jump for jump in codas if jump.time < turn]
    if early and not any(kind == "to_coda" for _, kind in placed):
        placed.add((closing(early[0]._replace(trailing=True)), "to_coda"))
    return placed | {(jump.time, "coda") for jump in codas if jump.time >= turn}


def add_jumps(parts: Sequence[Part], jumps: Iterable[Jump]) -> None:
    """Put a score's jumps into the finished timeline of each part. One that leaves the music does so at a barline."""
    if parts and (ordered := sorted(set(jumps))):
        top = parts[0].timeline
        barlines = sorted({top.end, *(time for time, _ in top.barlines), *(sign[0] for sign in top.signs)})
        signs = [(time, kind, ()) for time, kind in sorted(_settled(ordered, barlines))]
        for part in parts:
            part.timeline.signs = sorted({*part.timeline.signs, *signs})

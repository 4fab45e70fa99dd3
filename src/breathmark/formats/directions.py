"""Words over the music: da capo, dal segno, fine and coda, with where each takes effect; and headings."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from breathmark.formats.headings import heading_named
from breathmark.formats.labels import holds_label
from breathmark.music.melody import SignKind
from breathmark.music.score import Heading, Part, Time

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


class Direction(NamedTuple):
    """Words where they are written. A sign that has none is given its kind as its words."""

    time: Time
    words: str
    trailing: bool = False  # it follows the music that ends at this time, and does not stand over what starts there
    is_mark: bool = False  # a rehearsal mark or the like, which is a heading whatever it says


class _Jump(NamedTuple):
    time: Time
    kind: SignKind
    trailing: bool


def symbol_words(name: str | None) -> str:
    """The words for the SMuFL symbol of this name, if it belongs to a jump."""
    match = _SYMBOL.fullmatch((name or "").strip())
    return match[1] if match else ""


@lru_cache(maxsize=4096)
def jump_named(text: str) -> SignKind | None:
    """What a direction such as ``D.C. al Fine``, ``To Coda`` or ``(Fine)`` asks for; None for other words."""
    if len(text) > _LONGEST or holds_label(text):
        return None
    words = " ".join(re.findall(r"[^\W_]+", _INITIALS.sub("d", text.translate(_SPELLED_OUT).lower())))
    if _DENIED.search(words):
        return None
    return next((kind for kind, pattern in _WORDS.items() if pattern.search(words)), None)


def is_direction(text: str) -> bool:
    """Whether words bear on the order of playing or on the form."""
    return bool(jump_named(text) or heading_named(text))


def headings_among(directions: Iterable[Direction]) -> list[Heading]:
    """Several staves may have the same one. "Menuetto da capo" is none."""
    headings = set()
    for time, words, _, is_mark in directions:
        text = " ".join(words.split())[:_LONGEST]
        kind = heading_named(text) or ("mark" if is_mark and text and not holds_label(text) else None)
        if kind and (is_mark or not jump_named(text)):
            headings.add(Heading(time, kind, text))
    return sorted(headings)


def _settled(jumps: Sequence[_Jump], barlines: Sequence[Time]) -> set[tuple[Time, SignKind]]:
    def closing(jump: _Jump) -> Time:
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


def add_directions(parts: Sequence[Part], directions: Sequence[Direction]) -> None:
    """Put them into the finished timeline of each part. A jump that leaves the music does so at a barline."""
    if not parts or not directions:
        return
    headings = headings_among(directions)
    for part in parts:
        part.timeline.headings = headings
    jumps = {
        _Jump(each.time, kind, each.trailing)
        for each in directions
        if (kind := jump_named(each.words)) and not (each.is_mark and kind == "coda")
    }
    if ordered := sorted(jumps):
        top = parts[0].timeline
        barlines = sorted({top.end, *(time for time, _ in top.barlines), *(sign[0] for sign in top.signs)})
        signs = [(time, kind, ()) for time, kind in sorted(_settled(ordered, barlines))]
        for part in parts:
            part.timeline.signs = sorted({*part.timeline.signs, *signs})

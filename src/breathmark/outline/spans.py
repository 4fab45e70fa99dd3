"""From nested parts to the flat list that a user gets."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from breathmark.harmony import Harmony
from breathmark.music.score import QUARTER
from breathmark.outline.letters import with_letters
from breathmark.outline.piece import Piece
from breathmark.outline.plan import Part
from breathmark.outline.result import THEMES, Span

_NUMBERED = "variation", "verse"
_KEY_BARS = 4
_ROMAN = {"i": 1, "v": 5, "x": 10, "l": 50}


def keys_of_bars(piece: Piece, harmony: Harmony) -> list[str]:
    changes = [float(key.onset * QUARTER) for key in harmony.keys]
    middles = piece.grid.starts + piece.grid.lengths / 2
    return [harmony.keys[max(bisect_right(changes, time) - 1, 0)].key for time in middles.tolist()]


def keys_over(bars: Sequence[str]) -> dict[str, Any]:
    """The fields of a `Span` whose bars are in these keys."""
    first, last = (Counter(own).most_common(1)[0][0] for own in (bars[:_KEY_BARS], bars[-_KEY_BARS:][::-1]))
    return {"key": first, "last_key": last}


def _number_in(heading: str) -> int | None:
    """Such as that of ``Var. 3`` or ``VAR XII``."""
    if not (match := re.search(r"(?<![0-9])[0-9]{1,3}(?![0-9])|(?<![a-z])[ivxl]+\b", heading.lower())):
        return None
    if match[0].isdecimal():
        return int(match[0])
    values = [_ROMAN[letter] for letter in match[0]]
    return sum(-value if value < following else value for value, following in zip(values, [*values[1:], 0]))


def _spans(piece: Piece, keys: Sequence[str], level: Sequence[tuple[Part, float]], depth: int) -> Iterator[Span]:
    """Each part comes with the chance of the one that holds it. Letters start again at each depth."""
    grid, counts, below = piece.grid, Counter[str | None](), []
    lettered = with_letters(piece, [part for part, _ in level])
    totals = Counter(part.name for part in lettered)
    for part, (_, held) in zip(lettered, level):
        chance = part.chance * (1 if part.name in THEMES else held)
        headings = grid.headings.get(part.first, ()) if depth == 1 else ()
        heading = next((heading for heading in headings if heading.kind != "tempo"), None)
        if part.name == "variation" and heading and heading.kind == part.name:
            counts[part.name] = (_number_in(heading.text) or counts[part.name] + 1) - 1
        yield Span(
            name=part.name,
            letter=part.letter if depth == 1 else part.letter.lower(),
            depth=depth,
            first_bar=grid.number(part.first),
            last_bar=grid.number(part.stop - 1),
            onset=grid.onset(part.first),
            end=grid.onset(part.stop),
            confidence=round(chance, 3),
            number=counts[part.name] + 1 if part.name in _NUMBERED and totals[part.name] > 1 else None,
            verses=part.verses,
            **keys_over(keys[part.first : part.stop]),
            heading=heading.text if heading else None,
            evidence=part.evidence,
        )
        counts[part.name] += part.verses or 1
        below += [(inner, chance) for inner in part.parts]
    yield from _spans(piece, keys, below, depth + 1) if below else ()


def spans_of(piece: Piece, harmony: Harmony, parts: Sequence[Part], chance: float) -> tuple[Span, ...]:
    spans = _spans(piece, keys_of_bars(piece, harmony), [(part, chance) for part in parts], 1)
    return tuple(sorted(spans, key=lambda span: (span.onset, span.depth)))

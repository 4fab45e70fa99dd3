"""Setting words under notes."""

import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from html import escape
from itertools import zip_longest

from breathmark.errors import printable
from breathmark.reporting.engraving.staves import Sung
from breathmark.reporting.engraving.strip import Mark, Span, Strip, Words

SIZE = 378
FONT = "'Times New Roman',Times,'Liberation Serif',serif"
_LONGEST_SYLLABLE = 40
# The widths of Times, in which Verovio spaces the words, as shares of the size. Other letters have half.
_LETTERS_BY_WIDTH = {0.28: "ijlt", 0.33: "frI", 0.39: "sJ", 0.44: "acez", 0.56: "FPS", 0.61: "ELTZ", 0.67: "BCR"}
_LETTERS_BY_WIDTH |= {0.72: "wADGHKNOQUVXY", 0.78: "m", 0.89: "M", 0.94: "W"}
_WIDTHS = {letter: width for width, letters in _LETTERS_BY_WIDTH.items() for letter in letters}


def xml_text(text: str) -> str:
    """A user's text as it may stand in HTML or XML."""
    return escape(printable(text))


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_SYLLABLE else text[:_LONGEST_SYLLABLE] + "…"


@lru_cache(maxsize=8192)
def stand_in(text: str) -> str:
    """Plain letters about as wide as the text."""

    def letter(character: str) -> str:
        if unicodedata.combining(character):
            return ""
        if character.isascii():
            return character if character.isalnum() else "i" if character in " .,:;!'-()’‘" else "o"
        return "W" if unicodedata.east_asian_width(character) in "WF" else "H" if character.isupper() else "o"

    return "".join(map(letter, unicodedata.normalize("NFD", _shortened(text))))


@lru_cache(maxsize=8192)
def text_width(text: str, size: int = SIZE) -> int:
    return round(size * sum(_WIDTHS.get(letter, 0.5) for letter in stand_in(text)))


def add_verse(
    strip: Strip, verse: Sequence[Sung], lefts: Sequence[int], baseline: int, number: int, staff: int, numbered: bool
) -> None:
    """Syllables that start at ``lefts``, with hyphens within words and lines under their held ends."""
    strip.words.append(words := Words(number if numbered else 0, staff, baseline, []))
    strip.bottom = max(strip.bottom, baseline + SIZE // 3)
    for (ink, text, word_end, held_ink), left, after, next_left in zip_longest(verse, lefts, verse[1:], lefts[1:]):
        place, right = strip.inks[ink], left + text_width(text)
        home, anchor = strip.slices[place.first], place.anchor
        # Whatever font the reader has, the syllable fills just the room that was kept for it.
        fit = f'textLength="{right - left}" lengthAdjust="spacingAndGlyphs"'
        svg = f'<text x="{left - anchor}" y="{baseline}" {fit}>{xml_text(_shortened(text))}</text>'
        home.marks.append(Mark(anchor, svg, ink))
        words.syllables.append((place.first, anchor, right - anchor))
        if not word_end:
            room = min(next_left - right, 4 * SIZE) if after else SIZE
            width = max(min(room - 40, 100), 50)
            middle = right + max(room, width) // 2
            # Anchored between the two notes, a hyphen stays centred when the line is stretched.
            anchor = min(middle, (anchor + strip.inks[after.ink].left) // 2) if after else anchor
            hyphen = f'<path d="M{middle - anchor - width // 2} {baseline - 95}h{width}" stroke-width="22"/>'
            home.marks.append(Mark(anchor, hyphen))
            right = middle + width // 2
        else:
            held = strip.inks[held_ink]
            end = min(held.right, next_left - SIZE // 2) if after else held.right
            if held.last > place.first and end > right + SIZE // 2:
                line = f'<path d="M{right + 20} {baseline}H{end}" stroke-width="14"/>'
                strip.spans.append(Span(place.first, held.last, line))
        home.left, home.right = min(home.left, left - 40), max(home.right, right + 40)

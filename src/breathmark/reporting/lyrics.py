"""Setting words under notes."""

import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache
from html import escape

from breathmark.errors import printable
from breathmark.music.melody import Melody
from breathmark.reporting.strip import Mark, Span, Strip

SIZE = 378
FONT = "'Times New Roman',Times,'Liberation Serif',serif"
_LONGEST_SYLLABLE = 40
_LONGEST_MELISMA = 24
# The widths of Times, in which Verovio spaces the words, as shares of the size. Other letters have half.
_LETTERS_BY_WIDTH = {0.28: "ijlt", 0.33: "frI", 0.39: "sJ", 0.44: "acez", 0.56: "FPS", 0.61: "ELTZ", 0.67: "BCR"}
_LETTERS_BY_WIDTH |= {0.72: "wADGHKNOQUVXY", 0.78: "m", 0.89: "M", 0.94: "W"}
_WIDTHS = {letter: width for width, letters in _LETTERS_BY_WIDTH.items() for letter in letters}


def xml_text(text: str) -> str:
    """A user's text as it may stand in HTML or XML."""
    return escape(printable(text))


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_SYLLABLE else text[:_LONGEST_SYLLABLE] + "…"


@lru_cache(maxsize=4096)
def stand_in(text: str) -> str:
    """Plain letters about as wide as the text."""

    def letter(character: str) -> str:
        if unicodedata.combining(character):
            return ""
        if character.isascii():
            return character if character.isalnum() else "i" if character in " .,:;!'-()’‘" else "o"
        return "W" if unicodedata.east_asian_width(character) in "WF" else "H" if character.isupper() else "o"

    return "".join(map(letter, unicodedata.normalize("NFD", _shortened(text))))


def text_width(text: str, size: int = SIZE) -> int:
    return round(size * sum(_WIDTHS.get(letter, 0.5) for letter in stand_in(text)))


def _melisma(melody: Melody, first: int, following: int) -> int:
    """The last note that a syllable is held over."""
    last = first
    ends = melody.phrase_ends or ()
    while last + 1 < following and last not in ends:
        if melody.onset_ticks[last] + melody.duration_ticks[last] < melody.onset_ticks[last + 1]:
            break
        last += 1
    return last if following - first <= _LONGEST_MELISMA else first


def _syllables(melody: Melody) -> Iterator[tuple[int, str, int]]:
    """Each sung note, its text, and the next sung note."""
    sung = [(note, text) for note, text in enumerate(melody.syllables or ()) if text]
    for (note, text), following in zip(sung, [*(note for note, _ in sung[1:]), len(melody)]):
        yield note, text, following


def add_lyrics(strip: Strip, melody: Melody, lefts: Sequence[int], baseline: int) -> None:
    """Syllables that start at ``lefts``, with hyphens within words and lines under their held ends."""
    for note, text, following in _syllables(melody):
        place, left = strip.notes[note], lefts[note]
        right = left + text_width(text)
        home = strip.slices[place.first]
        words = xml_text(_shortened(text))
        anchor = home.marks[0].x
        # Whatever font the reader has, the syllable fills just the room that was kept for it.
        fit = f'textLength="{right - left}" lengthAdjust="spacingAndGlyphs"'
        home.marks.append(Mark(anchor, f'<text x="{left - anchor}" y="{baseline}" {fit}>{words}</text>', note))
        if melody.word_end and not melody.word_end[note]:
            room = min(lefts[following] - right, 4 * SIZE) if following < len(melody) else SIZE
            width = max(min(room - 40, 100), 50)
            middle = right + max(room, width) // 2
            # Anchored between the two notes, a hyphen stays centred when the line is stretched.
            anchor = min(middle, (anchor + strip.notes[following].left) // 2) if following < len(melody) else anchor
            hyphen = f'<path d="M{middle - anchor - width // 2} {baseline - 95}h{width}" stroke-width="22"/>'
            home.marks.append(Mark(anchor, hyphen))
            right = middle + width // 2
        else:
            held = strip.notes[_melisma(melody, note, following)]
            end = min(held.right, lefts[following] - SIZE // 2) if following < len(melody) else held.right
            if held.last > place.first and end > right + SIZE // 2:
                line = f'<path d="M{right + 20} {baseline}H{end}" stroke-width="14"/>'
                strip.spans.append(Span(place.first, held.last, line))
        home.left, home.right = min(home.left, left - 40), max(home.right, right + 40)
        strip.bottom = max(strip.bottom, baseline + SIZE // 3)

"""Sheets as one SVG figure, with a line for each phrase."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from textwrap import shorten
from typing import NamedTuple

from breathmark.display import counted
from breathmark.music.letters import written
from breathmark.music.melody import Melody
from breathmark.music.rebuilding import score_of
from breathmark.music.score import Score
from breathmark.patterns.form import Form
from breathmark.phrases.segmentation import Segmentation
from breathmark.repeats.themes import Repeats
from breathmark.reporting.engraving import lyrics
from breathmark.reporting.engraving.drawing import draw_line, places_in
from breathmark.reporting.engraving.lyrics import text_width, xml_text
from breathmark.reporting.engraving.shapes import definitions, glyphs_in
from breathmark.reporting.engraving.strip import NotePlace, Strip
from breathmark.reporting.packing import part_name
from breathmark.reporting.sheet import DOUBTFUL, Phrasing, Sheet, colours_of, sheets_of, too_long

MOST_MELODIES = 100
_IN_A_NOTEBOOK = 10
_UNITS_A_MILLIMETRE = 110  # a staff 6.5 mm high
_WIDTH = 170 * _UNITS_A_MILLIMETRE
_MARGIN = 200
_TAG_ROOM = 700  # above a line, for its bracket and letter
_TITLE_SIZE, _SMALL_SIZE = 460, 270


class Drawn(NamedTuple):
    phrasing: Phrasing
    strip: Strip
    notes: list[NotePlace]

    @property
    def melody(self) -> Melody:
        return self.phrasing.melody


def drawn_sheets(sheets: Sequence[Sheet], scores: Sequence[Score]) -> list[Drawn]:
    """Each melody with one verse, in the bars of its score."""
    strips = (draw_line(sheet.melody, score, verses=False) for sheet, score in zip(sheets, scores, strict=True))
    return [Drawn(sheet.phrasings[0], strip, places_in(strip, sheet.melody)) for sheet, strip in zip(sheets, strips)]


class _Line(NamedTuple):
    phrase: int
    first: int  # slices
    stop: int


def _width(strip: Strip, first: int, stop: int) -> int:
    return strip.heads[strip.slices[first].head].width + strip.slices[stop - 1].right - strip.slices[first].left


def line_breaks(strip: Strip, first: int, stop: int, width: int) -> list[int]:
    """Where to cut a phrase that is too long: into few and even lines, at barlines if possible.

    The page must do this again after each correction, so layout.js has a twin, which a test keeps in step.
    """
    best = {first: (0.0, first)}
    for end in range(first + 1, stop + 1):
        choices: list[tuple[float, int]] = []
        for start in range(end - 1, first - 1, -1):
            slack = 1 - _width(strip, start, end) / width
            if slack < 0 and choices:
                break
            choices.append((best[start][0] + 4 + 6 * slack**2 + (start > first) * strip.slices[start].cost, start))
        best[end] = min(choices)
    cuts = [stop]
    while cuts[-1] > first:
        cuts.append(best[cuts[-1]][1])
    return cuts[::-1]


def _lines(sheet: Drawn) -> Iterator[_Line]:
    strip = sheet.strip
    starts = [*(sheet.notes[first].opening for first, _ in sheet.melody.spans), len(strip.slices)]
    for phrase, (first, stop) in enumerate(pairwise(starts)):
        yield from (_Line(phrase, *cut) for cut in pairwise(line_breaks(strip, first, stop, _WIDTH)))


def _bracket(phrasing: Phrasing, phrase: int, left: float, right: float, y: int, opens: bool, closes: bool) -> str:
    last = phrasing.melody.spans[phrase][1]
    doubtful = phrasing.found is not None and phrasing.found.probability[last] < DOUBTFUL[1]
    start = f"M{left:.0f} {y + 180}V{y}" if opens else f"M{left:.0f} {y}"
    svg = (
        f'<path d="{start}H{right:.0f}{"v180" * closes}" fill="none" stroke="{colours_of(phrasing.letters)[phrase]}"'
        ' stroke-width="45"/>'
    )
    if opens:
        letter = xml_text(written(phrasing.letters[phrase]).replace("'", "′"))
        svg += f'<text x="{left:.0f}" y="{y - 110}" font-weight="bold">{letter}</text>'
    if closes and doubtful:
        beyond_letter = left + opens * (text_width(phrasing.letters[phrase]) + lyrics.SIZE)
        svg += f'<text x="{max(right, beyond_letter):.0f}" y="{y - 110}" text-anchor="end">?</text>'
    return svg


def _line(sheet: Drawn, line: _Line, target: float) -> tuple[str, int]:
    """A line's SVG, and how far it reaches above the staff."""
    strip, slices = sheet.strip, sheet.strip.slices[line.first : line.stop]
    head, left, right = strip.heads[slices[0].head], slices[0].left, slices[-1].right
    stretch = 1 if strip.roll else max((target - head.width) / (right - left), 1)
    stretch = stretch if stretch <= 1.8 else 1.3

    def x(place: float) -> float:
        return head.width + (place - left) * stretch

    rules = "".join(f"M0 {y}H{x(right):.0f}" for y in strip.rules)
    parts = [f'<path d="{rules}" stroke-width="13" opacity="{0.4 if strip.roll else 1}"/>', head.svg]
    parts += [f'<g transform="translate({x(m.x):.0f})">{m.svg}</g>' for piece in slices for m in piece.marks]
    if spans := "".join(span.svg for span in strip.spans if span.first < line.stop and span.last >= line.first):
        parts.append(
            f'<svg x="{head.width}" y="-9000" width="{x(right) - head.width:.0f}" height="18000"'
            f' viewBox="{left} -9000 {right - left} 18000" preserveAspectRatio="none">{spans}</svg>'
        )
    top = min(-300, *(piece.top for piece in slices))
    if sheet.melody.phrase_ends:
        first, last = (sheet.notes[note] for note in sheet.melody.spans[line.phrase])
        if first.first < line.stop and last.last >= line.first:
            opens, closes = first.first >= line.first, last.last < line.stop
            ends = x(first.left if opens else left), x(last.right if closes else right)
            parts.append(_bracket(sheet.phrasing, line.phrase, *ends, top - 200, opens, closes))
    return "".join(parts), _TAG_ROOM - top


def figure_of(sheets: Sequence[Drawn], footnote: str = "") -> str:
    """One melody has no title, as a paper gives its own caption."""
    parts, widths, y = [], [], 0

    def write(text: str, size: int, space_above: int) -> None:
        nonlocal y
        y += space_above + size
        text = shorten(text, 80, placeholder=" …") if " " in text else text[:80]
        parts.append(f'<text y="{y}" font-size="{size}">{xml_text(text)}</text>')
        widths.append(text_width(text, size))

    for sheet in sheets:
        melody = sheet.melody
        if len(sheets) > 1:
            write(", ".join(filter(None, (melody.title or melody.id, part_name(melody)))), _TITLE_SIZE, 700 if y else 0)
        lines = list(_lines(sheet))
        widest = max(_width(sheet.strip, line.first, line.stop) for line in lines)
        widths.append(max(min(round(widest * 1.2), _WIDTH), widest))
        for line in lines:
            svg, above = _line(sheet, line, widths[-1])
            parts.append(f'<g transform="translate(0 {y + above})">{svg}</g>')
            y += above + sheet.strip.bottom + 150
        if melody.phrase_ends:
            write(sheet.phrasing.credit, _SMALL_SIZE, 100)
    if footnote:
        write(footnote, _TITLE_SIZE, 500)
    width, height = max(widths) + 2 * _MARGIN, y + 2 * _MARGIN
    # Some drawing programs still need xlink.
    body = "".join(parts).replace("<use href=", "<use xlink:href=")
    return (
        '<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink"'
        f' width="{width / _UNITS_A_MILLIMETRE:.1f}mm" height="{height / _UNITS_A_MILLIMETRE:.1f}mm"'
        f' viewBox="{-_MARGIN} {-_MARGIN} {width} {height}">'
        f"<title>{xml_text(sheets[0].melody.title or sheets[0].melody.id)}</title>"
        f"<defs>{definitions(glyphs_in(''.join(parts)))}</defs>"
        f'<rect x="{-_MARGIN}" y="{-_MARGIN}" width="{width}" height="{height}" fill="white"/>'
        f'<g stroke="black" stroke-width="0" font-family="{lyrics.FONT}" font-size="{lyrics.SIZE}">{body}</g></svg>\n'
    )


def notebook_figure(results: Sequence[object]) -> str | None:
    """The first results as music; None for those that are not melodies, which then show as text."""
    opinions = []
    for result in results[:_IN_A_NOTEBOOK]:
        melody = result.melody if isinstance(result, Segmentation | Form) else result
        if not isinstance(melody, Melody) or too_long(melody):
            return None
        opinions.append([Phrasing(melody, result if isinstance(result, Segmentation) else None)])
    melodies = [phrasing.melody for (phrasing,) in opinions]
    repeats, scores = list(map(Repeats, melodies)), [score_of([melody]) for melody in melodies]
    more = len(results) - len(opinions)
    footnote = f"… and {counted(more, 'more melody', 'more melodies')}" if more else ""
    sheets = sheets_of(opinions, repeats, [None] * len(opinions))
    return figure_of(drawn_sheets(sheets, scores), footnote) if opinions else None

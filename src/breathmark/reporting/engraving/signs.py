"""What is drawn above a finished strip: breath marks, jumps and numbered endings."""

from collections.abc import Sequence
from itertools import groupby

from breathmark.reporting.engraving.notation import Notation
from breathmark.reporting.engraving.strip import SPACE, Mark, Span, Strip

_JUMP_WORDS = {
    "segno": "Segno",
    "coda": "Coda",
    "to_coda": "To Coda",
    "fine": "Fine",
    "da_capo": "D.C.",
    "dal_segno": "D.S.",
}


def _add_breaths(strip: Strip, notation: Notation) -> None:
    breaths = set(notation.music.breaths)
    for staff, top in zip(notation.music.staves, strip.rules[::5] if breaths else ()):
        for ink in (strip.inks[c.inks[0]] for voice in staff.voices for c in voice.chords if c.inks[0] in breaths):
            strip.slices[ink.last].marks.append(
                Mark(ink.right, f'<text x="60" y="{top - 130}" font-size="700">,</text>')
            )


def _add_jumps(strip: Strip, notation: Notation, firsts: Sequence[int]) -> None:
    """In words, above the barline: a place to go to after it, and an order to go before it."""
    for kinds, following in zip([notation.opening_signs, *(measure.signs for measure in notation.measures)], firsts):
        for kind in sorted(kinds & _JUMP_WORDS.keys()):
            opens = kind in ("segno", "coda")
            if 0 <= following - (not opens) < len(strip.slices):
                home = strip.slices[following - (not opens)]
                y = min(home.top, -2 * SPACE)
                style = f'font-size="330" font-style="italic" text-anchor="{"start" if opens else "end"}"'
                words = f'<text y="{y}" {style}>{_JUMP_WORDS[kind]}</text>'
                home.marks.append(Mark(home.left if opens else home.right, words))
                home.top = y - 2 * SPACE


def _add_endings(strip: Strip, notation: Notation, firsts: Sequence[int]) -> None:
    closed_bars = 1
    for passes, run in groupby(enumerate(notation.measures), lambda item: item[1].ending):
        measures = list(run)
        if passes is None:
            continue
        closed = "repeat_end" in measures[-1][1].signs
        # Some files never close the last ending, so its bracket is no longer than the one before.
        closed_bars = len(measures) if closed else closed_bars
        measures = measures[:closed_bars]
        first, stop = firsts[measures[0][0]], firsts[measures[-1][0] + 1]
        slices = strip.slices[first:stop]
        left, right = slices[0].left + 70, slices[-1].right - 70
        y = min(-2 * SPACE, *(piece.top for piece in slices)) - 2 * SPACE
        hook = f"v{2 * SPACE}" if closed else ""
        line = f'<path d="M{left} {y + 2 * SPACE}V{y}H{right}{hook}" fill="none" stroke-width="18"/>'
        strip.spans.append(Span(first, stop - 1, line))
        label = ", ".join(f"{number}." for number in passes[:8])
        slices[0].marks.append(Mark(left, f'<text x="80" y="{y + 310}" font-size="320">{label}</text>'))
        for piece in slices:
            piece.top = y - SPACE // 3


def add_signs(strip: Strip, notation: Notation, firsts: Sequence[int]) -> None:
    """``firsts`` has each measure's first slice."""
    _add_breaths(strip, notation)
    _add_jumps(strip, notation, [*firsts, len(strip.slices)])
    _add_endings(strip, notation, [*firsts, len(strip.slices)])

"""Lyrics, from lyric events or from the text events of a karaoke file."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from breathmark.errors import ReadError
from breathmark.formats.midi.events import CUE, LYRIC, TEXT
from breathmark.formats.midi.tracks import Meta
from breathmark.formats.text import decode
from breathmark.music.arrays import Integers

_LINE_BREAKS = "\r\n/\\<"
_BREAKS = f"{_LINE_BREAKS} \t\u3000"
_NEAR = 0.2  # quarter notes
_NEARLY_AS_GOOD = 0.75
_JAPANESE = re.compile(rb"\{@JP\}|\$Lyrc:.*:JP", re.IGNORECASE)
# In the events of one track, parted by NUL: the tags of the standard for lyrics, RP-026, and chords for a keyboard.
_UNSUNG = re.compile(r"(?<!\\)\{[@#][^}]*\}?|(?<![^\0])%[A-G][^\0]*")
_RUBY = re.compile(r"(?<!\\)\[[^\]]*\]")
# Its escapes. Without a tag, one counts only at an event's end: karaoke also opens a verse with a backslash.
_ESCAPE = re.compile(r"\\([rnt\\{}\[\]])")
_CLOSING_ESCAPE = re.compile(r"\\([rn])(?=(?:\\[rn]| )*(?:\0|$))")
_ESCAPED = {"r": "\r", "n": "\n", "t": " "}
_XF_SPACES = str.maketrans("^>%", "   ")


class Syllable(NamedTuple):
    tick: int
    text: str
    word_end: bool
    line_end: bool


def is_karaoke(name: str, tracks: Sequence[Meta]) -> bool:
    tagged = any(data.startswith(b"@K") for track in tracks for _, data in track[TEXT])
    return tagged or name.lower().endswith(".kar")


def stated_encoding(tracks: Sequence[Meta]) -> str | None:
    texts = (data for track in tracks for _, data in track[LYRIC][:8] + track[CUE][:8])
    return "cp932" if any(map(_JAPANESE.search, texts)) else None


def decode_all(texts: Sequence[bytes], encoding: str | None, usual: str | None = None) -> list[str]:
    """Texts are decoded together, since one syllable says little about its encoding."""
    if not any(texts):
        return [""] * len(texts)
    # The separator goes first, so that no text is taken for a byte order mark.
    joined = b"\0" + b"\0".join(text.replace(b"\0", b"") for text in texts)
    decoded = decode(joined, encoding, usual or "windows-1252").text.split("\0")[1:]
    if len(decoded) != len(texts):
        raise ReadError(f"the text is not in the encoding {encoding or 'UTF-8'}")
    return [text.lstrip("\ufeff") for text in decoded]


def _without_controls(texts: list[str]) -> list[str]:
    def blank(match: re.Match[str]) -> str:
        return "\0" * match[0].count("\0")

    joined = "\0".join(texts)
    tagged = "{@" in joined or "{#" in joined
    joined = _UNSUNG.sub(blank, _RUBY.sub(blank, joined) if tagged else joined)
    joined = (_ESCAPE if tagged else _CLOSING_ESCAPE).sub(lambda match: _ESCAPED.get(match[1], match[1]), joined)
    return joined.translate(_XF_SPACES).split("\0")


def _syllables(events: Sequence[tuple[int, bytes]], encoding: str | None, usual: str | None) -> list[Syllable]:
    """Words are parted by spaces where a file has them; otherwise a hyphen joins two syllables."""
    if not events:
        return []
    texts = _without_controls(decode_all([data for _, data in events], encoding, usual))
    spaced = any(text.strip() and text != text.strip(" ") for text in texts)
    sung: list[tuple[int, str]] = []
    gaps = [""]  # what stands before, between and after the syllables
    for (tick, _), text in zip(events, texts):
        if bare := text.strip(f"{_BREAKS}-_").strip():
            before, _, after = text.partition(bare)
            gaps[-1] += before
            gaps.append(after)
            sung.append((tick, bare))
        else:
            gaps[-1] += text.replace("-", "") if text.strip(_BREAKS) != text else text
    gaps[-1] += " "
    line_ends = [any(sign in gap for sign in _LINE_BREAKS) for gap in gaps[1:]]
    # Some programs end every syllable or word with a return.
    lined = 2 * sum(line_ends[:-1]) < len(sung)
    return [
        Syllable(tick, text, "-" not in gap and (bool(gap.strip("_")) or not spaced), lined and line_end)
        for (tick, text), gap, line_end in zip(sung, gaps[1:], line_ends)
    ]


def _sung_texts(track: Meta) -> list[tuple[int, bytes]]:
    """A karaoke track's text events, less its tags and the remarks that stand before its first line."""
    texts = [(tick, data) for tick, data in track[TEXT] if not data.startswith((b"@", b"breathmark "))]
    first = next((index for index, (_, data) in enumerate(texts) if data.startswith((b"/", b"\\"))), 0)
    return texts if any(tick for tick, _ in texts[:first]) else texts[first:]


def read_words(tracks: Sequence[Meta], karaoke: bool, encoding: str | None) -> dict[int, list[Syllable]]:
    """The syllables in each track that has any. A karaoke file may hold its words in both kinds of event."""
    usual = stated_encoding(tracks)
    words = {index: _syllables(track[LYRIC], encoding, usual) for index, track in enumerate(tracks)}
    if karaoke:
        texts = [_sung_texts(track) for track in tracks]
        index = max(range(len(tracks)), key=lambda index: len({tick for tick, _ in texts[index]}))
        if len({tick for tick, _ in texts[index]}) > max(1, *map(len, words.values())):
            words = {index: _syllables(texts[index], encoding, usual)}
    return {index: syllables for index, syllables in words.items() if syllables}


def _nearest(ticks: Integers, onsets: Integers, quarter: int) -> Integers:
    """The note that starts with each syllable, or -1."""
    later = np.minimum(onsets.searchsorted(ticks), len(onsets) - 1)
    note = later - ((later > 0) & (ticks - onsets[later - 1] < onsets[later] - ticks))
    return np.where(np.abs(onsets[note] - ticks) <= _NEAR * quarter, note, -1)


def _by_note(syllables: Sequence[Syllable], notes: Integers) -> dict[int, Syllable]:
    sung: dict[int, Syllable] = {}
    last = -1
    for syllable, note in zip(syllables, notes.tolist()):
        if note in sung:
            sung[note] = syllable._replace(text=sung[note].text + " " * sung[note].word_end + syllable.text)
        elif note >= 0:
            sung[last := note] = syllable
        elif syllable.line_end and sung:
            sung[last] = sung[last]._replace(line_end=True)
    return sung


def give_words(
    words: dict[int, list[Syllable]], lines: dict[int, tuple[int, Integers]], quarter: int
) -> dict[int, dict[int, Syllable]]:
    """By line and note, what is sung. Each line is a track and its onsets.

    Words belong to the notes of their own track; failing that, to the lines whose notes they fit best.
    """
    given: dict[int, dict[int, Syllable]] = {}
    for track, syllables in words.items():
        ticks = np.array([syllable.tick for syllable in syllables])
        count = len(set(ticks.tolist()))
        own = [line for line in lines if lines[line][0] == track]
        for singers in own, [line for line in lines if line not in given]:
            fits = {line: _nearest(ticks, lines[line][1], quarter) for line in singers}
            sung = {line: len(set(notes.tolist()) - {-1}) for line, notes in fits.items()}
            # A missed syllable counts for more than a note without one, which may be part of a melisma.
            scores = {line: (hits / count) ** 2 * (hits / len(lines[line][1])) ** 0.5 for line, hits in sung.items()}
            if any(2 * hits > count for hits in sung.values()):
                best = max(scores.values())
                given |= {
                    line: _by_note(syllables, fits[line]) for line in fits if scores[line] >= _NEARLY_AS_GOOD * best
                }
                break
    return given

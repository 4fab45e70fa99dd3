"""Lyrics, from lyric events or from the text events of a karaoke file."""

from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

from breathmark.errors import ReadError
from breathmark.formats.midi.events import LYRIC, TEXT
from breathmark.formats.midi.tracks import Track
from breathmark.formats.text import decode
from breathmark.music import score

_BREAKS = " \t\r\n/\\\u3000"
_NEAR = 0.2  # quarter notes


class Syllable(NamedTuple):
    tick: int
    text: str
    word_end: bool

    @property
    def sung(self) -> score.Syllable:
        return score.Syllable(self.text, self.word_end)


def is_karaoke(name: str, tracks: Sequence[Track]) -> bool:
    tagged = any(data.startswith(b"@K") for track in tracks for _, data in track.meta[TEXT])
    return tagged or name.lower().endswith(".kar")


def decode_all(texts: Sequence[bytes], encoding: str | None) -> list[str]:
    """Texts are decoded together, since one syllable says little about its encoding."""
    if not any(texts):
        return [""] * len(texts)
    # The separator goes first, so that no text is taken for a byte order mark.
    decoded = decode(b"\0" + b"\0".join(text.replace(b"\0", b"") for text in texts), encoding).text.split("\0")[1:]
    if len(decoded) != len(texts):
        raise ReadError(f"the text is not in the encoding {encoding or 'UTF-8'}")
    return [text.lstrip("\ufeff") for text in decoded]


def _syllables(events: Sequence[tuple[int, bytes]], encoding: str | None) -> list[Syllable]:
    """Words are parted by spaces where a file has them; otherwise a hyphen joins two syllables."""
    texts = decode_all([data for _, data in events], encoding)
    spaced = any(text.strip() and text != text.strip(" ") for text in texts)
    syllables = []
    for (tick, _), text, following in zip(events, texts, [*texts[1:], " "]):
        bare = text.strip(_BREAKS)
        joined = bare.endswith("-") or following.startswith("-")
        parted = text != text.rstrip(_BREAKS) or following != following.lstrip(_BREAKS)
        if sung := bare.strip("-_").strip():
            syllables.append(Syllable(tick, sung, not joined and (parted or not spaced)))
    return syllables


def _sung_texts(track: Track) -> list[tuple[int, bytes]]:
    """A karaoke track's text events, less its tags and the remarks that stand before its first line."""
    texts = [(tick, data) for tick, data in track.meta[TEXT] if not data.startswith((b"@", b"breathmark "))]
    first = next((index for index, (_, data) in enumerate(texts) if data.startswith((b"/", b"\\"))), 0)
    return texts if any(tick for tick, _ in texts[:first]) else texts[first:]


def read_words(tracks: Sequence[Track], karaoke: bool, encoding: str | None) -> dict[int, list[Syllable]]:
    """The syllables in each track that has any. A karaoke file may hold its words in both kinds of event."""
    words = {index: _syllables(track.meta[LYRIC], encoding) for index, track in enumerate(tracks)}
    if karaoke:
        texts = [_sung_texts(track) for track in tracks]
        index = max(range(len(tracks)), key=lambda index: len({tick for tick, _ in texts[index]}))
        if len({tick for tick, _ in texts[index]}) > max(1, *map(len, words.values())):
            words = {index: _syllables(texts[index], encoding)}
    return {index: syllables for index, syllables in words.items() if syllables}


def align(syllables: Sequence[Syllable], onsets: Sequence[int], quarter: int) -> dict[int, Syllable]:
    """The syllable of each note that starts with one."""
    sung: dict[int, list[Syllable]] = {}
    for syllable in syllables:
        note = min(bisect_left(onsets, syllable.tick), len(onsets) - 1)
        if note and syllable.tick - onsets[note - 1] < onsets[note] - syllable.tick:
            note -= 1
        if abs(onsets[note] - syllable.tick) <= _NEAR * quarter:
            sung.setdefault(note, []).append(syllable)
    return {
        note: all_[-1]._replace(text="".join(each.text + " " * each.word_end for each in all_).strip())
        for note, all_ in sung.items()
    }

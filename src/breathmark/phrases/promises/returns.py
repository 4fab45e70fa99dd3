"""Where the opening, or the theme of a section that a sign marks, comes back in any key, a phrase starts."""

from collections.abc import Sequence

import numpy as np

from breathmark.music.arrays import Flags, Integers
from breathmark.music.playing import bar_ticks_at
from breathmark.phrases.places import EVEN, Places
from breathmark.phrases.promises.words import Words
from breathmark.repeats.themes import Repeats

_THEMED = 120  # notes; in a shorter melody the model finds the returns by itself, and F1 on `dev` is no better
_UPBEAT_NOTES = 3  # as many as lead in from the last beat's second sixteenth
_MOST_THEMES = 100  # bounds the work


def _start_returns(places: Places, rows: Integers, repeats: Repeats, inside_word: Flags) -> None:
    melody, like = repeats.melody, places.like[rows]
    onsets = np.array([*melody.onset_ticks, melody.end_tick])
    settled = (places.known | places.closes)[rows]
    settled[-1] = False

    def ends_at(notes: Integers | int) -> Flags:
        return settled[notes] | (places.chosen[like[notes]] > EVEN) & ~places.barred[rows[notes]]

    signed = (melody.note_before(sign.tick) + 1 for sign in melody.signs if sign.tick <= melody.onset_ticks[-1])
    followed: set[int] = set()
    for theme in sorted({0, *signed})[:_MOST_THEMES]:
        if theme in followed or (theme and not ends_at(theme - 1)):
            continue
        settled[theme - 1] = theme > 0
        for note in repeats.returns(theme):
            followed.add(note)
            bar, last = bar_ticks_at(melody, note), note - 1
            low, high = np.searchsorted(onsets[1:-1], [onsets[note] - bar + 1, onsets[note] + bar])
            near = np.arange(low, high)
            # An added upbeat stays with the theme: its notes are few and short, and a pause comes before them.
            upbeat = near[
                (near < last) & (near >= last - _UPBEAT_NOTES) & (2 * (onsets[note] - onsets[near + 1]) <= bar)
            ]
            upbeat = upbeat[onsets[upbeat + 1] - onsets[upbeat] > onsets[note] - onsets[last]]
            if not ends_at(last):
                if settled[near].any() or onsets[note] < bar or ends_at(upbeat).any() or inside_word[rows[last]]:
                    continue
                places.chosen[like[near]] = 0
            places.chosen[like[last]], settled[last] = 1, True


def start_returns(places: Places, repeats: Sequence[Repeats], words: Words) -> None:
    """Such a boundary takes the place of any within a bar of it, unless that one is required too."""
    if themed := np.flatnonzero(places.longer_than(_THEMED) & ~places.given[places.starts]).tolist():
        inside_word = places.barred | words.broken(or_held=True)
        for index in themed:
            _start_returns(places, places.rows_of(index), repeats[index], inside_word)

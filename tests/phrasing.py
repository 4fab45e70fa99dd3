"""Models whose answers are known, and tunes to try them on, so that tests of phrasing need no trained weights."""

import numpy as np
from hypothesis import strategies as st

from breathmark.models import Model, Scores
from breathmark.music.melody import Sign, sign_order
from scores import read_all
from support import melodies


class Told(Model):
    """Gives these probabilities to the notes of these numbers, and nearly none to the rest."""

    name = "told"
    as_published = False

    def __init__(self, probability=(), levels=(), level=0):
        self.probability, self.levels, self.level = dict(probability), levels, level

    def row(self, melody, probability):
        return np.array([probability.get(note, 0.001) for note in range(len(melody))])

    def score(self, melodies):
        if not self.levels:
            return [Scores(self.row(melody, self.probability)) for melody in melodies]
        tables = [np.array([self.row(m, dict.fromkeys(ends, 0.9)) for ends in self.levels]) for m in melodies]
        return [Scores(table.mean(axis=0), levels=table, level=self.level) for table in tables]

    def to_bytes(self):
        raise NotImplementedError


class LongNotes(Told):
    """Ends a phrase on each note of ``quarters`` or more."""

    def __init__(self, quarters=2):
        super().__init__()
        self.quarters = quarters

    def row(self, melody, probability):
        return np.array([0.9 if length >= self.quarters else 0.02 * length for length in melody.duration], float)


class Erratic(Told):
    """Gives equal passages unequal answers, and many close to the threshold."""

    def __init__(self, caution=5):
        super().__init__()
        self.caution = caution

    def row(self, melody, probability):
        return np.random.default_rng(len(melody)).random(len(melody)) ** self.caution


def abc(music, meter="4/4", unit="1/4", **options):
    """The melodies of a tune in ABC."""
    text = f"X:1\nM:{meter}\nL:{unit}\nQ:1/4=60\nK:C\n{music}\n"
    return read_all(text.encode(), "tune.abc", **options)


KINDS = ["repeat_start", "repeat_end", "double_bar", "ending", "ending_end", "segno", "coda", "to_coda", "fine"]
KINDS += ["da_capo", "dal_segno"]


@st.composite
def signed_melodies(draw, max_notes=50):
    """Any melody, with signs that need make no sense."""
    melody = draw(melodies(max_notes=max_notes))
    ticks = st.sampled_from([*melody.onset_ticks, melody.end_tick]) | st.integers(0, melody.end_tick)
    signs = {
        Sign(tick, kind, (number,) if kind == "ending" else ())
        for tick, kind, number in draw(
            st.lists(st.tuples(ticks, st.sampled_from(KINDS), st.integers(1, 3)), max_size=8)
        )
    }
    return melody.with_marks(signs=tuple(sorted(signs, key=sign_order)))

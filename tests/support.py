"""What many tests share."""

import json
from fractions import Fraction
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from hypothesis import strategies as st

from breathmark import from_record, to_record

ROOT = Path(__file__).parent.parent
CASES = ROOT / "tests" / "cases"
TWINKLE = ROOT / "examples" / "twinkle.krn"
EXPECTED = json.loads((CASES / "expected.json").read_text(encoding="utf-8"))


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def records(self):
        return [json.loads(line) for line in self.out.splitlines()]


def tune(pitch, duration=None, **fields):
    """A melody without rests; by default in quarter notes."""
    duration = [Fraction(length) for length in duration or [1] * len(pitch)]
    onset = list(accumulate(duration[:-1], initial=Fraction(0)))
    return from_record({"pitch": list(pitch), "onset": onset, "duration": duration} | fields)


def write_melodies(path, *melodies):
    path.parent.mkdir(exist_ok=True)
    path.write_text("".join(json.dumps(to_record(melody)) + "\n" for melody in melodies))
    return path


def write_namesakes(text):
    """Two files of one name, below the working folder."""
    for name in "songs/a/song.krn", "songs/b/song.krn":
        Path(name).parent.mkdir(parents=True)
        Path(name).write_text(text)


@st.composite
def melodies(draw, min_notes=1, max_notes=60):
    """Any melody, with or without rests, metre and words."""
    values = st.sampled_from([Fraction(text) for text in ("1", "1/2", "1/4", "3/2", "2", "1/3", "4")])
    note = st.tuples(st.integers(48, 84), values, st.sampled_from([0, 0, 0, 1]))
    pitch, duration, rests = zip(*draw(st.lists(note, min_size=min_notes, max_size=max_notes)))
    onset = list(accumulate((length + rest for length, rest in zip(duration, rests)), initial=0))[:-1]
    record = {"pitch": pitch, "onset": onset, "duration": duration}
    record["meter"] = draw(st.sampled_from([None, "4/4", "3/4", "6/8", "5/8"]))
    if draw(st.booleans()):
        syllable = st.sampled_from([None, "la", "The", "day,", "way.", "en"])
        record["syllables"] = draw(st.lists(syllable, min_size=len(pitch), max_size=len(pitch)))
    return from_record(record)

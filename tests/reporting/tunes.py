"""Music made up for the report's tests."""

import json
import os

import numpy as np

from breathmark.models import Model, Scores
from breathmark.music.rebuilding import score_of
from breathmark.reporting.engraving.notation import notate
from breathmark.reporting.engraving.staves import line_of
from support import tune

LINES = [6, 13, 20, 27, 34]  # where the lines of “Twinkle, twinkle” end
HOSTILE = "</script><img src=x onerror=alert(1)>&'\""
FUGUE = """X:1
T:Three entries
M:4/4
L:1/8
K:C
V:1
z8 | z8 | G2 d2 cB AG | ed cB A2 D2 | G3 A B4 | c4 B4 | c8 |]
V:2
C2 G2 FE DC | AG FE D2 G,2 | B,4 E4 | C4 D2 C2 | E6 G2 | F3 A G4 | E8 |]
V:3 clef=bass
z8 | z8 | z8 | z8 | C,2 G,2 F,E, D,C, | A,G, F,E, D,2 G,,2 | C,8 |]
"""
HYMN = """X:1
M:4/4
L:1/4
K:Bb
V:1
B d c B | c d c2 | d e d c | c4 | B d c B | e d c2 | d c B A | B4 |]
V:2
F F F D | G F F2 | F G F =E | F4 | F F F D | G F F2 | F G F F | F4 |]
V:3 clef=bass
D B, A, B, | B, B, A,2 | B, B, B, B, | A,4 | D B, A, B, | B, B, A,2 | B, E D C | D4 |]
V:4 clef=bass
B,, B,, F, G, | E, B,, F,2 | B, E, F, G, | F,4 | B,, B,, F, G, | E, B,, F,2 | B,, E, F, F,, | B,,4 |]
"""


def hostile_file(folder):
    """Markup in every place that a user's text can take."""
    path = folder / ("a&b'$title.jsonl" if os.name == "nt" else "<b>&\"'$title<!--.jsonl")
    record = {"pitch": [60, 62, 64, 65], "onset": [0, 1, 2, 3], "duration": [1] * 4, "phrase_ends": [1]}
    record |= {"title": HOSTILE, "id": "<!--<script>", "part": HOSTILE, "syllables": [HOSTILE, "&amp;", "<i>", "]]>"]}
    path.write_text(json.dumps(record | {"bar": ["<a>", "<a>", "<b>", "<b>"]}), encoding="utf-8")
    return path


def long_song(**fields):
    """Twenty phrases of eight notes, marked in the file: several screens of music."""
    phrases = [[60, 62, 64, 65, 67, 65, 64, 62], [72, 67, 69, 71, 72, 76, 74, 67]]
    return tune([*phrases[0], *phrases[1]] * 10, meter="4/4", phrase_ends=list(range(7, 160, 8)), **fields)


class Told(Model):
    """A model that gives the chances that it is told, so that no test hangs on what a real one thinks."""

    name = "told"

    def __init__(self, chances):
        self.chances = chances

    def score(self, melodies):
        return [Scores(np.array([self.chances.get(note, 0.0) for note in range(len(melody))])) for melody in melodies]

    def to_bytes(self):
        raise NotImplementedError


def notated(melody):
    return notate(line_of(melody, score_of([melody])))

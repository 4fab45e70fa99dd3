"""Music made up for the report's tests."""

import json
import os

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


def hostile_file(folder):
    """Markup in every place that a user's text can take."""
    path = folder / ("a&b'$title.jsonl" if os.name == "nt" else "<b>&\"'$title<!--.jsonl")
    record = {"pitch": [60, 62, 64, 65], "onset": [0, 1, 2, 3], "duration": [1] * 4, "phrase_ends": [1]}
    record |= {"title": HOSTILE, "id": "<!--<script>", "part": HOSTILE, "syllables": [HOSTILE, "&amp;", "<i>", "]]>"]}
    path.write_text(json.dumps(record | {"bar": ["<a>", "<a>", "<b>", "<b>"]}), encoding="utf-8")
    return path

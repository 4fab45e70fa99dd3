"""Files as release 0.1.0 wrote them. They are never made again: every later release must open them as they are.

The samples of a rule set, a forest, an attention network and an index are opened beside those parts' other tests.
"""

import json

import pytest

import breathmark
from support import ROOT, TWINKLE

STORED = ROOT / "tests" / "stored"
MELODIES = STORED / "melodies-format-1.jsonl"
RECORDS = [json.loads(line) for line in MELODIES.read_text(encoding="utf-8").splitlines()]


def test_json_lines_open_whole(cli):
    for stored, read in zip(RECORDS, cli("notes", MELODIES, "--json").records, strict=True):
        fields = stored.keys() - {"probability", "doubt"}
        assert {name: read[name] for name in fields} == {name: stored[name] for name in fields}


def test_a_default_model_gives_the_probabilities_that_it_gave():
    for stored, result in zip(
        RECORDS, breathmark.segment(MELODIES, model=STORED / "default-format-1.npz"), strict=True
    ):
        assert result.probability == pytest.approx(stored["probability"], abs=0.001)


def test_an_earlier_model_finds_the_phrases_that_it_learned():
    assert breathmark.segment(TWINKLE, model=STORED / "lbdm-format-1.npz").phrase_ends == (6, 13, 20, 27, 34, 41)

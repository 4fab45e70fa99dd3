import gzip
import json
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

import breathmark
from breathmark import BreathmarkError, from_record, to_record
from support import CASES, EXPECTED, melodies

PLAIN = {"pitch": [60, 62], "onset": [0, 1], "duration": [1, 1]}


@given(melodies())
def test_any_melody_survives_the_round_trip(melody):
    assert from_record(json.loads(json.dumps(to_record(melody)))) == melody


@given(melodies(min_notes=3), st.data())
def test_an_excerpt_keeps_its_notes_where_they_were_in_the_score(melody, data):
    first = data.draw(st.integers(0, len(melody) - 2))
    excerpt = melody.excerpt(first, first + 1)
    assert [excerpt.start + onset for onset in excerpt.onset] == list(melody.onset[first : first + 2])
    assert excerpt.bar_position == melody.bar_position[first : first + 2]


def test_the_output_of_notes_reads_back_as_itself(cli, tmp_path):
    printed = cli("notes", *(CASES / name for name in EXPECTED if not name.startswith("bad")), "--json").out
    (tmp_path / "all.jsonl").write_text(printed, encoding="utf-8")
    assert cli("notes", tmp_path / "all.jsonl", "--json").out == printed


def test_a_bare_record():
    melody = from_record({"pitch": [60, 62, 64], "onset": [2, 2.3333, "8/3"], "duration": [0.3333, "1/3", 1]})
    assert (melody.start, melody.onset) == (2, (0, Fraction(1, 3), Fraction(2, 3)))
    assert (melody.phrase_ends, melody.phrases_from, melody.bar_position) == (None, None, (None,) * 3)


def test_phrase_ends_given_alone_are_the_files():
    melody = from_record(PLAIN | {"phrase_ends": [0]})
    assert (melody.phrase_ends, melody.phrases_from) == ((0, 1), "file")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"pitch": [60]}, "onset has 2 values for 1 notes"),
        ({"pitch": [60, 200]}, "0 to 127"),
        ({"pitch": [60, "D"]}, "pitch holds 'D'"),
        ({"onset": [1, 1]}, "onsets must rise"),
        ({"onset": [0, "1/0"]}, "onset holds '1/0'"),
        ({"onset": [0, "1e999999999"]}, "onset holds"),
        ({"duration": [1, 0]}, "not above 0"),
        ({"duration": None}, "no duration"),
        ({"meter": ["waltz", None]}, "meter holds 'waltz'"),
        ({"phrase_ends": [2]}, "indices from 0 to 1"),
        ({"evidence": {"slur": [0, 10**12]}}, "as a value of the evidence 'slur'"),
        ({"format": 2}, "needs a newer breathmark"),
    ],
)
def test_a_bad_record_gets_its_line_and_the_rest_go_on(cli, tmp_path, change, cause):
    (tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, [PLAIN, PLAIN | change, PLAIN])))
    outcome = cli("notes", tmp_path, "--json")
    assert (outcome.status, [record["id"] for record in outcome.records]) == (1, ["a#1", "a#3"])
    assert "a.jsonl: line 2: " in outcome.err
    assert cause in outcome.err


def test_a_long_file_keeps_its_numbering_across_blocks(cli, tmp_path):
    line = json.dumps(PLAIN | {"padding": "x" * 2000})
    (tmp_path / "a.jsonl").write_bytes(("\r\n\r\n".join([line] * 600) + "\r\n{").encode("utf-16"))
    outcome = cli("notes", tmp_path, "--json", "--jobs", 1)
    assert [record["id"] for record in outcome.records] == [f"a#{number}" for number in range(1, 601)]
    assert "line 1200: this is not valid JSON" in outcome.err


def test_gzipped_mtcfeatures(tmp_path):
    features = {
        "midipitch": [67, 70, 72],
        "pitch": ["G4", "B-4", "C5"],
        "duration_frac": ["1/2", "1", "3/2"],
        "restduration_frac": [None, "1/2", None],
        "timesignature": ["6/8"] * 3,
        "beat_str": ["2", "1", "2"],
        "beat_fraction_str": ["2/3", "0", "0"],
        "lyrics": ["Zo-", "-mer", "dag"],
        "phrase_end": [False, True, True],
    }
    data = gzip.compress(json.dumps({"id": "NLB1", "features": features}).encode())
    (tmp_path / "mtc.jsonl.gz").write_bytes(data)
    record = to_record(breathmark.notes(tmp_path)[0])
    assert (record["id"], record["onset"], record["bar_position"]) == ("NLB1", ["0", "1/2", "2"], ["5/2", "0", "3/2"])
    assert (record["syllables"], record["word_end"]) == (("Zo", "mer", "dag"), (False, True, True))
    assert (record["spelling"][1], record["phrase_ends"]) == ("Bb4", (1, 2))
    (tmp_path / "mtc.jsonl.gz").write_bytes(data[:-20])
    with pytest.raises(BreathmarkError, match="gzip archive is damaged"):
        breathmark.notes(tmp_path)

"""Small files that break score readers, against answers worked out beside them."""

import pytest

from support import CASES, EXPECTED

GOOD = [name for name, case in EXPECTED.items() if "melodies" in case]
CAUSES = {
    "bad_empty.krn": "the file is empty",
    "bad_no_key_field.sm": "no KEY field",
    "bad_only_rests.musicxml": "the score has no notes",
    "bad_prose.mid": "not a MIDI file",
    "bad_ragged_spines.krn": "line 5: 1 field where 2 are expected",
    "bad_truncated.musicxml": "not well-formed",
    "bad_truncated.mxl": "damaged or incomplete",
}


@pytest.mark.parametrize("name", GOOD)
def test_case_is_read_as_expected(cli, name):
    outcome = cli("notes", CASES / name, "--json")
    expected = EXPECTED[name]["melodies"]
    assert (outcome.status, len(outcome.records)) == (0, len(expected))
    for record, melody in zip(outcome.records, expected):
        assert {field: record[field] for field in melody} == melody
        assert record["phrase_ends"] == melody.get("phrase_ends")


@pytest.mark.parametrize("name", sorted(EXPECTED.keys() - GOOD))
def test_bad_case_gets_one_line(cli, name):
    outcome = cli("notes", CASES / name)
    assert (outcome.status, outcome.out) == (1, "")
    [line] = outcome.err.splitlines()
    assert name in line
    assert CAUSES[name] in line

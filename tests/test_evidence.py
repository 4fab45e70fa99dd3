"""What the rest of a score says about each note of its melody, against answers worked out by eye."""

import breathmark


def evidence(tmp_path, body):
    (tmp_path / "song.abc").write_text(f"X:1\nM:4/4\nL:1/4\nK:C\n{body}\n")
    return breathmark.notes(tmp_path / "song.abc")[0].evidence


def test_a_bare_line_has_none(tmp_path):
    assert evidence(tmp_path, "C D E F |") == {}


def test_slurs_run_on_and_end(tmp_path):
    assert evidence(tmp_path, "(C D E) F | (G A) B c |")["slur"] == (1, 1, 2, 0, 1, 2, 0, 0)


def test_each_verse_that_is_in_mid_word_counts(tmp_path):
    found = evidence(tmp_path, "C D E F | G4 |\nw: hap-py day_ now\nw: a gold-en_ sun")
    assert found["mid_word"] == (1, 1, 2, 0, 0)


def test_the_accompaniment_strikes_holds_stops_and_is_silent(tmp_path):
    found = evidence(tmp_path, "V:1\ne d c B | c4 |\nV:2\nC, G,3/2 z3/2 | C, E, G, C, |")
    assert found["accompaniment"][:4] == (3, 2, 1, 0)
    assert found["bass"] == (1 + 4, 1 + 7, 1 + 5, 0, 1)
    assert found["fill"] == (0, 0, 0, 0, 3)

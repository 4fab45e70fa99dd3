import random
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from breathmark import from_record, read, report
from breathmark.music.rebuilding import score_of
from breathmark.reporting.engraving import engraver
from breathmark.reporting.engraving.drawing import draw_line, draw_scores, places_in
from breathmark.reporting.engraving.mei import to_mei
from breathmark.reporting.engraving.notation import notate
from breathmark.reporting.engraving.staves import staves_of
from breathmark.reporting.packing import strip_fields
from breathmark.reporting.setting import is_accompanied
from reporting.sightreading import misread, pitches_seen, read_page, times_heard
from reporting.tunes import notated
from support import CASES, EXPECTED, ROOT, melodies, tune

EXAMPLES = ROOT / "examples"


def drawn(tunes):
    return [draw_line(tune, score_of([tune])) for tune in tunes]


def seen(strip):
    return pitches_seen(strip_fields(strip))


@settings(max_examples=6)
@given(st.lists(melodies(max_notes=40), min_size=8, max_size=8))
def test_a_musician_reads_the_right_pitches(tunes):
    assert [seen(strip) for strip in drawn(tunes)] == [list(melody.pitch) for melody in tunes]


def test_changes_of_key_are_read_right_from_any_line():
    keys = [{"note": 0, "fifths": 3}, {"note": 4, "fifths": -4}, {"note": 8, "fifths": 0}]
    signs = [{"onset": 4, "kind": "repeat_start"}, {"onset": 8, "kind": "repeat_end"}]
    melody = tune([66, 68, 73, 70] * 3, meter="2/4", keys=keys, signs=signs)
    assert seen(drawn([melody])[0]) == list(melody.pitch)


def test_a_long_unbarred_melody_has_no_barline_but_the_last():
    melody = tune(random.Random(0).choices(range(60, 80), k=300), ["1/2"] * 300)
    (strip,) = drawn([melody])
    assert seen(strip) == list(melody.pitch)
    assert sum(" 720" in mark.svg and mark.ink < 0 for piece in strip.slices for mark in piece.marks) == 1


def assert_all_are_right(page):
    packets = read_page(page)[1]
    for packet in packets:
        melody = from_record(packet["record"])
        assert len(packet["line"]["notes"]) == len(melody)
        if not melody.performed and not melody.source.endswith("decimal_times.jsonl"):
            assert pitches_seen(packet["line"]) == list(melody.pitch), melody.source
            assert times_heard(to_mei(notated(melody))) == list(zip(melody.onset, melody.duration)), melody.source
    return len(packets)


def test_every_format_is_engraved_with_its_notes(tmp_path):
    readable = {name: case["melodies"] for name, case in EXPECTED.items() if case.get("melodies")}
    report([CASES / name for name in readable], tmp_path / "cases.html", jobs=1)
    assert assert_all_are_right(tmp_path / "cases.html") == sum(map(len, readable.values()))


def test_real_melodies_are_engraved_with_their_notes(corpora, tmp_path):
    chance = random.Random(0)
    files = [
        f for name in ("essen", "mtc", "chorales") for f in chance.sample(sorted((corpora / name).rglob("*.krn")), 12)
    ]
    report(files, tmp_path / "real.html", jobs=1)
    assert assert_all_are_right(tmp_path / "real.html") == len(files)


def test_a_line_starts_with_the_rests_of_its_own_bar():
    melody = from_record({"pitch": [60, 62, 64], "onset": [0, 5, 7], "duration": [3, 1, 1], "meter": "4/4"})
    # Slices: C, rest | rest, D, rest, E
    assert [(place.opening, place.first) for place in places_in(drawn([melody])[0], melody)] == [(0, 0), (2, 3), (5, 5)]


def test_beams_and_ties_reach_over_their_own_notes_only():
    (strip,) = drawn([tune([72, 74, 72, 65, 64, 67], ["3/4", "1/4", "1/2", "1/2", "3/2", 1], meter="6/8")])
    # The beam, the sixteenth's stub, and the tie of the note that crosses the barline.
    assert sorted((span.first, span.last) for span in strip.spans) == [(0, 2), (1, 1), (4, 5)]


def test_a_last_ending_that_is_never_closed_is_no_longer_than_the_first():
    signs = [(2, "ending", [1]), (4, "repeat_end", []), (4, "ending", [2])]
    melody = tune([60] * 10, meter="2/4", signs=[{"onset": o, "kind": kind, "passes": p} for o, kind, p in signs])
    assert [(span.first, span.last) for span in drawn([melody])[0].spans] == [(2, 3), (4, 5)]


def test_played_midi_gets_a_piano_roll_with_higher_notes_higher():
    melody = tune([64, 60, 72, 65], ["97/96", "1/7", 2, "50/96"], performed=True)
    (strip,) = drawn([melody])
    heights = [-int(piece.marks[0].svg.split('"')[1]) for piece in strip.slices]
    assert strip.roll == "it was played freely"
    assert sorted(range(len(melody)), key=heights.__getitem__) == sorted(
        range(len(melody)), key=melody.pitch.__getitem__
    )


@pytest.mark.parametrize("failure", ["os._exit(139)", "return '<svg'", "return '<svg/>'", "return ''"])
def test_a_failure_of_verovio_costs_one_score_its_staves(monkeypatch, failure):
    code = f"""
import os, runpy, verovio
render = verovio.toolkit.renderToSVG
def failing(toolkit, page):
    if 'meter.count="5"' in toolkit.getMEI():
        {failure}
    return render(toolkit, page)
verovio.toolkit.renderToSVG = failing
runpy.run_path({engraver.__file__!r}, run_name="__main__")
"""
    monkeypatch.setattr(engraver, "COMMAND", (sys.executable, "-c", code))
    before, failed, after = draw_scores([score_of([tune([60, 62], meter=meter)]) for meter in ("3/4", "5/4", "4/4")])
    assert (seen(before), failed, seen(after)) == ([60, 62], "the engraver failed on it", [60, 62])


def assert_whole_score_is_right(score):
    (strip,) = draw_scores([score])
    assert misread(score, strip_fields(strip), to_mei(notate(staves_of(score)))) == [], score.source
    return strip


def test_whole_scores_of_every_format_are_engraved_with_their_notes():
    paths = [CASES / name for name, case in EXPECTED.items() if case.get("melodies")] + list(EXAMPLES.glob("*.abc"))
    scores = [score for score in read(paths, jobs=1) if score.voiced and is_accompanied(score)]
    assert len(list(map(assert_whole_score_is_right, scores))) > 10


def test_real_scores_are_engraved_with_their_notes(corpora):
    songs = random.Random(0).sample(sorted((corpora / "lieder").rglob("*.mxl")), 3)
    for score in read([*songs, corpora / "classical" / "mozart_piano_sonatas-K333-1.mscx"], jobs=1):
        assert_whole_score_is_right(score)


@settings(max_examples=8)
@given(st.lists(melodies(max_notes=16), min_size=2, max_size=3))
def test_any_voices_together_are_read_right(tunes):
    assert_whole_score_is_right(score_of(tunes))


def test_a_whole_score_has_its_slurs_its_verses_and_a_change_of_clef(tmp_path):
    refrain, low, high = "hal-le-lu-jah, hal-le-lu-jah", "C,, E,, G,, C, |" * 4, "c e g c' |" * 2
    (tmp_path / "song.abc").write_text(
        f"X:1\nM:4/4\nL:1/4\nK:C\nV:1\n(cd) e f | gggg | gggg |\n"
        f"w: one_ two three {refrain}\nw: un_ deux trois {refrain}\n"
        f"V:2\n{low}{high}\n"
    )
    strip = assert_whole_score_is_right(read(tmp_path / "song.abc")[0])
    assert [(words.verse, len(words.syllables)) for words in strip.words] == [(1, 11), (2, 3)]
    assert (0, 1) in [(span.first, span.last) for span in strip.spans if " C" in span.svg]
    assert ["E062" in strip.heads[strip.slices[index].head].svg for index in (0, -1)] == [True, False]

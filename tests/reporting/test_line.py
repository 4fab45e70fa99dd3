"""A melody as we set it, beside the same notation as Verovio engraves it."""

import json
import random
import re
from itertools import pairwise

from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from breathmark import notes, read
from breathmark.music.rebuilding import score_of
from breathmark.reporting.engraving.cutting import staff_strip
from breathmark.reporting.engraving.drawing import draw_line
from breathmark.reporting.engraving.engraver import engrave
from breathmark.reporting.engraving.mei import to_mei
from breathmark.reporting.engraving.notation import notate
from breathmark.reporting.engraving.staves import line_of
from breathmark.reporting.engraving.strip import HEAD_WIDTH, SPACE
from reporting.sightreading import beams_at, signs_seen
from reporting.tunes import notated
from support import melodies, tune

EVERYTHING = """X:1
M:4/4
L:1/8
K:D
A |: ^G3 F/E/ _B,2 (3cde | c4- c z z2 | (de) =f>g a/b/ z/ z/4 z/4 c'2 :|
w: one two three-four
[M:3/4][K:F] HA6 | z6 | z6 | F z G/ z3/2 (3:2:2A2B :: z6 || [K:C] __D/4 z/4 ^^f/8 z3/8 z A/G/8F/8E/4D/C/ z2 :|
[M:4/2] |: C16 | z16 | G,8 A7/2 B/ z4 |]
"""


def signs_seen_by_verovio(pairs):
    """Of each melody, in the bars of its score."""
    notations = [notate(line_of(melody, score)) for melody, score in pairs]
    return list(map(signs_seen, map(staff_strip, notations, engrave(list(map(to_mei, notations))))))


def assert_like_verovio(pairs):
    lines = [signs_seen(draw_line(melody, score)) for melody, score in pairs]
    for (melody, _), ours, theirs in zip(pairs, lines, signs_seen_by_verovio(pairs), strict=True):
        assert ours == theirs, melody.id


def everything(folder):
    (folder / "tune.abc").write_text(EVERYTHING)
    return notes(folder / "tune.abc")[0], read(folder / "tune.abc")[0]


def test_every_kind_of_sign_is_set_as_verovio_sets_it(tmp_path):
    assert_like_verovio([everything(tmp_path)])


@settings(max_examples=6, phases=[Phase.generate])
@given(st.lists(melodies(max_notes=30), min_size=8, max_size=8))
def test_any_melody_has_the_signs_that_verovio_gives_it(tunes):
    assert_like_verovio([(melody, score_of([melody])) for melody in tunes])


def test_real_melodies_have_the_signs_that_verovio_gives_them(corpora):
    chance = random.Random(1)
    files = [f for name in ("essen", "mtc") for f in chance.sample(sorted((corpora / name).glob("*.krn")), 25)]
    assert_like_verovio(list(zip(notes(files, jobs=1), read(files, jobs=1), strict=True)))


def stems(strip):
    """Where each note's stem stands, starts and ends."""
    found = ((mark, re.search(r'M0 (-?\d+) L0 (-?\d+)" stroke-width="18"', mark.svg)) for mark in marks(strip))
    return [(mark.x, int(stem[1]), int(stem[2])) for mark, stem in found if stem]


def marks(strip):
    return [mark for piece in strip.slices for mark in piece.marks]


def line(melody):
    return draw_line(melody, score_of([melody]))


def test_stems_point_to_the_middle_line_and_the_furthest_note_of_a_beam_decides():
    strip = line(tune([69, 71, 60, 72, 69, 79], [1, 1, "1/2", "1/2", "1/2", "1/2"], meter="2/4"))
    assert "".join("↑" if tip < start else "↓" for _, start, tip in stems(strip)) == "↑↓↑↑↓↓"


@given(melodies(max_notes=30))
def test_heads_keep_apart_and_beamed_stems_end_in_their_beam(melody):
    strip = line(melody)
    assert all(after.left - before.right >= SPACE // 2 for before, after in pairwise(strip.inks.values()))
    assert all(piece.left < piece.right for piece in strip.slices)
    assert all(abs(tip - start) >= 3 * SPACE for _, start, tip in stems(strip))
    beamed = {number for span in strip.spans if span.ink >= 0 for number in range(span.first, span.last + 1)}
    tips = {x: tip for x, _, tip in stems(strip)}
    for number in beamed:
        assert min(abs(y - tips[strip.slices[number].marks[0].x]) for y in beams_at(strip, number)) <= 2
    layers = (layer for measure in notated(melody).measures for layer in measure.staves[0])
    assert len(beamed) == sum(len(beam) for layer in layers for beam in layer.beams)


def test_the_stub_of_a_sixteenth_points_to_its_dotted_note():
    lengths = ["1/2", "1/4", "3/4", "3/4", "1/4", "1/2"]
    strip = line(tune([67] * 6, lengths, meter="6/8"))
    stubs = {span.first: int(span.svg.split('"')[1].split()[0]) for span in strip.spans if span.first == span.last}
    assert {note: left < strip.inks[note].anchor - HEAD_WIDTH // 2 for note, left in stubs.items()} == {
        1: False,
        4: True,
    }


def test_long_words_push_their_notes_apart_and_stay_in_their_bar():
    strip = line(tune([67] * 8, ["1/4"] * 8, meter="1/4", syllables=["strength"] * 8))
    texts = [(m.x, re.match(r'<text x="(-?\d+)".*textLength="(\d+)"', m.svg)) for m in marks(strip)]
    words = [(x + int(text[1]), x + int(text[1]) + int(text[2])) for x, text in texts if text]
    barline = strip.slices[4].left
    assert len(words) == 8
    assert all(after[0] - before[1] >= 100 for before, after in pairwise(words))
    assert words[3][1] < barline < words[4][0]


def test_a_slur_clears_the_notes_under_it(tmp_path):
    (tmp_path / "tune.abc").write_text("X:1\nM:4/4\nL:1/4\nK:C\n(c c' d' c) |]\n")
    strip = draw_line(notes(tmp_path / "tune.abc")[0], read(tmp_path / "tune.abc")[0])
    [slur] = strip.spans
    x0, y0, _, y1, _, y2, x3, y3 = map(int, re.findall(r"-?\d+", slur.svg)[:8])
    for note, height in (1, -2 * SPACE), (2, -5 * SPACE // 2):
        t = (strip.inks[note].left + HEAD_WIDTH / 2 - x0) / (x3 - x0)
        assert (1 - t) ** 3 * y0 + 3 * t * (1 - t) * ((1 - t) * y1 + t * y2) + t**3 * y3 < height - SPACE // 2


def test_a_silent_bar_after_a_bar_of_odd_length_has_a_time_that_json_can_hold(tmp_path):
    (tmp_path / "tune.krn").write_text("**kern\n*M2/4\n=1\n2c\n=2\n2d\n44e\n=3\n2r\n=4\n2f\n==\n*-\n")
    strip = draw_line(notes(tmp_path / "tune.krn")[0], read(tmp_path / "tune.krn")[0])
    assert round(4 + 1 / 11, 6) in json.loads(json.dumps([each.time for each in strip.slices]))


def test_a_tie_between_close_notes_is_long_and_high_enough_to_see(tmp_path):
    (tmp_path / "tune.abc").write_text("X:1\nM:2/4\nL:1/32\nK:C\nc8 c4 c2 c A- | A c c2 c4 c8 |]\n")
    [melody], [score] = notes(tmp_path / "tune.abc"), read(tmp_path / "tune.abc")
    [tie] = [span for span in draw_line(melody, score).spans if "C" in span.svg]
    left, y, _, crest, _, _, right, _ = map(int, re.findall(r"-?\d+", tie.svg)[:8])
    assert right - left >= HEAD_WIDTH
    assert abs(crest - y) >= 2 * SPACE / 3

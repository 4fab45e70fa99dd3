from fractions import Fraction

import pytest
from hypothesis import given

from breathmark import from_record, notes, read
from breathmark.music.score import QUARTER
from breathmark.reporting.engraving.mei import to_mei
from breathmark.reporting.engraving.notation import notate
from breathmark.reporting.engraving.rhythm import UnwritableError
from breathmark.reporting.engraving.staves import line_of
from reporting.sightreading import times_heard
from reporting.tunes import notated
from support import CASES, melodies, tune


def written(melody):
    """Values as in kern, with ~ before a tied one, r after a rest, [] for a beam and /3 in a triplet."""

    def show(layer, index):
        symbol = layer.symbols[index]
        value = symbol.value
        text = "~" * symbol.continued + f"{4 / value.base:g}" + "." * value.dots + "r" * (symbol.chord is None)
        text += f"/{value.tuplet.notes}" if value.tuplet else ""
        return "[" * any(b[0] == index for b in layer.beams) + text + "]" * any(b[-1] == index for b in layer.beams)

    return " | ".join(
        " ".join(show(layer, i) for layer in measure.staves[0] for i in range(len(layer.symbols)))
        or f"R{measure.silent_bars}"
        for measure in notated(melody).measures
    )


def rhythm(lengths, meter, **fields):
    """A negative length is a rest."""
    onset, duration, time = [], [], 0
    for length in map(Fraction, lengths.split()):
        if length > 0:
            onset.append(time)
            duration.append(length)
        time += abs(length)
    return from_record({"pitch": [67] * len(onset), "onset": onset, "duration": duration, "meter": meter} | fields)


@pytest.mark.parametrize(
    ("lengths", "meter", "expected"),
    [
        ("3 2 3", "4/4", "2. 4 | ~4 2."),
        ("1 2 1", "4/4", "4 2 4"),
        ("1/2 1 1/2 2", "4/4", "8 4 8 2"),
        ("3/2 1 3/2", "4/4", "4. 8 ~8 4."),
        ("5/2 1/2", "3/4", "2 [~8 8]"),
        ("1 1 1", "6/8", "4 8 ~8 4"),
        ("9/2", "9/8", "2. ~4."),
        ("1/2 1/2 1/2 1/2 1/2 1/2", "6/8", "[8 8 8] [8 8 8]"),
        ("1/2 1/2 1/2 1/2 1/2 1/2", "3/4", "[8 8] [8 8] [8 8]"),
        ("1/2 1/2 1/2 1/2 3/4 1/4 1", "4/4", "[8 8 8 8] [8. 16] 4"),
        ("1/2 1/2 1/2 1/2 1/2", "3+2/8", "[8 8 8] [8 8]"),
        ("1/3 1/3 1/3 2/3 1/3", "2/4", "[8/3 8/3 8/3] 4/3 8/3"),
        ("2/3 2/3 2/3", "2/4", "4/3 4/3 4/3"),
        ("4/3 1/3 1/3", "2/4", "4 [~8/3 8/3 8/3]"),
        ("1/5 1/5 1/5 1/5 1/5 1", "2/4", "[16/5 16/5 16/5 16/5 16/5] 4"),
        ("1 -2 1", "4/4", "4 4r 4r 4"),
        ("1/2 -5/2 1", "4/4", "8 8r 4r 4r 4"),
        ("1/2 -2 1/2", "6/8", "8 8r 8r 4r 8"),
        ("3 -9 3", "3/4", "2. | R3 | 2."),
        ("1/2 1/2 1/2 1/2 5 1/3 1/3 1/3", None, "[8 8] [8 8] 1 ~4 [8/3 8/3 8/3]"),
    ],
)
def test_values_ties_and_beams_show_the_beat(lengths, meter, expected):
    assert written(rhythm(lengths, meter)) == expected


def test_played_lengths_are_written_as_a_tune_that_can_be_read():
    """The opening of a pop song, whose keys were let go early, and one of whose notes came late."""
    onsets = ["0", "1/4", "1/2", "3/4", "1", "3/2", "2", "5/2", "4", "229/48", "5"]
    lengths = ["1/4", "1/12", "1/10", "1/8", "1/4", "5/16", "17/48", "1", "2/7", "11/48", "17/16"]
    fields = {"pitch": [67] * 11, "onset": onsets, "duration": lengths, "meter": "4/4", "seconds": list(range(11))}
    assert written(from_record(fields)) == "[16 16 16 16] [8 8] 8 4. | [8. 16] 4"


def test_a_pickup_is_not_padded_with_rests():
    assert written(rhythm("1 3", "3/4", bar_position=[2, 0])) == "4 | 2."


def test_a_rest_that_the_file_opens_with_is_kept():
    assert written(rhythm("-1/2 1/2 1", "2/4")) == "8r 8 4"


def test_a_beam_stops_at_the_end_of_a_phrase():
    assert written(rhythm("1/2 1/2 1/2 3/2", "6/8", phrase_ends=[1])) == "[8 8] 8 4."


def test_a_repeat_sign_splits_its_bar():
    melody = rhythm("1 1 1 3", "3/4", signs=[{"onset": 2, "kind": "repeat_end"}])
    assert written(melody) == "4 4 | 4 | 2."
    assert [measure.signs for measure in notated(melody).measures] == [{"repeat_end"}, set(), set()]


def test_endings_cover_their_bars():
    endings = [measure.ending for measure in notated(notes(CASES / "mei_pickup_endings.mei")[0]).measures]
    assert [ending for ending in endings if ending] == [(1,), (2,)]


def accidentals(melody):
    return [symbol.accidentals[0] for measure in notated(melody).measures for symbol in measure.staves[0][0].symbols]


C_MAJOR = [{"fifths": 0}]


def test_an_accidental_lasts_to_the_barline_and_is_then_cancelled_for_courtesy():
    melody = tune([66, 66, 67, 65, 65, 66], meter="3/4", keys=C_MAJOR)
    assert accidentals(melody) == [1, None, None, 0, None, 1]


def test_an_accidental_is_restated_after_a_tie_and_on_a_new_line():
    assert accidentals(tune([66, 66], [3, 1], meter="2/4", keys=C_MAJOR)) == [1, None, 1]
    assert accidentals(tune([66, 66], meter="2/4", keys=C_MAJOR, phrase_ends=[0])) == [1, 1]


def test_without_barlines_an_accidental_lasts_while_its_note_is_repeated():
    assert accidentals(tune([66, 66, 67, 66, 67, 65], keys=C_MAJOR)) == [1, None, None, 1, None, 0]


@pytest.mark.parametrize(("tonic", "fifths"), [(60, 0), (63, -3), (64, 4), (65, -1)])
def test_a_scale_without_a_key_gets_its_signature(tonic, fifths):
    melody = tune([tonic + step for step in (0, 2, 4, 5, 7, 9, 11, 12)], meter="4/4")
    assert notated(melody).measures[0].fifths == [fifths]
    assert not any(accidental is not None for accidental in accidentals(melody))


@pytest.mark.parametrize(
    ("pitch", "clef"),
    [([57, 60, 62, 64, 67], "treble"), ([43, 48, 52, 55], "bass"), ([52, 57, 64, 67, 69, 50], "tenor")],
)
def test_the_clef_suits_the_range(pitch, clef):
    assert notated(tune(pitch)).measures[0].clefs == [clef]


@pytest.mark.parametrize(
    ("part", "pitch", "clef"),
    [
        ("Tenor", [60, 62, 64, 65, 67], "tenor"),
        ("Tenore II", [50, 53, 55, 57], "tenor"),
        ("Tenor", [69, 72, 76, 79], "treble"),  # written an octave above its sound
        ("Alto", [55, 57, 59, 60], "treble"),
        ("Bass", [55, 57, 60, 62], "bass"),
    ],
)
def test_a_singer_gets_the_clef_of_the_voice(part, pitch, clef):
    assert notated(tune(pitch, part=part)).measures[0].clefs == [clef]


def test_barlines_are_the_files_own_even_where_no_note_tells_of_them(tmp_path):
    (tmp_path / "tune.abc").write_text("X:1\nM:4/4\nL:1/4\nK:C\nC4- | [M:2/4] C2 | [M:3/4] z3 | [M:4/4] D4 |]\n")
    notation = notate(line_of(notes(tmp_path / "tune.abc")[0], read(tmp_path / "tune.abc")[0]))
    assert [(m.bar.start / QUARTER, m.bar.meter) for m in notation.measures] == [
        (0, "4/4"),
        (4, "2/4"),
        (6, "3/4"),
        (9, "4/4"),
    ]


def test_a_record_keeps_the_upbeat_that_opens_a_section():
    melody = rhythm("3 1 3", "3/4", bar_position=[0, 2, 0], signs=[{"onset": 3, "kind": "repeat_start"}])
    assert [tuple(time / QUARTER for time in m.bar[:3]) for m in notated(melody).measures] == [
        (0, 3, 0),
        (3, 4, 1),
        (4, 7, 4),
    ]


@pytest.mark.parametrize(
    "melody",
    [
        tune([60, 62], performed=True),
        rhythm("97/101 1", "4/4"),
        rhythm("1/1024 1", "4/4"),
        rhythm("1 -9000000 1", "4/4"),
        rhythm("30000", "1/1024"),
    ],
)
def test_what_has_no_sensible_notation_is_refused(melody):
    with pytest.raises(UnwritableError):
        notated(melody)


@given(melodies(max_notes=20))
def test_verovio_hears_the_melody_in_the_notation(melody):
    assert times_heard(to_mei(notated(melody))) == list(zip(melody.onset, melody.duration))

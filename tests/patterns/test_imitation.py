"""Imitations made by arithmetic, and the names that they must get."""

from fractions import Fraction

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from breathmark import from_record
from made_up import forms_of
from support import melodies, tune

PITCH = [60, 64, 62, 67, 69, 65, 64, 62]
VALUES = [Fraction(text) for text in ("1", "1/2", "1/2", "3/2", "1/2", "1", "1", "2")]
C_MAJOR = [pitch for pitch in range(24, 108) if pitch % 12 in (0, 2, 4, 5, 7, 9, 11)]


def relation(pitch, values=VALUES, source=PITCH, source_values=VALUES):
    melody = tune([*source, *pitch], [*source_values, *values], phrase_ends=[len(source) - 1])
    (form,) = forms_of([melody])
    return form.relations[0] if form.relations else None


def in_key(change):
    return [C_MAJOR[change(C_MAJOR.index(pitch))] for pitch in PITCH]


def scaled(ratio):
    return [value * Fraction(ratio) for value in VALUES]


@pytest.mark.parametrize(
    ("pitch", "values", "kinds", "fields"),
    [
        (PITCH, VALUES, ["repeat"], {"wording": "repeated"}),
        (PITCH, [*VALUES[:-1], 4], ["repeat"], {}),
        ([p + 6 for p in PITCH], VALUES, ["transposition"], {"semitones": 6, "within_key": False}),
        ([p - 12 for p in PITCH], VALUES, ["transposition"], {"wording": "transposed down an octave"}),
        (in_key(lambda step: step + 2), VALUES, ["transposition"], {"steps": 2, "within_key": True}),
        ([120 - p for p in PITCH], VALUES, ["inversion"], {"within_key": False, "wording": "inverted"}),
        (in_key(lambda step: 46 - step), VALUES, ["inversion"], {"within_key": True, "steps": 4}),
        (PITCH[::-1], VALUES[::-1], ["retrograde"], {}),
        ([p + 3 for p in PITCH[::-1]], VALUES[::-1], ["transposition", "retrograde"], {"semitones": 3}),
        ([130 - p for p in PITCH[::-1]], VALUES[::-1], ["inversion", "retrograde"], {}),
        (PITCH, scaled("3/2"), ["augmentation"], {"ratio": "3/2"}),
        (PITCH, scaled("1/2"), ["diminution"], {"ratio": "1/2"}),
        ([125 - p for p in PITCH], scaled(2), ["inversion", "augmentation"], {"ratio": "2"}),
    ],
)
def test_exact_imitations(pitch, values, kinds, fields):
    record = relation(pitch, values).to_record()
    assert list(record["kinds"]) == kinds
    assert record["similarity"] == 1
    assert fields.items() <= record.items()
    order = range(15, 7, -1) if "retrograde" in kinds else range(8, 16)
    assert list(record["notes"]) == list(zip(range(8), order))


ORNATE = [60, 62, 64, 62, 67, 69, 67, 65, 64, 62]  # a passing note, and an appoggiatura on F
ORNATE_VALUES = [Fraction(1, 2)] * 4 + VALUES[3:5] + [Fraction(1, 2)] * 2 + VALUES[6:]


def test_ornamentation_pairs_the_main_notes():
    found = relation(ORNATE, ORNATE_VALUES)
    assert found.kinds == ("ornamentation",)
    assert [after - 8 for _, after in found.notes] == [0, 2, 3, 4, 5, 7, 8, 9]


def test_ornamentation_combines_and_knows_its_direction():
    found = relation([p + 5 for p in ORNATE], [2 * value for value in ORNATE_VALUES])
    assert found.kinds == ("transposition", "augmentation", "ornamentation")
    assert relation(PITCH, VALUES, ORNATE, ORNATE_VALUES).to_record()["ornamented"] == "source"


@pytest.mark.parametrize(
    ("pitch", "values", "kinds"),
    [
        ([*PITCH[:-1], 60], VALUES, ("variant",)),
        (PITCH, [1] * 8, ("variant",)),
        ([60, *PITCH], [Fraction(1, 2)] * 2 + VALUES[1:], ("variant",)),  # a note struck twice is no ornament
        ([p - (p in (64, 69)) for p in PITCH], VALUES, ("variant",)),  # nor is the minor a transposition
        ([p + 7 for p in [*PITCH[:-1], 72]], VALUES, ("transposition", "variant")),
    ],
)
def test_variants(pitch, values, kinds):
    found = relation(pitch, values)
    assert found.kinds == kinds
    assert 0.5 < found.similarity < 1


def test_one_rhythm_does_not_relate_different_tunes():
    one = [60, 62, 64, 65, 67, 69, 67, 64, 65, 62, 59, 62, 60, 64, 67, 72]
    other = [72, 67, 69, 71, 72, 64, 62, 69, 71, 74, 72, 69, 65, 62, 62, 60]
    assert relation(other, [1] * 16, one, [1] * 16) is None


SCALE = C_MAJOR[21:33]


@pytest.mark.parametrize(
    "other", [SCALE[::-1], C_MAJOR[35:23:-1], [*SCALE[:1:-1], 72, 55], [*SCALE[::-1], 59, 57], [74, *SCALE[:2:-1]]]
)
def test_a_scale_is_not_the_retrograde_of_another(other):
    found = relation(other, [1] * len(other), SCALE, [1] * len(SCALE))
    assert found is None or "retrograde" not in found.kinds


def test_a_scale_whose_rhythm_runs_backwards_too_is_a_retrograde():
    assert relation(SCALE[7::-1], VALUES[::-1], SCALE[:8]).kinds == ("retrograde",)


def test_two_notes_are_too_few_to_imitate():
    assert relation([67, 65], [1, 1], [60, 62], [1, 1]) is None


def test_a_retrograde_mirrors_rests():
    onset, duration = [0, 1, 4, 5, 6, 10, 12, 13, 16, 17], [1, 1, 1, 1, 2, 2, 1, 1, 1, 1]
    pitch = [60, 64, 62, 67, 69]
    melody = from_record({"pitch": pitch + pitch[::-1], "onset": onset, "duration": duration, "phrase_ends": [4]})
    assert forms_of([melody])[0].relations[0].kinds == ("retrograde",)


@given(melodies(min_notes=4, max_notes=20), st.integers(-12, 12), st.sampled_from(["1", "2", "1/3"]))
def test_any_transposition_at_any_speed_is_named(melody, shift, ratio):
    found = relation(
        [p + shift for p in melody.pitch], [d * Fraction(ratio) for d in melody.duration], melody.pitch, melody.duration
    )
    assume(len(set(melody.pitch)) > 2)
    speed = {"1": [], "2": ["augmentation"], "1/3": ["diminution"]}[ratio]
    if not found.change.backwards:  # a symmetrical phrase has two right names
        assert list(found.kinds) == (["transposition"] * bool(shift) + speed or ["repeat"])
    assert found.similarity == 1

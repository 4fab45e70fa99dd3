from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from breathmark.music.meter import beat_strength, is_meter, parse_meter
from breathmark.music.pitch import MODE_FIFTHS, key_fifths, key_tonic, signature_alters, transpose


@pytest.mark.parametrize(
    "signature", ["2/2", "2/4", "3/2", "3/4", "3/8", "4/4", "5/4", "6/4", "6/8", "7/8", "9/8", "12/8"]
)
def test_beats_and_their_strength_agree_with_music21(signature):
    theirs = pytest.importorskip("music21").meter.TimeSignature(signature)
    meter = parse_meter(signature)
    positions = [Fraction(step, 8) for step in range(int(8 * meter.bar))]
    assert meter.beats == theirs.beatCount
    assert [beat_strength(signature, position) for position in positions] == [
        theirs.getAccentWeight(float(position), forcePositionMatch=True) for position in positions
    ]


@pytest.mark.parametrize("text", ["", "4", "0/4", "4/0", "C", "4/4/4", "99999/4", "٤/٤"])
def test_unusable_signatures(text):
    assert not is_meter(text)


def test_key_signatures():
    assert [letter for letter, alter in signature_alters(3).items() if alter == 1] == ["F", "C", "G"]
    assert {letter for letter, alter in signature_alters(-2).items() if alter == -1} == {"B", "E"}
    assert (key_fifths("Bb", "major"), key_fifths("F#", "minor"), key_fifths("D", "dorian")) == (-2, 3, 0)


@given(st.integers(-7, 7), st.sampled_from(list(MODE_FIFTHS)))
def test_a_tonic_gives_back_its_signature(fifths, mode):
    assert key_fifths(key_tonic(fifths, mode), mode) == fifths


def test_transposition_keeps_spelling():
    assert transpose("F", 1, 5, -8, -14) == (64, "E4")
    assert transpose("C", 0, 4, -1, -2) == (58, "Bb3")

"""Bars that are inferred from the notes, and bars that the user gives."""

from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

import breathmark
from midi_files import line, midi, notes_at, notes_of, one, signature
from support import CASES, ROOT, TWINKLE, melodies

GREENSLEEVES = ROOT / "examples" / "greensleeves.krn"
[SONG] = breathmark.notes(GREENSLEEVES)
METER = tuple(map(int, SONG.meter[0].split("/")))
UPBEAT = SONG.bar_position[0]


def accompanied(beats, bars=16):
    """A bass note and then chords in each bar, under a plain tune."""
    harmonies = [(48, 64, 67), (41, 65, 69), (43, 62, 71), (48, 64, 67)] * (bars // 4)
    notes = []
    for bar, (bass, third, fifth) in enumerate(harmonies):
        notes += [
            (bar * beats, 1, bass),
            (bar * beats, beats - 1, third + 12),
            (bar * beats + beats - 1, 1, fifth + 12),
        ]
        notes += [(bar * beats + beat, 1, pitch) for beat in range(1, beats) for pitch in (third - 12, fifth - 12)]
    return notes


def test_a_pickup_at_the_first_tick_is_found_and_said_to_be(cli, tmp_path):
    (tmp_path / "song.mid").write_bytes(midi([signature(0, *METER), *notes_at(notes_of(SONG))]))
    [melody] = breathmark.notes(tmp_path)
    assert (melody.bar_position, melody.bar, melody.meter_inferred) == (SONG.bar_position, SONG.bar, True)
    assert f"bars of {SONG.meter[0]} inferred" in cli("segment", tmp_path).out


@pytest.mark.parametrize("pickup", [0, 1, 2, 3])
def test_a_programs_accents_show_the_bars_of_even_notes(pickup):
    events = line([60, 62, 64, 65, 67] * 8)
    loud = [(t, m.copy(velocity=105) if m.velocity and (not t or t // 480 % 4 == pickup) else m) for t, m in events]
    assert one(midi([signature(0, 4), *loud])).bar_position == tuple((beat - pickup) % 4 for beat in range(40))


def test_a_metre_that_the_notes_agree_with_is_the_files():
    melody = one(midi([signature(0, *METER), *notes_at(notes_of(SONG), UPBEAT)]))
    assert (melody.bar_position, melody.meter_inferred) == (SONG.bar_position, False)


@pytest.mark.parametrize("beats", [3, 4])
@pytest.mark.parametrize("silence", [0, 1, 2.25])
def test_bars_are_found_where_a_file_has_only_beats(beats, silence):
    melody = one(midi([signature(0, 1), *notes_at(accompanied(beats), silence)]), part="1")
    assert (set(melody.meter), melody.bar_position[:2], melody.meter_inferred) == ({f"{beats}/4"}, (0, beats - 1), True)


def beat(start, bars):
    """A rock drummer: the bass drum on 1 and 3, and the snare on 2 and 4."""
    return notes_at([(count, 0.25, (36, 38)[count % 2]) for count in range(4 * bars)], start, channel=9)


def test_a_band_that_plays_ahead_of_its_drums_keeps_its_barlines():
    pushed = [signature(0, 4), *notes_at(accompanied(4, 48), 3.5)]
    without, kept, moved = (one(midi(pushed, drums), part="1") for drums in ([], beat(4, 48), beat(3.5, 48)))
    assert (kept.bar_position[0], kept.meter_inferred) == (3.5, False)
    assert [(melody.bar_position[0], melody.meter_inferred) for melody in (without, moved)] == [(0, True)] * 2


@pytest.mark.parametrize("song", ["band015", "band019", "band023", "band084", "band100", "band101"])
def test_real_bands_keep_their_barlines(corpora, song):
    assert not one((corpora / "band" / f"{song}.mid").read_bytes()).meter_inferred


def test_our_own_clips_keep_bars_that_their_notes_speak_against(tmp_path):
    [odd] = breathmark.notes(GREENSLEEVES, pickup=0)
    whole = odd.with_phrases([len(odd) - 1], "file")
    breathmark.segment(whole, keep_phrases=True, phrases_to=tmp_path, phrases_as="midi")
    [clip] = breathmark.notes(tmp_path)
    assert (clip.bar_position, clip.meter_inferred) == (odd.bar_position, False)


@pytest.mark.parametrize("late", [0.15, 0.3, 0.6, 0.85])
def test_bars_that_are_not_where_the_file_has_them_are_said_to_be_inferred(late):
    melody = one(midi([signature(0, 4), *notes_at(accompanied(4), 3 + late)]), part="1")
    assert (melody.bar_position[0], melody.meter_inferred) == (0, True)


def test_a_file_without_a_metre_has_none_until_the_user_names_it():
    data = midi(notes_at(notes_of(SONG)))
    assert set(one(data).meter) == {None}
    assert one(data, meter=SONG.meter[0]).bar_position == SONG.bar_position


def test_a_waltz_in_a_sequencers_four_four():
    assert set(one(midi([signature(0, 4), *notes_at(accompanied(3, 32))])).meter) == {"3/4"}


def test_the_bars_start_again_after_a_short_one():
    notes = accompanied(4) + [(64, 2, 72)] + [(66 + onset, length, pitch) for onset, length, pitch in accompanied(4)]
    melody = one(midi([signature(0, 1), *notes_at(notes)]), part="1")
    assert melody.bar_position[:24] == melody.bar_position[-24:] == (0, 3) * 12


@pytest.mark.parametrize(
    ("case", "options", "meter", "positions"),
    [
        ("no_time_signature", {"meter": "4/4"}, "4/4", (0, 1, 1.5, 2, 0, 1)),
        ("no_time_signature", {"meter": "3/4", "pickup": 1}, "3/4", (2, 0, 0.5, 1, 0, 1)),
        ("unpadded_pickup", {"pickup": 0}, "3/4", (0, 1, 0, 1, 0, 1)),
        ("pickup_as_metre", {"meter": "2/4"}, "2/4", (1, 0, 0, 1, 0)),
    ],
)
def test_the_user_overrules_midi(case, options, meter, positions):
    [melody] = breathmark.notes(CASES / f"midi_{case}.mid", **options)
    assert (set(melody.meter), melody.bar_position[:6], melody.meter_inferred) == ({meter}, positions, False)


def test_the_user_overrules_notation():
    [melody] = breathmark.notes(TWINKLE, meter="3/4", pickup="1/2")
    assert melody.bar_position == tuple((onset - Fraction(1, 2)) % 3 for onset in melody.onset)
    assert melody.bar[:5] == ("0", "1", "1", "1", "2")
    assert breathmark.notes(GREENSLEEVES, meter=SONG.meter[0], pickup=SONG.onset[1]) == [SONG]
    [longer] = breathmark.notes(GREENSLEEVES, meter="4/2")
    assert longer.bar_position[:2] == (8 - SONG.onset[1], 0)


@given(
    melodies(), st.sampled_from([("3/4", 3), ("4/4", 4), ("7/8", Fraction(7, 2))]), st.sampled_from(["0", "1", "1/3"])
)
def test_any_melody_takes_any_bars(melody, meter, pickup):
    [barred] = breathmark.notes(melody, meter=meter[0], pickup=pickup)
    assert (barred.onset, barred.duration, set(barred.meter)) == (melody.onset, melody.duration, {meter[0]})
    assert barred.bar_position == tuple((onset - Fraction(pickup)) % meter[1] for onset in melody.onset)


def test_a_pickup_needs_a_metre(cli):
    outcome = cli("notes", CASES / "midi_no_time_signature.mid", "--pickup", "1")
    assert outcome.status == 1
    assert "give --meter too" in outcome.err

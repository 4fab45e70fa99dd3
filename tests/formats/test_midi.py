"""The MIDI reader, on files that mido wrote."""

import random
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from breathmark.display import lyrics_of
from breathmark.errors import ReadError
from marking import read
from midi_files import line, meta, midi, note, signature, texts
from support import melodies

TUNE = [60, 60, 67, 67, 69, 69, 67, 65, 65, 64, 64, 62, 62, 60]
RHYTHM = [1, 0.5, 0.5, 1, 1, 1.5, 0.5, 2] * 4


def one(data, **options):
    [melody] = read(data, "midi", **options)
    return melody


def name(text):
    return [meta(0, "track_name", name=text)]


def chords(count, lowest=72):
    return [event for step in (0, 4, 7) for event in line([lowest + step] * count, 960)]


def played(stretch, jitter, lag=0):
    chance, events, time = random.Random(1), [], 4
    for index, value in enumerate(RHYTHM):
        on = round(480 * time * stretch + lag + chance.uniform(-jitter, jitter))
        events += note(on, on + round(480 * value * stretch * chance.uniform(0.8, 0.97)), 60 + index % 5)
        time += value
    return midi([signature(0, 4), *events])


@given(melodies(), st.sampled_from([96, 120, 384, 480, 960]))
def test_sequenced_notes_come_back_exactly(melody, resolution):
    times = zip(melody.onset, melody.duration, melody.pitch)
    events = [e for on, length, p in times for e in note(int(on * resolution), int((on + length) * resolution), p)]
    found = one(midi(events, resolution=resolution))
    assert (found.pitch, found.onset, found.performed) == (melody.pitch, melody.onset, False)


def test_written_rests_stay_and_short_releases_go():
    values = [(0, 1), (1, 0.75), (2, 0.5), (3, 1), (4, 3.5), (8, 4), (12, 1), (13, 1), (14, 2)]
    events = [e for on, length in values for e in note(on * 480, round((on + 0.95 * length) * 480), 60)]
    assert list(one(midi(events)).duration) == [length for _, length in values]


def test_tuplets_that_the_resolution_rounds():
    onsets = [0, *(1 + Fraction(n, 3) for n in range(3)), *(2 + Fraction(n, 5) for n in range(5)), 3, 4, 5, 6]
    ticks = [round(onset * 1024) for onset in onsets]
    events = [e for on, off in zip(ticks, ticks[1:] + ticks[:1]) if off for e in note(on, off, 60)]
    assert list(one(midi(events, resolution=1024)).onset) == onsets[:-1]


@pytest.mark.parametrize("lag", [0, 20, -20])
def test_playing_to_a_click_is_quantised(lag):
    melody = one(played(1, 22, lag))
    assert (list(melody.duration), melody.performed, melody.start) == (RHYTHM, False, 4)
    assert melody.bar_position[:6] == (0, 1, 1.5, 2, 3, 0)


def test_free_playing_keeps_its_timing_and_has_no_metre():
    melody = one(played(1.21, 22))
    assert melody.performed
    assert set(melody.meter) == set(melody.bar) == {None}
    first = melody.place[0][1]
    assert melody.onset == tuple(Fraction(place[1] - first, 480) for place in melody.place)
    assert melody.duration[:8] == tuple(Fraction(place[2] - place[1], 480) for place in melody.place[:8])


def test_seconds_follow_the_tempo_and_places_hold_ticks():
    tempos = [meta(0, "set_tempo", tempo=1_000_000), meta(960, "set_tempo", tempo=250_000)]
    melody = one(midi(tempos, line([60, 62, 64, 65])))
    assert (melody.seconds, melody.tempo) == ((0, 1, 2, 2.25), 60)
    assert melody.place[1] == (2, 480, 960) * 2


def test_time_by_the_clock():
    data = bytearray(midi(line([60, 62, 64], 500)))
    data[12:14] = bytes([256 - 25, 40])  # 25 frames a second, 40 ticks a frame
    melody = one(bytes(data))
    assert (melody.seconds, melody.performed) == ((0, 0.5, 1), True)


def test_short_bars_written_as_time_signatures():
    bars = [signature(0, 1), signature(480, 4), signature(2400, 3), signature(3840, 1), signature(4320, 4)]
    melody = one(midi([*bars, signature(6240, 3)], line([60] * 16)))
    assert set(melody.meter) == {"4/4"}
    assert melody.bar_position == (3, *(0, 1, 2, 3) * 3, 0, 1, 2)
    assert "".join(melody.bar) == "0111122223333444"


def test_a_real_change_of_metre_and_key():
    conductor = [signature(0, 2), signature(1920, 3), signature(3360, 2), meta(1920, "key_signature", key="Gm")]
    melody = one(midi(conductor, line([60] * 11)))
    assert melody.bar_position == (0, 1, 0, 1, 0, 1, 2, 0, 1, 0, 1)
    assert melody.keys == ((4, -2, "G", "minor"),)


def test_channels_are_parts_and_drums_are_not():
    data = midi([*name("Song"), *line(TUNE, channel=3), *line([36] * 14, channel=9), *line([48] * 14)], type=0)
    parts = read(data, "midi", part="all")
    assert [(part.part, part.pitch[0], part.title) for part in parts] == [
        ("channel 1", 48, "Song"),
        ("channel 4", 60, "Song"),
    ]
    with pytest.raises(ReadError, match="only drums"):
        one(midi(line(TUNE, channel=9)))


def test_the_line_is_the_top_of_chords_and_skips_what_starts_beneath_a_held_note():
    right_hand = [*note(0, 960, 72), *note(0, 960, 67), *note(960, 1500, 71), *note(1440, 1920, 69)]
    assert one(midi([*right_hand, *line([48, 55, 52, 55] * 2, 240)])).pitch == (72, 71, 69)


def test_a_missing_release_does_not_swallow_later_notes():
    events = line([72, 60, 62, 72, 64, 65])
    del events[1]
    melody = one(midi(events))
    assert (melody.pitch, set(melody.duration)) == ((72, 60, 62, 72, 64, 65), {1})


def test_melody_by_lyrics_then_name_then_rule():
    drone = line([55] * 14)
    assert one(midi(chords(7), line(TUNE), drone)).part_number == "2"
    assert one(midi(chords(7), line(TUNE) + name("Backing vocals"), drone + name("MELODY"))).part_number == "3"
    assert one(midi(line(TUNE) + name("Melody"), drone + texts(["la "] * 14))).part_number == "2"


def test_words_in_a_track_of_their_own_go_to_the_part_that_sings_them():
    running = line([84, 86] * 28, 120)
    melody = one(midi(texts(["la "] * 14), running, line(TUNE)))
    assert (melody.pitch, melody.syllables) == (tuple(TUNE), ("la",) * 14)


@pytest.mark.parametrize(
    ("kind", "words"),
    [
        ("lyrics", ["Twin", "kle ", "lit", "tle ", "star\r"]),
        ("lyrics", ["Twin-", "kle", "lit-", "tle", "star"]),
        ("lyrics", ["Twin- ", "kle ", "lit- ", "tle ", "star "]),
        ("text", ["\\Twin", "kle", "/lit", "tle", " star"]),
    ],
)
def test_ways_of_parting_words(kind, words):
    remarks = [meta(0, "text", text="@KMIDI KARAOKE FILE"), meta(0, "text", text="made by hand")]
    melody = one(midi(remarks + texts(words, kind), line(TUNE[:5])))
    assert lyrics_of(melody, 0, 4) == "Twinkle little star"


def test_text_events_are_words_only_in_karaoke():
    assert one(midi(texts(["C", "G", "F"], "text") + line(TUNE[:3]))).syllables is None


@pytest.mark.parametrize(
    ("words", "charset", "option"),
    [("月亮走", "gbk", "gbk"), ("さくら", "shift_jis", "shift_jis"), ("äöü", "utf-8", None), ("äöü", "latin1", None)],
)
def test_encodings_of_lyrics(words, charset, option):
    data = midi(name(words), line(TUNE[:3]) + texts(words), charset=charset)
    melody = one(data, encoding=option)
    assert (melody.syllables, melody.title) == (tuple(words), words)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (midi(line(TUNE))[:-9], "track 1 of 1 is missing or cut short"),
        (midi(line(TUNE))[:10], "inside its header"),
        (midi(line(TUNE), line(TUNE), type=2), "format 2"),
        (midi(name("Silence")), "no notes"),
        (midi(note(0, 1, 60) + note(2**27, 2**27 + 1, 62), resolution=1), "limit of 10,000,000 quarter notes"),
    ],
    ids=["cut", "header", "format 2", "silent", "endless"],
)
def test_refusals(data, cause):
    with pytest.raises(ReadError, match=cause):
        one(data)


def test_bytes_after_the_last_track_are_passed_over():
    assert one(midi(line(TUNE)) + b"\x1a" * 37).pitch == tuple(TUNE)

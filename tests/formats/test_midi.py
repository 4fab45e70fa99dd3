"""The MIDI reader, on files that mido wrote."""

import random
from fractions import Fraction

import mido
import pytest
from hypothesis import given
from hypothesis import strategies as st

import breathmark
from breathmark.errors import ReadError
from breathmark.formats.midi.chunks import read_layout
from breathmark.formats.midi.events import read_events
from breathmark.music.passages import lyrics_of
from breathmark.music.score import QUARTER
from marking import marked, read
from midi_files import control, events_of, line, meta, midi, name, note, one, program, signature, texts
from support import CASES, melodies

TUNE = [60, 60, 67, 67, 69, 69, 67, 65, 65, 64, 64, 62, 62, 60]
RHYTHM = [1, 0.5, 0.5, 1, 1, 1.5, 0.5, 2] * 4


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
    assert melody.end_seconds == (1, 2, 2.25, 2.5)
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
        ("2 (channel 4)", 60, "Song"),
    ]
    with pytest.raises(ReadError, match="only drums"):
        one(midi(line(TUNE, channel=9)))


def test_the_line_is_the_top_of_chords_and_skips_what_starts_beneath_a_held_note():
    right_hand = [*note(0, 960, 72), *note(0, 960, 67), *note(960, 1500, 71), *note(1440, 1920, 69)]
    assert one(midi([*right_hand, *line([48, 55, 52, 55] * 2, 240)]), part="1").pitch == (72, 71, 69)


def test_a_missing_release_does_not_swallow_later_notes():
    events = line([72, 60, 62, 72, 64, 65])
    del events[1]
    melody = one(midi(events))
    assert (melody.pitch, set(melody.duration)) == ((72, 60, 62, 72, 64, 65), {1})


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


def score_of(data, tmp_path):
    (tmp_path / "song.mid").write_bytes(data)
    return breathmark.read(tmp_path / "song.mid")[0]


MESSAGES = st.sampled_from(
    [
        mido.Message("note_on", note=60),
        mido.Message("note_on", note=127, velocity=0),
        mido.Message("note_off", note=0, channel=3),
        mido.Message("program_change", program=5),
        mido.Message("aftertouch", value=9),
        mido.Message("pitchwheel", pitch=-300),
        mido.Message("sysex", data=[1, 2, 3]),
        mido.MetaMessage("text", text="\x90" * 200),
    ]
)


@given(st.lists(st.lists(st.tuples(st.sampled_from([0, 5, 200, 20_000, 3_000_000]), MESSAGES)), min_size=1, max_size=3))
def test_events_are_those_that_mido_reads(tracks):
    data = midi(*tracks)
    events = read_events(data, read_layout(data).tracks)
    theirs = [(n, tick, *m.bytes()[:2]) for n, track in enumerate(events_of(data)) for tick, m in track]
    assert list(zip(events.track, events.tick, events.status, events.first)) == theirs


def test_the_score_has_every_note_and_each_chord_starts_together(tmp_path):
    chance = random.Random(2)
    written = [(beat, pitch) for beat in range(4, 36) for pitch in (48, 64, 67, 72)]
    played = [(pitch, note(on := beat * 480 + chance.randint(-12, 12), on + 440, pitch)) for beat, pitch in written]
    hands = ([e for pitch, events in played if (pitch > 60) == right for e in events] for right in (True, False))
    score = score_of(midi(*hands), tmp_path)
    assert sorted((note.onset / QUARTER, note.pitch) for note in score.notes) == written
    assert {note.duration for note in score.notes} == {QUARTER}


def test_overlapping_notes_of_one_key_end_in_their_order(tmp_path):
    stray = note(0, 0, 60)[1:]
    score = score_of(midi([*stray, *note(480, 1440, 60), *note(960, 1920, 60)]), tmp_path)
    assert [note.place[1:] for note in score.notes] == [(480, 1440), (960, 1920)]


def test_a_part_has_the_sound_that_any_track_gave_its_channel(tmp_path):
    setup = [program(73, 2), control(0, 7, 90, 2), control(0, 10, 20, 2), control(0, 7, 5, 1)]
    assert score_of(midi(setup, line(TUNE, channel=2)), tmp_path).parts[0].sound == (73, 64, 90, 20)


@pytest.mark.parametrize("offset", [70, 170, 310])
def test_music_that_lies_beside_the_beats_keeps_its_rhythm(offset):
    events = [(tick + offset, message) for tick, message in events_of(played(1, 4))[0] if not message.is_meta]
    melody = one(midi(events))
    assert (list(melody.duration), melody.performed) == (RHYTHM, False)


def system(*data):
    return 0, mido.Message("sysex", data=data)


@pytest.mark.parametrize(
    ("setup", "channel", "is_part"),
    [
        (name("Snare Drum"), 1, False),
        (name("Drumkit"), 1, False),
        (name("Little Drummer Boy"), 1, True),
        (name("The Fife and Drum"), 1, True),
        ([*name("Drums"), program(73, 1)], 1, True),
        ([control(0, 0, 120, 1)], 1, False),
        ([control(0, 0, 121, 9)], 9, True),
        ([control(0, 0, 0, 9), program(16, 9)], 9, False),
        ([system(0x43, 0x10, 0x4C, 0, 0, 0x7E, 0), control(0, 0, 127, 1)], 1, False),
        ([control(0, 0, 127, 1)], 1, True),
        ([system(0x41, 0x10, 0x42, 0x12, 0x40, 0x1A, 0x15, 2, 0x0F)], 10, False),
        ([system(0x41, 0x10, 0x42, 0x12, 0x40, 0x10, 0x15, 0, 0x1B)], 9, True),
    ],
)
def test_what_is_drums(setup, channel, is_part):
    parts = read(midi(line([48] * 14), setup + line(TUNE, channel=channel)), "midi", part="all")
    assert [part.pitch[-3] for part in parts] == [48, 62][: 1 + is_part]


@pytest.mark.parametrize(
    ("kind", "words"),
    [
        ("lyrics", ["One ", "two ", "three\r", "four ", "fi", "ve\n"]),
        ("lyrics", ["One ", "two ", "three\\r", "four ", "fi", "ve\\n"]),
        ("lyrics", ["{@LATIN}One[wun] ", "two ", "three \\r", "four\\t", "fi", "ve"]),
        ("lyrics", ["<One^", "two^", "three/", ">four^", "fi", "ve/"]),
        ("lyrics", ["One^", "two%", "three", "<four^", "fi", "ve"]),
        ("text", ["\\One", " two", " three", "/four", " fi", "ve"]),
    ],
)
def test_a_break_between_lines_of_words_is_evidence(kind, words):
    melody = one(midi([meta(0, "text", text="@KMIDI"), *texts(words, kind)], line(TUNE[:6])))
    assert (lyrics_of(melody, 0, 5), melody.evidence["line_end"][:5]) == ("One two three four five", (0, 0, 1, 0, 0))
    assert melody.phrase_ends is None


def test_a_return_after_every_word_ends_no_line():
    assert "line_end" not in one(midi(texts(["la\r"] * 14) + line(TUNE))).evidence


def test_words_that_say_they_are_japanese():
    data = midi([meta(0, "lyrics", text="{@JP}"), *texts("さくら"), *line(TUNE[:3])], charset="shift_jis")
    assert one(data).syllables == tuple("さくら")


@pytest.mark.parametrize("error", [-4, -1, 1, 3, 500])
@pytest.mark.parametrize("track", [0, 1])
def test_a_miscounted_track_is_read_to_its_end(track, error):
    data = midi(line([48] * 14), line(TUNE))
    start, end = read_layout(data).tracks[track]
    wrong = data[: start - 4] + (end - start + error).to_bytes(4) + data[start:]
    assert read(wrong, "midi", part="all") == read(data, "midi", part="all")


@pytest.mark.parametrize("case", ["riff_wrapper", "lyrics_xf_chunk", "track_length_too_long"])
def test_odd_containers_can_be_marked(case):
    data = (CASES / f"midi_{case}.mid").read_bytes()
    copy = marked(data, "midi", [2])
    assert (one(copy).phrase_ends[0], one(copy).syllables, copy[-12:]) == (2, one(data).syllables, data[-12:])
    assert not copy.startswith(b"RIFF") or int.from_bytes(copy[4:8], "little") == len(copy) - 8

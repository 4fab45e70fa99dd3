"""Markers in MIDI files, as mido reads them."""

from hypothesis import given
from hypothesis import strategies as st

from marking import marked, music, read
from midi_files import events_of, line, meta, midi, texts
from support import CASES

TUNE = [60, 62, 64, 65, 67, 65, 64, 62]


def markers(data):
    return [(tick, message.text) for tick, message in events_of(data)[0] if message.type == "marker"]


def others(data):
    def is_ours(message):
        return message.type in ("marker", "text") and ("Phrase" in message.text or "breathmark" in message.text)

    return [[e for e in track if not is_ours(e[1]) and e[1].type != "end_of_track"] for track in events_of(data)]


def test_a_marker_starts_each_phrase_and_other_tracks_keep_their_bytes():
    data = midi([meta(0, "marker", text="Verse")], line(TUNE))
    copy = marked(data, "midi", [3])
    assert markers(copy) == [(0, "Verse"), (0, "Phrase 1 (part 1)"), (1920, "Phrase 2 (part 1)")]
    assert copy.endswith(data[data.rindex(b"MTrk") :])
    assert read(data, "midi")[0].phrase_ends is None


@given(st.sets(st.integers(0, 7)), st.sets(st.integers(0, 7)))
def test_marking_again_leaves_only_the_new_marks(first, second):
    data = midi(line(TUNE) + texts("abcd", step=960), type=0)  # mido writes running status
    copy = marked(marked(data, "midi", first), "midi", second)
    [melody] = read(copy, "midi")
    assert (melody.phrase_ends, melody.phrases_from, melody.breaths) == (tuple(sorted({*second, 7})), "user", ())
    assert others(copy) == others(data)
    assert marked(copy, "midi", second) == copy


def test_running_status_is_restated_after_a_marker():
    copy = marked(midi(line(TUNE), type=0), "midi", [3])
    assert b"Phrase 2 (part 1)\x00\x90" in copy


def test_each_part_has_its_own_markers():
    data = midi(line(TUNE), line([48] * 4, 960))
    copy = marked(marked(data, "midi", [3], [0], part="all"), "midi", None, [2], part="all")
    assert [melody.phrase_ends for melody in read(copy, "midi", part="all")] == [(3, 7), (2, 3)]


def test_a_marker_that_the_user_adds_is_a_breath_and_stays():
    [track] = events_of(marked(midi(line(TUNE)), "midi", [3]))
    edited = midi([*track[:-1], meta(2880, "marker", text="Phrase 9 (part 1)")])
    [melody] = read(edited, "midi")
    assert (melody.phrase_ends, melody.breaths) == ((3, 5, 7), (5,))
    assert read(marked(edited, "midi", [1, 5]), "midi")[0].breaths == (5,)


def test_the_note_is_not_sung_in_karaoke():
    data = (CASES / "midi_karaoke_text_events.kar").read_bytes()
    copy = marked(data, "midi", [2])
    assert b"@Ibreathmark" in copy
    assert music(read(copy, "midi")[0]) == music(read(data, "midi")[0])

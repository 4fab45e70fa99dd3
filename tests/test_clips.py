"""Clips with every track, markers for sections, and the objects of other libraries."""

import csv
import io
from fractions import Fraction

import pytest

import breathmark
from reporting.tunes import HYMN
from support import TWINKLE

mido = pytest.importorskip("mido")
BEAT = 480


def track(name, channel, program, notes, *more):
    """Each note is its first beat, its length, its pitch and its velocity."""
    timed = [
        (0, mido.MetaMessage("track_name", name=name)),
        (0, mido.Message("program_change", channel=channel, program=program)),
        *more,
    ]
    for on, length, pitch, velocity in notes:
        timed.append((round(on * BEAT), mido.Message("note_on", channel=channel, note=pitch, velocity=velocity)))
        timed.append((round((on + length) * BEAT), mido.Message("note_off", channel=channel, note=pitch)))
    timed.sort(key=lambda event: (event[0], event[1].type == "note_on"))
    return mido.MidiTrack(
        message.copy(time=tick - before) for (tick, message), (before, _) in zip(timed, [(0, 0), *timed])
    )


@pytest.fixture
def band(tmp_path):
    melody = breathmark.notes(TWINKLE)[0]
    tune = [(*note, 60 + index) for index, note in enumerate(zip(melody.onset, melody.duration, melody.pitch))]
    slower = 8 * BEAT, mido.MetaMessage("set_tempo", tempo=750_000)
    quieter = 10 * BEAT, mido.Message("control_change", channel=1, control=7, value=50)
    tracks = [
        track("Melody", 0, 73, tune, (0, mido.MetaMessage("time_signature")), slower),
        track("Bass", 1, 33, [(bar * 4, 4, 36 + bar, 90) for bar in range(12)], quieter),
        track("Drums", 9, 0, [(beat, 0.25, 36, 110) for beat in range(48)]),
    ]
    mido.MidiFile(ticks_per_beat=BEAT, tracks=tracks).save(tmp_path / "band.mid")
    return tmp_path / "band.mid"


def struck(track):
    return [(message.note, message.velocity) for message in track if message.type == "note_on" and message.velocity]


def test_a_clip_holds_every_track_with_its_programs_and_velocities_and_the_table_names_it(cli, band, tmp_path):
    rows = list(
        csv.DictReader(
            io.StringIO(cli("segment", band, "--csv", "--phrases-to", tmp_path / "clips", "--all-tracks").out)
        )
    )
    assert [row["letter"] for row in rows] == list(breathmark.form(band)[0].phrase_letters)
    original, clips = mido.MidiFile(band), [mido.MidiFile(row["clip"]) for row in rows]
    for number in range(3):
        assert [note for clip in clips for note in struck(clip.tracks[number])] == struck(original.tracks[number])
    last = [message for own in clips[-1].tracks for message in own]
    assert [message.program for message in last if message.type == "program_change"] == [73, 33, 0]
    assert [message.value for message in last if message.type == "control_change"] == [50]
    assert clips[-1].length == pytest.approx(float(rows[-1]["end_seconds"]) - float(rows[-1]["start_seconds"]))


def test_a_clip_may_hold_a_section_and_all_the_staves_of_notation(tmp_path):
    (tmp_path / "hymn.abc").write_text(HYMN)
    (result,) = breathmark.segment(
        tmp_path / "hymn.abc", phrases_to=tmp_path / "clips", all_tracks=True, clip="sections", phrase_length="shorter"
    )
    files = list(dict.fromkeys(result.clips))
    assert len(files) == len(result.section_ends) < len(result.clips)
    pitches = [pitch for file in files for own in mido.MidiFile(file).tracks for pitch, _ in struck(own)]
    assert sorted(pitches) == sorted(note.pitch for note in breathmark.read(tmp_path / "hymn.abc")[0].notes)


@pytest.mark.parametrize("all_tracks", [False, True])
def test_a_clip_of_notation_has_the_tempo_that_was_asked_for(tmp_path, all_tracks):
    (tmp_path / "hymn.abc").write_text(HYMN.replace("K:", "Q:1/4=100\nK:"))
    (result,) = breathmark.segment(
        tmp_path / "hymn.abc", phrases_to=tmp_path / "clips", phrases_as="midi", all_tracks=all_tracks, tempo=60
    )
    assert {message.tempo for message in mido.MidiFile(result.clips[0]) if message.type == "set_tempo"} == {1_000_000}


def test_clips_of_sections_leave_those_of_phrases_and_have_the_words(cli, tmp_path):
    options = "--phrases-to", tmp_path, "--all-tracks"
    rows = list(csv.DictReader(io.StringIO(cli("segment", TWINKLE, "--csv", "--sort", "doubt", *options).out)))
    cli("segment", TWINKLE, "--clip", "sections", *options)
    first, *others = (mido.MidiFile(row["clip"]) for row in rows)
    words = "".join(message.text for message in first if message.type == "lyrics")
    assert (words.strip(), len(others), len(list(tmp_path.glob("sections_twinkle-*"))) > 1) == (
        rows[0]["words"],
        5,
        True,
    )


def test_sections_go_into_a_copy_as_markers_once(band, tmp_path):
    (copy,) = breathmark.annotate(band, tmp_path / "out", with_labels="sections")
    (again,) = breathmark.annotate(copy.path, tmp_path / "again", with_labels="sections")
    now, markers = 0, []
    for message in mido.MidiFile(again.path).tracks[0]:
        now += message.time
        markers += (
            [(Fraction(now, BEAT), message.text)] if message.type == "marker" and "Section" in message.text else []
        )
    largest = breathmark.form(band)[0].outline.largest
    assert markers == [(span.onset, f"Section {span.letter} (from the model)") for span in largest]
    assert breathmark.form(again.path)[0].outline.largest == largest


@pytest.mark.parametrize(
    ("library", "loader"), [("mido", "MidiFile"), ("pretty_midi", "PrettyMIDI"), ("partitura", "load_performance_midi")]
)
def test_a_librarys_midi_object_is_an_input(band, library, loader):
    (found,), (expected,) = (
        breathmark.segment(getattr(pytest.importorskip(library), loader)(str(band))),
        breathmark.segment(band),
    )
    assert found.melody.pitch == expected.melody.pitch
    assert found.phrase_ends == expected.phrase_ends or library == "partitura"  # whose performance has no bars
    assert found.melody.seconds == pytest.approx(expected.melody.seconds, abs=0.01)


def test_a_phrase_has_its_onset_its_seconds_and_its_letter(band):
    phrases = breathmark.segment(band, phrase_length="2bars")[0].phrases
    assert [(phrase.onset, phrase.seconds) for phrase in phrases[:3]] == [(0, 0), (8, 4), (16, 10)]
    assert tuple(phrase.letter for phrase in phrases) == breathmark.form(band, phrase_length="2bars")[0].phrase_letters
    assert breathmark.segment([60, 62, 64])[0].phrases[0].seconds is None
    assert breathmark.segment(TWINKLE, tempo=30)[0].phrases[1].seconds == 16


def test_a_music21_stream_gets_a_marked_copy(tmp_path):
    music21 = pytest.importorskip("music21")
    stream = music21.corpus.parse("bach/bwv66.6")
    copy = breathmark.annotate(stream, with_labels="cadences")

    def breaths(score):
        notes = score.parts[0].flatten().notes
        return [
            note.offset + note.quarterLength
            for note in notes
            if any("BreathMark" in sign.classes for sign in note.articulations)
        ]

    (analysis,) = breathmark.analyse(stream)
    assert (breaths(copy), breaths(stream)) == ([label.end for label in analysis.labels_of("phrase")][:-1], [])
    texts = [(text.offset, text.content) for text in copy.flatten().getElementsByClass("TextExpression")]
    assert texts == [(label.onset, f"‹{label.text}›") for label in analysis.labels_of("cadence")]
    for marked in copy, copy.write("musicxml", tmp_path / "copy.musicxml"):
        assert [(melody.phrases_from, melody.breaths) for melody in breathmark.notes(marked)] == [("model", ())]
    again, fresh = (
        breathmark.annotate(each, with_labels="cadences", replace=True, phrase_length="longer")
        for each in (copy, stream)
    )
    assert breaths(again) == breaths(fresh) != breaths(copy)
    assert len(again.flatten().getElementsByClass("TextExpression")) == len(texts)

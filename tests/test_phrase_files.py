"""segment --phrases-to."""

import json
import os

import mido

import breathmark
from support import ROOT, TWINKLE, tune


def test_each_phrase_reads_back_as_a_melody(cli, tmp_path):
    [whole] = cli("segment", TWINKLE, "--json", "--phrases-to", tmp_path).records
    phrases = breathmark.notes(tmp_path)
    assert [len(phrase) for phrase in phrases] == [
        b - a for a, b in zip([-1, *whole["phrase_ends"]], whole["phrase_ends"])
    ]
    assert [pitch for phrase in phrases for pitch in phrase.pitch] == whole["pitch"]
    assert [str(phrase.start + onset) for phrase in phrases for onset in phrase.onset] == whole["onset"]
    assert {phrase.phrases_from for phrase in phrases} == {"model"}


def test_names_are_safe_and_do_not_collide(tmp_path):
    ids = ["../../x", "X", "x", "x", ".", "é" * 300]
    breathmark.segment([tune([60 + n], id=id) for n, id in enumerate(ids)], phrases_to=tmp_path / "out")
    assert os.listdir(tmp_path) == ["out"]
    assert sorted(phrase.pitch[0] for phrase in breathmark.notes(tmp_path / "out")) == list(range(60, 66))
    assert len({name.casefold() for name in os.listdir(tmp_path / "out")}) == 6


def test_a_second_run_replaces_its_own_files_and_no_others(tmp_path):
    (tmp_path / "melody-01.jsonl").write_text("mine")
    breathmark.segment(tune([60, 62, 64]), model="always", phrases_to=tmp_path)
    breathmark.segment(tune([60, 62, 64]), model="rest", phrases_to=tmp_path)
    assert sorted(os.listdir(tmp_path)) == ["melody-01.jsonl", "melody~2-01.jsonl"]
    assert (tmp_path / "melody-01.jsonl").read_text() == "mine"
    assert json.loads((tmp_path / "melody~2-01.jsonl").read_text())["pitch"] == [60, 62, 64]


def test_the_folder_may_not_lie_among_the_inputs(cli, tmp_path):
    outcome = cli("segment", tmp_path, "--phrases-to", tmp_path / "phrases")
    assert outcome.status == 1
    assert "would be read as inputs" in outcome.err


def test_a_clip_holds_its_phrase_at_its_place_in_the_bar(cli, tmp_path):
    song = ROOT / "examples" / "greensleeves.krn"
    [result] = breathmark.segment(song, phrases_to=tmp_path, phrases_as="midi")
    whole, clips = result.melody, breathmark.notes(tmp_path)
    assert len(clips) == len(whole.spans) > 1
    for clip, (first, last) in zip(clips, whole.spans):
        phrase = whole.excerpt(first, last)
        assert (clip.pitch, clip.onset, clip.bar_position) == (phrase.pitch, phrase.onset, phrase.bar_position)
        assert tuple(m.note for m in mido.MidiFile(clip.source) if m.type == "note_on") == phrase.pitch


def test_a_clip_is_replaced_unless_it_was_edited(cli, tmp_path):
    command = "segment", TWINKLE, "--phrases-to", tmp_path, "--phrases-as", "midi"
    assert cli(*command).status == cli(*command).status == 0
    first = tmp_path / "twinkle-01.mid"
    assert len(os.listdir(tmp_path)) == len(breathmark.segment(TWINKLE)[0].phrase_ends)
    mido.MidiFile(first).save(first)
    saved = first.read_bytes()
    assert ("--force" in cli(*command).err, first.read_bytes()) == (True, saved)

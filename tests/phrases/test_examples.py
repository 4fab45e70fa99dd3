"""Phrased melodies, and corrections, carry their phrases to their variants."""

import subprocess
import sys

import pytest

import breathmark
from breathmark import BreathmarkError
from support import write_melodies
from variants import GREENSLEEVES, HYMN, JOY, KESH, setting

ENDS = (18, len(GREENSLEEVES) - 1)  # half as many as the model finds
ODD = (9, 13, 18, 28, 32, len(GREENSLEEVES) - 1)


def variant(id, moved=2, **fields):
    return setting(GREENSLEEVES, id, moved=[moved], **fields)


def examples(ends, count=4):
    return [variant(f"sung {number}", 3 + 5 * number, up=number, phrase_ends=ends) for number in range(count)]


@pytest.mark.parametrize("ends", [ENDS, ODD])
def test_a_variant_takes_the_phrases_of_its_examples_and_is_still_the_models(ends):
    assert breathmark.segment(variant("new")).phrase_ends != ends
    result = breathmark.segment(variant("new"), examples=examples(ends), jobs=1)
    assert (result.phrase_ends, result.melody.phrases_from, result.melody.model) == (ends, "model", "default")


def test_the_reason_names_the_example(cli, tmp_path):
    song, phrased = (
        write_melodies(tmp_path / "new.jsonl", variant("new")),
        write_melodies(tmp_path / "old.jsonl", *examples(ODD)),
    )
    assert "its variant sung " in cli("segment", song, "--examples", phrased, "--explain").out


def test_other_tunes_are_left_as_they_were():
    alone, advised = (breathmark.segment([KESH, JOY, HYMN], examples=given, jobs=1) for given in (None, examples(ODD)))
    assert [result.to_record() for result in advised] == [result.to_record() for result in alone]


def test_corrections_are_examples_even_where_their_songs_are_not_among_the_inputs(cli, tmp_path):
    songs = write_melodies(tmp_path / "songs.jsonl", *(melody.unmarked() for melody in examples(ODD)))
    corrected = [melody.with_phrases(ODD, "user") for melody in breathmark.notes(songs)]
    fixes, song = (
        write_melodies(tmp_path / "fixes.jsonl", *corrected),
        write_melodies(tmp_path / "new.jsonl", variant("new")),
    )
    for inputs, authors in (([song, songs], ["model"] + ["user"] * 4), ([song], ["model"])):
        records = cli("segment", *inputs, "--corrections", fixes, "--json").records
        assert [(tuple(r["phrase_ends"]), r["phrases_from"]) for r in records] == [(ODD, author) for author in authors]


@pytest.mark.parametrize("length", ["shorter", "longer"])
def test_a_duplicate_takes_a_correction_whole(length):
    ends = breathmark.segment(setting(JOY, "joy"), phrase_length=length).phrase_ends
    corrected, copy = setting(JOY, "joy").with_phrases(ends, "user"), setting(JOY, "copy", up=3)
    assert breathmark.segment(copy).phrase_ends != ends == breathmark.segment(copy, examples=corrected).phrase_ends


def test_every_command_and_any_number_of_jobs_give_the_same_phrases(cli, tmp_path):
    songs, phrased = tmp_path / "songs", write_melodies(tmp_path / "old.jsonl", *examples(ODD))
    songs.mkdir()
    for number in range(3):
        write_melodies(songs / f"{number}.jsonl", variant(str(number), 2 + number))
    cli("annotate", songs, "--examples", phrased, "-o", tmp_path / "marked")
    runs = [("segment", songs, "--examples", phrased, "--jobs", jobs) for jobs in (1, 2)]
    for run in (*runs, ("form", songs, "--examples", phrased), ("notes", tmp_path / "marked")):
        assert [tuple(record["phrase_ends"]) for record in cli(*run, "--json").records] == [ODD] * 3, run


def test_a_melody_is_not_its_own_example():
    [own] = examples(ODD, 1)
    assert breathmark.segment(own, examples=own).to_record() == breathmark.segment(own).to_record()
    with pytest.raises(BreathmarkError, match="every example is among the melodies that are scored"):
        breathmark.evaluate(own, examples=own)


def test_evaluate_shows_what_the_examples_give():
    scored = variant("new", phrase_ends=ODD)
    alone, advised = (breathmark.evaluate(scored, examples=given, jobs=1) for given in (None, examples(ODD)))
    assert alone.score("all").f1 < advised.score("all").f1 == 1


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"examples": variant("bare")}, "no example has phrases that a person marked"),
        ({"examples": variant("guess", phrase_ends=ODD, phrases_from="model")}, "no example has phrases"),
        ({"examples": examples(ODD), "model": "lbdm"}, "--examples goes with the default model"),
        ({"examples": "nowhere.krn"}, "nowhere.krn"),
    ],
)
def test_what_cannot_serve_as_examples_is_refused(options, cause):
    with pytest.raises(BreathmarkError, match=cause):
        breathmark.segment(variant("new"), jobs=1, **options)


def test_examples_need_no_pytorch(tmp_path):
    files = (
        write_melodies(tmp_path / "new.jsonl", variant("new")),
        write_melodies(tmp_path / "old.jsonl", *examples(ODD)),
    )
    code = "import sys; sys.modules['torch'] = None; import breathmark as b; a = sys.argv; "
    code += "print(b.segment(a[1], examples=a[2], jobs=1).phrase_ends)"
    assert subprocess.check_output([sys.executable, "-c", code, *files], text=True).strip() == str(ODD)


def test_one_of_a_doubtful_family_comes_first_and_its_second_after_other_songs():
    family = [setting(KESH, f"kesh {number}", moved=[3 + 7 * number]) for number in range(4)]
    songs = [setting(JOY, "joy"), variant("green"), *family]
    doubts = {result.melody.id: result.doubt for result in breathmark.segment(songs, jobs=1)}
    order = [result.melody.id for result in breathmark.segment(songs, sort="doubt", jobs=1)]
    assert sorted(order) == sorted(doubts)
    assert [name.split()[0] == "kesh" for name in order] == [True, False, False, True, True, True]
    assert doubts[order[3]] > doubts[order[2]]

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import breathmark
from breathmark import BreathmarkError, to_record
from breathmark.music.letters import letter
from breathmark.patterns.compare.transformations import KINDS
from breathmark.patterns.form.letters import families
from made_up import forms_of, part, signed, song
from support import TWINKLE, melodies, tune

A, B = [60, 64, 62, 67, 69, 65, 64, 62], [72, 72, 71, 60, 60, 65, 57, 60]


def form_of(melody):
    return forms_of([melody])[0]


def test_letters_and_every_related_pair():
    form = form_of(song(A, B, [*A[:-1], 60], A, meter="4/4"))
    assert form.phrase_letters == ("A", "B", "A'", "A")
    pairs = [(r.source, r.target, r.kinds) for r in form.relations]
    assert pairs == [(0, 2, ("variant",)), (0, 3, ("repeat",)), (2, 3, ("variant",))]
    assert form.relations[2].notes[0] == (16, 24)
    assert form.phrase_bars == (2, 2, 2, 2)


def test_a_phrase_between_two_others_does_not_join_them():
    first, second, third = families(3, {(0, 1): 0.9, (1, 2): 0.6})
    assert first == second != third


def test_letters_go_on_after_z():
    assert [letter(number) for number in (0, 25, 26, 27, 702)] == ["A", "Z", "AA", "AB", "AAA"]


def test_repeats_are_played():
    played = form_of(signed(song(A, B), (8, "repeat_end"), (8, "repeat_start"), (16, "repeat_end"))).played
    assert played.letters == played.sections == ("A", "A", "B", "B")
    assert played.phrases == (0, 0, 1, 1)


def test_a_second_ending_completes_the_phrase_before_it():
    endings = [(6, "ending", 1), (8, "ending_end"), (8, "repeat_end"), (8, "ending", 2), (10, "ending_end")]
    form = form_of(signed(song(A, [59, 60], B, meter="2/4"), *endings, (10, "repeat_start"), (18, "repeat_end")))
    assert form.phrase_letters == ("A", "A'", "B")
    assert form.played.letters == ("A", "A'", "B", "B")
    assert form.played.sections == ("A", "A", "B", "B")


def test_an_upbeat_is_no_section():
    melody = signed(song([55, *A], meter="4/4"), (1, "repeat_start"), (9, "repeat_end"))
    assert form_of(melody).played.sections == ("A", "A")


def test_one_phrase_gets_a_plain_answer():
    form = breathmark.form(tune([60]))[0]
    assert (form.phrase_letters, form.relations, form.phrase_bars) == (("A",), [], (None,))
    assert "one phrase" in str(form)


def test_a_melody_past_the_limit_is_refused_and_the_rest_go_on():
    problems = []
    forms = breathmark.form([tune([60] * 20_001, id="long"), song(A, A)], on_problem=problems.append, jobs=1)
    assert [form.phrase_letters for form in forms] == [("A", "A")]
    assert str(problems[0]) == "long: over the limit of 20,000 notes for comparing phrases"
    with pytest.raises(BreathmarkError, match="1,000 phrases"):
        breathmark.form(song(*[[60]] * 1001))


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("long.abc", "X:1\nK:C\n" + "CDEG|" * 25_001, "100,000 note letters in a tune"),
        ("long.krn", "**kern\n" + "4c\n" * 100_001, "100,000 tokens in a tune"),
        ("long.musicxml", "<score-partwise>" + "<note/>" * 100_001, "100,000 notes in a file"),
        ("long.jsonl", json.dumps({"pitch": [60] * 20_001}), "20,000 notes in a voice"),
        ("just.abc", "X:1\nK:C\n" + "CDEG|" * 5_001, "20,000 notes in a voice"),
    ],
    ids=lambda value: value[:14],
)
def test_a_file_past_the_limit_is_refused_before_its_melody_is_made(cli, tmp_path, name, text, cause):
    (tmp_path / name).write_text(text)
    outcome = cli("form", tmp_path / name, TWINKLE, "--json")
    assert (outcome.status, len(outcome.records)) == (1, 1)
    assert f"over the limit of {cause}" in outcome.err


@given(st.lists(st.tuples(melodies(max_notes=40), st.integers(1, 9)), min_size=1, max_size=3))
def test_forms_are_well_made_and_independent_of_the_batch(cuts):
    batch = [melody.with_phrases(range(size - 1, len(melody), size), "file") for melody, size in cuts]
    for melody, form in zip(batch, forms_of(batch)):
        assert form.to_record() == form_of(melody).to_record()
        assert len(form.phrase_letters) == len(melody.spans)
        for relation in form.relations:
            assert relation.source < relation.target
            assert set(relation.kinds) <= set(KINDS)
            assert 0 < relation.similarity <= 1
            for phrase, notes in zip((relation.source, relation.target), zip(*relation.notes)):
                first, last = melody.spans[phrase]
                assert first <= min(notes) <= max(notes) <= last


@given(
    st.lists(st.tuples(st.sampled_from("AB"), st.sets(st.integers(0, 15)), st.integers(3, 16)), min_size=2, max_size=7)
)
def test_a_primed_letter_is_related_to_the_plain_one(versions):
    phrases = [[p + 3 * (note in moved) for note, p in enumerate(part(name)[:size])] for name, moved, size in versions]
    form = form_of(song(*phrases, meter="4/4"))
    letters, related = form.phrase_letters, {(relation.source, relation.target) for relation in form.relations}
    for phrase, name in enumerate(letters):
        assert name[-1] != "'" or (letters.index(name.rstrip("'")), phrase) in related


def test_relations_grow_only_with_the_number_of_phrases():
    form = form_of(song(*[[60] * 8] * 500))
    assert set(form.phrase_letters) == {"A"}
    assert len(form.relations) < 24 * 500


def test_among_many_phrases_a_distant_variant_is_still_found():
    phrases = [part(chr(0x100 + number)) for number in range(60)]
    form = form_of(song(*phrases, [72, 55, *phrases[3][2:]], [130 - pitch for pitch in phrases[5]], meter="4/4"))
    assert form.phrase_letters[-2:] == ("D'", "F'")


def test_json_is_read_back_and_its_letters_ignored(cli, tmp_path):
    (record,) = cli("form", TWINKLE, "--json").records
    assert record["phrase_letters"][:2] == record["phrase_letters"][4:] == ["A", "B"]
    path = tmp_path / "form.jsonl"
    path.write_text(json.dumps(record | {"phrase_letters": list("ZZZZZZ")}))
    assert cli("form", path, "--json").records == [record]


def test_forms_are_counted_across_a_collection(cli, tmp_path):
    path = tmp_path / "songs.jsonl"
    songs = [song(A, B), song(A, A, B), song(A, [*A[:-1], 60], B)]
    path.write_text("".join(json.dumps(to_record(melody)) + "\n" for melody in songs))
    assert cli("form", path, "--count", "--json").records == [
        {"form": "A A B", "count": 2, "versions": {"A A B": 1, "A A' B": 1}},
        {"form": "A B", "count": 1, "versions": {"A B": 1}},
    ]
    assert "2 forms as played in 3 melodies" in cli("form", path).out
    assert len(cli("form", path, "--json").records) == 3

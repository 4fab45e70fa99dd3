"""Choosing the line, above all where two voices share a staff."""

import csv
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

import breathmark
from breathmark.errors import ReadError, printable
from midi_files import midi, name, notes_at
from scores import marked, measure, mei, musicxml, names, read, read_all, rhythm

WOMEN = {
    "voices": "G4:1:Now A4:1:the & G4 F4 | C5:1:day B4:1:is & E4 D4 | C5:2:done & E4:2",
    "chords": "G4:1:Now F4+A4:1:the | E4+C5:1:day B4+D4:1:is | E4+C5:2:done",
    "mixed": "G4:1:Now F4+A4:1:the | C5:1:day B4:1:is & E4 D4 | E4+C5:2:done",
    "words under the alto": "G4 A4 & G4:1:Now F4:1:the | C5 B4 & E4:1:day D4:1:is | C5:2 & E4:2:done",
}
MEN = "C3+E3 F3+C4 | G3:2 & G2:2 | C3+G3:2"
WORDS = ("Now", "the", "day", "is", "done")
KERN_HYMN = b"**kern\n*M2/4\n4g\n4f 4a\n=\n*^\n4cc\t4e\n4b\t4d\n*v\t*v\n=\n2e 2cc\n*-\n"
MEI_HYMN = mei(
    measure('{g4/4}<chord dur="4">{f4}{a4}</chord>'),
    measure("{c5/4}{b4/4}", "{e4/4}{d4/4}"),
    measure('<chord dur="2">{e4}{c5}</chord>'),
)


@pytest.mark.parametrize("writing", WOMEN)
def test_four_voices_of_a_hymn(writing):
    data = musicxml(WOMEN[writing], MEN)
    lines = read_all(data, part="all")
    assert [(line.part_number, names(line)) for line in lines] == [
        ("1", "G4 A4 C5 B4 C5"),
        ("1.2", "G4 F4 E4 D4 E4"),
        ("2", "E3 C4 G3 G3"),
        ("2.2", "C3 F3 G2 C3"),
    ]
    assert [line.syllables for line in lines] == [WORDS, WORDS, *[("Now", "the", "day", "done")] * 2]
    assert [read(data, part=part) for part in ("soprano", "Alto", "tenor", "BASS")] == lines
    assert [read(data), read(data, part="1.1"), read(data, part="1.2")] == [lines[0], lines[0], lines[1]]


def test_a_hymn_in_kern_and_mei():
    assert names(read(KERN_HYMN, "hymn.krn", part="1.2")) == names(read(MEI_HYMN, part="1.2")) == "G4 F4 E4 D4 E4"


@pytest.mark.parametrize("label", ["Soprano/Alto", "S.\nA.", "Women", "Sopran und Alt"])
def test_a_staffs_label_names_its_voices(label):
    melody = read(musicxml(WOMEN["chords"], names=[label]), part="alto")
    assert (melody.part, melody.part_number) == ("Alto", "1.2")


def test_no_alto_is_guessed_among_tenors_and_basses():
    with pytest.raises(ReadError, match=r"no part 'alto' \(the parts are: 1 Tenors; 1\.2 Tenors, voice 2; 2 Basses"):
        read(musicxml(MEN, MEN, names=["Tenors", "Basses"]), part="alto")


def test_a_name_is_preferred_to_a_part_of_one():
    assert read(musicxml("C3", "E3", names=["Bassoon", "B."]), part="bass").part_number == "2"


def test_a_number_is_never_taken_for_a_part_of_a_name():
    with pytest.raises(ReadError, match="no part '2'"):
        read(musicxml("C5", names=["Violin 2"]), part="2")


def test_the_alto_rests_and_holds_as_written():
    alto = read(musicxml("E4+G4 E4~+A4 | E4+C5 F4+A4 | G4 A4 & r r | C5 B4 & D4:2"), part="1.2")
    assert (names(alto), rhythm(alto)) == ("E4 E4 F4 D4", "0:1 1:2 3:1 6:2")


@pytest.mark.parametrize("part", ["C4 D4 | E4 F4 | C4+G4:2", "C4+E4+G4 D4+F4+A4 | C4+E4+G4:2"])
def test_double_stops_and_block_chords_are_not_voices(part):
    assert len(read_all(musicxml(part), part="all")) == 1


def test_an_echo_keeps_its_words_and_borrows_the_rest():
    data = musicxml("C5:1:a C5:1:b | C5:1:c C5:1:d | C5:1:e C5:1:f", "C3 C3 | C3 C3 | C3:1:echo C3")
    assert read(data, part="2").syllables == ("a", "b", "c", "d", "echo", None)


def test_a_few_notes_above_the_tune_are_not_the_melody():
    data = musicxml("r:2 & C4:1:a D4:1:b | r:2 & E4:1:c F4:1:d | G5:2 & G4:2:e")
    assert names(read(data)) == "C4 D4 E4 F4 G4"


def test_a_verse_that_does_not_exist():
    with pytest.raises(ReadError, match=r"no verse 3 \(the score has 2 verses\)"):
        read(musicxml("C4:1:one/two"), verse=3)
    assert read(musicxml("C4"), verse=3).syllables is None


def test_verses_are_counted_across_staves():
    assert read(musicxml("C5:1:one", "C3:1:/two"), verse=2, part="1").syllables == ("two",)


def test_a_breath_on_a_chord_is_the_users_in_both_voices():
    data = marked(musicxml("E4+G4 F4,+A4 | E4+C5 D4+B4"), [0], [2], part="all")
    assert [(m.breaths, m.phrase_ends) for m in read_all(data, part="all")] == [((1,), (0, 1, 3)), ((1,), (1, 2, 3))]


@pytest.mark.parametrize("part", ["1", "1.2"])
def test_kern_braces_written_for_one_voice_do_not_pass_for_the_others(part):
    data = marked(KERN_HYMN, [3], name="hymn.krn", part=part)
    lines = read_all(data, "hymn.krn", part="all")
    assert [(m.part_number, m.phrase_ends, m.phrases_from) for m in lines if m.phrase_ends] == [(part, (3, 4), "model")]


ENDS = st.sets(st.integers(0, 3))


@pytest.mark.parametrize("data", [*map(musicxml, WOMEN.values()), MEI_HYMN], ids=[*WOMEN, "mei"])
@given(soprano=ENDS, alto=ENDS, later=ENDS)
def test_each_voice_gets_its_own_marks_back(data, soprano, alto, later):
    def phrases(file):
        lines = read_all(file, part="all")
        assert not any(line.breaths for line in lines)
        return [line.phrase_ends and set(line.phrase_ends[:-1]) for line in lines]

    both = marked(data, soprano, alto, part="all")
    assert phrases(both) == [soprano, alto]
    assert marked(both, soprano, alto, part="all") == both
    assert phrases(marked(both, later, part="1.2")) == [soprano, later]
    assert phrases(marked(data, soprano)) == [soprano, None]
    assert phrases(marked(data, alto, part="1.2")) == [None, alto]


AWKWARD = [
    "Violin",
    "violin",
    "Violin 2",
    "1",
    "2",
    "1.2",
    "all",
    "singers",
    "Melody",
    "1,2",
    "Part 1",
    "A,\nB",
    "Bass",
]


@given(st.lists(st.sampled_from(AWKWARD), min_size=1, max_size=3))
def test_every_shown_name_chooses_its_line(labels):
    data = musicxml(*[WOMEN["voices"], MEN, "C4 D4 | E4 F4 | G4:2"][: len(labels)], names=labels)
    lines = read_all(data, part="all")
    assert [read_all(data, part=printable(line.part)) for line in lines] == [[line] for line in lines]
    assert read_all(data, part=",".join(line.part for line in lines[-2:])) == lines[-2:]


def test_a_name_gets_its_number_only_where_it_needs_one():
    data = musicxml("C5", "D5", "E5", "F5", "G5", names=["Violin", "Violin", "Violin 2", "1", "Part 1"])
    shown = ["Violin", "2 (Violin)", "Violin 2", "4 (1)", "5 (Part 1)"]
    assert [line.part for line in read_all(data, part="all")] == shown
    with pytest.raises(ReadError, match=re.escape("are: 1 Violin; 2 (Violin); 3 Violin 2; 4 (1); 5 (Part 1))")):
        read(data, part="9")


TUNE = [(beat, 1, (72, 74, 76, 77, 79, 77, 76, 74)[beat % 8]) for beat in range(32)]
BASS = [(beat, 4, 36 + beat % 8) for beat in range(0, 32, 4)]


@pytest.mark.parametrize(
    ("tracks", "shown"),
    [
        ([[], notes_at(BASS), [], notes_at(TUNE)], "2 (track 4)"),
        ([notes_at(BASS) + name("Piano"), notes_at(TUNE) + name("Piano")], "2 (Piano)"),
        ([[], notes_at(TUNE + BASS)], "melody of 1 (track 2)"),
        ([[], notes_at(TUNE + BASS) + name("Melody")], "melody of 1 (Melody)"),
    ],
)
def test_every_command_shows_a_midi_part_by_what_chooses_it(cli, tmp_path, tracks, shown):
    (song := tmp_path / "song.mid").write_bytes(midi(*tracks))
    [melody], [again] = breathmark.notes(song), breathmark.notes(song, part=shown)
    assert (again.part, again.part_number, again.pitch) == (shown, melody.part_number, melody.pitch)
    for command in ["notes"], ["segment"], ["form"], ["search", song], ["annotate", "-o", tmp_path / "out"]:
        assert f"part {shown}" in cli(*command, song).out
    for command in "notes", "segment", "form":
        assert cli(command, song, "--json").records[0]["part"] == shown
        assert {row["part"] for row in csv.DictReader(cli(command, song, "--csv").out.splitlines())} == {shown}
    cli("report", song, "-o", tmp_path / "page.html")
    assert "Part " * shown[0].isdigit() + shown in (tmp_path / "page.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("part", ["2", "track 4", "Part 2", "Part 2 (track 4)"])
def test_a_part_is_chosen_as_a_report_or_a_sequencer_names_it(part):
    assert read(midi([], notes_at(BASS), [], notes_at(TUNE)), "song.mid", part=part).part_number == "2"

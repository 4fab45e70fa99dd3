"""Breath marks in MuseScore files, and the note that says whose they are, through MuseScore and through edits."""

import io
import re
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

import breathmark
from musescore_files import BREATH, mscx, mscz, save_in_musescore
from scores import marked, musicxml, notes_of, read, read_all

NAME = "song.mscx"
REPEAT = "{<RepeatMeasure><durationType>measure</durationType><duration>2/4</duration></RepeatMeasure>}"
BARS = ["C4 D4", f"E4 F4 {BREATH}", "G4:half", "E4+A4 F4+B4", "C5 G4", "E4 C4"]
HIDDEN_BREATH = BREATH.replace("</symbol>", "</symbol><visible>0</visible>")
OWN, ADDED = 3, (1, 6, 10)


def credit(melody):
    return melody.phrase_ends, melody.phrases_from, melody.breaths


def with_bars(data, change):
    """The file after an edit to its list of bars."""
    bars = re.findall(rb"    <Measure.*?</Measure>\n", data, re.DOTALL)
    return data.replace(b"".join(bars), b"".join(change(bars)))


def bar(music):
    return re.findall(rb"    <Measure.*?</Measure>\n", mscx(f"r|{music}"), re.DOTALL)[1]


@pytest.mark.parametrize("version", [2.06, 3.01, 4.5])
def test_a_copy_only_gains_lines(version):
    original = mscx("|".join(BARS), version=version)
    data = marked(original, ADDED, name=NAME)
    assert credit(read(data, NAME)) == ((1, 3, 6, 10), "model", (OWN,))
    ours = rb"\n *<Breath>\n.*?</Breath>|\n *<metaTag[^\n]*breathmark [^\n]*"
    assert re.sub(ours, b"", data, flags=re.DOTALL) == original


@pytest.mark.parametrize("version", [2.06, 3.01])
@given(first=st.sets(st.integers(0, 12)), second=st.sets(st.integers(0, 12)))
def test_new_phrases_replace_ours_even_under_a_repeat_sign(version, first, second):
    original = mscx("|".join([*BARS[:2], REPEAT, *BARS[2:]]), version=version)
    once = marked(original, second, name=NAME)
    twice = marked(marked(original, first, name=NAME), second, name=NAME)
    for data in once, twice:
        assert credit(read(data, NAME)) == (tuple(sorted({*second, OWN, 12})), "model", (OWN,))
        assert notes_of(read(data, NAME)) == notes_of(read(original, NAME))
    assert twice.count(b"<Breath>") == once.count(b"<Breath>")


def test_each_voice_has_its_own_marks():
    data = marked(mscx("E5 F5 & C4:half | G5:half & D4 E4"), [0], [1], part="all", name=NAME)
    assert [melody.phrase_ends for melody in read_all(data, NAME, part="all")] == [(0, 2), (1, 2)]


def test_an_archive_keeps_its_name_and_its_other_members(tmp_path):
    members = {"style.mss": b"<a/>", "a.mscx": mscx("C4 r | D4 E4", version=4.5), "Excerpts/F/F.mscx": mscx("C4 r")}
    (tmp_path / "song.mscz").write_bytes(mscz(members))
    [copy] = breathmark.annotate(tmp_path / "song.mscz", tmp_path / "out", model="rest")
    archive = zipfile.ZipFile(io.BytesIO(copy.path.read_bytes()))
    assert (copy.path.name, archive.namelist()) == ("song.mscz", list(members))
    assert [name for name, content in members.items() if archive.read(name) != content] == ["a.mscx"]
    assert breathmark.notes(copy.path).phrase_ends == (0, 2)


@pytest.mark.parametrize(
    ("change", "ends", "own"),
    [
        (lambda bars: [bars[0], bar("r r"), *bars[1:]], (1, 3, 6, 10), (3,)),
        # The file's own mark now stands on the note whose number the note gives for one of ours.
        (lambda bars: [bars[0], bar("B3 A3:eighth G3:eighth"), *bars[1:]], (1, 6, 9, 13), (6,)),
        (lambda bars: [*bars[:2], *bars[3:]], (1, 3, 5, 9), (3,)),
        (lambda bars: [*bars[:2], bar(f"A3 B3 {BREATH}"), *bars[2:], bar("r r")], (1, 3, 5, 8, 12), (3, 5)),
        # Nothing shows which of the marks at 6 and 11 is the one that we wrote.
        (lambda bars: [*bars[:4], *bars[1:]], (1, 3, 6, 8, 11, 15), (3, 6, 8, 11)),
    ],
    ids=["empty bar", "new notes", "bar deleted", "new mark", "bars pasted"],
)
def test_the_note_stays_true_when_bars_are_inserted(change, ends, own):
    edited = with_bars(marked(mscx("|".join(BARS)), ADDED, name=NAME), change)
    assert credit(read(edited, NAME)) == (ends, "model", own)
    again = read(marked(edited, [0], name=NAME), NAME)
    assert credit(again) == ((0, *own, ends[-1]), "model", own)


def test_a_mark_that_the_user_adds_or_moves_is_the_users():
    data = marked(mscx("|".join(BARS)), ADDED, name=NAME)
    data = with_bars(data, lambda bars: [*bars[:3], bar(f"E4+A4 {BREATH} F4+B4"), *bars[4:]])
    assert credit(read(data, NAME)) == ((1, 3, 5, 10), "model", (3, 5))


def test_marks_and_credit_survive_musescore(tmp_path):
    copies = {
        "2.mscx": marked(mscx("|".join(BARS), version=2.06), ADDED, name=NAME),
        "3.mscx": marked(mscx("|".join(BARS)), ADDED, name=NAME),
        "hidden.mscx": marked(mscx("|".join([f"{BARS[0]} {HIDDEN_BREATH}", *BARS[1:]])), ADDED, name=NAME),
        "x.musicxml": marked(musicxml("C4 D4 | E4 F4, | G4:2 | E4+A4 F4+B4 | C5 G4 | E4 C4"), ADDED),
    }
    for name, data in copies.items():
        (tmp_path / name).write_bytes(data)
    saves = [(tmp_path / name, tmp_path / f"{name}.{ending}") for name in copies for ending in ("mscz", "musicxml")]
    save_in_musescore(*saves)
    for _, saved in saves:
        assert credit(breathmark.notes(saved)[0]) == ((1, 3, 6, 10), "model", (OWN,)), saved.name
        again = marked(saved.read_bytes(), [4], name=saved.name)
        assert credit(read(again, saved.name)) == ((3, 4, 10), "model", (OWN,)), saved.name
    assert b"<source>My own &amp; yours | breathmark " in (tmp_path / "3.mscx.musicxml").read_bytes()


def test_the_note_follows_its_staff_when_the_staves_are_reordered():
    data = marked(mscx("|".join(BARS), f"C3 D3 {BREATH}" + "| G3 A3" * 5), ADDED, name=NAME)
    upper, lower = re.findall(rb'\n  <Staff id="\d">(\n.*?)</Staff>', data, re.DOTALL)
    swapped = data.replace(upper, b"...").replace(lower, upper).replace(b"...", lower)
    moved = ((1, 3, 6, 10), "model", (OWN,))
    assert list(map(credit, read_all(swapped, NAME, part="all"))) == [(None, None, (1,)), moved]
    again = marked(swapped, [5], name=NAME)
    assert list(map(credit, read_all(again, NAME, part="all"))) == [((1, 5, 11), "model", (1,)), moved]


def test_a_transposed_copy_keeps_its_credit():
    data = marked(mscx("|".join(BARS)), ADDED, name=NAME)
    higher = re.sub(rb"(?<=<pitch>)\d+", lambda pitch: b"%d" % (int(pitch[0]) + 2), data)
    assert credit(read(with_bars(higher, lambda bars: [*bars[:2], *bars[3:]]), NAME)) == ((1, 3, 5, 9), "model", (OWN,))

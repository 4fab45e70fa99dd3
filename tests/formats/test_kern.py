from fractions import Fraction

import pytest

import breathmark
from breathmark import BreathmarkError
from support import TWINKLE


@pytest.fixture
def read(tmp_path):
    """Read kern written on one line: spaces part the lines, and | the spines."""

    def run(text, **options):
        path = tmp_path / "tune.krn"
        lines = (
            line if line.startswith("=") and "\t" not in line else line.replace("|", "\t") for line in text.split(" ")
        )
        path.write_text("\n".join(lines).replace("~", " "), encoding="utf-8")
        return breathmark.notes(path, **options)

    return run


@pytest.mark.parametrize(
    ("notes", "ends"),
    [
        ("{4c 4d 4r} {4e 4f}", (1, 3)),
        ("{4c 4d {4e 4f}", (1, 3)),
        ("{4c 4d} {4r 4e 4f", (1, 3)),
        ("{4c [4d} {4d] 4e 4f}", (1, 3)),
        ("{4c 4d &{4e} 4f&}", (2, 3)),
        ("{4c 4d} {8gq 4e 4f}", (1, 3)),
        ("(4c 4d) (4e 4f)", None),
    ],
)
def test_phrase_marks(read, notes, ends):
    assert read(f"**kern {notes} *-").phrase_ends == ends


def test_a_decimal_note_value_is_a_reciprocal(read):
    assert read("**kern 1.5a 3g 4.c *-").duration == (Fraction(8, 3), Fraction(4, 3), Fraction(3, 2))


def test_unusual_tuplets_stay_exact(read):
    assert read("**kern 11c 13d 4e *-").onset == (0, Fraction(4, 11), Fraction(4, 11) + Fraction(4, 13))


def test_several_tunes_each_get_a_title_and_a_bad_one_spoils_no_other(read):
    with pytest.warns(UserWarning, match="line 7: 'c' has no duration"):
        tunes = read("!!!OTL:~One **kern 4c *- !!!OTL:~Two **kern c *- !!!OTL:~Three **kern 4e *-")
    assert [(tune.id, tune.title, tune.pitch) for tune in tunes] == [
        ("tune#1", "One", (60,)),
        ("tune#3", "Three", (64,)),
    ]


def test_parts_verses_and_borrowed_words(read):
    score = '**kern|**kern|**text|**text *I"Alto|*I"Soprano|*|* 4c|4g|One|Two 8d|4a|more|less 8e|.|.|. *-|*-|*-|*-'
    assert (read(score).part, read(score).syllables) == ("Soprano", ("One", "more"))
    assert read(score, part="alto", verse=2).syllables == ("Two", "less", None)
    assert [melody.pitch for melody in read(score, part="all")] == [(67, 69), (60, 62, 64)]
    with pytest.raises(BreathmarkError, match="there is no part 'tenor'"):
        read(score, part="tenor")


def test_no_phrase_runs_from_a_first_ending_into_the_second(read):
    melody = read("**kern *M2/4 *>A =1 4c 4d *>A1 =2 8e 8f 8g 8a =3:|! *>A2 8b 8cc 4dd == *-")[0]
    assert [(sign.kind, sign.passes) for sign in melody.signs if sign.passes] == [("ending", (1,)), ("ending", (2,))]
    assert 5 in breathmark.segment(melody).phrase_ends


def test_fermatas_and_breaths_are_labels_only_on_request(read):
    text = "**kern 4c 4d; 4e, 4f *-"
    assert (read(text).phrase_ends, read(text).fermatas, read(text).breaths) == (None, (1,), (2,))
    assert (read(text, labels="fermatas").phrase_ends, read(text, labels="fermatas").fermatas) == ((1, 3), ())
    assert read(text, labels="breaths").phrase_ends == (2, 3)
    assert 2 in breathmark.segment(read(text)[0]).phrase_ends


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("line_end", ["\r\n", "\r", "\n\n"])
def test_files_as_people_save_them(tmp_path, encoding, line_end):
    text = TWINKLE.read_text().replace("star", "stär")
    (tmp_path / "SONG.KRN").write_bytes(text.replace("\n", line_end).encode(encoding))
    melody, clean = breathmark.notes(tmp_path)[0], breathmark.notes(TWINKLE)[0]
    assert (melody.pitch, melody.onset, melody.bar_position) == (clean.pitch, clean.onset, clean.bar_position)
    assert melody.syllables[6] == "stär,"


def test_a_stated_encoding(tmp_path):
    (tmp_path / "old.krn").write_bytes("!!!OTL: Grüße\n**kern\n4c\n*-\n".encode("cp437"))
    assert breathmark.notes(tmp_path, encoding="cp437").title == "Grüße"
    with pytest.raises(BreathmarkError, match="not in the encoding utf-8"):
        breathmark.notes(tmp_path, encoding="utf-8")

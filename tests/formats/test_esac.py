"""EsAC, against answers worked out by arithmetic."""

import pytest

from breathmark.errors import NotAScoreError, ReadError
from breathmark.formats.source import ReadOptions, Source
from breathmark.inputs.reading import read_source

RECORD = "BOOK\nCUT[Title\n    First words]\nKEY[T0001  08  G 3/4]\nMEL[-5_  1_2_3_  5__\n    3_  1__. //] >>\n"


def read(text, **options):
    return list(read_source(Source("book.sm", "esac", text.encode("cp437"), named=False), ReadOptions(**options)))


def one(melody, key="T0001  04  C 4/4"):
    [melody] = read(f"KEY[{key}]\nMEL[{melody} //] >>\n")
    assert not isinstance(melody, ReadError), melody
    return melody


def words(values):
    return " ".join(map(str, values))


def test_a_record():
    [melody] = read(RECORD)
    assert (melody.id, melody.title, melody.key.tonic) == ("T0001", "Title", "G")
    assert (melody.phrase_ends, melody.phrases_from, words(melody.bar)) == ((4, 6), "file", "0 1 1 1 2 2 3")
    assert melody.place[5] == (6, 5, 6, 5)


@pytest.mark.parametrize(
    ("key", "names"),
    [
        ("A1 04 C 4/4", "C4 Eb4 F#4 B2 D5"),
        ("A1 04 F# 4/4", "F#4 A4 B#4 E#3 G#5"),
        ("A1 04 Bb 4/4", "Bb4 Db5 E5 A3 C6"),
        ("A1 04 B 4/4", "Bb4 Db5 E5 A3 C6"),
        ("A1 04 H 4/4", "B4 D5 E#5 A#3 C#6"),
        ("A0001A04  c FREI", "C4 Eb4 F#4 B2 D5"),
    ],
)
def test_degrees_are_those_of_the_keynotes_major_scale(key, names):
    assert words(one("13b_4_#--7+2", key).spelling) == names


def test_lengths_rests_and_ties():
    melody = one("1__.^  0^x2_..^(34_)(5_6_\n    7_)")
    assert (words(melody.onset), words(melody.duration)) == (
        "0 10 29/2 91/6 33/2 107/6 115/6",
        "7 9/2 2/3 4/3 4/3 4/3 4/3",
    )


@pytest.mark.parametrize(
    ("code", "ends"),
    [
        ("12\n    34", (1, 3)),
        ("120\n    0\n    034", (1, 3)),
        ("12\n    ^3", (1, 2)),
        ("12]\nMEL[34", (1, 3)),
        ("12", (1,)),
    ],
)
def test_lines_are_phrases(code, ends):
    assert one(code).phrase_ends == ends


@pytest.mark.parametrize(
    ("meters", "code", "positions", "bars"),
    [
        ("3/4", "1  23\n    4  5", "2 0 1 2 0", "0 1 1 1 2"),
        ("3/4", "1  234\n    5", "2 0 1 2 0", "0 1 1 1 2"),
        ("3/4", "1\n    234\n    5\n    67", "2 0 1 2 0 1 2", "0 1 1 1 2 2 2"),
        ("3/4", "1 234 567", "2 0 1 2 0 1 2", "0 1 1 1 2 2 2"),
        ("2/4 4/4", "12  34\n    56  71", "0 1 0 1 2 3 0 1", "1 1 2 2 2 2 3 3"),
        ("2/4 4/4", "12  34\n      56  71", "0 1 0 1 0 1 0 1", "1 1 2 2 3 3 4 4"),
        ("4/4 3/4", "1  234  5", "2 0 1 2 0", "0 1 1 1 2"),
        ("5/4   %3+2%", "1  2", "4 0", "0 1"),
        ("FREI", "12  3", "None None None", "1 1 2"),
        ("FREI2/4", "123  45  6", "None None None 0 1 0", "1 1 1 2 2 3"),
    ],
)
def test_bars(meters, code, positions, bars):
    melody = one(code, f"T0001  04  C {meters}")
    assert (words(melody.bar_position), words(melody.bar)) == (positions, bars)


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace("\n", "\n\n"),
        lambda text: text.replace("\n", "  \r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace("\n\n", "\n"),
        lambda text: text.replace("\n    ", "\n"),
        lambda text: text.replace("\n", "\n   "),
        lambda text: text.replace("  ", "\t"),
        lambda text: text.replace("  ", " "),
        lambda text: text.replace(" //] >>", "]"),
        lambda text: text.replace("BOOK", "F[BOOK").replace("words]", "words"),
        lambda text: text.replace("KEY", "key").replace("MEL", "Mel"),
    ],
)
def test_layout_changes_nothing(change):
    book = f"{RECORD}\n{RECORD}"
    assert read(change(book)) == read(book)


def test_titles_are_code_page_437_unless_told():
    assert read(RECORD.replace("Title", "Müde"))[0].title == "Müde"
    assert read(RECORD.replace("Title", "Mⁿde"), encoding="latin-1")[0].title == "Müde"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("KEY[T0001  08  G 3/4]", "", "line 9: the record has no KEY field"),
        ("MEL[", "TXT[", "line 9: the record has no MEL field"),
        ("08  G", "G", "line 11: KEY[T0001 G 3/4] must give an id, a shortest note and a keynote"),
        ("3_  1__.", "8_", "line 13: '8' is out of place in the melody"),
        ("3_  1__.", "3)", "line 13: ')' is out of place in the melody"),
        ("5__", "(5__", "line 12: a triplet's bracket is not closed"),
        ("-5_  1_2_3_  5__\n    3_  1__.", "0_", "line 9: the score has no notes"),
    ],
)
def test_a_bad_record_gets_one_line_and_the_rest_go_on(old, new, message):
    first, error, last = read(f"{RECORD}\n{RECORD.replace(old, new)}\n{RECORD}")
    assert str(error).startswith(f"book.sm: {message}")
    assert (last.pitch, last.piece) == (first.pitch, 2)


def test_a_stepmania_file_is_not_a_score():
    [error] = read("#TITLE:A dance;\n#NOTES:\n0000\n1000\n;")
    assert isinstance(error, NotAScoreError)

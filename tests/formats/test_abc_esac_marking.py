"""Phrases written into ABC and EsAC files, and damaged files of both formats."""

import random
import re
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from breathmark.errors import ReadError
from breathmark.formats import format_of
from breathmark.formats.source import ReadOptions, Source
from breathmark.inputs.reading import read_source
from breathmark.version import VERSION
from marking import mark_source
from support import CASES

FILES = sorted([*CASES.glob("abc_*"), *CASES.glob("esac_*")])
NOTE = f"breathmark {VERSION}: phrases of part 1 from model test"
MUTATIONS = 100
HEADER = "X:1\nM:4/4\nL:1/4\n"
HYMN = (
    f"{HEADER}%%score (S A) T\nK:C\n[V:S] e f g a|g4|\n[V:A] c d e f|e4|\n[V:T] [CE] [DF] [EG] [FA]|[EG]4|\n".encode()
)


def read(data, format, **options):
    return list(read_source(Source("tune", format, data), ReadOptions(**options)))


def mark(data, format, *ends, **options):
    melodies = [m.with_phrases(end, "model", "test") for m, end in zip(read(data, format, **options), ends)]
    return mark_source(Source("tune", format, data), melodies, ReadOptions(**options))


def without_fingerprints(text):
    return re.sub(r", fingerprints[ 0-9a-f]+", "", text)


def check_round_trip(data, format, rng):
    """Mark every voice at random, twice over: the notes stay, the phrases are the last ones, and a repeat is idle."""
    options = ReadOptions(part="all")
    originals = [item for item in read(data, format, part="all") if not isinstance(item, ReadError)]
    for _ in range(2):
        wanted = [
            m.with_phrases([*m.breaths, *(i for i in range(len(m)) if rng.random() < 0.25)], "model", "test")
            for m in originals
        ]
        data = mark_source(Source("tune", format, data), wanted, options)
        found = [item for item in read(data, format, part="all") if not isinstance(item, ReadError)]
        assert found == wanted
        assert mark_source(Source("tune", format, data), found, options) == data
    return data


@pytest.mark.parametrize(
    ("music", "ends", "marked", "listed"),
    [
        ("(C D) (3EFG|A4|]", [1, 2], "(C !breath!D) (3!breath!EFG|A4|]", " 2 3, unmarked ends after notes 6"),
        (
            '"G"{e}~^C2 [EG]2-|[EG] B z A2',
            [0, 1, 2],
            '"G"{e}~!breath!^C2 [EG]2-|!breath![EG] B z A2',
            " 1 2, unmarked ends after notes 3 4",
        ),
        (
            "C !breath!D E F % mine",
            [1],
            "C !breath!D E F % mine",
            ", own marks after notes 2, unmarked ends after notes 4",
        ),
        ("CD|!EF GA|", [3], "CD|!E !breath!F GA|", " 4, unmarked ends after notes 6"),
    ],
)
def test_abc_marks_stand_before_the_last_head(music, ends, marked, listed):
    expected = f"{HEADER}% {NOTE}, marked after notes{listed}\nK:C\n{marked}"
    assert without_fingerprints(mark(f"{HEADER}K:C\n{music}".encode(), "abc", ends).decode()) == expected


@pytest.mark.parametrize(
    ("before", "inside", "sign"),
    [
        ("", "I:linebreak !\n", "+"),
        ("", "I:linebreak <EOL> $\n", "!"),
        ("", "%%decoration +\n", "+"),
        ("I:decoration +\n\n", "", "+"),
        ("I:decoration +\n\n", "I:decoration !\n", "!"),
        ("X:1\nI:decoration +\nK:C\nz C|\n\n", "", "!"),
    ],
)
def test_abc_marks_are_written_in_the_tunes_own_dialect(before, inside, sign):
    data = f"{before}X:2\n{inside}K:C\nC D|\n".encode()
    assert mark(data, "abc", [0], [0]).endswith(f"{sign}breath{sign}C D|\n".encode())


@pytest.mark.parametrize("labels", ["phrases", "breaths"])
def test_abc_keeps_the_users_breaths_and_replaces_ours(labels):
    original = f"{HEADER}K:C\nC !breath!D E F|G A B c|\n".encode()
    again = mark(mark(original, "abc", [1, 3]), "abc", [1, 5], labels=labels)
    assert again == mark(original, "abc", [1, 5])
    assert [(m.breaths, m.phrase_ends, m.phrases_from) for m in read(again, "abc")] == [((1,), (1, 5, 7), "model")]


def test_abc_voices_get_their_own_marks_even_in_shared_chords():
    data = mark(HYMN, "abc", [0], [1], [2], [2, 3], part="all")
    data = mark(data, "abc", [0], part="2.2")
    assert [m.phrase_ends for m in read(data, "abc", part="all")] == [(0, 4), (1, 4), (2, 4), (0, 4)]
    assert data.count(b"% breathmark") == 4


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "windows-1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_abc_differs_only_by_the_marks(encoding, line_end):
    text = 'X:1\nT:Müde\nK:C\n"^süß"CD EF|\n\nX:2\nK:C\nGA|\n'.replace("\n", line_end)
    prints = re.search(r"fingerprints (.{9})", mark(b"X:1\nK:C\nCD EF|", "abc", [1]).decode())[1]
    expected = text.replace(
        "K:C", f"% {NOTE}, marked after notes 2, unmarked ends after notes 4, fingerprints {prints}{line_end}K:C", 1
    )
    expected = expected.replace("D EF", "!breath!D EF")
    assert mark(text.encode(encoding), "abc", [1]) == expected.encode(encoding)


@pytest.mark.parametrize(
    ("meter", "code", "ends", "marked"),
    [
        ("3/4", "1  23\n    4  5_0  012", [1, 4], "1  2\n    34  5_0\n    012"),
        ("3/4", "1  234\n    5_^  ^(123)", [4], "1  234  5_^  ^\n    (123)"),
        ("3/4", "123]\nMEL[456  7", [5], "123  456\n    7"),
        ("2/4 4/4", "12  34  56", [3], "12  34\n      56"),
        ("FREI", "12  34", [0, 1], "1\n    2\n      34"),
        ("2/4", "12  3456  12", [3], "12  34\n     56  12"),
    ],
)
def test_esac_lines_are_broken_anew_and_the_bars_stay(meter, code, ends, marked):
    record = "CUT[Müde]\nKEY[T0001  04  C {}]\nMEL[{} //] >>\n{}FKT[Probe]\n"
    original = record.format(meter, code, "").encode("cp437")
    data = mark(original, "esac", ends)
    assert data == record.format(meter, marked, f"BEM[{NOTE}]\n").encode("cp437")
    assert read(data, "esac") == [read(original, "esac")[0].with_phrases(ends, "model", "test")]


def test_esac_replaces_the_older_note_and_keeps_what_was_added_to_it():
    old = f"KEY[T1 04 C 2/4]\nMEL[12 //]\nCMT[{NOTE}; checked]\n".encode()
    melody = replace(read(old, "esac")[0], phrases_from="user", model=None)
    data = mark_source(Source("tune", "esac", old), [melody], ReadOptions())
    assert data == old.replace(b"model test", b"the user")


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.name)
def test_cases_round_trip(path):
    original = path.read_bytes()
    data = check_round_trip(original, format_of(path.name), random.Random(1))
    if path.suffix == ".abc":
        assert re.sub(rb"[!+]breath[!+]|% breathmark.*\n", b"", data) == original


@given(
    st.sampled_from(["3/4", "2/4 4/4", "3/4 2/4 6/8", "FREI", "FREI2/4"]),
    st.lists(
        st.tuples(
            st.sampled_from(["", "", "", "  ", "  ", "\n    ", "\n     ", "\n      ", "]\nMEL["]),
            st.sampled_from(["1", "2_", "-5", "3b_.", "0", "^", "(123)"]),
        )
    ),
    st.randoms(use_true_random=True),
)
def test_any_esac_round_trips(meter, signs, rng):
    code = "".join(gap + sign for gap, sign in signs)
    check_round_trip(f"KEY[T1 04 C {meter}]\nMEL[1{code} //] >>\n".encode(), "esac", rng)


def mutated(data, rng):
    data = bytearray(data)
    for _ in range(rng.randint(1, 4)):
        at = rng.randrange(len(data) + 1)
        kind = rng.randrange(4)
        if kind == 0:
            del data[at : at + rng.randint(1, 8)]
        elif kind == 1:
            data[at:at] = data[rng.randrange(len(data) + 1) :][: rng.randint(1, 20)]
        else:
            data[at : at + kind - 2] = bytes([rng.choice(b"[](){}|:&!\"%\\/^_=+-<>.,' \n\r0139AZzxVKw\xfc")])
    return bytes(data)


@pytest.mark.parametrize("name", [*(path.name for path in FILES), "hymn.abc"])
def test_a_damaged_file_gives_melodies_or_one_line(name):
    original = HYMN if name == "hymn.abc" else (CASES / name).read_bytes()
    rng = random.Random(name)
    for _ in range(MUTATIONS):
        data = mutated(original, rng)
        items = read(data, format_of(name), part="all")
        errors = [str(item) for item in items if isinstance(item, ReadError)]
        assert items
        assert all(error.startswith("tune: ") and error.isprintable() for error in errors)
        if len(errors) < len(items):
            check_round_trip(data, format_of(name), rng)

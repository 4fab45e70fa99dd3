"""Habits of engravers and typists that would give wrong notes if taken at their word, in each format that has them."""

import json
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from breathmark import from_record
from breathmark.errors import ReadError
from scores import items_of, measure, mei, musicxml, names, read, rhythm


def abc(body, meter="2/4"):
    return read(f"X:1\nM:{meter}\nL:1/4\nK:C\n{body}\n".encode(), "a.abc")


def kern(body, meter="2/4"):
    """Lines end at ``/``, and a space parts two spines."""
    lines = body.replace(" ", "\t").split("/")
    width = lines[0].count("\t") + 1
    framed = ["\t".join([token] * width) for token in ("**kern", f"*M{meter}", "*-")]
    return read("\n".join([*framed[:2], *lines, framed[2]]).encode(), "a.krn")


def places(melody):
    return " ".join(map(str, melody.bar_position))


def head(step, length=1, inside="", attributes="", voice=1):
    pitch = f"<pitch><step>{step}</step><octave>4</octave></pitch>"
    return f"<note{attributes}>{pitch}<duration>{length}</duration><voice>{voice}</voice>{inside}</note>  "


DIRECTIONS = (
    "Bridge|D.C.|D.S.|Fine|Coda|CODA|BRIDGE|Chorus:|End|Tag|Verse 2|B part|(twice)|x2|3x|Da Capo|Intro|rit.|2nd"
)


@pytest.mark.parametrize("words", DIRECTIONS.split("|"))
def test_a_direction_on_a_line_of_its_own_is_no_music(words):
    assert rhythm(abc(f"C D|\n{words}\nE F|\n{words}")) == "0:1 1:1 2:1 3:1"


@pytest.mark.parametrize(
    "body",
    [
        "C D|E F|] D.C.",
        "C D Fine||E F|] D.C. al Fine",
        "Chorus: C D|E F|",
        "Bridge |: C D|E F:| Da Capo",
        "C D|!poco rit.!E !D. C. al fine!F|",
    ],
)
def test_a_direction_among_the_notes_is_no_music(body):
    assert names(abc(body)) == "C4 D4 E4 F4"


@pytest.mark.parametrize(
    ("line", "notes"),
    [("uA", 1), ("DC", 2), (".D.C.B,", 3), ("face", 4), ("Bede", 4), ("TAB", 2), ("kAB", 2), ("AB!cd ef!", 6)],
)
def test_music_that_looks_a_little_like_words_stays(line, notes):
    assert len(abc(f"C D|\n{line}\n|E F|")) == 4 + notes


@pytest.mark.parametrize(
    "rest", ["Chorus\nG A|B c|", "Some play it so:\nM:3/4\nGAB|", "GABc", "Another ending is\nab|cd|"]
)
def test_music_after_the_end_of_a_tune_is_reported(rest):
    tune, error = items_of(f"X:1\nK:C\nC D|\n\n{rest}\n".encode(), "a.abc")
    assert (tune.id, names(tune)) == ("a", "C4 D4")
    assert isinstance(error, ReadError)
    assert (error.place, "X:" in error.cause) == (f"line {5 + rest.count(chr(10))}", True)


def test_notes_on_a_tune_are_not_reported_and_later_tunes_keep_their_numbers():
    book = b"X:1\nK:C\nC|\n\nFrom a fiddler in Donegal.\n\nX:2\nK:C\nD|\n\nCoda\nEF|\n\nX:3\nK:C\nG|\n"
    *tunes, error = items_of(book, "a.abc")
    assert ([tune.id for tune in tunes], error.place) == (["a#1", "a#2", "a#3"], "line 12")


@pytest.mark.parametrize(
    "melody",
    [
        lambda: abc("|:G A|1 B G-:|2 G C|]"),
        lambda: abc("SG A O| B G-!D.S.!||OG C|]"),
        lambda: kern("*>A/4g/4a/=2/*>A1/4b/[4g/=3:|!/*>A2/4g/4c/=="),
        lambda: read(
            mei(
                measure("{g4/4}{a4/4}"),
                f"""<ending n="1">{measure('{b4/4}{g4/4 tie="i"}', attributes='right="rptend"')}</ending>""",
                f'<ending n="2">{measure("{g4/4}{c4/4}")}</ending>',
            )
        ),
    ],
)
def test_a_tie_does_not_lead_into_a_later_ending_or_a_coda(melody):
    assert names(melody()) == "G4 A4 B4 G4 G4 C4"


def test_a_tie_leads_into_a_first_ending():
    assert rhythm(abc("|:A G-|1 G B:|2 G C|]")) == "0:1 1:2 3:1 4:1 5:1"


def test_a_tie_that_lets_ring_joins_nothing():
    ringing = '<tie type="start"/><notations><tied type="let-ring"/></notations>'
    assert rhythm(read(musicxml(head("G", inside=ringing) + "G4"))) == "0:1 1:1"


@pytest.mark.parametrize(
    "melody",
    [
        lambda: abc("C D|[K:style=rhythm]B B|[K:style=normal]E F|"),
        lambda: abc("C D|!style=rhythm!B !style=rhythm!B|E F|"),
        lambda: kern("4c/4d/=2/*head:slash/4b/4b/=3/*head:regular/4e/4f"),
        lambda: kern("4c/4d/=2/!LO:N:head=slash/2b/=3/4e/4f"),
        lambda: read(mei(measure("{c4/4}{d4/4}"), measure('{b4/2 head.shape="slash"}'), measure("{e4/4}{f4/4}"))),
    ],
)
def test_slashes_are_silence(melody):
    assert rhythm(melody()) == "0:1 1:1 4:1 5:1"


@pytest.mark.parametrize(
    "melody",
    [
        lambda: kern("4c/*^/8eyy 4dT/8dyy ./*v *v/=2/2c"),
        lambda: kern("4c/*^/4dT 8eyy/. 8dyy/*v *v/=2/2c"),
        lambda: read(
            mei(
                measure('{c4/4}{e4/8 visible="false"}{d4/8 visible="false"}', '<space dur="4"/>{d4/4}'),
                measure("{c4/2}"),
            )
        ),
    ],
)
def test_a_hidden_ornament_gives_way_to_the_printed_note(melody):
    assert (names(melody()), rhythm(melody())) == ("C4 D4 C4", "0:1 1:1 2:2")


def test_hidden_notes_that_are_no_ornament_stay():
    hidden = ' print-object="no"'
    assert names(read(musicxml(f"{head('G', attributes=hidden)}{head('A', attributes=hidden)} & C4:2"))) == "G4 A4"


FAINT = "<barline><bar-style>dashed</bar-style></barline>  "
FOUR_FOUR = "<time><beats>4</beats><beat-type>4</beat-type></time>"


@pytest.mark.parametrize(
    "melody",
    [
        lambda: abc("C [|] D .| E2|F4|", "4/4"),
        lambda: kern("4c/=./4d/=-/2e/=2/1f", "4/4"),
        lambda: read(musicxml(f"C4 {FAINT}|D4 {FAINT}|E4:2|F4:4", attributes=FOUR_FOUR)),
        lambda: read(
            mei(
                measure("{c4/4}{d4/4}", attributes='right="dotted"'),
                measure("{e4/2}"),
                measure("{f4/1}"),
                definition='meter.count="4" meter.unit="4"',
            )
        ),
    ],
)
def test_a_faint_barline_inside_a_bar_makes_no_pickup(melody):
    assert places(melody()) == "0 1 2 0"


def test_a_faint_barline_after_a_pickup_is_a_barline():
    assert places(abc("C .| D E .| F2 |")) == "1 0 1 0"


@pytest.mark.parametrize(
    "melody",
    [
        lambda: abc("G|c2|E|F2|"),
        lambda: abc("G/|c2|\nE|F2|"),
        lambda: kern("4g/=1/2cc/=/4e/=2/2f"),
        lambda: read(
            mei(
                *(
                    measure(f"{{c4/{value}}}", attributes=f'n="{n}"' + ' type="upbeat"' * (value == 4))
                    for n, value in enumerate((4, 2, 4, 2))
                )
            )
        ),
    ],
)
def test_a_later_strain_may_have_a_pickup_after_a_full_bar(melody):
    assert places(melody()).endswith(" 0 1 0")


def test_a_short_bar_with_a_number_of_its_own_is_no_pickup():
    assert places(kern("4g/=1/2cc/=2/4e/=3/2f")) == "1 0 0 0"


@pytest.mark.parametrize("melody", [lambda: abc("C D2|E|F2|"), lambda: kern("4c/2d/=2/4e/=3/2f")])
def test_a_note_may_last_across_a_barline(melody):
    assert (places(melody()), melody().bar[-2:]) == ("0 1 1 0", ("2", "3"))


@pytest.mark.parametrize(
    "melody",
    [
        lambda: read(musicxml("C4:2|<note><rest/><duration>4</duration><type>whole</type></note>  |D4:2")),
        lambda: read(musicxml('C4:2|<note><rest measure="yes"/><duration>4</duration></note>  |D4:2')),
        lambda: read(mei(measure("{c4/2}"), measure("{r/1}"), measure("{d4/2}"))),
    ],
)
def test_a_whole_rest_alone_fills_one_bar(melody):
    assert rhythm(melody()) == "0:2 4:2"


@pytest.mark.parametrize(
    "melody",
    [
        lambda: abc("C !caesura!D|E F|"),
        lambda: kern("4c/4d/=2,/4e/4f"),
        lambda: read(mei(measure("{c4/4}{d4/4}", after='<caesura staff="1" tstamp="3"/>'), measure("{e4/4}{f4/4}"))),
    ],
)
def test_a_caesura_or_a_mark_on_a_barline_follows_the_note_before(melody):
    assert melody().breaths == (1,)


@pytest.mark.parametrize(("written", "meter"), [("3/0", "6/1"), ("2/00", "8/1"), ("2/2%3", "6/2"), ("3/8", "3/8")])
def test_a_kern_metre_may_count_any_note_value(written, meter):
    assert kern("4c", written).meter == (meter,)


@given(st.lists(st.integers(1, 3000), min_size=1, max_size=200))
def test_times_to_three_decimals_are_kept_exactly(steps):
    onsets = [sum(steps[:index]) for index in range(len(steps))]
    record = {"pitch": [60] * len(steps), "onset": [t / 1000 for t in onsets], "duration": [t / 1000 for t in steps]}
    assert from_record(record).onset == tuple(Fraction(time, 1000) for time in onsets)


@pytest.mark.parametrize("decimals", [2, 4, 5, 6, 17])
def test_times_to_any_number_of_decimals_are_read(decimals):
    onsets = [round(index**1.5 / 7.3, decimals) for index in range(2000)]
    melody = from_record({"pitch": [60] * 2000, "onset": onsets, "duration": [0.1] * 2000})
    assert melody.onset == pytest.approx(onsets, abs=5e-5)


def test_whole_numbers_and_gaps_as_pandas_writes_them():
    record = {"format": 1.0, "id": 7.0, "pitch": [60.0, 62.0], "onset": [0, 1], "duration": [1, 1], "bar": [1.0, None]}
    record |= {"phrase_ends": [0.0, 1.0], "keys": [{"note": 0.0, "fifths": -1.0}], "piece": 2.0, "title": float("nan")}
    for melody in read(json.dumps(record).encode(), "a.jsonl"), from_record(record):
        found = melody.id, melody.bar, melody.phrase_ends, melody.key.fifths, melody.piece, melody.title
        assert found == ("7", ("1", None), (0, 1), -1, 2, None)


@pytest.mark.parametrize("name", ["macintosh", "MacRoman", "mac_roman"])
def test_every_name_of_an_encoding_serves(name):
    data = "X:1\nT:Über\nK:C\nC|\n".encode("mac_roman")
    assert read(data, "a.abc", encoding=name).title == "Über"

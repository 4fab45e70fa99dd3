import io
import zipfile
from fractions import Fraction

import pytest

from breathmark import limits
from breathmark.errors import NotAScoreError, ReadError
from breathmark.music.melody import Key
from musescore_files import mscz as zipped
from scores import items_of, marked, musicxml, names, notes_of, read, read_all, rhythm
from support import CASES

TUNE = musicxml("C4:1:Grü D4:1:ne | E4:2:Au | F4 G4~ | G4 A4;")


def note(step, more="", length=1, first=""):
    return (
        f"<note>{first}<pitch><step>{step}</step><octave>4</octave></pitch><duration>{length}</duration>{more}</note>"
    )


def test_fermatas_and_breaths_fall_on_whole_notes():
    rest = "<note><rest/><duration>1</duration><notations><fermata/></notations></note>"
    melody = read(musicxml(f"C4, D4~ | D4; E4 | F4 {rest} | G4+B4 A4,+C5 | C4:2 <barline><fermata/></barline> | D4"))
    assert (names(melody), melody.fermatas, melody.breaths) == ("C4 D4 E4 F4 B4 C5 C4 D4", (1, 3, 6), (0, 5))
    assert melody.phrase_ends is None


def test_repeats_endings_and_double_bars_of_the_top_part_hold_for_all():
    bars = [
        "C4:2 <barline><bar-style>light-light</bar-style></barline>",
        '<barline location="left"><repeat direction="forward"/></barline>  D4:2',
        '<barline location="left"><ending number="1, 2" type="start"/></barline>  E4:2 '
        '<barline><ending number="1, 2" type="stop"/><repeat direction="backward"/></barline>',
        '<barline location="left"><ending number="3" type="start"/></barline>  F4:2',
    ]
    melody = read(musicxml("|".join(bars), "C3:2 | C3:2 | C3:2 | C3:2"), part="2")
    assert [(Fraction(tick, melody.ticks_per_quarter), *rest) for tick, *rest in melody.signs] == [
        (2, "double_bar", ()),
        (2, "repeat_start", ()),
        (4, "ending", (1, 2)),
        (6, "ending_end", ()),
        (6, "repeat_end", ()),
        (6, "ending", (3,)),
    ]


def test_a_clarinet_sounds_in_another_key():
    key = "<key><fifths>2</fifths><mode>minor</mode></key>"
    melody = read(musicxml("B4 F#4", attributes=f"{key}<transpose><chromatic>-2</chromatic></transpose>"))
    assert (names(melody), melody.keys) == ("A4 E4", (Key(0, 0, "A", "minor"),))


def test_a_metronome_mark_is_turned_into_quarters():
    mark = "<metronome><beat-unit>quarter</beat-unit><beat-unit-dot/><per-minute>c. 60</per-minute></metronome>"
    assert read(musicxml(f"<direction><direction-type>{mark}</direction-type></direction>  C4")).tempo == 90


def test_signatures_of_two_units_add_up():
    time = "<time><beats>3</beats><beat-type>8</beat-type><beats>2</beats><beat-type>4</beat-type></time>"
    assert read(musicxml("C4", attributes=time)).meter == ("3+4/8",)


def test_a_part_that_leaves_a_bar_short_keeps_in_step():
    assert rhythm(read(musicxml("C4:2 | D4 | | E4", "C3:2 | C3:2 | C3:2 | C3"))) == "0:2 2:1 6:1"


def test_a_whole_bar_rest_does_not_stretch_a_pickup():
    rest = '<note><rest measure="yes"/><duration>2</duration></note>'
    melody = read(musicxml("G4 | C5:2", f"{rest} | C3:2"))
    assert (rhythm(melody), melody.bar_position) == ("0:1 1:2", (1, 0))


def test_rounded_tuplets_do_not_shift_a_later_voice():
    triplet = "<type>eighth</type><time-modification><actual-notes>3</actual-notes><normal-notes>2</normal-notes>"
    bar = "".join(note(step, f"{triplet}</time-modification>", 85) for step in "EFG") + note("A", length=256)
    bar += "<backup><duration>256</duration></backup>" + note("C", "<voice>2</voice>", 256)
    upper, lower = read_all(musicxml(bar).replace(b"<divisions>1", b"<divisions>256"), part="all")
    assert (rhythm(upper), lower.start) == ("0:1/3 1/3:1/3 2/3:1/3 1:1", 1)


def test_a_voice_that_crosses_staves_stays_whole():
    right = "".join(note(step, f"<voice>1</voice><staff>{staff}</staff>") for step, staff in ("G1", "F2", "A1"))
    left = note("C", "<voice>5</voice><staff>2</staff>", 3)
    lines = read_all(musicxml(f"{right}<backup><duration>3</duration></backup>{left}", names=["Piano"]), part="all")
    assert [(m.part_number, m.part, names(m)) for m in lines] == [
        ("1", "Piano", "G4 F4 A4"),
        ("2", "Piano, staff 2", "C4"),
    ]


@pytest.mark.parametrize("staves", [("", ""), ("<staff>1</staff>", "<staff>2</staff>")])
def test_lines_at_once_are_told_apart_without_voice_numbers(staves):
    bar = note("G", staves[0], 2) + "<backup><duration>2</duration></backup>" + note("C", staves[1]) * 2
    assert [names(melody) for melody in read_all(musicxml(bar), part="all")] == ["G4", "C4 C4"]


def test_a_syllable_on_a_grace_note_goes_to_its_main_note():
    grace = "<note><grace/><pitch><step>D</step><octave>4</octave></pitch><lyric><text>Ah</text></lyric></note>"
    assert read(musicxml(f"{grace}  C4 D4:1:me")).syllables == ("Ah", "me")


def test_a_refrain_is_sung_in_every_verse():
    chorus = note("E", '<lyric number="1" name="chorus"><text>Hey</text></lyric>')
    assert read(musicxml(f"C4:1:one/two {chorus}"), verse=2).syllables == ("two", "Hey")


def test_place_is_line_and_count_of_the_first_and_last_head():
    assert read(TUNE).place[4] == (14, 5, 17, 6)
    assert b"<step>G</step>" in TUNE.splitlines()[14 - 1]


SAVED_AS = {
    "bom": b"\xef\xbb\xbf" + TUNE,
    "crlf": TUNE.replace(b"\n", b"\r\n"),
    "blank lines": b"\n\n" + TUNE + b"\n\n",
    "latin-1": TUNE.decode().replace("UTF-8", "ISO-8859-1").encode("latin-1"),
    "utf-16": TUNE.decode().replace("UTF-8", "UTF-16").encode("utf-16"),
    "utf-16 big-endian": b"\xfe\xff" + TUNE.decode().replace("UTF-8", "UTF-16").encode("utf-16-be"),
    "utf-16 declared as utf-8": TUNE.decode().encode("utf-16"),
    "one line": TUNE.replace(b"\n", b""),
    "namespace": TUNE.replace(b"<score-partwise", b'<score-partwise xmlns="urn:example"'),
    "named letter": TUNE.replace("ü".encode(), b"&uuml;").replace(b"?>", b'?><!DOCTYPE score-partwise SYSTEM "p.dtd">'),
    "tags in comments": TUNE.replace(b"<part-list>", b"<!-- <note> --><?a <b> ?><part-list><![CDATA[<c>]]>"),
    "zipped without a container": zipped({"song.xml": TUNE}),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_files_as_people_save_them_are_read_and_marked(form):
    data = SAVED_AS[form]
    assert notes_of(read(data)) == notes_of(read(TUNE))
    output = marked(data, [2])
    assert (notes_of(read(output)), read(output).phrase_ends) == (notes_of(read(TUNE)), (2, 5))
    assert output[:4] == data[:4]
    assert marked(output, [2]) == output


def test_a_wrongly_declared_encoding_is_named_and_can_be_overruled():
    data = TUNE.decode().encode("latin-1")
    with pytest.raises(ReadError, match=r"line 6: .*give --encoding"):
        read(data)
    assert read(data, encoding="latin-1").syllables[0] == "Grü"
    assert b"Gr\xfc" in marked(data, [2], encoding="latin-1")


def test_only_xml_files_may_be_something_else():
    assert type(items_of(b"<catalogue/>", "index.xml")[0]) is NotAScoreError
    assert type(items_of(b"<catalogue/>", "song.musicxml")[0]) is ReadError


def test_an_xml_file_may_hold_mei():
    data = (CASES / "mei_lyrics_phrases.mei").read_bytes()
    assert read(data, "song.xml").phrase_ends == (1, 4)
    assert read(marked(data, [2], name="song.xml"), "song.xml").phrase_ends == (2, 4)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (TUNE.replace(b"<step>E", b"<step>H"), "line 10: <pitch> needs a step"),
        (TUNE.replace(b"<duration>2", b"<duration>two"), "line 10: <duration> holds 'two'"),
        (TUNE.replace(b"<divisions>1", b"<divisions>0"), "line 6: <divisions> must be above 0"),
        (TUNE.replace(b"<part-list>", b"<a>" * 300 + b"</a>" * 300 + b"<part-list>"), "256 levels of nesting"),
        (TUNE.replace(b"</note>", b"<backup/></note>", 1), "<backup> is out of place"),
        (b"<score-partwise>" + b"<a>" * 9000, "256 levels of nesting"),
        (b"<opus/>", "only lists other files"),
        (musicxml("<note><unpitched/><duration>1</duration></note>"), "only unpitched percussion"),
        (zipped({"notes.txt": "a"}), "holds no MusicXML"),
        (zipped({"a.xml": TUNE, "b.xml": TUNE}), "several XML files"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_faults_are_named(data, message):
    with pytest.raises(ReadError, match=message):
        read(data)


def test_unpacked_size_is_limited(monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 10_000)
    with pytest.raises(ReadError, match="10,000 bytes unpacked"):
        read(zipped({"song.xml": TUNE + b" " * 10_000}))


@pytest.mark.parametrize(
    "doctype",
    [
        '[<!ENTITY word "private">]',
        '[<!ENTITY word SYSTEM "{text}">]',
        '[<!ENTITY % more SYSTEM "{dtd}"> %more;]',
        'SYSTEM "{dtd}"',
    ],
)
def test_entities_are_neither_expanded_nor_fetched(tmp_path, doctype):
    text, dtd = tmp_path / "word.txt", tmp_path / "words.dtd"
    text.write_text("private")
    dtd.write_text('<!ENTITY word "private"><!ATTLIST measure text CDATA "private">')
    declared = f"?><!DOCTYPE score-partwise {doctype.format(text=text.as_uri(), dtd=dtd.as_uri())}>"
    [item] = items_of(TUNE.replace(b"?>", declared.encode()).replace(b">Au<", b">&word;<"))
    if doctype.startswith("["):
        assert "entities of its own" in str(item)
    else:
        assert (item.syllables[2], item.bar[0]) == ("&word;", "1")


def test_marking_adds_only_breath_marks_and_a_note():
    added = [line for line in marked(TUNE, [2, 4]).splitlines() if line not in TUNE.splitlines()]
    assert [line.strip() for line in (added.pop(0), added.pop(1))] == [b"<identification>", b"</identification>"]
    assert added[0].strip().startswith(b"<source>breathmark ")
    assert (
        b"phrases of part 1 from model trial, marked after notes 3 5, unmarked ends after notes 6, fingerprints "
        in added[0]
    )
    mark = b"<articulations><breath-mark/></articulations>"
    whole = b"<notations>" + mark + b"</notations>"
    lines = TUNE.splitlines()
    assert added[1:] == [
        lines[9].replace(b"<lyric", whole + b"<lyric"),
        lines[16].replace(b"</note>", whole + b"</note>"),
    ]


def test_marks_follow_the_layout_of_an_indented_file():
    data = musicxml("C4 D4").replace(b"<voice>", b"\n        <voice>").replace(b"</note>", b"\n      </note>")
    data = data.replace(b"<note>", b"\n      <note>").replace(b"\n", b"\r\n")
    expected = "</voice>| <notations>|   <articulations>|     <breath-mark/>|   </articulations>| </notations>"
    assert expected.replace("|", "\r\n       ").encode() in marked(data, [0])


def test_new_phrases_replace_ours_and_never_the_users_breaths():
    data = musicxml("C4 D4, | E4 F4; | G4 A4")
    first = marked(data, [0, 3])
    melody = read(first)
    assert (melody.phrase_ends, melody.breaths, melody.phrases_from) == ((0, 1, 3, 5), (1,), "model")
    assert marked(first, [2]) == marked(data, [2])


def test_breaths_taken_as_labels_stay_the_users():
    assert read(marked(musicxml("C4 D4, | E4 F4"), [1], labels="breaths")).breaths == (1,)


def test_marking_one_part_leaves_anothers_marks():
    data = marked(musicxml("C5 D5 | E5 F5", "C4 D4 | E4 F4"), [0], [1], part="all")
    assert [m.phrase_ends for m in read_all(marked(data, [2], part="2"), part="all")] == [(0, 3), (2, 3)]


def test_an_archive_keeps_its_other_members():
    data = (CASES / "mxl_rootfile.mxl").read_bytes()
    before, after = (zipfile.ZipFile(io.BytesIO(file)) for file in (data, marked(data, [4])))
    assert [(m.filename, m.date_time, m.compress_type) for m in after.infolist()] == [
        (m.filename, m.date_time, m.compress_type) for m in before.infolist()
    ]
    assert [name for name in before.namelist() if before.read(name) != after.read(name)] == ["score.musicxml"]

import re

import pytest

from breathmark.errors import ReadError
from breathmark.formats.mei import edition
from breathmark.music.melody import Key
from scores import items_of, marked, measure, mei, names, notes_of, read, read_all, rhythm
from support import CASES

TWO = "{c4/4}{d4/4}"
TRIPLET = "0:1/3 1/3:1/3 2/3:1/3 1:1"


@pytest.mark.parametrize(
    ("layer", "after", "expected"),
    [
        ('<tuplet num="3" numbase="2"><beam>{c4/8}{d4/8}{e4/8}</beam></tuplet>{f4/4}', "", TRIPLET),
        ('<tuplet num="3">{c4/8}{d4}{e4}</tuplet>{f4/4}', "", TRIPLET),
        ("<tuplet>{c4/8}{d4/8}{e4/8}</tuplet>{f4/4}", "", TRIPLET),
        ('<beam>{c4/8 tuplet="i1"}{d4/8 tuplet="m1"}</beam>{e4/8 tuplet="t1"}{f4/4}', "", TRIPLET),
        (
            '{c4/8 xml:id="a"}{d4/8}<chord dur="8">{e4 xml:id="b"}</chord>{f4/4}',
            '<tupletSpan num="3" numbase="2" startid="#a" endid="#b"/>',
            TRIPLET,
        ),
        ("{c4/8}{d4/8}{e4/8}{f4/4}", '<tupletSpan staff="1" num="3" tstamp="1" tstamp2="0m+1.67"/>', TRIPLET),
        (
            '<tuplet num="3">{c4/8 xml:id="a"}{d4/8}{e4/8 xml:id="b"}</tuplet>{f4/4}',
            '<tupletSpan num="3" startid="#a" endid="#b"/>',
            TRIPLET,
        ),
        ("<fTrem>{c4/4}{e4/4}</fTrem><bTrem>{g4/4}</bTrem>", "", "0:1/2 1/2:1/2 1:1"),
        ('{c4/8}<graceGrp>{d4/8}</graceGrp>{e4/8 grace="acc"}{f4/8 cue="true"}{g4/4}', "", "0:1/2 1:1"),
        ("{c4/8}{d4/8}<beatRpt/>", "", "0:1/2 1/2:1/2 1:1/2 3/2:1/2"),
        ("{c4/8.}{d4/16}<halfmRpt/>", "", "0:3/4 3/4:1/4 1:3/4 7/4:1/4"),
        ("{c4/8}<space/>{d4/8}", "", "0:1/2 3/2:1/2"),
        ('{c4/4 tie="i"}{c4/4 tie="t"}', "", "0:2"),
        ('{c4/4 xml:id="a"}{c4/4 xml:id="b"}', '<tie startid="#a" endid="#b"/>', "0:2"),
        ('{c4/4}{c4/4 xml:id="b"}', '<tie endid="#b"/>', "0:2"),
        ("{c4/4}{c4/4}", '<tie staff="1" tstamp="1" tstamp2="0m+2"/>', "0:2"),
        ("{c4/4}{c4/4}", '<slur staff="1" tstamp="1" tstamp2="0m+2"/>', "0:1 1:1"),
    ],
)
def test_rhythm(layer, after, expected):
    assert rhythm(read(mei(measure(layer, after=after)))) == expected


@pytest.mark.parametrize(
    ("measures", "expected"),
    [
        ([measure(TWO), measure("<mRpt/>")], "C4 D4 C4 D4"),
        ([measure(TWO), measure("{e4/2}"), measure("<mRpt2/>"), measure("{f4/2}")], "C4 D4 E4 C4 D4 E4 F4"),
        ([measure(TWO), measure("{e4/2}"), measure('<multiRpt num="2"/>'), measure("<mSpace/>")], "C4 D4 E4 C4 D4 E4"),
        ([measure(TWO, attributes='xml:id="m"'), '<measure copyof="#m"/>'], "C4 D4 C4 D4"),
        ([measure('{c4/4 xml:id="a"}<note sameas="#a" oct="5"/>')], "C4 C5"),
        ([measure("<subst><del>{c4/4}</del><add>{d4/4}</add></subst><supplied>{e4/4}</supplied>")], "D4 E4"),
        ([measure("<app><rdg>{c4/4}</rdg><rdg>{d4/4}</rdg></app><restore><del>{e4/4}</del></restore>")], "C4 E4"),
        ([f"<choice><orig>{measure(TWO)}</orig><reg>{measure('{g4/2}')}</reg></choice>"], "G4"),
        ([measure('{c4/4}{fs4/4 tie="i"}'), measure('{f4/4 tie="t"}{f4/4}')], "C4 F#4 F4"),
        ([measure("{a4/4}{f4/4}", "{fs4/4}{c4/4}")], "A4 F#4"),
        ([measure('{fs4/4}{f5/8}{f4/8 accid.ges="n"}')], "F#4 F5 F4"),
        ([measure('{fs4/8 grace="acc"}{f4/2}')], "F#4"),
        ([measure(TWO, after='<octave staff="1" dis="8" dis.place="above" tstamp="2" tstamp2="0m+2"/>')], "C4 D5"),
        ([measure('{c4/2 oct.ges="5"}', after='<octave staff="1" dis="8" tstamp="1" tstamp2="0m+2"/>')], "C5"),
        (['<staffDef n="1" keysig="1f"/>', measure("{b4/2}"), '<scoreDef keysig="0"/>', measure("{b4/2}")], "Bb4 B4"),
    ],
)
def test_pitches(measures, expected):
    melody = read(mei(*measures))
    assert names(melody) == expected
    assert melody.final_rest_ticks == 0


def test_whole_bar_rests_take_the_bar():
    bars = measure("{c4/2}"), measure("<mRest/>"), measure('<multiRest num="3"/>'), measure("{d4/2}")
    assert rhythm(read(mei(*bars))) == "0:2 10:2"


def test_music_without_measures_has_no_metre():
    data = mei('<staff n="1"><layer><note pname="d" oct="4"/><barLine/><note pname="f" oct="4"/></layer></staff>',
               definition="")  # fmt: skip
    assert (rhythm(read(data)), read(data).bar_position) == ("0:1 1:1", (None, None))
    assert read(marked(data, [0])).phrase_ends == (0, 1)


def test_context_and_marks():
    after = '<fermata startid="#a"/><breath staff="1" tstamp="2.5"/><tempo mm="60" mm.unit="2"/>'
    bars = (
        measure('{d4/4 xml:id="a"}{f4/4}', after=after, attributes='right="rptend"'),
        measure('{d4/2 fermata="above"}'),
    )
    definition = 'meter.count="2" meter.unit="4" key.sig="2s" key.mode="major"'
    melody = read(mei(*bars, definition=definition, staff='label="Clarinet" trans.semi="-2" trans.diat="-1"'))
    assert (names(melody), melody.keys) == ("C4 E4 C4", (Key(0, 0, "C", "major"),))
    assert (melody.fermatas, melody.breaths, melody.tempo) == ((0, 2), (1,), 120)
    assert (melody.title, melody.part, [sign.kind for sign in melody.signs]) == ("Trial", "Clarinet", ["repeat_end"])


def test_words_of_the_second_verse():
    melody = read((CASES / "mei_lyrics_phrases.mei").read_bytes(), verse=2)
    assert (melody.syllables[:3], melody.word_end[:3]) == (("Win", "dow", "shuts"), (False, True, True))


@pytest.mark.parametrize(
    ("phrase", "ends"),
    [
        ('<phrase staff="1" tstamp="1" tstamp2="1m+1"/>', (2, 4)),
        ('<phrase startid="#b" endid="#rest"/>', (0, 2, 4)),
        ('<slur startid="#b" endid="#rest"/>', None),
    ],
)
def test_phrases(phrase, ends):
    bars = measure('{c4/4}{d4/4 xml:id="b"}', after=phrase), measure('{e4/4}{r/4 xml:id="rest"}'), measure(TWO)
    assert read(mei(*bars)).phrase_ends == ends


@pytest.mark.parametrize(
    ("layer", "message"),
    [
        ("{c4/brevis}", "line 8: this is mensural notation"),
        ("{c4/5}", "line 8: dur='5' is not a note value"),
        ('<note pname="h" oct="4"/>', "line 8: pname='h'"),
        ('<note pname="c"/>', "line 8: the note's octave is not given"),
        ('<note copyof="#lost"/>', "line 8: copyof names '#lost'"),
        ('<beam xml:id="a"><beam copyof="#a"/></beam>', "levels of nesting"),
        ("<neume/>", "in neumes"),
    ],
)
def test_faults_are_named(layer, message):
    with pytest.raises(ReadError, match=message):
        read(mei(measure(layer)))


def test_copies_of_copies_are_limited(monkeypatch):
    monkeypatch.setattr(edition, "_COPIED_ELEMENTS", 1000)
    beams = "".join(f'<beam xml:id="b{n + 1}"><beam copyof="#b{n}"/><beam copyof="#b{n}"/></beam>' for n in range(40))
    with pytest.raises(ReadError, match="1,000 copied elements"):
        read(mei(measure('<beam xml:id="b0">{c4/4}</beam>' + beams)))


def test_a_bad_movement_does_not_stop_the_next():
    bad, good = items_of((CASES / "mei_two_mdivs_transposing.mei").read_bytes().replace(b'pname="c"', b'pname="x"'))
    assert (bad.place, good.id) == ("line 8", "song#2")


def test_marking_adds_only_phrases_the_ids_they_need_and_a_note():
    slur = '\n    <slur staff="1" tstamp="1" tstamp2="0m+2"/>'
    data = mei(measure('{c4/4 xml:id="breathmark-1"}{d4/4}', after=slur), measure('{e4/4 tie="i"}{e4/4}'))
    output = marked(data, [1])
    assert re.findall(rb"\n    <phrase.*", output) == [
        b'\n    <phrase staff="1" startid="#breathmark-1" endid="#breathmark-2"/>',
        b'\n    <phrase staff="1" startid="#breathmark-3" endid="#breathmark-4"/>',
    ]
    assert re.sub(rb'\n    <phrase.*|\n<!-- breathmark.*| xml:id="breathmark-[234]"', b"", output) == data
    assert (read(output).phrase_ends, read(output).model) == ((1, 2), "trial")


def test_new_phrases_replace_the_files():
    data = (CASES / "mei_lyrics_phrases.mei").read_bytes()
    output = marked(marked(data, [0]), [2])
    assert (read(output).phrase_ends, output.count(b"<phrase"), output.count(b"<!--")) == ((2, 4), 2, 1)


def test_phrases_that_stay_the_same_keep_their_elements():
    assert b'<phrase xml:id="ph1"' in marked((CASES / "mei_lyrics_phrases.mei").read_bytes(), [1])


@pytest.mark.parametrize("copy", ['<measure copyof="#m"/>', measure("<mRpt/>")])
def test_phrases_in_copied_music_go_by_time(copy):
    data = mei(measure('<tuplet num="3">{c4/4}{d4/4}{e4/4}</tuplet>', attributes='xml:id="m"'), copy)
    output = marked(data, [1, 4])
    assert b'tstamp2="1m+1.6667"' in output
    assert (notes_of(read(output)), read(output).phrase_ends) == (notes_of(read(data)), (1, 4, 5))


def test_each_movement_has_its_own_phrases_and_note():
    data = (CASES / "mei_two_mdivs_transposing.mei").read_bytes()
    assert [(m.phrase_ends, m.phrases_from) for m in read_all(marked(data, [0], [1]))] == [
        ((0, 2), "model"),
        ((1, 2), "model"),
    ]


def test_a_prefixed_namespace_is_kept():
    data = re.sub(rb"<(/?)(?=\w)", rb"<\1m:", mei(measure(TWO))).replace(b"xmlns=", b"xmlns:m=")
    output = marked(data, [0])
    assert (output.count(b"<m:phrase"), read(output).phrase_ends) == (2, (0, 1))

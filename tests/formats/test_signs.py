"""Slurs, trills, jumps and lyrics that are no words, the same in every format."""

from fractions import Fraction

import pytest

from breathmark import from_record, to_record
from breathmark.formats import read_scores
from breathmark.formats.directions import jump_named
from breathmark.formats.objects import scores_from
from breathmark.formats.source import ReadOptions, Source
from breathmark.music.playing import play_out
from breathmark.music.score import QUARTER, SLUR_END, SLUR_START, TRILL
from musescore_files import mscx
from scores import direction, kern, measure, mei, musicxml, read, score_of

JUMPS = ("segno", "coda", "to_coda", "fine", "da_capo", "dal_segno")


def marks(score):
    signs = {SLUR_END: ")", SLUR_START: "(", TRILL: "t"}
    return " ".join("".join(sign for bit, sign in signs.items() if note.marks & bit) or "." for note in score.notes)


def jumps(score):
    return [(Fraction(time, QUARTER), kind) for time, kind, _ in score.timeline.signs if kind in JUMPS]


def note(step, notations="", grace=False):
    body = f"<pitch><step>{step}</step><octave>4</octave></pitch>"
    body = f"<grace/>{body}" if grace else f"{body}<duration>1</duration>"
    return f"<note>{body}<voice>1</voice><type>quarter</type><notations>{notations}</notations></note>  "


def abc(body):
    return f"X:1\nM:2/4\nL:1/4\nK:C\n{body}\n".encode()


START, STOP = '<slur type="start"/>', '<slur type="stop"/>'
SLURRED = {
    "a.abc": abc("(C D) | (TE F) | {G}G A) |"),
    "a.krn": kern("(4c|4d)|=2|(4et|4f)|=3|(8gq|4g)|4a)"),
    "a.musicxml": musicxml(
        f"{note('C', START)}{note('D', STOP)}|{note('E', START + '<ornaments><trill-mark/></ornaments>')}"
        f"{note('F', STOP)}|{note('G', START, grace=True)}{note('G', STOP)}{note('A')}"
    ),
    "a.mei": mei(
        measure('{c4/4 slur="i1"}{d4/4 slur="t1"}'),
        measure('{e4/4 xml:id="e"}{f4/4}', after='<slur staff="1" tstamp="1" tstamp2="0m+2"/><trill startid="#e"/>'),
        measure('{g4/8 grace="acc" xml:id="q"}{g4/4 xml:id="g"}{a4/4}', after='<slur startid="#q" endid="#g"/>'),
    ),
}


@pytest.mark.parametrize("name", SLURRED)
def test_slurs_and_trills(name):
    assert marks(score_of(name, SLURRED[name])) == "( ) (t ) . ."


@pytest.mark.parametrize(
    ("name", "data", "expected"),
    [
        ("a.abc", abc("(C (D E) F) (G"), "( ( ) ) ."),
        ("a.krn", kern("(4c|(4d)|4e)|(4r|4f|4g|4r)"), "( )( ) ( )"),
        ("a.krn", kern("(8cq|4c|4d|8eq)"), "( )"),
    ],
)
def test_slurs_that_nest_meet_or_touch_rests_and_grace_notes(name, data, expected):
    assert marks(score_of(name, data)) == expected


FINE = {
    "words.abc": abc('C D | "^Fine"E2 || F G | "^D.C. al Fine"A2 |]'),
    "signs.abc": abc("C D | E2 !fine!|| F G | A2 |] !D.C.!"),
    "lines.abc": abc("C D | E2 ||\nFine\nF G | A2 |]\nD.C. al Fine"),
    "plain.krn": kern("4c|4d|=2|2e|! Fine|=3|4f|4g|=4|2a|! D.C. al Fine|=="),
    "layout.krn": kern("4c|4d|=2|!LO:TX:a:t=Fine|2e|=3|4f|4g|=4|2a|!!LO:TX:rj:t=Da capo|=="),
    "words.musicxml": musicxml(
        f"C4 D4|{direction('<words>Fine</words>')}E4:2|F4 G4|A4:2 {direction('<words>D.C. al Fine</words>')}"
    ),
    "sounds.musicxml": musicxml('C4 D4|E4:2 <sound fine="yes"/>  |F4 G4|<sound dacapo="yes"/>  A4:2'),
    "a.mei": mei(
        measure("{c4/4}{d4/4}"),
        measure("{e4/2}", after='<dir staff="1" tstamp="1">Fine</dir>'),
        measure("{f4/4}{g4/4}"),
        measure("{a4/2}", after='<repeatMark func="daCapo" staff="1" tstamp="3"/>'),
    ),
}


@pytest.mark.parametrize("name", FINE)
def test_da_capo_and_fine_stand_at_the_barline_after(name):
    assert jumps(score_of(name, FINE[name])) == [(4, "fine"), (8, "da_capo")]


CODA = {
    "a.abc": abc("C D | S E2 O| F G !D.S.!|| O A2 |]"),
    "b.abc": abc('C D | !segno!E2 !dacoda!| F "D.S. al Coda"G || !coda!A2 |]'),
    "a.musicxml": musicxml(
        f"C4 D4|{direction('<segno/>')}E4:2 {direction('<coda/>')}|F4 G4 {direction('<words>D.S. al 𝄌</words>')}|"
        f"{direction('<coda/>')}A4:2"
    ),
    "symbols.musicxml": musicxml(
        f"C4 D4|{direction('<symbol>segno</symbol>')}E4:2 {direction('<words>To </words><symbol>coda</symbol>')}|"
        f"F4 G4 {direction('<words>dal </words><symbol>segno</symbol>')}|{direction('<symbol>codaSquare</symbol>')}A4:2"
    ),
    "symbols.mscx": mscx(
        "C4 D4|{} E4:half {}|F4 G4 {}|{} A4:half".format(
            *(
                f"{{<StaffText><text>{text}</text></StaffText>}}"
                for text in ("<sym>segnoSerpent1</sym>", "To <sym>coda</sym>", "<sym>dalSegno</sym>", "<sym>coda</sym>")
            )
        )
    ),
}


@pytest.mark.parametrize("name", CODA)
def test_dal_segno_and_coda(name):
    assert jumps(score_of(name, CODA[name])) == [(2, "segno"), (4, "to_coda"), (6, "coda"), (6, "dal_segno")]


def test_a_second_segno_leads_back_to_the_first():
    score = score_of("a.krn", kern("4c|=1|4d|! Segno|4e|=2|2f|! Segno|=="))
    assert jumps(score) == [(1, "segno"), (5, "dal_segno")]


@pytest.mark.parametrize("text", ["D/C", "D C", "Dsus4", "cresc. al fine", "senza D.C.", "define", "Finale"])
def test_other_words_are_no_jumps(text):
    assert jump_named(text) is None


@pytest.mark.parametrize("library", ["music21", "partitura"])
def test_objects_keep_slurs_trills_and_jumps(library, tmp_path):
    module = pytest.importorskip(library)

    def loaded(data):
        (path := tmp_path / "a.musicxml").write_bytes(data)
        if library == "music21":
            return scores_from(module.converter.parse(path, forceSource=True, storePickle=False))[0]
        return scores_from(module.load_musicxml(path))[0]

    assert marks(loaded(SLURRED["a.musicxml"])) == "( ) (t ) . ."
    assert jumps(loaded(FINE["words.musicxml"])) == [(4, "fine"), (8, "da_capo")]


@pytest.mark.parametrize("typed", ["p", "(f)", "&lt;", "cresc.", "sfz", "6"])
def test_a_dynamic_typed_as_a_lyric_does_not_make_the_left_hand_the_melody(typed):
    melody = read(musicxml("E5 D5", f"C3:1:{typed} G2"))
    assert (melody.pitch, melody.syllables) == ((76, 74), None)


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.abc", abc("C D|E F|G A|B\nw:1.~The f grows ve-ry dim. mf")),
        ("a.krn", b"**kern\t**text\n4c\t1. The\n4d\tf\n4e\tgrows\n4f\tve-\n4f\t-ry\n4g\tdim.\n4a\tmf\n*-\t*-\n"),
        ("a.musicxml", musicxml("C4:1:1.The D4:1:f|E4:1:grows F4:1:ve-|F4:1:ry G4:1:dim.|A4:1:mf")),
    ],
)
def test_letters_in_a_real_text_stay(name, data):
    assert read(data, name).syllables == ("The", "f", "grows", "ve", "ry", "dim.", None)


def test_a_dash_typed_before_a_syllable_joins_it_to_its_word():
    melody = read(musicxml("C4:1:des D4:1:–tine|E4:1:–Oh F4:1:no"))
    assert (melody.syllables, melody.word_end) == (("des", "tine", "–Oh", "no"), (False, True, True, True))


THRICE = {
    "a.abc": abc("|:: C D ::| E2 |]"),
    "a.musicxml": musicxml('C4 D4 <barline><repeat direction="backward" times="3"/></barline>  |E4:2'),
    "a.mscx": mscx("<endRepeat>3</endRepeat>:: C4 D4 | E4:half"),
}


@pytest.mark.parametrize("name", THRICE)
def test_a_play_count_is_followed_and_survives_json(name):
    melody = from_record(to_record(read(THRICE[name], name)))
    assert play_out(melody).melody.pitch == (60, 62) * 3 + (64,)


def test_music21_keeps_a_play_count():
    music21 = pytest.importorskip("music21")
    [score] = scores_from(music21.converter.parseData(THRICE["a.musicxml"].decode()))
    assert (2 * QUARTER, "repeat_end", (1, 2, 3)) in score.timeline.signs


def tied(style):
    sung = "<lyric><text>{}</text></lyric></note>".format
    first = note("G", f'<tied type="start" line-type="{style}"/>').replace("</note>", sung("the"))
    second = note("G", '<tied type="stop"/>').replace("</note>", sung("old"))
    words = "[<Lyrics><text>{}</text></Lyrics>]".format
    line = f"<Tie><lineType>{int(style == 'dashed') * 2}</lineType></Tie>".encode()
    return {
        "a.musicxml": musicxml(first + second),
        "a.mscx": mscx(f"G4~{words('the')} G4{words('old')}").replace(b"<Tie></Tie>", line),
        "a.mei": mei(
            measure(
                '{g4/4 xml:id="a" syl="the"}{g4/4 xml:id="b" syl="old"}',
                after=f'<tie startid="#a" endid="#b" lform="{style}"/>',
            )
        ),
    }


@pytest.mark.parametrize("name", tied("solid"))
def test_only_a_dotted_tie_gives_way_to_a_syllable(name):
    assert read(tied("dashed")[name], name).syllables == ("the", "old")
    assert read(tied("solid")[name], name).duration == (2,)


@pytest.mark.parametrize("line", ["Page 2 of 3", "p. 14", "- 14 -", "No.3", "14"])
def test_a_page_number_is_no_music(line):
    assert read(abc(f"C D |\n{line}\nE F |]"), "a.abc").pitch == (60, 62, 64, 65)


def test_humdrum_accents():
    words = ["e/te/", "a\\", "gar-", "c5on", "Sen7or", "and/or", "A20"]
    melody = read("\n".join(["**kern\t**text", *(f"4c\t{word}" for word in words), "*-\t*-"]).encode(), "a.krn")
    assert melody.syllables == ("été", "à", "gar", "çon", "Señor", "and/or", "A20")


def test_a_note_that_slips_into_a_column_of_words_is_refused():
    [error] = read_scores(
        Source("a.krn", "kern", b"**kern\t**text\t**kern\t**text\n4c\t4e\t.\n*-\t*-\t*-\t*-\n"), ReadOptions()
    )
    assert "3 fields where 4 are expected" in str(error)


def bar_repeat(kind, bars=""):
    sign = f'<measure-repeat type="{kind}">{bars}</measure-repeat>'
    return f"<attributes><measure-style>{sign}</measure-style></attributes>  "


def test_empty_bars_under_a_measure_repeat_stand_for_those_before():
    data = musicxml(f"C4 D4|E4:2|{bar_repeat('start', 2)}r:2||{bar_repeat('stop')}r:2|G4:2")
    melody = read(data)
    assert (melody.pitch, melody.onset) == ((60, 62, 64, 60, 62, 64, 67), (0, 1, 2, 4, 5, 6, 10))

"""Reading MuseScore files."""

import json
import random
import re
from collections import Counter
from fractions import Fraction
from itertools import groupby

import pytest

import breathmark
from breathmark import limits
from breathmark.errors import ReadError
from breathmark.formats import read_scores
from breathmark.formats.source import ReadOptions, Source
from breathmark.music.playing import play_out
from breathmark.music.score import SLUR_END, SLUR_START, TRILL, ticks
from marking import music
from musescore_files import BREATH, mscx, mscz, save_in_musescore, spanner
from scores import items_of, names, read, read_all, rhythm
from support import CASES

NAME = "song.mscx"
TRIPLET = "<Tuplet{}><normalNotes>2</normalNotes><actualNotes>3</actualNotes><baseNote>{}</baseNote>{}</Tuplet>"
OPEN, OPEN_INNER, CLOSE = (
    f"{{{xml}}}" for xml in (TRIPLET.format("", "quarter", ""), TRIPLET.format("", "eighth", ""), "<endTuplet/>")
)
REPEAT = "{<RepeatMeasure><durationType>measure</durationType><duration>2/4</duration></RepeatMeasure>}"
BAR_REST = "r:measure[<duration>2/4</duration>]"
CLARINET = "<transposeDiatonic>-1</transposeDiatonic><transposeChromatic>-2</transposeChromatic>"


def words(text, verse=0, syllabic="single"):
    return f"<Lyrics><no>{verse}</no><syllabic>{syllabic}</syllabic><text>{text}</text></Lyrics>"


def line(kind, reach, content=""):
    """The two ends of a line that reaches so many bars."""
    return (
        "{{{}}}".format(spanner(kind, f"<measures>{reach}</measures>", content)),
        "{{{}}}".format(spanner(kind, f"<measures>-{reach}</measures>", end="prev")),
    )


def signs(melody):
    return [(sign.tick / melody.ticks_per_quarter, sign.kind, *sign.passes) for sign in melody.signs]


def heads_of(data):
    [score] = read_scores(Source(NAME, "musescore", data), ReadOptions())
    return score.notes


OTTAVA, VOLTA = line("Ottava", 1, "<subtype>8va</subtype>"), line("Volta", 1, "<endings>1, 2</endings>")
IN_TRIPLET, IN_INNER = "[<Tuplet>1</Tuplet>]", "[<Tuplet>2</Tuplet>]"
VERSION_2 = mscx(
    "{{{}}} C4{} {{{}}} D4:eighth{} E4:eighth{} F4:eighth{} G4{} {{<tick>480</tick>}} C3[<track>1</track>]".format(
        TRIPLET.format(' id="1"', "quarter", ""),
        IN_TRIPLET,
        TRIPLET.format(' id="2"', "eighth", "<Tuplet>1</Tuplet>"),
        *[IN_INNER] * 3,
        IN_TRIPLET,
    )
    + '| {<Ottava id="3"><subtype>8vb</subtype></Ottava>} A4 {<Breath><subtype>0</subtype></Breath>}'
    + ' {<endSpanner id="3"/>} B4[<Articulation><subtype>fermata</subtype></Articulation>]',
    version=2.06,
)
SAMPLES = {
    "tuplets": mscx(
        f"{OPEN} C4 {OPEN_INNER} D4:eighth E4:eighth F4:eighth {CLOSE} G4 {CLOSE} | A4:quarter. Bb4:eighth"
    ),
    "voices": mscx("E5:half & {<location><fractions>1/4</fractions></location>} C4 | F#5 r & D4:half"),
    "pickup": mscx("len=1/4 <irregular>1</irregular>:: G4 | C5:half | D5 E5"),
    "ottava": mscx(f"C5 {OTTAVA[0]} D5 | E5 {OTTAVA[1]} F5"),
    "clarinet": mscx("{<KeySig><accidental>2</accidental></KeySig>} C4 E4", instrument=CLARINET)
    .replace(b"14</tpc>", b"14</tpc><tpc2>16</tpc2>")
    .replace(b"18</tpc>", b"18</tpc><tpc2>20</tpc2>"),
    "verses": mscx(
        f"C4[{words('Hap', 0, 'begin')}{words('Two', 1)}] D4:eighth[<acciaccatura/>] E4[{words('py', 0, 'end')}]"
    ),
    "version 2": VERSION_2,
}


def test_tuplets_nest():
    melody = read(SAMPLES["tuplets"], NAME)
    assert rhythm(melody) == "0:2/3 2/3:2/9 8/9:2/9 10/9:2/9 4/3:2/3 2:3/2 7/2:1/2"
    assert names(melody) == "C4 D4 E4 F4 G4 A4 Bb4"


def test_a_voice_may_start_late():
    assert [rhythm(melody) for melody in read_all(SAMPLES["voices"], NAME, part="all")] == ["0:2 2:1", "0:1 1:2"]
    assert read(SAMPLES["voices"], NAME, part="1.2").bar_position == (1, 0)


def test_a_pickup_is_bar_0():
    melody = read(SAMPLES["pickup"], NAME)
    assert (melody.bar, melody.bar_position) == (("0", "1", "2", "2"), (1, 0, 0, 1))


def test_notes_under_an_ottava_sound_higher():
    assert names(read(SAMPLES["ottava"], NAME)) == "C5 D6 E6 F5"


def test_a_transposing_instrument_is_read_as_it_sounds():
    melody = read(SAMPLES["clarinet"], NAME)
    assert (names(melody), melody.key.fifths) == ("C4 E4", 0)
    key = "{<KeySig><concertKey>-1</concertKey><actualKey>1</actualKey></KeySig>}"
    assert read(mscx(f"{key} C4 E4", instrument=CLARINET, version=4.2), NAME).key.fifths == -1


def test_the_key_follows_a_change_of_instrument():
    change = f"<KeySig><accidental>2</accidental></KeySig><InstrumentChange><Instrument>{CLARINET}</Instrument>"
    assert read(mscx(f"C4 D4 | {{{change}</InstrumentChange>}} E4 F4"), NAME).keys == ((0, 0, None, None),)


def test_verses():
    first, second = (read(SAMPLES["verses"], NAME, verse=verse) for verse in (1, 2))
    assert (first.syllables, first.word_end, second.syllables) == (("Hap", "py"), (False, True), ("Two", None))


def test_a_dynamic_typed_as_a_lyric_does_not_make_the_left_hand_the_melody():
    assert read(mscx("C5 D5", f"C3[{words('p')}] D3[{words('<sym>dynamicForte</sym>')}]"), NAME).part_number == "1"


def test_version_2():
    upper, lower = read_all(VERSION_2, NAME, part="all")
    assert rhythm(upper) == "0:2/3 2/3:2/9 8/9:2/9 10/9:2/9 4/3:2/3 2:1 3:1"
    assert (names(upper)[-5:], upper.breaths, upper.fermatas) == ("A3 B4", (5,), (6,))
    assert (names(lower), lower.start) == ("C3", 1)


def rounded(melody):
    """MuseScore 3 exports times in 480ths of a quarter."""
    times = [[round(float(time), 1) for time in times] for times in (melody.onset, melody.duration)]
    return melody.note_names, times, melody.syllables, melody.breaths, melody.fermatas, melody.bar


def test_musescore_reads_the_samples_alike(tmp_path):
    for name, data in SAMPLES.items():
        (tmp_path / f"{name}.mscx").write_bytes(data)
    save_in_musescore(*((tmp_path / f"{name}.mscx", tmp_path / f"{name}.musicxml") for name in SAMPLES))
    for name in SAMPLES:
        ours, theirs = (breathmark.notes(tmp_path / f"{name}.{end}", part="all") for end in ("mscx", "musicxml"))
        assert list(map(rounded, ours)) == list(map(rounded, theirs)), name


@pytest.mark.parametrize("version", [2.06, 3.01, 4.5])
def test_ties_chords_and_bar_repeats(version):
    melody = read(mscx(f"C4 C4+G4~ | G4 A4 | {REPEAT} | {REPEAT}", version=version), NAME)
    assert (names(melody), rhythm(melody)) == ("C4 G4 A4 G4 A4 G4 A4", "0:1 1:2 3:1 4:1 5:1 6:1 7:1")


@pytest.mark.parametrize("count", [2, 4])
def test_one_sign_repeats_several_bars(count):
    sign = f"{{<MeasureRepeat><subtype>{count}</subtype><durationType>measure</durationType></MeasureRepeat>}}"
    written = [f"{letter}4:half" for letter in "CDEF"[:count]]
    repeated = [
        f"<measureRepeatCount>{n}</measureRepeatCount>:: {sign if n == count // 2 else BAR_REST}"
        for n in range(1, count + 1)
    ]
    melody = read(mscx("|".join([*written, *repeated, "G4:half"]), version=4.2), NAME)
    assert names(melody) == " ".join([f"{letter}4" for letter in "CDEF"[:count] * 2 + "G"])


def test_repeat_signs_cannot_stand_for_notes_past_the_limit(monkeypatch):
    monkeypatch.setattr(limits, "NOTES", 10)
    [error] = items_of(mscx(*["|".join(["C4 D4", *[REPEAT] * 3])] * 2), NAME)
    assert "over the limit of 10 notes under repeat signs" in str(error)


def test_a_rest_of_several_bars_is_not_counted_twice():
    summary = "len=4/4 <multiMeasureRest>2</multiMeasureRest>:: r:measure[<duration>4/4</duration>]"
    assert rhythm(read(mscx(f"C4:half | {BAR_REST} | {summary} | {BAR_REST} | D4:half"), NAME)) == "0:2 6:2"


def test_a_courtesy_time_signature_does_not_lengthen_its_bar():
    signature = "{<TimeSig><sigN>3</sigN><sigD>4</sigD></TimeSig>}"
    melody = read(mscx(f"C4:half {signature} | {signature} D4:half. | E4"), NAME)
    assert (melody.onset, melody.meter) == ((0, 2, 5), ("2/4", "3/4", "3/4"))


def test_from_4_5_only_a_flag_makes_a_signature_a_courtesy():
    warnings = "{<KeySig><concertKey>3</concertKey><isCourtesy>1</isCourtesy></KeySig>} "
    warnings += "{<TimeSig><sigN>3</sigN><sigD>4</sigD><isCourtesy>1</isCourtesy></TimeSig>}"
    melody = read(mscx(f"C4:half {warnings} | {warnings} D4:half | E4", version=4.5), NAME)
    assert (melody.onset, set(melody.meter), melody.keys) == ((0, 2, 4), {"2/4"}, read(mscx("C4"), NAME).keys)


def test_a_first_ending_that_is_drawn_short_lasts_to_its_repeat_sign():
    (melody,) = breathmark.notes(CASES / "mscx_short_first_ending.mscx")
    assert [bar for bar, _ in groupby(play_out(melody).melody.bar)] == list("123145")


def test_a_staff_with_its_own_time_signature_keeps_step_with_the_others():
    stretched = b"<sigN>6</sigN><sigD>8</sigD><stretchN>3</stretchN><stretchD>2</stretchD>"
    data = mscx("C5:quarter. D5:quarter E5:eighth | F5:half.", "C3 D3 | E3:half")
    melody = read(data.replace(b"<sigN>2</sigN><sigD>4</sigD>", stretched, 1), NAME)
    assert (rhythm(melody), melody.bar_position[-1]) == ("0:1 1:2/3 5/3:1/3 2:2", 0)


def test_repeats_endings_and_jumps():
    jump = "<Jump><jumpTo>segno</jumpTo><playUntil>coda</playUntil><continueAt>codab</continueAt></Jump>"
    bars = [
        "<startRepeat/><Marker><label>segno</label></Marker>:: C4:half",
        f"<endRepeat>3</endRepeat><Marker><label>coda</label></Marker>:: {VOLTA[0]} D4:half",
        f"{jump}:: {VOLTA[1]} E4:half {{<BarLine><subtype>double</subtype></BarLine>}}",
        "<Marker><label>codab</label></Marker>:: F4:half",
    ]
    assert signs(read(mscx("|".join(bars), "C3:half | C3:half | C3:half | C3:half"), NAME, part="2")) == [
        *((0, "segno"), (0, "repeat_start"), (2, "ending", 1, 2), (4, "ending_end"), (4, "repeat_end", 1, 2, 3)),
        *((4, "to_coda"), (6, "dal_segno"), (6, "double_bar"), (6, "coda")),
    ]


def test_a_jump_may_be_plain_text():
    data = mscx("C4:half | D4 {<StaffText><text><i>Da Capo</i></text></StaffText>} E4")
    assert signs(read(data, NAME)) == [(4, "da_capo")]


def test_only_printed_fermatas_and_breaths_count():
    fermata, hidden = "{<Fermata><subtype>fermataAbove</subtype></Fermata>}", "<visible>0</visible>"
    caesura = "{<Breath><symbol>caesura</symbol></Breath>}"
    bars = f"{fermata} C4 D4 {BREATH} | E4 {caesura} F4 {fermata} | "
    bars += f"{{<Fermata>{hidden}</Fermata>}} G4 {{<Breath>{hidden}</Breath>}} A4"
    melody = read(mscx(bars), NAME)
    assert (melody.fermatas, melody.breaths) == ((0, 3), (1, 2))


def test_slurs_and_trills():
    start, end = spanner("Slur", "<measures>1</measures>"), spanner("Slur", "<measures>-1</measures>", end="prev")
    from_grace, to_main = spanner("Slur", ""), spanner("Slur", "<grace>0</grace>", end="prev")
    trill = "<Articulation><subtype>ornamentTrill</subtype></Articulation>"
    data = mscx(f"C4[{start}] D4[{trill}] | E4[{end}] G4:eighth[<acciaccatura/>{from_grace}] F4[{to_main}]")
    assert [note.marks for note in heads_of(data)] == [SLUR_START, TRILL, SLUR_END, 0]


def test_cue_notes_and_slashes_are_no_melody():
    data = mscx("C4 D4[<small>1</small>] | E4[<small>1</small>] B4")
    data = data.replace(b"<pitch>64", b"<play>0</play><pitch>64").replace(b"<pitch>71", b"<head>slash</head><pitch>71")
    assert names(read(data, NAME)) == "C4 D4"


def test_extracted_parts_are_not_read_twice():
    part = re.search(rb"<Score>.*</Score>", mscx("G4 A4"), re.DOTALL)[0].decode()
    assert list(map(names, read_all(mscx("C4 D4", after=part), NAME, part="all"))) == ["C4 D4"]
    archive = mscz({"Excerpts/Flute/Flute.mscx": mscx("G4 A4"), "song.mscx": mscx("C4 D4", version=4.2)})
    assert list(map(names, read_all(archive, "song.mscz", part="all"))) == ["C4 D4"]


def test_a_linked_tablature_is_not_read_twice():
    data = mscx("C4 D4", "C4 D4").replace(
        b"<trackName>Tune 1</trackName><Instrument><Channel/></Instrument></Part>\n  <Part>", b""
    )
    assert (
        len(read_all(data.replace(b'"2"><StaffType', b'"2"><linkedTo>1</linkedTo><StaffType'), NAME, part="all")) == 1
    )


def test_each_bad_file_gets_one_line_and_the_batch_goes_on(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 100_000)
    good = mscx("C4 D4")
    files = {
        "a.mscz": (mscz({"a.mscx": good})[:-30], "the zip archive is damaged or incomplete"),
        "b.mscz": (mscz({"b.mscx": good + b" " * 100_000}), "over the limit of 100,000 bytes unpacked"),
        "c.mscz": (mscz({"notes.txt": b""}), "the zip archive holds no MuseScore score"),
        "d.mscx": (mscx(BAR_REST), "the score has no notes"),
        "e.mscx": (mscx("C4 D4", version=1.14), "older than MuseScore 2"),
        "f.mscx": (mscx("C4 D4", version=5), "files of MuseScore 5 cannot be read"),
        "g.mscx": (good.replace(b"pitched", b"percussion"), "only unpitched percussion"),
        "h.mscx": (good.replace(b">62<", b">D<"), "line 10: <Chord> lacks a value"),
        "i.mscx": (b"<html/>", "not a MuseScore file"),
    }
    for name, (data, _) in {**files, "j.mscx": (good, None)}.items():
        (tmp_path / name).write_bytes(data)
    outcome = cli("notes", tmp_path, "--json")
    assert (outcome.status, [record["id"] for record in outcome.records]) == (1, ["j"])
    for message, (name, (_, cause)) in zip(outcome.err.splitlines(), files.items(), strict=True):
        assert name in message
        assert cause in message


@pytest.mark.parametrize("name", SAMPLES)
def test_any_value_may_be_wrong(name):
    chance, data = random.Random(name), SAMPLES[name]
    values = list(re.finditer(rb'(?<=>)[^<\s]+(?=<)|(?<=")[\w/.]+(?=")', data))
    for _ in range(60):
        value = chance.choice(values)
        wrong = chance.choice([b"", b"0", b"-1", b"x", b"1/0", b"0/1", b"-9/4", b"9" * 30, b"measure", b"<a/>"])
        for item in items_of(data[: value.start()] + wrong + data[value.end() :], NAME, part="all"):
            assert "\n" not in str(item) if isinstance(item, ReadError) else min(item.duration) > 0


def test_songs_agree_with_their_exports(corpora):
    for export in sorted(corpora.glob("musescore/*.mxl"))[::10]:
        ours, theirs = (breathmark.notes(path, part="all") for path in (export.with_suffix(".mscz"), export))
        assert list(map(music, ours)) == list(map(music, theirs)), export.name


def test_movements_agree_with_their_editors_reading(corpora):
    with (corpora / "classical-notes.jsonl").open() as file:
        for record in map(json.loads, file.readlines()[1::100]):
            notes = heads_of((corpora / "classical" / f"{record['id']}.mscx").read_bytes())
            theirs = Counter((ticks(Fraction(n[0])), ticks(Fraction(n[1])), n[2] % 12) for n in record["notes"])
            assert Counter((note.onset, note.duration, note.pitch % 12) for note in notes) == theirs, record["id"]

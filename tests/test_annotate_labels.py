"""Cadences, letters and sections as text in the copies."""

import json
import re
from pathlib import Path

import music21
import pytest
from lxml import etree

import breathmark
from breathmark.formats import kern
from breathmark.formats.labels import Caption, holds_label, worded_as
from breathmark.formats.source import ReadOptions, Source
from marking import mark_source, marked, read
from musescore_files import mscx, save_in_musescore
from scores import measure, mei, musicxml, notes_of
from support import CASES, ROOT, TWINKLE

STORED = Path(__file__).parent / "stored"
TUNE = "C5 D5 | E5 r | C5 D5 | E5 r | G5 F5 | C5 r"
BASS = "C3 G3 | C3 r | C3 G3 | C3 r | G2 G2 | C3 r"
EDITORS = "PAC"


def _mei_bar(tune, bass):
    def layer(bar):
        return re.sub(r"\S+", lambda note: f"{{{note[0].lower()}/4}}", bar)

    lower = re.search(r"<layer.*</layer>", measure(layer(bass)))[0]
    return measure(layer(tune), after=f'<staff n="2">{lower}</staff><dir staff="2" tstamp="1">{EDITORS}</dir>')


def _kern_bar(tune, bass):
    names = {"C5": "cc", "D5": "dd", "E5": "ee", "F5": "ff", "G5": "gg", "C3": "C", "G3": "G", "G2": "GG", "r": "r"}
    lines = (f"4{names[low]}\t4{names[high]}\n" for high, low in zip(tune.split(), bass.split()))
    return f"!LO:TX:b:t={EDITORS}\t!\n{''.join(lines)}=\t=\n"


BARS = list(zip(TUNE.split("|"), BASS.split("|")))
WORDS = f"<direction><direction-type><words>{EDITORS}</words></direction-type></direction>  "
STAFF_TEXT = f"{{<StaffText><text>{EDITORS}</text></StaffText>}} "
ABC_BASS = f'"_{EDITORS}"C,G,|C,z|C,G,|C,z|G,,G,,|C,z|'
SCORES = {
    "2.mscx": mscx(TUNE, STAFF_TEXT + BASS, version=2.06),
    "3.mscx": mscx(TUNE, STAFF_TEXT + BASS),
    "song.musicxml": musicxml(TUNE, WORDS + BASS),
    "song.mei": mei(*(_mei_bar(*bar) for bar in BARS)).replace(
        b"</staffGrp>", b'<staffDef n="2" lines="5"/></staffGrp>'
    ),
    "song.krn": f"**kern\t**kern\n*M2/4\t*M2/4\n{''.join(_kern_bar(*bar) for bar in BARS)}*-\t*-\n".encode(),
    "song.abc": f"X:1\nM:2/4\nL:1/4\nK:C\nV:1\ncd|ez|cd|ez|gf|cz|\nV:2\n{ABC_BASS}\n".encode(),
}


def labels_in(data):
    text = data.decode().replace("&#8249;", "‹").replace("&#8250;", "›").replace("&colon;", ":")
    return re.findall("‹(.*?)›", text)


def labelled(data, name, **kinds):
    """For each kind, its labels as the part's index, the note's index and the words."""
    source = Source(name, breathmark.formats.format_of(name), data)
    lines = read(data, source.format, part="all")
    labels = {
        kind: [Caption(lines[part].place[note][:2], words, below=bool(part)) for part, note, words in wanted]
        for kind, wanted in kinds.items()
    }
    return mark_source(source, [], ReadOptions(), {0: labels})


def content(data, name):
    lines = read(data, breathmark.formats.format_of(name), part="all")
    return [(notes_of(line), line.signs, line.breaths, line.phrase_ends) for line in lines]


FIRST = {"cadences": [(1, 2, "C: DC"), (1, 8, "f#: PAC")], "letters": [(0, 0, "A"), (0, 3, "A'"), (0, 6, "DS")]}


@pytest.mark.parametrize("name", SCORES)
def test_labels_are_neither_words_nor_jumps_and_replace_only_their_own_kind(name):
    once = labelled(SCORES[name], name, **FIRST)
    assert sorted(labels_in(once)) == ["A", "A'", "C: DC", "DS", "f#: PAC"]
    assert content(once, name) == content(SCORES[name], name)
    assert labelled(once, name, **FIRST) == once

    twice = labelled(once, name, cadences=[(1, 5, "C: HC")])
    assert sorted(labels_in(twice)) == ["A", "A'", "C: HC", "DS"]
    assert twice.count(b"PAC") == SCORES[name].count(b"PAC")
    assert b"cadences labelled by the model" in twice


def with_text(data, old, new, name):
    """The file with a text changed, however its format spells the quotes."""
    for spell in str.encode, lambda text: text.encode("ascii", "xmlcharrefreplace"):
        if spell(old) in data:
            return data.replace(spell(old), spell(new), 1)
    raise AssertionError(f"{name} has no {old}")


@pytest.mark.parametrize("name", SCORES)
@pytest.mark.parametrize("text", ["‹Fine›", "‹A›", "‹B›", "dolce ‹Solo›", "‹Section A›"])
def test_an_editors_text_stays_even_if_it_looks_like_ours(name, text):
    data = original = with_text(SCORES[name], EDITORS, text, name)
    for words in "A", "A", "B", "C":
        data = labelled(data, name, letters=[(0, 0, words)], sections=[(1, 0, f"Section {words}")])
        assert sorted(labels_in(data)) == sorted([*labels_in(original), words, f"Section {words}"])
        assert data.count(text.encode()) >= 1
    assert data == labelled(original, name, letters=[(0, 0, "C")], sections=[(1, 0, "Section C")])


@pytest.mark.parametrize("name", SCORES)
@pytest.mark.parametrize("text", ["‹B› or A?", "see ‹B›", "‹A›", "‹C›"])
def test_a_label_that_the_user_has_changed_is_the_users(name, text):
    letters = [(0, 0, "A"), (0, 3, "B"), (0, 6, "C")]
    data = with_text(labelled(SCORES[name], name, letters=letters), "‹B›", text, name)
    for _ in range(2):
        data = labelled(data, name, letters=letters)
    data = labelled(data, name, letters=[])
    assert labels_in(data) == labels_in(text.encode())
    with_text(data, text, "", name)


@pytest.mark.parametrize("name", ["song.krn", "song.abc", "song.mei"])
def test_words_that_were_typed_after_our_note_stay(name):
    data = labelled(SCORES[name], name, letters=[(0, 0, "A")]).replace(b" quarters", b" quarters; checked by Ed")
    assert labelled(data, name, letters=[(0, 3, "B")]).count(b" quarters; checked by Ed") == 1


def test_a_label_that_a_program_has_put_before_a_rest_at_the_same_time_is_still_ours():
    data = labelled(musicxml("r C5 & E4 F4"), "song.musicxml", letters=[(1, 0, "A")])
    direction = re.search(rb"<direction .*</direction>", data, re.DOTALL)[0]
    moved = data.replace(direction, b"").replace(b"<note>", direction + b"<note>", 1)
    assert labels_in(labelled(moved, "song.musicxml", letters=[(1, 1, "B")])) == ["B"]


def test_a_comment_beside_a_kern_label_stays():
    data = labelled(SCORES["song.krn"], "song.krn", letters=[(0, 3, "A")]).replace(b"!\t!LO:TX:a", b"!mine\t!LO:TX:a")
    data = labelled(data, "song.krn", letters=[])
    assert (labels_in(data), data.count(b"\n!mine\t!\n")) == ([], 1)


@pytest.mark.parametrize(
    ("music", "left"),
    [
        ('GA|"^‹A›"cd|ez|"^‹A›"cd|ez|"^‹B›"gf|cz|', "GA|cd|ez|cd|ez|gf|cz|"),
        ('"^‹A›"de|fz|"^‹A›"de|"^‹B›"ag|dz|', "de|fz|de|ag|dz|"),
        ('"^‹A›"c"^‹A›"d|ez|GA|"^‹A›"cd|ez|"^‹B›"gf|cz|', 'c"^‹A›"d|ez|GA|cd|ez|gf|cz|'),
        ('"^‹A›"cd|ez|cd|"^‹A›"ez|"^‹B›"gf|cz|', 'cd|ez|cd|"^‹A›"ez|gf|cz|'),
    ],
    ids=["bar inserted", "transposed and cut", "text added", "label moved"],
)
def test_labels_are_found_again_in_edited_music(music, left):
    tune = b"X:1\nM:2/4\nL:1/4\nK:C\ncd|ez|cd|ez|gf|cz|"
    head, _, _ = labelled(tune, "a.abc", letters=[(0, 0, "A"), (0, 3, "A"), (0, 6, "B")]).partition(b"K:C\n")
    assert labelled(head + f"K:C\n{music}".encode(), "a.abc", letters=[]).decode().endswith(f"K:C\n{left}")


@pytest.mark.parametrize("path", sorted((STORED / "labelled").iterdir()), ids=lambda path: path.name)
def test_the_labels_of_version_0_2_are_renewed_and_the_editors_stay(tmp_path, path):
    """Each copy has letters, sections and cadences by the model ``rest``, and an editor's ‹A› under its first note."""
    assert labels_in(path.read_bytes()).count("A") == 3
    assert labels_in(labelled(path.read_bytes(), path.name, cadences=[], letters=[], sections=[])) == ["A"]
    [copy] = breathmark.annotate(path, tmp_path, replace=True, model="always")
    letters = [words for words in labels_in(copy.path.read_bytes()) if worded_as(words) == "letters"]
    assert sorted(letters) == sorted(["A", *breathmark.form(copy.path, model="always")[0].phrase_letters])


def test_letters_follow_the_phrases_without_being_asked_for(tmp_path):
    [first] = breathmark.annotate(TWINKLE, tmp_path / "1", with_labels="letters")
    [second] = breathmark.annotate(first.path, tmp_path / "2", replace=True, phrase_length="longer")
    [fresh] = breathmark.annotate(TWINKLE, tmp_path / "3", with_labels="letters", phrase_length="longer")
    assert second.labels["letters"] == second.phrases < first.phrases
    assert second.path.read_bytes() == fresh.path.read_bytes()


@pytest.mark.parametrize("name", SCORES)
def test_letters_follow_a_correction_of_their_own_part_only(cli, tmp_path, name):
    def corrected(path, part, ends):
        [record] = cli("notes", path, "--part", part, "--json").records
        (tmp_path / "c.jsonl").write_text(
            json.dumps(record | {"phrase_ends": ends, "phrases_from": "user", "model": None})
        )
        [copy] = breathmark.annotate(path, tmp_path / part, corrections=tmp_path / "c.jsonl", part=part)
        return copy.path

    (tmp_path / name).write_bytes(SCORES[name])
    [copy] = breathmark.annotate(tmp_path / name, tmp_path / "out", with_labels="letters", model="rest", part="1")
    bass = corrected(copy.path, "2", [0, 1, 2, 3])
    assert labels_in(bass.read_bytes()) == ["A", "A", "B"]
    assert labels_in(corrected(bass, "1", [5]).read_bytes()) == ["A", "B"]


BAR, HALF = measure("{c4/4}{d4/4}", attributes='xml:id="m" right="dbl"'), measure("{e4/4}{r/4}")
COPIED = {
    "bar": mei(BAR, HALF, '<measure copyof="#m"/>', HALF),
    "same bar": mei(BAR, HALF, '<measure sameas="#m"></measure>', HALF),
    "copy of a copy": mei(BAR, HALF, '<measure xml:id="n" copyof="#m"/>', HALF, '<measure copyof="#n"/>'),
    "section": mei(f'<section xml:id="s">{BAR}{HALF}</section><section copyof="#s"/>'),
    "bar with a label": mei(BAR, HALF, '<measure copyof="#m"><dir staff="1" tstamp="1">dolce</dir></measure>', HALF),
}


def written_out(data):
    """Each bar's pitches and directions, by MEI's rule that a copy is empty and stands for all of its original."""
    root = etree.fromstring(data)
    ids = {f"#{element.xpath('string(@xml:id)')}": element for element in root.iter("{*}*")}

    def walk(element):
        if link := element.get("copyof") or element.get("sameas"):
            assert not len(element)
            yield from walk(ids[link])
        else:
            name = etree.QName(element).localname
            yield {"measure": "|", "note": element.get("pname"), "dir": element.text}.get(name, "")
            for child in element.iterchildren("{*}*"):
                yield from walk(child)

    return "".join(walk(root))


@pytest.mark.parametrize("kind", COPIED)
@pytest.mark.parametrize(
    ("note", "bars"), [(0, "|cd‹A›|e|cd|e"), (3, "|cd|e|cd‹A›|e")], ids=["in the original", "in the copy"]
)
def test_a_label_stands_in_one_bar_of_copied_music(kind, note, bars):
    data = labelled(COPIED[kind], "song.mei", letters=[(0, note, "A")])
    assert written_out(data).replace("dolce", "") == bars + "|cd" * (kind == "copy of a copy")
    assert content(data, "song.mei") == content(COPIED[kind], "song.mei")
    assert labelled(data, "song.mei", letters=[(0, note, "A")]) == data


@pytest.mark.parametrize("kind", COPIED)
def test_copied_music_gets_phrases_of_its_own(schemas, kind):
    data = marked(COPIED[kind], "mei", [1, 3])
    assert read(data, "mei")[0].phrase_ends[:2] == (1, 3)
    assert written_out(data).replace("dolce", "").startswith("|cd|e|cd|e")
    schemas[True].assertValid(etree.fromstring(data))


def test_a_copied_bar_keeps_its_notes_and_gets_its_letter(tmp_path):
    [copy] = breathmark.annotate(CASES / "mei_label_in_copied_bar.mei", tmp_path, with_labels="letters", model="rest")
    assert written_out(copy.path.read_bytes()) == "|cdef‹A›|g|cdef‹A'›|c"


REPEAT = '<attributes><measure-style{}><measure-repeat type="{}">1</measure-repeat></measure-style></attributes>  '
START, STOP = REPEAT.format("", "start"), REPEAT.format("", "stop")
LOWER = "<backup><duration>2</duration></backup><note><pitch><step>{}</step><octave>3</octave></pitch>"
LOWER += "<duration>2</duration><voice>2</voice><staff>2</staff></note>"


@pytest.mark.parametrize(
    "music",
    [
        f"C5:1:la D5 | {START}<!-- -->| <!-- --> | {STOP} E5:2",
        f"C5 D5 | {START} r:2 | r:2 | {STOP} E5:2",
        f"C5 D5 {LOWER.format('C')} | {REPEAT.format(' number=' + repr('1'), 'start')} r:2 {LOWER.format('F')} |"
        f"r:2 {LOWER.format('G')} | {STOP} E5:2 {LOWER.format('C')}",
    ],
    ids=["empty bars", "bars of rest", "one staff of two"],
)
def test_a_measure_repeat_without_notes_is_written_out_to_hold_marks_and_labels(tmp_path, music):
    data = musicxml(music).replace(b"</time>", b"</time><staves>%d</staves>" % (1 + ("<staff>" in music)))
    (tmp_path / "song.musicxml").write_bytes(data.replace(b"<voice>1</voice>", b"<voice>1</voice><staff>1</staff>"))
    [copy] = breathmark.annotate(tmp_path / "song.musicxml", tmp_path / "out", model="always", with_labels="letters")
    assert breathmark.notes(copy.path).phrase_ends == tuple(range(7))
    upper = music21.converter.parse(copy.path, forceSource=True).parts[0].flatten()
    assert [(note.offset, note.name) for note in upper.notes] == list(enumerate("CDCDCDE"))
    assert [text.offset for text in upper.getElementsByClass("TextExpression")] == list(range(7))


def test_the_piano_of_erlkoenig_keeps_its_copied_bars(corpora, tmp_path):
    path = corpora / "formats" / "mei-samples" / "Schubert_Erlkoenig.mei"
    [copy] = breathmark.annotate(path, tmp_path, with_labels="cadences")
    after = written_out(copy.path.read_bytes())
    assert after.count("‹") == copy.labels["cadences"] == len(breathmark.cadences(path)[0].cadences)
    assert re.sub("‹.*?›", "", after) == written_out(path.read_bytes())


@pytest.mark.parametrize(
    "damage",
    [(b"4GG\t", b"4AA\t"), (b"4G\t", b"4G;\t"), (b"4r\t", b"4C\t"), (b"two", b"too"), (b"*M2/4\t", b"*M2/2\t")],
    ids=["bass note", "bass fermata", "bass rest", "second verse", "bass metre"],
)
def test_labels_that_would_change_any_of_the_score_are_left_out(cli, tmp_path, monkeypatch, damage):
    mark = kern.mark

    def damaging(*arguments):
        data = mark(*arguments)
        return data.replace(*damage) if "‹".encode() in data else data

    monkeypatch.setattr(kern, "mark", damaging)
    rows = [
        "**kern **kern **text **text",
        "*M2/4 *M2/4 * *",
        "4G 4cc one two",
        "4r 4r . .",
        "4GG 4dd la li",
        "*- *- *- *-",
    ]
    (tmp_path / "song.krn").write_text("\n".join(rows).replace(" ", "\t"))
    outcome = cli("annotate", tmp_path / "song.krn", "-o", tmp_path / "out", "--model", "rest", "--with", "letters")
    assert (outcome.status, outcome.err.count("not labelled: the marks would change the notes")) == (1, 1)
    assert breathmark.notes(tmp_path / "out")[0].phrase_ends == (0, 1)
    assert damage[0] in (tmp_path / "out" / "song.krn").read_bytes()


def placed_words(path):
    score = music21.converter.parse(path, forceSource=True)
    return sorted(
        (number, text.getOffsetInHierarchy(part), text.content)
        for number, part in enumerate(score.parts)
        for text in part.recurse().getElementsByClass("TextExpression")
        if holds_label(text.content)
    )


def test_musescore_shows_the_labels_at_their_notes_and_they_are_still_ours_afterwards(tmp_path):
    saves = [(tmp_path / name, tmp_path / f"{name}.musicxml") for name in ("2.mscx", "3.mscx", "song.musicxml")]
    for path, _ in saves:
        path.write_bytes(labelled(SCORES[path.name], path.name, **FIRST))
    save_in_musescore(*saves)
    for _, saved in saves:
        assert placed_words(saved) == [
            (0, 0, "‹A›"),
            (0, 4, "‹A'›"),
            (0, 8, "‹DS›"),
            (1, 2, "‹C: DC›"),
            (1, 10, "‹f#: PAC›"),
        ]
        assert labels_in(labelled(saved.read_bytes(), saved.name, cadences=[], letters=[(0, 0, "B")])) == ["B"]


@pytest.mark.parametrize("name", ["song.musicxml", "song.mei"])
def test_labelled_copies_are_valid(schemas, name):
    schemas[name.endswith("mei")].assertValid(etree.fromstring(labelled(SCORES[name], name, **FIRST)))


@pytest.mark.parametrize("name", SCORES)
def test_the_labels_are_those_that_cadences_and_form_give(cli, tmp_path, name):
    (tmp_path / name).write_bytes(SCORES[name])
    outcome = cli("annotate", tmp_path / name, "-o", tmp_path / "out", "--with", "cadences,letters", "--model", "rest")
    assert (outcome.status, outcome.err) == (0, "")
    [analysis], [form] = breathmark.cadences(tmp_path / name), breathmark.form(tmp_path / name, model="rest")
    assert form.phrase_letters[:2] == ("A", "A")
    expected = [*form.phrase_letters, *(f"{c.key.split()[0]}: {c.type}" for c in analysis.cadences)]
    copy = tmp_path / "out" / name
    assert sorted(map(str.upper, labels_in(copy.read_bytes()))) == sorted(map(str.upper, expected))
    [again] = breathmark.annotate(copy, tmp_path / "again", with_labels=["letters", "cadences"], model="rest")
    assert (again.kept, again.path.read_bytes()) == (1, copy.read_bytes())


def test_sections(tmp_path):
    [copy] = breathmark.annotate(TWINKLE, tmp_path, with_labels="sections")
    [form] = breathmark.form(TWINKLE)
    assert labels_in(copy.path.read_bytes()) == [f"Section {span.letter}" for span in form.outline.largest]


@pytest.mark.parametrize("example", ["k331-theme.abc", "k331-theme.mscz"])
def test_an_answer_sheet_has_the_form_and_may_have_no_breaths(cli, tmp_path, example):
    outcome = cli("annotate", ROOT / "examples" / example, "-o", tmp_path / "1", "--with", "form,no-breaths")
    assert (outcome.status, outcome.out.endswith(": 2 form labels\n")) == (0, True)
    [sheet] = breathmark.notes(tmp_path / "1")
    assert (sheet.phrase_ends, sheet.breaths) == (None, ())
    [again] = breathmark.annotate(tmp_path / "1" / example, tmp_path / "2", with_labels="form,no-breaths")
    assert again.path.read_bytes() == (tmp_path / "1" / example).read_bytes()
    if example.endswith("abc"):
        assert labels_in(again.path.read_bytes()) == ["Period", "Consequent"]


def test_a_format_without_text_says_so_and_an_unknown_label_is_refused(cli, tmp_path):
    path = next(Path(CASES).glob("midi_karaoke*"))
    assert (
        "no labels, for which this format has no place"
        in cli("annotate", path, "-o", tmp_path, "--with", "letters").out
    )
    assert "no place" in cli("annotate", path, "-o", tmp_path / "bare", "--with", "cadences,no-breaths").out
    assert "--with takes cadences" in cli("annotate", path, "-o", tmp_path, "--with", "chords").err


def test_singers_leaves_the_piano_unmarked(tmp_path):
    (tmp_path / "song.musicxml").write_bytes(musicxml("C5:1:la r | D5:1:la E5:1:la", "C3 r | D3 E3"))
    [copy] = breathmark.annotate(tmp_path / "song.musicxml", tmp_path / "out", part="singers", model="rest")
    assert [melody.phrase_ends for melody in breathmark.notes(copy.path, part="all")] == [(0, 2), None]


def test_a_piece_too_long_for_an_outline_still_gets_its_letters(cli, tmp_path):
    (path := tmp_path / "long.abc").write_text("X:1\nM:2/4\nL:1/4\nK:C\n" + "CD|EF|GA|G2|\n" * 400)
    outcome = cli("annotate", path, "--with", "form,letters", "-o", tmp_path / "out")
    assert (outcome.status, outcome.err.count("not labelled with its form")) == (1, 1)
    assert "‹A›" in (tmp_path / "out/long.abc").read_text("utf-8")

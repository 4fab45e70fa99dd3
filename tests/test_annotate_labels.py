"""Cadences, letters and sections as text in the copies."""

import re
from pathlib import Path

import music21
import pytest
from lxml import etree

import breathmark
from breathmark.formats.labels import Label, label_kind
from breathmark.formats.source import ReadOptions, Source
from marking import mark_source, read
from musescore_files import mscx, save_in_musescore
from scores import measure, mei, musicxml, notes_of
from support import CASES, TWINKLE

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
        kind: [Label(lines[part].place[note][:2], words, below=bool(part)) for part, note, words in wanted]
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


@pytest.mark.parametrize("name", SCORES)
def test_an_editors_text_stays_even_if_it_looks_like_ours(name):
    original = SCORES[name].replace(b"PAC", "‹B›".encode(), 1)
    assert sorted(labels_in(labelled(original, name, letters=[(0, 0, "A")]))) == ["A", "B"]


def placed_words(path):
    score = music21.converter.parse(path, forceSource=True)
    return sorted(
        (number, text.getOffsetInHierarchy(part), text.content)
        for number, part in enumerate(score.parts)
        for text in part.recurse().getElementsByClass("TextExpression")
        if label_kind(text.content)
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
    assert labels_in(copy.path.read_bytes()) == [f"Section {letter}" for letter in form.level_letters[0]]


def test_a_format_without_text_says_so_and_an_unknown_label_is_refused(cli, tmp_path):
    path = next(Path(CASES).glob("midi_karaoke*"))
    assert (
        "no labels, for which this format has no place"
        in cli("annotate", path, "-o", tmp_path, "--with", "letters").out
    )
    assert "--with takes cadences" in cli("annotate", path, "-o", tmp_path, "--with", "chords").err


def test_singers_leaves_the_piano_unmarked(tmp_path):
    (tmp_path / "song.musicxml").write_bytes(musicxml("C5:1:la r | D5:1:la E5:1:la", "C3 r | D3 E3"))
    [copy] = breathmark.annotate(tmp_path / "song.musicxml", tmp_path / "out", part="singers", model="rest")
    assert [melody.phrase_ends for melody in breathmark.notes(copy.path, part="all")] == [(0, 2), None]

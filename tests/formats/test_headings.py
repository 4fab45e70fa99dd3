"""The headings by which a score names its parts, the same in every format."""

import mido
import pytest

from breathmark.formats.headings import heading_named
from breathmark.music.score import QUARTER
from musescore_files import mscx
from scores import direction, kern, measure, mei, musicxml, score_of


def headings(name, data):
    return [(time / QUARTER, kind, text) for time, kind, text in score_of(name, data).timeline.headings]


def abc(music):
    return f"X:1\nT:Tune\nM:2/4\nL:1/4\nK:C\n{music}\n".encode()


FILES = {
    "words.abc": abc('C D | "^Trio"E2 |\nP:B\n"Am"F "^dolce"G |]'),
    "title.abc": abc("C D |\nT:Trio\nE2 |[P:B] F G |]"),
    "layout.krn": kern("4c|4d|=2|!LO:TX:a:t=Trio|2e|=3|!!LO:REH:t=B|4f|!LO:TX:t=dolce|4g|=="),
    "section.krn": kern("4c|4d|=2|*>Trio|2e|=3|!!LO:REH:t=B|4f|4g|=="),
    "movement.krn": kern("4c|4d|=2|!!!OMD: Trio|2e|=3|!!LO:REH:t=B|4f|4g|=="),
    "a.musicxml": musicxml(
        f"C4 D4|{direction('<words>Trio</words>')}E4:2|{direction('<rehearsal>B</rehearsal>')}F4 "
        f"{direction('<words>dolce</words>')}G4"
    ),
    "a.mei": mei(
        measure("{c4/4}{d4/4}"),
        measure("{e4/2}", after='<tempo staff="1" tstamp="1">Trio</tempo>'),
        measure("{f4/4}{g4/4}", after='<reh staff="1" tstamp="1">B</reh><dir staff="1" tstamp="2">dolce</dir>'),
    ),
    "a.mscx": mscx(
        "C4 D4|{<SystemText><text><b>Trio</b></text></SystemText>} E4:half|"
        "{<RehearsalMark><text>B</text></RehearsalMark>} F4 {<StaffText><text>dolce</text></StaffText>} G4"
    ),
}


@pytest.mark.parametrize("name", FILES)
def test_a_name_and_a_rehearsal_mark_are_read_and_other_words_are_not(name):
    assert headings(name, FILES[name]) == [(2, "trio", "Trio"), (4, "mark", "B")]


def test_midi_markers_are_headings_but_for_those_of_phrases(tmp_path):
    track = mido.MidiTrack()
    for text in ("Intro", "Phrase 2 (part 1)", "Chorus 1", "Solo"):
        track.append(mido.MetaMessage("marker", text=text))
        track += mido.Message("note_on", note=60), mido.Message("note_off", note=60, time=960)
    mido.MidiFile(tracks=[track]).save(tmp_path / "a.mid")
    assert headings("a.mid", (tmp_path / "a.mid").read_bytes()) == [
        (0, "introduction", "Intro"),
        (4, "refrain", "Chorus 1"),
        (6, "mark", "Solo"),
    ]


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        *((text, "variation") for text in ("Var. XII", "VAR.3", "2me Variation", "Variatio 25 a 2 Clav.")),
        *((text, "trio") for text in ("TRIO.", "Menuetto II", "Bourrée 2")),
        *((text, "minuet") for text in ("Menuetto I", "Scherzo. Allegro")),
        ("Thème", "theme"),
        ("Un poco adagio", "tempo"),
        *((text, None) for text in ("come il tema", "triole", "variously", "‹Trio›", "versetzt", "")),
    ],
)
def test_words_name_a_part_only_at_their_start(text, kind):
    assert heading_named(text) == kind


def test_a_way_back_is_no_heading():
    assert headings("a.abc", abc('C D | E "^Menuetto da capo"F |]')) == []

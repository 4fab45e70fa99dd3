"""Real MusicXML and MEI files: all are read or rightly refused, agree with other readers, and survive marking."""

import json
import os
import subprocess
import sys
from bisect import bisect_right

import music21
import pytest
from lxml import etree

import breathmark
from breathmark.errors import ReadError
from breathmark.formats import format_of
from breathmark.formats.mei.edition import XML_ID
from breathmark.formats.mei.reader import movements_of
from breathmark.formats.musicxml.document import open_document
from breathmark.formats.musicxml.reader import score_of
from breathmark.formats.source import ReadOptions, Source
from breathmark.formats.xmltree import parse_xml
from breathmark.music.score import QUARTER
from scores import items_of, marked, notes_of, read_all

# Every file is read; of those, one in so many is given to the slower libraries.
STEP = int(os.environ.get("BREATHMARK_CORPUS_STEP", "10"))
FAULTY = {"32ad-Notations5.musicxml": "line 141: the XML is not well-formed", "secondary.mei": "octave is not given"}
MUSIC21_DIFFERS = {
    "01d-Pitches-Microtones.xml": "it keeps quarter tones",
    "01f-Pitches-ParenthesizedMicrotoneAccidentals.xml": "it keeps quarter tones",
    "21f-Chord-ElementInBetween.xml": "it splits a chord at a direction",
    "32c-MultipleNotationChildren.xml": "it takes the pitch from <accidental>, which is only for display",
    "lc30707789.mxl": "its parts drift apart after a bar that one of them fills differently",
}
# libxml2's RELAX NG validator backtracks on these, for seconds or for minutes.
SLOW_TO_VALIDATE = ("Das_Veilchen_layout", "Echigo-Jishi", "Liszt_Four_little_pieces_No1", "part_element")
VEROVIO = """
import json, sys, verovio
verovio.enableLog(verovio.LOG_OFF)
toolkit = verovio.toolkit()
toolkit.setOptions({"breaks": "none", "expandNever": True, "mdivAll": True})
for path in sys.argv[1:]:
    notes, bar = {}, 0
    for event in toolkit.renderToTimemap({"includeMeasures": True}) if toolkit.loadFile(path) else ():
        bar = event["qstamp"] if "measureOn" in event else bar
        for id in event.get("on", ()):
            notes[id] = round(event["qstamp"] - bar, 4), toolkit.getMIDIValuesForElement(id).get("pitch", 0)
    print(json.dumps(notes), flush=True)
"""


def verovio_notes(paths):
    """Each file's notes by id, with time in the bar and pitch; None where Verovio ends its process."""
    results = []
    while len(results) < len(paths):
        run = subprocess.run([sys.executable, "-c", VEROVIO, *paths[len(results) :]], capture_output=True, text=True)
        results += [*map(json.loads, run.stdout.splitlines()), *[None] * bool(run.returncode)]
    return results


@pytest.fixture(scope="module")
def files(corpora):
    return [path for path in sorted(corpora.glob("formats/*/*")) if format_of(path.name) in ("musicxml", "mei")]


@pytest.fixture(scope="module")
def outcomes(files):
    return {path: items_of(path.read_bytes(), path.name, part="all") for path in files}


@pytest.fixture(scope="module")
def sample(outcomes):
    return [path for path, items in outcomes.items() if not isinstance(items[0], ReadError)][::STEP]


def root_of(data, name):
    return open_document(Source(name, "musicxml", data), ReadOptions()).root


def parsed_by_music21(path):
    return music21.converter.parse(path, forceSource=True, storePickle=False)


def test_every_file_is_read_or_refused_for_a_true_reason(outcomes):
    assert len(outcomes) == 292
    for path, items in outcomes.items():
        for error in (item for item in items if isinstance(item, ReadError)):
            assert FAULTY.get(path.name, "the score has no notes") in str(error)
            if path.name not in FAULTY:
                assert not parse_xml(path.read_bytes()).xpath("//pitch | //*[local-name()='music']//*[@pname]")


@pytest.mark.filterwarnings("ignore")
def test_musicxml_notes_agree_with_music21(sample):
    paths = [path for path in sample if path.suffix != ".mei" and path.name not in MUSIC21_DIFFERS]
    assert paths
    for path in paths:
        root = root_of(path.read_bytes(), path.name)
        etree.strip_elements(root, "cue")  # music21 keeps cue notes
        notes = [note for part in score_of(root).parts for voice in part.voices for note in voice.notes]
        events = parsed_by_music21(path).toSoundingPitch(inPlace=False).flatten().getElementsByClass(["Note", "Chord"])
        assert {(round(float(note.onset / QUARTER), 3), note.pitch) for note in notes} == {
            (round(float(event.offset), 3), pitch.ps)
            for event in events
            if event.quarterLength and "Harmony" not in event.classes
            for pitch in event.pitches
        }, path.name


def test_mei_notes_agree_with_verovio(sample, tmp_path):
    """Verovio plays graces and arpeggios, and applies neither key signatures nor transposition: those are left out."""
    roots = {tmp_path / path.name: parse_xml(path.read_bytes()) for path in sample if path.suffix == ".mei"}
    for path, root in roots.items():
        for number, element in enumerate(list(root.iter("{*}note", "{*}chord", "{*}arpeg"))):
            element.set(XML_ID, element.get(XML_ID, f"unnamed-{number}"))
            if element.get("grace") or element.tag.endswith("arpeg"):
                element.getparent().remove(element)
        path.write_bytes(etree.tostring(root))
    times, pitches = [], []
    for root, theirs in zip(roots.values(), verovio_notes(list(roots))):
        readers = {reader for movement in movements_of(root) for reader, _ in movement.staves}
        for score in (reader.score for reader in readers):
            for head in score.heads:
                if head.element is None or head.element.get(XML_ID) not in (theirs or ()):
                    continue
                time, pitch = theirs[head.element.get(XML_ID)]
                start = score.bar_starts[bisect_right(score.bar_starts, head.note.onset) - 1]
                times.append(abs(time - (head.note.onset - start) / QUARTER) < 0.01)
                implied = head.written is None and head.sounded is None and len(head.note.spelling) > 2
                if not implied and not any(head.transposition):
                    pitches.append(pitch == head.note.pitch)
    print(f"time in the bar: {sum(times)} of {len(times)}; pitch: {sum(pitches)} of {len(pitches)}")
    assert sum(times) > 0.95 * len(times) > 0
    assert sum(pitches) > 0.99 * len(pitches) > 0


@pytest.fixture(scope="module")
def annotated(sample, outcomes, tmp_path_factory):
    """Each sampled file, with every voice in phrases of its own length."""
    folder = tmp_path_factory.mktemp("annotated")
    copies = {}
    for path in sample:
        ends = [range(3, len(melody), 5 + index) for index, melody in enumerate(outcomes[path])]
        (folder / path.name).write_bytes(marked(path.read_bytes(), *ends, name=path.name, part="all"))
        copies[path] = folder / path.name, ends
    return copies


def test_marked_files_read_back_and_stay_the_same(annotated, outcomes):
    for path, (copy, ends) in annotated.items():
        data = copy.read_bytes()
        for before, after, own in zip(outcomes[path], read_all(data, path.name, part="all"), ends, strict=True):
            assert (notes_of(after), after.breaths) == (notes_of(before), before.breaths), path.name
            assert set(after.phrase_ends) == {*own, *before.breaths, len(before) - 1}, (path.name, after.part_number)
        assert marked(data, *ends, name=path.name, part="all") == data, path.name


def test_marked_files_pass_the_schemas_that_the_originals_did(annotated, schemas):
    xsd, relax_ng = schemas
    valid = 0
    for path, (copy, _) in annotated.items():
        schema = relax_ng if path.suffix == ".mei" else xsd
        if path.stem not in SLOW_TO_VALIDATE and schema.validate(root_of(path.read_bytes(), path.name)):
            valid += 1
            schema.assertValid(root_of(copy.read_bytes(), path.name))
    print(f"{valid} of {len(annotated)} originals are valid")
    assert valid > len(annotated) / 2


def test_marked_files_open_in_verovio(annotated):
    before, after = verovio_notes(list(annotated)), verovio_notes([copy for copy, _ in annotated.values()])
    opened = [(path.name, old, new) for path, old, new in zip(annotated, before, after) if old]
    print(f"Verovio plays {len(opened)} of {len(annotated)} originals")
    assert opened
    assert [name for name, old, new in opened if sorted(old.values()) != sorted((new or {}).values())] == []


@pytest.mark.filterwarnings("ignore")
def test_marked_files_open_in_music21(annotated):
    opened = 0
    for path, (copy, _) in annotated.items():
        try:
            score = parsed_by_music21(copy)
        except Exception as error:
            with pytest.raises(type(error)):
                parsed_by_music21(path)
            continue
        opened += 1
        melodies = breathmark.notes(copy)
        if path.suffix != ".mei" and not all(m.rests_after(end) for m in melodies for end in m.phrase_ends):
            assert any(mark.name == "breath mark" for note in score.recurse().notes for mark in note.articulations), (
                path.name
            )
    print(f"music21 opens {opened} of {len(annotated)}")
    assert opened > len(annotated) / 2

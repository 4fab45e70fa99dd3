"""Real ABC and EsAC books, against other readers and other encodings of the same tunes."""

import csv
import json
import random
import re
import subprocess
import sys
from collections import Counter
from dataclasses import replace
from fractions import Fraction

import pytest

from breathmark.errors import ReadError
from breathmark.formats import format_of
from breathmark.formats.source import ReadOptions, Source
from breathmark.inputs.reading import read_source
from breathmark.music.melody import Melody
from marking import mark_source

# Verovio can kill its process, so it gets one of its own.
ENGRAVE = """
import json, sys, verovio
toolkit = verovio.toolkit()
toolkit.setOptions({"inputFrom": "abc", "breaks": "none"})
for tune in json.load(sys.stdin):
    toolkit.loadData(tune)
    notes = [note for event in toolkit.renderToTimemap() for note in event.get("on", [])]
    print(json.dumps([toolkit.getMIDIValuesForElement(note)["pitch"] for note in notes]))
"""


def source_of(path):
    return Source(path.name, format_of(path.name), path.read_bytes())


def read(path):
    return list(read_source(source_of(path), ReadOptions()))


def read_abc(text):
    [melody] = read_source(Source("tune", "abc", text.encode()), ReadOptions())
    return melody


def reels(corpora, without):
    """Tunes that avoid what the other reader gets wrong."""
    tunes = re.split(r"(?m)^(?=X:)", (corpora / "formats/nottingham/reelsa-c.abc").read_text())[1:]
    return [tune for tune in tunes if not re.search(without, tune.partition("K:")[2])]


def test_every_abc_tune_is_read_but_one_that_is_malformed(corpora):
    items = [item for path in sorted(corpora.glob("formats/*/*.abc")) for item in read(path)]
    assert len(items) == 1185
    assert [str(item) for item in items if isinstance(item, ReadError)] == [
        "jigs.abc: line 2236: a chord or inline field opens at column 46 and is not closed"
    ]


def test_hymns_equal_the_hymn_corpus(corpora):
    compared = 0
    for record in map(json.loads, (corpora / "hymns/hymns.jsonl").read_text(encoding="utf-8").splitlines()):
        path = corpora / "formats/open-hymnal" / f"{record['id']}.abc"
        if path.exists():
            [melody] = read(path)
            compared += 1
            if len(melody) > len(record["pitch"]) and b".-" in path.read_bytes():
                # The corpus joins a dotted tie even where some verse sings two syllables under it.
                notes = dict(zip(melody.onset, melody.pitch))
                assert [notes.get(Fraction(onset)) for onset in record["onset"]] == record["pitch"], path.name
                continue
            assert list(melody.pitch) == record["pitch"], path.name
            assert list(melody.onset) == list(map(Fraction, record["onset"])), path.name
            assert list(melody.duration) == list(map(Fraction, record["duration"])), path.name
            assert list(melody.syllables) == record["syllables"], path.name
    assert compared == 110


def test_abc_agrees_with_music21(corpora):
    music21 = pytest.importorskip("music21")
    tunes = reels(corpora, without=r"::|\[[A-Ga-g^_=]")[:8]
    assert len(tunes) == 8
    for tune in tunes:
        notes = music21.converter.parseData(tune, format="abc").flatten().getElementsByClass("Note")
        theirs = [(Fraction(n.offset), n.pitch.midi) for n in notes if not n.tie or n.tie.type == "start"]
        melody = read_abc(f"%%propagate-accidentals not\n{tune}")
        assert [(melody.start + onset, pitch) for onset, pitch in zip(melody.onset, melody.pitch)] == theirs


def test_marked_abc_agrees_with_verovio(corpora):
    pytest.importorskip("verovio")
    tunes = reels(corpora, without=r"[\[^_=-]|K:|:")[:8]
    melodies = list(map(read_abc, tunes))
    marked = [
        mark_source(
            Source("tune", "abc", tune.encode()), [melody.with_phrases([7, 15], "user")], ReadOptions()
        ).decode()
        for tune, melody in zip(tunes, melodies)
    ]
    engraved = subprocess.run(
        [sys.executable, "-c", ENGRAVE], input=json.dumps(marked), capture_output=True, text=True, check=True
    )
    assert len(tunes) >= 3
    assert list(map(json.loads, engraved.stdout.splitlines())) == [list(melody.pitch) for melody in melodies]


def test_every_esac_record_is_read_and_equals_its_kern_twin(corpora):
    melodies = [item for path in sorted(corpora.glob("esac/*.sm")) for item in read(path)]
    assert (len(melodies), {type(melody) for melody in melodies}) == (5710, {Melody})
    with (corpora / "esac/kern-twins.csv").open() as file:
        twins = {row["esac_id"]: row["kern_id"] for row in csv.DictReader(file)}
    # The table of twins goes by id, which some records share, and which is cut short in the family Q0155.
    uses = Counter(melody.id for melody in melodies)
    for melody in [melody for melody in melodies if uses[melody.id] == 1 and not melody.id.startswith("Q0155")][::12]:
        [twin] = read(corpora / "essen" / f"{twins[melody.id]}.krn")
        for name in ("spelling", "onset", "duration", "phrase_ends"):
            assert getattr(melody, name) == getattr(twin, name), (melody.id, name)
        if len({*melody.meter, *twin.meter}) == 1:
            assert melody.bar_position == twin.bar_position, melody.id


@pytest.mark.parametrize("name", ["esac/altdeu10.sm", "esac/test0.sm", "esac/test1.sm", "formats/nottingham/hpps.abc"])
def test_a_marked_book_reads_back(corpora, name):
    source, rng = source_of(corpora / name), random.Random(0)
    wanted = [m.with_phrases(rng.sample(range(len(m)), len(m) // 8), "user") for m in read(corpora / name)]
    data = mark_source(source, wanted, ReadOptions())
    assert list(read_source(replace(source, data=data), ReadOptions())) == wanted

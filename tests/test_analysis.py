"""One analysis of a piece, of which every command is a view."""

import json
import pickle
from collections import Counter
from fractions import Fraction
from pkgutil import resolve_name

import pytest

import breathmark
from breathmark import BreathmarkError
from made_up import part
from support import ROOT, TWINKLE

SONATA = ROOT / "examples" / "k331-theme.mscz"
STAGES = {
    "harmony": "harmony.model.Model.__call__",
    "phrases": "models.default.DefaultModel.score",
    "reprises": "repeats.themes.reprises",
    "form": "patterns.form.relations.Phrases.group",
}


@pytest.fixture
def runs(monkeypatch, tmp_path):
    """How often each stage has run. A network's count is of the pieces that it was given."""
    monkeypatch.chdir(tmp_path)
    breathmark.load_model()  # which tries its network on two notes
    counts = Counter()

    def counted(stage, run):
        def counting(*arguments):
            counts[stage] += len(arguments[1]) if stage in ("harmony", "phrases") else 1
            counts[f"{stage} calls"] += 1
            return run(*arguments)

        return counting

    for stage, name in STAGES.items():
        monkeypatch.setattr(f"breathmark.{name}", counted(stage, resolve_name(f"breathmark.{name}")))
    return counts


@pytest.fixture(params=["rondo", "fugue"])
def movement(request, tmp_path):
    """Two voices, for long enough to have sections. In the fugue, the second enters late."""
    bars = []
    for name in "ABCDABEFGABCDEAB":
        notes = ["CDEFGAB"[pitch % 7] for pitch in part(name)]
        bars += ["".join(notes[:4]), "".join(notes[4:8]), "".join(notes[8:12]), f"{notes[12]}3z"]
    lower = ["z4"] * 4 + bars[:-4] if request.param == "fugue" else ["CGEG"] * len(bars)
    voices = f"V:1\n{'|'.join(bars)}|]\nV:2 octave=-1\n{'|'.join(lower)}|]\n"
    (tmp_path / "piece.abc").write_text(f"X:1\nM:4/4\nL:1/4\nK:C\n{voices}")
    return "piece.abc"


@pytest.mark.parametrize(
    ("words", "stages"),
    [
        ("notes", "harmony"),
        ("cadences", "harmony"),
        ("motifs", ""),
        ("features --features lbdm", ""),
        ("segment", "harmony phrases reprises"),
        ("segment --explain --phrase-length 4bars", "harmony phrases reprises"),
        ("segment --model lbdm", "reprises"),
        ("motifs --across", "harmony phrases reprises"),
        ("search CDEF", "harmony phrases reprises"),
        ("form", "harmony phrases reprises form"),
        ("report --part 1 -o r.html", "harmony phrases reprises form"),
        ("report --part 1 -o r.svg", "harmony phrases reprises form"),
        ("annotate -o out", "harmony phrases reprises"),
        ("annotate -o out --with cadences,letters,sections", "harmony phrases reprises form"),
    ],
)
def test_each_stage_runs_once_for_a_piece(cli, runs, movement, words, stages):
    assert cli(*words.split(), movement).status == 0
    assert {stage: runs[stage] for stage in STAGES if runs[stage]} == dict.fromkeys(stages.split(), 1)


def test_all_the_voices_of_a_fugue_share_one_harmony(cli, runs, movement):
    assert cli("report", movement, "-o", "r.html").status == 0
    assert (runs["harmony"], runs["phrases calls"]) == (1, 1)


@pytest.mark.parametrize("words", ["--with letters,sections", "--replace --phrase-length longer"])
def test_so_it_does_when_a_copy_is_annotated_again(cli, runs, movement, words):
    cli("annotate", movement, "-o", "once", "--with", "letters,sections")
    runs.clear()
    assert cli("annotate", "once", "-o", "twice", *words.split()).status == 0
    assert {stage: runs[stage] for stage in STAGES} == dict.fromkeys(STAGES, 1)


def test_a_stage_waits_to_be_asked_and_then_takes_the_whole_batch(runs):
    first, second = breathmark.analyse([SONATA, ROOT / "examples" / "k331-theme.abc"])
    assert not runs
    assert first.labels == first.labels
    assert second.labels
    assert (runs["harmony"], runs["harmony calls"], runs["phrases"], runs["phrases calls"]) == (2, 1, 2, 1)


def test_the_commands_are_views_of_it():
    [analysis] = breathmark.analyse(SONATA)
    assert analysis.melodies == breathmark.notes(SONATA)
    assert analysis.harmony == breathmark.cadences(SONATA)[0]
    assert analysis.phrases[0].to_record() == breathmark.segment(SONATA).to_record()
    assert analysis.forms[0].to_record() == breathmark.form(analysis.score).to_record()


def test_the_labels_of_a_period():
    [analysis] = breathmark.analyse(SONATA)

    def told(kind):
        return [(label.onset, label.end, label.text) for label in analysis.labels_of(kind)]

    assert told("cadence") == [
        (Fraction(23, 2), Fraction(23, 2), "A: HC"),
        (Fraction(45, 2), Fraction(45, 2), "A: PAC"),
    ]
    assert told("key") == [(0, Fraction(47, 2), "A major")]
    assert told("phrase") == [(0, 6, "1"), (6, 12, "2"), (12, 18, "3"), (18, Fraction(47, 2), "4")]
    assert [text for *_, text in told("letter")] == ["A", "B", "A", "C"]
    assert (0, 24, "period") in told("form")
    record = json.loads(json.dumps(analysis.labels_of("cadence")[0].to_record()))
    assert record.pop("confidence") == analysis.harmony.cadences[0].probability
    assert record == {"kind": "cadence", "onset": "23/2", "end": "23/2", "text": "A: HC", "by": "model"}


def test_a_label_says_whose_it_is():
    melody = breathmark.notes(TWINKLE)[0].with_marks(breaths=(6,))
    [mine] = breathmark.analyse(melody.with_phrases([13], "user"))
    assert [(each.kind, each.by, each.confidence) for each in mine.labels_of("phrase", "breath")] == [
        ("phrase", "user", None),
        ("breath", "file", None),
        ("phrase", "user", None),
    ]
    [sung] = breathmark.analyse(melody, phrase_length="8s", tempo=60)
    assert [(each.onset, each.by) for each in sung.labels_of("breath")][:2] == [(8, "file"), (16, "model")]


def test_a_stage_that_fails_raises_its_fault_and_the_others_still_run():
    [analysis] = breathmark.analyse(SONATA, part="tuba")
    assert len(analysis.harmony.cadences) == 2
    with pytest.raises(BreathmarkError, match="no part 'tuba'"):
        _ = analysis.forms
    with pytest.raises(BreathmarkError, match="kinds of label"):
        analysis.labels_of("chord")


def test_form_and_reasons_name_only_the_cadences_that_are_listed(corpora):
    files = sorted((corpora / "classical").glob("mozart_piano_sonatas-K28*"))[:4]
    for analysis in breathmark.analyse(files, jobs=1):
        [melody] = analysis.melodies
        notes = {
            melody.note_before(int((c.onset - melody.start) * melody.ticks_per_quarter) + 1)
            for c in analysis.harmony.cadences
        }
        assert {note for note, kind in enumerate(melody.evidence["cadence_listed"]) if kind} == notes - {-1} != set()


def test_a_corrected_copy_renews_all_its_labels_in_one_run(cli, runs, movement, tmp_path):
    cli("annotate", movement, "-o", "once", "--with", "letters,sections,cadences")
    (tmp_path / "fix.jsonl").write_text(json.dumps({"id": "piece", "phrase_ends": list(range(12, 200, 13))}))
    runs.clear()
    assert "letters" in cli("annotate", "once", "-o", "twice", "--corrections", "fix.jsonl").out
    assert {stage: runs[stage] for stage in STAGES} == dict.fromkeys(STAGES, 1)


@pytest.mark.parametrize("command", ["segment", "form"])
def test_one_voices_fault_leaves_the_others(cli, movement, tmp_path, command):
    (tmp_path / "fix.jsonl").write_text(json.dumps({"id": "piece", "part_number": "2", "phrase_ends": [9]}))
    options = "--part", "all", "--corrections", tmp_path / "fix.jsonl", "--phrase-length", "6s", "--json"
    outcome = cli(command, tmp_path / movement, *options)
    assert ([record["phrases_from"] for record in outcome.records], "no tempo" in outcome.err) == (["user"], True)


def test_an_analysis_that_is_kept_keeps_no_others():
    kept, *others = breathmark.analyse(ROOT / "examples" / "tunes.abc")
    assert len(kept.together) == 1 + len(others) > 1
    del others
    assert kept.together == [kept]
    assert pickle.loads(pickle.dumps(kept)).labels == kept.labels

"""Labels in other tools' formats: opened by those tools' own libraries, and read back."""

import json
import os
import subprocess
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import breathmark
from breathmark.exchange import ENDINGS
from breathmark.music.numerals import key_of_numeral, numeral_of_key
from reporting.tunes import HOSTILE, HYMN
from support import CASES, ROOT, TWINKLE, melodies

EXAMPLES = ROOT / "examples"
ENDED = "X:1\nM:2/4\nL:1/4\nQ:1/4=60\nK:C\n|: CD | EF |1 G2 :|2 c2 | ed | cB | AB | c2 |]\n"


@pytest.fixture
def hymn(tmp_path):
    (tmp_path / "hymn.abc").write_text(HYMN)
    return tmp_path / "hymn.abc"


def stated(path, **options):
    return [label._replace(confidence=None) for result in breathmark.labels(path, **options) for label in result.labels]


def written(path, folder, format, **options):
    return breathmark.labels(path, folder, as_format=format, **options)[0].path


def test_labels_are_on_one_timeline_with_seconds_where_there_is_a_tempo(cli, hymn):
    (plain,), (timed,) = cli("labels", hymn, "--json").records, cli("labels", hymn, "--json", "--tempo", 90).records
    assert plain["labels"] == [label.to_record() for label in breathmark.analyse(hymn)[0].labels]
    assert {label["kind"] for label in plain["labels"]} == {"phrase", "letter", "form", "cadence", "key"}
    seconds = [float(Fraction(label["onset"])) / 1.5 for label in plain["labels"]]
    assert [label["seconds"] for label in timed["labels"]] == pytest.approx(seconds)
    assert len(cli("labels", hymn, "--csv").out.splitlines()) == len(seconds) + 1


@pytest.mark.parametrize("format", ENDINGS)
@pytest.mark.parametrize(
    ("path", "options"),
    [
        (EXAMPLES / "k331-theme.mscz", {"phrase_length": "shorter"}),
        (EXAMPLES / "abide.abc", {"phrase_length": "6s", "tempo": 100, "part": "1,2.2"}),
        (EXAMPLES / "tunes.abc", {"phrase_length": "longer"}),
        (ROOT / "tests" / "stored" / "piano.mid", {"phrase_length": "shorter"}),
    ],
    ids=["sonata", "verses", "book", "midi"],
)
def test_a_file_is_read_back_to_the_same_labels(tmp_path, format, path, options):
    written(path, tmp_path, format, **options)
    again = {name: value for name, value in options.items() if name != "phrase_length"}
    phrases = [result.phrase_ends for result in breathmark.segment(path, **options)]
    assert [result.phrase_ends for result in breathmark.segment(path, corrections=tmp_path, **again)] == phrases
    assert stated(path, corrections=tmp_path, **again) == stated(path, **options)


@settings(max_examples=8)
@given(melodies(max_notes=24), st.sampled_from(list(ENDINGS)), st.data())
def test_any_phrases_come_back(tmp_path_factory, melody, format, data):
    ends = data.draw(st.sets(st.integers(0, len(melody) - 1)))
    folder = tmp_path_factory.mktemp("exchange")
    (folder / "song.jsonl").write_text(json.dumps(breathmark.to_record(melody.unphrased()) | {"id": "a/b#1"}))
    marked = breathmark.notes(folder / "song.jsonl")[0].with_phrases(ends, "user")
    (back,) = breathmark.segment(folder / "song.jsonl", corrections=written(marked, folder / "out", format))
    assert (back.phrase_ends, back.melody.phrases_from) == (marked.phrase_ends, "user")


@pytest.mark.parametrize("format", ENDINGS)
@pytest.mark.parametrize("name", ["=cmd|' /C calc'!A0", HOSTILE + " [by=model] x"])
def test_a_users_name_stays_text_and_stays_the_users(hymn, tmp_path, format, name):
    part = {"kind": "form", "onset": 0, "end": 32, "text": name, "depth": 1}
    (tmp_path / "c.jsonl").write_text(json.dumps({"id": "hymn", "labels": [part]}))
    file = written(hymn, tmp_path / "out", format, corrections=tmp_path / "c.jsonl")
    assert [(label.text, label.by) for label in stated(hymn, corrections=file) if label.kind == "form"] == [
        (name, "user")
    ]
    assert "\t=" not in file.read_text(encoding="utf-8")


def test_jams_opens_the_file_and_an_edit_there_is_the_users(hymn, tmp_path):
    jams = pytest.importorskip("jams")
    file = str(written(hymn, tmp_path, "jams"))
    opened = jams.load(file, validate=True, strict=True)
    intervals, _ = opened.search(namespace="segment_open")[0].to_interval_values()
    assert intervals[:, 0].tolist() == [phrase.onset / 2 for phrase in breathmark.segment(hymn)[0].phrases]
    assert intervals[1:, 0].tolist() == intervals[:-1, 1].tolist()
    (keys,) = opened.search(namespace="key_mode")
    assert keys.data[0].value == "Bb:major"
    keys.append(time=6, duration=10, value="F:major")
    opened.save(file)
    assert [(key.key, key.onset, key.by) for key in breathmark.cadences(hymn, corrections=file)[0].keys] == [
        ("Bb major", 0, "model"),
        ("F major", 12, "user"),
    ]


def test_ms3_opens_the_table_and_its_labels_follow_the_standard(tmp_path):
    if not (python := os.environ.get("BREATHMARK_MS3")):
        pytest.skip("needs ms3: set BREATHMARK_MS3 to a Python that has it")
    score, table = EXAMPLES / "k331-theme.mscz", written(EXAMPLES / "k331-theme.mscz", tmp_path, "tsv")
    code = f"""
import json, ms3
from ms3.utils.constants import DCML_REGEX
table, notes = ms3.load_tsv({str(table)!r}), ms3.Score({str(score)!r}).mscx.notes()
assert all(DCML_REGEX.match(label) for label in table.label.dropna())
places = lambda rows: set(zip(rows.mc, rows.mn, rows.mc_onset, rows.mn_onset, rows.quarterbeats))
assert places(table[table.kind.isin(["phrase", "cadence"])]) <= places(notes)
print(json.dumps([[str(row.quarterbeats), row.cadence] for row in table[table.cadence.notna()].itertuples()]))
"""
    found = json.loads(subprocess.run([python, "-c", code], capture_output=True, check=True).stdout.splitlines()[-1])
    assert found == [[str(cadence.onset), cadence.type] for cadence in breathmark.cadences(score)[0].cadences]


def test_the_table_counts_quarters_with_and_without_a_first_ending(tmp_path):
    (tmp_path / "tune.abc").write_text(ENDED)
    melody = breathmark.notes(tmp_path / "tune.abc")[0].with_phrases([4, 5], "user")
    rows = [line.split("\t") for line in written(melody, tmp_path, "tsv").read_text().splitlines()]
    ends = [(row[0], row[2], row[3], row[10]) for row in rows if row[11] == "}"]
    assert [end[:3] for end in ends] == [("3", "", "4"), ("4", "4", "6"), ("8", "12", "14")]
    assert [end[3] for end in ends[:2]] == ["1", "2"]


ANALYSTS = {
    "hymn.harmonies.tsv": "mc\tmc_onset\tlabel\tglobalkey\tlocalkey\tcadence\tphraseend\n1\t0\tBb.I{\tBb\tI\t\t{\n"
    "4\t0\tV|HC}\tBb\tI\tHC.SIM\t}\n5\t0\tI{\tBb\tI\t\t{\n8\t0\tI|PAC}\tBb\tI\tPAC\t}\n",
    "hymn.dez": json.dumps(
        {
            "labels": [
                {"type": "Harmony", "start": 0, "duration": 4, "tag": "I"},
                {"type": "Phrase", "start": 0, "duration": 16},
                {"type": "Cadence", "start": 12, "tag": "I:HC"},
                {"type": "Cadence", "start": 28, "tag": "PAC"},
            ]
        }
    ),
    "hymn.txt": "0,03\t8,11\tverse\n\\\t100\t200\n6.02\t6.02\tHC\n\n13.96\t13.96\tBb: PAC\n",
}


@pytest.mark.parametrize("name", ANALYSTS)
@pytest.mark.parametrize("saved", [str.encode, lambda text: text.replace("\n", "\r\n").encode("utf-8-sig")])
def test_an_analysts_own_file_is_the_users_and_can_be_scored_against(cli, hymn, tmp_path, name, saved):
    (file := tmp_path / name).write_bytes(saved(ANALYSTS[name]))
    (analysis,) = breathmark.analyse(hymn, corrections=file)
    assert (analysis.phrases[0].phrase_ends, analysis.phrases[0].melody.phrases_from) == ((11, 23), "user")
    assert [(each.onset, each.text, each.by) for each in analysis.labels_of("cadence")] == [
        (12, "Bb: HC", "user"),
        (28, "Bb: PAC", "user"),
    ]
    found = breathmark.cadences(hymn)[0].cadences
    scores = breathmark.evaluate(hymn, cadences=file).scores["any"]
    assert (scores.marked, scores.precision) == (2, sum(each.onset in (12, 28) for each in found) / len(found))
    assert cli("evaluate", hymn, "--corrections", file, "--json").records[0]["boundaries"] == 1


@pytest.mark.parametrize("format", ENDINGS)
def test_an_edit_is_the_users_whatever_else_the_folder_holds_and_the_file_knows_its_tempo(hymn, tmp_path, format):
    before, *_ = (stated(hymn), *(written(hymn, tmp_path / "out", each, tempo=140) for each in ENDINGS))
    file = tmp_path / "out" / f"hymn{ENDINGS[format]}"
    file.write_text(file.read_text().replace("PAC", "IAC"))
    expected = [label._replace(text="Bb: IAC", by="user") if "PAC" in label.text else label for label in before]
    assert stated(hymn, corrections=file) == stated(hymn, corrections=file.parent) == expected != before
    with pytest.raises(breathmark.BreathmarkError, match="a model's guess"):
        breathmark.evaluate(hymn, cadences=file)


def test_a_phrase_that_is_added_to_a_file_joins_the_others(cli, hymn, tmp_path):
    for part in "1", "all":
        with written(hymn, tmp_path / part, "audacity", part=part).open("a") as file:
            file.write("0\t2\tKey change here\n")
    assert breathmark.segment(hymn, corrections=tmp_path / "1").phrase_ends == (
        3,
        *breathmark.segment(hymn).phrase_ends,
    )
    assert "the phrase at quarter 0 needs its part" in cli("segment", hymn, "--corrections", tmp_path / "all").err


def test_a_table_may_be_saved_by_pandas_or_a_spreadsheet(hymn, tmp_path):
    pandas = pytest.importorskip("pandas")
    file = written(hymn, tmp_path, "tsv")
    table = pandas.read_csv(file, sep="\t").rename(columns=str.upper).to_csv(sep="\t", index=False, lineterminator="\r")
    file.write_bytes(f"\r{table}\t\t\t\r".encode())
    assert stated(hymn, corrections=file) == stated(hymn)


def test_a_files_name_may_be_in_another_case_than_its_pieces(hymn, tmp_path):
    path = written(breathmark.notes(hymn)[0].with_phrases([2, 9], "user"), tmp_path / "labels", "jams")
    os.rename(path, tmp_path / "labels" / "HYMN.JAMS")
    assert breathmark.segment(hymn, corrections=tmp_path / "labels")[0].phrase_ends[:-1] == (2, 9)


def test_two_files_for_one_piece_may_differ_in_the_case_of_their_names(hymn, tmp_path):
    melody, early, late = breathmark.notes(hymn)[0], tmp_path / "Hymn.dez", tmp_path / "HYMN.HARMONIES.TSV"
    os.rename(written(melody.with_phrases([4], "user"), tmp_path / "labels", "dez"), early)
    os.rename(written(melody.with_phrases([2], "user"), tmp_path / "labels", "tsv"), late)
    assert breathmark.segment(hymn, corrections=[early, late])[0].phrase_ends[:-1] == (2,)
    assert breathmark.segment(hymn, corrections=[late, early])[0].phrase_ends[:-1] == (4,)


def test_a_file_with_a_pieces_very_name_keeps_off_one_in_another_case(hymn, tmp_path):
    melody, other = breathmark.notes(hymn)[0], tmp_path / "Hymn.jams"
    own = written(melody.with_phrases([4], "user"), tmp_path / "labels", "dez")
    os.rename(written(melody.with_phrases([2], "user"), tmp_path / "labels", "jams"), other)
    for files in [own, other], [other, own]:
        with pytest.warns(match="Hymn: not applied, since hymn has a file of labels with its exact name"):
            assert breathmark.segment(hymn, corrections=files)[0].phrase_ends[:-1] == (4,)


def test_a_file_of_labels_is_not_for_a_tune_that_only_has_its_name_as_a_title(tmp_path):
    (tmp_path / "Grüne Fässer.txt").write_text("0\t2\tphrase\n")
    with pytest.warns(match="not applied"):
        results = breathmark.segment(CASES / "esac_two_tunes_dos.sm", corrections=tmp_path / "Grüne Fässer.txt")
    assert {result.melody.phrases_from for result in results} == {"model"}


def test_a_correction_may_name_a_tune_of_a_book_by_its_title(tmp_path):
    (tmp_path / "fix.jsonl").write_text(json.dumps({"id": "Grüne Fässer", "phrase_ends": [2]}))
    results = breathmark.segment(CASES / "esac_two_tunes_dos.sm", corrections=tmp_path / "fix.jsonl")
    assert [r.phrase_ends[:-1] for r in results if r.melody.phrases_from == "user"] == [(2,)]


def test_json_lines_may_still_be_called_txt(hymn, tmp_path):
    (tmp_path / "fixes.txt").write_text('\n{"id": "hymn", "phrase_ends": [2]}', encoding="utf-8-sig")
    assert breathmark.segment(hymn, corrections=tmp_path / "fixes.txt").phrase_ends == (2, 23)


def test_form_is_scored_against_a_file_but_never_against_a_models_own(cli, tmp_path):
    parts = [
        {"type": "Structure", "start": start, "duration": end - start, "tag": tag}
        for start, end, tag in ((0, 16, "A"), (16, 48, "B"))
    ]
    (tmp_path / "twinkle.dez").write_text(json.dumps({"labels": parts}))
    largest = breathmark.evaluate(TWINKLE, form=tmp_path).scores["largest parts"]
    assert (largest.precision, largest.recall) == (0.5, 1)
    status, _, err = cli("evaluate", TWINKLE, "--form", written(TWINKLE, tmp_path / "own", "jams"))
    assert (status, "a model's guess" in err) == (1, True)


@pytest.mark.parametrize("window", [0, 0.5, 1.1, 3])
def test_a_tolerance_gives_the_figure_of_mir_eval(tmp_path, window):
    mir_eval = pytest.importorskip("mir_eval")
    marked = breathmark.notes(TWINKLE)[0].with_phrases([5, 7, 13, 22, 24, 36], "user")
    reference, estimate = (
        written(each, tmp_path / name, "audacity", tempo=100) for name, each in (("a", marked), ("b", TWINKLE))
    )

    def phrases(file):
        intervals, texts = mir_eval.io.load_labeled_intervals(str(file), "\t")
        return intervals[np.char.startswith(texts, "phrase")]

    expected = mir_eval.segment.detection(phrases(reference), phrases(estimate), window, trim=True)
    score = breathmark.evaluate(TWINKLE, corrections=reference, tolerance=window, tempo=100).score()
    assert (score.precision, score.recall, score.f1) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("hymn.jams", "{", "not a file of jams labels"),
        ("hymn.jams", '{"annotations": []}', "holds no phrases"),
        ("hymn.dez", '{"labels": [{"type": "Phrase"}]}', "it lacks 'start'"),
        ("hymn.tsv", "a\tb\n1\t2\n", "none of the columns"),
        ("hymn.tsv", "quarterbeats\tcadence\nsoon\tHC\n", "line 2: the row needs a time"),
        ("hymn.tsv", "quarterbeats\tcadence\tglobalkey\n4\tHC\tH\n", "line 2: a globalkey is named"),
        ("hymn.txt", "1\t2\tA\nsoon\t3\tB\n", "line 2: a label needs its start"),
        ("hymn.txt", "0\t900\tA\n", "the piece ends at 32"),
    ],
)
def test_a_bad_file_gets_one_line_and_the_model_answers(cli, hymn, tmp_path, name, text, cause):
    (tmp_path / name).write_text(text)
    status, out, err = cli("segment", hymn, "--corrections", tmp_path / name)
    assert (status, out, err.count("\n"), name in err, cause in err) == (1, cli("segment", hymn).out, 1, True, True)


def test_an_edited_file_is_not_replaced_and_nor_are_the_labels_of_a_namesake(cli, hymn, tmp_path):
    (tmp_path / "other").mkdir()
    (tmp_path / "other" / "hymn.abc").write_text(ENDED)
    status, _, err = cli("labels", hymn, tmp_path / "other", "--as", "dez", "-o", tmp_path / "out")
    assert (status, "has the same id" in err) == (1, True)
    (tmp_path / "out" / "hymn.dez").write_text("{}")
    assert cli("labels", hymn, "--as", "dez", "-o", tmp_path / "out").status == 1
    assert (tmp_path / "out" / "hymn.dez").read_text() == "{}"


KEYS = st.builds(
    "{}{} {}".format, st.sampled_from("CDEFGAB"), st.sampled_from(["", "#", "b"]), st.sampled_from(["major", "minor"])
)


@given(KEYS, KEYS)
def test_a_keys_numeral_names_it_again(key, home):
    assert key_of_numeral(numeral_of_key(key, home), home) == key
    assert (numeral_of_key("Eb major", "C minor"), numeral_of_key("Eb major", "C major")) == ("III", "bIII")

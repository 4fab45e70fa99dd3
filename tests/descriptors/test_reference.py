"""Against van Kranenburg's own values, from the kern files of his three sets."""

import csv
from fractions import Fraction
from functools import cache

import numpy as np
import orjson
import pytest

import breathmark
from breathmark.descriptors.idyom import cross_validated_information, peak_ends, shipped_listener
from breathmark.descriptors.lbdm import top_share_ends
from breathmark.descriptors.table import FEATURES, SUBSETS, feature_table
from breathmark.evaluation.scoring import count, pooled
from breathmark.models import load_model

SETS = {
    "essen": ["efsc-features"],
    "chorales": ["chor-features"],
    "mtc": ["mtc-grouper", "mtc-informationcontent"],
}
HIS_NAMES = {
    **{f"{name}third": name for name in ("scaledegree", "diatonicpitch", "midipitch", "beatstrength", "nextisrest")},
    **{f"completes{u}{s}": f"completes{u}_{s}" for u in ("measure", "beat") for s in ("song", "phrase")},
    "pitchproximitythird": "pitchproximity",
    "pitchreversalthird": "pitchreversal",
    "gprsumthird": "gpr_Frankland_sum",
    "lbdmthird": "lbdm_boundarystrength",
    "IOIbeatfractionthird": "IOI_beatfraction",
}


@cache
def reference(corpora, corpus):
    """The set's melodies, and his features for each. A chorale whose notes were since corrected is left out."""
    kept, his = {*HIS_NAMES.values(), "grouper", "informationcontent"}, {}
    for name in SETS[corpus]:
        for record in map(orjson.loads, (corpora / "ismir2020" / f"{name}.jsonl").read_bytes().splitlines()):
            features = {name: values for name, values in record["features"].items() if name in kept}
            his.setdefault(record["id"].removesuffix("-sop"), {}).update(features)
    paths = [corpora / corpus / f"{id}.krn" for id in his]
    read = breathmark.notes(paths, jobs=1, labels="fermatas" if corpus == "chorales" else "phrases")
    melodies = [melody for melody in read if len(melody) == len(his[melody.id]["grouper"])]
    assert len(melodies) >= len(his) - 1
    return melodies, [his[melody.id] for melody in melodies]


def column(features, name):
    number = cache(lambda value: np.nan if value is None else float(Fraction(value)))
    return np.array([number(value) for melody in features for value in melody[name]])


def f1(melodies, ends):
    return pooled(count(found, m.phrase_ends, len(m)) for m, found in zip(melodies, ends)).f1


@pytest.mark.parametrize("corpus", ["essen", "chorales"])
def test_note_features(corpora, corpus):
    melodies, his = reference(corpora, corpus)
    table = feature_table(melodies, HIS_NAMES)
    for ours, name in HIS_NAMES.items():
        assert np.isclose(table.column(ours), column(his, name), equal_nan=True).mean() >= 0.99, ours


@pytest.mark.parametrize("group", ["pitch", "rhythm"])
def test_arff_tables(corpora, group):
    lines = (corpora / "ismir2020" / f"chor-elementary{group}.arff").read_text().splitlines()
    *names, _ = [line.split()[1] for line in lines if line.startswith("@attribute")]
    *columns, classes = zip(*csv.reader(line for line in lines if line and line[0] != "@"))
    melodies = breathmark.notes(corpora / "ismir2020" / "chor-features.jsonl", jobs=1)
    table = feature_table(melodies, names, paper_rows=True)
    assert set(names) == set(SUBSETS[f"El. {group.title()}"])
    assert table.labels.tolist() == [label != "nocadence" for label in classes]
    for name, texts in zip(names, columns):
        number = FEATURES[name].values.index if FEATURES[name].values else float
        his = [np.nan if text == "?" else number(text) for text in texts]
        assert np.isclose(table.column(name), his, equal_nan=True).mean() >= 0.99, name


@pytest.mark.parametrize("corpus", SETS)
def test_grouper_and_information_content(corpora, corpus):
    melodies, his = reference(corpora, corpus)
    assert (feature_table(melodies, ["grouperthird"]).values[:, 0] == column(his, "grouper")).mean() >= 0.95
    ours = np.concatenate(cross_validated_information(melodies))
    assert np.corrcoef(ours, column(his, "informationcontent"))[0, 1] >= 0.9


def test_the_shipped_idyom_correlates_too(corpora):
    melodies, his = (part[::4] for part in reference(corpora, "essen"))
    ours = np.concatenate(shipped_listener().information_content(melodies))
    assert np.corrcoef(ours, column(his, "informationcontent"))[0, 1] >= 0.9


@pytest.mark.parametrize(
    ("corpus", "share", "lbdm", "one_bar", "two_bars", "peaks"),
    [("essen", 0.08, 0.53, 0.669, 0.731, 0.446), ("chorales", 0.09, 0.45, 0.616, 0.648, 0.323)],
)
def test_published_scores(corpora, corpus, share, lbdm, one_bar, two_bars, peaks):
    melodies, his = reference(corpora, corpus)
    assert f1(melodies, top_share_ends(melodies, share)) == pytest.approx(lbdm, abs=0.01)
    assert f1(melodies, [peak_ends(np.array(m["informationcontent"])) for m in his]) == pytest.approx(peaks, abs=0.005)
    for bars, expected in ((1, one_bar), (2, two_bars)):
        scores = load_model("grouper", {"cycle_bars": bars}).score([melody.unmarked() for melody in melodies])
        assert f1(melodies, [score.ends for score in scores]) == pytest.approx(expected, abs=0.005)


def test_his_first_rule_for_lyrics_covers_about_as_much(corpora):
    """His lyric features were not published, but his rule covered 1,069 rows, 254 of them wrongly."""
    table = feature_table(reference(corpora, "mtc")[0], SUBSETS["El. Lyrics"], paper_rows=True, language="nl")
    value = table.column
    covered = (value("rhymesthird") == 1) & (value("rhyme_noteoffset") >= 5)
    covered &= (value("noncontentwordfourth") == 1) & (value("wordstresssecond") == 0)
    assert covered.sum() == pytest.approx(1069, rel=0.2)
    assert table.labels[covered].mean() == pytest.approx(1 - 254 / 1069, abs=0.05)

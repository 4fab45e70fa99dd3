"""What every outline promises, and the outlines of pieces whose form is known."""

import csv
import io
import json
import re
from itertools import pairwise

import pytest
from hypothesis import given

import breathmark
from breathmark.outline.grid import MOST_BARS
from made_up import piece, signed
from support import ROOT, TWINKLE, melodies, tune

EXAMPLES = ROOT / "examples"


def outline_of(source, **options):
    [analysis] = breathmark.analyse(source, **options)
    return analysis.outline


def largest(outline):
    return [(span.name, span.first_bar) for span in outline.largest]


@given(melodies(max_notes=160))
def test_the_largest_parts_follow_one_another_and_hold_the_rest(melody):
    outline = outline_of([melody])
    assert all(one.end == other.onset for one, other in pairwise(outline.largest))
    for span in outline.spans:
        assert span.onset < span.end
        assert 0 <= span.confidence <= 1
        holders = [each for each in outline.spans if each.onset <= span.onset and span.end <= each.end]
        assert {each.depth for each in holders} >= {*range(1, span.depth)}
    assert json.loads(json.dumps(outline.to_record()))["form"] == outline.form


@pytest.mark.parametrize("options", [{"part": "2"}, {"part": "all"}, {"phrase_length": "2bars"}, {"model": "rest"}])
def test_the_outline_is_the_scores_whatever_line_or_length_is_asked_for(options):
    path = EXAMPLES / "k331-theme.abc"
    assert {form.outline for form in breathmark.form(path, **options)} == {outline_of(path)}


@pytest.mark.parametrize("example", ["k331-theme.abc", "k331-theme.mscz", "k333-rondo.abc"])
def test_mozarts_themes_are_periods(example):
    (form,) = breathmark.form(EXAMPLES / example)
    spans = [(span.name, span.first_bar, span.last_bar) for span in form.outline.spans if span.name]
    assert spans == [("period", 1, 8), ("antecedent", 1, 4), ("consequent", 5, 8)]
    assert [(name.name, name.first, name.last) for name in form.names] == [("period", 0, len(form.melody) - 1)]


def test_a_reel_is_its_two_strains():
    for form in breathmark.form(EXAMPLES / "tunes.abc"):
        assert (form.outline.form, [span.letter for span in form.outline.largest]) == ("binary", ["A", "B"])
        assert form.played.sections == ("A", "A", "B", "B")


def test_music_in_which_nothing_returns_has_no_name():
    assert outline_of([piece("A B C D E F G H I J")]).form is None


def test_two_repeated_halves_are_rounded_if_the_opening_returns():
    halves = (32, "repeat_end"), (32, "repeat_start"), (64, "repeat_end")
    titles = [outline_of([signed(piece(phrases), *halves)]).title for phrases in ("A B C D", "A B C A")]
    assert titles == ["binary form", "rounded binary form"]


def test_a_da_capo_after_a_trio_makes_a_minuet_and_trio(tmp_path):
    minuet = "|: CEG | c2G | FED | E2C | EGc | edc | BAB | c3 :: ded | dBG | cde | d3 | edc | AFD | GFD | C3 !fine!:|"
    trio = '[K:F]"^Trio"|: A2F | C2F | AGF | G3 | B2G | c2A | GFE | F3 :: G2G|A2A|BAG|c3|d2B|c2A|GAG|F3 !D.C.!:|'
    (tmp_path / "a.abc").write_text(f"X:1\nM:3/4\nL:1/4\nK:C\n{minuet}\n{trio}\n")
    outline = outline_of(tmp_path / "a.abc")
    assert (outline.form, largest(outline)) == ("minuet and trio", [("minuet", 1), ("trio", 17)])
    assert [outline.within(span)[0].name for span in outline.largest] == ["binary", "binary"]


def test_variations_have_the_numbers_of_their_headings(tmp_path):
    tunes = ["C2E2|G2E2|F2D2|C4|" * 2, "CDEF|GFEG|FEDB,|C4|" * 2, "C/E/G/E/ C2|G/B/d/B/ G2|F/A/c/A/ D2|C4|" * 2]
    music = "\n".join(f"P:{name}\n{bars}|" for name, bars in zip(["Tema", "Var. IV", "Var. 9"], tunes))
    (tmp_path / "a.abc").write_text(f"X:1\nM:4/4\nL:1/4\nK:C\n{music}\n")
    spans = outline_of(tmp_path / "a.abc").largest
    assert [(span.title, span.heading) for span in spans] == [
        ("theme", "Tema"),
        ("variation 4", "Var. IV"),
        ("variation 9", "Var. 9"),
    ]


def test_a_hymn_is_strophic_though_its_lines_return():
    outline = outline_of(EXAMPLES / "abide.abc")
    assert (outline.form, [span.title for span in outline.largest]) == ("strophic", ["verses 1-3"])


def test_a_piece_over_the_limit_has_letters_and_no_outline():
    melody = tune([60, 62, 64] * (MOST_BARS // 3 + 1), [4] * (MOST_BARS + 3), meter="4/4", phrase_ends=[700])
    (form,) = breathmark.form([melody])
    assert (len(form.phrase_letters), form.to_record()["outline"]) == (2, [])
    with pytest.raises(breathmark.BreathmarkError, match="1,500 bars"):
        outline_of([melody])


def test_a_double_stop_leaves_a_reel_its_strains(tmp_path):
    a, b = "e2ee|cBAA|FAAA|FEDD|EAAA|ce2e|efec|{}Ac|", "ffaf|d4|eeae|cBAF|BBdc|BBcd|eegb|egfe|"
    for stop in "B2", "[G2B2]":
        (path := tmp_path / "reel.abc").write_text(
            f"X:1\nM:4/4\nL:1/4\nK:A\n|:{a.format(stop)}{a.format('A2')}|{b}{a.format('A2')[:-1]}:|"
        )
        assert outline_of(path).form is None


def test_a_theme_is_never_empty_and_its_evidence_stays_inside_it(corpora):
    for path in corpora / "chorales/chor272.krn", corpora / "form/beethoven_piano_sonatas-06-3.mscx":
        outline = outline_of(path)
        assert all(span.onset < span.end for span in outline.spans)
        for theme in (span for span in outline.spans if span.name in ("period", "sentence")):
            assert max(map(int, re.findall(r"\d+", theme.evidence))) <= theme.last_bar + 1


def test_a_row_of_the_csv_has_the_outlines_section_and_names(cli):
    rows = list(csv.DictReader(io.StringIO(cli("form", f"{EXAMPLES / 'tunes.abc'}#2", "--csv").out.lstrip("\ufeff"))))
    assert [row["section"] + row["section_letter"] for row in rows] == ["1A", "1A", "2B", "2B"]
    rows = csv.DictReader(io.StringIO(cli("form", EXAMPLES / "k331-theme.abc", "--csv").out.lstrip("\ufeff")))
    assert [row["outline"] for row in rows] == ["period; antecedent"] * 2 + ["period; consequent"] * 2


def test_evaluate_counts_a_span_within_one_bar(cli, tmp_path):
    spans = [{"name": "period", "first_bar": bar, "last_bar": 8} for bar in (2, 6)]
    (tmp_path / "labels.jsonl").write_text(json.dumps({"id": "k331-theme", "form": "rondo", "spans": spans}))
    records = cli("evaluate", EXAMPLES / "k331-theme.abc", "--form", tmp_path / "labels.jsonl", "--json").records
    scores = {record["measure"]: (record["precision"], record["recall"]) for record in records}
    assert (scores["pieces named rightly"], scores["period"]) == ((0, 0), (1, 0.5))
    (tmp_path / "labels.jsonl").write_text('\n{"id": "twinkle"}')
    outcome = cli("evaluate", TWINKLE, "--form", tmp_path / "labels.jsonl")
    assert (outcome.status, outcome.err.count("\n")) == (1, 1)
    assert "line 2: not the labels of a form: it lacks 'form'" in outcome.err


def test_the_textbook_sonata(corpora):
    outline = outline_of(corpora / "classical" / "beethoven_piano_sonatas-01-1.mscx")
    assert (outline.form, largest(outline)[:3]) == (
        "sonata",
        [("exposition", 1), ("development", 49), ("recapitulation", 101)],
    )
    assert len(str(outline).splitlines()) <= 12


def test_variations_are_numbered(corpora):
    outline = outline_of(corpora / "classical" / "mozart_piano_sonatas-K284-3.mscx")
    assert [span.title for span in outline.largest] == ["theme", *(f"variation {n}" for n in range(1, 13))]


@pytest.mark.parametrize(
    ("song", "form"),
    [("lc5015378", "strophic"), ("lc5016466", "strophic"), ("lc4985964", None)],
    ids=["Gute Nacht", "Der Lindenbaum", "Der Doppelgaenger"],
)
def test_schuberts_songs(corpora, song, form):
    assert outline_of(corpora / "lieder" / "Schubert__Franz" / f"{song}.mxl").form == form


def test_a_rondo_has_its_refrains_where_the_analyst_does(corpora):
    outline = outline_of(corpora / "classical" / "beethoven_piano_sonatas-08-3.mscx")
    assert (outline.form, [bar for name, bar in largest(outline) if name == "refrain"]) == ("rondo", [1, 62, 121, 171])


@pytest.mark.parametrize(
    ("piece", "theme", "halves"),
    [
        ("beethoven_piano_sonatas-01-1", "sentence", ("presentation", "continuation")),
        ("mozart_piano_sonatas-K331-1", "period", ("antecedent", "consequent")),
        ("mozart_piano_sonatas-K333-3", "period", ("antecedent", "consequent")),
    ],
)
def test_the_textbook_themes_are_found_in_their_whole_movements(corpora, piece, theme, halves):
    spans = {(s.name, s.first_bar, s.last_bar) for s in outline_of(corpora / "classical" / f"{piece}.mscx").spans}
    assert spans >= {(theme, 1, 8), (halves[0], 1, 4), (halves[1], 5, 8)}


def test_a_chorale_with_a_repeated_stollen_is_in_bar_form(corpora):
    assert outline_of(corpora / "chorales" / "chor021.krn").form == "bar form"

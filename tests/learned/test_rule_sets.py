import re
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from breathmark import BreathmarkError, evaluate, load_model, segment, train
from breathmark.commands.rules import rules
from breathmark.descriptors.table import FEATURES
from breathmark.models.ripper.reading import read_rules
from support import CASES, ROOT, TWINKLE, tune

EDITED = """\
# Mine, für Lieder
format 1

Rule leap:
  (intervalthird > 4)   # never after a leap up
  => class=noboundary
Rule long:
  (IOIbeatfractionthird >= 3/2) and
  (IOIbeatfractionthirdfourth = -)
  => class=boundary (10.0/2.0)
"""
MELODY = tune([60, 62, 64, 62, 69, 67, 65, 64, 60], [1, 1, 2, 1, 2, 1, "3/2", 1, 2])


def saved(tmp_path, text):
    path = tmp_path / "mine.rules"
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


def test_the_first_matching_rule_decides_and_is_the_reason(tmp_path):
    (result,) = segment(MELODY, model=saved(tmp_path, EDITED), explain=True)
    assert result.phrase_ends == (2, 6, 8)
    assert result.probability.tolist() == [0, 0, 0.8, 0, 0, 0, 0.8, 0, 1]
    (own,) = [reason.text for reason in result.reasons[0] if reason.own]
    assert own.startswith("rule long fires: ")
    assert "at least 1.5" in own
    assert "shorter" in own


def test_no_rule_is_claimed_where_none_fired(tmp_path):
    assert load_model(saved(tmp_path, EDITED)).own_reasons(MELODY, [0, 4]) == [[], []]


@pytest.mark.parametrize(
    "data",
    [
        EDITED.encode("utf-8-sig"),
        EDITED.encode("utf-16"),
        EDITED.encode("latin-1"),
        EDITED.replace("\n", "\r\n").encode(),
        EDITED.replace("\n", "\r").encode(),
        EDITED.replace("\n", " \n\n\t").encode(),
        EDITED.replace(" = ", "=").replace(" >= ", ">=").encode(),
        EDITED.upper().replace("LEAP", "leap").replace("LONG", "long").encode(),
    ],
)
def test_a_file_as_people_save_it(data):
    assert str(read_rules(data)) == str(read_rules(EDITED.encode()))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "\n# note\n(lbdmthrid >= 1) => class=boundary",
            "line 3: there is no feature called 'lbdmthrid' (did you mean lbdmthird?)",
        ),
        ("(contourthird >= 1) => class=boundary", "line 1: contourthird can only be = to one of: -, =, +"),
        ("(lbdmthird >= 0,5) => class=boundary", "line 1: lbdmthird needs a number"),
        ("(lbdmthird >= nan) => class=boundary", "line 1: lbdmthird needs a number"),
        ("(lbdmthird >= 1) or (ambitus = 1) => class=boundary", "line 1: cannot read 'or "),
        ("(lbdmthird >= 1) => class=maybe", "line 1: the class must be"),
        ("(lbdmthird >= 1) => class=boundary (3/4)", "line 1: in (a/b)"),
        ("Rule 0:\n(lbdmthird >= 1)\nRule 1:\n(ambitus = 1) => boundary", "line 2: the rule has no verdict"),
        ("=> class=noboundary\n(lbdmthird >= 1) => class=boundary", "line 2: this rule is never reached"),
        ("format 2\n", "line 1: the file has format 2, which needs a newer breathmark"),
        ("format 1\n", "the rule set has no rules"),
        ("\n(noteoffset >= 6) => class=boundary", "line 2: noteoffset is computed from the true phrases"),
        ("", "this is neither a model file nor a rule set"),
        (bytes(range(256)) * 9, "this is neither a model file nor a rule set"),
        ("format 1" + "\n#" * 600_000, "over the limit of 1,048,576 bytes"),
    ],
    ids=range(15),
)
def test_a_bad_file_gets_one_clear_line(cli, tmp_path, text, message):
    path = saved(tmp_path, text)
    outcome = cli("segment", TWINKLE, "--model", path)
    assert (outcome.status, outcome.out, outcome.err.count("\n")) == (1, "", 1)
    assert f"{path}: {message}" in outcome.err


@given(st.data())
def test_any_damage_is_read_or_refused(data):
    text = EDITED.encode()
    start = data.draw(st.integers(0, len(text)))
    damaged = text[:start] + data.draw(st.binary(max_size=4)) + text[start + data.draw(st.integers(0, 9)) :]
    try:
        found = read_rules(damaged)
    except BreathmarkError:
        return
    assert str(read_rules(str(found).encode())) == str(found)


def test_every_feature_can_be_written_read_and_worded():
    written = [f"({name} = {value})" for name, f in FEATURES.items() for value in f.values or ["-0.25"]]
    found = read_rules("\n".join(f"{condition} => class=boundary" for condition in written).encode())
    assert [str(rule.conditions[0]) for rule in found[:-1]] == written
    assert not any(re.search(r"[\[{|]", rule.english) for rule in found)


def test_what_rules_prints_is_the_same_rule_set(cli, tmp_path):
    printed = cli("rules").out
    assert re.search(r"Rule 0:\n  # A phrase ends where .*\(\d+/\d+\)", printed, re.S)
    assert cli("rules", saved(tmp_path, printed)).out == printed
    mine, shipped = (segment(TWINKLE, model=model)[0] for model in (saved(tmp_path, printed), "ripper"))
    assert mine.probability.tolist() == shipped.probability.tolist()


def test_coverage_is_counted_afresh_on_labelled_melodies(tmp_path):
    counted = rules(saved(tmp_path, EDITED), MELODY.with_phrases([2, 4, 5], "file"))
    assert [(rule.name, rule.covered, rule.wrong) for rule in counted] == [
        ("leap", 1, 1),
        ("long", 2, 1),
        ("default", 5, 1),
    ]


def test_rules_about_the_true_phrases_can_be_shown(cli, tmp_path):
    path = saved(tmp_path, "(noteoffset >= 1) => boundary")
    first, default = cli("rules", path, CASES / "kern_pickup_phrases.krn", "--json").records
    assert first["conditions"] == ["noteoffset >= 1"]
    assert first["covered"] > 0
    assert not default["boundary"]


def test_other_models_have_no_rules(cli):
    outcome = cli("rules", "--model", "lbdm")
    assert outcome.status == 1
    assert "has no rules" in outcome.err


def test_training_on_a_few_melodies(songs, tmp_path):
    train(songs[:10], tmp_path / "mine.rules", model="ripper")
    assert evaluate(songs[10:], model=tmp_path / "mine.rules").score().f1 == 1


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"features": "All+GT"}, "true phrases"),
        ({"features": "nonsense"}, "no feature or subset"),
        ({"language": "xx"}, "language"),
        ({"minimum_cover": 5000}, "no rule holds"),
        ({"hide": 2}, "from 0 to 1"),
    ],
)
def test_bad_training_settings(songs, settings, message):
    with pytest.raises(BreathmarkError, match=message):
        train(songs, model="ripper", settings=settings)


def test_the_language_of_the_lyrics_is_a_setting(tmp_path):
    words = ["day", "cat", "dog", "weigh", "sun"]
    song = replace(tune([60] * 5, syllables=words), word_end=(True,) * 5)
    path = saved(tmp_path, "(rhymesthird = True) => boundary")
    assert segment(song, model=path, settings={"language": "en"})[0].phrase_ends == (0, 3, 4)
    assert segment(song, model=path, settings={"language": "de"})[0].phrase_ends == (4,)


def test_a_stored_rule_set_still_opens():
    (result,) = segment(MELODY, model=ROOT / "tests" / "stored" / "format-1.rules")
    assert result.phrase_ends == (2, 6, 8)


def test_the_authors_rules_cover_what_weka_counted(corpora, tmp_path):
    report = (corpora / "ismir2020" / "jrip" / "chor_ismir2020_elementaryrhythm_32.report").read_text()
    path = saved(tmp_path, "\n".join(line for line in report.splitlines() if "=>" in line))
    recounted = rules(path, corpora / "chorales", labels="fermatas", jobs=1)
    assert [rule.covered for rule in rules(path)] == [634, 228, 135, 168, 50, 16147]
    # The chorales have been corrected since, and Weka's table lacks each melody's first two notes.
    assert [rule.covered for rule in recounted[:3]] == pytest.approx([634, 228, 135], rel=0.05)

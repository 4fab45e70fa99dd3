"""Each verse's breaths on the page, in every format that has a place for them."""

import html
import json
import re

import pytest

import breathmark
from musescore_files import mscx
from phrasing import Told
from scores import measure, mei, musicxml

# The first line divides otherwise in each verse, and the second verse's second line does not divide at all.
VERSES = ["za zb zc, zd ze zf zg zh, zi zj zk zl, zm zn zo zp.", "ya yb yc yd ye, yf yg yh, y- y- y- y- y- y- y- yz."]
WORDS = list(zip(*map(str.split, VERSES)))
ENDS = {1: (2, 7, 11, 15), 2: (4, 7, 15)}
COMMAS = {"abc": "!breath!", "musicxml": "<breath-mark", "mscx": "<Breath>", "mei": "<breath "}


class Lines(Told):
    def to_bytes(self):
        return b""


OPTIONS = {"model": Lines({7: 0.9}), "phrase_length": "5s", "tempo": 60, "part": "singers", "jobs": 1}


def in_bars(notes):
    return [" ".join(notes[at : at + 2]) for at in range(0, len(notes), 2)]


def mei_note(words):
    verses = (
        f'<verse n="{n}"><syl wordpos="{"m" if "-" in word else "t"}">{word.strip("-")}</syl></verse>'
        for n, word in enumerate(words, 1)
    )
    return f'<note pname="c" oct="5" dur="4">{"".join(verses)}</note>'


def mscx_note(words):
    return "C5[" + "".join(f"<Lyrics><no>{n}</no><text>{word}</text></Lyrics>" for n, word in enumerate(words)) + "]"


# Two voices share a staff, and the words hang from the upper.
SONGS = {
    "abc": "X:1\nM:2/4\nL:1/4\n%%score (1 2)\nK:C\nV:1\n{}|]\nw: {}\nw: {}\nV:2\n{}|]\n".format(
        "|".join(["c c"] * 8), *VERSES, "|".join(["E E"] * 8)
    ).encode(),
    "musicxml": musicxml("|".join(f"{bar} & E4 E4" for bar in in_bars([f"C5:1:{'/'.join(words)}" for words in WORDS]))),
    "mscx": mscx("|".join(f"{bar} & E4 E4" for bar in in_bars(list(map(mscx_note, WORDS))))),
    "mei": mei(*(measure(bar, "{e4/4} {e4/4}") for bar in in_bars(list(map(mei_note, WORDS))))),
}


@pytest.fixture(params=SONGS)
def song(request, tmp_path):
    path = tmp_path / f"song.{request.param}"
    path.write_bytes(SONGS[request.param])
    return path


def annotated(path, **options):
    [copy] = breathmark.annotate(path, path.parent / "out", force=True, **OPTIONS | options)
    return copy.path


def text_of(path):
    return html.unescape(path.read_text(encoding="utf-8"))


def edit(path, old, new):
    assert old in text_of(path)
    path.write_text(text_of(path).replace(old, new, 1).replace("& yours", "&amp; yours"), encoding="utf-8")


def page(path):
    """The number of commas, the words with a tick, and the texts."""
    text = text_of(path)
    return text.count(COMMAS[path.suffix[1:]]), sorted(re.findall(r"(\w+),?✓", text)), re.findall("‹(.*?)›", text)


def ends(path):
    return [dict(melody.verse_ends) for melody in breathmark.notes(path, part="all")]


def test_shared_breaths_are_one_comma_and_the_others_are_ticks(song):
    assert page(annotated(song)) == (1, ["ye", "zc", "zl"], ["stagger, v. 2"])


def test_a_copy_reads_back_with_the_same_words_and_each_verses_phrases(song):
    copy = annotated(song)
    assert ends(copy) == [ENDS, ENDS]
    for verse in ENDS:
        [before], [after] = (breathmark.notes(path, verse=verse) for path in (song, copy))
        assert (after.syllables, after.word_end) == (before.syllables, before.word_end)
        assert (after.phrase_ends, after.phrases_from, after.verse_breaths) == (ENDS[verse], "model", {})


def test_a_second_run_changes_nothing_or_replaces_all_of_ours(song):
    copy = annotated(song)
    assert annotated(copy).read_bytes() == annotated(copy, replace=True).read_bytes() == copy.read_bytes()
    assert page(annotated(copy, replace=True, phrase_length="9s")) == (1, [], [])
    plain = annotated(copy, replace=True, phrase_length=None)
    assert (page(plain)[1:], ends(plain)) == (([], []), [{}, {}])


def test_a_tick_that_the_user_types_is_a_breath_of_that_verse_and_stays(song):
    copy = annotated(song)
    edit(copy, "yb", "yb✓")
    assert ends(copy) == [ENDS | {2: (1, 4, 7, 15)}] * 2
    again = annotated(copy, replace=True, phrase_length="9s")
    assert (page(again)[1], ends(again)[1][1]) == (["yb"], (7, 15))
    assert 1 in ends(again)[1][2]


def test_a_sign_that_the_user_deletes_is_gone_from_both_voices(song):
    copy = annotated(song)
    edit(copy, "zl,✓", "zl,")
    comma = {".abc": "!breath!", ".musicxml": "<breath-mark/>", ".mscx": "<Breath>.*?</Breath>", ".mei": "<breath .*?>"}
    edit(copy, re.search(comma[copy.suffix], text_of(copy), re.DOTALL)[0], "")
    assert ends(copy) == [{1: (2, 15), 2: (4, 15)}] * 2


def test_one_verse_alone_is_marked_over_the_staff(song):
    copy = annotated(song, verse=2)
    assert page(copy) == (2, [], ["stagger"])
    assert breathmark.notes(copy).phrase_ends == ENDS[2]


def test_marking_the_lower_voice_later_draws_nothing_twice(song):
    assert page(annotated(annotated(song, part="1"), part="1.2")) == page(annotated(song))


@pytest.mark.parametrize(
    ("verses", "expected"),
    [
        # With no list of verses it holds for all, but breaks none of their words.
        (None, {1: (3, 7, 10, 15), 2: (3, 7, 15)}),
        ([{"verse": 2, "phrase_ends": [2, 7]}], {1: (3, 7, 10, 15), 2: (2, 7, 15)}),
    ],
)
def test_a_correction_of_one_voice_is_written_for_both(song, tmp_path, verses, expected):
    record = {"id": "song", "part_number": "1.2", "phrase_ends": [3, 7, 10], "phrases_from": "user", "verses": verses}
    (fixes := tmp_path / "fixes.jsonl").write_text(json.dumps(record))
    for source in annotated(song), song:
        copy = annotated(source, corrections=fixes, phrase_length="9s")
        assert ends(copy) == [expected] * 2
        assert [melody.phrases_from for melody in breathmark.notes(copy, part="all")] == ["model", "user"]


@pytest.mark.parametrize("encoding", ["utf-8", "windows-1252", "utf-16"])
def test_abc_in_any_encoding_gets_its_ticks(tmp_path, encoding):
    text = SONGS["abc"].decode().replace("zc,", "zç,").replace(" zi ", "\\\nw: zi ")
    (path := tmp_path / "song.abc").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    [melody] = breathmark.notes(annotated(path))
    assert (melody.syllables[2], melody.verse_ends) == ("zç,", ENDS)


def test_a_correction_with_its_verses_needs_no_length_and_adds_no_remarks(song, tmp_path):
    verses = [{"verse": verse, "phrase_ends": own} for verse, own in ENDS.items()]
    record = {"id": "song", "part_number": "1.2", "phrase_ends": [3, 7, 11], "phrases_from": "user", "verses": verses}
    (fixes := tmp_path / "fixes.jsonl").write_text(json.dumps(record))
    assert ends(annotated(song, corrections=fixes, phrase_length=None)) == [ENDS | {1: (3, 7, 11, 15)}] * 2
    assert page(annotated(song, corrections=fixes)) == (1, ["ye", "zd", "zl"], ["stagger, v. 2"])
    assert page(annotated(song, corrections=fixes, verse=2)) == (2, [], ["stagger"])


def test_marking_one_voice_again_leaves_what_is_written_of_the_other(song):
    copy = annotated(song)
    assert page(annotated(copy, part="1.2", replace=True, phrase_length="9s"))[2] == ["stagger, v. 2"]


def test_a_copy_of_one_verse_has_no_phrases_for_the_others(song):
    options = OPTIONS | {"part": None, "keep_phrases": True}
    assert breathmark.segment(annotated(song, verse=2), **options).melody.verse_ends == {2: ENDS[2]}


def test_a_comma_that_the_user_adds_carries_in_every_verse(tmp_path):
    (path := tmp_path / "song.abc").write_bytes(SONGS["abc"].replace(b"c c|c c|c c|]", b"!breath!c c|c c|c c|]"))
    upper, lower = ends(annotated(path, phrase_length="9s"))
    assert upper == lower == dict.fromkeys(ENDS, (7, 10, 15))


def test_no_comma_stands_before_a_rest_or_after_the_last_note(tmp_path):
    (path := tmp_path / "tune.abc").write_text("X:1\nM:4/4\nL:1/4\nK:C\nC D E z|F G A B|c B A G|]\n")
    copy = annotated(path, model=Lines({2: 0.9, 6: 0.9}), phrase_length=None, part=None)
    assert text_of(copy).endswith("C D E z|F G A !breath!B|c B A G|]\n")
    edit(copy, "K:C\n", "K:C\nG4|")
    assert breathmark.notes(copy).phrase_ends == (3, 7, 11)


def test_a_format_with_no_place_for_verses_says_so(tmp_path):
    rows = "".join(f"4c\t{one}\t{two}\n" for one, two in WORDS)
    (path := tmp_path / "song.krn").write_text(f"**kern\t**text\t**text\n*M2/4\t*\t*\n{rows}*-\t*-\t*-\n")
    [copy] = breathmark.annotate(path, tmp_path / "out", **OPTIONS)
    assert "the marks are those of the first verse" in str(copy)
    assert breathmark.notes(copy.path).phrase_ends == ENDS[1]


def test_the_whole_hymnal_reads_back_as_it_was_phrased(corpora, tmp_path):
    options = {"phrase_length": "6s", "tempo": 90, "part": "singers"}
    hymnal = corpora / "formats" / "open-hymnal"
    breathmark.annotate(hymnal, tmp_path, **options)
    found = [result.melody.verse_ends for result in breathmark.segment(hymnal, **options)]
    assert [melody.verse_ends for melody in breathmark.notes(tmp_path, part="singers")] == found

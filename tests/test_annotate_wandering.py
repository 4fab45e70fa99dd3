"""Marking a tune that passes from one hand to the other."""

import pytest

import breathmark
from musescore_files import BREATH, mscx
from scores import musicxml

RIGHT, LEFT = "C5 D5 | E5 r | r r | r r | G5 F5 | C5 r", "r r | r r | C4 D4 | E4 r | r r | r r"
SCORES = {
    "song.mscx": mscx(RIGHT.replace("F5", f"F5 {BREATH}"), LEFT),
    "song.musicxml": musicxml(RIGHT.replace("F5", "F5,"), LEFT),
    "song.abc": b"X:1\nM:2/4\nL:1/4\nK:C\nV:1\ncd|ez|z2|z2|g!breath!f|cz|\nV:2\nz2|z2|CD|Ez|z2|z2|\n",
    "song.krn": b"**kern\t**kern\n*M2/4\t*M2/4\n4r\t4cc\n4r\t4dd\n=\t=\n2r\t4ee\n.\t4r\n=\t=\n4c\t2r\n4d\t.\n=\t=\n"
    b"4e\t2r\n4r\t.\n=\t=\n2r\t4gg\n.\t4ff,\n=\t=\n2r\t4cc\n.\t4r\n*-\t*-\n",
}


def credit(path, part):
    return [(melody.phrase_ends, melody.phrases_from, melody.breaths) for melody in breathmark.notes(path, part=part)]


@pytest.mark.parametrize("name", SCORES)
def test_each_mark_goes_to_its_voice_and_never_passes_for_the_editors(tmp_path, name):
    (tmp_path / name).write_bytes(SCORES[name])
    assert len(breathmark.notes(tmp_path / name, part="melody")[0]) == 9

    [copy] = breathmark.annotate(tmp_path / name, tmp_path / "a", part="melody", model="always")
    [again] = breathmark.annotate(copy.path, tmp_path / "b", part="melody", model="rest", replace=True)
    assert credit(again.path, "melody") == [((2, 5, 7, 8), "model", (7,))]
    assert credit(again.path, "all") == [((2, 4, 5), "model", (4,)), ((2,), "model", ())]


@pytest.mark.parametrize("name", SCORES)
def test_marks_written_for_one_voice_are_not_the_editors_in_the_tune(tmp_path, name):
    (tmp_path / name).write_bytes(SCORES[name])
    [copy] = breathmark.annotate(tmp_path / name, tmp_path / "a", part=1, model="rest")
    assert credit(copy.path, "melody") == [((2, 7, 8), "model", (7,))]

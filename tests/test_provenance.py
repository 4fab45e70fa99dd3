"""Whose the breath marks of a copy are, after the user has edited it."""

import random
import re

import pytest

import breathmark
from scores import marked, musicxml, read

NAME = "song.abc"
A, B, C = "C D E F G2 E2", "A G F E D2 G2", "c B A G E2 C2"


def abc(notes):
    return f"X:1\nM:none\nL:1/4\nK:C\n{' '.join(notes)}|]\n".encode()


def edited(copy, notes):
    """The copy with other music under its note. A comma is a breath mark."""
    return copy[: copy.index(b"K:C\n") + 4] + re.sub(r"(\S+),", r"!breath!\1", notes).encode() + b"|]\n"


@pytest.mark.parametrize(
    ("music", "own"),
    [
        (f"{A}, {B} {A} {C}", ()),
        (f"{A}, {B} {A}, c B A G E2 D2", (17,)),
        (f"C D E F G2 F2, {B} {A}, {C}", (17,)),
        (f"{A} {B} {A}, c B A F E2 C2", (17,)),
        (f"G {A}, {B} {A}, {C}", (18,)),
        (f"{A}, A G F D2 G2 {A}, {C}", (16,)),
        (f"C D E F G2, E2 {B} {A} c B A G F2 C2", (4,)),
        (f"C D E F G2, {B} {A} {C}", (4,)),
        (f"{A}, {B} {A} {C} {B} {C}", ()),
        (f"{A}, {B}, {A} {C} A G A B c4,", (11, 28)),
    ],
    ids=[
        *("unedited", "in a repeat", "our note changed", "moved to a repeat", "note inserted", "note deleted"),
        *("moved by a note", "our note deleted", "music added", "music added with a mark"),
    ],
)
def test_only_a_mark_on_the_note_where_we_put_it_is_ours(music, own):
    copy = marked(abc([A, B, A, C]), [5], name=NAME)
    assert read(edited(copy, music), NAME).breaths == own


def test_replace_leaves_a_mark_that_was_added_while_a_distant_pitch_was_changed(tmp_path):
    phrase = "C5 D5 | E5 F5 | G5:2"
    copy = marked(musicxml(f"{phrase} | A5 G5 | {phrase} | B4 D5 | C5:2"), [4])
    *head, before, tail = copy.split(note := b"<duration>2</duration><voice>1</voice></note>")
    head, tail = note.join(head), before + note + tail
    breath = b"<notations><articulations><breath-mark/></articulations></notations>"
    copy = head + b"<duration>2</duration><voice>1</voice>" + breath + b"</note>" + tail
    (tmp_path / "song.musicxml").write_bytes(copy.replace(b"<step>B", b"<step>A"))
    [again] = breathmark.annotate(tmp_path / "song.musicxml", tmp_path / "out", replace=True, model="rest")
    [melody] = breathmark.notes(again.path)
    assert (melody.breaths, melody.phrase_ends) == ((11,), (11, 14))


def test_marks_stay_ours_when_a_passage_that_comes_again_later_is_deleted():
    middle, close = "e f g a b a2 g e2", "D F A d B G E2 C4"
    copy = marked(abc([A, B, middle, A, B, close]), [7, 8, 9, 10, 11, 15, 17, 19, 34, 36], name=NAME)
    music = f"{A} e f g a, b a2, g e2, {A} {B} D F A, d B, G E2 C4"
    assert read(edited(copy, music), NAME).breaths == ()


def trial(rng, kinds):
    """Mark a tune full of repeats and edit it. Gives the user's marks, ours, and those that are read as the user's."""

    def note():
        return rng.choice("CDEFGABc") + rng.choice(["", "", "2"])

    phrases = [[note() for _ in range(rng.randint(6, 10))] for _ in range(3)]
    tune = [[name, None, at == len(each) - 1] for each in rng.choices(phrases, k=8) for at, name in enumerate(each)]
    ends = [at for at, (_, _, closes) in enumerate(tune) if closes and rng.random() < 0.6]
    copy = marked(abc(name for name, _, _ in tune), ends, name=NAME)
    for at in set(ends) - {len(tune) - 1}:
        tune[at][1] = "ours"
    free = [each for each in tune[:-1] if not each[1]]
    for each in rng.choice(free), rng.choice([each for each in free if each[2]] or free):
        each[1] = "user"
    if ends and rng.random() < 0.3:
        tune[rng.choice(ends)][1] = None
    for _ in range(rng.randint(1, 2)):
        at, kind = rng.randrange(len(tune) - 1), rng.choice(kinds)
        if kind == "change":
            tune[at][0] = note()
        elif kind == "insert":
            tune[at:at] = [[note(), None, False] for _ in range(rng.randint(1, 8))]
        else:
            del tune[at : at + rng.randint(1, 4)]
    melody = read(edited(copy, " ".join(name + "," * bool(whose) for name, whose, _ in tune)), NAME)
    users, ours = ({at for at, each in enumerate(tune) if each[1] == whose} for whose in ("user", "ours"))
    return users, ours, set(melody.breaths)


# An edit of a few notes can give the very file that another edit, with our mark on the user's note, would give.
@pytest.mark.parametrize(("kinds", "most_lost"), [(["change"], 0), (["change", "insert", "delete"], 0.01)])
def test_random_edits_leave_the_users_marks_to_the_user_and_ours_to_us(kinds, most_lost):
    trials = [trial(random.Random(seed), kinds) for seed in range(200)]
    assert sum(len(users - own) for users, _, own in trials) <= most_lost * sum(len(users) for users, _, _ in trials)
    assert sum(len(ours & own) for _, ours, own in trials) < 0.05 * sum(len(ours) for _, ours, _ in trials)

"""Which part of a real band arrangement is taken for the melody, and how well its lines of words are found."""

import argparse
from typing import NamedTuple

import numpy as np

import breathmark
from breathmark.evaluation.lines import RIGHT, Tune, matches, note_f1
from breathmark.training.midi.corpora import records, tune_of
from timing import corpora

FEWEST_LINES = 8
SURE = 0.9


class Song(NamedTuple):
    melody: breathmark.Melody  # with the karaoke lines as its phrases, if it is right and has enough of them
    right: bool


def songs(split):
    for row in records(corpora(), "band", split):
        [melody] = breathmark.notes(corpora() / "band" / f"{row['id']}.mid", jobs=1)
        found, known = tune_of(melody), Tune.of(row["melody"])
        right = note_f1(found, known, any_octave=True) >= RIGHT
        if right and len(row["line_starts"] or ()) >= FEWEST_LINES:
            notes = matches(found, known, any_octave=True)
            melody = melody.with_phrases([notes[start] - 1 for start in row["line_starts"] if notes.get(start)], "file")
        yield Song(melody, right)


def lined(split):
    """The melodies whose phrases are their karaoke lines."""
    return [song.melody for song in songs(split) if song.melody.phrase_ends]


def main(split):
    all_songs = list(songs(split))
    right = np.array([song.right for song in all_songs])
    sure = np.array([(song.melody.part_confidence or 1) >= SURE for song in all_songs])
    print(f"right part: {right.sum()} of {len(right)} ({right.mean():.1%})")
    print(f"confidence {SURE} or more: {right[sure].sum()} of {sure.sum()} are right ({right[sure].mean():.1%})")
    marked = [song.melody for song in all_songs if song.melody.phrase_ends]
    hits = total = 0
    for melody, result in zip(marked, breathmark.segment([melody.unmarked() for melody in marked], jobs=1)):
        hits += len(set(melody.phrase_ends[:-1]) & set(result.phrase_ends[:-1]))
        total += len(melody.phrase_ends) + len(result.phrase_ends) - 2
    print(f"F1 of lines, in {len(marked)} songs: {2 * hits / total:.3f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("split", choices=["train", "test"])
    main(parser.parse_args().split)

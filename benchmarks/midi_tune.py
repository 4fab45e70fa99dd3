"""F1 of the tune's notes in one piano track: the top line, and the tune found note by note.

Nobody has labelled the tune of the notated pieces, so their sung line or the top voice of their top staff stands in.
"""

import argparse

import numpy as np

from breathmark.evaluation.lines import RIGHT, Tune, matches
from breathmark.formats.midi.rendering import midi_file, note_events
from breathmark.lines import melodies_of
from breathmark.training.corpora import KEYBOARD, as_midi, records, score_of, scores, tune_of, written_melody
from timing import corpora

SURE = 0.9


def pop_piano(split):
    for score, row in scores(corpora(), "pop-piano", records(corpora(), "pop-piano", split)):
        yield score, Tune.of(row["melody"])


def jittered(split):
    """Every note starts about 10 ms early or late and lasts a tenth more or less, at an even tempo."""
    random = np.random.default_rng(0)
    for score, melody in pop_piano(split):
        notes = score.notes
        sung = list(matches(Tune.of([(note.seconds, note.pitch) for note in notes]), melody).values())
        _, on, off = np.array([note.place for note in notes]).T
        length = np.maximum((off - on) * np.exp(random.normal(0, 0.1, len(on))), 1).round().astype(int)
        on = np.maximum(on + random.normal(0, 0.01 * 8 * score.timeline.tempo, len(on)), 0).round().astype(int)
        pitch = np.array([note.pitch for note in notes])
        data = midi_file([note_events(zip(on.tolist(), (on + length).tolist(), pitch.tolist()))], 480)
        yield score_of("jittered.mid", data), Tune(on[sung] / 960, pitch[sung])


def as_one_track(corpus, split, collections="", every=1):
    rows = [row for row in records(corpora(), corpus, split) if row["id"].startswith(collections)][::every]
    for score, _ in scores(corpora(), corpus, rows):
        data = as_midi([[voice for voice in score.voices if voice.notes]])
        yield score_of("merged.mid", data), tune_of(written_melody(score))


def show(name, pieces):
    counts, sure = [], []
    for score, known in pieces:
        lines = [melodies_of(score, part)[0] for part in ("1", None)]
        counts.append([(2 * len(matches(tune_of(line), known)), len(line) + len(known.pitch)) for line in lines])
        if (lines[1].part_confidence or 0) >= SURE:
            sure.append(counts[-1][1][0] >= RIGHT * counts[-1][1][1])
    top, tune = np.divide(*np.sum(counts, axis=0).T)
    print(f"{name:32}{len(counts):6}{top:10.3f}{tune:10.3f}{sum(sure):8} of {len(sure)}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("split", choices=["dev", "test"])
    split = parser.parse_args().split
    print(f"{'':32}pieces  top line      tune   right, of confidence {SURE} or more")
    show("pop-piano", pop_piano(split))
    show("pop-piano, jittered", jittered(split))
    show("Mozart's sonatas", as_one_track("classical", split, "mozart"))
    show("all keyboard music of classical", as_one_track("classical", split, KEYBOARD))
    show("lieder, voice and piano merged", as_one_track("lieder", split, every=4))

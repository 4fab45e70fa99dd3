"""Melodies with phrases from the corpora of whole scores, to train and score the default model with.

`python benchmarks/whole_scores.py FOLDER MODEL` writes those of train and dev there, with a table of splits that also
lists the other corpora. It first trains two cadence models there. MODEL labels the lieder whose capitals do not.
"""

import csv
import json
import sys
from fractions import Fraction
from pathlib import Path
from zlib import crc32

import numpy as np

import breathmark
import midi_band
import song_lines
from breathmark.evaluation.corpus import Labelled, Row, load_labelled
from breathmark.evaluation.scoring import Counts
from breathmark.formats.jsonl import json_line
from breathmark.harmony import harmony_of
from breathmark.harmony.evidence import with_cadences
from breathmark.harmony.model import load
from breathmark.training.sampling import ANY_LEVEL
from timing import corpora

# In these, the labels' times drift away from the score's.
MISTIMED = (
    *("corelli-op03n10d", "corelli-op04n06g", "corelli-op04n07e", "cpe_bach_keyboard-wq56n01"),
    *("liszt_pelerinage-160_08", "liszt_pelerinage-161_01"),
)
_MOST_DOUBT = 0.5
_FINEST = 3  # notes in a group


def _cuts(melody, phrase):
    """The notes after which a boundary lies between a phrase's arrival and the next one's start.

    Where those coincide, the arrival may go to either phrase.
    """
    end = Fraction(phrase["end"]) - melody.start
    following = max(Fraction(phrase["next"] or phrase["end"]) - melody.start, end)
    end, following = end * melody.ticks_per_quarter, following * melody.ticks_per_quarter
    arrived = int(np.searchsorted(melody.onset_ticks, float(end), "right")) - 1
    before_next = melody.note_before(following)
    return range(max(min(arrived, before_next), 0), max(arrived, before_next) + 1)


def _analyses(*splits):
    with (corpora() / "classical-labels.jsonl").open() as file:
        return [row for row in map(json.loads, file) if row["split"] in splits]


def classical(*splits):
    """Each movement's melody, with its analysts' labels. Its phrases end as late as those allow."""
    for row in (row for row in _analyses(*splits) if row["phrases"]):
        [melody] = breathmark.notes(corpora() / "classical" / f"{row['id']}.mscx", jobs=1)
        ends = [cuts[-1] for phrase in row["phrases"][:-1] if (cuts := _cuts(melody, phrase))]
        table_row = Row("analysed", row["id"], "analyst", row["work"], row["split"])
        yield Labelled(melody.with_phrases(ends, "file"), table_row), row["phrases"]


def classical_counts(melody, phrases, ends):
    """Each label and each boundary is used once, and the last of both is left out."""
    unused, hits = set(ends[:-1]), 0
    for phrase in phrases[:-1]:
        if near := unused.intersection(_cuts(melody, phrase)):
            unused.remove(min(near))
            hits += 1
    return Counts(hits=hits, found=len(ends) - 1, marked=len(phrases) - 1)


def lieder(*splits, guesser=None):
    """The songs whose capitals show the lines of the poem. A guesser reads the words of the rest of train."""
    with (corpora() / "lieder-splits.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["split"] in {"train", *splits}]
    paths = {path.stem: path for path in (corpora() / "lieder").rglob("*.mxl")}
    batch = breathmark.Batch([paths[row["id"]] for row in rows], jobs=1)
    melodies = {melody.id: melody for melody in batch.map()}
    written = song_lines.spellings(melodies[row["id"]] for row in rows if row["id"] in melodies)
    for row in rows:
        melody = melodies.get(row["id"])
        table_row = Row("lieder", row["id"], "lied", row["group"], row["split"])
        if not melody or not melody.syllables or row["split"] not in splits:
            continue
        if ends := song_lines.line_ends(melody, written):
            yield Labelled(melody.with_phrases(ends, "model", "capitals"), table_row)
        elif guesser and row["split"] == "train" and (guess := guesser([melody.unmarked()])[0]).doubt < _MOST_DOUBT:
            yield Labelled(guess.melody, table_row)


def band(*splits):
    for split in {"train", "test"} & set(splits):
        yield from (
            Labelled(melody, Row("band", melody.id, "band", melody.id, split)) for melody in midi_band.lined(split)
        )


def trees():
    """The GTTM themes of train, once for each level of their trees but the one that `gttm` marks."""
    with (corpora() / "splits.csv").open() as file:
        groups = {row["id"]: row["group"] for row in csv.DictReader(file) if row["split"] == "train"}
    for path in (corpora() / "gttm").glob("*.jsonl"):
        for record in map(json.loads, path.read_text().splitlines()):
            levels = [ends for ends in record["levels"] if ends != record["phrase_ends"] and record["id"] in groups]
            for number, ends in enumerate(levels):
                melody = breathmark.from_record(record | {"id": f"{record['id']}-{number}", "phrase_ends": ends})
                if len(melody) >= _FINEST * len(ends):
                    yield Labelled(melody, Row("trees", melody.id, ANY_LEVEL, groups[record["id"]], "train"))


def unseen_cadences(folder):
    """A function that gives a score's cadences by a model that did not learn from it.

    The shipped model knows the train split too well, so a phrase model would learn to trust it too far.
    """
    from breathmark.training.harmony.__main__ import main as train

    for half in 0, 1:
        labels, model = folder / f"half{half}.labels", folder / f"half{half}.npz"
        rows = [row for row in _analyses("train", "dev") if row["split"] == "dev" or _half(row["work"]) == half]
        labels.write_text("".join(map(json_line, rows)), encoding="utf-8")
        if not model.exists():
            train([str(corpora() / "classical"), str(labels), "--epochs", "8", "-o", str(model)])
    models = [load(folder / f"half{half}.npz") for half in (1, 0)]
    return lambda melody, row: harmony_of(breathmark.read(melody.source)[0], model=models[_half(row.group)]).curves


def _half(work):
    return crc32(work.encode()) % 2


def write(folder, curves_of, guesser):
    def unseen(items):
        for melody, row in items:
            learned = row.split == "train" and "cadence" in melody.evidence
            yield Labelled(with_cadences(melody, curves_of(melody, row)) if learned else melody, row)

    splits = "train", "dev"
    chorales = load_labelled(breathmark.Batch(corpora() / "chorales", jobs=1), corpora() / "splits.csv", splits)
    collections = {
        "chorales": unseen(chorales),
        "analysed": unseen(item for item, _ in classical(*splits) if not item.row.id.startswith(MISTIMED)),
        "lieder": lieder(*splits, guesser=guesser),
        "band": band(*splits),
        "trees": trees(),
    }
    with (corpora() / "splits.csv").open() as given, (folder / "splits.csv").open("w", newline="") as file:
        table = csv.writer(file)
        table.writerows([Row._fields, *([row[name] for name in Row._fields] for row in csv.DictReader(given))])
        for name, items in zip(collections, map(list, collections.values())):
            table.writerows(item.row for item in items)
            lines = (json_line(breathmark.to_record(item.melody)) for item in items)
            (folder / f"{name}.jsonl").write_text("".join(lines), encoding="utf-8")


if __name__ == "__main__":
    target = Path(sys.argv[1])
    target.mkdir(parents=True, exist_ok=True)
    write(target, unseen_cadences(target), breathmark.Segmenter(model=sys.argv[2]))

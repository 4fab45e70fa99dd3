"""Melodies with phrases from the corpora of whole scores, to train and score the default model with.

`python benchmarks/whole_scores.py FOLDER` writes those of train and dev there, with a table of splits that also lists
the other corpora.
"""

import csv
import json
import sys
from fractions import Fraction
from pathlib import Path

import numpy as np

import breathmark
import midi_band
import song_lines
from breathmark.evaluation.corpus import Labelled, Row
from breathmark.evaluation.scoring import Counts
from breathmark.formats.jsonl import json_line
from breathmark.training.sampling import ANY_LEVEL
from timing import corpora

# In these, the labels' times drift away from the score's.
MISTIMED = (
    *("corelli-op03n10d", "corelli-op04n06g", "corelli-op04n07e", "cpe_bach_keyboard-wq56n01"),
    *("liszt_pelerinage-160_08", "liszt_pelerinage-161_01"),
)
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


def classical(*splits):
    """Each movement's melody, with its analysts' labels. Its phrases end as late as those allow."""
    with (corpora() / "classical-labels.jsonl").open() as file:
        rows = [row for row in map(json.loads, file) if row["split"] in splits and row["phrases"]]
    for row in rows:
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


def lieder(*splits):
    """The songs whose capitals show the lines of the poem."""
    with (corpora() / "lieder-splits.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["split"] in {"train", *splits}]
    paths = {path.stem: path for path in (corpora() / "lieder").rglob("*.mxl")}
    batch = breathmark.Batch([paths[row["id"]] for row in rows], jobs=1)
    melodies = {melody.id: melody for melody in batch.map()}
    written = song_lines.spellings(melodies[row["id"]] for row in rows if row["id"] in melodies)
    for row in rows:
        melody = melodies.get(row["id"])
        if melody and row["split"] in splits and (ends := song_lines.line_ends(melody, written)):
            table_row = Row("lieder", row["id"], "lied", row["group"], row["split"])
            yield Labelled(melody.with_phrases(ends, "model", "capitals"), table_row)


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


def write(folder):
    splits = "train", "dev"
    analysed = [item for item, _ in classical(*splits) if not item.row.id.startswith(MISTIMED)]
    collections = {
        "analysed": analysed,
        "lieder": list(lieder(*splits)),
        "band": list(band(*splits)),
        "trees": list(trees()),
    }
    folder.mkdir(parents=True, exist_ok=True)
    with (corpora() / "splits.csv").open() as given, (folder / "splits.csv").open("w", newline="") as file:
        table = csv.writer(file)
        table.writerows([Row._fields, *([row[name] for name in Row._fields] for row in csv.DictReader(given))])
        for name, items in collections.items():
            table.writerows(item.row for item in items)
            lines = (json_line(breathmark.to_record(item.melody)) for item in items)
            (folder / f"{name}.jsonl").write_text("".join(lines), encoding="utf-8")


if __name__ == "__main__":
    write(Path(sys.argv[1]))

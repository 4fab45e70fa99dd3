"""The corpora as melodies with phrases, to train and to score phrase models with."""

import json
from collections.abc import Iterator, Sequence
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np

from breathmark.analysis.batch import Batch
from breathmark.evaluation.corpus import Labelled, Row
from breathmark.evaluation.lines import RIGHT, Tune, matches, note_f1
from breathmark.evaluation.scoring import Counts
from breathmark.formats.jsonl import from_record
from breathmark.lines import with_labels
from breathmark.music.melody import Melody
from breathmark.training import song_lines
from breathmark.training.corpora import files, records, tune_of
from breathmark.training.sampling import ANY_LEVEL

FOLK = ("essen", "mtc", "kolberg", "chorales", "makam", "gttm", "wjazzd", "hymns")
_STYLES = {"classical": "analyst", "lieder": "lied", "art-songs": "lied", "band": "band"}
_FEWEST_LINES = 8
_FINEST = 3  # notes in a group
Phrases = Sequence[dict[str, Any]]  # an analyst's, each with its arrival and the start of the next


def _row(corpus: str, record: dict[str, Any]) -> Row:
    group = record.get("group") or record.get("work") or record["id"]
    return Row(
        corpus,
        record["id"],
        record.get("style") or _STYLES[corpus],
        group,
        record["split"],
        "",
        record.get("family", ""),
    )


def _read(corpora: Path, corpus: str, split: str, *, heard: bool = False) -> Iterator[tuple[Labelled, dict[str, Any]]]:
    """Each melody with its row, and the record that gave that. Those that are ``heard`` have their cadences."""
    wanted = {record["id"]: record for record in records(corpora, corpus, split)}
    paths = files(corpora, corpus, wanted)
    batch = Batch(paths, jobs=1, on_problem=lambda _: None) if paths else None
    stage = "melodies" if heard else "lines"
    for melody in batch.map_analyses(lambda some: [m for each in some for m in getattr(each, stage)]) if batch else ():
        if record := wanted.get(melody.id):
            yield Labelled(melody, _row(corpus, record)), record


def marked(corpora: Path, split: str, names: Sequence[str] = FOLK) -> list[Labelled]:
    """Those whose phrases are an editor's marks, or a chorale's fermatas."""
    items = (item for name in names for item, _ in _read(corpora, name, split, heard=name == "chorales"))
    items = (Labelled(with_labels(m, "fermatas") if row.style == "chorale" else m, row) for m, row in items)
    return [item for item in items if item.melody.phrase_ends]


def _cuts(melody: Melody, phrase: dict[str, Any]) -> range:
    """The notes after which a boundary lies between a phrase's arrival and the next one's start.

    Where those coincide, the arrival may go to either phrase.
    """
    end = Fraction(phrase["end"]) - melody.start
    following = max(Fraction(phrase["next"] or phrase["end"]) - melody.start, end)
    arrived = int(np.searchsorted(melody.onset_ticks, float(end * melody.ticks_per_quarter), "right")) - 1
    before_next = int(np.searchsorted(melody.onset_ticks, float(following * melody.ticks_per_quarter))) - 1
    return range(max(min(arrived, before_next), 0), max(arrived, before_next) + 1)


def analysed(corpora: Path, split: str) -> Iterator[tuple[Labelled, Phrases]]:
    """Each movement's melody, with its analysts' labels. Its phrases end as late as those allow."""
    for (melody, row), record in _read(corpora, "classical", split, heard=True):
        if phrases := record["phrases"]:
            ends = [cuts[-1] for phrase in phrases[:-1] if (cuts := _cuts(melody, phrase))]
            yield Labelled(melody.with_phrases(ends, "file"), row), phrases


def analysts_counts(melody: Melody, phrases: Phrases, ends: Sequence[int]) -> Counts:
    """Each label and each boundary is used once, and the last of both is left out."""
    unused, hits = set(ends[:-1]), 0
    for phrase in phrases[:-1]:
        if near := unused.intersection(_cuts(melody, phrase)):
            unused.remove(min(near))
            hits += 1
    return Counts(hits=hits, found=len(ends) - 1, marked=len(phrases) - 1)


def lieder(corpora: Path) -> Iterator[Labelled]:
    """The songs of ``train`` whose capitals show the lines of the poem. They alone have both words and a piano."""
    songs = [item for item, _ in _read(corpora, "lieder", "train") if item.melody.syllables]
    written = song_lines.spellings(item.melody for item in songs)
    for melody, row in songs:
        if ends := song_lines.line_ends(melody, written):
            yield Labelled(melody.with_phrases(ends, "model", "capitals"), row)


def karaoke_ends(line: Melody, record: dict[str, Any]) -> list[int]:
    """The notes of a band's line that come before the starts of its karaoke lines."""
    notes = matches(tune_of(line), Tune.of(record["melody"]), any_octave=True)
    return [notes[at] - 1 for at in record["line_starts"] or () if notes.get(at)]


def band(corpora: Path, split: str, *, heard: bool = True) -> Iterator[tuple[Labelled, bool]]:
    """The line that is chosen, and whether it is the sung one. If it is, any karaoke lines are its phrases."""
    for (melody, row), record in _read(corpora, "band", split, heard=heard):
        right = note_f1(tune_of(melody), Tune.of(record["melody"]), any_octave=True) >= RIGHT
        if right and len(record["line_starts"] or ()) >= _FEWEST_LINES:
            melody = melody.with_phrases(karaoke_ends(melody, record), "file")
        yield Labelled(melody, row), right


def trees(corpora: Path) -> Iterator[Labelled]:
    """The GTTM themes of ``train``, once for each level of their trees but the one that ``gttm`` marks."""
    groups = {record["id"]: record["group"] for record in records(corpora, "gttm", "train")}
    for path in files(corpora, "gttm", groups):
        for record in map(json.loads, path.read_bytes().splitlines()):
            for ends in record["levels"] if record["id"] in groups else ():
                if ends != record["phrase_ends"] and len(record["pitch"]) >= _FINEST * len(ends):
                    row = Row("gttm", record["id"], ANY_LEVEL, groups[record["id"]], "train")
                    yield Labelled(from_record(record | {"phrase_ends": ends}), row)

"""Training the network that hears how strong a beat each onset is."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from breathmark.evaluation.lines import Tune, matches
from breathmark.formats.midi.accents import CELL, STRENGTHS, Onsets, strengths_of
from breathmark.music.bars import place_in_bars
from breathmark.music.heads import Heads, heads_of
from breathmark.music.score import QUARTER, Score
from breathmark.networks.recurrence import Array
from breathmark.training.corpora import records, scores
from breathmark.training.loop import Run
from breathmark.training.midi.learning import UNKNOWN, Example, fit_tagger, some_rows
from breathmark.training.recipe import Recipe
from breathmark.training.tagger import Sample

CORPORA = {
    "mtc": (3, 0.52),
    "essen": (5, 0.16),
    "pop-piano": (1, 0.14),
    "band": (1, 0.05),
    "classical": (2, 0.06),
    "lieder": (5, 0.05),
    "chorales": (3, 0.02),
}
_RECIPE = Recipe(epochs=45, dropout=0.04, notes_per_batch=2500, width=48, hidden=32)
_LONGEST = 1000  # notes in a sample of a large piece
_TRIADS = np.array([[root, root + third, root + 7] for root in range(12) for third in (3, 4)])
PURPOSE = "This model hears how strong a beat each onset is, for finding the bars."


def written_bars(score: Score, notes: Heads) -> tuple[list[str | None], Array]:
    positions, meters, _ = place_in_bars(
        notes.onset.tolist(), score.timeline, int(max(notes.end.max(), score.timeline.end))
    )
    return meters, np.array([round((position or 0) / CELL) for position in positions])


def pop_bars(score: Score, notes: Heads, sung: Tune, song: dict[str, Any]) -> tuple[list[str | None], Array]:
    """An arrangement's bars, from those of its melody in `pop909`, wherever five of its notes in a row agree."""
    heads = score.notes
    played = matches(Tune.of([(note.seconds or 0, note.pitch) for note in heads]), sung)
    blocks = SequenceMatcher(None, sung.pitch.tolist(), song["pitch"], autojunk=False).get_matching_blocks()
    pairs = [(a + k, b + k) for a, b, size in blocks for k in range(size) if a + k in played]
    if set(song["meter"]) != {"4/4"} or len(pairs) < 20:
        return [None] * len(notes.onset), notes.onset * 0
    times = np.array([heads[played[a]].onset for a, _ in pairs])
    barline = (times - [int(Fraction(song["bar_position"][b]) * QUARTER) for _, b in pairs]) % (4 * QUARTER)
    after = times.searchsorted(notes.onset)
    around = barline[(after + np.arange(-3, 2)[:, None]).clip(0, len(times) - 1)]
    known = (around == around[0]).all(axis=0) & (notes.onset >= times[0]) & (notes.onset <= times[-1])
    return ["4/4" if sure else None for sure in known], (notes.onset - around[0] + CELL // 2) // CELL % 48


def _strengths(meters: list[str | None], positions: Array) -> Array:
    """The class of each note, from its metre and its cells from the barline."""
    classes, meter_of = np.full(len(positions), UNKNOWN), np.array(meters)
    for meter in set(filter(None, meters)):
        classes[meter_of == meter] = strengths_of(meter).take(positions[meter_of == meter], mode="wrap")
    return classes


def examples(corpora: Path) -> Iterator[Example]:
    songs = map(json.loads, (corpora / "pop909" / "pop909.jsonl").read_text().splitlines())
    by_id = {song["id"]: song for song in songs}
    for corpus, (every, _) in CORPORA.items():
        for score, row in scores(corpora, corpus, records(corpora, corpus, "train")[::every]):
            if score.timeline.performed or not score.notes:
                continue
            notes = heads_of(score.voices).sounding()[0]
            notes = notes.take(notes.onset.argsort(kind="stable"))
            if corpus == "pop-piano":
                meters, positions = pop_bars(score, notes, Tune.of(row["melody"]), by_id[row["id"]])
            else:
                meters, positions = written_bars(score, notes)
            if any(meters):
                yield corpus, partial(_sample, notes, _strengths(meters, positions), corpus in ("mtc", "essen"))


def _strummed(notes: Heads, classes: Array, random: np.random.Generator) -> tuple[Array, Array, Array]:
    """Triads under a tune, on its downbeats and on some other beats, as a program plays a book's chord symbols."""
    often = random.choice([0.1, 0.4, 1])
    beat = 1 if (classes == 1).any() else 2
    starts = notes.onset[(classes == 0) | ((classes == beat) & (random.random(len(classes)) < often))]
    starts = np.unique(np.append(starts, notes.onset[-1]))
    chroma = np.zeros((len(starts) + 1, 12))
    np.add.at(chroma, (starts.searchsorted(notes.onset, "right"), notes.pitch % 12), notes.held / QUARTER)
    fit = (chroma[1:] + 0.3 * chroma.sum(axis=0) / chroma.sum())[:, _TRIADS % 12].sum(axis=2)
    lengths = np.diff(starts, append=notes.end[-1])
    return np.repeat(starts, 3), np.repeat(lengths, 3), 36 + _TRIADS[fit.argmax(axis=1)].ravel()


def _sample(notes: Heads, classes: Array, is_folk: bool, random: np.random.Generator) -> Sample:
    length = int(random.integers(14, 80)) if random.random() < 0.15 else _LONGEST
    rows = some_rows(len(classes), length, random)
    notes, classes = notes.take(rows), classes[rows]
    columns: Sequence[Array] = notes.onset, notes.end - notes.onset, notes.pitch
    if is_folk and random.random() < 0.2:
        columns = [np.concatenate(pair) for pair in zip(columns, _strummed(notes, classes, random))]
    onsets = Onsets(*columns)
    rows = ((notes.onset + CELL // 2) // CELL).searchsorted(onsets.cells)
    return Sample(onsets.features(), onsets.plan(), classes[rows])


def fit(learned: Sequence[Example], seed: int, run: Run) -> dict[str, Array]:
    return fit_tagger(learned, CORPORA, STRENGTHS, replace(_RECIPE, seed=seed), run)

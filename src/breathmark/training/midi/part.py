"""Training the model that says which part of a MIDI file is the melody."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from sklearn.ensemble import ExtraTreesClassifier  # type: ignore[import-untyped, unused-ignore]
from torch import nn

from breathmark.evaluation.lines import RIGHT, Tune, note_f1
from breathmark.lines.band import scaled
from breathmark.lines.measures import Measures, measure
from breathmark.music.score import Note, Part, Score, Sound, Time, Voice
from breathmark.networks.recurrence import Array
from breathmark.networks.trees import Trees
from breathmark.training.corpora import as_midi, records, score_of, scores, tracks_by_staff, tune_of, written_melody
from breathmark.training.loop import Run, learn
from breathmark.training.recipe import Recipe

# Beside bands, so that a hymn or a song with piano is not heard as one: every so many, and the weight of each.
_NOTATED = {"chorales": (2, 0.25), "lieder": (8, 0.25), "classical": (6, 0.15)}
_VARIANTS = 11  # of each band
_MEMBERS, _NOISE = 8, 1.0
_RECIPE = Recipe(epochs=150, learning_rate=0.02, weight_decay=0.3, hidden=16)
_TREES, _LEAF = 80, 4
PURPOSE = "This model tells which part of a MIDI file is the melody."
CORPORA = "band", *_NOTATED


class Example(NamedTuple):
    measures: Measures
    right: Array  # for each part, whether it is the melody
    weight: float


def _is_melody(notes: Sequence[Note], melody: Tune) -> bool:
    return note_f1(Tune.of([(note.seconds or 0, note.pitch) for note in notes]), melody, any_octave=True) >= RIGHT


def _excerpt(part: Part, start: Time, stop: Time) -> Part:
    voices = [Voice([note for note in voice.notes if start <= note.onset < stop]) for voice in part.voices]
    return replace(part, voices=voices)


def _variant(parts: list[Part], right: list[bool], random: np.random.Generator) -> list[tuple[Part, bool]]:
    """A song as other files have it: shorter, with fewer parts or a stray one, with no mix, or with no melody."""
    keep, voiced = random.uniform(0.3, 1.3), random.random() > 0.12
    band = [(part, tune) for part, tune in zip(parts, right) if (voiced if tune else random.random() < keep)]
    onsets = [note.onset for note in parts[int(np.argmax(right))].voices[0].notes]
    if random.random() < 0.4:
        first = int(random.integers(max(len(onsets) - 60, 1)))
        last = min(first + int(random.integers(20, 250)), len(onsets) - 1)
        band = [(_excerpt(part, onsets[first], onsets[last]), tune) for part, tune in band]
    elif random.random() < 0.4:
        first = int(random.integers(len(onsets)))
        stray = _excerpt(parts[random.integers(len(parts))], onsets[first], onsets[min(first + 20, len(onsets) - 1)])
        band.append((stray, False))
    if random.random() < 0.25:
        band = [(replace(part, sound=Sound()), tune) for part, tune in band]
    return [(part, tune) for part, tune in band if part.voices[0].notes]


def _performed(score: Score, corpus: str, random: np.random.Generator) -> list[Part]:
    """A notated score as a program would export it, for one instrument or for several."""
    tracks = tracks_by_staff(score)
    if corpus == "chorales" and random.random() < 0.3:
        tracks = [[voice for track in pair for voice in track] for pair in (tracks[:2], tracks[2:])]
    played = score_of("export.mid", as_midi(tracks))
    parts = played.parts if played else []
    programs = random.choice([0, 0, 0, 19, 40, 48, 52, 56, 73], len(parts) if corpus == "classical" else 1).tolist()
    tempo = random.uniform(60, 130)
    return [
        replace(part, sound=Sound(program), timeline=replace(part.timeline, tempo=tempo))
        for part, program in zip(parts, programs * len(parts))
    ]


def examples(corpora: Path) -> Iterator[Example]:
    random = np.random.default_rng(0)
    for score, row in scores(corpora, "band", records(corpora, "band", "train")):
        parts = [part for part in score.parts if part.voices]
        right = [_is_melody(part.voices[0].notes, Tune.of(row["melody"])) for part in parts]
        yield Example(measure(parts), np.array(right), 0.3)
        for _ in range(_VARIANTS * any(right)):
            if band := _variant(parts, right, random):
                measures = measure([part for part, _ in band])
                yield Example(measures, np.array([tune for _, tune in band]), 1 / _VARIANTS)
    for corpus, (every, weight) in _NOTATED.items():
        for score, _ in scores(corpora, corpus, records(corpora, corpus, "train")[::every]):
            melody, parts = tune_of(written_melody(score)), _performed(score, corpus, random)
            right = [_is_melody(part.voices[0].notes, melody) for part in parts]
            if len(parts) > 1 and any(right):
                yield Example(measure(parts), np.array(right), weight)


class _Perceptrons(nn.Module):
    def __init__(self, inputs: int) -> None:
        super().__init__()
        self.hidden = nn.Linear(inputs, _MEMBERS * _RECIPE.hidden)
        self.output = nn.Parameter(0.2 * torch.randn(_MEMBERS, _RECIPE.hidden))


def _perceptron(learned: Sequence[Example], values: Array, seed: int, run: Run) -> dict[str, Array]:
    """Several small perceptrons side by side. Each scores every part, against a score of 0 for "none of them"."""
    rows = torch.from_numpy(values).float()
    song = torch.repeat_interleave(torch.tensor([len(example.right) for example in learned]))
    right = torch.from_numpy(np.concatenate([example.right for example in learned])).float()[:, None]
    unsung = torch.tensor([float(not example.right.any()) for example in learned])[:, None]
    weight = torch.tensor([example.weight for example in learned])

    def loss(network: _Perceptrons, *_: object) -> torch.Tensor:
        hidden: torch.Tensor = network.hidden(rows + _NOISE * torch.randn_like(rows)).relu()
        odds = (hidden.view(len(rows), _MEMBERS, -1) * network.output).sum(dim=2).clamp(-30, 30).exp()
        totals = torch.zeros(len(learned), _MEMBERS)
        chance = (totals.index_add(0, song, odds * right) + unsung) / (totals.index_add(0, song, odds) + 1)
        return -weight @ chance.log().mean(dim=1) / weight.sum()

    network = learn(lambda: _Perceptrons(rows.shape[1]), lambda *_: [rows], loss, replace(_RECIPE, seed=seed), (), run)
    arrays = {
        "hidden": network.hidden.weight.T,
        "bias": network.hidden.bias,
        "output": network.output.flatten() / _MEMBERS,
    }
    return {name: array.detach().numpy().astype(np.float16) for name, array in arrays.items()}


def fit(learned: Sequence[Example], seed: int, run: Run) -> dict[str, Array]:
    rows = np.vstack([example.measures.rows for example in learned])
    scaling = {"centre": rows.mean(axis=0).astype(np.float16), "scale": rows.std(axis=0).clip(0.1).astype(np.float16)}
    rows = scaled(rows, scaling)
    forest = ExtraTreesClassifier(_TREES, min_samples_leaf=_LEAF, max_features=0.2, random_state=seed)
    weights = np.repeat([example.weight for example in learned], [len(example.right) for example in learned])
    trees = Trees.of(forest.fit(rows, np.concatenate([example.right for example in learned]), weights))
    return (
        scaling
        | _perceptron(learned, rows, seed, run)
        | trees._replace(threshold=trees.threshold.astype(np.float16))._asdict()
    )

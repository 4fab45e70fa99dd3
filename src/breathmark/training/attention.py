"""Training Henel et al.'s network: two embeddings, two LSTM layers, attention over time, and a softmax."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.lib.stride_tricks import sliding_window_view
from torch import nn
from tqdm import tqdm

from breathmark.errors import BreathmarkError
from breathmark.models.attention import AttentionModel
from breathmark.models.attention.recipe import Recipe
from breathmark.models.attention.vectors import clean, vectors_of
from breathmark.models.attention.windows import NOTE_TOKENS, PADDING, REST, WINDOW, Vectors, by_length, windows_of
from breathmark.models.base import Settings, with_settings
from breathmark.models.earlier import best_threshold
from breathmark.music.melody import Melody
from breathmark.networks.recurrence import Array
from breathmark.training import recipe as recipes
from breathmark.training.checkpoint import restore, save
from breathmark.training.layers import PRECISION, repeatable, stored_weights
from breathmark.training.loop import Run, learn

_STAGE = 12  # steps between the places where windows join the batch
_ROW_MULTIPLE = 8  # PyTorch compiles a kernel for each size of batch
_THRESHOLD_MELODIES = 1000
_AID_WEIGHT = 4.0
_DECAY = 0.01


class Network(nn.Module):
    def __init__(self, embedding: int, hidden: int) -> None:
        super().__init__()
        self.notes, self.bars = nn.Embedding(NOTE_TOKENS, embedding), nn.Embedding(2, embedding)
        self.lstm = nn.LSTM(2 * embedding, hidden, num_layers=2)
        self.attention, self.head = nn.Linear(hidden, 1), nn.Linear(hidden, 2)
        self._initialise_like_keras()

    def _initialise_like_keras(self) -> None:
        for name, parameter in self.named_parameters():
            if name.startswith(("notes", "bars")):
                nn.init.uniform_(parameter, -0.05, 0.05)
            elif "weight_hh" in name:
                nn.init.orthogonal_(parameter)
            elif "weight" in name:
                nn.init.xavier_uniform_(parameter)
            else:
                nn.init.zeros_(parameter)
            if "bias_ih" in name:
                nn.init.ones_(parameter.chunk(4)[1])  # the forget gate
            elif "bias_hh" in name:
                parameter.requires_grad = False  # Keras has one bias for each gate, not two

    def readings(self, windows: Array, precision: torch.dtype, *aids: torch.Tensor) -> torch.Tensor:
        """At each step of each window: its attention, its two logits, and its product with any further weights.

        The same as running each window whole, but start tokens are run once.
        """
        order, begun = by_length(windows)
        codes = torch.from_numpy(np.vstack([windows[order], np.full((_ROW_MULTIPLE, WINDOW), PADDING)]).T)

        def widened(values: torch.Tensor, rows: int) -> torch.Tensor:
            return values.index_select(1, torch.arange(rows).clamp(max=values.shape[1] - 1))

        # The head is linear, so each step's logits can be weighted in the place of its whole state.
        readout = torch.cat([self.attention.weight, self.head.weight, *aids]).T
        state, stages = None, []
        with torch.autocast("cpu", precision, enabled=precision != torch.float32):
            for start in range(0, WINDOW, _STAGE):
                rows = (int(begun[start + _STAGE - 1]) // _ROW_MULTIPLE + 1) * _ROW_MULTIPLE
                now = codes[start : start + _STAGE, :rows]
                embedded = torch.cat([self.notes(now // 2), self.bars(now % 2)], dim=2)
                state = state and (widened(state[0], rows), widened(state[1], rows))
                outputs, state = self.lstm(embedded, state)
                stages.append(widened((outputs @ readout).float(), len(windows)))
        return torch.cat(stages)[:, np.argsort(order)]

    def logits(self, readings: torch.Tensor) -> torch.Tensor:
        attention = torch.softmax(torch.tanh(readings[..., :1] + self.attention.bias), dim=0)
        return (attention * readings[..., 1:3]).sum(dim=0) + self.head.bias

    def forward(self, windows: Array, precision: torch.dtype = torch.float32) -> torch.Tensor:
        """Two logits for each window."""
        return self.logits(self.readings(windows, precision))


def _bar(steps: int, done: int, progress: bool) -> "tqdm[Any]":
    return tqdm(total=steps, initial=done, desc="training", disable=None if progress else True)


@repeatable()
def train_weights(
    pieces: Sequence[Vectors], recipe: Recipe, seed: int, *, progress: bool = False, checkpoint: Path | None = None
) -> dict[str, Array]:
    """Fit the network. A ``checkpoint`` is written after each epoch, and a run of more epochs goes on from it."""
    windows = windows_of(pieces)
    ends = np.concatenate([piece.phrases for piece in pieces]).astype(np.int64)
    run = repr((replace(recipe, epochs=1), seed)).encode()
    identity = sha256(run + windows.tobytes() + ends.tobytes()).hexdigest()
    torch.manual_seed(seed)
    network = Network(recipe.embedding, recipe.hidden)
    optimiser = torch.optim.RMSprop(network.parameters(), recipe.learning_rate, alpha=0.9, eps=1e-7, foreach=True)
    done = restore(checkpoint, identity, network, [optimiser]) if checkpoint else 0
    if done > recipe.epochs:
        return train_weights(pieces, recipe, seed, progress=progress)
    cuts = range(recipe.batch, len(ends), recipe.batch)
    steps = len(cuts) + 1
    with _bar(steps * recipe.epochs, steps * done, progress) as bar:
        for epoch in range(done, recipe.epochs):
            for rows in np.split(np.random.default_rng([seed, epoch]).permutation(len(ends)), cuts):
                # Over a softmax of two, binary cross-entropy is this one.
                loss = nn.functional.cross_entropy(network(windows[rows], PRECISION), torch.from_numpy(ends[rows]))
                loss.backward()  # type: ignore[no-untyped-call]
                optimiser.step()
                optimiser.zero_grad()
                bar.update()
            if checkpoint:
                save(checkpoint, identity, epoch + 1, network, [optimiser])
    return stored_weights(network)


def _answers(pieces: Sequence[Vectors]) -> Array:
    """For each step of each window, whether the next token ends a phrase; -1 where that is never asked."""
    rows = []
    for piece in pieces:
        asked = np.flatnonzero(np.array(piece.notes) != REST)[:-1]
        answers = np.full(WINDOW - 1 + len(piece.notes), -1, np.int8)
        answers[WINDOW - 1 + asked] = np.array(piece.phrases)[asked]
        rows.append(sliding_window_view(answers, WINDOW))
    return np.concatenate(rows)


def aided_weights(pieces: Sequence[Vectors], recipe: Recipe, seed: int, *, progress: bool = False) -> dict[str, Array]:
    """Fit the same network in far less time, with a better optimiser and an aid that is not kept.

    The aid asks at every step whether the next token ends a phrase, so that a window teaches 36 answers for one.
    """
    windows, answers = windows_of(pieces), _answers(pieces)
    asked_last = np.flatnonzero(answers[:, -1] >= 0)

    def build() -> Network:
        network = Network(recipe.embedding, recipe.hidden)
        network.aid_steps = nn.Linear(recipe.hidden, 1)
        return network

    def batches(_: int, random: np.random.Generator) -> list[Array]:
        return np.split(random.permutation(asked_last), range(recipe.batch, len(asked_last), recipe.batch))

    def loss(network: Any, rows: Array, *_: object) -> torch.Tensor:
        readings = network.readings(windows[rows], PRECISION, network.aid_steps.weight)
        truth = torch.from_numpy(answers[rows].T)
        own = nn.functional.cross_entropy(network.logits(readings), truth[-1].long())
        guesses = readings[..., 3][truth >= 0] + network.aid_steps.bias
        return own + _AID_WEIGHT * nn.functional.binary_cross_entropy_with_logits(guesses, truth[truth >= 0].float())

    usual = recipes.Recipe(epochs=recipe.epochs, seed=seed, learning_rate=recipe.learning_rate, weight_decay=_DECAY)
    return stored_weights(learn(build, batches, loss, usual, ("lstm",), Run(title="training" if progress else None)))


def fit(melodies: Sequence[Melody], *, seed: int, settings: Settings, progress: bool) -> AttentionModel:
    """The threshold is the one that does best on the training melodies, since few notes are ever given a half."""
    recipe = with_settings(Recipe(), settings, "training")
    pieces = [vectors_of(melody) for melody in melodies]
    if recipe.clean and not (pieces := clean(pieces, recipe.k, recipe.p).kept):
        raise BreathmarkError(f"no melody is left after cleaning with k={recipe.k:g} and p={recipe.p:g}")
    header = {"threshold": 0.5, "recipe": asdict(recipe), "seed": seed, "melodies": len(pieces)}
    weights_of = aided_weights if recipe.aided else train_weights
    model = AttentionModel(weights_of(pieces, recipe, seed, progress=progress), header)
    sample = melodies[:: len(melodies) // _THRESHOLD_MELODIES + 1]
    probability = np.concatenate([scores.probability[:-1] for scores in model.score(sample)])
    truth = np.concatenate([np.isin(np.arange(len(melody) - 1), melody.phrase_ends or ()) for melody in sample])
    model.threshold = best_threshold(probability, truth)
    return model

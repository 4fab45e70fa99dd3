"""Fitting the network of `breathmark.descriptors.gaps`."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from breathmark.descriptors.gaps import AFTER, BEFORE, LANGUAGES, Gap, cues_of, rows_of, shares_of, windows
from breathmark.music.arrays import Runs
from breathmark.networks.recurrence import Array
from breathmark.training.gaps.texts import SONGS, Text, parsed_texts, sung_texts
from breathmark.training.gaps.verse import versified
from breathmark.training.layers import dropped, stored_weights
from breathmark.training.loop import Run, learn
from breathmark.training.recipe import Recipe

PURPOSE = "This model tells how closely the words of a text are joined."
CORPORA = "syntax", *SONGS
# On `dev`, half again as much of these and of the steps finds the words that lean at most 0.007 better.
RECIPE = Recipe(epochs=30, learning_rate=0.005, dropout=0.15, width=16, hidden=128)
_BATCHES, _TEXTS = 300, 24  # in an epoch, and in a batch
_VARIANTS = 3  # of each parsed text
_SUNG_SHARE = 0.25  # of the texts in a batch
_FEWEST = 5  # texts with a cue, for it to be learned
_UNKNOWN, _UNPUNCTUATED = 0.1, 0.1  # how often a word and a text's marks are hidden
_SLOTS = 2**18  # for the hashes of words, of which a language fills about one in twenty
_LIKE_A_LANGUAGE = 0.5  # the share of a song's words that the parsed texts of its language have


class _Rows(NamedTuple):
    """A row for each word."""

    cues: Array
    marks: Array
    allowed: Array  # for each `Gap`


class _Network(nn.Module):
    def __init__(self, cues: int) -> None:
        super().__init__()
        self.spelling = nn.EmbeddingBag(cues, RECIPE.width, mode="sum", padding_idx=0)
        self.spelling.weight.data *= 0.1
        self.first = nn.Linear((BEFORE + AFTER) * (RECIPE.width + 1) + RECIPE.width, RECIPE.hidden)
        self.second = nn.Linear(RECIPE.hidden, RECIPE.hidden)
        self.output = nn.Linear(RECIPE.hidden, len(Gap))

    def forward(self, cues: Array, marks: Array, texts: Runs) -> Tensor:
        words = dropped(self.spelling(torch.from_numpy(cues)).relu(), RECIPE.dropout)
        around, punctuation = windows(texts, np.arange(texts.count), marks)
        near = nn.functional.embedding(torch.from_numpy(around), nn.functional.pad(words, (0, 0, 0, 1))).flatten(1)
        owner = torch.from_numpy(texts.melody)
        whole = (
            torch.zeros(len(texts.lengths), RECIPE.width).index_add(0, owner, words)
            / torch.tensor(texts.lengths)[:, None]
        )
        hidden = self.first(torch.cat([near, whole[owner], torch.from_numpy(punctuation)], dim=1)).relu()
        scores: Tensor = self.output(dropped(hidden + self.second(hidden).relu(), RECIPE.dropout))
        return scores


def examples(corpora: Path) -> Iterator[Text]:
    yield from parsed_texts(corpora, "train")
    yield from sung_texts(corpora, "train")


def _cues(text: Text) -> Array:
    return np.array(list(map(cues_of, text.words)), np.uint32)


def _keys(texts: Sequence[Text]) -> Array:
    """The cues that are learned."""
    cues, counts = np.unique(np.concatenate([np.unique(_cues(text)[:, :-1]) for text in texts]), return_counts=True)
    return np.append(np.uint32(0), cues[(counts >= _FEWEST) & (cues > 0)])


def _languages(parsed: Sequence[Text], sung: Sequence[Text]) -> Array:
    """A song's language is the likest, and gains the words that two of its songs have."""
    counts = np.zeros((_SLOTS, len(LANGUAGES)), int)
    for text in parsed:
        counts[_cues(text)[:, 0] % _SLOTS, LANGUAGES.index(text.language or "")] = 2
    in_prose = np.packbits(counts > 1, axis=1)[:, 0]
    for words in (_cues(text)[:, 0] for text in sung):
        shares = shares_of(words, Runs(np.array([len(words)])), in_prose)[0]
        counts[words % _SLOTS, shares.argmax()] += shares.max() >= _LIKE_A_LANGUAGE
    return np.packbits(counts > 1, axis=1)[:, 0]


def _rows(text: Text, keys: Array) -> _Rows:
    cues = _cues(text)
    allowed = np.array([[kind in gap for kind in Gap] for gap in text.gaps])
    return _Rows(rows_of(cues[:, :-1], keys), cues[:, -1] > 0, allowed)


def fit(learned: Sequence[Text], seed: int, run: Run) -> dict[str, Array]:
    random, recipe = np.random.default_rng(seed), replace(RECIPE, seed=seed)
    parsed, sung = ([text for text in learned if bool(text.language) == kind] for kind in (True, False))
    variants = [versified(text, random) for _ in range(_VARIANTS) for text in parsed]
    keys, languages = _keys(learned), _languages(parsed, sung)
    pools = [[_rows(text, keys) for text in texts] for texts in (parsed + variants, sung or parsed)]

    def loss(network: _Network, _: int, __: float, random: np.random.Generator) -> Tensor:
        drawn = [pools[int(chance < _SUNG_SHARE)] for chance in random.random(_TEXTS)]
        batch = [pool[random.integers(len(pool))] for pool in drawn]
        texts = Runs(np.array([len(rows.marks) for rows in batch]))
        cues, marks, allowed = map(np.concatenate, zip(*batch))
        cues[random.random(texts.count) < _UNKNOWN, :2] = 0
        marks &= texts.spread(random.random(_TEXTS) > _UNPUNCTUATED)
        chances: Tensor = network(cues, marks, texts).log_softmax(dim=1)
        return -chances.masked_fill(~torch.from_numpy(allowed), -1e4).logsumexp(dim=1).mean()

    network = learn(lambda: _Network(len(keys)), lambda *_: range(_BATCHES), loss, recipe, ("first", "second"), run)
    spelling = network.spelling.weight.detach().numpy()
    scale = np.abs(spelling).max(axis=0) / 127
    layers = {name: array for name, array in stored_weights(network).items() if "spelling" not in name}
    rounded = {"spelling": np.rint(spelling / scale).astype(np.int8), "spelling.scale": scale}
    return {"keys": keys, "languages": languages} | rounded | layers

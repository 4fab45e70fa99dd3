"""Training the default model: seeded, and able to resume from a checkpoint after each epoch."""

import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict
from hashlib import sha256
from pathlib import Path

import numpy as np
import torch
from torch.nn import functional
from tqdm import tqdm

from breathmark.errors import BreathmarkError
from breathmark.melody import Melody
from breathmark.models import Model, Settings
from breathmark.models.default import DefaultModel
from breathmark.models.default.crf import loss_and_gradient
from breathmark.models.default.features import STYLES, note_features
from breathmark.models.default.notes import Array
from breathmark.training.augmentation import augment
from breathmark.training.checkpoint import restore, save
from breathmark.training.divisions import as_dance_tunes
from breathmark.training.network import Network, Shape, padded
from breathmark.training.recipe import Recipe, recipe_for
from breathmark.training.sampling import Excerpts, Pool

_STYLE_CHANCE = 0.25  # how often the network is told the style
_DANCE = "dance"
_AID_WEIGHT = 0.15
_GRID = (8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320, 384)
_BAR = "{l_bar}{bar}| epoch {n:.1f} of {total} [{elapsed}<{remaining}{postfix}]"


def _on_grid(size: int) -> int:
    return next((step for step in _GRID if step >= size), size)


def shape_of(weights: Mapping[str, Array]) -> Shape:
    layers = sum(name.endswith(".merge.weight") for name in weights)
    width, both_ways = weights["recurrences.0.merge.weight"].shape
    return Shape(width, both_ways // 2, layers, len(weights["exchanges.0.message.weight"]))


def _optimisers(network: Network, recipe: Recipe) -> list[torch.optim.Optimizer]:
    """Muon for the inner matrices, which it fits in far fewer steps than AdamW."""
    matrices: list[torch.Tensor] = []
    others: list[torch.Tensor] = []
    for name, parameter in network.named_parameters():
        inner = "weight" in name and name.startswith(("recurrences", "exchanges"))
        (matrices if inner else others).append(parameter)
    rate, decay = recipe.learning_rate, recipe.weight_decay
    return [
        torch.optim.Muon(matrices, rate, decay, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(others, rate, betas=(0.9, 0.98), weight_decay=decay, fused=True),
    ]


class _Trainer:
    def __init__(self, pool: Pool, recipe: Recipe, start: DefaultModel | None, dance_style: int) -> None:
        self.pool, self.recipe, self.dance_style = pool, recipe, dance_style
        self.aided = start is None
        sample = note_features(pool.notes.take(np.arange(1), np.array([1])), np.zeros(1, int))
        shape = shape_of(start.weights) if start else Shape(recipe.width, recipe.hidden, recipe.layers, recipe.message)
        self.network = Network(shape, sample.vocabulary, len(sample.partners), recipe.dropout)
        if start:
            weights = {name: torch.from_numpy(array.astype(np.float32)) for name, array in start.weights.items()}
            self.network.load_state_dict(weights, strict=False)
        self.optimisers = _optimisers(self.network, recipe)
        fast = torch.cpu._is_avx512_bf16_supported()
        self.precision = torch.bfloat16 if fast else torch.float32

    def step(self, excerpts: Excerpts, done: float, random: np.random.Generator) -> float:
        """Learn from one batch when ``done`` of all training is over. Returns the loss for each note."""
        phrased, styles = self.pool.notes_of(excerpts), self.pool.styles[excerpts.melodies]
        if random.random() < self.recipe.dance_share and (dances := as_dance_tunes(*phrased, random)):
            phrased, styles = dances, np.full(len(dances[0].lengths), self.dance_style)
        notes, ends = augment(*phrased, random)
        told = random.random(len(styles)) < _STYLE_CHANCE
        features = note_features(notes, styles * told)
        batch = padded(notes, features, _on_grid(notes.lengths.max()), -(-len(styles) // 4) * 4)
        outputs = self.network(batch, self.precision)
        loss, gradient = loss_and_gradient(outputs.crf.detach().numpy(), notes, features, ends)
        objective = (outputs.crf * torch.from_numpy(gradient.astype(np.float32))).sum()
        if self.aided:
            truth = torch.from_numpy(ends).float()[:, None].expand_as(outputs.early)
            aid = functional.binary_cross_entropy_with_logits(outputs.early, truth, reduction="sum")
            aid += functional.cross_entropy(outputs.style[: len(styles)], torch.from_numpy(styles), reduction="sum")
            objective += _AID_WEIGHT * aid
        (objective / self.recipe.notes_per_batch).backward()
        torch.nn.utils.clip_grad_norm_(self.network.parameters(), 0.5, foreach=True)
        for optimiser in self.optimisers:
            optimiser.param_groups[0]["lr"] = self.recipe.learning_rate * min(0.02 + done / 0.02, 1.01 - done)
            optimiser.step()
            optimiser.zero_grad()
        return loss / len(ends)

    def weights(self) -> dict[str, Array]:
        state = self.network.state_dict()
        return {name: value.numpy().astype(np.float16) for name, value in state.items() if "aid_" not in name}


def train_default(
    melodies: Sequence[Melody],
    styles: Sequence[str | None],
    recipe: Recipe,
    *,
    start: DefaultModel | None = None,
    checkpoint: Path | None = None,
    progress: bool = False,
    after_epoch: Callable[[int, DefaultModel], None] | None = None,
) -> DefaultModel:
    """Fit a model to labelled melodies, afresh or from ``start``. It is not yet calibrated."""
    own_styles = sorted({*filter(None, styles), *([_DANCE] if recipe.dance_share else [])})
    names = list(dict.fromkeys([*(start.styles if start else ()), *own_styles]))[: STYLES - 1]
    numbers = {name: number for number, name in enumerate(names, 1)}
    pool = Pool(melodies, [numbers.get(style or "", 0) for style in styles])
    header = {"styles": names, "threshold": 0.45, "calibration": [1, 0], "recipe": asdict(recipe)}
    header["melodies"] = len(melodies)
    identity = sha256(repr(header).encode() + (start.to_bytes() if start else b""))
    for array in (pool.ends, pool.styles, pool.notes.pitch, pool.notes.gap):
        identity.update(array.tobytes())

    with torch.random.fork_rng():
        torch.manual_seed(recipe.seed)
        trainer = _Trainer(pool, recipe, start, numbers.get(_DANCE, 0))
        state = trainer.network, trainer.optimisers
        first = restore(checkpoint, identity.hexdigest(), *state) if checkpoint else 0
        bar = tqdm(total=recipe.epochs, initial=first, desc="training", disable=not progress, bar_format=_BAR)
        bar.mininterval = 0.2 if sys.stderr.isatty() else 30
        with bar:
            for epoch in range(first, recipe.epochs):
                # Seeding each epoch makes a resumed run the same as an unbroken one.
                random = np.random.default_rng([recipe.seed, epoch])
                torch.manual_seed(int(random.integers(2**31)))
                batches = pool.epoch(recipe.notes_per_batch, random)
                for index, excerpts in enumerate(batches):
                    loss = trainer.step(excerpts, (epoch + index / len(batches)) / recipe.epochs, random)
                    bar.set_postfix_str(f"loss {loss:.3f}", refresh=False)
                    bar.update(epoch + (index + 1) / len(batches) - bar.n)
                if checkpoint:
                    save(checkpoint, identity.hexdigest(), epoch + 1, *state)
                if after_epoch:
                    after_epoch(epoch + 1, DefaultModel(trainer.weights(), header))
    return DefaultModel(trainer.weights(), header)


def fit(
    melodies: Sequence[Melody],
    *,
    seed: int,
    settings: Settings,
    progress: bool,
    styles: Sequence[str | None],
    start: Model | None,
    checkpoint: Path | None,
) -> DefaultModel:
    if not isinstance(start, DefaultModel | None):
        raise BreathmarkError(f"only a default model can be adapted, and {start.name} is of another kind")
    recipe = recipe_for(sum(map(len, melodies)), seed, settings, adapting=start is not None)
    threads = torch.get_num_threads()
    # The matrices are too small to share out, and one thread gives the same weights on any number of cores.
    torch.set_num_threads(1)
    try:
        return train_default(melodies, styles, recipe, start=start, checkpoint=checkpoint, progress=progress)
    finally:
        torch.set_num_threads(threads)

"""Training the default model: a few teachers, then one student that learns their average.

Editors disagree about phrases, and a network that trains long on their labels learns the disagreements by heart.
The teachers stop early, and their mean is a steadier target than the labels alone.
"""

import sys
import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np
import torch
from tqdm import tqdm

from breathmark.errors import BreathmarkError
from breathmark.models import Model, Settings
from breathmark.models.default import DefaultModel
from breathmark.models.default.features import STYLES
from breathmark.music.melody import Melody
from breathmark.training.checkpoint import restore, save
from breathmark.training.layers import repeatable, stored_weights
from breathmark.training.recipe import Recipe, recipe_for
from breathmark.training.sampling import ANY_LEVEL, Pool
from breathmark.training.trainer import DANCE, Trainer, sample_features

_THRESHOLD = 0.4  # F1 is best a little under half of itself
_SIEVE = 0.01
_REACH = 16
_SAVING_SECONDS = 10
_BAR = "{l_bar}{bar}| epoch {n:.1f} of {total} [{elapsed}<{remaining}{postfix}]"


@dataclass
class _Run:
    pool: Pool
    header: dict[str, Any]
    identity: str  # of the data and the recipe
    checkpoint: Path | None
    bar: "tqdm[Any]"

    def stage(
        self, number: int, recipe: Recipe, start: DefaultModel | None, teachers: Sequence[DefaultModel]
    ) -> DefaultModel:
        """Train one network, from its checkpoint if it has one."""
        torch.manual_seed(int(np.random.default_rng([recipe.seed, number]).integers(2**31)))
        trainer = Trainer(self.pool, recipe, self.header, start, teachers)
        state = trainer.network, trainer.descent.optimisers
        path = self.checkpoint and self.checkpoint.with_name(f"{self.checkpoint.name}{number or ''}")
        first = restore(path, self.identity, *state) if path else 0
        before, saved_at = round(self.bar.n), time.monotonic()
        self.bar.update(first)
        for epoch in range(first, recipe.epochs):
            # Seeding each epoch makes a resumed run the same as an unbroken one.
            random = np.random.default_rng([recipe.seed, number, epoch])
            torch.manual_seed(int(random.integers(2**31)))
            batches = self.pool.epoch(recipe.notes_per_batch, random)
            for index, excerpts in enumerate(batches):
                loss = trainer.step(excerpts, (epoch + index / len(batches)) / recipe.epochs, random)
                self.bar.set_postfix_str(f"loss {loss:.3f}", refresh=False)
                self.bar.update(before + epoch + (index + 1) / len(batches) - self.bar.n)
            # Short epochs would spend more time saving than a crash could lose.
            if path and (epoch + 1 == recipe.epochs or time.monotonic() - saved_at >= _SAVING_SECONDS):
                saved_at = time.monotonic()
                save(path, self.identity, epoch + 1, *state)
        return DefaultModel(stored_weights(trainer.network), self.header)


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
    """Fit a model afresh or from ``start``; it is not yet calibrated. Teachers' checkpoints have a number added."""
    if not isinstance(start, DefaultModel | None):
        raise BreathmarkError(f"only a default model can be adapted, and {start.name} is of another kind")
    recipe = recipe_for(sum(map(len, melodies)), seed, settings, adapting=start is not None)
    own_styles = sorted({*filter(None, styles), *([DANCE] if recipe.dance_share else [])} - {ANY_LEVEL})
    names = list(dict.fromkeys([*(start.styles if start else ()), *own_styles]))[: STYLES - 1]
    pool = Pool(melodies, styles, names)
    header = {"styles": names, "threshold": _THRESHOLD, "calibration": [1, 0], "recipe": asdict(recipe)}
    view = {"features": list(sample_features(pool).fields), "sieve": [recipe.sieve_after, _SIEVE], "reach": _REACH}
    header |= {name: start.header[name] for name in view} if start and not recipe.renew else view
    header["melodies"] = len(melodies)
    identity = sha256(repr(header).encode() + (start.to_bytes() if start else b""))
    for array in (pool.ends, pool.styles, pool.notes.pitch, pool.notes.gap):
        identity.update(array.tobytes())

    shorter = replace(recipe, epochs=max(recipe.epochs * 3 // 5, 1))
    epochs = recipe.teachers * shorter.epochs + recipe.epochs
    pause = 0.2 if sys.stderr.isatty() else 30
    bar = tqdm(total=epochs, desc="training", disable=not progress, bar_format=_BAR, mininterval=pause, maxinterval=60)
    with bar, repeatable():
        run = _Run(pool, header, identity.hexdigest(), checkpoint, bar)
        teachers = [run.stage(number, shorter, start, ()) for number in range(1, recipe.teachers + 1)]
        if start and recipe.renew:
            teachers.insert(0, start)
        return run.stage(0, recipe, teachers[0] if teachers else start, teachers)

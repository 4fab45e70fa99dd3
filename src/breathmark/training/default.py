"""Training the default model: a few teachers, then one student that learns their average.

Editors disagree about phrases, and a network that trains long on their labels learns the disagreements by heart.
The teachers stop early, and their mean is a steadier target than the labels alone.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, replace
from hashlib import sha256
from pathlib import Path

from breathmark.errors import BreathmarkError
from breathmark.models import Model, Settings
from breathmark.models.default import DefaultModel
from breathmark.models.default.features import STYLES
from breathmark.music.melody import Melody
from breathmark.training.layers import stored_weights
from breathmark.training.loop import Run, learn
from breathmark.training.recipe import Recipe, recipe_for
from breathmark.training.sampling import ANY_LEVEL, Pool
from breathmark.training.trainer import Trainer, sample_features

_THRESHOLD = 0.4  # where there is no `dev` to choose by; F1 is best a little under half of itself
_SIEVE = 0.01
_REACH = 16
_SEEDS_APART = 1000  # from one teacher to the next


class Lessons:
    """Melodies from which teachers and students learn, afresh or from the model ``start``.

    ``emphasis`` says how many times as often to draw some styles. Only if it names `DANCE` is that style learned.
    A student learns the boundaries of ``disputed`` styles from its teachers alone, and only the levels from the labels.
    """

    def __init__(
        self,
        melodies: Sequence[Melody],
        styles: Sequence[str | None],
        recipe: Recipe,
        start: DefaultModel | None = None,
        emphasis: Mapping[str, float] | None = None,
        disputed: Collection[str] = (),
    ) -> None:
        own_styles = sorted({*filter(None, styles), *(emphasis or ())} - {ANY_LEVEL})
        names = list(dict.fromkeys([*(start.styles if start else ()), *own_styles]))[: STYLES - 1]
        self.pool, self.start = Pool(melodies, styles, names, emphasis or {}, disputed), start
        view = {
            "features": list(sample_features(self.pool).fields),
            "sieve": [recipe.sieve_after, _SIEVE],
            "reach": _REACH,
        }
        self.header = {"styles": names, "threshold": _THRESHOLD, "calibration": [1, 0], "recipe": asdict(recipe)}
        self.header |= {name: start.header[name] for name in view} if start else view
        self.header["melodies"] = len(melodies)

    def learned(self, recipe: Recipe, run: Run, teachers: Sequence[DefaultModel] = ()) -> DefaultModel:
        """A student starts from its first teacher. The model is not yet calibrated."""
        pool, start = self.pool, teachers[0] if teachers else self.start
        identity = sha256(repr(self.header).encode() + (start.to_bytes() if start else b""))
        for array in (pool.ends, pool.styles, pool.notes.pitch, pool.notes.gap, pool.repeats):
            identity.update(array.tobytes())
        trainer = Trainer(pool, recipe, self.header, start, teachers)
        network = learn(
            trainer.network,
            lambda _, random: pool.epoch(recipe.notes_per_batch, random),
            trainer.loss,
            recipe,
            ("recurrences", "exchanges"),
            run._replace(identity=identity.hexdigest()),
        )
        return DefaultModel(stored_weights(network), self.header)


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
    """Fit a model afresh or from ``start``. Teachers' checkpoints have a number added."""
    if not isinstance(start, DefaultModel | None):
        raise BreathmarkError(f"only a default model can be adapted, and {start.name} is of another kind")
    recipe = recipe_for(sum(map(len, melodies)), seed, settings, adapting=start is not None)
    lessons, teachers = Lessons(melodies, styles, recipe, start), []
    for number in range(1, recipe.teachers + 1):
        shorter = replace(recipe, epochs=max(recipe.epochs * 3 // 5, 1), seed=recipe.seed + _SEEDS_APART * number)
        path = checkpoint and checkpoint.with_name(f"{checkpoint.name}{number}")
        teachers.append(lessons.learned(shorter, Run(path, title=f"training teacher {number}" if progress else None)))
    return lessons.learned(recipe, Run(checkpoint, title="training" if progress else None), teachers)

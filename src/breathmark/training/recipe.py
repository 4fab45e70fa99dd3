"""The settings with which a network is trained. The usual values are the default model's."""

from dataclasses import dataclass, replace

from breathmark.errors import BreathmarkError
from breathmark.models import Settings
from breathmark.models.base import with_settings

_FEWEST_STEPS = 1500
_ADAPTING_STEPS = 80


@dataclass(frozen=True)
class Recipe:
    epochs: int = 10  # of the student; each teacher has three fifths as many
    teachers: int = 3
    teachers_share: float = 0.7  # of a student's target; the labels are the rest
    seed: int = 0
    learning_rate: float = 0.004
    weight_decay: float = 0.05
    dropout: float = 0.1
    notes_per_batch: int = 4000
    width: int = 48
    first_hidden: int = 32  # of the layer that reads every note
    hidden: int = 48
    layers: int = 3
    sieve_after: int = 2  # layers
    message: int = 8


def recipe_for(notes: int, seed: int, settings: Settings, *, adapting: bool) -> Recipe:
    """The defaults for a corpus of so many notes, with the user's settings on top."""
    recipe = Recipe(seed=seed, notes_per_batch=min(max(notes // 50, 400), Recipe.notes_per_batch))
    steps = notes // recipe.notes_per_batch + 1
    recipe = replace(recipe, epochs=min(max(_FEWEST_STEPS // steps, Recipe.epochs), 30))
    if adapting:
        epochs = max(_ADAPTING_STEPS // steps, 2)
        recipe = replace(recipe, epochs=epochs, teachers=0, learning_rate=0.0007, weight_decay=0.0)
    recipe = with_settings(recipe, settings, "training")
    sizes = recipe.epochs, recipe.notes_per_batch, recipe.width, recipe.first_hidden, recipe.hidden, recipe.message
    rates = recipe.learning_rate, recipe.weight_decay, recipe.dropout
    counted = min(sizes) >= 1 and min(recipe.seed, recipe.teachers) >= 0
    shaped = recipe.layers >= 2 and 1 <= recipe.sieve_after <= recipe.layers and recipe.width % 8 == 0
    if not (counted and shaped and all(0 <= rate < 1 for rate in rates) and 0 <= recipe.teachers_share <= 1):
        raise BreathmarkError("training needs positive sizes, 2 or more layers, a width in eights, and rates below 1")
    return recipe

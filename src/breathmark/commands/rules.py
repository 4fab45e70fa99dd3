import os
from typing import Unpack

from breathmark.analysis.batch import Batch, BatchOptions, Inputs
from breathmark.errors import BreathmarkError, opening
from breathmark.evaluation.corpus import load_labelled
from breathmark.models import MODELS, ModelSpec, load_model
from breathmark.models.ripper import RuleModel
from breathmark.models.ripper.reading import MOST_BYTES, read_rules
from breathmark.models.ripper.rules import RuleSet
from breathmark.models.tabular import Reading


def _open(model: ModelSpec) -> RuleSet:
    """Text is read here, since `load_model` refuses rules about the true phrases, which can still be shown."""
    model = os.path.expanduser(model) if isinstance(model, str | os.PathLike) else model
    if isinstance(model, str) and model not in MODELS and os.path.isfile(model):
        with opening(model), open(model, "rb") as file:
            if not (data := file.read(MOST_BYTES + 1)).startswith(b"PK"):
                return read_rules(data)
    loaded = load_model(model)
    if not isinstance(loaded, RuleModel):
        raise BreathmarkError(f"model {loaded.name} has no rules: only ripper, and files trained from it, have")
    return loaded.rules


def rules(
    model: ModelSpec = "ripper",
    inputs: Inputs = None,
    *,
    language: str | None = None,
    splits: str | os.PathLike[str] | None = None,
    split: str | None = None,
    trust_model_phrases: bool = False,
    **options: Unpack[BatchOptions],
) -> RuleSet:
    """A rule set, which prints in the paper's form and in plain English, as a file that can be edited and run.

    Each rule's coverage is of its training notes, or of the labelled ``inputs`` if any are given.
    """
    found, reading = _open(model), Reading(language or "")
    batch = Batch(inputs, **options)
    if not batch.inputs:
        return found
    items = batch.collect(load_labelled(batch, splits, [split] if split else (), trust_models=trust_model_phrases))
    values, labels = reading.examples([item.melody for item in items], found.features)
    return found.counted_on(values, found.features, labels)

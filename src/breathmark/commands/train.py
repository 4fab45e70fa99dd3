import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Unpack

from breathmark.analysis.batch import Batch, BatchOptions, Inputs
from breathmark.display import counted
from breathmark.errors import BreathmarkError
from breathmark.evaluation.corpus import Labelled, load_labelled
from breathmark.evaluation.trial import Accuracy, run_trial, score_of
from breathmark.models import Model, ModelSpec, Settings, load_model
from breathmark.models.default import DefaultModel
from breathmark.output import Output
from breathmark.phrases.segmenter import Segmenter
from breathmark.training.calibration import calibrate
from breathmark.training.files import MODEL, RULES, read_card, remove_checkpoints, with_card
from breathmark.training.fitting import check_trainable, fit, sampled, usable


@dataclass(repr=False)
class Training:
    model: Model
    melodies: int
    output: Path | None
    before: Accuracy | None  # of the model that it started from, on the same held-out melodies
    after: Accuracy | None
    problems: list[BreathmarkError]

    def __repr__(self) -> str:
        lines = [f"Trained model {self.model.name} on {counted(self.melodies, 'melody', 'melodies')}."]
        if self.after:
            scores = {"before": self.before, "after": self.after} if self.before else {"": self.after}
            figures = (f"{s.f1:.3f} ({s.f1_low:.3f}-{s.f1_high:.3f}) {when}".strip() for when, s in scores.items() if s)
            lines.append(f"Held-out F1 on {counted(self.after.melodies, 'melody', 'melodies')}: {', '.join(figures)}.")
        if self.output:
            lines.append(f"Use it with --model {self.output}")
        return "\n".join(lines)


def _score(model: Model, items: Sequence[Labelled]) -> Accuracy:
    return score_of(model.name, "all", run_trial(Segmenter(model=model), items))


def train(
    inputs: Inputs,
    output: str | os.PathLike[str] | None = None,
    *,
    model: str = "default",
    start_from: ModelSpec | None = None,
    settings: Settings | None = None,
    splits: str | os.PathLike[str] | None = None,
    sample: int | None = None,
    seed: int = 0,
    trust_model_phrases: bool = False,
    card: str | os.PathLike[str] | None = None,
    force: bool = False,
    **options: Unpack[BatchOptions],
) -> Training:
    """Fit a model to labelled melodies, or adapt the default one to them, and write it to ``output``.

    With ``splits``, it learns from ``train`` and is calibrated and scored on ``dev``. An interrupted run of the
    default model resumes from a checkpoint beside the output. ``card`` is a text file about the
    melodies and their terms, which is stored in the model's file.
    """
    check_trainable(model)
    if sample is not None and sample < 1:
        raise BreathmarkError("the sample must be 1 melody or more")
    about = None if card is None else read_card(card)
    start = None if start_from is None else load_model(start_from)
    batch = Batch(inputs, **options)
    kind, protected = RULES if model == "ripper" else MODEL, [*batch.files, *filter(None, [splits, card])]
    target = None if output is None else Output(output, kind, force=force, inputs=protected)
    wanted = ("train", "dev") if splits else ()
    items = batch.collect(load_labelled(batch, splits, wanted, trust_models=trust_model_phrases))
    held_out = [item for item in items if item.row.split == "dev"]
    learned = sampled(usable([item for item in items if item.row.split != "dev"]), sample, seed)

    checkpoint = Path(f"{target.path}.checkpoint") if target else None
    progress = options.get("progress", False)
    fitted = fit(model, learned, seed=seed, settings=settings, progress=progress, start=start, checkpoint=checkpoint)
    if held_out and isinstance(fitted, DefaultModel):
        fitted = calibrate(fitted, held_out)
    if target and checkpoint:
        target.write(with_card(fitted.to_bytes(), len(learned), about) if about else fitted.to_bytes())
        remove_checkpoints(checkpoint)

    after = _score(fitted, held_out) if held_out else None
    before = _score(start, held_out) if start and held_out else None
    return Training(fitted, len(learned), target.path if target else None, before, after, batch.problems)

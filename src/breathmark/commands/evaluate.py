import os
from collections.abc import Collection, Iterable, Sequence
from functools import partial
from typing import Any, Unpack

from breathmark.analysis.batch import Batch, BatchOptions, Inputs
from breathmark.commands.options import advised, read_examples
from breathmark.errors import BreathmarkError
from breathmark.evaluation.cadences import CadenceEvaluation, score_cadences
from breathmark.evaluation.corpus import Labelled, group_of, load_labelled
from breathmark.evaluation.exchanged import score_exchanged
from breathmark.evaluation.folds import assign_folds, cross_validated
from breathmark.evaluation.forms import FormEvaluation, score_forms
from breathmark.evaluation.trial import Evaluation, Outcome, run_trial, scores_by_style
from breathmark.exchange import is_exchanged
from breathmark.models import Model, ModelSpec, Settings, load_model
from breathmark.models.conditions import hiding
from breathmark.music.melody import Melody
from breathmark.phrases.segmenter import Segmenter
from breathmark.training.fitting import fit

OWN_STYLE = "own"


def _tried(
    model: Model,
    items: Sequence[Labelled],
    style: str | None,
    examples: Sequence[Melody],
    choices: Any,
    tolerance: float | None,
) -> list[Outcome]:
    if style != OWN_STYLE:
        return run_trial(Segmenter(**advised({"model": model, "style": style, **choices}, examples)), items, tolerance)
    outcomes = []
    for own in sorted({item.row.style for item in items}):
        known = own if own in getattr(model, "styles", ()) else None
        outcomes += _tried(
            model, [item for item in items if item.row.style == own], known, examples, choices, tolerance
        )
    return outcomes


def evaluate(
    inputs: Inputs,
    *,
    model: ModelSpec | Sequence[ModelSpec] = "default",
    settings: Settings | None = None,
    style: str | None = None,
    phrase_length: str | float | None = None,
    tolerance: float | None = None,
    examples: Inputs = None,
    splits: str | os.PathLike[str] | None = None,
    split: str | None = None,
    hide: Collection[str] = (),
    folds: int | None = None,
    train_on: Inputs = None,
    seed: int = 0,
    trust_model_phrases: bool = False,
    cadences: str | os.PathLike[str] | None = None,
    form: str | os.PathLike[str] | None = None,
    **options: Unpack[BatchOptions],
) -> Evaluation | CadenceEvaluation | FormEvaluation:
    """Precision, recall and F1 of one or more models on labelled melodies, by style, with bootstrap intervals.

    With ``folds``, each model is trained afresh in grouped cross-validation; with ``train_on``, on those inputs,
    less any group that is scored. ``settings`` then go to training. ``style="own"`` tells each melody's style.
    Of the ``examples``, those that are scored are left out.
    With a ``tolerance``, a boundary may be off by so many seconds.
    With ``cadences``, analysts' labels, the cadences and keys of whole scores are scored instead;
    with ``form``, their outlines.
    """
    if cadences is not None and form is not None:
        raise BreathmarkError("give either --cadences or --form")
    if (labels := form if cadences is None else cadences) is not None:
        flag, score = ("--form", score_forms) if cadences is None else ("--cadences", score_cadences)
        if model != "default" or any(
            [settings, style, phrase_length, tolerance, examples, splits, hide, folds, train_on]
        ):
            raise BreathmarkError(f"{flag} goes with --split and --seed, and not with the options for phrases")
        if is_exchanged(os.path.expanduser(labels)):
            if split:
                raise BreathmarkError("files of other tools name no split, so give only the scores to be used")
            batch = Batch(inputs, **options | {"corrections": labels})
            return score_exchanged(batch, "form" if cadences is None else "cadence", trust_model_phrases, seed)
        return score(Batch(inputs, **options), labels, split, seed)
    if tolerance is not None and not 0 <= tolerance < 3600:
        raise BreathmarkError("the tolerance must be a number of seconds, such as 0.5")
    specs = [model] if isinstance(model, str | os.PathLike | Model) else list(model)
    trains = folds is not None or train_on is not None
    if folds is not None and train_on is not None:
        raise BreathmarkError("give either --folds or --train-on")
    if trains and not all(isinstance(spec, str) for spec in specs):
        raise BreathmarkError("to train models, give their names")
    specs = specs if trains else [load_model(spec, settings) for spec in specs]
    hidden = [name for name in hide.split(",") if name] if isinstance(hide, str) else hide
    choices = {"phrase_length": phrase_length, "tempo": options.get("tempo")}

    def load(batch: Batch, wanted: Collection[str]) -> list[Labelled]:
        items = load_labelled(batch, splits, wanted, trust_models=trust_model_phrases)
        return [Labelled(hiding(melody, hidden), row) for melody, row in items]

    batch = Batch(inputs, **options)
    items = load(batch, [split] if split else ())
    scored = {(melody.id, melody.pitch) for melody, _ in items}
    guides = [] if examples is None else [m for m in read_examples(batch, examples) if (m.id, m.pitch) not in scored]
    if examples is not None and not guides:
        raise BreathmarkError("every example is among the melodies that are scored")
    elsewhere: list[Labelled] = []
    if train_on is not None:
        other, scored_groups = Batch(train_on, **options), set(map(group_of, items))
        elsewhere = [item for item in load(other, ["train"] if split else ()) if group_of(item) not in scored_groups]
        if not elsewhere:
            raise BreathmarkError("every training melody shares its group with one that is scored")
        batch.problems += other.problems

    def rounds(spec: ModelSpec) -> Iterable[tuple[Model, list[Labelled]]]:
        """Each model to try, and the melodies to try it on."""
        if isinstance(spec, Model):
            return [(spec, items)]
        learn = partial(fit, os.fspath(spec), seed=seed, settings=settings, progress=options.get("progress", False))
        if folds is None:
            return [(learn(elsewhere), items)]
        return cross_validated(items, assign_folds(items, folds, seed), learn)

    scores = []
    for spec in specs:
        outcomes = [
            outcome for tried, own in rounds(spec) for outcome in _tried(tried, own, style, guides, choices, tolerance)
        ]
        scores += scores_by_style(spec.name if isinstance(spec, Model) else os.fspath(spec), outcomes, seed)
    return Evaluation(batch.collect(scores), batch.problems)

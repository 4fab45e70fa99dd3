"""The options of the commands that find phrases: those of reading, those of the model, and the user's examples."""

from collections.abc import Mapping, Sequence
from typing import Any, get_args

from breathmark.analysis.batch import Batch, BatchOptions, Inputs
from breathmark.display import counted
from breathmark.errors import BreathmarkError
from breathmark.models import ModelSpec
from breathmark.music.melody import Author, Melody
from breathmark.phrases.segmenter import PhraseOptions, Segmenter, SegmenterOptions

_AS_FOR_INPUTS = "part", "labels", "encoding", "jobs", "scheduler", "progress"


class SegmentOptions(BatchOptions, PhraseOptions, total=False):
    examples: Inputs


def models_named(model: ModelSpec | Sequence[ModelSpec]) -> list[ModelSpec]:
    """Those that a page shows side by side."""
    models = list(model) if isinstance(model, Sequence) and not isinstance(model, str) else [model]
    if not models:
        raise BreathmarkError("a page shows one model or more")
    return models


def split_options(options: Mapping[str, Any]) -> tuple[BatchOptions, PhraseOptions]:
    """Those for `Batch`, which refuses any that it does not know, and those for `Segmenter`."""
    phrasing: Any = {name: value for name, value in options.items() if name in PhraseOptions.__annotations__}
    reading: Any = {name: value for name, value in options.items() if name not in {*phrasing, "examples"} - {"tempo"}}
    return reading, phrasing


def read_examples(batch: Batch, inputs: Inputs) -> list[Melody]:
    """Those that a person has phrased. Their files join the batch's, so that no output replaces them."""
    options: Any = {name: value for name, value in batch.options.items() if name in _AS_FOR_INPUTS}
    own = Batch(inputs, **options, on_problem=batch.report)
    melodies = list(own.map())
    batch.files += own.files
    phrased = [melody for melody in melodies if melody.phrase_ends and melody.phrases_from != "model"]
    if not phrased:
        hint = " (to use fermatas, give --labels fermatas)" * any(melody.fermatas for melody in melodies)
        cause = f"no example has phrases that a person marked{hint}"
        raise own.problems[-1] if own.problems and not melodies else BreathmarkError(cause, None, ", ".join(own.paths))
    if others := len(melodies) - len(phrased):
        batch.warn(f"left out {counted(others, 'example')} without phrases that a person marked")
    return phrased


def advised(phrasing: Any, examples: Sequence[Melody], corrected: Sequence[Melody] = ()) -> SegmenterOptions:
    """A choir's breaths are no examples, and a published model keeps its own answer."""
    if not (examples or corrected):
        return phrasing
    from breathmark.analysis.examples import Examples
    from breathmark.patterns.families.pairs import MOST_NOTES

    segmenter = Segmenter(**phrasing)
    if (model := segmenter.load()).as_published and examples:
        raise BreathmarkError(f"--examples goes with the default model or one trained like it, and not {model.name}")
    melodies = [*examples, *(() if segmenter.breath or model.as_published else corrected)]
    melodies = [melody for melody in melodies if len(melody) <= MOST_NOTES and not melody.verse_ends]
    melodies = [melody for melody in melodies if melody.phrases_from != "model"]
    return phrasing | {"adviser": Examples(melodies, Segmenter(model=model))} if melodies else phrasing


def phrasing_for(batch: Batch, options: Mapping[str, Any]) -> SegmenterOptions:
    """With the ``examples`` and the corrections as an adviser."""
    given = options.get("examples")
    examples = [] if given is None else read_examples(batch, given)
    return advised(split_options(options)[1], examples, batch.corrected())


def kept_authors(replace: bool, options: Mapping[str, Any]) -> tuple[str, ...]:
    """Whose phrases stand, in a command that keeps a melody's own."""
    return () if replace or options.get("keep_marks") else get_args(Author)


def batch_and_phrasing(inputs: Inputs, options: Mapping[str, Any]) -> tuple[Batch, SegmenterOptions]:
    batch = Batch(inputs, **split_options(options)[0])
    return batch, phrasing_for(batch, options)

"""The options of the commands that find phrases: those of reading, and those of the model."""

from collections.abc import Mapping
from typing import Any

from breathmark.analysis.batch import Batch, BatchOptions, Inputs
from breathmark.phrases.segmenter import PhraseOptions


class SegmentOptions(BatchOptions, PhraseOptions, total=False):
    pass


def split_options(options: Mapping[str, Any]) -> tuple[BatchOptions, PhraseOptions]:
    """Those for `Batch`, which refuses any that it does not know, and those for `Segmenter`."""
    reading: Any = {name: value for name, value in options.items() if name not in PhraseOptions.__annotations__}
    phrasing: Any = {name: value for name, value in options.items() if name not in reading}
    return reading, phrasing


def batch_and_phrasing(inputs: Inputs, options: Mapping[str, Any]) -> tuple[Batch, PhraseOptions]:
    reading, phrasing = split_options(options)
    return Batch(inputs, **reading), phrasing

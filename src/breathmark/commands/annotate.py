import os
from typing import Any, Unpack, cast

from breathmark.annotation.result import Annotation
from breathmark.annotation.run import Annotator
from breathmark.batch import Inputs, Results
from breathmark.commands.segment import SegmentOptions
from breathmark.phrases.segmenter import Segmenter, take_phrase_options


def annotate(
    inputs: Inputs = None,
    output: str | os.PathLike[str] = "",
    *,
    replace: bool = False,
    corrections: str | os.PathLike[str] | None = None,
    **options: Unpack[SegmentOptions],
) -> Results[Annotation]:
    """Write copies of score files into the folder ``output``, with the phrases that `segment` finds marked in them.

    A melody that has phrases keeps them, unless ``replace`` is set. ``corrections`` is a file downloaded from the
    report; with it, ``inputs`` may be left out. The result is a list with an `Annotation` for each copy.
    """
    rest = cast(dict[str, Any], options)
    segmenter = Segmenter(**take_phrase_options(rest))
    annotator = Annotator(inputs, output, segmenter, replace=replace, corrections=corrections, **rest)
    return annotator.collect(annotator.run())

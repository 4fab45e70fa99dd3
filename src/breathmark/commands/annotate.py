from collections.abc import Collection
from typing import Unpack

from breathmark.analysis.batch import Batch, Inputs
from breathmark.annotation.labelling import kinds_named
from breathmark.annotation.marking import Marker
from breathmark.annotation.result import Annotation
from breathmark.annotation.run import Annotator
from breathmark.batch.stream import Stream
from breathmark.commands import streaming
from breathmark.commands.options import SegmentOptions, phrasing_for, split_options
from breathmark.output import FilePath
from breathmark.phrases.segmenter import Segmenter


@streaming
def annotate(
    inputs: Inputs = None,
    output: FilePath = "",
    *,
    replace: bool = False,
    with_labels: str | Collection[str] = (),
    force: bool = False,
    **options: Unpack[SegmentOptions],
) -> Stream[Annotation]:
    """Write copies of score files into the folder ``output``, with the phrases that `segment` finds marked in them.

    A melody that has phrases keeps them, unless ``replace`` is set. ``with_labels`` adds text to the scores: any of
    ``"cadences"``, ``"keys"``, ``"letters"``, ``"sections"`` and ``"form"``; ``"no-breaths"`` leaves the phrases out.
    ``corrections`` is a file downloaded from the report; with it, ``inputs`` may be left out.
    The result is a list with an `Annotation` for each copy.
    """
    kinds = kinds_named(with_labels)

    def marker_for(batch: Batch) -> Marker:
        return Marker(Segmenter(keep=(), **phrasing_for(batch, options)), replace, kinds)

    annotator = Annotator(inputs, output, marker_for, force=force, **split_options(options)[0])
    return Stream.of(annotator, annotator.run())

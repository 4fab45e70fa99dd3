from collections.abc import Collection
from functools import wraps
from typing import Any, Unpack

from breathmark.analysis.batch import Batch, Inputs
from breathmark.annotation.labelling import kinds_named
from breathmark.annotation.marking import Marker
from breathmark.annotation.result import Annotation
from breathmark.annotation.run import Annotator
from breathmark.batch.stream import Stream
from breathmark.commands import streaming
from breathmark.commands.options import SegmentOptions, batch_and_phrasing, kept_authors, phrasing_for, split_options
from breathmark.errors import BreathmarkError
from breathmark.output import FilePath
from breathmark.phrases.segmenter import Segmenter


@streaming
def _annotate(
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
    The result is a list with an `Annotation` for each copy. Given a music21 stream and no ``output``, it is a marked
    copy of the stream.
    """
    kinds = kinds_named(with_labels)

    def marker_for(batch: Batch) -> Marker:
        return Marker(Segmenter(keep=(), **phrasing_for(batch, options)), replace, kinds)

    annotator = Annotator(inputs, output, marker_for, force=force, **split_options(options)[0])
    return Stream.of(annotator, annotator.run())


def _of_stream(stream: Any, *, replace: bool = False, with_labels: str | Collection[str] = (), **options: Any) -> Any:
    from breathmark.annotation.streams import marked_stream

    if options.get("corrections"):
        raise BreathmarkError("corrections find their music by its file, so annotate that")
    batch, phrasing = batch_and_phrasing([], options)
    segmenter = Segmenter(keep=kept_authors(replace, options), **phrasing)
    return marked_stream(stream, batch.reading, segmenter, kinds_named(with_labels))


@wraps(_annotate, assigned=("__module__", "__doc__"))
def annotate(inputs: Inputs = None, output: FilePath = "", **options: Any) -> Any:
    if getattr(inputs, "isStream", False) and not output:
        return _of_stream(inputs, **options)
    return _annotate(inputs, output, **options)

import os
from typing import Any, Literal, Unpack, cast

from breathmark.batch import Batch, BatchOptions, Inputs, Results
from breathmark.errors import BreathmarkError
from breathmark.phrase_files import with_phrase_files
from breathmark.phrases.segmentation import Segmentation
from breathmark.phrases.segmenter import PhraseOptions, Segmenter, take_phrase_options


class SegmentOptions(BatchOptions, PhraseOptions, total=False):
    pass


def segment(
    inputs: Inputs,
    *,
    sections: bool = False,
    explain: bool = False,
    sort: Literal["doubt"] | None = None,
    phrases_to: str | os.PathLike[str] | None = None,
    **options: Unpack[SegmentOptions],
) -> Results[Segmentation]:
    """Find the phrases of files, folders or melodies.

    The result is a list with a `Segmentation` for each melody. To stream a large archive instead,
    loop over ``Batch(inputs).map(Segmenter())``. With ``phrases_to``, each phrase is also written into that
    folder as a melody of its own.
    """
    if sort not in (None, "doubt"):
        raise BreathmarkError("results can be sorted only by doubt")
    rest = cast(dict[str, Any], options)
    segmenter = Segmenter(sections=sections, explain=explain, **take_phrase_options(rest))
    batch = Batch(inputs, **rest)
    results = batch.collect(with_phrase_files(batch, segmenter, None, phrases_to))
    if sort:
        results.sort(key=lambda result: -result.doubt)
    return results

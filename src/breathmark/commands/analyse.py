from collections.abc import Sequence
from functools import partial
from typing import Unpack, get_args

from breathmark.analysis import Analysis
from breathmark.analysis.batch import Inputs
from breathmark.batch.stream import Stream
from breathmark.commands import streaming
from breathmark.commands.options import SegmentOptions, batch_and_phrasing
from breathmark.music.melody import Author
from breathmark.phrases.segmenter import Segmenter


def _together(analyses: Sequence[Analysis]) -> Sequence[Analysis]:
    for analysis in analyses:
        analysis.together = analyses
    return analyses


@streaming
def analyse(
    inputs: Inputs, *, replace: bool = False, explain: bool = False, **options: Unpack[SegmentOptions]
) -> Stream[Analysis]:
    """An `Analysis` for each piece. What it holds is worked out when it is first asked for.

    A melody's own phrases are kept, unless ``replace`` is set.
    With ``explain``, the boundaries have their reasons, and the cadences their chords.
    """
    batch, phrasing = batch_and_phrasing(inputs, options)
    keep = () if replace or options.get("keep_marks") else get_args(Author)
    segmenter = Segmenter(explain=explain, keep=keep, **phrasing)
    return Stream(batch, partial(batch.map_analyses, _together, segmenter=segmenter, explain=explain))

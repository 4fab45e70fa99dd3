from collections.abc import Iterator
from itertools import islice
from typing import Unpack
from weakref import ref

from breathmark.analysis import Analysis
from breathmark.analysis.batch import Inputs
from breathmark.batch.stream import Stream
from breathmark.commands import streaming
from breathmark.commands.options import SegmentOptions, batch_and_phrasing, kept_authors
from breathmark.phrases.segmenter import Segmenter

_TOGETHER = 100  # pieces that go through a network at once


def _with_neighbours(analyses: Iterator[Analysis]) -> Iterator[Analysis]:
    while group := list(islice(analyses, _TOGETHER)):
        neighbours = list(map(ref, group))
        for analysis in group:
            analysis.neighbours = neighbours
        yield from group


@streaming
def analyse(
    inputs: Inputs, *, replace: bool = False, explain: bool = False, **options: Unpack[SegmentOptions]
) -> Stream[Analysis]:
    """An `Analysis` for each piece. What it holds is worked out when it is first asked for.

    A melody's own phrases are kept, unless ``replace`` is set.
    With ``explain``, the boundaries have their reasons, and the cadences their chords.
    """
    batch, phrasing = batch_and_phrasing(inputs, options)
    segmenter = Segmenter(explain=explain, keep=kept_authors(replace, options), **phrasing)
    return Stream.of(batch, _with_neighbours(batch.map_analyses(list, segmenter=segmenter, explain=explain)))

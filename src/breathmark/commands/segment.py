from collections.abc import Iterable
from functools import partial
from typing import Any, Literal, Unpack, get_args

import numpy as np

from breathmark.analysis import Analysis
from breathmark.analysis.batch import Inputs
from breathmark.batch.stream import Stream
from breathmark.commands import streaming
from breathmark.commands.options import SegmentOptions, batch_and_phrasing
from breathmark.errors import BreathmarkError
from breathmark.music.melody import Author
from breathmark.output import FilePath
from breathmark.phrases.segmentation import Segmentation
from breathmark.phrases.segmenter import Segmenter


def _doubt_and_tune(result: Segmentation) -> tuple[float, Any]:
    from breathmark.patterns.compare.passage import Line
    from breathmark.patterns.compare.table import tabulate

    return result.doubt, tabulate([Line(result.melody)])


def _most_helpful_first(results: Iterable[tuple[Any, tuple[float, Any]]]) -> list[Any]:
    from breathmark.patterns.compare.table import joined
    from breathmark.patterns.families.worth import most_helpful_first

    if not (pairs := list(results)):
        return []
    doubts, tunes = zip(*(extract for _, extract in pairs))
    return [pairs[number][0] for number in most_helpful_first(joined(tunes), np.array(doubts))]


@streaming
def segment(
    inputs: Inputs,
    *,
    replace: bool = False,
    keep_phrases: bool = False,
    sections: bool = False,
    levels: bool = False,
    explain: bool = False,
    sort: Literal["doubt"] | None = None,
    phrases_to: FilePath | None = None,
    phrases_as: Literal["jsonl", "midi"] | None = None,
    force: bool = False,
    **options: Unpack[SegmentOptions],
) -> Stream[Segmentation]:
    """Find the phrases of files, folders or melodies.

    The result is a list with a `Segmentation` for each melody; ``segment.stream`` gives them one at a time.
    Phrases that the user corrected are given unchanged, unless ``replace`` is set; with ``keep_phrases``, so are
    anyone's. With ``phrases_to``, each phrase is also written into that folder as a melody of its own,
    in JSON Lines or, with ``phrases_as="midi"``, as a MIDI clip.
    """
    if sort not in (None, "doubt"):
        raise BreathmarkError("results can be sorted only by doubt")
    if phrases_as and phrases_to is None:
        raise BreathmarkError("--phrases-as needs --phrases-to")
    if keep_phrases and (replace or options.get("keep_marks")):
        raise BreathmarkError("--keep-phrases goes with neither --replace nor --keep-marks")
    keep = get_args(Author) if keep_phrases else () if replace or options.get("keep_marks") else ("user",)
    batch, phrasing = batch_and_phrasing(inputs, options)
    segmenter = Segmenter(sections=sections, levels=levels, explain=explain, keep=keep, **phrasing)
    results = Stream[Segmentation](
        batch, partial(batch.map_analyses, Analysis.phrases.each, segmenter=segmenter, whole=False)
    )
    if phrases_to is not None:
        from breathmark.phrase_files import with_phrase_files

        results = with_phrase_files(results, phrases_to, phrases_as or "jsonl", force)
    return results.through(_doubt_and_tune, _most_helpful_first) if sort else results

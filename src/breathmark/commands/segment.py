from collections.abc import Iterable, Sequence
from functools import partial
from itertools import chain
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


def _results(letters: bool, scores: bool, analyses: Sequence[Analysis]) -> list[Segmentation | BreathmarkError]:
    groups = Analysis.phrases.of(analyses)
    for results, forms in zip(groups, Analysis.letters.of(analyses)) if letters else ():
        for result, form in zip(results, forms):
            if not (isinstance(result, BreathmarkError) or isinstance(form, BreathmarkError)):
                result.letters = form.phrase_letters
    for analysis, results in zip(analyses, groups) if scores else ():
        for result in (result for result in results if isinstance(result, Segmentation)):
            result.score = analysis.score
    return list(chain.from_iterable(groups))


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
    all_tracks: bool = False,
    clip: Literal["phrases", "sections"] | None = None,
    letters: bool = False,
    force: bool = False,
    **options: Unpack[SegmentOptions],
) -> Stream[Segmentation]:
    """Find the phrases of files, folders or melodies.

    The result is a list with a `Segmentation` for each melody; ``segment.stream`` gives them one at a time.
    Phrases that the user corrected are given unchanged, unless ``replace`` is set; with ``keep_phrases``, so are
    anyone's. With ``phrases_to``, each phrase is also written into that folder as a melody of its own,
    in JSON Lines or, with ``phrases_as="midi"``, as a MIDI clip, which may hold ``all_tracks``.
    With ``clip="sections"``, each file holds a section. With ``letters``, all are lettered at once, which is faster.
    """
    if sort not in (None, "doubt"):
        raise BreathmarkError("results can be sorted only by doubt")
    if (phrases_as or all_tracks or clip) and phrases_to is None:
        raise BreathmarkError(
            f"--{'phrases-as' if phrases_as else 'clip' if clip else 'all-tracks'} needs --phrases-to"
        )
    if clip not in (None, "phrases", "sections") or (all_tracks and phrases_as == "jsonl"):
        raise BreathmarkError("a clip holds phrases or sections, and only one in MIDI can hold all tracks")
    sections, phrases_as = sections or clip == "sections", "midi" if all_tracks else phrases_as
    if keep_phrases and (replace or options.get("keep_marks")):
        raise BreathmarkError("--keep-phrases goes with neither --replace nor --keep-marks")
    keep = get_args(Author) if keep_phrases else () if replace or options.get("keep_marks") else ("user",)
    batch, phrasing = batch_and_phrasing(inputs, options)
    segmenter = Segmenter(sections=sections, levels=levels, explain=explain, keep=keep, **phrasing)
    results = Stream[Segmentation](
        batch,
        partial(batch.map_analyses, partial(_results, letters, all_tracks), segmenter=segmenter, whole=all_tracks),
    )
    if phrases_to is not None:
        from breathmark.phrase_files import with_phrase_files

        results = with_phrase_files(results, phrases_to, phrases_as or "jsonl", force, clip == "sections")
    return results.through(_doubt_and_tune, _most_helpful_first) if sort else results

"""A marked copy of a music21 stream."""

from collections.abc import Collection
from copy import deepcopy
from typing import Any

from breathmark.analysis import Analysis
from breathmark.annotation.labelling import NO_BREATHS, captions_of
from breathmark.annotation.writing import marks_for
from breathmark.errors import BreathmarkError
from breathmark.formats.objects.music21_marking import Markable
from breathmark.formats.source import ReadOptions
from breathmark.inputs.reading import piece_of
from breathmark.phrases.segmenter import Segmenter


def marked_stream(stream: Any, options: ReadOptions, segmenter: Segmenter, kinds: Collection[str]) -> Any:
    copy = deepcopy(stream)
    for markable in Markable.pieces_of(copy):
        if isinstance(piece := piece_of(markable.score, options), BreathmarkError):
            raise piece
        analysis = Analysis(piece, options, segmenter)
        lines = [result.melody for result in analysis.phrases]
        labels = {kind: captions_of(analysis, kind, lines) for kind in kinds if kind != NO_BREATHS}
        markable.mark(marks_for({0: markable.score}, [] if NO_BREATHS in kinds else lines, {0: labels})[0])
    return copy

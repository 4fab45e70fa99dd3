"""A marked copy of a music21 stream."""

from collections.abc import Collection
from copy import deepcopy
from typing import Any

from breathmark.analysis import Analysis
from breathmark.annotation.labelling import NO_BREATHS, captions_of
from breathmark.errors import BreathmarkError
from breathmark.formats.objects.music21 import scores_with_events
from breathmark.formats.source import ReadOptions
from breathmark.inputs.reading import piece_of
from breathmark.phrases.segmenter import Segmenter
from breathmark.version import VERSION


def marked_stream(stream: Any, options: ReadOptions, segmenter: Segmenter, kinds: Collection[str]) -> Any:
    """A breath mark closes each phrase but the last, and the stream's editorial comments say whose they are."""
    from music21 import articulations, editorial, expressions

    copy = deepcopy(stream)
    for score, events in scores_with_events(copy):
        if isinstance(piece := piece_of(score, options), BreathmarkError):
            raise piece
        analysis = Analysis(piece, options, segmenter)
        lines = [result.melody for result in analysis.phrases]
        for line in lines if NO_BREATHS not in kinds else ():
            for _, event in (events[(line.place or ())[last][2:]] for _, last in line.spans[:-1]):
                if not any(isinstance(sign, articulations.BreathMark) for sign in event.articulations):
                    event.articulations.append(articulations.BreathMark())
            note = f"breathmark {VERSION}: the breath marks of part {line.part_number} are from the {line.phrases_from}"
            copy.editorial.comments.append(editorial.Editorial({"text": note}))
        for caption in (own for kind in kinds if kind != NO_BREATHS for own in captions_of(analysis, kind, lines)):
            holder, event = events[caption.place]
            text = expressions.TextExpression(caption.text)
            text.placement = "below" if caption.below else "above"
            holder.insert(holder.elementOffset(event), text)
    return copy

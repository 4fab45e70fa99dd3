from functools import partial
from typing import Unpack

from breathmark.analysis import Analysis
from breathmark.analysis.batch import Batch, BatchOptions, Inputs
from breathmark.batch.stream import Stream
from breathmark.commands import streaming
from breathmark.errors import BreathmarkError
from breathmark.harmony import Harmony


@streaming
def cadences(inputs: Inputs, *, explain: bool = False, **options: Unpack[BatchOptions]) -> Stream[Harmony]:
    """Find the cadences and keys of whole scores. The result has a `Harmony` for each piece.

    With ``explain``, each cadence also has the chords that lead to it, with their bass and top notes.
    """
    if options.get("part"):
        raise BreathmarkError("cadences are heard in all the parts together, so leave out --part")
    batch = Batch(inputs, **options)
    return Stream(batch, partial(batch.map_analyses, Analysis.harmonies.each, explain=explain))

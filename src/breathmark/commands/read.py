from functools import partial
from typing import Unpack

from breathmark.analysis.batch import Batch, BatchOptions, Inputs
from breathmark.batch.stream import Stream
from breathmark.commands import streaming
from breathmark.music.score import Score


@streaming
def read(inputs: Inputs, **options: Unpack[BatchOptions]) -> Stream[Score]:
    """The whole scores of files and folders, with every part, note head and verse. Every function takes them."""
    batch = Batch(inputs, **options)
    return Stream(batch, partial(batch.map_scores, list))

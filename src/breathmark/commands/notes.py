from functools import partial
from typing import Unpack

from breathmark.batch import Batch, BatchOptions, Inputs
from breathmark.batch.stream import Stream
from breathmark.commands import streaming
from breathmark.music.melody import Melody


@streaming
def notes(inputs: Inputs, **options: Unpack[BatchOptions]) -> Stream[Melody]:
    """The melodies of files and folders as they are read, with their own phrase marks."""
    batch = Batch(inputs, **options)
    return Stream(batch, partial(batch.map, list))

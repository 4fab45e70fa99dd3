from typing import Unpack

from breathmark.batch import Batch, BatchOptions, Inputs, Results
from breathmark.music.melody import Melody


def notes(inputs: Inputs, **options: Unpack[BatchOptions]) -> Results[Melody]:
    """The melodies of files and folders as they are read, with their own phrase marks."""
    batch = Batch(inputs, **options)
    return batch.collect(batch.map())

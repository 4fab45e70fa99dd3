from collections.abc import Iterator
from typing import Unpack

from breathmark.analysis.batch import Batch, BatchOptions, Inputs
from breathmark.batch.stream import Stream
from breathmark.commands import streaming
from breathmark.patterns.families import group
from breathmark.patterns.families.pairs import Tunes
from breathmark.patterns.families.result import Kinship, kinships
from breathmark.searching.collection import read_collection


def _kinships(batch: Batch) -> Iterator[Kinship]:
    collection = read_collection(batch, None)
    if collection.files:
        yield from kinships(group(Tunes(collection.catalogue.melodies)), collection.label, collection.catalogue.bars)
    else:
        batch.results = 0  # it counted chunks, which held no melody


@streaming
def families(inputs: Inputs, **options: Unpack[BatchOptions]) -> Stream[Kinship]:
    """Group the melodies that are versions of one tune.

    The result is a list with a `Kinship` for each melody, in the order of the inputs. Key, note values, written-out
    repeats, the order of parts and phrase marks do not matter.
    """
    batch = Batch(inputs, **options)
    return Stream.of(batch, _kinships(batch))

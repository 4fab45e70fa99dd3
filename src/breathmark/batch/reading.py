"""The whole way from a file's bytes to the melodies that the user asked for."""

from collections.abc import Iterable, Iterator

from breathmark.errors import ReadError
from breathmark.formats import read_scores
from breathmark.formats.source import ReadOptions, Source
from breathmark.lines import melodies_of, with_labels
from breathmark.music.melody import Melody
from breathmark.music.score import Score


def lines_of(items: Iterable[Score | Melody | ReadError], options: ReadOptions) -> Iterator[Melody | ReadError]:
    """The melodies of these scores, with an error in the place of each score that lacks the wanted line."""
    for item in items:
        if not isinstance(item, Score):
            yield item if isinstance(item, ReadError) else with_labels(item, options.labels)
            continue
        try:
            melodies = melodies_of(item, options.part, options.verse)
        except ReadError as error:
            yield ReadError(error.cause, error.place or item.place, item.source)
        else:
            yield from (with_labels(melody, options.labels) for melody in melodies)


def read_source(source: Source, options: ReadOptions) -> Iterator[Melody | ReadError]:
    return lines_of(read_scores(source, options), options)

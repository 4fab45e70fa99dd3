"""Reading and marking bytes, without files or a model."""

from breathmark import Melody
from breathmark.annotation.writing import marks_for
from breathmark.formats import format_module, read_scores
from breathmark.formats.source import ReadOptions, Source
from breathmark.inputs.reading import read_source
from breathmark.music.score import Score


def read(data, format, **options):
    items = list(read_source(Source("song", format, data), ReadOptions(**options)))
    for item in items:
        if not isinstance(item, Melody):
            raise item
    return items


def marked(data, format, *ends, **options):
    """The bytes with the user's phrases: one list of boundaries for each melody, or None to leave it alone."""
    melodies = zip(read(data, format, **options), ends)
    wanted = [melody.with_phrases(each, "user") for melody, each in melodies if each is not None]
    return mark_source(Source("song", format, data), wanted, ReadOptions(**options))


def mark_source(source, melodies, options, labels=None):
    scores = {item.piece: item for item in read_scores(source, options) if isinstance(item, Score)}
    return format_module(source.format).mark(source, marks_for(scores, melodies, labels or {}), options)


def music(melody):
    return melody.pitch, melody.onset, melody.duration, melody.bar_position, melody.syllables

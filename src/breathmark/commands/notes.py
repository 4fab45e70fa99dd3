from collections.abc import Iterator
from functools import partial
from typing import Unpack

from breathmark.analysis.batch import Batch, BatchOptions, Inputs
from breathmark.batch.stream import Stream
from breathmark.commands import streaming
from breathmark.music.heard import whole_phrases
from breathmark.music.melody import Melody

CSV_COLUMNS = (
    *("id", "source", "title", "part", "note", "bar", "bar_position", "meter", "onset", "duration", "pitch", "name"),
    *("syllable", "phrase", "ends_phrase", "phrases_from", "model", "meter_inferred"),
)


def csv_rows(melody: Melody) -> Iterator[tuple[object, ...]]:
    """A row of `CSV_COLUMNS` for each note. The phrase's cells are empty in an unmarked melody."""

    def quarters(ticks: int | None) -> float | None:
        return None if ticks is None else round(ticks / melody.ticks_per_quarter, 6)

    names, marked = melody.note_names, melody.phrase_ends is not None
    phrases = whole_phrases(melody)
    for (first, last), phrase, before in zip(melody.spans, phrases, [phrases[0], *phrases]):
        for note in range(first, last + 1):
            # An upbeat that fills an earlier ending is counted with that ending.
            number = phrase.number if note >= phrase.first else before.number
            yield (
                *(melody.id, melody.source, melody.title, melody.part, note, melody.bar[note]),
                *(quarters(melody.position_ticks[note]), melody.meter[note], melody.time_in_score(note)),
                *(quarters(melody.duration_ticks[note]), melody.pitch[note], names[note]),
                melody.syllables[note] if melody.syllables else None,
                *((number, note == last) if marked else (None, None)),
                *(melody.phrases_from, melody.model, melody.meter_inferred),
            )


@streaming
def notes(inputs: Inputs, **options: Unpack[BatchOptions]) -> Stream[Melody]:
    """The melodies of files and folders as they are read, with their own phrase marks."""
    batch = Batch(inputs, **options)
    return Stream(batch, partial(batch.map, list))

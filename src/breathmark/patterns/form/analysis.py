"""From melodies with their levels to forms."""

from collections.abc import Iterator, Sequence

from breathmark.music.melody import Melody
from breathmark.patterns.compare.passage import Line
from breathmark.patterns.form.relations import Level, letter_levels, relate_levels
from breathmark.patterns.form.result import Form, Levels
from breathmark.patterns.phrasing import past_limits
from breathmark.phrases.returns import Themes


def _phrases_and_finer(melody: Melody, levels: Levels) -> Iterator[Level]:
    line, themes = Line(melody), Themes(melody)
    own = [last for _, last in melody.spans]
    return (Level(line, themes, ends) for ends in (own, *(ends for ends in levels if len(ends) > len(own))))


def analyse_forms(melodies: Sequence[Melody], levels: Sequence[Levels] | None = None) -> list[Form]:
    """The form of each melody, by its ``phrase_ends`` and any ``levels`` round them. Raises if one is `past_limits`."""
    for melody in melodies:
        if error := past_limits(melody):
            raise error
    levels = levels or [()] * len(melodies)
    compared = [list(_phrases_and_finer(*item)) for item in zip(melodies, levels)]
    letter_levels([level for own in compared for level in own])
    relate_levels([own[0] for own in compared])
    return [
        Form(melody, phrases.letters, phrases.relations, None, nested, tuple(level.letters for level in finer))
        for melody, nested, (phrases, *finer) in zip(melodies, levels, compared)
    ]

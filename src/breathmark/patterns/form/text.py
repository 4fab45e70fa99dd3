"""A form as text for people."""

from collections.abc import Sequence

from breathmark.display import table
from breathmark.music.heard import WholePhrase
from breathmark.music.letters import written
from breathmark.music.melody import Melody
from breathmark.music.passages import bars_of, opening_of
from breathmark.patterns.form.relations import Relation
from breathmark.patterns.form.spans import Span, total_bars

_MANY_PHRASES, _MANY_BARS = 16, 48


def letter_line(spans: Sequence[Span]) -> str:
    """The letters in a row. A later ending follows its phrase after a slash."""
    return "".join(f"{' ' if span.completes is None else '/'}{written(span.letter)}" for span in spans)[1:]


def without_endings(spans: Sequence[Span]) -> list[Span]:
    return [span for span in spans if span.completes is None]


def is_long(phrases: Sequence[Span]) -> bool:
    """Whether a melody has too many phrases for their letters to be read in a row."""
    return len(phrases) > _MANY_PHRASES or (len(phrases) > _MANY_PHRASES / 2 and total_bars(phrases) > _MANY_BARS)


def closest_relations(spans: Sequence[Span], relations: Sequence[Relation]) -> dict[int, Relation]:
    """For each phrase, that to its closest relative of its own letter, or else to the phrase that it most recalls."""
    ranked = sorted(
        relations,
        key=lambda r: (spans[r.source].family == spans[r.target].family, r.similarity, -r.change.devices, -r.source),
    )
    return {relation.target: relation for relation in ranked}


def imitation_column(phrases: Sequence[WholePhrase], spans: Sequence[Span], relations: Sequence[Relation]) -> list[str]:
    column = [""] * len(spans)
    for source, target, change, similarity, *_ in closest_relations(spans, relations).values():
        distant = "" if spans[source].family == spans[target].family else "only recalls "
        likeness = f" ({similarity:.2f})" if change.varied else ""
        column[target] = f"{distant}{phrases[source].number}, {change.wording}{likeness}"
    return [
        text if phrase.completes is None else f"{phrase.number}, with another ending"
        for phrase, text in zip(phrases, column)
    ]


def phrase_table(melody: Melody, phrases: Sequence[WholePhrase], spans: Sequence[Span], *last: Sequence[str]) -> str:
    """A row for each phrase. The ``last`` columns have their titles."""
    rows = [["phrase", "letter", "bars", "length", "opening"]]
    for phrase, (first, end, letter, bars, interlude, _) in zip(phrases, spans):
        length = f"{bars:g} bar{'s' * (bars != 1)}" + (f", rests {interlude}" if interlude else "")
        length = length if all(melody.meter[first : end + 1]) else "-"
        where = bars_of(melody, first, end), length, opening_of(melody, first, end)
        rows.append([str(phrase.number), written(letter), *where])
    return table([[*row, *cells] for row, *cells in zip(rows, *last)], "  ")

"""A form as text for people."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from breathmark.display import bars_of, opening_of, table
from breathmark.music.heard import WholePhrase
from breathmark.music.melody import Melody
from breathmark.patterns.form.relations import Relation
from breathmark.patterns.form.spans import Name, Span, counted_bars, inside, place

LONG = 16  # with more phrases than this, a melody is read by its sections
_MOST_PRIMES = 3
_ONCE = "."


def written(letter: str) -> str:
    """A row of primes is hard to count, so the fifth version of A is ``A'4``."""
    primes = letter.count("'")
    return letter if primes <= _MOST_PRIMES else f"{letter[: 1 - primes]}{primes}"


def letter_line(spans: Sequence[Span], shown: Mapping[str, str] | None = None) -> str:
    """The letters in a row. A later ending follows its phrase after a slash."""
    names = [(span, (shown or {}).get(span.letter, written(span.letter))) for span in spans]
    return "".join(f"{' ' if span.completes is None else '/'}{name}" for span, name in names)[1:]


def name_lines(melody: Melody, names: Sequence[Name]) -> Iterator[str]:
    for name, first, last, evidence in names:
        whole = (first, last) == (0, len(melody) - 1)
        yield f"  {name}{'' if whole else ', ' + place(melody, first, last)}: {evidence}"


def outline(melody: Melody, levels: Sequence[Sequence[Span]]) -> str:
    """A row for each section, with the letters of its phrases. ``levels`` run from the sections to the phrases."""
    sections, phrases = levels[0], levels[-1]
    counts = Counter(span.family for span in phrases if span.completes is None)
    once = {span.letter: _ONCE for span in phrases if counts[span.family] == 1}
    rows = [["section", "bars", f"its phrases ({_ONCE} is music that does not come back)"]]
    for section in sections:
        parts = inside(levels[1], section.first, section.last) if len(levels) > 2 else [section]
        letters = " | ".join(letter_line(inside(phrases, part.first, part.last), once) for part in parts)
        rows.append([written(section.letter), counted_bars(melody, section.first, section.last), letters])
    return table(rows, "  ")


def imitation_column(phrases: Sequence[WholePhrase], spans: Sequence[Span], relations: Sequence[Relation]) -> list[str]:
    """Each phrase's closest relative of its own letter, or else the phrase that it most recalls."""
    column = [""] * len(spans)
    for source, target, change, similarity, _ in sorted(
        relations,
        key=lambda r: (spans[r.source].family == spans[r.target].family, r.similarity, -r.change.devices, -r.source),
    ):
        distant = "" if spans[source].family == spans[target].family else "only recalls "
        likeness = f" ({similarity:.2f})" if change.varied else ""
        column[target] = f"{distant}{phrases[source].number}, {change.wording}{likeness}"
    return [
        text if phrase.completes is None else f"{phrase.number}, with another ending"
        for phrase, text in zip(phrases, column)
    ]


def phrase_table(melody: Melody, phrases: Sequence[WholePhrase], spans: Sequence[Span], last: Sequence[str]) -> str:
    """A row for each phrase. ``last`` is the last column, with its title."""
    rows = [["phrase", "letter", "bars", "length", "opening"]]
    for phrase, (first, end, letter, bars, _) in zip(phrases, spans):
        length = f"{bars:g} bar{'s' * (bars != 1)}" if all(melody.meter[first : end + 1]) else "-"
        where = bars_of(melody, first, end), length, opening_of(melody, first, end)
        rows.append([str(phrase.number), written(letter), *where])
    return table([[*row, cell] for row, cell in zip(rows, last)], "  ")

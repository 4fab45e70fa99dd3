"""A form as text for people."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

from breathmark.display import table
from breathmark.music.heard import WholePhrase
from breathmark.music.melody import Melody
from breathmark.music.passages import bars_of, opening_of
from breathmark.patterns.form.relations import Relation
from breathmark.patterns.form.spans import Name, Span, counted_bars, in_playing_order, inside, place, total_bars

_MANY_PHRASES, _MANY_BARS = 16, 48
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


def without_endings(spans: Sequence[Span]) -> list[Span]:
    return [span for span in spans if span.completes is None]


def is_long(phrases: Sequence[Span]) -> bool:
    """Whether a melody is better read by its sections."""
    return len(phrases) > _MANY_PHRASES or (len(phrases) > _MANY_PHRASES / 2 and total_bars(phrases) > _MANY_BARS)


def section_lines(melody: Melody, sections: Sequence[Span]) -> Iterator[str]:
    """At this scale, a second ending makes no new version."""
    whole = without_endings(sections)
    yield f"  form: {letter_line(whole)}"
    played = [
        part if part.completes is None else sections[part.completes] for part in in_playing_order(melody, sections)
    ]
    if played != whole:
        yield f"  as played: {' '.join(written(part.letter) for part in played)}"


def name_lines(melody: Melody, names: Sequence[Name], phrases: Sequence[Span]) -> Iterator[str]:
    """A theme that comes back is explained once."""
    alike: defaultdict[tuple[str, str], list[Name]] = defaultdict(list)
    for name in names:
        alike[name.name, inside(phrases, name.first, len(melody))[0].family].append(name)
    for (title, first, last, evidence), *later in alike.values():
        where = "" if (first, last) == (0, len(melody) - 1) else f", {place(melody, first, last)}"
        again = ", ".join(place(melody, each.first, each.last) for each in later)
        yield f"  {title}{where}: {evidence}" + (f" (likewise {again})" if later else "")


def outline(melody: Melody, levels: Sequence[Sequence[Span]]) -> str:
    """A row for each section, with the letters of its phrases. ``levels`` run from the sections to the phrases."""
    phrases = levels[-1]
    counts = Counter(span.family for span in without_endings(phrases))
    once = {span.letter: _ONCE for span in phrases if counts[span.family] == 1}
    parts = {span.first for span in levels[1][1:] if span.completes is None and len(levels) > 2}
    sections = without_endings(levels[0])
    rows = [["section", "bars", f"phrases ({_ONCE} is one whose letter is not used again)"]]
    for section, stop in zip(sections, [*(later.first for later in sections[1:]), len(melody)]):
        own = inside(phrases, section.first, stop - 1)
        cuts = [0, *(index for index, span in enumerate(own) if index and span.first in parts), len(own)]
        letters = " | ".join(letter_line(own[start:end], once) for start, end in pairwise(cuts))
        rows.append([written(section.letter), counted_bars(melody, section.first, stop - 1), letters])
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
    for phrase, (first, end, letter, bars, interlude, _) in zip(phrases, spans):
        length = f"{bars:g} bar{'s' * (bars != 1)}" + (f", rests {interlude}" if interlude else "")
        length = length if all(melody.meter[first : end + 1]) else "-"
        where = bars_of(melody, first, end), length, opening_of(melody, first, end)
        rows.append([str(phrase.number), written(letter), *where])
    return table([[*row, cell] for row, cell in zip(rows, last)], "  ")

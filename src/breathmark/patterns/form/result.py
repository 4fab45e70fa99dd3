"""The form of a melody as a result: its letters at every level, as written and as played, and its records."""

from bisect import bisect_left
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

from breathmark.formats.jsonl import to_record
from breathmark.music.heard import WholePhrase, perform, whole_phrases
from breathmark.music.letters import lettered, plain, written
from breathmark.music.melody import Author, Melody
from breathmark.music.passages import lyrics_of
from breathmark.outline import Outline
from breathmark.outline import Span as OutlineSpan
from breathmark.patterns.compare.differences import Difference, bar_numbers, differences_record, in_words, shortened
from breathmark.patterns.compare.passage import Line
from breathmark.patterns.form import text
from breathmark.patterns.form.ideas import idea_letters
from breathmark.patterns.form.letters import Material, section_letters
from breathmark.patterns.form.names import Name, names_in
from breathmark.patterns.form.relations import Relation, differences_of
from breathmark.patterns.form.spans import Span, inside, materials, spans_of
from breathmark.repeats.themes import Repeats

Levels = Sequence[Sequence[int]]  # lists of phrase ends, coarsest first, each inside the next
_MODEL: Author = "model"
CSV_COLUMNS = (
    *("id", "source", "title", "part", "phrases_from", "model", "phrase", "letter", "section", "section_letter"),
    *("first_note", "last_note", "first_bar", "last_bar", "bars", "imitates", "names"),
    *("words", "notes", "meter_inferred", "outline", "differs_in"),
)


class Played(NamedTuple):
    """The form with repeats, endings and jumps."""

    letters: tuple[str, ...]
    phrases: tuple[int, ...]  # the written phrase that each mostly is
    sections: tuple[str, ...]  # a letter for each pass through the music between repeat signs or double bars


@dataclass(repr=False, eq=False)
class Form:
    melody: Melody
    repeats: Repeats
    phrase_letters: tuple[str, ...]
    relations: list[Relation]
    note_sets: list[list[str]] | None = None  # under Apriori, each phrase's longest frequent set
    levels: Levels = ()
    outline: Outline | None = None  # of the whole piece; Apriori gives none
    letters_by: tuple[Author, ...] = ()  # for each phrase

    def __post_init__(self) -> None:
        self.letters_by = self.letters_by or (_MODEL,) * len(self.phrase_letters)
        self.levels = self.levels or (tuple(last for _, last in self.melody.spans),)

    @cached_property
    def phrases(self) -> list[WholePhrase]:
        return whole_phrases(self.melody)

    @cached_property
    def phrase_spans(self) -> list[Span]:
        return spans_of(self.melody, self.phrases, self.phrase_letters)

    @cached_property
    def _materials(self) -> dict[Span, Material]:
        return materials(self.repeats, self.phrase_spans)

    def _letters_of(self, sections: Sequence[Sequence[range]]) -> tuple[str, ...]:
        """For sections that have these runs of notes. One that holds no phrase's end is like no other."""
        held = (
            [self._materials[span] for run in runs for span in inside(self.phrase_spans, run.start, run.stop - 1)]
            or [Material("", str(runs), 1)]
            for runs in sections
        )
        return section_letters(list(held))

    @cached_property
    def _spans(self) -> list[list[Span]]:
        """The levels from the coarsest down to the phrases."""
        coarser = (whole_phrases(self.melody, ends) for ends in self.levels if len(ends) < len(self.phrases))
        sections = (spans_of(self.melody, level, self._letters_of([one.runs for one in level])) for level in coarser)
        return [*sections, self.phrase_spans]

    @property
    def sections(self) -> list[Span]:
        """The coarsest level."""
        return self._spans[0]

    @cached_property
    def _line(self) -> Line:
        return Line(self.melody)

    @cached_property
    def level_letters(self) -> tuple[tuple[str, ...], ...]:
        """The letters of each of `levels`. Every level starts again from A."""
        ideas = (idea_letters(self._line, ends) for ends in self.levels[len(self._spans) :])
        return *(tuple(span.letter for span in spans) for spans in self._spans), *ideas

    @property
    def phrase_bars(self) -> tuple[float | None, ...]:
        """Each phrase's length, up to the next one's first note, in whole or half bars; None with no metre."""
        meters = self.melody.meter
        return tuple(s.bars + s.interlude if all(meters[s.first : s.last + 1]) else None for s in self.phrase_spans)

    @cached_property
    def names(self) -> list[Name]:
        """The outline's names for the whole piece and for its periods and sentences, on this melody's notes."""
        return names_in(self.outline, self.melody) if self.outline else []

    @cached_property
    def played(self) -> Played:
        melody, letters = self.melody, self.phrase_letters
        if not melody.signs:
            return Played(letters, tuple(range(len(letters))), ("A",))
        performance = perform(melody)
        family = list(map(plain, letters))

        def sound(notes: Sequence[int]) -> Hashable:
            return tuple(melody.pitch[note] for note in notes), tuple(melody.duration_ticks[n] for n in notes[:-1])

        known = {sound(phrase.notes): letter for phrase, letter in zip(self.phrases, letters)}
        return Played(
            lettered(
                (family[phrase], known.get(heard := sound(notes), heard)) for phrase, notes in performance.phrases
            ),
            tuple(phrase for phrase, _ in performance.phrases),
            self._letters_of([[notes] for notes in performance.sections]) or ("A",),
        )

    @cached_property
    def _bars(self) -> Any:
        return bar_numbers(self.melody.bar)

    def differences(self, relation: Relation) -> list[Difference]:
        """Where its target differs from its source, and where the source does from the target."""
        return differences_of(relation, self._line, self.phrases, self._bars)

    def _differences(self) -> list[Sequence[Difference]]:
        """Of each phrase from its closest relative, if they have one letter; of a later ending, from the first."""
        named = [r for r in self.relations if self.phrases[r.target].completes in (None, r.source)]
        spans, closest = self.phrase_spans, text.closest_relations(self.phrase_spans, named)
        return [
            self.differences(found)
            if (found := closest.get(index)) and spans[found.source].family == span.family
            else ()
            for index, span in enumerate(spans)
        ]

    def to_record(self) -> dict[str, Any]:
        """What ``form --json`` prints."""
        return to_record(self.melody) | {
            "phrase_letters": self.phrase_letters,
            "letters_by": self.letters_by,
            "levels": self.levels,
            "level_letters": self.level_letters,
            **(self.outline.to_record() if self.outline else {"form": None, "form_confidence": None, "outline": []}),
            "names": [dict(zip(("name", "first_note", "last_note", "evidence"), name)) for name in self.names],
            "relations": [r.to_record() | differences_record(self.differences(r), "source_") for r in self.relations],
            "phrase_bars": self.phrase_bars,
            "played_letters": self.played.letters,
            "played_phrases": self.played.phrases,
            "played_sections": self.played.sections,
            **({} if self.note_sets is None else {"note_sets": self.note_sets}),
        }

    def _imitations(self) -> list[str]:
        if self.note_sets is None:
            return text.imitation_column(self.phrases, self.phrase_spans, self.relations)
        return list(map(" ".join, self.note_sets))

    def csv_rows(self) -> Iterator[tuple[object, ...]]:
        """A row of `CSV_COLUMNS` for each phrase."""
        melody, names = self.melody, self.melody.note_names
        columns = zip(self.phrases, self.phrase_letters, self.phrase_bars, self._imitations(), self._differences())
        for (first, last, number, *_), letter, bars, imitates, differences in columns:
            yield (
                *(melody.id, melody.source, melody.title, melody.part, melody.phrases_from, melody.model),
                *(number, letter, *self._section_of(first, last)),
                *(first, last, melody.bar[first], melody.bar[last], bars, imitates),
                "; ".join(name.name for name in self.names if name.first <= last and first <= name.last),
                *(lyrics_of(melody, first, last), " ".join(names[first : last + 1]), melody.meter_inferred),
                self.outline and "; ".join(span.title for span in self._holding(first, last) if span.name),
                in_words(differences),
            )

    @cached_property
    def _shown(self) -> list[OutlineSpan]:
        return self.outline.shown if self.outline else []

    def _holding(self, first: int, last: int) -> list[OutlineSpan]:
        middle = self.melody.start + Fraction(
            self.melody.onset_ticks[(first + last) // 2], self.melody.ticks_per_quarter
        )
        return [span for span in self._shown if span.onset <= middle < span.end]

    def _section_of(self, first: int, last: int) -> tuple[int, str]:
        """The number and letter of the section that holds a phrase."""
        if self.outline and (held := self._holding(first, last)):
            return self.outline.largest.index(held[0]) + 1, held[0].letter
        section = bisect_left(self.levels[0], last)
        return section + 1, self.sections[section].letter

    def __repr__(self) -> str:
        melody, phrases, played = self.melody, self.phrase_spans, self.played
        lines = [melody.heading, *(self.outline.lines() if self.outline else ())]
        in_strains = not self.outline or self.outline.form in (None, "binary", "bar form")
        if in_strains and len(played.sections) > 1 and len(played.letters) > len(text.without_endings(phrases)):
            lines.append(f"  strains as played: {' '.join(map(written, played.sections))}")
        if not text.is_long(phrases):
            lines.append(f"  phrases: {text.letter_line(phrases)}" + " (one phrase)" * (len(phrases) == 1))
            if played.letters != self.phrase_letters:
                lines.append(f"  as played: {' '.join(map(written, played.letters))}")
        last = [["imitates" if self.note_sets is None else "set", *self._imitations()]]
        if any(differences := list(map(shortened, self._differences()))):
            last.append(["differs in", *differences])
        return "\n".join([*lines, text.phrase_table(melody, self.phrases, phrases, *last)])

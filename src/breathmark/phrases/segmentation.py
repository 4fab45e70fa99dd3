"""A melody with the phrases that were found in it."""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from math import isnan
from textwrap import fill
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from breathmark.display import counted, table
from breathmark.errors import printable
from breathmark.formats.jsonl import to_record
from breathmark.music.clock import Clock
from breathmark.music.heard import WholePhrase, whole_phrases
from breathmark.music.melody import Melody
from breathmark.music.passages import bars_of, opening_on, sung_on
from breathmark.music.score import BREATH_SIGN, Score
from breathmark.music.verses import as_sung
from breathmark.notebook import Illustrated

RUNS_ON = "the sense runs on"
_WIDTH = 100
CSV_COLUMNS = (
    *("id", "source", "title", "part", "model", "phrase", "first_note", "last_note", "first_bar", "last_bar"),
    *("onset", "length", "confidence", "words", "notes", "section", "reasons", "phrases_from", "ending"),
    *("out_of_breath", "part_confidence", "start_seconds", "end_seconds", "start_tick", "end_tick", "meter_inferred"),
    *("letter", "clip"),
)


class Phrase(NamedTuple):
    """A later ending has its own ``first`` note, but its bars and words start with those that lead to it."""

    first: int
    last: int
    confidence: float  # that a phrase ends with its last note
    bars: str
    words: str
    onset: Fraction  # in quarters from the start of the score
    seconds: float | None  # at which it starts, where there is a tempo
    letter: str | None  # None from a bare `Segmenter`, or with too many phrases to compare


class Reason(NamedTuple):
    text: str
    own: bool  # whether the model decided by it; otherwise it is only true of the music


class VerseBreaths(NamedTuple):
    phrase_ends: tuple[int, ...]
    out_of_breath: dict[int, float]  # the seconds of each phrase that is too long and so staggered, by its last note
    no_breath: tuple[int, ...]  # the last notes of lines over whose ends the sense runs on


def _bars(melody: Melody, phrase: WholePhrase) -> str:
    return ", ".join([bars_of(melody, run[0], run[-1]) for run in phrase.runs])


def _described(melody: Melody, phrase: WholePhrase) -> tuple[str, str, str]:
    return _bars(melody, phrase), str(sum(map(len, phrase.runs))), opening_on(melody, phrase.runs)


def _quarters(melody: Melody, phrase: WholePhrase) -> float:
    """From its first note's onset to its last one's end."""
    onsets, last = melody.onset_ticks, phrase.last
    return (
        onsets[last] + melody.duration_ticks[last] - onsets[phrase.runs[0][0]] - phrase.skipped
    ) / melody.ticks_per_quarter


def _in_midi(melody: Melody, first: int, last: int) -> tuple[float | None, ...]:
    """Seconds and ticks at which a passage starts and ends in a MIDI file."""
    if not melody.seconds:
        return (None,) * 4
    place, releases = melody.place, melody.end_seconds
    ticks = (place[first][1], place[last][-1]) if place and len(place[first]) > 1 else (None, None)
    return round(melody.seconds[first], 6), round(releases[last], 6) if releases else None, *ticks


@dataclass(repr=False, eq=False)
class Segmentation(Illustrated):
    melody: Melody  # its phrase_ends are the ones found
    probability: NDArray[np.float64]  # for each note, that a phrase ends with it; NaN for another model's phrases
    extras: dict[str, Any] = field(default_factory=dict)  # the model's further JSON fields, such as strength
    levels: tuple[tuple[int, ...], ...] = ()  # nested ends, coarsest first; one of them is `phrase_ends`
    section_ends: tuple[int, ...] | None = None
    reasons: list[list[Reason]] | None = None  # for each boundary
    verses: dict[int, VerseBreaths] = field(default_factory=dict)  # by number, with a length in seconds
    outlined: bool = False  # whether its text is the `outline`
    tempo: float | None = None  # the user's, in place of the score's
    lettering: Callable[[Melody], tuple[str, ...]] | None = None  # it is slow, and so is asked only when needed
    clips: Sequence[str] = ()  # the file that each phrase was written into
    score: Score | None = None  # only while clips of all its tracks are cut

    @cached_property
    def letters(self) -> tuple[str | None, ...]:
        return (self.lettering and self.lettering(self.melody)) or (None,) * len(self.melody.spans)

    @property
    def phrase_ends(self) -> tuple[int, ...]:
        return self.melody.phrase_ends or ()

    @property
    def _shown(self) -> VerseBreaths:
        return self.verses.get(self.melody.verse or 1) or VerseBreaths(self.phrase_ends, {}, ())

    @property
    def out_of_breath(self) -> dict[int, float]:
        return self._shown.out_of_breath

    @property
    def phrases(self) -> list[Phrase]:
        melody, clock = self.melody, Clock.of_melody(self.melody, self.tempo)
        return [
            Phrase(
                whole.first,
                whole.last,
                float(self.probability[whole.last]),
                _bars(melody, whole),
                sung_on(melody, whole.runs),
                onset := melody.start + melody.onset[whole.first],
                float(clock.seconds(float(onset))) if clock.known else None,
                letter,
            )
            for whole, letter in zip(whole_phrases(melody), self.letters)
        ]

    def confidence(self, note: int) -> float | None:
        return None if isnan(chance := float(self.probability[note])) else round(chance, 3)

    @property
    def doubt(self) -> float:
        """How many wrong decisions to expect for each phrase."""
        chances, ends = self.probability.tolist(), self.phrase_ends
        return float(sum(chances) + sum([1 - 2 * chances[end] for end in ends])) / len(ends)

    def to_record(self) -> dict[str, Any]:
        """What ``segment --json`` prints."""
        record = to_record(self.melody)
        known = not isnan(doubt := self.doubt)
        record["probability"] = self.probability.round(3).tolist() if known else None
        record["doubt"] = round(doubt, 3) if known else None
        record["levels"] = self.levels
        if self.section_ends is not None:
            record["section_ends"] = self.section_ends
        if self.reasons is not None:
            record["reasons"] = [[reason._asdict() for reason in reasons] for reasons in self.reasons]
        if self.out_of_breath:
            record["out_of_breath"] = list(self.out_of_breath)
        for entry, breaths in zip(record.get("verses", ()), self.verses.values()):
            entry |= {name: list(notes) for name, notes in breaths._asdict().items() if notes}
        return record | self.extras

    def _sections(self) -> list[int] | None:
        """Each phrase's section, from 1."""
        if self.section_ends is None:
            return None
        sections = whole_phrases(self.melody, self.section_ends)
        return [sections[bisect_left(self.section_ends, end)].number for end in self.phrase_ends]

    def _why(self, phrase: int) -> list[str]:
        reasons = self.reasons[phrase] if self.reasons else []
        groups = {
            "because": [r.text for r in reasons if r.own],
            "observed": [r.text for r in reasons if not r.own],
        }
        return [f"{label}: {'; '.join(texts)}" for label, texts in groups.items() if texts]

    def _breath_remarks(self, phrase: WholePhrase) -> Iterator[str]:
        for note in self._shown.no_breath:
            if phrase.first <= note <= phrase.last:
                words = printable(sung_on(self.melody, [range(phrase.first, note + 1)])).split()
                yield "no breath" + "".join(f' after "{word}"' for word in words[-1:]) + f": {RUNS_ON}"
        if seconds := self.out_of_breath.get(phrase.last):
            yield f"stagger: it lasts {seconds:.1f} seconds, with no good place to breathe"

    def _verse_text(self, number: int) -> str:
        """Its words, with a tick for each breath."""
        (ends, too_long, no_breath), (syllables, word_end) = self.verses[number], as_sung(self.melody, number)[0]
        texts = [(text + " " * ends_word if text else "") for text, ends_word in zip(syllables, word_end)]
        for note in no_breath:
            texts[note] += "(no\xa0breath) "
        for first, last in zip((0, *(end + 1 for end in ends)), ends):
            texts[first] = "(stagger) " * (last in too_long) + texts[first]
            texts[last] += f"{BREATH_SIGN} " * (last != ends[-1])
        label = f"  verse {number}: "
        lines = fill(printable("".join(texts)), _WIDTH, initial_indent=label, subsequent_indent=" " * len(label))
        return lines.replace("\xa0", " ")

    def csv_rows(self) -> Iterator[tuple[object, ...]]:
        """A row of `CSV_COLUMNS` for each phrase, and for each later ending."""
        melody, sections, names = self.melody, self._sections(), self.melody.note_names
        for index, phrase in enumerate(whole_phrases(melody)):
            first, last = phrase.first, phrase.last
            yield (
                *(melody.id, melody.source, melody.title, melody.part, melody.model, phrase.number, first, last),
                *(melody.bar[first], melody.bar[last], melody.time_in_score(first)),
                *(round(_quarters(melody, phrase), 6), self.confidence(last), sung_on(melody, phrase.runs)),
                *(" ".join([names[note] for note in phrase.notes]), sections and sections[index]),
                *(" / ".join(self._why(index)), melody.phrases_from, phrase.ending),
                round(self.out_of_breath[last], 3) if last in self.out_of_breath else None,
                *(melody.part_confidence, *_in_midi(melody, first, last), melody.meter_inferred),
                *(self.letters[index], self.clips[index] if self.clips else None),
            )

    def outline(self) -> str:
        """Every level as text, with each group indented under the one that holds it."""
        melody, levels = self.melody, self.levels
        numbers = {(phrase.first, phrase.last): phrase.name for phrase in whole_phrases(melody)}
        groups: dict[tuple[int, int], tuple[int, WholePhrase]] = {}
        for depth, ends in enumerate(levels):
            for group in whole_phrases(melody, ends):
                span = group.first, group.last
                # A later ending stands beside the phrase that it completes.
                if span not in groups or (group.completes is not None and ends == self.phrase_ends):
                    groups[span] = depth, group
        rows = [("bars", "notes", "phrase", "opening")]
        for span, (depth, group) in sorted(groups.items(), key=lambda item: (item[0][0], item[1][0])):
            bars, notes, opening = _described(melody, group)
            rows.append(("  " * depth + bars, notes, numbers.get(span, ""), opening))
        return f"{self._heading()} among {counted(len(levels), 'level')}\n{table(rows, '  ')}"

    def _heading(self, phrases: list[WholePhrase] | None = None) -> str:
        count = max(phrase.number for phrase in phrases or whole_phrases(self.melody))
        author = "" if self.melody.phrases_from == "model" else f" from the {self.melody.phrases_from}"
        return f"{self.melody.heading}, {counted(count, 'phrase')}{author}"

    def __repr__(self) -> str:
        if self.outlined:
            return self.outline()
        melody, phrases = self.melody, whole_phrases(self.melody)
        rows = [["phrase", "bars", "notes", "confidence", "opening"]]
        for phrase in phrases:
            sure = (
                "end" if phrase.last == len(melody) - 1 else f"{self.probability[phrase.last]:.2f}".replace("nan", "-")
            )
            bars, notes, opening = _described(melody, phrase)
            rows.append([phrase.name, bars, notes, sure, opening])
        if sections := self._sections():
            labels = ["section", *(str(s) if s != before else "" for before, s in zip([0, *sections], sections))]
            rows = [[label, *row] for label, row in zip(labels, rows)]
        header, *body = table(rows, "  ").split("\n")
        lines = [self._heading(phrases), header]
        for index, (line, phrase) in enumerate(zip(body, phrases)):
            remarks = self._why(index) if self.reasons else []
            remarks += self._breath_remarks(phrase) if self.verses else ()
            lines += [line, *(f"          {remark}" for remark in remarks)]
        if len(self.verses) > 1 and not melody.verse:
            lines += map(self._verse_text, self.verses)
        return "\n".join(lines)

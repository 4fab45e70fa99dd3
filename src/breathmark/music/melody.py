"""A line through a score: what phrase models see, and what JSON Lines hold."""

from bisect import bisect_left
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from itertools import groupby
from typing import Any, Literal, NamedTuple, TypeVar, get_args

from breathmark.display import counted, table, titled
from breathmark.errors import printable
from breathmark.music.key import Key as Key
from breathmark.music.key import inferred_spelling

Labels = Literal["phrases", "fermatas", "breaths"]  # which marks are a file's own phrases
Author = Literal["file", "user", "model"]
# At one barline, what closes comes before what opens. The jumps stand where they take effect.
SignKind = Literal[
    "ending_end", "repeat_end", "fine", "to_coda", "da_capo", "dal_segno", "double_bar",
    "segno", "coda", "repeat_start", "ending",
]  # fmt: skip
_SIGN_KINDS = get_args(SignKind)
PHRASE_FIELDS = "phrase_ends", "phrases_from", "model", "verse_ends"  # of `Melody`
Place = tuple[int, ...]
_Item = TypeVar("_Item")


class Sign(NamedTuple):
    """A repeat sign, a double bar, an edge of a numbered ending, or a jump, at a time in ticks."""

    tick: int
    kind: SignKind
    passes: tuple[int, ...] = ()  # for an ending, the times through on which it is played


class Verse(NamedTuple):
    """The words of one verse, note by note, as in `Melody`."""

    syllables: tuple[str | None, ...]
    word_end: tuple[bool, ...]


ByVerse = Mapping[int, tuple[int, ...]]  # some notes for each verse, by its number from 1


def sign_order(sign: tuple[Any, ...]) -> tuple[Any, ...]:
    return sign[0], _SIGN_KINDS.index(sign[1]), sign[2]


@dataclass(frozen=True, repr=False)
class Melody:
    """One line of notes with exact times. The first note starts at 0, and rests are the gaps.

    Times are stored as whole ticks, ``ticks_per_quarter`` to a quarter note; `onset`, `duration` and
    `bar_position` give them as fractions of a quarter. A boundary is the index of a phrase's last note.
    """

    pitch: tuple[int, ...]
    onset_ticks: tuple[int, ...]
    duration_ticks: tuple[int, ...]
    position_ticks: tuple[int | None, ...]
    ticks_per_quarter: int
    meter: tuple[str | None, ...]
    bar: tuple[str | None, ...]
    spelling: tuple[str, ...] | None = None
    syllables: tuple[str | None, ...] | None = None
    word_end: tuple[bool, ...] | None = None  # true on the note that carries a word's last syllable
    verses: tuple[Verse, ...] = field(default=(), kw_only=True)  # all of them, where there are several
    verse: int | None = field(default=None, kw_only=True)  # the one above, if it was asked for; else that is the first
    keys: tuple[Key, ...] = ()
    signs: tuple[Sign, ...] = ()
    final_rest_ticks: int = 0
    tempo: float | None = None  # quarter notes a minute
    seconds: tuple[float, ...] | None = None  # each note's onset in a MIDI file
    end_seconds: tuple[float, ...] | None = None  # and its release
    performed: bool = False  # played freely, so that the times are not note values
    meter_inferred: bool = False  # the bars come from the notes, and not from the file
    # What the rest of the score says, by name, as a whole number for each note. See `breathmark.lines.evidence`.
    evidence: Mapping[str, tuple[int, ...]] = field(default_factory=dict, hash=False)

    # Marks stand apart from the notes, so that no model sees them by accident.
    fermatas: tuple[int, ...] = ()
    breaths: tuple[int, ...] = ()
    phrase_ends: tuple[int, ...] | None = None
    phrases_from: Author | None = None
    model: str | None = None  # which model, if the phrases are from one
    pinned: bool = field(default=False, compare=False, kw_only=True)  # a correction gave them, whoever's they are
    # Where each verse has phrases of its own, their ends; and the breath marks that stand in its line of words.
    verse_ends: ByVerse = field(default_factory=dict, hash=False, kw_only=True)
    verse_breaths: ByVerse = field(default_factory=dict, hash=False, kw_only=True)

    id: str = "melody"
    source: str | None = None
    piece: int = 0  # which tune or movement of the source
    title: str | None = None
    part: str | None = None
    part_number: str | None = None  # what --part takes to choose it: "2", or "2.2" for a lower voice
    part_confidence: float | None = None  # where the part was a guess, the chance that it is the melody
    part_reason: str | None = None
    start: Fraction = Fraction(0)  # the first note's time in the score
    place: tuple[Place, ...] | None = field(default=None, compare=False)  # see docs/formats.md

    def __len__(self) -> int:
        return len(self.pitch)

    def __repr__(self) -> str:
        return f"<Melody {self.id!r}: {len(self)} notes>"

    @property
    def heading(self) -> str:
        """Which melody this is, and which part was taken."""
        name = titled(self.title, self.id)
        details = [self.source] if self.source else []
        if self.part:
            guess = f" (confidence {self.part_confidence:.2f}: {self.part_reason})" if self.part_confidence else ""
            details.append(f"part {self.part}{guess}")
        if self.meter_inferred:
            details.append(f"bars of {self.meter[0]} inferred")
        return printable(f"{name}: {', '.join(details)}" if details else name)

    def __str__(self) -> str:
        """Bar by bar. A note is ``name:quarters``, and ``}`` closes a phrase."""
        facts = [counted(len(self), "note"), ", ".join(filter(None, dict.fromkeys(self.meter))) or "no metre"]
        if self.key and self.key.tonic:
            facts.append(f"{self.key.tonic} {self.key.mode or ''}".strip())
        if self.phrase_ends:
            # A phrase with two endings has two ends.
            noun = "phrase end" if any(sign.kind in ("ending", "coda") for sign in self.signs) else "phrase"
            author = f"model {self.model}" if self.model else f"the {self.phrases_from}"
            facts.append(f"{counted(len(self.phrase_ends), noun)} from {author}")
        after = [f' "{text}"' if text else "" for text in self.syllables or [None] * len(self)]
        for mark, notes in (" (fermata)", self.fermatas), (" (breath)", self.breaths), (" }", self.phrase_ends or ()):
            for note in notes:
                after[note] += mark

        def show(note: int) -> str:
            rest = self.onset[note + 1] - self.onset[note] - self.duration[note] if note + 1 < len(self) else 0
            return f"{self.note_names[note]}:{self.duration[note]}{after[note]}" + f"  rest:{rest}" * (rest > 0)

        rows = [
            [
                printable(f"bar {row}" if isinstance(row, str) else f"note {8 * row + 1}"),
                printable("  ".join(map(show, notes))),
            ]
            for row, notes in groupby(range(len(self)), lambda note: self.bar[note] or note // 8)
        ]
        return f"{self.heading}\n  {printable('; '.join(facts))}\n{table(rows, '  ')}"

    @cached_property
    def onset(self) -> tuple[Fraction, ...]:
        return tuple(Fraction(tick, self.ticks_per_quarter) for tick in self.onset_ticks)

    @cached_property
    def duration(self) -> tuple[Fraction, ...]:
        return tuple(Fraction(tick, self.ticks_per_quarter) for tick in self.duration_ticks)

    @cached_property
    def bar_position(self) -> tuple[Fraction | None, ...]:
        """Quarters since the start of the notional full bar; None with no metre."""
        return tuple(None if t is None else Fraction(t, self.ticks_per_quarter) for t in self.position_ticks)

    @property
    def end_tick(self) -> int:
        """When it is over, with any final rest."""
        return self.onset_ticks[-1] + self.duration_ticks[-1] + self.final_rest_ticks

    @property
    def staff(self) -> str:
        """The `part_number` of its staff's top voice."""
        return (self.part_number or "").partition(".")[0]

    @property
    def key(self) -> Key | None:
        """The opening key."""
        return self.keys[0] if self.keys else None

    @cached_property
    def note_names(self) -> tuple[str, ...]:
        """The file's spellings, or those of the melody's key where it has none."""
        return self.spelling or inferred_spelling(self)

    @property
    def spans(self) -> list[tuple[int, int]]:
        """The first and last note of each phrase; one span if the melody is unmarked."""
        ends = self.phrase_ends or (len(self) - 1,)
        return list(zip((0, *(end + 1 for end in ends)), ends))

    @property
    def shared_ends(self) -> set[int]:
        """Those that every verse has."""
        return set.intersection(*map(set, self.verse_ends.values() or [self.phrase_ends or ()]))

    def time_in_score(self, note: int) -> float:
        """A note's onset as tables give it: in quarters from the start of the score."""
        start, unit = self.start, self.ticks_per_quarter
        return round(
            (start.numerator * unit + self.onset_ticks[note] * start.denominator) / (start.denominator * unit), 6
        )

    def words_of(self, verse: int) -> Verse:
        """A verse that this line lacks has no syllables."""
        if verse <= len(self.verses):
            return self.verses[verse - 1]
        own = self.syllables if not self.verses and verse == (self.verse or 1) else None
        return Verse(own or (None,) * len(self), (own and self.word_end) or (True,) * len(self))

    def rests_after(self, note: int) -> bool:
        """Whether a rest follows a note, or the melody ends with it."""
        return note + 1 == len(self) or self.onset_ticks[note] + self.duration_ticks[note] < self.onset_ticks[note + 1]

    def note_before(self, tick: int) -> int:
        """The last note that starts before ``tick``, or -1."""
        return bisect_left(self.onset_ticks, tick) - 1

    def with_marks(self, **marks: Any) -> "Melody":
        """`dataclasses.replace` for marks and credits, at a tenth of its cost. The notes' cached values still hold."""
        copy = object.__new__(Melody)
        copy.__dict__.update(self.__dict__, **marks)
        return copy

    def with_phrases(
        self, ends: Iterable[int], author: Author, model: str | None = None, verses: Mapping[int, Iterable[int]] = {}
    ) -> "Melody":
        """A copy with these boundaries, and with those of any ``verses`` that have their own. The last note is one."""

        def closed(ends: Iterable[int]) -> tuple[int, ...]:
            return tuple(sorted({*map(int, ends), len(self) - 1}))

        verse_ends = {number: closed(own) for number, own in verses.items()}
        phrase_ends = verse_ends.get(self.verse or 1) or closed(ends)
        return self.with_marks(
            phrase_ends=phrase_ends, phrases_from=author, model=model, verse_ends=verse_ends, pinned=False
        )

    def unphrased(self, **marks: Any) -> "Melody":
        """A copy without phrases, and with any other of these marks."""
        return self.with_marks(phrase_ends=None, phrases_from=None, model=None, verse_ends={}, **marks)

    def unmarked(self) -> "Melody":
        """A copy without phrases or breath marks, fit to show a model."""
        if self.phrase_ends is None and not self.breaths and not self.verse_breaths:
            return self
        return self.unphrased(breaths=(), verse_breaths={})

    def excerpt(self, first: int, last: int) -> "Melody":
        """Notes ``first`` to ``last``, both included, as a melody of their own."""

        def cut(values: tuple[_Item, ...] | None) -> tuple[_Item, ...] | None:
            return values and values[first : last + 1]

        def renumber(notes: Iterable[int]) -> tuple[int, ...]:
            return tuple(note - first for note in notes if first <= note <= last)

        notes = slice(first, last + 1)
        origin = self.onset_ticks[first]
        end = self.onset_ticks[last] + self.duration_ticks[last]
        until = self.onset_ticks[last + 1] if last + 1 < len(self) else end + self.final_rest_ticks
        opening_key = [key._replace(note=0) for key in self.keys if key.note <= first][-1:]
        later_keys = [key._replace(note=key.note - first) for key in self.keys if first < key.note <= last]
        return replace(
            self,
            pitch=self.pitch[notes],
            onset_ticks=tuple(tick - origin for tick in self.onset_ticks[notes]),
            duration_ticks=self.duration_ticks[notes],
            position_ticks=self.position_ticks[notes],
            meter=self.meter[notes],
            bar=self.bar[notes],
            spelling=cut(self.spelling),
            syllables=cut(self.syllables),
            word_end=cut(self.word_end),
            verses=tuple(Verse(verse.syllables[notes], verse.word_end[notes]) for verse in self.verses),
            seconds=cut(self.seconds),
            end_seconds=cut(self.end_seconds),
            place=cut(self.place),
            evidence={name: values[notes] for name, values in self.evidence.items()},
            keys=(*opening_key, *later_keys),
            signs=tuple(s._replace(tick=s.tick - origin) for s in self.signs if origin < s.tick < until),
            final_rest_ticks=until - end,
            fermatas=renumber(self.fermatas),
            breaths=renumber(self.breaths),
            phrase_ends=self.phrase_ends and renumber(sorted({*self.phrase_ends, last})),
            verse_ends={verse: renumber(sorted({*ends, last})) for verse, ends in self.verse_ends.items()},
            verse_breaths={verse: renumber(marks) for verse, marks in self.verse_breaths.items()},
            start=self.start + Fraction(origin, self.ticks_per_quarter),
        )

"""The form of a melody: letters for its phrases, and the imitations between them."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any, NamedTuple

from breathmark.display import bars_of, heading, opening_of, table
from breathmark.formats.jsonl import to_record
from breathmark.music.heard import perform
from breathmark.music.melody import Melody
from breathmark.music.meter import parse_meter
from breathmark.patterns.compare.imitation import Imitation, imitations
from breathmark.patterns.compare.passage import Line, Passage
from breathmark.patterns.compare.transformations import Transformation
from breathmark.patterns.form.letters import families, lettered
from breathmark.patterns.phrasing import past_limits

_REPEAT = Transformation()
_DEVICE_DOUBT = 0.1


class Relation(NamedTuple):
    """How a later phrase imitates an earlier one."""

    source: int
    target: int
    change: Transformation
    similarity: float
    notes: Sequence[tuple[int, int]]  # the corresponding notes, as indices in the melody

    @property
    def kinds(self) -> tuple[str, ...]:
        return self.change.kinds

    @property
    def wording(self) -> str:
        return self.change.wording

    def to_record(self) -> dict[str, Any]:
        return {
            "source": self.source,
            "target": self.target,
            **self.change.to_record(),
            "similarity": round(self.similarity, 3),
            "notes": self.notes,
        }


class Played(NamedTuple):
    """The form with repeats and endings."""

    letters: tuple[str, ...]
    phrases: tuple[int, ...]  # the written phrase that each mostly is
    sections: tuple[str, ...]  # a letter for each pass through the music between repeat signs or double bars


@dataclass(repr=False, eq=False)
class Form:
    melody: Melody
    phrase_letters: tuple[str, ...]
    relations: list[Relation]
    note_sets: list[list[str]] | None = None  # under Apriori, each phrase's longest frequent set

    @cached_property
    def phrase_bars(self) -> tuple[float | None, ...]:
        """Each phrase's length, up to the next one's first note, in whole or half bars; None with no metre."""
        return tuple(_bars(self.melody, first, last) for first, last in self.melody.spans)

    @cached_property
    def played(self) -> Played:
        melody, letters = self.melody, self.phrase_letters
        if not melody.signs:
            return Played(letters, tuple(range(len(letters))), ("A",))
        performance = perform(melody)
        family = [letter.rstrip("'") for letter in letters]

        def sound(notes: Sequence[int]) -> Hashable:
            return tuple(melody.pitch[note] for note in notes), tuple(melody.duration_ticks[n] for n in notes[:-1])

        written = [list(range(first, last + 1)) for first, last in melody.spans]
        known = {sound(notes): letter for notes, letter in zip(written, letters)}
        return Played(
            lettered(
                (family[phrase], letters[phrase] if notes == written[phrase] else known.get(sound(notes), sound(notes)))
                for phrase, notes in performance.phrases
            ),
            tuple(phrase for phrase, _ in performance.phrases),
            _section_letters(melody, family, performance.sections),
        )

    def to_record(self) -> dict[str, Any]:
        """What ``form --json`` prints."""
        return to_record(self.melody) | {
            "phrase_letters": self.phrase_letters,
            "relations": [relation.to_record() for relation in self.relations],
            "phrase_bars": self.phrase_bars,
            "played_letters": self.played.letters,
            "played_phrases": self.played.phrases,
            "played_sections": self.played.sections,
            **({} if self.note_sets is None else {"note_sets": self.note_sets}),
        }

    def __repr__(self) -> str:
        melody, letters = self.melody, self.phrase_letters
        lines = [heading(melody), f"  form: {' '.join(letters)}" + (" (one phrase)" if len(letters) == 1 else "")]
        if self.played.letters != letters:
            lines.append(f"  as played: {' '.join(self.played.letters)}")
        if len(self.played.sections) > 1:
            lines.append(f"  sections as played: {' '.join(self.played.sections)}")
        closest: dict[int, Relation] = {}
        for relation in sorted(self.relations, key=lambda r: (-r.similarity, r.change.devices)):
            closest.setdefault(relation.target, relation)
        rows = [["phrase", "letter", "bars", "length", "opening", "imitates" if self.note_sets is None else "set"]]
        for phrase, ((first, last), bars) in enumerate(zip(melody.spans, self.phrase_bars)):
            length = "-" if bars is None else f"{bars:g} bar{'s' * (bars != 1)}"
            place = [bars_of(melody, first, last), length, opening_of(melody, first, last)]
            link = _describe(closest.get(phrase)) if self.note_sets is None else " ".join(self.note_sets[phrase])
            rows.append([str(phrase + 1), letters[phrase], *place, link])
        return "\n".join([*lines, table(rows, "  ")])


def _describe(relation: Relation | None) -> str:
    if relation is None:
        return ""
    likeness = f" ({relation.similarity:.2f})" if relation.change.varied else ""
    return f"{relation.source + 1}, {relation.wording}{likeness}"


def _section_letters(melody: Melody, family: Sequence[str], sections: Sequence[range]) -> tuple[str, ...]:
    """Sections share a letter if they have as many bars' worth of the same phrases; a prime shows other notes."""
    spans = melody.spans

    def phrases(notes: range) -> Hashable:
        inside = [family[p] for p, (first, last) in enumerate(spans) if (first + last) // 2 in notes]
        return tuple(inside) or notes

    names = {notes: (phrases(notes), melody.pitch[notes.start : notes.stop]) for notes in set(sections)}
    return lettered(names[notes] for notes in sections) or ("A",)


def _bars(melody: Melody, first: int, last: int) -> float | None:
    meters = melody.meter[first : last + 1]
    if None in meters:
        return None
    times = melody.onset_ticks[first : last + 2]
    if last + 1 == len(melody):
        times += (times[-1] + melody.duration_ticks[-1] + melody.final_rest_ticks,)
    bars = 0.0
    start = 0
    for stop in range(1, len(meters) + 1):
        if stop == len(meters) or meters[stop] != meters[start]:
            meter = parse_meter(meters[start] or "")
            bars += (times[stop] - times[start]) * meter.denominator / (4 * meter.numerator * melody.ticks_per_quarter)
            start = stop
    # Upbeats of different lengths do not change what a musician counts.
    return round(bars) if bars > 0.6 and abs(bars - round(bars)) < 0.4 else max(round(2 * bars), 1) / 2


def _kinship(imitation: Imitation) -> float:
    """How strongly an imitation argues for one letter. However many its ornaments, a phrase stays the same."""
    change = imitation.change
    return imitation.similarity - _DEVICE_DOUBT * change.devices if change.varied else 1.0


class _Phrases:
    """A melody's phrases, and the pairs of them that need comparing: repeats are compared once."""

    def __init__(self, melody: Melody) -> None:
        line = Line(melody)
        self.melody = melody
        self.passages = [line.passage(first, last) for first, last in melody.spans]
        firsts: dict[Hashable, int] = {}
        self.version = [firsts.setdefault(p.identity, phrase) for phrase, p in enumerate(self.passages)]
        self.pairs = list(dict.fromkeys(pair for pair in combinations(self.version, 2) if pair[0] != pair[1]))

    def form(self, found: dict[tuple[int, int], Imitation]) -> Form:
        relations = []
        passages, version = self.passages, self.version
        for source, target in combinations(range(len(passages)), 2):
            before, after = version[source], version[target]
            if before == after:
                notes: Sequence[tuple[int, int]] = list(zip(passages[source].notes, passages[target].notes))
                relations.append(Relation(source, target, _REPEAT, 1.0, notes))
            elif imitation := found.get((before, after)):
                notes = imitation.notes
                if (before, after) != (source, target):
                    left, right = (passages[p].notes[0] - passages[version[p]].notes[0] for p in (source, target))
                    notes = [(old + left, new + right) for old, new in notes]
                relations.append(Relation(source, target, imitation.change, imitation.similarity, notes))
        family = families(len(passages), {pair: _kinship(imitation) for pair, imitation in found.items()})
        return Form(self.melody, lettered((family[first], first) for first in version), relations)


def analyse_forms(melodies: Sequence[Melody]) -> list[Form]:
    """The form of each melody, by its ``phrase_ends``. Raises for one that is `past_limits`."""
    for melody in melodies:
        if error := past_limits(melody):
            raise error
    phrased = [_Phrases(melody) for melody in melodies]
    pairs: list[tuple[Passage, Passage]] = [(p.passages[a], p.passages[b]) for p in phrased for a, b in p.pairs]
    found = iter(imitations(pairs))
    return [p.form({pair: imitation for pair, imitation in zip(p.pairs, found) if imitation}) for p in phrased]

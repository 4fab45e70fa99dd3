"""What is known of a score's harmony, and how it is written out."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, NamedTuple

from breathmark.display import table, titled
from breathmark.errors import printable
from breathmark.harmony.evidence import Curves, with_cadences
from breathmark.harmony.slices import Sounds
from breathmark.music.labels import CADENCE_TYPES
from breathmark.music.melody import Author, Melody

_COLUMNS = ("id", "source", "title", "onset", "bar", "beat", "type", "key", "probability", "single_line")
CSV_COLUMNS = (*_COLUMNS, "meter_inferred", "by")
EXPLAINED_COLUMNS = (*_COLUMNS, "chords", "bass", "top", "meter_inferred", "by")
_SINGLE_LINE = "This is a single line. With no bass or chords to hear, its cadences are only implied."


class LocalKey(NamedTuple):
    onset: Fraction  # quarters from the start of the score, with every written bar counted once
    bar: str | None
    beat: Fraction | None  # from 1
    key: str  # such as "F# minor"
    by: Author = "model"


class Step(NamedTuple):
    """One of the chords that lead to a cadence. A single line has neither chords nor a bass."""

    chord: str | None  # a Roman numeral in the cadence's key, as the model hears it
    bass: str | None
    top: str
    degree: str  # of the top note, in that key
    onset: Fraction


class Cadence(NamedTuple):
    onset: Fraction
    bar: str | None
    beat: Fraction | None
    type: str  # one of `CADENCE_TYPES`
    key: str
    probability: float | None  # that an analyst would mark any cadence within a quarter note of here
    approach: tuple[Step, ...] = ()  # ending with the arrival; only if an explanation was asked for
    by: Author = "model"  # a person's has the probability 1


@dataclass(frozen=True, repr=False)
class Harmony:
    """The keys and cadences of one score."""

    id: str
    source: str | None
    title: str | None
    keys: tuple[LocalKey, ...]
    cadences: tuple[Cadence, ...]
    single_line: bool  # never two notes at once, so that the cadences are only implied
    curves: Curves = field(compare=False)
    sounds: Sounds = field(compare=False)
    end: Fraction = field(compare=False)  # of the last note
    meter_inferred: bool = False

    def as_evidence(self, melody: Melody) -> Melody:
        """A line through the score, with this on its notes."""
        return with_cadences(melody, self.curves)

    def to_record(self) -> dict[str, Any]:
        """What ``cadences --json`` prints."""
        cadences = [_record(cadence) for cadence in self.cadences]
        for record in cadences:
            if steps := record.pop("approach"):
                record["approach"] = list(map(_record, steps))
        identity = {"id": self.id, "source": self.source, "title": self.title, "single_line": self.single_line}
        return {**identity, "keys": [_record(key) for key in self.keys], "cadences": cadences}

    def csv_rows(self) -> Iterator[list[object]]:
        """A row of `CSV_COLUMNS` for each cadence, or of `EXPLAINED_COLUMNS` if it is explained."""
        for cadence in self.cadences:
            lines = [" ".join(filter(None, line)) for line in list(zip(*cadence.approach))[:3]]
            place = round(float(cadence.onset), 6), cadence.bar, cadence.beat and float(round(cadence.beat, 4))
            yield [
                self.id,
                self.source,
                self.title,
                *place,
                *cadence[3:6],
                self.single_line,
                *lines,
                self.meter_inferred,
                cadence.by,
            ]

    def __repr__(self) -> str:
        name = titled(self.title, self.id)
        lines = [printable(f"{name}: {self.source}" if self.source else name)]
        lines += [f"  {_SINGLE_LINE}"] * self.single_line
        lines.append(f"  The music opens in {self.keys[0].key}{_credit(self.keys[0])}.")
        # A cadence closes what came before a key that starts with it.
        events: list[Cadence | LocalKey] = [*self.cadences, *self.keys[1:]]
        for event in sorted(events, key=lambda event: event.onset):
            lines.append(f"  {_place(event)}: {self._told(event)}")
        lines += ["  No cadence was found."] * (not self.cadences)
        return "\n".join(lines)

    def _told(self, event: Cadence | LocalKey) -> str:
        if isinstance(event, LocalKey):
            return f"the key changes to {event.key}{_credit(event)}"
        kind = "implied " * self.single_line + CADENCE_TYPES[event.type]
        text = f"{kind} cadence in {event.key}{_credit(event) or f' ({event.probability:.2f})'}"
        if not event.approach:
            return text
        columns = [(step.chord or "", step.bass or "", f"{step.top} ({step.degree})") for step in event.approach]
        rows = list(zip(("chords", "bass", "notes" if self.single_line else "top"), *columns))
        return f"{text}\n{table(rows[2 * self.single_line :], ' ' * 6)}"


def _credit(event: Cadence | LocalKey) -> str:
    return "" if event.by == "model" and getattr(event, "probability", 1) is not None else f" (from the {event.by})"


def _record(event: Cadence | LocalKey | Step) -> dict[str, Any]:
    return {name: str(value) if isinstance(value, Fraction) else value for name, value in event._asdict().items()}


def _mixed_number(number: Fraction) -> str:
    whole, part = divmod(number, 1)
    return f"{whole} and {part}" if whole and part else str(number)


def _place(event: Cadence | LocalKey) -> str:
    if event.bar is None or event.beat is None:
        bar = "" if event.bar is None else f"bar {printable(event.bar)}, "
        return f"{bar}quarter {_mixed_number(event.onset + 1)}"
    return f"bar {printable(event.bar)}, beat {_mixed_number(event.beat)}"

"""A worker's share: find the phrases of many files at once, mark them, and check each result by reading it back."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from operator import attrgetter

from breathmark.annotation.layout import output_suffix
from breathmark.annotation.writing import marked_bytes
from breathmark.batch.reading import Correction, Slot, read_slots
from breathmark.errors import BreathmarkError, ReadError
from breathmark.formats import format_of, read_scores
from breathmark.formats.source import ReadOptions, Source
from breathmark.lines import with_labels
from breathmark.music.melody import Melody
from breathmark.music.score import Score
from breathmark.phrases.segmenter import Segmenter

_MUSIC = attrgetter(
    *("pitch", "onset_ticks", "duration_ticks", "position_ticks", "ticks_per_quarter", "meter"),
    *("syllables", "fermatas", "breaths"),
)


@dataclass
class Marked:
    """What became of one source."""

    data: bytes | None = None  # None if nothing in it could be annotated
    problems: list[BreathmarkError] = field(default_factory=list)
    melodies: int = 0  # that were marked
    phrases: int = 0
    kept: int = 0
    corrected: list[Slot] = field(default_factory=list)
    parts: list[str] = field(default_factory=list)


class _Copy:
    """A source, and the phrases that its copy is to have."""

    def __init__(self, source: Source, corrections: Sequence[Correction], options: ReadOptions) -> None:
        self.source, self.labels = source, options.labels
        self.options = replace(options, labels="phrases")
        self.corrections = {c.slot: c.ends for c in corrections if c.first_line == source.first_line}
        self.other_parts = {part for _, part in self.corrections if part}
        self.melodies, self.problems, chosen = self._read(source)
        self.wanted = {
            slot: self.melodies[slot].with_phrases(ends, "user")
            for slot, ends in self.corrections.items()
            if ends and slot in self.melodies
        }
        # Where no part was asked for, a correction says which is the melody.
        settled = {piece for piece, _ in self.corrections if options.part is None}
        self.open = [slot for slot in chosen if slot not in self.corrections and slot[0] not in settled]
        self.kept = 0

    def _read(self, source: Source) -> tuple[dict[Slot, Melody], list[BreathmarkError], list[Slot]]:
        """The melodies that the options choose and those that are corrected; problems; and the slots of the former."""
        melodies, problems = read_slots(source, self.options)
        chosen = list(melodies)
        for part in self.other_parts:
            others = read_slots(source, replace(self.options, part=part))[0]
            melodies |= {slot: melody for slot, melody in others.items() if slot in self.corrections}
        return melodies, problems, chosen

    def _fault(self, slot: Slot, after: Melody | None) -> str | None:
        """Why a melody as read back is not what it should be."""
        wanted = self.wanted.get(slot) or self.melodies[slot]
        if after is None or _MUSIC(after) != _MUSIC(wanted):
            return "the marks would change the notes"
        if (after.phrase_ends, after.phrases_from) == (wanted.phrase_ends, wanted.phrases_from):
            return None
        extra = sorted(set(after.phrase_ends or ()) ^ set(wanted.phrase_ends or ()))
        if extra and set(extra) <= set(wanted.breaths):
            if self.labels == "breaths" and wanted.phrases_from == "model":
                return None
            return f"note {extra[0] + 1} has a breath mark, which always ends a phrase; remove it from the file first"
        return f"this file cannot hold a phrase's end at note {extra[0] + 1}" if extra else "the credit would be lost"

    def _try(self, slots: list[Slot]) -> tuple[bytes, dict[Slot, str]]:
        """The bytes with these melodies marked, and which of them came out wrong."""
        source, suffix = self.source, output_suffix(self.source.format)
        if not slots and not suffix:
            return source.data, {}
        options = replace(self.options, part="all") if self.other_parts else self.options
        scores = {item.piece: item for item in read_scores(source, options) if isinstance(item, Score)}
        data = marked_bytes(source, scores, [self.wanted[slot] for slot in slots], {}, options)
        after = self._read(replace(source, data=data, format=format_of(suffix or "") or source.format))[0]
        tried = set(slots)
        checked = (slot for slot in self.melodies if slot in tried or slot not in self.wanted)
        faults = {slot: fault for slot in checked if (fault := self._fault(slot, after.get(slot)))}
        if faults.keys() - tried or after.keys() != self.melodies.keys():
            raise ReadError("the marks would change the notes")
        return data, faults

    def _faults_among(self, slots: list[Slot]) -> tuple[bytes | None, dict[Slot, str]]:
        """Like `_try`. Where the whole file fails, halving finds the tunes that are to blame."""
        try:
            return self._try(slots)
        except BreathmarkError as error:
            if len(slots) <= 1:
                return None, dict.fromkeys(slots, error.cause)
        middle = len(slots) // 2
        faults = self._faults_among(slots[:middle])[1] | self._faults_among(slots[middle:])[1]
        return None, faults or dict.fromkeys(slots, "the marks would change the notes")

    def finish(self) -> Marked:
        data = None
        while self.wanted or self.kept:
            data, faults = self._faults_among([slot for slot in self.melodies if slot in self.wanted])
            for slot, fault in faults.items():
                melody = self.wanted.pop(slot)
                place = melody.id if len(self.melodies) > 1 else None
                self.problems.append(BreathmarkError(f"not marked: {fault}", place, self.source.name))
            if not faults:
                break
            data = None
        marked = self.wanted.values()
        return Marked(
            data,
            self.problems,
            len(marked),
            sum(len(melody.spans) for melody in marked),
            self.kept,
            [slot for slot in self.corrections if slot in self.wanted],
            list(dict.fromkeys(melody.part for melody in marked if melody.part)),
        )


@dataclass(frozen=True)
class Marker:
    segmenter: Segmenter
    replace: bool

    def _keeps(self, melody: Melody) -> bool:
        if melody.phrase_ends is None or self.replace:
            return False
        # A model's phrases are complete, and adding to them would make each run differ from the last.
        return not self.segmenter.options.get("keep_marks") or melody.phrases_from == "model"

    def __call__(self, sources: Sequence[tuple[Source, Sequence[Correction]]], options: ReadOptions) -> list[Marked]:
        copies = [_Copy(source, corrections, options) for source, corrections in sources]
        unphrased = []
        for copy in copies:
            slots = [slot for slot in copy.open if not self._keeps(copy.melodies[slot])]
            copy.kept = len(copy.open) - len(slots)
            unphrased += [(copy, slot) for slot in slots]
        shown = [with_labels(copy.melodies[slot], options.labels) for copy, slot in unphrased]
        for (copy, slot), result in zip(unphrased, self.segmenter(shown) if shown else ()):
            melody = copy.melodies[slot]
            if isinstance(result, BreathmarkError):
                copy.problems.append(result)
            elif result.phrase_ends == melody.phrase_ends and not self.replace:
                copy.kept += 1
            else:
                copy.wanted[slot] = melody.with_phrases(result.phrase_ends, "model", result.melody.model)
        return [copy.finish() for copy in copies]

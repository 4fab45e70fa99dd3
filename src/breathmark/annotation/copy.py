"""One source and its copy: the phrases and text that it is to have, checked by reading it back."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import fields, replace
from operator import attrgetter
from typing import NamedTuple

from breathmark.analysis import Analysis
from breathmark.annotation.labelling import NO_BREATHS, captions_of, outdated_lines
from breathmark.annotation.result import Marked
from breathmark.annotation.writing import Labels, marks_for, written_out
from breathmark.errors import BreathmarkError, ReadError
from breathmark.formats import format_module, writes_verses
from breathmark.formats.labels import LABEL_KINDS
from breathmark.formats.source import ReadOptions, Source
from breathmark.inputs.reading import Corrected, Correction, Slot, gives_way, indexed_pieces, slots_of
from breathmark.lines.wandering import wanders
from breathmark.music.heard import whole_phrases
from breathmark.music.melody import Melody
from breathmark.music.score import BREATH, PHRASE_END, SLUR_END, SLUR_START, Score
from breathmark.phrases.segmenter import Segmenter

_CHANGES_NOTES = "the marks would change the notes"
_MUSIC = attrgetter(
    *("pitch", "onset_ticks", "duration_ticks", "position_ticks", "ticks_per_quarter", "meter"),
    *("syllables", "fermatas", "breaths", "signs"),
)
_HEAD = attrgetter("onset", "duration", "pitch", "spelling", "seconds", "end_seconds")


def _content(score: Score, ignored: int) -> Iterator[object]:
    """All that was read of a score, but for some kinds of mark."""
    yield score.title
    for part in score.parts:
        yield part.name, part.sound, part.timeline
        for voice in part.voices:
            yield voice.name, voice.rests, list(map(_HEAD, voice.notes))
            yield [note.marks & ~ignored for note in voice.notes]
            yield [
                [sung and (*sung[:2], sung.breath == "own") for sung in n.lyrics] if n.lyrics else ()
                for n in voice.notes
            ]


def _ends(melody: Melody) -> set[tuple[int, int]]:
    """With the verse of each, or 0 for those that are shown."""
    return {(verse, end) for verse, ends in {0: melody.phrase_ends or (), **melody.verse_ends}.items() for end in ends}


class _Reading(NamedTuple):
    melodies: dict[Slot, Melody]  # those that the options choose, and those that are corrected
    analyses: dict[int, Analysis]
    problems: list[BreathmarkError]

    @property
    def scores(self) -> dict[int, Score]:
        return {index: analysis.score for index, analysis in self.analyses.items() if analysis.piece.written}


class Copy:
    def __init__(
        self, source: Source, corrections: Sequence[Correction], options: ReadOptions, segmenter: Segmenter
    ) -> None:
        self.source, self.segmenter = source, segmenter
        self.options = replace(options, labels="phrases")
        own = [each for each in corrections if each.first_line == source.first_line]
        self.corrections = {each.slot: each.phrases for each in own if each.labels is None}
        self._of_labels = [each for each in own if each.labels]
        reading = self._read(source)
        self._originals = reading.scores  # that the copy must equal
        self._blank = written_out(source, self._originals.values(), self.options)  # into which the marks go
        reading = reading if self._blank is source else self._read(self._blank)
        (self.melodies, self.analyses, self.problems), self.scores = reading, reading.scores
        self.wanted = {
            slot: self.fitted(slot, phrases.on(self.melodies[slot]))
            for slot, phrases in self.corrections.items()
            if phrases and slot in self.melodies
        }
        self.kept: list[Slot] = []
        self.unmarked: dict[Slot, Melody] = {}  # whose phrases serve only their labels
        self.labels: dict[int, Labels] = {}
        self.remarks: list[str] = []
        self._read_back = reading  # from the latest try

    def _read(self, source: Source) -> _Reading:
        reading = _Reading({}, {}, [])
        plain = {field.name: getattr(source, field.name) for field in fields(Source)}
        for index, piece in indexed_pieces(Corrected(**plain, corrections=self._of_labels), self.options):
            if isinstance(piece, BreathmarkError):
                reading.problems.append(piece)
                continue
            analysis = Analysis(piece, self.options, self.segmenter)
            corrected = [part for own, part in self.corrections if own == index and part]
            try:
                lines = [line for line in analysis.lines if self.options.part or not gives_way(line, corrected)]
            except BreathmarkError as error:
                reading.problems.append(error)
                lines = []
            chosen = [line.part_number for line in lines]
            lines += [line for part in corrected if part not in chosen for line in analysis.other_lines(part)]
            reading.analyses[index] = analysis
            reading.melodies.update(slots_of(index, piece, lines))
        return reading

    def holds_verses(self, slot: Slot) -> bool:
        """Whether the copy has a place for each verse's own breaths in a melody."""
        return writes_verses(self.source.format) and not wanders(self.melodies[slot], self.scores.get(slot[0]))

    def fitted(self, slot: Slot, melody: Melody) -> Melody:
        """With the ends of only those verses that the copy is to have."""
        if not self.holds_verses(slot):
            return melody.with_marks(verse_ends={})
        one = melody.verse and melody.verse_ends
        return melody.with_marks(verse_ends={melody.verse: melody.phrase_ends}) if one else melody

    def label(self, kinds: Collection[str]) -> None:
        """Find the labels of each piece that has phrases by now."""
        phrased: dict[int, list[Melody]] = defaultdict(list)
        kept = set(self.kept)
        for slot, melody in self.melodies.items():
            if slot in self.wanted or slot in kept or slot in self.unmarked:
                phrased[slot[0]].append(self.wanted.get(slot) or self.unmarked.get(slot, melody))
        for index, lines in phrased.items():
            self._add_labels(index, lines, kinds)

    def _add_labels(self, index: int, lines: list[Melody], kinds: Collection[str]) -> None:
        for kind in (kind for kind in kinds if kind != NO_BREATHS):
            try:
                self.labels[index] = {
                    **self.labels.get(index, {}),
                    kind: captions_of(self.analyses[index], kind, lines),
                }
            except BreathmarkError as error:
                self._complain(lines[0], f"not labelled with its {kind}: {error.cause}")

    def _renew_labels(self) -> bool:
        """Find anew the labels of an earlier run whose phrases the latest try has changed. Says if there are any."""
        marked = defaultdict(set)
        for index, part in self.wanted:
            marked[index].add(part)
        renewed = False
        for index in filter(self.scores.__contains__, marked):
            outdated = outdated_lines(self.analyses[index], self._read_back.analyses[index], marked[index])
            if outdated and "letters" not in self.labels.get(index, {}):
                self._add_labels(index, outdated, ["letters"])
                renewed = True
        return renewed

    def _complain(self, melody: Melody, cause: str) -> None:
        self.problems.append(BreathmarkError(cause, melody.id if len(self.melodies) > 1 else None, self.source.name))

    def _fault(self, slot: Slot, after: Melody | None) -> str | None:
        """Why a melody as read back is not what it should be."""
        wanted = self.wanted.get(slot) or self.melodies[slot]
        if after is None or _MUSIC(after) != _MUSIC(wanted):
            return _CHANGES_NOTES
        if (_ends(after), after.phrases_from) == (_ends(wanted), wanted.phrases_from):
            return None
        extra = sorted(note for _, note in _ends(after) ^ _ends(wanted))
        return f"this file cannot hold a phrase's end at note {extra[0] + 1}" if extra else "the credit would be lost"

    def _differs(self, score: Score) -> bool:
        """Whether a score as read back is not the input's, apart from its phrases."""
        # A bar that is written out under a repeat sign may hold only one end of a slur.
        ignored = BREATH | PHRASE_END | (SLUR_START | SLUR_END) * (self._blank is not self.source)
        return list(_content(score, ignored)) != list(_content(self._originals.get(score.piece, Score()), ignored))

    def _try(self, slots: list[Slot]) -> tuple[bytes, dict[Slot, str]]:
        """The bytes with these melodies marked and their pieces labelled, and which of them came out wrong."""
        if not slots:
            return self.source.data, {}
        melodies = [self.wanted[slot] for slot in slots if slot in self.wanted]
        labels = {piece: self.labels[piece] for piece, _ in slots if piece in self.labels}
        marks = marks_for(self.scores, melodies, labels)
        data: bytes = format_module(self.source.format).mark(self._blank, marks, self.options)
        self._read_back = self._read(replace(self.source, data=data))
        after = self._read_back.melodies
        tried = set(slots)
        checked = (slot for slot in self.melodies if slot in tried or slot not in self.wanted)
        faults = {slot: fault for slot in checked if (fault := self._fault(slot, after.get(slot)))}
        changed = {index for index, score in self._read_back.scores.items() if self._differs(score)}
        faults |= dict.fromkeys((slot for slot in slots if slot[0] in changed), _CHANGES_NOTES)
        if faults.keys() - tried or changed - {piece for piece, _ in slots} or after.keys() != self.melodies.keys():
            raise ReadError(_CHANGES_NOTES)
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
        return None, faults or dict.fromkeys(slots, _CHANGES_NOTES)

    def _checked_bytes(self) -> bytes:
        """A piece that reads back wrong gives up its labels, and then the melodies at fault."""
        while True:
            slots = [slot for slot in self.melodies if slot in self.wanted or slot[0] in self.labels]
            data, faults = self._faults_among(slots)
            if data is not None and not faults:
                return data
            labelled = set(self.labels)
            for slot, fault in faults.items():
                if slot[0] not in labelled:
                    del self.wanted[slot]
                    self._complain(self.melodies[slot], f"not marked: {fault}")
                elif self.labels.pop(slot[0], None) is not None:
                    self._complain(self.melodies[slot], f"not labelled: {fault}")

    def finish(self) -> Marked:
        """Write what can be written."""
        data = self._checked_bytes()
        if self._renew_labels():
            data = self._checked_bytes()
        marked = self.wanted.values()
        return Marked(
            data,
            self.problems,
            melodies=len(marked),
            phrases=sum(phrase.completes is None for melody in marked for phrase in whole_phrases(melody)),
            kept=len(self.kept),
            unmarked=len(self.unmarked),
            corrected=[f"{piece}/{part}" for piece, part in self.corrections if (piece, part) in self.wanted],
            parts=list(dict.fromkeys(melody.part for melody in marked if melody.part)),
            labels=Counter(
                kind for own in self.labels.values() for kind in own for _ in own[kind] if kind in LABEL_KINDS
            ),
            remarks=self.remarks,
        )

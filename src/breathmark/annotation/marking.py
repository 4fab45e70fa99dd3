"""A worker's share: find the phrases of many files at once, mark them, and check each result by reading it back."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from operator import attrgetter
from typing import NamedTuple

from breathmark.annotation.labelling import labels_of, outdated_lines
from breathmark.annotation.result import Marked
from breathmark.annotation.writing import Labels, marked_bytes, written_out
from breathmark.batch.pieces import Piece
from breathmark.batch.reading import Correction, Slot, gives_way, indexed_pieces
from breathmark.errors import BreathmarkError, ReadError
from breathmark.formats import writes_labels
from breathmark.formats.source import ReadOptions, Source
from breathmark.lines import with_labels
from breathmark.music.heard import whole_phrases
from breathmark.music.melody import Melody
from breathmark.music.score import BREATH, PHRASE_END, SLUR_END, SLUR_START, Score
from breathmark.phrases.segmentation import Segmentation
from breathmark.phrases.segmenter import PhraseOptions, Segmenter

_CHANGES_NOTES = "the marks would change the notes"
_MUSIC = attrgetter(
    *("pitch", "onset_ticks", "duration_ticks", "position_ticks", "ticks_per_quarter", "meter"),
    *("syllables", "fermatas", "breaths", "signs"),
)
_HEAD = attrgetter("onset", "duration", "pitch", "spelling", "lyrics", "seconds", "end_seconds")


def _content(score: Score, ignored: int) -> Iterator[object]:
    """All that was read of a score, but for some kinds of mark."""
    yield score.title
    for part in score.parts:
        yield part.name, part.sound, part.timeline
        for voice in part.voices:
            yield voice.name, voice.rests, list(map(_HEAD, voice.notes))
            yield [note.marks & ~ignored for note in voice.notes]


class _Reading(NamedTuple):
    melodies: dict[Slot, Melody]  # those that the options choose, and those that are corrected
    chosen: list[Slot]  # the former
    pieces: dict[int, Piece]  # those that have a score
    problems: list[BreathmarkError]


class _Copy:
    """A source, and the phrases and labels that its copy is to have."""

    def __init__(self, source: Source, corrections: Sequence[Correction], options: ReadOptions) -> None:
        self.source = source
        self.options = replace(options, labels="phrases")
        self.corrections = {c.slot: c.ends for c in corrections if c.first_line == source.first_line}
        self.melodies, chosen, self.pieces, self.problems = self._read(source, self.options)
        self._scores = {index: piece.score for index, piece in self.pieces.items()}  # that the copy must equal
        self._blank = written_out(source, self._scores.values(), self.options)  # into which the marks go
        if self._blank is not source:
            self.melodies, chosen, self.pieces, self.problems = self._read(self._blank, self.options)
        self.wanted = {
            slot: self.melodies[slot].with_phrases(ends, "user")
            for slot, ends in self.corrections.items()
            if ends and slot in self.melodies
        }
        self.open = [slot for slot in chosen if slot not in self.corrections]
        self.kept: list[Slot] = []
        self.labels: dict[int, Labels] = {}
        self.remarks: list[str] = []
        self._read_back: dict[int, Piece] = {}  # from the latest try

    def _read(self, source: Source, options: ReadOptions) -> _Reading:
        reading = _Reading({}, [], {}, [])
        for index, piece in indexed_pieces(source, options):
            if isinstance(piece, BreathmarkError):
                reading.problems.append(piece)
                continue
            corrected = [part for own, part in self.corrections if own == index and part and not options.part]
            melodies = [melody for melody in piece.melodies if not gives_way(melody, corrected)]
            reading.melodies.update({(index, m.part_number if piece.written else None): m for m in melodies})
            if piece.written:
                reading.pieces[index] = piece
        reading.chosen.extend(reading.melodies)
        for part in {part for _, part in self.corrections.keys() - reading.melodies.keys() if part}:
            for index, piece in indexed_pieces(source, replace(options, part=part)):
                if (index, part) in self.corrections and not isinstance(piece, BreathmarkError) and piece.written:
                    reading.melodies[index, part], reading.pieces[index] = piece.melodies[0], piece
        return reading

    def label(self, kinds: Collection[str], phrasing: PhraseOptions) -> None:
        """Find the labels of each piece that has phrases by now."""
        phrased: dict[int, list[Melody]] = defaultdict(list)
        for slot, melody in ({slot: self.melodies[slot] for slot in self.kept} | self.wanted).items():
            phrased[slot[0]].append(melody)
        for piece, melodies in phrased.items():
            self._add_labels(self.pieces[piece], melodies, kinds, phrasing)

    def _add_labels(
        self, piece: Piece, melodies: list[Melody], kinds: Collection[str], phrasing: PhraseOptions
    ) -> None:
        try:
            labels = labels_of(piece._replace(melodies=melodies), kinds, phrasing)
            self.labels[piece.score.piece] = {**self.labels.get(piece.score.piece, {}), **labels}
        except BreathmarkError as error:
            self._complain(melodies[0], f"not labelled: {error.cause}")

    def _renew_labels(self, phrasing: PhraseOptions) -> bool:
        """Find anew the labels of an earlier run whose phrases the latest try has changed. Says if there are any."""
        marked = defaultdict(set)
        for index, part in self.wanted:
            marked[index].add(part)
        renewed = False
        for index in filter(self.pieces.__contains__, marked):
            piece, after = self.pieces[index], self._read_back[index]
            for kind, melodies in outdated_lines(piece.score, after.score, marked[index], self.options).items():
                if melodies and kind not in self.labels.get(index, {}):
                    self._add_labels(piece, melodies, [kind], phrasing)
                    renewed = True
        return renewed

    def _complain(self, melody: Melody, cause: str) -> None:
        self.problems.append(BreathmarkError(cause, melody.id if len(self.melodies) > 1 else None, self.source.name))

    def _fault(self, slot: Slot, after: Melody | None) -> str | None:
        """Why a melody as read back is not what it should be."""
        wanted = self.wanted.get(slot) or self.melodies[slot]
        if after is None or _MUSIC(after) != _MUSIC(wanted):
            return _CHANGES_NOTES
        if (after.phrase_ends, after.phrases_from) == (wanted.phrase_ends, wanted.phrases_from):
            return None
        extra = sorted(set(after.phrase_ends or ()) ^ set(wanted.phrase_ends or ()))
        return f"this file cannot hold a phrase's end at note {extra[0] + 1}" if extra else "the credit would be lost"

    def _differs(self, score: Score) -> bool:
        """Whether a score as read back is not the input's, apart from its phrases."""
        # A bar that is written out under a repeat sign may hold only one end of a slur.
        ignored = BREATH | PHRASE_END | (SLUR_START | SLUR_END) * (self._blank is not self.source)
        return list(_content(score, ignored)) != list(_content(self._scores.get(score.piece, Score()), ignored))

    def _try(self, slots: list[Slot]) -> tuple[bytes, dict[Slot, str]]:
        """The bytes with these melodies marked and their pieces labelled, and which of them came out wrong."""
        if not slots:
            return self.source.data, {}
        melodies = [self.wanted[slot] for slot in slots if slot in self.wanted]
        labels = {piece: self.labels[piece] for piece, _ in slots if piece in self.labels}
        scores = {index: piece.score for index, piece in self.pieces.items()}
        data = marked_bytes(self._blank, scores, melodies, labels, self.options)
        after, _, self._read_back, _ = self._read(
            replace(self.source, data=data), replace(self.options, cadences="none")
        )
        tried = set(slots)
        checked = (slot for slot in self.melodies if slot in tried or slot not in self.wanted)
        faults = {slot: fault for slot in checked if (fault := self._fault(slot, after.get(slot)))}
        changed = {index for index, piece in self._read_back.items() if self._differs(piece.score)}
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

    def finish(self, phrasing: PhraseOptions) -> Marked:
        """Write what can be written."""
        data = self._checked_bytes()
        if self._renew_labels(phrasing):
            data = self._checked_bytes()
        marked = self.wanted.values()
        return Marked(
            data,
            self.problems,
            melodies=len(marked),
            phrases=sum(phrase.completes is None for melody in marked for phrase in whole_phrases(melody)),
            kept=len(self.kept),
            corrected=[f"{piece}/{part}" for piece, part in self.corrections if (piece, part) in self.wanted],
            parts=list(dict.fromkeys(melody.part for melody in marked if melody.part)),
            labels=Counter(kind for own in self.labels.values() for kind in own for _ in own[kind]),
            remarks=self.remarks,
        )


def _breathless(result: Segmentation, *, named: bool) -> Iterator[str]:
    """A line for each phrase that is longer than the seconds that were asked for."""
    melody = result.melody
    for last in result.out_of_breath:
        where = f"in bar {melody.bar[last]}" if melody.bar[last] else f"on note {last + 1}"
        whose = ", ".join(filter(None, [melody.id * named, melody.part and f"part {melody.part}"]))
        yield f"{whose}: " * bool(whose) + f"the phrase that ends {where} {result.breath_warning(last)}"


@dataclass(frozen=True)
class Marker:
    segmenter: Segmenter
    replace: bool
    kinds: tuple[str, ...] = ()  # of labels

    def _keeps(self, melody: Melody) -> bool:
        if melody.phrase_ends is None or self.replace:
            return False
        # A model's phrases are complete, and adding to them would make each run differ from the last.
        return not self.segmenter.options.get("keep_marks") or melody.phrases_from == "model"

    def __call__(self, sources: Sequence[tuple[Source, Sequence[Correction]]], options: ReadOptions) -> list[Marked]:
        copies = [_Copy(source, corrections, options) for source, corrections in sources]
        unphrased = []
        for copy in copies:
            for slot in copy.open:
                if self._keeps(copy.melodies[slot]):
                    copy.kept.append(slot)
                else:
                    unphrased.append((copy, slot))
        shown = [with_labels(copy.melodies[slot], options.labels) for copy, slot in unphrased]
        for (copy, slot), result in zip(unphrased, self.segmenter(shown) if shown else ()):
            melody = copy.melodies[slot]
            if isinstance(result, BreathmarkError):
                copy.problems.append(result)
            elif result.phrase_ends == melody.phrase_ends and not self.replace:
                copy.kept.append(slot)
            else:
                copy.wanted[slot] = melody.with_phrases(result.phrase_ends, "model", result.melody.model)
                copy.remarks += _breathless(result, named=len(copy.pieces) != 1)
        return [self._finished(copy) for copy in copies]

    def _finished(self, copy: _Copy) -> Marked:
        unlabelled = bool(self.kinds) and not writes_labels(copy.source.format)
        if self.kinds and not unlabelled:
            copy.label(self.kinds, self.segmenter.options)
        return replace(copy.finish(self.segmenter.options), unlabelled=unlabelled)

"""A worker's share: find the phrases of many files at once, and make their copies."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import get_args

from breathmark.analysis import Analysis
from breathmark.annotation.copy import Copy
from breathmark.annotation.labelling import NO_BREATHS, breathing_remarks
from breathmark.annotation.result import Marked
from breathmark.errors import BreathmarkError
from breathmark.formats import writes_label
from breathmark.formats.labels import BREATHING, captions_for
from breathmark.formats.source import ReadOptions, Source
from breathmark.inputs.reading import Correction, Slot
from breathmark.lines import with_labels
from breathmark.music.heads import onset_of
from breathmark.music.melody import PHRASE_FIELDS, Author, Labels, Melody
from breathmark.phrases.segmentation import Segmentation
from breathmark.phrases.segmenter import Segmenter

_ONE_VERSE = "the marks are those of the first verse, since this file has no place for the others; see --verse"


def _staggered(results: Sequence[Segmentation], *, named: bool) -> Iterator[str]:
    """One line for a piece whose phrases, in any voice or verse, are longer than the seconds that were asked for."""
    lasts = [(r.melody, last) for r in results for verse in r.verses.values() for last in verse.out_of_breath]
    lasts.sort(key=lambda each: onset_of(*each))
    if places := dict.fromkeys(f"in bar {m.bar[last]}" if m.bar[last] else f"on note {last + 1}" for m, last in lasts):
        where = ", ".join(places).replace(", in bar", ",").replace(", on note", ",")
        where = where.replace("bar", "bars", len(places) > 1).replace("note", "notes", len(places) > 1)
        phrases = "phrases that end" if len(places) > 1 else "phrase that ends"
        yield f"{results[0].melody.id}: " * named + f"stagger, with no good place to breathe: the {phrases} {where}"


def _in_one_verse(result: Segmentation) -> Segmentation:
    """With the breaths of the verse that is shown, and of no other."""
    shown = result.melody.verse or 1
    melody = result.melody.with_marks(verse_ends={shown: result.phrase_ends})
    return replace(result, melody=melody, verses={shown: result.verses[shown]}) if result.verses else result


@dataclass(frozen=True)
class Marker:
    segmenter: Segmenter
    replace: bool
    kinds: tuple[str, ...] = ()  # of labels

    def _keeps(self, melody: Melody, *, beside_a_correction: bool) -> bool:
        if melody.phrase_ends is None or self.replace or (beside_a_correction and melody.phrases_from == "model"):
            return False
        # A model's phrases are complete, and adding to them would make each run differ from the last.
        return not self.segmenter.options.get("keep_marks") or melody.phrases_from == "model"

    def _labels(self, copy: Copy) -> list[str]:
        """The kinds for which its format has a place."""
        return [kind for kind in self.kinds if writes_label(copy.source.format, kind)]

    def _lacks_labels(self, copy: Copy) -> bool:
        return bool({*self.kinds} - {*self._labels(copy), NO_BREATHS})

    def _pieces(self, copy: Copy, labels: Labels) -> Iterator[tuple[list[Slot], Analysis]]:
        """Those that need the model. Their lines have the phrases that are to stay, and no others."""
        shown: defaultdict[int, dict[Slot, Melody]] = defaultdict(dict)
        corrected = {piece for piece, _ in copy.wanted}
        for slot, melody in copy.melodies.items():
            if slot in copy.wanted:
                shown[slot[0]][slot] = copy.wanted[slot]
            elif slot in copy.corrections:
                continue  # it was refused, and the melody stays unmarked
            elif self._keeps(melody, beside_a_correction=slot[0] in corrected):
                copy.kept.append(slot)
                shown[slot[0]][slot] = melody
            else:
                shown[slot[0]][slot] = self.segmenter.opened(with_labels(melody, labels))
        for index, lines in shown.items():
            breathes = self.segmenter.breath and index in corrected
            if self._labels(copy) or breathes or not all(line.phrase_ends for line in lines.values()):
                copy.analyses[index] = copy.analyses[index].with_lines(list(lines.values()))
                yield list(lines), copy.analyses[index]

    def _take(self, copy: Copy, results: dict[Slot, Segmentation]) -> None:
        """Those of one piece's lines that are corrected, or that had no phrases to keep."""
        taken = []
        for slot, result in results.items():
            melody, versed = copy.melodies[slot], copy.holds_verses(slot)
            if len(result.verses) > 1 and (melody.verse or not versed):
                copy.remarks += [_ONE_VERSE] * (not versed and not melody.verse and _ONE_VERSE not in copy.remarks)
                result = _in_one_verse(result)
            found = result.melody
            wanted = copy.fitted(slot, melody.with_marks(**{name: getattr(found, name) for name in PHRASE_FIELDS}))
            same = (wanted.phrase_ends, wanted.verse_ends) == (melody.phrase_ends, melody.verse_ends)
            if same and not (self.replace or slot in copy.wanted):
                copy.kept.append(slot)
            else:
                copy.wanted[slot] = wanted
                taken.append(result)
        copy.remarks += _staggered(taken, named=len(copy.scores) != 1)
        if writes_label(copy.source.format, BREATHING) and (
            remarks := [r for each in taken for r in breathing_remarks(each)]
        ):
            copy.labels[next(iter(results))[0]] = {BREATHING: captions_for(remarks)}

    def __call__(self, sources: Sequence[tuple[Source, Sequence[Correction]]], options: ReadOptions) -> list[Marked]:
        keeping = Segmenter(keep=get_args(Author), **self.segmenter.options)
        copies = [Copy(source, corrections, options, keeping) for source, corrections in sources]
        due = [(copy, *piece) for copy in copies for piece in self._pieces(copy, options.labels)]
        for (copy, slots, analysis), results in zip(due, Analysis.phrases.of([analysis for *_, analysis in due])):
            new = {}
            for slot, line, result in zip(slots, analysis.lines, results):
                if isinstance(result, BreathmarkError):
                    copy.problems.append(result)
                elif NO_BREATHS in self.kinds:
                    copy.unmarked[slot] = result.melody
                elif not line.phrase_ends or slot in copy.wanted:
                    new[slot] = result
            self._take(copy, new)
        for copy in copies if NO_BREATHS in self.kinds else ():
            copy.wanted, copy.kept = {}, []
        for copy in filter(self._labels, copies):
            copy.label(self._labels(copy))
        return [replace(copy.finish(), unlabelled=self._lacks_labels(copy)) for copy in copies]

"""A worker's share: find the phrases of many files at once, and make their copies."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import get_args

from breathmark.analysis import Analysis
from breathmark.annotation.copy import Copy
from breathmark.annotation.result import Marked
from breathmark.errors import BreathmarkError
from breathmark.formats import writes_labels
from breathmark.formats.source import ReadOptions, Source
from breathmark.inputs.reading import Correction, Slot
from breathmark.lines import with_labels
from breathmark.music.melody import Author, Labels, Melody
from breathmark.phrases.segmentation import Segmentation
from breathmark.phrases.segmenter import Segmenter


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

    def _labels(self, copy: Copy) -> bool:
        return bool(self.kinds) and writes_labels(copy.source.format)

    def _pieces(self, copy: Copy, labels: Labels) -> Iterator[tuple[list[Slot], Analysis]]:
        """Those that need the model. Their lines have the phrases that are to stay, and no others."""
        shown: defaultdict[int, dict[Slot, Melody]] = defaultdict(dict)
        for slot, melody in copy.melodies.items():
            if slot in copy.wanted:
                shown[slot[0]][slot] = copy.wanted[slot]
            elif slot in copy.corrections:
                continue  # it was refused, and the melody stays unmarked
            elif self._keeps(melody):
                copy.kept.append(slot)
                shown[slot[0]][slot] = melody
            else:
                shown[slot[0]][slot] = self.segmenter.opened(with_labels(melody, labels))
        for index, lines in shown.items():
            if self._labels(copy) or not all(line.phrase_ends for line in lines.values()):
                copy.analyses[index] = copy.analyses[index].with_lines(list(lines.values()))
                yield list(lines), copy.analyses[index]

    def _take(self, copy: Copy, slot: Slot, result: Segmentation) -> None:
        melody = copy.melodies[slot]
        if result.phrase_ends == melody.phrase_ends and not self.replace:
            copy.kept.append(slot)
        else:
            copy.wanted[slot] = melody.with_phrases(result.phrase_ends, "model", result.melody.model)
            copy.remarks += _breathless(result, named=len(copy.scores) != 1)

    def __call__(self, sources: Sequence[tuple[Source, Sequence[Correction]]], options: ReadOptions) -> list[Marked]:
        keeping = Segmenter(keep=get_args(Author), **self.segmenter.options)
        copies = [Copy(source, corrections, options, keeping) for source, corrections in sources]
        due = [(copy, *piece) for copy in copies for piece in self._pieces(copy, options.labels)]
        for (copy, slots, analysis), results in zip(due, Analysis.phrases.of([analysis for *_, analysis in due])):
            for slot, line, result in zip(slots, analysis.lines, results):
                if isinstance(result, BreathmarkError):
                    copy.problems.append(result)
                elif not line.phrase_ends:
                    self._take(copy, slot, result)
        for copy in filter(self._labels, copies):
            copy.label(self.kinds)
        return [replace(copy.finish(), unlabelled=bool(self.kinds) and not self._labels(copy)) for copy in copies]

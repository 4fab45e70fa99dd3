"""One piece and all that is known of it. Every command is a view of this.

A stage that is slow to import is imported where it runs.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any
from weakref import ref

from breathmark.analysis.labels import (
    labels_of_harmony,
    labels_of_letters,
    labels_of_outline,
    labels_of_phrases,
)
from breathmark.analysis.stage import Found, Stage, all_at_once, first_fault
from breathmark.errors import BreathmarkError
from breathmark.formats.source import ReadOptions
from breathmark.inputs.reading import Piece, lines_of
from breathmark.lines.evidence import is_song_tune, worth_cadences
from breathmark.music.labels import KINDS, NO_LABELS, Label
from breathmark.music.melody import Melody
from breathmark.music.rebuilding import score_of
from breathmark.music.score import Score
from breathmark.repeats.themes import Repeats

if TYPE_CHECKING:
    from breathmark.harmony import Harmony
    from breathmark.outline import Outline
    from breathmark.patterns.form import Form, Phrased
    from breathmark.phrases.segmentation import Segmentation
    from breathmark.phrases.segmenter import Segmenter

Many = Sequence["Analysis"]


def _lines(analyses: Many) -> list[Found[Melody]]:
    """The melodies that the options choose, as they are read, with the file's phrases or the user's."""
    found = (lines_of(analysis.piece, analysis.options) for analysis in analyses)
    return [[lines] if isinstance(lines, BreathmarkError) else [*lines] for lines in found]


def _harmonies(analyses: Many) -> list[Found["Harmony"]]:
    """One, for the whole score."""
    from breathmark.harmony import harmonies_of

    Analysis.harmonies.of(list({each.origin: None for each in analyses if each.origin}))
    due = [each for each in analyses if not each.origin]
    given = [each.piece.labels for each in due]
    own = iter(harmonies_of([each.score for each in due], explain=analyses[0].explain, given=given))
    return [each.origin.known["harmonies"] if each.origin else [next(own)] for each in analyses]


def _heard(analyses: Many, wanted: Callable[[Melody], bool]) -> list[Found[Melody]]:
    """The lines, with the harmony as evidence on those that are accompanied and ``wanted``. Finding it is slow."""
    groups = Analysis.lines.of(analyses)
    due = {
        index: heard
        for index, (each, lines) in enumerate(zip(analyses, groups))
        if any(heard := [isinstance(line, Melody) and each.hears(line) and wanted(line) for line in lines])
    }
    for index, harmony in zip(due, Analysis.harmonies.each([analyses[index] for index in due])):
        if not isinstance(harmony, BreathmarkError):  # past its limit, which a melody alone is not
            lines = zip(analyses[index].lines, due[index])
            groups[index] = [harmony.as_evidence(line) if heard else line for line, heard in lines]
    return groups


def _melodies(analyses: Many) -> list[Found[Melody]]:
    """The lines, with all that the rest of the score says of them."""
    return _heard(analyses, lambda _: True)


def phrased_by(segmenter: "Segmenter", analyses: Many) -> list[Found["Segmentation"]]:
    """One model's opinion, which is not kept."""
    pairs: list[Found[tuple[Melody, Repeats]]] = [
        [(line, each.repeats[index]) if isinstance(line, Melody) else line for index, line in enumerate(lines)]
        for each, lines in zip(analyses, _heard(analyses, segmenter.hears_cadences))
    ]
    return all_at_once(lambda items: segmenter(*zip(*items)), pairs)


def _phrases(analyses: Many) -> list[Found["Segmentation"]]:
    """The phrases of each line, at every level."""
    groups = phrased_by(analyses[0].segmenter, analyses)
    for each, results in zip(analyses, groups):
        for result in (result for result in results if not isinstance(result, BreathmarkError)):
            result.lettering = partial(_letters_alone, each.piece.letters_of(result.melody))
    return groups


def _letters_alone(given: Sequence[Label] | None, melody: Melody) -> tuple[str, ...]:
    from breathmark.patterns.form import Phrased, find_forms

    [form] = find_forms([Phrased(melody, Repeats(melody), (), given)])
    return () if isinstance(form, BreathmarkError) else form.phrase_letters


def _phrased(analyses: Many) -> list[Found[Melody]]:
    """Each line with its own phrases or else the model's, which is run only for those that have none."""
    segmenter = analyses[0].segmenter
    groups = _heard(analyses, lambda line: not line.phrase_ends and segmenter.hears_cadences(line))
    return all_at_once(segmenter.phrased, groups)


def forms_by(
    method: Callable[[list["Phrased"]], Iterable["Form | BreathmarkError"]], analyses: Many
) -> list[Found["Form"]]:
    from breathmark.patterns.form import Phrased

    def phrased(each: Analysis, index: int, result: "Segmentation") -> Phrased:
        melody = result.melody.with_marks(evidence=each.melodies[index].evidence)
        return Phrased(melody, each.repeats[index], result.levels, each.piece.letters_of(melody))

    Analysis.melodies.of(analyses)
    groups: list[Found[Phrased]] = [
        [own if isinstance(own, BreathmarkError) else phrased(each, index, own) for index, own in enumerate(results)]
        for each, results in zip(analyses, Analysis.phrases.of(analyses))
    ]
    return all_at_once(method, groups)


def _letters(analyses: Many) -> list[Found["Form"]]:
    """The letters of each line's phrases, at every level."""
    from breathmark.patterns.form import find_forms

    return forms_by(find_forms, analyses)


def _outlines(analyses: Many) -> list[Found["Outline"]]:
    """One, for the whole score."""
    from breathmark.outline import outline_of

    def outlined(each: Analysis, harmony: "Harmony | BreathmarkError") -> "Outline | BreathmarkError":
        tune = harmony if isinstance(harmony, BreathmarkError) else each.tune()
        try:
            if isinstance(tune, BreathmarkError):
                return tune
            return outline_of(each.score, each.harmony, tune, given=each.piece.labels)
        except BreathmarkError as error:
            return BreathmarkError(error.cause, each.id, each.source)

    Analysis.outlines.of(list({each.origin: None for each in analyses if each.origin}))
    pairs = zip(analyses, Analysis.harmonies.each(analyses))
    return [each.origin.known["outlines"] if each.origin else [outlined(each, harmony)] for each, harmony in pairs]


def _forms(analyses: Many) -> list[Found["Form"]]:
    """Each line's letters, with the piece's outline unless the piece is past the limits of that."""
    return [
        [form if first_fault((form, outline)) else replace(form, outline=outline) for form in forms]  # type: ignore[type-var]
        for forms, outline in zip(Analysis.letters.of(analyses), Analysis.outlines.each(analyses))
    ]


class Analysis:
    """A piece, whose stages run when they are first asked for, and once."""

    lines = Stage(_lines)
    harmonies = Stage(_harmonies)
    melodies = Stage(_melodies)
    phrases = Stage(_phrases)
    phrased = Stage(_phrased)
    letters = Stage(_letters)
    outlines = Stage(_outlines)
    forms = Stage(_forms)

    def __init__(
        self, piece: Piece, options: ReadOptions, segmenter: "Segmenter | None" = None, explain: bool = False
    ) -> None:
        """With ``explain``, each cadence has the chords that lead to it."""
        self.piece, self.options, self._segmenter, self.explain = piece, options, segmenter, explain
        self.known: dict[str, Any] = {}
        self.origin: Analysis | None = None  # of other lines through the score; it holds the harmony and outline
        self.neighbours: Sequence[ref[Analysis]] = ()  # weak, so that keeping one analysis keeps no others

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"neighbours": ()}

    @property
    def together(self) -> Many:
        """Those that go through a network with it."""
        return [alive for neighbour in self.neighbours if (alive := neighbour())] or [self]

    @property
    def harmony(self) -> "Harmony":
        """The keys and cadences of the whole score."""
        return self.harmonies[0]

    @property
    def outline(self) -> "Outline":
        """The form of the whole score."""
        return self.outlines[0]

    def tune(self) -> Melody | BreathmarkError:
        """The line that is chosen when nothing is asked for."""
        if self.options.part or self.options.verse or self.origin or self.piece.corrected:
            lines = lines_of(self.piece._replace(corrected={}), replace(self.options, part=None, verse=None))
            return lines if isinstance(lines, BreathmarkError) else lines[0]
        return Analysis.lines.of([self])[0][0]

    def __repr__(self) -> str:
        return f"<Analysis of {self.id!r}>"

    @property
    def segmenter(self) -> "Segmenter":
        from breathmark.phrases.segmenter import Segmenter

        return self._segmenter or Segmenter()

    @property
    def id(self) -> str | None:
        return self.piece.identity.id

    @property
    def source(self) -> str | None:
        return self.piece.identity.source

    @cached_property
    def score(self) -> Score:
        """Melodies that came without a score make one, with a part each."""
        return self.piece.written or score_of(self.lines)

    @cached_property
    def repeats(self) -> list[Repeats]:
        return list(map(Repeats, self.lines))

    def has_cadences(self, line: Melody) -> bool:
        """Whether a line has an accompaniment in which cadences can be found."""
        return self.piece.written is not None and worth_cadences(line, self.piece.written)

    def hears(self, line: Melody) -> bool:
        """Whether cadences are evidence for a line's phrases."""
        return self.has_cadences(line) and not is_song_tune(line, self.score)

    def lean(self) -> "Analysis":
        """Let go of a score that has no more to say of its lines. A chunk's worth of notes would fill the cache."""
        [lines] = Analysis.lines.of([self])
        if not first_fault(lines) and not any(map(self.hears, self.lines)):
            self.piece = Piece(None, self.lines, labels=self.piece.labels)
        return self

    def other_lines(self, part: str) -> list[Melody]:
        """What another ``--part`` would choose; nothing if the score has no such part."""
        lines = lines_of(self.piece, replace(self.options, part=part))
        return [] if isinstance(lines, BreathmarkError) else lines

    def with_lines(self, lines: list[Melody]) -> "Analysis":
        """The analysis of other lines through the same score, whose harmony is not sought again."""
        other = self.with_options(self.options)
        other.known["lines"] = lines
        return other

    def uncorrected(self) -> "Analysis":
        """With the model's labels alone, for scoring those."""
        return (
            Analysis(self.piece._replace(labels=NO_LABELS), self.options, self._segmenter)
            if self.piece.labels
            else self
        )

    def with_options(self, options: ReadOptions) -> "Analysis":
        """The same, for the lines that other options choose."""
        other = Analysis(self.piece, options, self._segmenter, self.explain)
        other.origin = self.origin or self
        return other

    def labels_of(self, *kinds: str) -> list[Label]:
        """The labels of these kinds, in order of time. Only the stages that they need are run."""
        if unknown := {*kinds} - {*KINDS}:
            raise BreathmarkError(f"the kinds of label are {', '.join(KINDS)}, and not {min(unknown)!r}")
        labels: list[Label] = []
        if {"phrase", "breath"} & {*kinds}:
            labels += (label for result in self.phrases for label in labels_of_phrases(result))
        if "letter" in kinds:
            labels += (label for form in self.letters for label in labels_of_letters(form))
        if "form" in kinds:
            labels += labels_of_outline(self.outline)
        if {"cadence", "key"} & {*kinds}:
            labels += labels_of_harmony(self.harmony)
        return sorted((label for label in labels if label.kind in kinds), key=lambda label: label.onset)

    @property
    def labels(self) -> list[Label]:
        """A piece that is too long for an outline has the other kinds."""
        Analysis.outlines.of(self.together)
        outlined = not first_fault(self.known["outlines"])
        return self.labels_of(*(kind for kind in KINDS if outlined or kind != "form"))

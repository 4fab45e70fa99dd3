"""All that is shown of one melody: each way of phrasing it."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from breathmark.analysis import Analysis, phrased_by
from breathmark.analysis.stage import Found, all_at_once, first_fault
from breathmark.errors import BreathmarkError
from breathmark.models import ModelSpec
from breathmark.music.labels import Label
from breathmark.music.letters import plain
from breathmark.music.melody import Melody
from breathmark.patterns.form import Form, Phrased, find_forms
from breathmark.patterns.limits import past_limit
from breathmark.phrases.reasons import reasons_for
from breathmark.phrases.segmentation import Reason, Segmentation
from breathmark.phrases.segmenter import Segmenter
from breathmark.repeats.themes import Repeats

MOST_NOTES = 10_000
# A probability between these makes a boundary, or the lack of one, doubtful.
DOUBTFUL = (0.25, 0.75)
# Six of Okabe and Ito's colours for colour-blind readers, and two dark ones of Paul Tol's.
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#332288", "#882255")
GREY = "#666666"


def colours_of(letters: Sequence[str]) -> list[str]:
    """A letter and its variants share a colour, which no other has. When colours run out, the rarest are grey.

    The page has a twin, in phrases.js.
    """
    families = list(map(plain, letters))
    commonest = dict(Counter(families).most_common(len(COLOURS)))
    colours = dict(zip((family for family in dict.fromkeys(families) if family in commonest), COLOURS))
    return [colours.get(family, GREY) if family else GREY for family in families]


@dataclass
class Phrasing:
    """One opinion of where the phrases end: the file's, or a model's."""

    melody: Melody
    found: Segmentation | None = None  # if a model found them just now
    form: Form | None = None  # None with too many phrases to compare
    reasons: list[list[Reason]] = field(default_factory=list)  # for each boundary
    levels: tuple[tuple[int, ...], ...] = ()  # those that the map shows

    @property
    def letters(self) -> tuple[str, ...]:
        return self.form.phrase_letters if self.form else ("",) * len(self.melody.spans)

    @property
    def credit(self) -> str:
        """Whose phrases they are, so that a guess never passes for an editor's work."""
        if self.melody.phrases_from == "model":
            return f"Phrases found by breathmark’s model {self.melody.model or ''}".strip()
        return "Phrases corrected by a user" if self.melody.phrases_from == "user" else "Phrases as marked in the file"


@dataclass
class Sheet:
    phrasings: list[Phrasing]  # the first is the one that is drawn

    @property
    def melody(self) -> Melody:
        return self.phrasings[0].melody


def too_long(melody: Melody) -> BreathmarkError | None:
    return past_limit(melody, len(melody), MOST_NOTES, "notes for a melody in a report")


def sheets_of(
    opinions: Sequence[list[Phrasing]], repeats: Sequence[Repeats], letters: Sequence[Sequence[Label] | None]
) -> list[Sheet]:
    """Letter each phrasing, with any ``letters`` that the user has corrected."""
    # A phrasing with levels stands for all that have the same boundaries.
    distinct = [{p.melody.phrase_ends: p for p in sorted(group, key=lambda p: bool(p.levels))} for group in opinions]
    wanted = [
        Phrased(p.melody, own, p.levels, given)
        for group, own, given in zip(distinct, repeats, letters)
        for p in group.values()
    ]
    found = iter(find_forms(wanted))
    for group, lettered in zip(opinions, distinct):
        forms = {ends: form for ends, form in zip(lettered, found) if isinstance(form, Form)}
        for phrasing in group:
            phrasing.form = forms.get(phrasing.melody.phrase_ends)
    return list(map(Sheet, opinions))


class SheetMaker:
    """Analyses in, the sheets of each out. It can be sent to a worker."""

    def __init__(self, other_models: Sequence[ModelSpec], for_page: bool, **options: Any) -> None:
        """The ``options`` name the first model, which alone heeds examples."""
        self.for_page = for_page
        plain = {name: value for name, value in options.items() if name not in ("model", "adviser")}
        others = (Segmenter(model=model, explain=for_page, keep=(), **plain) for model in other_models)
        self.segmenters = [Segmenter(explain=for_page, keep=(), **options), *others]
        self.follower = Segmenter(explain=for_page, **options)

    def _opinions(self, melody: Melody, results: Sequence[Segmentation]) -> list[Phrasing]:
        found = [Phrasing(result.melody, result, reasons=result.reasons or []) for result in results]
        found[0].levels = results[0].levels if self.for_page else ()
        if (ends := melody.phrase_ends) is None:
            return found
        melody = melody.with_marks(evidence=results[0].melody.evidence)
        return [Phrasing(melody, reasons=reasons_for(melody, ends, None, ends)), *found]

    def __call__(self, analyses: Sequence[Analysis]) -> list[Found[Sheet]]:
        groups: list[Found[Any]] = []
        for analysis, *results in zip(analyses, *(phrased_by(each, analyses) for each in self.segmenters)):
            if {line.phrases_from for line in analysis.lines} >= {"user", None}:  # a correction leads the other voices
                pairs = zip(analysis.lines, results[0], *phrased_by(self.follower, [analysis]))
                results[0] = [alone if line.phrase_ends else led for line, alone, led in pairs]
            lines: Iterable[Any] = zip(analysis.lines, analysis.repeats, zip(*results))
            groups.append(
                [
                    first_fault(own) or (self._opinions(line, own), repeats, analysis.piece.letters_of(line))
                    for line, repeats, own in lines
                ]
            )
        return all_at_once(lambda items: sheets_of(*zip(*items)), groups)

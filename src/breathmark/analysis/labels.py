"""One kind of answer for everything: a statement about a stretch of the score."""

from collections.abc import Iterator
from fractions import Fraction
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, get_args

from breathmark.music.heard import whole_phrases
from breathmark.music.letters import written
from breathmark.music.melody import Author, Melody

if TYPE_CHECKING:
    from breathmark.harmony import Harmony
    from breathmark.outline import Outline
    from breathmark.patterns.form import Form
    from breathmark.phrases.segmentation import Segmentation

Kind = Literal["phrase", "breath", "letter", "form", "cadence", "key"]
KINDS: tuple[Kind, ...] = get_args(Kind)


class Label(NamedTuple):
    """Times are quarters from the start of the score, with every written bar counted once."""

    kind: Kind
    onset: Fraction
    end: Fraction
    text: str
    by: Author
    confidence: float | None = None  # only where a model's chance has been measured
    part: str | None = None  # what --part takes, for a label of one line
    first_note: int | None = None  # in that line
    depth: int | None = None  # 1 for the largest parts of a form
    verse: int | None = None  # for a breath that not all verses take

    def to_record(self) -> dict[str, Any]:
        fields = self._asdict() | {"onset": str(self.onset), "end": str(self.end)}
        return {name: value for name, value in fields.items() if value is not None}


def _over(kind: Kind, melody: Melody, first: int, last: int, text: str, by: Author = "model", **more: Any) -> Label:
    """From the first note's onset to the last one's end."""
    ticks = melody.onset_ticks[first], melody.onset_ticks[last] + melody.duration_ticks[last]
    onset, end = (melody.start + Fraction(tick, melody.ticks_per_quarter) for tick in ticks)
    return Label(kind, onset, end, text, by, part=melody.part_number, first_note=first, **more)


def labels_of_phrases(result: "Segmentation") -> Iterator[Label]:
    """The breaths are the file's own, and where a length in seconds was asked for, the ends of the phrases too."""
    melody, by = result.melody, result.melody.phrases_from or "model"
    for phrase in whole_phrases(melody):
        confidence = result.confidence(phrase.last) if by == "model" else None
        yield _over("phrase", melody, phrase.first, phrase.last, phrase.name, by, confidence=confidence)
    shared = melody.shared_ends
    authors: dict[tuple[int, int | None], Author] = {
        (note, None if note in shared else verse): by for verse, ends in melody.verse_ends.items() for note in ends[:-1]
    }
    for verse, notes in (None, melody.breaths), *melody.verse_breaths.items():
        authors |= {(note, verse): "file" for note in notes}
    for (note, verse), author in authors.items():
        label = _over("breath", melody, note, note, "", author, verse=verse)
        yield label._replace(onset=label.end)


def labels_of_letters(form: "Form") -> Iterator[Label]:
    """A later ending only completes an earlier one, and has no letter of its own."""
    for span in (span for span in form.phrase_spans if span.completes is None):
        yield _over("letter", form.melody, span.first, span.last, written(span.letter))


def labels_of_outline(outline: "Outline") -> Iterator[Label]:
    """The name of the whole form has no depth."""
    if outline.title:
        end = max(span.end for span in outline.spans)
        yield Label("form", outline.spans[0].onset, end, outline.title, "model", outline.confidence)
    for span in outline.spans:
        yield Label("form", span.onset, span.end, span.title, "model", span.confidence, depth=span.depth)


def labels_of_harmony(harmony: "Harmony") -> Iterator[Label]:
    """A cadence is named as in ``f#: PAC``, with a small letter for a minor key."""
    for key, end in zip(harmony.keys, [*(key.onset for key in harmony.keys[1:]), harmony.end]):
        yield Label("key", key.onset, end, key.key, "model")
    for cadence in harmony.cadences:
        tonic, _, mode = cadence.key.partition(" ")
        text = f"{tonic.lower() if mode == 'minor' else tonic}: {cadence.type}"
        yield Label("cadence", cadence.onset, cadence.onset, text, "model", cadence.probability)

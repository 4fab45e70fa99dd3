"""Each result as labels."""

from collections.abc import Iterator
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from breathmark.music.heard import whole_phrases
from breathmark.music.labels import Kind, Label, cadence_text
from breathmark.music.letters import written
from breathmark.music.melody import Author, Melody

if TYPE_CHECKING:
    from breathmark.harmony import Harmony
    from breathmark.outline import Outline
    from breathmark.patterns.form import Form
    from breathmark.phrases.segmentation import Segmentation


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
    for span, by in zip(form.phrase_spans, form.letters_by):
        if span.completes is None:
            yield _over("letter", form.melody, span.first, span.last, written(span.letter), by)


def _whole(kind: Kind, onset: Fraction, end: Fraction, text: str, by: Author, chance: float | None = None) -> Label:
    return Label(kind, onset, end, text, by, chance if by == "model" else None)


def labels_of_outline(outline: "Outline") -> Iterator[Label]:
    """The name of the whole form has no depth."""
    if outline.title:
        end = max(span.end for span in outline.spans)
        yield _whole("form", outline.spans[0].onset, end, outline.title, outline.by, outline.confidence)
    for span in outline.spans:
        label = _whole("form", span.onset, span.end, span.title, span.by, span.confidence)
        yield label._replace(depth=span.depth, letter=span.letter)


def labels_of_harmony(harmony: "Harmony") -> Iterator[Label]:
    """A cadence is named as in ``f#: PAC``, with a small letter for a minor key."""
    for key, end in zip(harmony.keys, [*(key.onset for key in harmony.keys[1:]), harmony.end]):
        yield _whole("key", key.onset, max(end, key.onset), key.key, key.by)
    for each in harmony.cadences:
        yield _whole("cadence", each.onset, each.onset, cadence_text(each.key, each.type), each.by, each.probability)

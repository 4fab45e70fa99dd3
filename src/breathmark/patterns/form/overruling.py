"""The letters that a user has corrected."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

from breathmark.music.heads import onset_of, release_of
from breathmark.music.labels import Label
from breathmark.music.letters import with_primes
from breathmark.music.score import QUARTER
from breathmark.patterns.form.result import Form


def _label_for(labels: Sequence[Label], onset: Fraction, end: Fraction, following: Fraction) -> Label | None:
    """A user's letter holds for each phrase whose middle it covers; with no length, for that in which it stands.

    A model's holds only for the phrase that it named. The page follows this rule too, in phrases.js.
    """

    def holds(label: Label) -> bool:
        if label.by == "model":
            return label.onset == onset and (label.end == onset or end <= label.end <= following)
        return onset <= label.onset < end if label.onset == label.end else label.onset <= (onset + end) / 2 < label.end

    return min(filter(holds, labels), key=lambda label: label.by == "model", default=None)


def overruled(form: Form, labels: Sequence[Label] | None) -> Form:
    """A phrase that has no label keeps its own letter."""
    if not labels:
        return form
    melody = form.melody
    letters, authors = list(form.phrase_letters), list(form.letters_by)
    for index, phrase in enumerate(form.phrases):
        onset, end = (
            Fraction(onset_of(melody, phrase.first), QUARTER),
            Fraction(release_of(melody, phrase.last), QUARTER),
        )
        following = Fraction(onset_of(melody, phrase.last + 1), QUARTER) if phrase.last + 1 < len(melody) else end
        if label := _label_for(labels, onset, end, following):
            letters[index], authors[index] = with_primes(label.text), label.by
        elif phrase.completes is not None and letters[phrase.completes] != form.phrase_letters[phrase.completes]:
            letters[index] = letters[phrase.completes]
    return replace(form, phrase_letters=tuple(letters), letters_by=tuple(authors))

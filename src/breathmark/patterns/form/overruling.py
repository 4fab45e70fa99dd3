"""The letters that a user has corrected."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

from breathmark.music.heads import onset_of, release_of
from breathmark.music.labels import Label
from breathmark.music.letters import with_primes
from breathmark.music.score import QUARTER
from breathmark.patterns.form.result import Form


def overruled(form: Form, labels: Sequence[Label] | None) -> Form:
    """A user's letter holds for every phrase whose middle it covers, and a model's only for the phrase that it named.

    A phrase that has neither keeps its own. The page follows this rule too, in phrases.js.
    """
    if not labels:
        return form
    melody, starts = form.melody, [label.onset for label in labels]
    letters, authors = list(form.phrase_letters), list(form.letters_by)
    for index, phrase in enumerate(form.phrases):
        onset, end = (
            Fraction(onset_of(melody, phrase.first), QUARTER),
            Fraction(release_of(melody, phrase.last), QUARTER),
        )
        label = labels[max(bisect_right(starts, (onset + end) / 2) - 1, 0)]
        same = label.onset == onset and label.end in (onset, end)
        if same or (label.by != "model" and label.onset <= (onset + end) / 2 < label.end):
            letters[index], authors[index] = with_primes(label.text), label.by
        elif phrase.completes is not None and letters[phrase.completes] != form.phrase_letters[phrase.completes]:
            letters[index] = letters[phrase.completes]
    return replace(form, phrase_letters=tuple(letters), letters_by=tuple(authors))

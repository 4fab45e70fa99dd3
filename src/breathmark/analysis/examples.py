"""The user's phrased melodies, as an adviser to the model."""

import hashlib
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from breathmark.display import titled
from breathmark.errors import BreathmarkError
from breathmark.music.arrays import Floats, Runs, portions
from breathmark.music.melody import Melody
from breathmark.networks.logistic import fit_offset_logistic
from breathmark.patterns.families.examples import Phrased, among_themselves, copied, variants_among, votes
from breathmark.patterns.families.pairs import MOST_NOTES, Tunes
from breathmark.phrases.advice import Advice
from breathmark.phrases.segmenter import Segmenter

_TRIED = 1000  # examples on which the others are tried, to see how far they can be trusted
_CAUTION = 3  # chosen on `dev`
_NOTES_AT_ONCE = 20_000
_DECISIVE = 20  # log odds that outweigh the model


def phrased_examples(melodies: Sequence[Melody], tunes: Tunes, segmenter: Segmenter) -> Phrased:
    expected = []
    for some in portions(melodies, _NOTES_AT_ONCE):
        for result in segmenter([melody.unmarked() for melody in some]):
            if isinstance(result, BreathmarkError):
                raise result
            expected.append(result.probability)
    ends = Runs(tunes.melodies.size).marked(melody.phrase_ends or () for melody in melodies)
    return Phrased(tunes, ends, np.concatenate(expected).astype(np.float32))


def _identity(melody: Melody) -> int:
    return int.from_bytes(hashlib.sha256(repr((melody.id, melody.pitch, melody.phrase_ends)).encode()).digest()[:7])


class Examples:
    """They are weighed against the model by how well they foretell one another's phrases."""

    def __init__(self, melodies: Sequence[Melody], segmenter: Segmenter) -> None:
        self._melodies, self._segmenter = melodies, segmenter
        self.names = [titled(melody.title, melody.id) for melody in melodies]
        self.identities = np.array(list(map(_identity, melodies)))
        self.corrected = np.array([melody.phrases_from == "user" for melody in melodies])
        self.tunes = Tunes.of(melodies)

    @cached_property
    def _weighed(self) -> tuple[Phrased, Floats]:
        """The model hears the examples only once some melody has a variant among them."""
        phrased, usual = phrased_examples(self._melodies, self.tunes, self._segmenter), self.tunes.fitted["examples"]
        return phrased, fit_offset_logistic(*among_themselves(phrased, _TRIED), np.array(usual), _CAUTION)

    def __getstate__(self) -> dict[str, Any]:
        """Or else every worker would do that again."""
        return {name: getattr(self, name) for name in ("_weighed", "names", "identities", "corrected", "tunes")}

    def __repr__(self) -> str:
        columns = self.identities, self.corrected, *self.tunes.melodies.table
        return hashlib.sha256(b"".join(column.tobytes() for column in columns)).hexdigest()

    def advise(self, melodies: Sequence[Melody], chances: Floats) -> list[Advice]:
        """No melody is its own example, so that the model's opinion of a corrected one remains its own."""
        runs = Runs(np.array(list(map(len, melodies))))
        advice = [Advice(np.zeros(len(melody)), {}) for melody in melodies]
        if not (short := np.flatnonzero(runs.lengths <= MOST_NOTES).tolist()):
            return advice
        tunes = Tunes.of([melodies[number] for number in short])
        pairs, own = variants_among(tunes, self.tunes), np.array([_identity(melodies[n]) for n in short])
        pairs = pairs.pick(own[pairs.ones] != self.identities[pairs.twos])
        if not len(pairs.ones):
            return advice
        phrased, weights = self._weighed
        clues, teachers = votes(tunes, chances[runs.spread(runs.lengths <= MOST_NOTES)], phrased, pairs)
        split = Runs(tunes.melodies.size).split
        # The user has said how this very music is phrased.
        decided = _DECISIVE * copied(tunes, phrased, pairs.pick(self.corrected[pairs.twos]))
        added = np.where(decided, decided, (clues * weights).sum(axis=1))
        for number, log_odds, teacher in zip(short, split(added), split(teachers)):
            advice[number] = Advice(log_odds, {int(n): self.names[teacher[n]] for n in np.flatnonzero(teacher >= 0)})
        return advice

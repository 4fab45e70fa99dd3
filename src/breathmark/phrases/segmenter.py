"""A model with the user's options: melodies in, segmentations out."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import TypedDict, Unpack

import numpy as np

from breathmark.errors import BreathmarkError
from breathmark.models import Model, ModelSpec, Scores, Settings, load_model
from breathmark.music.melody import Author, Melody
from breathmark.phrases.decoding import decide, ending_boundaries
from breathmark.phrases.length import PhraseLength, section_ends
from breathmark.phrases.segmentation import Segmentation


class PhraseOptions(TypedDict, total=False):
    """Options of every function that finds phrases. They mean what the command line's do."""

    model: ModelSpec
    settings: Settings | None
    style: str | None
    phrase_length: str | float | None
    tempo: float | None
    keep_marks: bool


class Segmenter:
    """A task for `Batch.map`. It refuses bad options at once, and travels to workers without its model's weights."""

    def __init__(
        self,
        *,
        sections: bool = False,
        explain: bool = False,
        keep: Collection[Author] = ("user",),
        **options: Unpack[PhraseOptions],
    ) -> None:
        """Phrases that are credited to an author in ``keep`` are given unchanged."""
        self.options, self.keep = options, keep
        self.sections, self.explain = sections, explain
        length, tempo = options.get("phrase_length"), options.get("tempo")
        if tempo is not None and not 0 < tempo < 10_000:
            raise BreathmarkError("the tempo must be a number of quarter notes a minute, such as 90")
        self.length = None if length is None else PhraseLength.parse(length, tempo)
        self.settings = dict(options.get("settings") or {})
        if options.get("style"):
            self.settings["style"] = options["style"]
        self.load()

    def load(self) -> Model:
        return load_model(self.options.get("model", "default"), self.settings)

    def _shown(self, melody: Melody) -> Melody:
        """What the model sees: no phrases, but the boundaries that are certain."""
        known = {*melody.breaths, *ending_boundaries(melody)}
        if self.options.get("keep_marks") or melody.phrases_from in self.keep:
            known.update(melody.phrase_ends or ())
        return replace(melody, phrase_ends=None, phrases_from=None, model=None, breaths=tuple(sorted(known)))

    def _finish(self, melody: Melody, shown: Melody, scores: Scores, model: Model) -> Segmentation | BreathmarkError:
        known = (*shown.breaths, len(melody) - 1)
        scores.probability[list(known)] = 1
        ends = decide(scores, model, known)
        kept = melody.phrase_ends if melody.phrases_from in self.keep else None
        try:
            if kept:
                ends = list(kept)
            elif self.length:
                ends = self.length.apply(melody, scores.probability, ends, known)
        except BreathmarkError as error:
            return error
        if kept:
            result = Segmentation(melody, np.isin(np.arange(len(melody)), ends).astype(float))
        else:
            result = Segmentation(melody.with_phrases(ends, "model", model.name), scores.probability, scores.extras)
        shorter = PhraseLength(0.5, "times").apply(melody, scores.probability, ends, ends)
        result.levels = tuple(
            dict.fromkeys(map(tuple, (section_ends(melody, scores.probability, ends), ends, shorter)))
        )
        if self.sections:
            result.section_ends = result.levels[0]
        if self.explain:
            from breathmark.phrases.reasons import reasons_for

            result.reasons = reasons_for(melody, ends, None if kept else model, known)
        return result

    def __call__(self, melodies: Sequence[Melody]) -> list[Segmentation | BreathmarkError]:
        """An error stands in the place of a melody that cannot have the wanted phrase length."""
        model = self.load()
        shown = [self._shown(melody) for melody in melodies]
        return [self._finish(*item, model) for item in zip(melodies, shown, model.score(shown))]

    def phrased(self, melodies: Sequence[Melody]) -> list[Melody | BreathmarkError]:
        """Each melody with its own phrases if it has any, and with the model's otherwise."""
        unmarked = [melody for melody in melodies if melody.phrase_ends is None]
        found = (r.melody if isinstance(r, Segmentation) else r for r in (self(unmarked) if unmarked else ()))
        return [next(found) if melody.phrase_ends is None else melody for melody in melodies]

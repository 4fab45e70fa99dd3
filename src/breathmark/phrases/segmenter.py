"""A model with the user's options: melodies in, segmentations out."""

from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise
from typing import Any, TypedDict, Unpack

import numpy as np

from breathmark.errors import BreathmarkError
from breathmark.models import Model, ModelSpec, Scores, Settings, load_model
from breathmark.music.arrays import Flags, Runs
from breathmark.music.melody import Melody
from breathmark.phrases.decoding import decide
from breathmark.phrases.length import PhraseLength
from breathmark.phrases.levels import Ladder
from breathmark.phrases.places import Places
from breathmark.phrases.route import Route, route_of
from breathmark.phrases.segmentation import Segmentation

_MOST_LEVELS = 5


class PhraseOptions(TypedDict, total=False):
    """Options of every function that finds phrases. They mean what the command line's do."""

    model: ModelSpec
    settings: Settings | None
    style: str | None
    phrase_length: str | float | None
    tempo: float | None
    keep_marks: bool


def _notes_of(melodies: Runs, flags: Flags) -> list[tuple[int, ...]]:
    """The flagged notes of each melody."""
    rows = np.flatnonzero(flags)
    notes, bounds = tuple(melodies.index[rows].tolist()), np.searchsorted(rows, melodies.starts).tolist()
    return [notes[low:high] for low, high in pairwise([*bounds, len(rows)])]


def _as_written(extras: dict[str, Any], places: Places, melody: int) -> dict[str, Any]:
    """A model's further values for each note, without those of lead-ins."""
    if places.routes[melody].written is None:
        return extras
    notes = (places.rows_of(melody) - places.starts[melody]).tolist()
    return {name: [value[n] for n in notes] if isinstance(value, list) else value for name, value in extras.items()}


class Segmenter:
    """A task for `Batch.map`. It refuses bad options at once, and travels to workers without its model's weights."""

    def __init__(
        self,
        *,
        sections: bool = False,
        levels: bool = False,
        explain: bool = False,
        keep: Collection[str] = ("user",),
        **options: Unpack[PhraseOptions],
    ) -> None:
        """Phrases that are credited to an author in ``keep`` are given unchanged."""
        self.options, self.keep = options, keep
        self.sections, self.levels, self.explain = sections, levels, explain
        length, tempo = options.get("phrase_length"), options.get("tempo")
        if tempo is not None and not 0 < tempo < 10_000:
            raise BreathmarkError("the tempo must be a number of quarter notes a minute, such as 90")
        self.length = None if length is None else PhraseLength.parse(length, tempo)
        self.breath = self.length if self.length and self.length.unit == "seconds" else None
        self.settings = dict(options.get("settings") or {})
        if options.get("style"):
            self.settings["style"] = options["style"]
        self.load()

    def load(self) -> Model:
        return load_model(self.options.get("model", "default"), self.settings)

    def _route(self, melody: Melody, model: Model) -> Route:
        """The model sees no phrases, but the boundaries that are certain."""
        known = melody.breaths
        if melody.phrase_ends and melody.phrases_from in self.keep:
            known = melody.phrase_ends
        elif melody.phrase_ends and self.options.get("keep_marks"):
            known = tuple(sorted({*known, *melody.phrase_ends}))
        if melody.phrase_ends:
            melody = melody.with_marks(phrase_ends=None, phrases_from=None, model=None, breaths=known)
        return route_of(melody, as_written=model.as_published)

    def _heard(self, melodies: Sequence[Melody], model: Model) -> tuple[Places, list[Scores], Flags]:
        """What the model makes of each place, and its phrases."""
        routes = [self._route(melody, model) for melody in melodies]
        scores = model.score([route.melody for route in routes])
        kept = [bool(melody.phrase_ends) and melody.phrases_from in self.keep for melody in melodies]
        places = Places(melodies, routes, scores, kept)
        if not model.as_published:
            places.keep_words_whole()
            places.pool_alike()
        places.close_turns()
        if not model.as_published or self.breath:
            places.join_voices()
        return places, scores, decide(places, scores, model)

    def _segment(self, melodies: Sequence[Melody], model: Model) -> Iterator[Segmentation]:
        places, scores, ends = self._heard(melodies, model)
        rungs, ends = self.length.rungs(places, ends) if self.length else (Ladder(places, ends).rungs(), ends)
        written = Runs(np.array([len(melody) for melody in melodies]))
        probability = written.split(np.where(places.given, ends, places.probability)[places.as_written])
        levels = [_notes_of(written, level[places.as_written]) for level in rungs]
        chosen = _notes_of(written, ends[places.as_written])
        too_long = written.split(self.breath.outlasting(places, ends)[places.as_written]) if self.breath else None
        for index, (melody, own, nested) in enumerate(zip(melodies, chosen, zip(*levels))):
            kept = places.kept[index]
            result = Segmentation(
                melody if kept else melody.with_marks(phrase_ends=own, phrases_from="model", model=model.name),
                probability[index],
                {} if kept else _as_written(scores[index].extras, places, index),
                tuple(dict.fromkeys(nested))[:_MOST_LEVELS],
                outlined=self.levels,
            )
            if self.sections:
                result.section_ends = result.levels[0]
            if too_long:
                result.out_of_breath = {end: float(too_long[index][end]) for end in own if too_long[index][end]}
            if self.explain:
                from breathmark.phrases.reasons import reasons_for

                known, closes = places.notes_in(places.known, index), places.notes_in(places.closes, index)
                result.reasons = reasons_for(melody, own, None if kept else model, known, closes)
            yield result

    def __call__(self, melodies: Sequence[Melody]) -> list[Segmentation | BreathmarkError]:
        """An error stands in the place of a melody that cannot have the wanted phrase length."""
        model = self.load()
        errors = [self.length and (None if m.phrases_from in self.keep else self.length.objection(m)) for m in melodies]
        fitting = [melody for melody, error in zip(melodies, errors) if not error]
        found = iter(self._segment(fitting, model) if fitting else ())
        return [error or next(found) for error in errors]

    def phrased(self, melodies: Sequence[Melody]) -> list[Melody | BreathmarkError]:
        """Each melody with its own phrases if it has any, and with the model's otherwise."""
        unmarked = [melody for melody in melodies if melody.phrase_ends is None]
        found = (r.melody if isinstance(r, Segmentation) else r for r in (self(unmarked) if unmarked else ()))
        return [next(found) if melody.phrase_ends is None else melody for melody in melodies]

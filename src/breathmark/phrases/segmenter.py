"""A model with the user's options: melodies in, segmentations out."""

from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise
from typing import Any, TypedDict, Unpack

import numpy as np

from breathmark import limits
from breathmark.errors import BreathmarkError
from breathmark.models import Model, ModelSpec, Settings, load_model
from breathmark.music.arrays import Flags, Runs
from breathmark.music.melody import ByVerse, Melody
from breathmark.music.verses import in_verse, verse_numbers
from breathmark.phrases.advice import Advice, Adviser
from breathmark.phrases.breath import Breath, Breathing
from breathmark.phrases.decoding import decode
from breathmark.phrases.length import About, Level, length_from
from breathmark.phrases.levels import Ladder
from breathmark.phrases.places import EVEN, Places
from breathmark.phrases.promises import constrain
from breathmark.phrases.promises.voices import followed_verses
from breathmark.phrases.route import route_of
from breathmark.phrases.segmentation import Segmentation, VerseBreaths
from breathmark.repeats.themes import Repeats

_MOST_LEVELS = 5


class PhraseOptions(TypedDict, total=False):
    """Options of every function that finds phrases. They mean what the command line's do."""

    model: ModelSpec
    settings: Settings | None
    style: str | None
    phrase_length: str | float | None
    tempo: float | None
    keep_marks: bool


class SegmenterOptions(PhraseOptions, total=False):
    adviser: Adviser


def _notes_of(melodies: Runs, flags: Flags) -> list[tuple[int, ...]]:
    """The flagged notes of each melody."""
    rows = np.flatnonzero(flags)
    notes, bounds = tuple(melodies.index[rows].tolist()), np.searchsorted(rows, melodies.starts).tolist()
    return [notes[low:high] for low, high in pairwise([*bounds, len(rows)])]


def _breaths_of(melodies: Runs, breathing: Breathing, rows: Flags) -> Iterator[VerseBreaths]:
    ends, no_breath = (_notes_of(melodies, flags[rows]) for flags in (breathing.ends, breathing.no_breath))
    for own, seconds, running in zip(ends, melodies.split(breathing.too_long[rows]), no_breath):
        yield VerseBreaths(own, {int(end): float(seconds[end]) for end in np.flatnonzero(seconds)}, running)


def _as_written(extras: dict[str, Any], places: Places, melody: int) -> dict[str, Any]:
    """A model's further values for each note, without those of lead-ins."""
    if places.routes[melody].notes is None:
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
        **options: Unpack[SegmenterOptions],
    ) -> None:
        """Phrases that are credited to an author in ``keep`` are given unchanged."""
        self.options, self.keep = options, keep
        self.sections, self.levels, self.explain = sections, levels, explain
        length, tempo = options.get("phrase_length"), options.get("tempo")
        limits.check_tempo(tempo)
        self.length = length_from(length, tempo)
        self.breath = self.length if isinstance(self.length, Breath) else None
        self.settings = dict(options.get("settings") or {})
        if options.get("style"):
            self.settings["style"] = options["style"]
        self._as_published = self.load().as_published

    def load(self) -> Model:
        return load_model(self.options.get("model", "default"), self.settings)

    def hears_cadences(self, melody: Melody) -> bool:
        """Reasons name any cadence, but the phrases need them only for the default model, without words."""
        return self.explain or not (melody.syllables or self._as_published)

    def _keeps(self, melody: Melody) -> bool:
        return bool(melody.phrase_ends) and (
            melody.phrases_from in self.keep or (melody.pinned and "user" in self.keep)
        )

    def opened(self, melody: Melody) -> Melody:
        """What a model may see: no phrases, but as breaths a person's that are kept, and any that it is to add to."""
        if not melody.phrase_ends:
            return melody
        known, ticks = melody.breaths, melody.verse_breaths
        if self._keeps(melody):  # one verse's breaths say nothing of where the lines end
            known = known if melody.phrases_from == "model" or self.breath else melody.phrase_ends
        elif self.options.get("keep_marks"):
            known = tuple(sorted({*known, *(melody.shared_ends if self.breath else melody.phrase_ends)}))
            ticks = {**ticks, **melody.verse_ends}
        return melody.unphrased(breaths=known, verse_breaths=ticks)

    def _heard(self, melody: Melody) -> Melody:
        """For a breath it has the first verse's words, so that each verse breathes alike whichever is shown."""
        opened = self.opened(melody)
        return in_verse(opened, None).with_marks(verse=melody.verse) if self.breath and melody.verse else opened

    @staticmethod
    def _decided(
        length: Level | About, places: Places, ends: Flags, kept: Sequence[Melody | None], repeats: Sequence[Repeats]
    ) -> list[Flags]:
        """The levels, and last the phrases. A model's that are kept have its own levels, if it still finds them."""
        rungs, ends = length.rungs(places, ends, repeats)
        wanted = ends.copy()
        for index, melody in enumerate(kept):
            if melody and melody.phrases_from == "model":
                rows = places.rows_of(index)
                wanted[rows] = np.isin(np.arange(len(rows)), melody.phrase_ends or ())
        if (overruled := places.anywhere(wanted != ends)).any():
            ends = np.where(overruled, wanted[places.first_time], ends)
            rungs = [np.where(overruled, *pair) for pair in zip(Ladder(places, ends, repeats).rungs(), rungs)]
        return [*rungs, ends]

    def _segment(self, melodies: Sequence[Melody], repeats: Sequence[Repeats]) -> Iterator[Segmentation]:
        model = self.load()
        kept = [melody if self._keeps(melody) else None for melody in melodies]
        given = [melody is not None and melody.phrases_from != "model" for melody in kept]
        routes = [route_of(self._heard(melody), as_written=model.as_published) for melody in melodies]
        scores = model.score([route.melody for route in routes])
        places = Places(routes, scores, model.threshold, given)
        advice: Sequence[Advice] = ()
        if (adviser := self.options.get("adviser")) and not all(given):
            advice = adviser.advise(melodies, places.probability[places.as_written])
            places.heed(np.concatenate([each.log_odds for each in advice]))
        constrain(places, repeats, as_published=model.as_published, for_singers=bool(self.breath))
        written = Runs(np.array([len(melody) for melody in melodies]))
        verses: list[dict[int, VerseBreaths]] = [{} for _ in melodies]
        verse_ends: Sequence[ByVerse]
        if isinstance(self.length, Breath):
            ends = lines = decode(places, places.chosen - EVEN, fixed=places.known | places.closes)
            for number, breathing in self.length.verses(places, lines, kept).items():
                ends = np.where(places.spread([m.verse or 1 for m in melodies]) == number, breathing.ends, ends)
                found = zip(verses, melodies, kept, _breaths_of(written, breathing, places.as_written))
                for own_verses, melody, keeps, breaths in found:
                    # A copy that a model marked for one verse has no phrases for the others.
                    numbers = keeps and keeps.phrases_from == "model" and keeps.verse_ends
                    own_verses |= {number: breaths} if number in (numbers or verse_numbers(melody)) else {}
            rungs, verse_ends = (
                Ladder(places, ends, repeats).rungs(),
                [{n: v.phrase_ends for n, v in each.items()} for each in verses],
            )
        else:
            *rungs, ends = self._decided(self.length, places, decode(places, places.chosen - EVEN), kept, repeats)
            lines, verse_ends = ends, followed_verses(places, ends, kept)
        probability = written.split(np.where(places.given, ends, places.probability)[places.as_written])
        *levels, chosen = (_notes_of(written, level[places.as_written]) for level in (*rungs, ends))
        for index, (melody, own, nested) in enumerate(zip(melodies, chosen, zip(*levels))):
            if kept[index] and not given[index] and melody.model != model.name and not melody.pinned:
                probability[index][:] = np.nan  # only the model that found the phrases knows how sure it was
            credit = {} if kept[index] else {"phrase_ends": own, "phrases_from": "model", "model": model.name}
            result = Segmentation(
                melody.with_marks(**credit, verse_ends=verse_ends[index]),
                probability[index],
                {} if kept[index] else _as_written(scores[index].extras, places, index),
                tuple(dict.fromkeys(nested))[:_MOST_LEVELS],
                verses=verses[index],
                outlined=self.levels,
                tempo=self.options.get("tempo"),
            )
            if self.sections:
                result.section_ends = result.levels[0]
            if self.explain:
                from breathmark.phrases.reasons import reasons_for

                ticks = melody.verse_breaths.get(melody.verse or 1, ()) if self.breath else ()
                known = own if kept[index] else [*places.notes_in(places.known, index), *ticks]
                closes, added = (places.notes_in(flags, index) for flags in (places.closes, ends & ~lines))
                result.reasons = reasons_for(
                    melody, own, model, known, closes, added, advice[index] if advice else None
                )
            yield result

    def __call__(
        self, melodies: Sequence[Melody], repeats: Sequence[Repeats] | None = None
    ) -> list[Segmentation | BreathmarkError]:
        """An error stands in the place of a melody that cannot have the wanted phrase length."""
        errors = [None if self._keeps(melody) else self.length.objection(melody) for melody in melodies]
        fitting = [pair for pair, error in zip(zip(melodies, repeats or map(Repeats, melodies)), errors) if not error]
        found = iter(self._segment(*zip(*fitting)) if fitting else ())
        return [error or next(found) for error in errors]

    def phrased(self, melodies: Sequence[Melody]) -> list[Melody | BreathmarkError]:
        """Each melody with its own phrases if it has any, and with the model's otherwise."""
        unmarked = [melody for melody in melodies if melody.phrase_ends is None]
        found = (r.melody if isinstance(r, Segmentation) else r for r in (self(unmarked) if unmarked else ()))
        return [next(found) if melody.phrase_ends is None else melody for melody in melodies]

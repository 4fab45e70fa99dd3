"""Why a phrase ends where it does: what decided it, and what else can be observed there."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise
from statistics import median

import numpy as np

from breathmark.descriptors.gaps import Gap, gap_model, runs_on
from breathmark.descriptors.lyrics import LANGUAGES
from breathmark.descriptors.lyrics.pronunciation import pronounce
from breathmark.descriptors.lyrics.words import guess_language, words_of
from breathmark.descriptors.syllables import closing_mark, words_in
from breathmark.display import counted
from breathmark.errors import printable
from breathmark.lines.evidence import SLUR_ENDS, STOPS
from breathmark.models import Model
from breathmark.music.heard import whole_phrases
from breathmark.music.key import tonic_of
from breathmark.music.melody import Melody
from breathmark.music.meter import parse_meter
from breathmark.music.passages import cadences_on
from breathmark.music.playing import bar_ticks_at
from breathmark.phrases.advice import Advice
from breathmark.phrases.places import EVEN
from breathmark.phrases.segmentation import RUNS_ON, Reason
from breathmark.repeats.index import RunIndex

Cues = Iterator[tuple[int, str]]  # a boundary, and something that is true of it

_MATCHING_NOTES = 4
_LEAP = 5  # semitones
_SIGNS = {
    **dict.fromkeys(("repeat_end", "repeat_start"), "a repeat sign"),
    **{"double_bar": "a double bar", "fine": "the fine", "da_capo": "a da capo", "dal_segno": "a dal segno"},
}
_CADENCES = ("a perfect authentic", "an imperfect authentic", "a half", "a deceptive", "an evaded", "a plagal")
_PUNCTUATION = "a sentence ends", "the words pause at punctuation", "after a comma"
_INTERLUDE = 4  # onsets of the accompaniment


def _timing(melody: Melody, ends: Sequence[int]) -> Cues:
    onsets, durations = melody.onset_ticks, melody.duration_ticks
    usual = median(later - earlier for earlier, later in pairwise(onsets))
    for end in ends:
        gap = onsets[end + 1] - onsets[end]
        # Players let go of most notes a little early.
        if gap - durations[end] > (usual / 2 if melody.performed else 0):
            yield end, "a rest follows"
        if durations[end] >= 1.5 * usual and durations[end] >= max(durations[max(end - 1, 0) : end + 2]):
            yield end, "a long note"


def _signs(melody: Melody, ends: Sequence[int]) -> Cues:
    yield from ((note, "a fermata") for note in melody.fermatas)
    for sign in melody.signs:
        if sign.kind in _SIGNS:
            yield melody.note_before(sign.tick), f"{_SIGNS[sign.kind]} follows"


def _setting(melody: Melody, ends: Sequence[int]) -> Cues:
    """What the rest of the score says."""

    def at(name: str, note: int) -> int | None:
        return melody.evidence[name][note] if name in melody.evidence else None

    cadences = cadences_on(melody) or ()
    for first, end in zip((0, *(end + 1 for end in ends)), ends):
        # An appoggiatura may put the arrival a note before the end.
        kind = next(filter(None, cadences[max(end - 1, first) : end + 1][::-1]), 0)
        if 0 < kind <= len(_CADENCES):
            yield end, f"{_CADENCES[kind - 1]} cadence arrives"
        if at("line_end", end):
            yield end, "a karaoke line ends"
        if at("slur", end) == SLUR_ENDS:
            yield end, "a slur ends"
        resting = melody.onset_ticks[end] + melody.duration_ticks[end] < melody.onset_ticks[end + 1]
        if resting and (at("fill", end) or 0) >= _INTERLUDE:
            yield end, "the accompaniment plays on alone"
        elif at("accompaniment", end) == STOPS:
            yield end, "the accompaniment rests"


def _words(melody: Melody, ends: Sequence[int]) -> Cues:
    words = words_of(melody)
    if not words:
        return
    language = guess_language(words)
    closing = {word.closes[-1]: word for word in words}
    by_rime = defaultdict(list)
    for end in (*ends, len(melody) - 1):
        if end in closing and (rime := pronounce(closing[end].text, language).rime):
            by_rime[rime].append(end)
    for members in by_rime.values():
        texts = [closing[end].text for end in members]
        partner = next((text for text in texts if text != texts[0]), None)
        for end, text, previous in zip(members, texts, [texts[0], *texts]):
            partner = previous if previous != text else partner
            if partner:
                yield end, f"the words rhyme ({text}, {partner}; read as {LANGUAGES[language].name})"
            elif len(members) > 1:
                yield end, f"another phrase ends on the same word ({text})"


def _sense(melody: Melody, ends: Sequence[int]) -> Cues:
    words, lasts = words_in(melody.syllables or (), melody.word_end)
    gaps = np.flatnonzero(list(map(set(ends).__contains__, lasts)))
    for gap, chances in zip(gaps.tolist(), gap_model()(words, gaps) if len(gaps) else ()):
        if mark := closing_mark(words[gap]):
            yield lasts[gap], _PUNCTUATION[mark - 1]
        elif chances[Gap.CLAUSE] > EVEN:
            yield lasts[gap], "a new clause begins"
        elif runs_on(chances):
            yield lasts[gap], RUNS_ON


def _repetition(melody: Melody, ends: Sequence[int]) -> Cues:
    gaps = np.diff(melody.onset_ticks) * (not melody.performed)
    shape = dict(enumerate(RunIndex(np.diff(melody.pitch), gaps).every(_MATCHING_NOTES - 1).tolist())).get
    phrases = whole_phrases(melody, [*ends, len(melody) - 1])
    openings = {shape(0): (1, melody.pitch[0])}
    closes: dict[object, int] = {}
    for phrase, following in pairwise(phrases):
        end = phrase.last
        if following.completes is None and (opening := shape(end + 1)):
            earlier, pitch = openings.setdefault(opening, (following.number, melody.pitch[end + 1]))
            if earlier < following.number:
                what = "the opening" if earlier == 1 else f"the start of phrase {earlier}"
                yield end, f"{what} returns" + ("" if pitch == melody.pitch[end + 1] else " at another pitch")
        close = shape(end + 1 - _MATCHING_NOTES)
        if close and (earlier := closes.setdefault((close, melody.pitch[end]), phrase.number)) < phrase.number:
            yield end, f"it closes as phrase {earlier} does"


def _metre(melody: Melody, ends: Sequence[int]) -> Cues:
    for phrase in whole_phrases(melody, ends):
        first, end = phrase.runs[0][0], phrase.last
        meter, position = melody.meter[first], melody.position_ticks[first]
        if meter and position is not None and (meter, position) == (melody.meter[end], melody.position_ticks[end + 1]):
            ticks = melody.onset_ticks[end + 1] - melody.onset_ticks[first] - phrase.skipped
            bars = Fraction(ticks, melody.ticks_per_quarter) / parse_meter(meter).bar
            silence = melody.onset_ticks[end + 1] - melody.onset_ticks[end] - melody.duration_ticks[end]
            if bars.denominator == 1 and silence < bar_ticks_at(melody, end):
                yield end, f"the phrase fills {counted(int(bars), 'bar')}"


def _pitch(melody: Melody, ends: Sequence[int]) -> Cues:
    pitch, home = melody.pitch, tonic_of(melody)
    for end in ends:
        if abs(pitch[end + 1] - pitch[end]) >= _LEAP:
            yield end, "a leap follows"
        if (pitch[end] - home) % 12 == 0:
            yield end, "it ends on the tonic"


def _certain(melody: Melody, known: Collection[int]) -> Cues:
    """Why each known boundary is one."""
    author = {"file": "marked in the file", "user": "marked by the user"}.get(
        melody.phrases_from or "", f"marked in the file by {f'model {melody.model}' if melody.model else 'a model'}"
    )
    breaths = *melody.breaths, *melody.verse_breaths.get(melody.verse or 1, ())
    causes = dict.fromkeys(breaths, "a breath mark") | dict.fromkeys(melody.phrase_ends or (), author)
    return ((note, causes.get(note, "another voice has a breath mark")) for note in known)


def reasons_for(
    melody: Melody,
    ends: Sequence[int],
    model: Model | None,
    known: Collection[int],
    closes: Collection[int] = (),
    breaths: Collection[int] = (),
    advice: Advice | None = None,
) -> list[list[Reason]]:
    """The reasons for each boundary. One is ``own`` only if it decided: it is the model's, or the boundary is known.

    The ``closes`` are those that a repeat or an ending called for, and the ``breaths`` those that a limit did.
    """
    last = len(melody) - 1
    inner = [end for end in ends if end != last]
    found: dict[int, dict[str, bool]] = {end: {} for end in inner}
    for end, text in _certain(melody, found.keys() & set(known)):
        found[end][text] = True
    for end in found.keys() & set(closes):
        found[end] = found[end] or {"the repeated strain closes": True}
    needed = sorted(end for end in found.keys() & set(breaths) if not found[end])
    for end in needed:
        found[end]["the phrase would outlast the breath"] = True
    for end, text in (*_sense(melody, needed), *_timing(melody, needed)) if needed else ():
        found[end][text] = text != RUNS_ON
    if model and not all(found.values()):
        shown = replace(melody.unmarked(), breaths=tuple(sorted(set(known) - {last})))
        for end, texts in zip(ends, model.own_reasons(shown, ends) or ()):
            if end in found and not found[end]:
                found[end] = dict.fromkeys(texts, True)
    for end, name in advice.teachers.items() if advice else ():
        if end in found and end not in known:
            found[end][f"its variant {printable(name)} ends a phrase here"] = bool(advice and advice.log_odds[end] > 0)
    for cues in (_timing, _signs, _setting, _words, _sense, _repetition, _metre, _pitch) if inner else ():
        for end, text in cues(melody, inner):
            if end in found:
                found[end].setdefault(text, False)
    found[last] = {"the melody ends": True}
    return [[Reason(*item) for item in (found[end] or {"no simple cue": False}).items()] for end in ends]

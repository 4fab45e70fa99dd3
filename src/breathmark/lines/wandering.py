"""The phrases of a tune that wanders between voices. A file has marks only in voices, so they go there and back."""

from collections.abc import Mapping
from dataclasses import replace
from math import ceil

from breathmark.lines.line import MELODY
from breathmark.music.melody import Author, Melody
from breathmark.music.provenance import WrittenVoice
from breathmark.music.score import Score

_Holder = tuple[str, int]  # a voice's number, and a note of it
_LEAST_TRUSTED_FIRST: tuple[Author, ...] = ("model", "user", "file")


def wanders(melody: Melody, score: Score | None) -> bool:
    """Whether a line was found note by note in a score whose marks stand on notes. Markers serve any line."""
    return melody.part_number == MELODY and score is not None and score.phrase_starts is None


def _holders(tune: Melody, voices: Mapping[str, WrittenVoice]) -> dict[_Holder, int]:
    """For each note of a voice in which notes of the tune end, the last of those."""
    owners = {head: number for number in reversed(list(voices)) for head in voices[number].heads}
    holders = {}
    for index, place in enumerate(tune.place or ()):
        voice = voices[number := owners[place[2:]]].melody
        end = tune.start + tune.onset[index] + tune.duration[index]
        holders[number, voice.note_before(ceil((end - voice.start) * voice.ticks_per_quarter))] = index
    return holders


def shared_out(tune: Melody, voices: Mapping[str, WrittenVoice]) -> list[Melody]:
    """The voices whose marks must change for the tune to have its phrases, each with the ends that fall to it."""
    holders, ends = _holders(tune, voices), set(tune.phrase_ends or ())
    changed = []
    for number, (voice, *_) in voices.items():
        held = {note: index for (own, note), index in holders.items() if own == number}
        own_ends = {note for note, index in held.items() if index in ends}
        if own_ends or held.keys() & set(voice.breaths) or (held and voice.phrase_ends is not None):
            own_ends |= set(voice.breaths) - held.keys()
            credit = {"phrases_from": tune.phrases_from, "model": tune.model, "piece": tune.piece}
            changed.append(voice.with_marks(phrase_ends=tuple(sorted(own_ends)), verse_ends={}, **credit))
    return changed


def gathered(tune: Melody, voices: Mapping[str, WrittenVoice]) -> Melody:
    """The tune with the phrases that its voices have, and only those breath marks that are the file's own."""
    holders = _holders(tune, voices)
    melodies = {number: voices[number].melody for number, _ in holders}
    own = {index for (number, note), index in holders.items() if note in melodies[number].breaths}
    tune = replace(tune, breaths=tuple(index for index in tune.breaths if index in own))
    phrased = [
        melody for author in _LEAST_TRUSTED_FIRST for melody in melodies.values() if melody.phrases_from == author
    ]
    if not phrased:
        return tune
    ends = {number: set(m.breaths if m.phrase_ends is None else m.phrase_ends) for number, m in melodies.items()}
    found = [index for (number, note), index in holders.items() if note in ends[number]]
    return tune.with_phrases(found, phrased[0].phrases_from or "file", phrased[0].model)

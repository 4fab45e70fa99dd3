"""Imitations planted in real phrases. Nothing here uses the code that is measured."""

from fractions import Fraction
from itertools import accumulate, pairwise
from typing import NamedTuple

from breathmark import from_record
from breathmark.music.pitch import LETTERS, SEMITONES, key_fifths, parse_spelling, signature_alters


class Phrase(NamedTuple):
    pitch: list
    values: list
    steps: list
    alters: dict  # the key signature
    meter: str | None
    position: Fraction | None

    def pitch_of(self, step):
        octave, index = divmod(step, 7)
        return 12 * (octave + 1) + SEMITONES[LETTERS[index]] + self.alters[LETTERS[index]]

    def on_steps(self, steps):
        return self._replace(pitch=list(map(self.pitch_of, steps)), steps=list(steps))


def phrases_of(melody):
    """The melody's phrases of five notes or more that move and keep to its key signature."""
    key = melody.key
    if not (key and melody.spelling and (key.fifths is not None or key.mode)):
        return
    alters = signature_alters(key_fifths(key.tonic, key.mode) if key.fifths is None else key.fifths)
    for first, last in melody.spans:
        steps = [7 * o + LETTERS.index(name) for name, _, o in map(parse_spelling, melody.spelling[first : last + 1])]
        onsets = melody.onset[first : last + 1]
        values = [*(b - a for a, b in pairwise(onsets)), melody.duration[last]]
        pitch = list(melody.pitch[first : last + 1])
        phrase = Phrase(pitch, values, steps, alters, melody.meter[first], melody.bar_position[first])
        if len(pitch) >= 5 and len(set(pitch)) >= 3 and phrase.on_steps(steps).pitch == pitch:
            yield phrase


def two_phrases(first, second):
    """A melody without key or spelling. Each phrase keeps its place in the bar."""
    onsets = list(accumulate(first.values[:-1], initial=Fraction(0)))
    start = sum(first.values)
    record = {}
    if first.meter and second.meter:
        top, bottom = zip(*(map(int, phrase.meter.split("/")) for phrase in (first, second)))
        record["meter"] = [first.meter] * len(first.pitch) + [second.meter] * len(second.pitch)
        record["bar_position"] = [
            time % Fraction(4 * top[side], bottom[side])
            for side, phrase in enumerate((first, second))
            for time in accumulate(phrase.values[:-1], initial=phrase.position)
        ]
    onsets += accumulate(second.values[:-1], initial=start)
    notes = {"pitch": first.pitch + second.pitch, "onset": onsets, "duration": first.values + second.values}
    return from_record(record | notes | {"phrase_ends": [len(first.pitch) - 1]})


def transposed(phrase, random):
    shift = random.choice([-7, -5, -4, -3, -2, -1, 1, 2, 3, 4, 5, 7, 12])
    return phrase._replace(pitch=[pitch + shift for pitch in phrase.pitch])


def transposed_in_key(phrase, random):
    shift = random.choice([-4, -3, -2, -1, 1, 2, 3, 4])
    return phrase.on_steps([step + shift for step in phrase.steps])


def inverted(phrase, random):
    axis = 2 * phrase.pitch[0] + random.choice([0, 0, 5, 7, -5])
    return phrase._replace(pitch=[axis - pitch for pitch in phrase.pitch])


def inverted_in_key(phrase, random):
    axis = 2 * phrase.steps[0] + random.choice([0, 0, 2, 4, -3])
    return phrase.on_steps([axis - step for step in phrase.steps])


def reversed_(phrase, random):
    return phrase._replace(pitch=phrase.pitch[::-1], values=phrase.values[::-1], steps=phrase.steps[::-1])


def augmented(phrase, random):
    ratio = random.choice([2, 2, 3, Fraction(3, 2)])
    return phrase._replace(values=[value * ratio for value in phrase.values])


def diminished(phrase, random):
    ratio = random.choice([2, 2, 4, Fraction(3, 2)])
    return phrase._replace(values=[value / ratio for value in phrase.values])


def ornamented(phrase, random):
    """Up to half of the notes get a passing or neighbour note, a mordent, an appoggiatura or a turn."""
    count = len(phrase.pitch)
    chosen = random.sample(range(count - 1), random.randint(1, count // 2))
    steps, values = [], []
    for note, (step, value) in enumerate(zip(phrase.steps, phrase.values)):
        figure = [(0, 1)]
        if note in chosen:
            onward = 1 if phrase.steps[note + 1] - step in (0, -1) or phrase.steps[note + 1] - step > 1 else -1
            passing = [(0, 2), (onward, 2)]
            others = [[(0, 4), (-1, 4), (0, 2)], [(1, 2), (0, 2)], [(1, 4), (0, 4), (-1, 4), (0, 4)]]
            figure = random.choice([passing, passing, *others])
        steps += [step + offset for offset, _ in figure]
        values += [value / parts for _, parts in figure]
    return phrase.on_steps(steps)._replace(values=values)


# What is done, in order, and the kinds that should be named.
PLANTS = {
    "repeat": ([], {"repeat"}),
    "transposition": ([transposed], {"transposition"}),
    "transposition within the key": ([transposed_in_key], {"transposition"}),
    "inversion": ([inverted], {"inversion"}),
    "inversion within the key": ([inverted_in_key], {"inversion"}),
    "retrograde": ([reversed_], {"retrograde"}),
    "augmentation": ([augmented], {"augmentation"}),
    "diminution": ([diminished], {"diminution"}),
    "retrograde inversion": ([reversed_, inverted], {"retrograde", "inversion"}),
    "inversion, augmented": ([inverted_in_key, augmented], {"inversion", "augmentation"}),
    "transposition, diminished": ([transposed, diminished], {"transposition", "diminution"}),
    "ornamentation": ([ornamented], {"ornamentation"}),
    "ornamentation, transposed": ([ornamented, transposed], {"ornamentation", "transposition"}),
    "ornamentation, transposed within the key": ([transposed_in_key, ornamented], {"ornamentation", "transposition"}),
    "ornamentation, inverted": ([inverted_in_key, ornamented], {"ornamentation", "inversion"}),
    "ornamentation, augmented": ([ornamented, augmented], {"ornamentation", "augmentation"}),
}


def plant(phrase, name, random):
    imitation = phrase
    for change in PLANTS[name][0]:
        imitation = change(imitation, random)
    return two_phrases(phrase, imitation)


def in_key_of(phrase, other):
    """The phrase moved into the other's key signature and register, as if both were in one song."""
    fifths = sum(other.alters.values()) - sum(phrase.alters.values())
    shift = 7 * fifths % 12
    gap = sum(other.pitch) / len(other.pitch) - sum(phrase.pitch) / len(phrase.pitch) - shift
    return phrase._replace(pitch=[pitch + shift + 12 * round(gap / 12) for pitch in phrase.pitch])

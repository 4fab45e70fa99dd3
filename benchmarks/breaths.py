"""Breaths against the sense, and against singers' own: python benchmarks/breaths.py [--split test] [MEASURE ...]

The judge of the sense is spaCy, with `en_core_web_md` and `de_core_news_md`. The gaps' model learned from neither.
"""

import argparse
import re
from collections import Counter, defaultdict
from functools import cache
from itertools import pairwise

import numpy as np

from breathmark import Segmenter
from breathmark.descriptors.gaps import LANGUAGES, Gap, gap_model
from breathmark.training.corpora import records
from breathmark.training.gaps.texts import parsed_texts
from levels import read, share
from timing import corpora

BREATH, TEMPO = 6, 90
PARSERS = {"en": "en_core_web_md", "de": "de_core_news_md"}
SMALL_WORDS = {"en": "the and of my to is i you thy with", "de": "der und ich das die ist nicht ein mein mit"}
PUNCTUATION = re.compile(r"[.,;:!?—–…]\W*$")


@cache
def parser_of(language):
    import spacy

    return spacy.load(PARSERS[language], disable=["ner", "lemmatizer"])


def leans(token):
    if token.tag_ in ("TO", "PTKZU") or token.pos_ in ("CCONJ", "SCONJ"):
        return True
    if token.pos_ == "ADP":
        return token.tag_ not in ("RP", "PTKVZ")
    describes = token.dep_ in ("det", "predet", "poss", "amod") or (token.dep_ == "nk" and token.pos_ in ("DET", "ADJ"))
    return (describes and token.head.i > token.i) or token.tag_ == "POS"


@cache
def leaning_words(words, language):
    """The indices of those that lean on the next."""
    text = " ".join(words).replace("’", "'")
    by_end = {token.idx + len(token): token for token in parser_of(language)(text)}
    ends = np.cumsum([len(word) + 1 for word in words]) - 1
    return {
        index
        for index, (word, end) in enumerate(zip(words, ends.tolist()))
        if not PUNCTUATION.search(word) and end in by_end and leans(by_end[end])
    }


def sung_words(melody):
    """Each word, with its first note and the last of its melisma."""
    sung = [note for note, text in enumerate(melody.syllables or ()) if text]
    text, first = "", None
    for note, following in pairwise([*sung, len(melody)]):
        text, first = text + melody.syllables[note], note if first is None else first
        if melody.word_end[note]:
            last = next((n for n in range(note, following - 1) if rests(melody, n)), following - 1)
            yield text, first, last
            text, first = "", None


def language_of(melody):
    words = [text.lower().strip(".,;:!?") for text, _, _ in sung_words(melody)]
    counts = {language: sum(word in small.split() for word in words) for language, small in SMALL_WORDS.items()}
    return next((language for language, count in counts.items() if count > 0.08 * len(words)), None)


def rests(melody, note):
    onsets = melody.onset_ticks
    return note in (-1, len(melody) - 1) or onsets[note] + melody.duration_ticks[note] < onsets[note + 1]


def seconds(melody, first, last):
    return (melody.onset[last] + melody.duration[last] - melody.onset[first]) * 60 / TEMPO


def judged(melody, language, ends, staggered):
    """The counts for one verse, whose words the melody has."""
    words, inner = list(sung_words(melody)), set(ends[:-1])
    leaning = [words[index][2] for index in leaning_words(tuple(text for text, _, _ in words), language)]
    spans = list(zip((0, *(end + 1 for end in ends)), ends))
    long = {last for first, last in spans if seconds(melody, first, last) > BREATH}
    fitting = [range(first, last) for _, first, last in words if seconds(melody, first, last) <= BREATH]
    return Counter(
        phrases=len(ends),
        breaths=len(inner),
        against=sum(note in inner and not rests(melody, note) for note in leaning),
        scraps=sum(
            last - first < 2 and not (rests(melody, first - 1) and rests(melody, last)) for first, last in spans
        ),
        inside=sum(note in inner and not rests(melody, note) for word in fitting for note in word),
        long=len(long),
        unsaid=len(long - set(staggered)),
    )


def show(name, counts):
    print(f"{name}, at {BREATH}s and {TEMPO} quarter notes a minute:")
    share("breaths against the sense", counts["against"], counts["breaths"])
    share("scraps", counts["scraps"], counts["phrases"])
    share("breaths inside a word that fits the limit", counts["inside"], counts["breaths"])
    share("phrases within the limit", counts["phrases"] - counts["long"], counts["phrases"])
    share('of the others, those that say "stagger"', counts["long"] - counts["unsaid"], counts["long"])


def by_verse(path, part, verses):
    """Each line in each of these verses, read with that verse's words alone, and what was found without naming one."""
    results = Segmenter(phrase_length=f"{BREATH}s", tempo=TEMPO)([line.unmarked() for line in read(path, part=part)])
    for verse in (verse for verse in verses if any(verse in result.verses for result in results)):
        for melody, result in zip(read(path, part=part, verse=verse), results):
            if melody.syllables:
                yield melody, result.verses[verse]


def hymnal(split):
    """On `dev`, the verses from the fourth on."""
    learned = {row["id"] for row in records(corpora(), "hymns", "train")}
    counts = defaultdict(Counter)
    for path in sorted((corpora() / "formats" / "open-hymnal").glob("*.abc")):
        times = defaultdict(list)
        for melody, breaths in by_verse(path, "singers", (1, 2, 3) if split == "test" else (4, 5, 6)):
            own = judged(melody, "en", breaths.phrase_ends, breaths.out_of_breath)
            times[melody.verse].append({melody.start + melody.onset[end + 1] for end in breaths.phrase_ends[:-1]})
            counts["Every voice of the hymnal"] += own
            if len(times[melody.verse]) == 1:
                counts["The hymnal's top voice"] += own
                counts["The same, in hymns whose words the models did not learn from"] += (
                    Counter() if path.stem in learned else own
                )
        for top, *lower in times.values():
            counts[None] += Counter(
                all=sum(len(top | own) for own in lower), shared=sum(len(top & own) for own in lower)
            )
    together = counts.pop(None)
    for name, own in counts.items():
        show(name, own)
    share("breaths that a lower voice and the top voice share", together["shared"], together["all"])


def lieder(split):
    ids = {row["id"] for row in records(corpora(), "lieder", split)}
    return [path for path in sorted((corpora() / "lieder").rglob("*.mxl")) if path.stem in ids]


def songs(split):
    counts = defaultdict(Counter)
    for path in lieder(split):
        for melody, breaths in by_verse(path, None, (1, 2, 3)):
            if language := language_of(melody):
                counts[language] += judged(melody, language, breaths.phrase_ends, breaths.out_of_breath)
    for language, own in counts.items():
        show(f"The Lieder in {language}", own)


def marks(split):
    """The Lieder's own breath marks are hidden. Those before a rest, which are easy, are counted apart."""
    melodies = [melody for melody in read(lieder(split)) if melody.breaths]
    print(f"The singers' own breath marks, in {len(melodies)} songs, that are among ours:")
    for name, options in ("by default", {}), (f"at {BREATH}s", {"phrase_length": f"{BREATH}s", "tempo": TEMPO}):
        counts = Counter()
        for melody, result in zip(melodies, Segmenter(**options)([melody.unmarked() for melody in melodies])):
            for note in melody.breaths:
                found = {"all": 1, "own": note in result.phrase_ends, "any": note in result.levels[-1]}
                counts.update({(key, kind): hit for key, hit in found.items() for kind in {True, rests(melody, note)}})
        for kind, which in (True, "all marks"), (False, "those with no rest after them"):
            share(f"{name}, {which}, on a phrase's end", counts["own", kind], counts["all", kind])
            share(f"{name}, {which}, on any level", counts["any", kind], counts["all", kind])


def grammar(_):
    """`syntax` has no `test`."""
    counts = defaultdict(Counter)
    for text in parsed_texts(corpora(), "dev"):
        truth = np.array([gap[0] for gap in text.gaps])
        gaps = np.flatnonzero(truth != Gap.PUNCTUATION)
        found, right = gap_model()(text.words, gaps)[:, Gap.LEANS] > 0.5, truth[gaps] == Gap.LEANS
        counts[text.language].update(both=2 * (found & right).sum(), either=found.sum() + right.sum())
    scores = (f"{language} {counts[language]['both'] / counts[language]['either']:.2f}" for language in LANGUAGES)
    print("F1 of the words that lean on the next, in the parsed sentences of dev:", "; ".join(scores))


MEASURES = {"hymnal": hymnal, "songs": songs, "marks": marks, "grammar": grammar}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measures", nargs="*", metavar="MEASURE", help=", ".join(MEASURES) + " (default: all)")
    parser.add_argument("--split", default="test")
    args = parser.parse_args()
    for measure in args.measures or MEASURES:
        MEASURES[measure](args.split)

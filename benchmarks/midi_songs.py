"""Which tunes of MIDI files are taken for songs, and the F1 of their phrases with cadences and without.

Pieces are merged into one track, or have a track for each staff. The bands' lines are karaoke lines, and the Lieder's
come from capitals, so both are model-labelled. The classical pieces have analysts' phrases.
"""

import argparse

import numpy as np

from breathmark.evaluation.lines import matches
from breathmark.evaluation.scoring import Counts
from breathmark.harmony import harmony_of
from breathmark.lines import melodies_of
from breathmark.lines.evidence import is_song_tune
from breathmark.phrases.segmenter import Segmenter
from breathmark.training import song_lines
from breathmark.training.corpora import (
    KEYBOARD,
    as_midi,
    records,
    score_of,
    scores,
    tracks_by_staff,
    tune_of,
    written_melody,
)
from breathmark.training.shipped.melodies import analysts_counts, karaoke_ends
from timing import corpora


def pieces(corpus, split):
    return scores(corpora(), corpus, records(corpora(), corpus, split))


def merged(score):
    return score_of("merged.mid", as_midi([[voice for voice in score.voices if voice.notes]], "4/4"))


def by_staff(score):
    return score_of("parts.mid", as_midi(tracks_by_staff(score), "4/4"))


def against_lines(sung, line_ends):
    """A line is found if a phrase starts with its first note."""

    def counts(melody, ends):
        notes = matches(tune_of(melody), tune_of(sung), any_octave=True)
        hits = len({notes.get(end + 1) for end in line_ends[:-1]} & {end + 1 for end in ends[:-1]})
        return Counts(hits=hits, found=len(ends) - 1, marked=len(line_ends) - 1)

    return counts


def against_analyst(phrases):
    return lambda melody, ends: analysts_counts(melody, phrases, ends)


def pop_piano(split):
    return ((score, None) for score, _ in pieces("pop-piano", split))


def bands(split):
    for score, row in pieces("band", split):
        [line] = melodies_of(score)
        if len(ends := karaoke_ends(line, row)) >= 8:
            yield merged(score), against_lines(line.with_marks(seconds=None), [*ends, len(line) - 1])


def lieder(split, played):
    songs = [(score, written_melody(score)) for score, _ in pieces("lieder", split)]
    written = song_lines.spellings(sung for _, sung in songs if sung.syllables)
    for score, sung in songs:
        if sung.syllables and (ends := song_lines.line_ends(sung, written)):
            yield played(score), against_lines(sung, sorted({*ends, len(sung) - 1}))


def analysed(split, played, wanted):
    for score, row in pieces("classical", split):
        if wanted(row["id"]) and row["phrases"]:
            yield played(score), against_analyst(row["phrases"])


def show(name, labelled):
    songs, totals = [], np.zeros((3, 2))
    for score, counts in labelled:
        [line] = melodies_of(score)
        songs.append(is_song_tune(line, score))
        if counts:
            results = Segmenter()([harmony_of(score).as_evidence(line), line])
            both = [(2 * c.hits, c.found + c.marked) for c in (counts(line, each.phrase_ends) for each in results)]
            totals += [*both, both[songs[-1]]]
    scores = "".join(f"{hits / total:10.3f}" for hits, total in totals if total)
    print(f"{name:26}{sum(songs):4} of {len(songs):3}{scores}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("split", choices=["train", "test"])
    split = parser.parse_args().split
    print(f"{'':32}songs      with   without   as read")
    show("pop piano", pop_piano(split))
    show("bands, merged", bands(split))
    show("Lieder, merged", lieder(split, merged))
    show("keyboard, merged", analysed(split, merged, lambda id: id.startswith(KEYBOARD)))
    show("Lieder, by staff", lieder(split, by_staff))
    show("analysed Lieder, by staff", analysed(split, by_staff, lambda id: "lieder" in id))
    show("instrumental, by staff", analysed(split, by_staff, lambda id: "lieder" not in id))

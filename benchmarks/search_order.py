"""Search for dance tunes that are set out in another way: python benchmarks/search_order.py [--tuning]

Each query is a tune of the Nottingham collection, changed here, and is sought among all of them. The tuning and the
held-out queries are different tunes. A tune is found if it is in the top 2, as a few stand in the collection twice.
"""

import sys
from random import Random

import breathmark
from breathmark.commands.search import Search
from timing import corpora

QUERIES = {"halves swapped": 100, "repeats written out": 30}
ORDERS = {"halves swapped": lambda a, b: b + a, "repeats written out": lambda a, b: a + a + b + b}
CHANGED_QUERIES = 30
CHANGED_SHARE = 0.15


def strains(tune):
    """The notes before and after the repeat sign or double bar nearest the middle, or else that barline."""
    marked = [tune.note_before(sign.tick) + 1 for sign in tune.signs if sign.kind != "ending"]
    downbeats = [note for note, position in enumerate(tune.position_ticks) if position == 0]
    inner = [note for note in marked if len(tune) / 4 < note < 3 * len(tune) / 4]
    cut = min(inner or downbeats, key=lambda note: abs(note - len(tune) / 2))
    return list(range(cut)), list(range(cut, len(tune)))


def rebuilt(tune, notes, random=None):
    """These notes one after another, in another key, without signs. With ``random``, some move by a step or two."""
    onsets = (*tune.onset, tune.onset[-1] + tune.duration[-1])
    scale = sorted(set(tune.pitch))
    record = {"id": tune.id, "pitch": [], "onset": [], "duration": [], "meter": [], "bar_position": []}
    time = 0
    for note in notes:
        degree = scale.index(tune.pitch[note])
        if random and random.random() < CHANGED_SHARE:
            degree = min(max(degree + random.choice([-2, -1, 1, 2]), 0), len(scale) - 1)
        values = scale[degree] + 2, time, tune.duration[note], tune.meter[note], tune.bar_position[note]
        for name, value in zip(("pitch", "onset", "duration", "meter", "bar_position"), values):
            record[name].append(value)
        time += onsets[note + 1] - onsets[note]
    return breathmark.from_record(record)


def nottingham():
    books = sorted((corpora() / "formats" / "nottingham").glob("*.abc"))
    return breathmark.notes(books, jobs=1, on_problem=lambda problem: None)


def can_be_rearranged(tune):
    return all(tune.meter) and len(tune) >= 40


def main():
    tunes = nottingham()
    search = Search(tunes, jobs=1)
    metred = list(filter(can_be_rearranged, tunes))
    half = "tuning" if "--tuning" in sys.argv else "held out"
    for name, order in ORDERS.items():
        for random, how in ((None, ""), (Random(1), f", {CHANGED_SHARE:.0%} of the notes changed")):
            chosen = Random(0).sample(metred[half != "tuning" :: 2], CHANGED_QUERIES if random else QUERIES[name])
            queries = [rebuilt(tune, order(*strains(tune)), random) for tune in chosen]
            rankings = search.rankings(queries, top=2)
            found = sum(ranking.query.id in [match.id for match in ranking.matches] for ranking in rankings)
            print(f"{half}, {name}{how}: {found} of {len(queries)} in the top 2 of {len(tunes):,}", flush=True)


if __name__ == "__main__":
    main()

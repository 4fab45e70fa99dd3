"""The accuracy of form, motifs and search: python benchmarks/patterns_accuracy.py [--tuning] [PART ...]

Parameters were chosen on the tuning halves. With --tuning, the held-out halves are not computed.
"""

import argparse
import csv
import json
from collections import Counter, defaultdict
from itertools import combinations
from random import Random

import breathmark
import patterns_planting as planting
from breathmark.patterns.form import Phrased, find_forms
from breathmark.patterns.motifs import find_motifs
from breathmark.repeats.themes import Repeats
from timing import corpora

PLANTED_SONGS = 400
UNRELATED_PAIRS = 3000
ENTRIES = ("S", "S-inv", "S-aug")


def forms_of(melodies):
    return find_forms([Phrased(melody, Repeats(melody)) for melody in melodies])


def rows(name):
    with (corpora() / name).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def read(paths, **options):
    return breathmark.notes(paths, jobs=1, **options)


def halves(names):
    """Alternate names, in sorted order."""
    ordered = sorted(set(names))
    return {"tuning": ordered[0::2], "held out": ordered[1::2]}


def f1(right, found, true):
    return 2 * right / (found + true)


def folk_songs(half):
    """One song from each of some groups of related songs."""
    split = "dev" if half == "tuning" else "test"
    songs = {r["group"]: r for r in rows("splits.csv") if r["split"] == split and r["corpus"] in ("essen", "mtc")}
    chosen = Random(0).sample(list(songs.values()), PLANTED_SONGS)
    return read([corpora() / row["corpus"] / f"{row['id']}.krn" for row in chosen])


def chorales(half):
    split = "train" if half == "tuning" else "test"
    ids = {r["group"]: r["id"] for r in rows("splits.csv") if r["split"] == split and r["corpus"] == "chorales"}
    return read([corpora() / "chorales" / f"{id}.krn" for id in ids.values()], labels="fermatas")


def usable_phrases(songs):
    return [phrases for song in songs if (phrases := list(planting.phrases_of(song)))]


def planted(half):
    random = Random(1)
    phrases = [p for song in usable_phrases(folk_songs(half)) for p in random.sample(song, min(len(song), 2))]
    for name, (_, kinds) in planting.PLANTS.items():
        forms = forms_of([planting.plant(phrase, name, random) for phrase in phrases])
        right = sum(bool(form.relations) and set(form.relations[0].kinds) == kinds for form in forms)
        yield f"planted {name}: {right / len(forms):.1%} of {len(forms)} named rightly"


def unrelated(half):
    random = Random(1)
    for name, songs in (("folk songs", usable_phrases(folk_songs(half))), ("chorales", usable_phrases(chorales(half)))):
        pairs = [list(map(random.choice, random.sample(songs, 2))) for _ in range(UNRELATED_PAIRS)]
        forms = forms_of([planting.two_phrases(one, planting.in_key_of(other, one)) for one, other in pairs])
        share = sum(not form.relations for form in forms) / len(forms)
        yield f"phrases of {len(songs)} unrelated {name}, in one key: {share:.1%} of {len(forms)} pairs left unrelated"


def pop_songs(half):
    split = "dev" if half == "tuning" else "test"
    ids = {row["id"] for row in rows("splits.csv") if row["corpus"] == "pop909" and row["split"] == split}
    with (corpora() / "pop909" / "pop909.jsonl").open(encoding="utf-8") as file:
        records = [record for record in map(json.loads, file) if record["id"] in ids]
    return [breathmark.from_record(record) for record in records], [record["phrase_letters"] for record in records]


def letter_agreement(forms, labels):
    counts = Counter()
    for form, letters in zip(forms, labels):
        ours = [letter.rstrip("'") for letter in form.phrase_letters]
        sung = [index for index, letter in enumerate(letters) if letter.isupper() and letter != "X"]
        counts.update((letters[a] == letters[b], ours[a] == ours[b]) for a, b in combinations(sung, 2))
    right = counts[True, True]
    return right, right + counts[False, True], right + counts[True, False]


def pop(half):
    melodies, labels = pop_songs(half)
    for method in ("imitation", "apriori"):
        right, found, true = letter_agreement(breathmark.form(melodies, method=method, jobs=1), labels)
        scores = f"F1 {f1(right, found, true):.3f} (precision {right / found:.3f}, recall {right / true:.3f})"
        yield f"POP909, {len(melodies)} songs, pairs of sung phrases that share a letter, {method}: {scores}"


def tune_families():
    return {row["id"]: row["family"] for row in rows("patterns/mtc-ann-families.csv")}


def families(half):
    family = tune_families()
    songs = read([corpora() / "mtc" / f"{id}.krn" for id in family])
    wanted = halves(family.values())[half]
    for phrases, melodies in (("their own", songs), ("the model's", [song.unmarked() for song in songs])):
        melodies = breathmark.Segmenter().phrased(melodies)
        precisions = []
        queries = [melody for melody in melodies if family[melody.id] in wanted]
        for ranking in breathmark.search(queries, melodies, top=len(songs), jobs=1):
            own = ranking.query.id
            others = [match.id for match in ranking.matches if match.id != own]
            ranks = [rank for rank, id in enumerate(others, 1) if family[id] == family[own]]
            relatives = list(family.values()).count(family[own]) - 1
            precisions.append(sum(found / rank for found, rank in enumerate(ranks, 1)) / relatives)
        mean = sum(precisions) / len(precisions)
        yield f"MTC-ANN, {len(queries)} songs, {phrases} phrases: mean average precision {mean:.3f}"


def fugues(half):
    marked = rows("fugue-subjects.csv")
    wanted = right = given = 0
    names = halves(row["fugue"] for row in marked)[half]
    for name in names:
        entries = breathmark.motifs(corpora() / "patterns" / "fugues" / f"{name}.krn", top=1)[0].motifs[0].occurrences
        unused = [row for row in marked if row["fugue"] == name]
        wanted += sum(row["pattern"] in ENTRIES for row in unused)
        for entry in entries:
            near = [r for r in unused if int(r["voice"]) == entry.voice and abs(float(r["onset"]) - entry.onset) <= 2]
            match = min(near, key=lambda row: row["pattern"] not in ENTRIES, default=None)
            if match:
                unused.remove(match)
            # Incomplete and varied entries count neither way.
            given += match is None or match["pattern"] in ENTRIES
            right += match is not None and match["pattern"] in ENTRIES
    yield f"{len(names)} fugues: {right / wanted:.1%} of {wanted} entries found; {right / given:.1%} of {given} right"


def overlaps(one, other):
    """Whether two ranges of notes share at least half of their union."""
    return 2 * len(set(one) & set(other)) >= len(set(one) | set(other))


def marked_motifs(half):
    family = tune_families()
    wanted = halves(family.values())[half]
    marks = defaultdict(list)
    for row in rows("patterns/mtc-ann-motifs.csv"):
        if family.get(row["songid"]) in wanted:
            marks[row["songid"]].append((row["motifclass"], range(int(row["startindex"]), int(row["endindex"]) + 1)))
    songs = read([corpora() / "mtc" / f"{id}.krn" for id in marks])
    alone = {song.id: find_motifs([song]).motifs for song in songs}
    together = {}
    for name in wanted:
        members = [song for song in songs if family[song.id] == name]
        motifs = find_motifs(members).motifs
        together |= {
            song.id: [o for m in motifs for o in m.occurrences if o.line == n] for n, song in enumerate(members)
        }
    for way, found in (
        ("each song alone", {id: [o for motif in motifs for o in motif.occurrences] for id, motifs in alone.items()}),
        ("a family as one piece", together),
    ):
        counts = Counter()
        for id, own in marks.items():
            ours = [range(o.first, o.last + 1) for o in found[id]]
            counts["given"] += len(ours)
            counts["right"] += sum(any(overlaps(notes, theirs) for _, theirs in own) for notes in ours)
            counts["marked"] += len(own)
            counts["found"] += sum(any(overlaps(notes, theirs) for notes in ours) for _, theirs in own)
            counts["inside"] += sum(any(set(theirs) <= set(notes) for notes in ours) for _, theirs in own)
        yield (
            f"MTC-ANN's {counts['marked']} marked motifs, {way}: {counts['found'] / counts['marked']:.1%} found, "
            f"{counts['inside'] / counts['marked']:.1%} inside an occurrence; "
            f"{counts['right'] / counts['given']:.1%} of {counts['given']} occurrences are marked"
        )


PARTS = {
    "planted": planted,
    "unrelated": unrelated,
    "pop": pop,
    "families": families,
    "fugues": fugues,
    "motifs": marked_motifs,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--tuning", action="store_true")
    args = parser.parse_args()
    for half in ["tuning"] if args.tuning else ["tuning", "held out"]:
        print(half)
        for part in args.parts or PARTS:
            for line in PARTS[part](half):
                print(f"  {line}", flush=True)


if __name__ == "__main__":
    main()

"""Like phrases from different melodies, gathered round the one that is most typical."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any, NamedTuple

from breathmark.display import counted, table
from breathmark.errors import printable
from breathmark.music.heard import whole_phrases
from breathmark.music.melody import Melody
from breathmark.music.passages import bars_of, opening_of
from breathmark.patterns.compare.imitation import Imitation, imitations
from breathmark.patterns.compare.passage import Line, Passage, proportions
from breathmark.patterns.compare.shortlist import neighbours

SHORTEST_PHRASE = 5
LIKENESS = 0.75  # to the cluster's model
_MODELS_TRIED = 3
_PAIRS_AT_ONCE = 5000
_MEMBERS_SHOWN = 12


class Member(NamedTuple):
    melody: Melody
    phrase: int
    passage: Passage
    imitation: Imitation  # of the cluster's model
    family: int

    def to_record(self) -> dict[str, Any]:
        melody, notes = self.melody, self.passage.notes
        return {
            **{"id": melody.id, "source": melody.source, "title": melody.title, "part": melody.part},
            **{"family": self.family, "phrase": self.phrase, "first_note": notes[0], "last_note": notes[-1]},
            **self.imitation.change.to_record(),
            "similarity": round(self.imitation.similarity, 3),
        }


@dataclass(repr=False, eq=False)
class Cluster:
    members: list[Member]  # the model first, then by similarity to it

    @property
    def melodies(self) -> int:
        return len({member.passage.line for member in self.members})

    @property
    def families(self) -> int:
        return len({member.family for member in self.members})

    @property
    def notes(self) -> list[str]:
        model = self.members[0]
        names = model.melody.note_names
        return [names[note] for note in model.passage.notes]

    def to_record(self) -> dict[str, Any]:
        """What ``motifs --across --json`` prints."""
        counts = {"families": self.families, "melodies": self.melodies}
        return {"notes": self.notes, **counts, "phrases": [m.to_record() for m in self.members]}

    def __repr__(self) -> str:
        rows = [["melody", "family", "phrase", "bars", "similarity", "how", "opening", "source"]]
        # One of each family is shown before a second of any.
        counts: defaultdict[int, Iterator[int]] = defaultdict(count)
        shown = sorted(self.members, key=lambda member: next(counts[member.family]))[:_MEMBERS_SHOWN]
        for index, (melody, phrase, passage, imitation, family) in enumerate(shown):
            span = passage.notes[0], passage.notes[-1]
            how = [f"{imitation.similarity:.2f}", imitation.change.wording if index else "the model"]
            place = [
                printable(melody.id),
                str(family),
                str(whole_phrases(melody)[phrase].number),
                bars_of(melody, *span),
            ]
            rows.append([*place, *how, opening_of(melody, *span), printable(melody.source or "-")])
        size = f"{counted(len(self.members), 'phrase')} in {counted(self.melodies, 'melody', 'melodies')}"
        size += f" of {counted(self.families, 'family', 'families')}"
        more = len(self.members) - _MEMBERS_SHOWN
        return f"{' '.join(self.notes)}: {size}\n{table(rows, '  ')}" + f"\n  ... and {more:,} more" * (more > 0)


def _compare(pairs: Sequence[tuple[Passage, Passage]]) -> list[Imitation | None]:
    starts = range(0, len(pairs), _PAIRS_AT_ONCE)
    return [found for start in starts for found in imitations(pairs[start : start + _PAIRS_AT_ONCE])]


def find_clusters(melodies: Sequence[Melody], families: Sequence[int]) -> list[Cluster]:
    """The clusters that span two melodies or more, with those of most families first. No phrase is in two."""
    family_of = dict(zip(map(Line, melodies), families))
    copies: dict[tuple[tuple[int, ...], Hashable], list[tuple[int, Passage]]] = defaultdict(list)
    for line in family_of:
        for phrase, span in enumerate(line.melody.spans):
            if len(passage := line.passage(*span)) >= SHORTEST_PHRASE:
                copies[passage.intervals, proportions(passage.values[:-1])].append((phrase, passage))
    shapes = list(copies.values())
    near = neighbours([outline for outline, _ in copies])
    spread = [len({family_of[passage.line] for _, passage in shape}) for shape in shapes]
    # The most typical shape is in most families, then has most copies and neighbours. Others join it as their model.
    order = sorted(
        range(len(shapes)), key=lambda shape: (-spread[shape], -len(shapes[shape]), -len(near[shape]), shape)
    )
    rank = {shape: position for position, shape in enumerate(order)}
    trials = [(o, shape) for shape in order for o in [o for o in near[shape] if rank[o] < rank[shape]][:_MODELS_TRIED]]
    groups = {shape: [shape] for shape in order}
    for (model, shape), found in zip(trials, _compare([(shapes[a][0][1], shapes[b][0][1]) for a, b in trials])):
        if found and found.similarity >= LIKENESS and model in groups and shape in groups:
            groups[model] += groups.pop(shape)
    phrases = [[copy for shape in group for copy in shapes[shape]] for group in groups.values()]
    phrases = [group for group in phrases if len({passage.line for _, passage in group}) > 1]
    compared = iter(_compare([(group[0][1], passage) for group in phrases for _, passage in group]))
    clusters = []
    for group in phrases:
        members = [
            Member(p.line.melody, phrase, p, found, family_of[p.line])
            for (phrase, p), found in zip(group, compared)
            if found
        ]
        clusters.append(Cluster(sorted(members, key=lambda member: -member.imitation.similarity)))
    shared = (cluster for cluster in clusters if cluster.melodies > 1)
    return sorted(shared, key=lambda cluster: (-cluster.families, -cluster.melodies))


def formulae(melodies: Sequence[Melody], clusters: Sequence[Cluster]) -> Iterator[list[str]]:
    """For each phrase of each melody, the cluster that it is in, if that spans several families."""
    names = {
        (id(member.melody), member.phrase): f"{number}: {' '.join(cluster.notes)}"
        for number, cluster in enumerate(clusters, 1)
        if cluster.families > 1
        for member in cluster.members
    }
    return ([names.get((id(melody), n), "no formula") for n in range(len(melody.spans))] for melody in melodies)

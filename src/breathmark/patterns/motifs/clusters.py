"""Like phrases from different melodies, gathered round the one that is most typical."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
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

    def to_record(self) -> dict[str, Any]:
        melody, notes = self.melody, self.passage.notes
        return {
            **{"id": melody.id, "source": melody.source, "title": melody.title, "part": melody.part},
            **{"phrase": self.phrase, "first_note": notes[0], "last_note": notes[-1]},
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
    def notes(self) -> list[str]:
        model = self.members[0]
        names = model.melody.note_names
        return [names[note] for note in model.passage.notes]

    def to_record(self) -> dict[str, Any]:
        """What ``motifs --across --json`` prints."""
        return {"notes": self.notes, "melodies": self.melodies, "phrases": [m.to_record() for m in self.members]}

    def __repr__(self) -> str:
        rows = [["melody", "phrase", "bars", "similarity", "how", "opening", "source"]]
        for index, (melody, phrase, passage, imitation) in enumerate(self.members[:_MEMBERS_SHOWN]):
            span = passage.notes[0], passage.notes[-1]
            how = [f"{imitation.similarity:.2f}", imitation.change.wording if index else "the model"]
            place = [printable(melody.id), str(whole_phrases(melody)[phrase].number), bars_of(melody, *span)]
            rows.append([*place, *how, opening_of(melody, *span), printable(melody.source or "-")])
        size = f"{counted(len(self.members), 'phrase')} in {counted(self.melodies, 'melody', 'melodies')}"
        more = len(self.members) - _MEMBERS_SHOWN
        return f"{' '.join(self.notes)}: {size}\n{table(rows, '  ')}" + f"\n  ... and {more:,} more" * (more > 0)


def _compare(pairs: Sequence[tuple[Passage, Passage]]) -> list[Imitation | None]:
    starts = range(0, len(pairs), _PAIRS_AT_ONCE)
    return [found for start in starts for found in imitations(pairs[start : start + _PAIRS_AT_ONCE])]


def find_clusters(melodies: Sequence[Melody]) -> list[Cluster]:
    """The clusters that span two melodies or more, the widest first. No phrase is in two."""
    copies: dict[tuple[tuple[int, ...], Hashable], list[tuple[int, Passage]]] = defaultdict(list)
    for line in map(Line, melodies):
        for phrase, span in enumerate(line.melody.spans):
            if len(passage := line.passage(*span)) >= SHORTEST_PHRASE:
                copies[passage.intervals, proportions(passage.values[:-1])].append((phrase, passage))
    shapes = list(copies.values())
    near = neighbours([outline for outline, _ in copies])
    # The most typical shape has most copies, then most neighbours. A shape joins a more typical one that is a model.
    order = sorted(range(len(shapes)), key=lambda shape: (-len(shapes[shape]), -len(near[shape]), shape))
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
        members = [Member(p.line.melody, phrase, p, found) for (phrase, p), found in zip(group, compared) if found]
        clusters.append(Cluster(sorted(members, key=lambda member: -member.imitation.similarity)))
    return sorted((cluster for cluster in clusters if cluster.melodies > 1), key=lambda cluster: -cluster.melodies)

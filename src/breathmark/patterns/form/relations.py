"""The imitations between the phrases of a melody, and the letters that they give."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from breathmark.music.heard import WholePhrase, whole_phrases
from breathmark.music.letters import lettered
from breathmark.music.melody import Melody
from breathmark.patterns.compare.differences import Difference, Version, differing_notes
from breathmark.patterns.compare.imitation import Imitation
from breathmark.patterns.compare.opening import opening_imitation, shared_opening
from breathmark.patterns.compare.passage import Line, Passage
from breathmark.patterns.compare.shortlist import likely_pairs
from breathmark.patterns.compare.table import DOUBLE
from breathmark.patterns.compare.transformations import Transformation
from breathmark.patterns.form.letters import Pair, families
from breathmark.repeats.themes import THEME_NOTES, Repeats

MOST_RELATIVES = 24
_REPEAT = Transformation()
_DEVICE_DOUBT = 0.1
_OPENING = 5  # notes
_LIKE_OPENING = 0.7  # the kinship of phrases that begin alike, if nothing gives them more


class Relation(NamedTuple):
    """How a later phrase imitates an earlier one."""

    source: int
    target: int
    change: Transformation
    similarity: float
    notes: Sequence[Pair]  # the corresponding notes, as indices in the melody
    heard: Sequence[Pair] = ()  # the same, with those that lead to a later ending

    @property
    def kinds(self) -> tuple[str, ...]:
        return self.change.kinds

    @property
    def wording(self) -> str:
        return self.change.wording

    def to_record(self) -> dict[str, Any]:
        return {
            "source": self.source,
            "target": self.target,
            **self.change.to_record(),
            "similarity": round(self.similarity, 3),
            "notes": self.notes,
        }


def differences_of(relation: Relation, line: Line, phrases: Sequence[WholePhrase], bars: Any) -> list[Difference]:
    """Where the target differs from the source by more than the change of key or speed, and then the reverse."""
    change, melody, sides = relation.change, line.melody, (phrases[relation.target], phrases[relation.source])
    if not (change.varied or change.ornamented):
        return [Difference([], [])] * 2
    moved = change.moved or change.inverted
    heights, notes = line.steps if change.within_key and moved else melody.pitch, [side.notes for side in sides]
    versions = [
        Version(sign * np.array([heights[n] for n in own]), np.rint(DOUBLE * np.log2([line.values[n] for n in own])))
        for own, sign in zip(notes, (1, -1 if change.inverted else 1))
    ]
    pairs = np.column_stack([np.searchsorted(*both) for both in zip(notes, np.array(relation.heard).T[::-1])])
    displaced = np.array([melody.position_ticks[old] != melody.position_ticks[new] for old, new in relation.heard])
    displaced &= displaced[:_OPENING].mean() < 0.5  # or else the whole phrase lies otherwise in its bars
    found = []
    for way, own in zip((1, -1), notes):
        (one, other), ordered = versions[::way], pairs[:, ::way]
        differs = differing_notes(one, other, ordered[ordered[:, 0].argsort()], None if moved else 0)
        differs[ordered[displaced, 0]] = True
        found.append(Difference.at(np.array(own)[differs], bars))
    return found


def heard(line: Line, phrase: WholePhrase) -> Passage:
    """A phrase's passage. That of a later ending has the notes that lead to it."""
    if phrase.completes is None:
        return line.passage(phrase.first, phrase.last)
    joined = phrase.cut_from(line.melody)
    return Line(joined).passage(0, len(joined) - 1)


def _kinship(imitation: Imitation) -> float:
    """How strongly an imitation argues for one letter. However many its ornaments, a phrase stays the same."""
    change = imitation.change
    return imitation.similarity - _DEVICE_DOUBT * change.devices if change.varied else 1.0


class Phrases:
    """A melody's phrases. Each new version of a phrase is compared once, however often it is repeated."""

    def __init__(self, melody: Melody, repeats: Repeats) -> None:
        line = Line(melody)
        self.phrases = whole_phrases(melody)
        self.passages = [heard(line, phrase) for phrase in self.phrases]
        firsts: dict[Hashable, int] = {}
        self.version = [firsts.setdefault(p.identity, phrase) for phrase, p in enumerate(self.passages)]
        self._last = {version: phrase for phrase, version in enumerate(self.version)}
        self.returns = set(self._returns(repeats))
        versions = list(firsts.values())
        likely = likely_pairs([self.passages[version] for version in versions])
        self.pairs = sorted({(versions[one], versions[other]) for one, other in likely} | self.returns)
        self.found: dict[Pair, Imitation] = {}
        self.family: Sequence[int] = ()

    def _returns(self, repeats: Repeats) -> Iterator[Pair]:
        """The versions that must share a letter: a theme and its return, and a phrase and its later ending."""
        opened = {phrase.first: index for index, phrase in enumerate(self.phrases) if phrase.completes is None}
        stated: dict[Hashable, int] = {}
        pairs = [(stated.setdefault(mark, opened[note]), opened[note]) for note, mark in repeats.marks(list(opened))]
        pairs += [(p.completes, index) for index, p in enumerate(self.phrases) if p.completes is not None]
        for model, index in pairs:
            if (one := self.version[model]) != (other := self.version[index]):
                yield min(one, other), max(one, other)

    def group(self, found: dict[Pair, Imitation]) -> None:
        """Sort the phrases into families, given the imitations among `pairs`."""
        kinship = {pair: _kinship(imitation) for pair, imitation in found.items()}
        for pair in self.pairs:
            source, target = self.passages[pair[0]], self.passages[pair[1]]
            if kinship.get(pair, 0) < _LIKE_OPENING and (opening := shared_opening(source, target)):
                kinship[pair] = _LIKE_OPENING
                found.setdefault(pair, opening)
            elif pair in self.returns and pair not in found:
                offsets = [(note, note) for note in range(min(len(source), len(target), THEME_NOTES))]
                found[pair] = opening_imitation(source, target, offsets)
        self.found = found
        self.family = families(len(self.passages), kinship, self.returns)

    @property
    def letters(self) -> tuple[str, ...]:
        return lettered((self.family[version], version) for version in self.version)

    @property
    def wanting(self) -> list[Pair]:
        """The relations that are still to be named: of a version to its family's first, and to a later version."""
        kin = [(self.family[version], version) for version in self._last if self.family[version] != version]
        back = [(later, earlier) for earlier, later in self.found if self._last[earlier] > later]
        return [pair for pair in (*kin, *back) if pair not in self.found]

    def _relation(self, source: int, target: int) -> Relation:
        pair = self.version[source], self.version[target]
        change, similarity, notes = self.found.get(pair) or (_REPEAT, 1.0, ())
        one, other = self.phrases[source], self.phrases[target]
        if pair[0] == pair[1]:
            notes = list(zip(one.notes, other.notes))
        elif pair != (source, target) or len(one.runs) + len(other.runs) > 2:
            old, new = one.notes, other.notes
            left, right = (self.passages[version].notes[0] for version in pair)
            notes = [(old[before - left], new[after - right]) for before, after in notes]
        own, lasts = notes, [(one.last, other.last)]
        if len(one.runs) + len(other.runs) > 2:
            own = [pair for pair in notes if pair[0] >= one.first and pair[1] >= other.first]
        return Relation(source, target, change, similarity, own or lasts, notes or lasts)

    @property
    def relations(self) -> list[Relation]:
        """For each phrase, the first of its letter and its closest other relatives before it."""
        models = {version: [(1.0, version)] for version in self._last}
        for (source, target), imitation in self.found.items():
            models[target].append((imitation.similarity, source))
        heard_at: defaultdict[int, list[int]] = defaultdict(list)
        pairs = []
        for target, version in enumerate(self.version):
            sources = dict.fromkeys(heard_at[self.family[version]][:1])
            for _, model in sorted(models[version], reverse=True):
                sources |= dict.fromkeys(heard_at[model][:MOST_RELATIVES])
            pairs += [(source, target) for source in list(sources)[:MOST_RELATIVES]]
            heard_at[version].append(target)
        return [self._relation(*pair) for pair in sorted(pairs)]

"""Texts with what is known of each gap: all of it in parsed sentences, and some of it in the words of songs."""

import json
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import groupby, pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from breathmark.descriptors.gaps import Gap
from breathmark.descriptors.syllables import closing_mark, words_in
from breathmark.formats import format_of
from breathmark.formats.source import ReadOptions, Source
from breathmark.inputs.reading import read_source
from breathmark.music.melody import Melody
from breathmark.training.corpora import files, records

_SENTENCES = 4  # to a text, which is then as long as a verse or two
_LEANING = {"det", "amod", "nummod", "case", "mark", "cc", "nmod:poss"}
_CLINGING = {"aux", "cop", "expl", "compound"}
_NEAR = 3  # words; an auxiliary that is further from its verb, as in German, clings no longer
_TRAILING = {"amod", "det", "nmod", "flat", "fixed", "compound", "advmod", "aux", "cop", "expl", "case", "nummod"}
_CLAUSES = {"advcl", "acl:relcl", "ccomp", "parataxis", "csubj", "root"}
_ADJUNCTS = {"obl", "conj", "appos", "vocative", "acl", "discourse", "dislocated", "xcomp"}
SONGS = ("hymns", "art-songs", "mtc", "lieder")


class Text(NamedTuple):
    language: str | None  # a song's is not stated
    words: list[str]
    gaps: list[Sequence[Gap]]  # what the gap after each word may be


class _Tree:
    """A sentence of Universal Dependencies."""

    def __init__(self, sentence: dict[str, Any], auxiliaries: Collection[str]) -> None:
        self.light = [text.lower() in auxiliaries for text in sentence["text"]]
        self.texts, self.classes, self.heads = sentence["text"], sentence["upos"], sentence["head"]
        self.relations = [{full, full.partition(":")[0]} for full in sentence["relation"]]
        self.spans = [[index, index] for index in range(len(self.heads))]
        for index in (index for index, kind in enumerate(self.classes) if kind != "PUNCT"):
            above = index
            while (above := self.heads[above]) >= 0:
                self.spans[above] = [min(self.spans[above][0], index), max(self.spans[above][1], index)]

    def _widest(self, word: int, side: int) -> int:
        """The head of the widest phrase that starts (0) or ends (1) with a word."""
        top = word
        while (above := self.heads[top]) >= 0 and self.spans[above][side] == word:
            top = above
        return top

    def gap(self, left: Sequence[int], right: int) -> Gap:
        """After a written word, which may be several to the grammar."""
        heads, relations, classes = self.heads, self.relations, self.classes
        forward = [word for word in left if heads[word] >= right]
        if any(relations[word] & _LEANING for word in forward):
            return Gap.LEANS
        near = [word for word in forward if heads[word] - right < _NEAR]
        if any(relations[word] & _CLINGING for word in near):
            return Gap.CLINGS
        if any(classes[word] == "PRON" and self.spans[word][0] == word for word in forward):
            return Gap.CLINGS
        trailing = relations[right] & _TRAILING or classes[right] == "PRON"
        if trailing and self.spans[right] == [right, right] and heads[right] in left:
            return Gap.CLINGS
        if any("advmod" in relations[word] and classes[heads[word]] in ("ADJ", "ADV") for word in near):
            return Gap.CLINGS
        opens, closes = self._widest(right, 0), self._widest(left[-1], 1)
        if self.light[left[-1]] and classes[left[-1]] == "VERB" and heads[opens] == left[-1]:  # as in "have a care"
            return Gap.CLINGS
        finite = classes[opens] in ("VERB", "AUX") or any(
            heads[word] == opens and relations[word] & {"nsubj", "cop"} for word in range(len(heads))
        )
        starts = self.spans[opens][0] == right
        if starts and (relations[opens] & _CLAUSES or ("conj" in relations[opens] and finite)):
            return Gap.CLAUSE
        if heads[closes] >= right and relations[closes] & _CLAUSES:
            return Gap.CLAUSE
        if (starts and relations[opens] & _ADJUNCTS) or (heads[closes] >= right and relations[closes] & _ADJUNCTS):
            return Gap.LOOSE
        return Gap.BOUND

    def written(self) -> Iterator[tuple[str, Sequence[Gap]]]:
        """Each word as it is written, with the punctuation after it, and its gap."""
        words: list[tuple[str, list[int]]] = []
        joined = False
        for index, (text, kind) in enumerate(zip(self.texts, self.classes)):
            if kind == "PUNCT" and words:
                words[-1] = words[-1][0] + text.strip(), words[-1][1]
            elif kind != "PUNCT" and joined:
                words[-1] = words[-1][0] + text.strip(), [*words[-1][1], index]
            elif kind != "PUNCT":
                words.append((text.strip(), [index]))
            joined = kind != "PUNCT" and not text.endswith(" ")
        for (text, parts), (_, following) in pairwise(words):
            yield text, [Gap.PUNCTUATION if closing_mark(text) else self.gap(parts, following[0])]
        for text, _ in words[-1:]:
            yield text if closing_mark(text) else f"{text}.", [Gap.PUNCTUATION]


def parsed_texts(corpora: Path, split: str) -> Iterator[Text]:
    sentences = (row for row in map(json.loads, (corpora / "syntax.jsonl").open("rb")) if row["split"] == split)
    for language, group in groupby(sentences, lambda row: row["language"]):
        rows = list(group)
        uses = Counter(pair for row in rows for pair in zip(map(str.lower, row["text"]), row["upos"]))
        auxiliaries = {text for text, kind in uses if kind == "AUX" and uses[text, kind] > uses[text, "VERB"]}
        trees = [_Tree(row, auxiliaries) for row in rows]
        for first in range(0, len(trees), _SENTENCES):
            if pairs := [pair for tree in trees[first : first + _SENTENCES] for pair in tree.written()]:
                yield Text(language, [word for word, _ in pairs], [gap for _, gap in pairs])


def _sung_text(melody: Melody) -> Text:
    """A rest or an editor's phrase shows that a gap is wide."""
    words, lasts = words_in(melody.syllables or (), melody.word_end)
    resting = np.flatnonzero(np.diff(melody.onset_ticks) > melody.duration_ticks[:-1])
    wide = {*resting.tolist(), *(melody.phrase_ends or ())}
    kinds = list(Gap)
    gaps: list[Sequence[Gap]] = [
        [Gap.PUNCTUATION] if closing_mark(word) else kinds[Gap.BOUND * (last in wide) : Gap.PUNCTUATION]
        for word, last in zip(words, lasts)
    ]
    return Text(None, words, gaps)


def sung_texts(corpora: Path, split: str) -> Iterator[Text]:
    for corpus in SONGS:
        ids = {row["id"] for row in records(corpora, corpus, split)}
        for path in files(corpora, corpus, ids):
            for melody in read_source(Source(str(path), format_of(path.name) or "", path.read_bytes()), ReadOptions()):
                if isinstance(melody, Melody) and melody.id in ids and melody.syllables:
                    text = _sung_text(melody)
                    if sum(Gap.PUNCTUATION in gap for gap in text.gaps) > 1:
                        yield text

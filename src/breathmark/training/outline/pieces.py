"""The corpora as pieces to learn form from."""

import json
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple

from breathmark.analysis import Analysis
from breathmark.analysis.batch import Batch
from breathmark.errors import BreathmarkError
from breathmark.evaluation.forms import UNNAMED, FormLabels
from breathmark.harmony import Harmony
from breathmark.music.melody import Melody
from breathmark.music.score import Part, Score
from breathmark.outline.piece import Piece
from breathmark.training.corpora import files, records

CORPORA = "form", "classical", "chorales", "essen", "mtc", "pop909", "lieder"
_SMALL = UNNAMED, "binary", "ternary"
_MOZART, _BEETHOVEN = "mozart_piano_sonatas-K", "beethoven_piano_sonatas-"
# Schubert's songs in three parts, such as "Ihr Bild", and through-composed ones, such as "Letzte Hoffnung".
_ARCHES = "4985984 5007179 4985985 5007178 5007181 5014002 5009833 4985938 4985924 5015521 4985925 4985922"
_THROUGH = "5015435 5007180 4986000 6838113 5026236 5023662 4985946 6486443 5007182 5015499 7111114 6834474 4985990"
# The analysts chose only pieces that have a form. So others are model-labelled, by their kind or by what the textbooks
# say of them: a pattern for their ids or composers, every so many of them, and all the forms that they may have.
_KINDS: dict[str, list[tuple[str, int, tuple[str, ...]]]] = {
    "classical": [
        (r"bach_.*_(Allemande|Courante|Sarabande|Gigue)", 3, ("binary",)),
        (r"(bach_|couperin).*[Pp]relude", 1, _SMALL),
        (r"corelli", 4, _SMALL),
        (r"scarlatti", 2, (UNNAMED, "binary")),
        (r"grieg|schumann_kinderszenen|bartok|liszt|debussy", 2, (*_SMALL, "rondo")),
        (r"chopin", 2, ("ternary", "rondo", "binary")),
        (rf"{_MOZART}(279-[23]|281-2|282-3|310-2|330-3|332-3|333-2|533-[12])", 1, ("sonata",)),
        (rf"{_BEETHOVEN}(02-1|07-1|10-1|18-2|31-1)", 1, ("sonata",)),
        (rf"{_MOZART}((281|309|310|311|333|457|533|570|576)-3|457-2|570-2)|{_BEETHOVEN}03-4", 1, ("rondo",)),
        (rf"{_MOZART}(282|331)-2|{_BEETHOVEN}(03|07)-3", 1, ("minuet and trio",)),
        (rf"{_MOZART}(330|576)-2", 1, ("ternary",)),
    ],
    "essen": [("", 160, (*_SMALL, "bar form"))],
    "mtc": [("", 240, (*_SMALL, "bar form"))],
    "chorales": [("", 10, ("bar form", "binary"))],
    "pop909": [("", 20, (UNNAMED,))],
    "lieder": [
        (r".* (Wolf|Boulanger|Strauss|Delius|Zemlinsky|Berg)", 1, (UNNAMED, "ternary")),
        (f"lc({'|'.join(_ARCHES.split())})", 1, ("ternary",)),
        (f"lc({'|'.join(_THROUGH.split())})", 1, (UNNAMED, "ternary", "rondo")),
    ],
}


class Heard(NamedTuple):
    """What an outline is made from. The score has only its bars and signs left."""

    score: Score
    harmony: Harmony
    tune: Melody

    def without_headings(self) -> "Heard":
        timeline = self.score.timeline
        tempos = [heading for heading in timeline.headings if heading.kind == "tempo"]
        return self._replace(score=Score([Part(timeline=replace(timeline, headings=tempos))]))


class Example(NamedTuple):
    piece: Piece
    work: str
    forms: Collection[str]  # any of which is right
    labels: FormLabels | None = None


def _heard(analyses: Sequence[Analysis]) -> Iterator[tuple[str | None, Heard]]:
    for each, harmony in zip(analyses, Analysis.harmonies.each(analyses)):
        if not isinstance(harmony, BreathmarkError) and not isinstance(tune := each.tune(), BreathmarkError):
            yield each.id, Heard(Score([Part(timeline=each.score.timeline)]), harmony, tune)


def heard(corpora: Path, corpus: str, rows: Sequence[dict[str, Any]]) -> Iterator[tuple[Heard, dict[str, Any]]]:
    wanted = {row["id"]: row for row in rows}
    batch = Batch(files(corpora, corpus, wanted), jobs=1, on_problem=lambda _: None)
    found = batch.map_analyses(lambda some: list(_heard([each for each in some if each.id in wanted])))
    return ((own, wanted[name]) for name, own in found)


def analysed(corpora: Path, split: str) -> Iterator[tuple[Heard, FormLabels]]:
    return ((own, FormLabels.of(row)) for own, row in heard(corpora, "form", records(corpora, "form", split)))


def labelled(pieces: Sequence[tuple[Heard, FormLabels]]) -> Iterator[Example]:
    """Variations come twice, so that they are found without their headings too."""
    for own, labels in pieces:
        for version in (own, own.without_headings())[: 1 + (labels.form == "variations")]:
            yield Example(Piece(*version), labels.work, [labels.form], labels)


def of_known_kinds(corpora: Path, split: str) -> Iterator[Example]:
    analysed = {row["id"] for row in records(corpora, "form", split)}
    for corpus, kinds in _KINDS.items():
        rows = [row for row in records(corpora, corpus, split) if row["id"] not in analysed]
        chosen = [
            row | {"forms": forms}
            for pattern, every, forms in kinds
            for row in [row for row in rows if re.match(pattern, f"{row['id']} {row.get('group')}")][::every]
        ]
        for own, row in heard(corpora, corpus, chosen):
            # A composer's habit says nothing of a song that has several verses printed.
            if corpus != "lieder" or len(own.tune.verses) < 2:
                yield Example(Piece(*own), row.get("work") or row["id"], row["forms"])


def pop_songs(corpora: Path, split: str) -> Iterator[tuple[Heard, list[tuple[Fraction, str]]]]:
    """Each with the onset and letter of every sung span whose letter differs from that of the one before."""
    lines = (corpora / "pop909" / "pop909.jsonl").read_bytes().splitlines()
    songs = {song["id"]: song for song in map(json.loads, lines)}
    for own, row in heard(corpora, "pop909", records(corpora, "pop909", split)):
        song, sections = songs[row["id"]], list[tuple[Fraction, str]]()
        for letter, last in zip(song["phrase_letters"], [-1, *song["phrase_ends"]]):
            if letter.isupper() and letter != "X" and (not sections or sections[-1][1] != letter):
                sections.append((own.tune.start + Fraction(song["onset"][last + 1]), letter))
        yield own, sections

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, Unpack, cast

from breathmark.batch import Batch, Inputs, Results
from breathmark.batch.workers import ordered_map
from breathmark.commands.segment import SegmentOptions
from breathmark.errors import BreathmarkError
from breathmark.music.melody import Melody
from breathmark.patterns.motifs import MOTIFS, PieceMotifs, find_motifs
from breathmark.patterns.motifs.clusters import Cluster, find_clusters
from breathmark.patterns.motifs.fugue import LONGEST_SUBJECT
from breathmark.patterns.motifs.pieces import VoicesRead, read_pieces
from breathmark.patterns.phrasing import phrased_within_limits
from breathmark.patterns.query import is_typed, typed_melody
from breathmark.phrases.segmenter import Segmenter, take_phrase_options

_SHORTEST_GIVEN_SUBJECT = 4
_NOTES_IN_A_CHUNK = 4000


def _subject(subject: Inputs) -> Melody:
    if is_typed(subject):
        melody = typed_melody(subject)
    else:
        batch = Batch(subject, jobs=1)
        melodies = batch.collect(batch.map())
        if len(melodies) != 1:
            raise BreathmarkError(f"the subject must be one melody, not {len(melodies)}", source=", ".join(batch.paths))
        melody = melodies[0]
    if not _SHORTEST_GIVEN_SUBJECT <= len(melody) <= LONGEST_SUBJECT:
        sizes = f"{_SHORTEST_GIVEN_SUBJECT} to {LONGEST_SUBJECT}"
        raise BreathmarkError(f"a subject must have {sizes} notes, and this has {len(melody):,}", source=melody.source)
    return melody


def _chunks(pieces: Iterator[VoicesRead]) -> Iterator[list[VoicesRead]]:
    chunk, notes = [], 0
    for piece in pieces:
        chunk.append(piece)
        notes += sum(map(len, piece.voices))
        if notes >= _NOTES_IN_A_CHUNK:
            yield chunk
            chunk, notes = [], 0
    if chunk:
        yield chunk


def _analyse(
    subject: Melody | None, top: int, then: Callable[[Any], Any] | None, pieces: list[VoicesRead]
) -> list[Any]:
    results = []
    for voices, hidden in pieces:
        try:
            found = find_motifs(voices, subject=subject, top=top, hidden=hidden)
            results.append(then(found) if then else found)
        except BreathmarkError as error:
            results.append(error)
    return results


class MotifFinder:
    """Streams the results of `motifs`, and takes its options."""

    def __init__(
        self,
        inputs: Inputs,
        *,
        across: bool = False,
        subject: Inputs = None,
        top: int | None = None,
        **options: Unpack[SegmentOptions],
    ) -> None:
        if top is not None and top < 1:
            raise BreathmarkError("top must be 1 or more")
        if across and subject is not None:
            raise BreathmarkError("a subject is sought within each piece; to seek it across a collection, use search")
        rest = cast(dict[str, Any], options)
        self.phrasing = take_phrase_options(rest)
        self.across, self.top = across, top
        self.subject = None if subject is None else _subject(subject)
        self.workers = rest.get("jobs"), rest.get("scheduler")
        if not across and rest.get("part") is None:
            rest["part"] = "all"
        self.batch = Batch(inputs, **rest)
        if not across:
            # The voices of one piece may come from several blocks of input, so only the analysis is shared out.
            self.batch.options.update({"jobs": 1, "scheduler": None})

    def results(self, then: Callable[[Any], Any] | None = None) -> Iterator[Any]:
        """Each piece's motifs, or each cluster, with ``then`` applied."""
        if self.across:
            melodies = list(self.batch.map(partial(phrased_within_limits, Segmenter(**self.phrasing))))
            clusters = find_clusters(melodies)[: self.top]
            yield from map(then, clusters) if then else clusters
            return
        work = partial(_analyse, self.subject, self.top or MOTIFS, then)
        for results in ordered_map(work, _chunks(read_pieces(self.batch)), *self.workers):
            for result in results:
                if isinstance(result, BreathmarkError):
                    self.batch.report(result)
                else:
                    yield result


def motifs(
    inputs: Inputs,
    *,
    across: bool = False,
    subject: Inputs = None,
    top: int | None = None,
    **options: Unpack[SegmentOptions],
) -> Results[PieceMotifs] | Results[Cluster]:
    """Find the recurring motifs of each piece, in all of its voices; in a fugue the first is the subject.

    ``subject`` is a file, a melody, or notes in ABC. ``top`` is the number of motifs a piece, by default 10.
    With ``across``, the result is instead the clusters of like phrases from different melodies, by default all.
    """
    finder = MotifFinder(inputs, across=across, subject=subject, top=top, **options)
    return finder.batch.collect(finder.results())

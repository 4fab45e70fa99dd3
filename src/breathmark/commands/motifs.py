from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, Unpack

from breathmark.batch import Batch, Inputs
from breathmark.batch.stream import Stream, Then
from breathmark.batch.workers import ordered_map
from breathmark.commands import streaming
from breathmark.commands.options import SegmentOptions, batch_and_phrasing
from breathmark.errors import BreathmarkError
from breathmark.music.melody import Melody
from breathmark.patterns.motifs import MOTIFS, PieceMotifs, find_motifs
from breathmark.patterns.motifs.clusters import Cluster, find_clusters
from breathmark.patterns.motifs.fugue import LONGEST_SUBJECT
from breathmark.patterns.motifs.pieces import VoicesRead, read_pieces
from breathmark.patterns.phrasing import phrased_within_limits
from breathmark.patterns.query import is_typed, typed_melody
from breathmark.phrases.segmenter import Segmenter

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


def _within(batch: Batch, subject: Melody | None, top: int, then: Then) -> Iterator[Any]:
    # The voices of one piece may come from several blocks of input, so only the analysis is shared out.
    workers = batch.options.get("jobs"), batch.options.get("scheduler")
    batch.options.update({"jobs": 1, "scheduler": None})
    for results in ordered_map(partial(_analyse, subject, top, then), _chunks(read_pieces(batch)), *workers):
        for result in results:
            if isinstance(result, BreathmarkError):
                batch.report(result)
            else:
                yield result


def _across(batch: Batch, segmenter: Segmenter, top: int | None) -> Iterator[Cluster]:
    clusters = find_clusters(list(batch.map(partial(phrased_within_limits, segmenter))))
    if batch.results and not clusters:
        batch.remark("no phrase is like one of another melody")
    yield from clusters[:top]


@streaming
def motifs(
    inputs: Inputs,
    *,
    across: bool = False,
    subject: Inputs = None,
    top: int | None = None,
    **options: Unpack[SegmentOptions],
) -> Stream[PieceMotifs | Cluster]:
    """Find the recurring motifs of each piece, in all of its voices; in a fugue the first is the subject.

    ``subject`` is a file, a melody, or notes in ABC. ``top`` is the number of motifs a piece, by default 10.
    With ``across``, the result is instead the clusters of like phrases from different melodies, by default all.
    """
    if top is not None and top < 1:
        raise BreathmarkError("top must be 1 or more")
    if across and subject is not None:
        raise BreathmarkError("a subject is sought within each piece; to seek it across a collection, use search")
    if not across and options.get("part") is None:
        options["part"] = "all"
    batch, phrasing = batch_and_phrasing(inputs, options)
    if across:
        return Stream.of(batch, _across(batch, Segmenter(**phrasing), top))
    return Stream(batch, partial(_within, batch, None if subject is None else _subject(subject), top or MOTIFS))

from collections.abc import Iterator
from functools import partial
from typing import Unpack

from breathmark.analysis import Analysis
from breathmark.analysis.batch import Batch, Inputs
from breathmark.batch.stream import Stream
from breathmark.commands import streaming
from breathmark.commands.options import SegmentOptions, batch_and_phrasing, split_options
from breathmark.errors import BreathmarkError
from breathmark.inputs.typed import is_typed, typed_melody
from breathmark.music.melody import Melody
from breathmark.output import FilePath, Shareable
from breathmark.patterns.compare.passage import Line
from breathmark.patterns.compare.table import tabulate
from breathmark.patterns.eventlog import EventLog, case_of
from breathmark.patterns.families import families_of
from breathmark.patterns.limits import MOST_NOTES, past_limits
from breathmark.patterns.motifs import MOTIFS, PieceMotifs, find_motifs
from breathmark.patterns.motifs.clusters import Cluster, find_clusters, formulae
from breathmark.patterns.motifs.fugue import LONGEST_SUBJECT
from breathmark.patterns.motifs.texture import hidden_share
from breathmark.phrases.segmenter import Segmenter

_SHORTEST_GIVEN_SUBJECT = 4


def _subject(subject: Inputs) -> Melody:
    if is_typed(subject):
        melody = typed_melody(subject)
    else:
        batch = Batch(subject, jobs=1)
        melodies = batch.collect(batch.map(cadences=False))
        if len(melodies) != 1:
            raise BreathmarkError(f"the subject must be one melody, not {len(melodies)}", source=", ".join(batch.paths))
        melody = melodies[0]
    if not _SHORTEST_GIVEN_SUBJECT <= len(melody) <= LONGEST_SUBJECT:
        sizes = f"{_SHORTEST_GIVEN_SUBJECT} to {LONGEST_SUBJECT}"
        raise BreathmarkError(f"a subject must have {sizes} notes, and this has {len(melody):,}", source=melody.source)
    return melody


def _within(subject: Melody | None, top: int, analyses: list[Analysis]) -> Iterator[PieceMotifs | BreathmarkError]:
    for analysis in analyses:
        try:
            hidden = hidden_share(analysis.piece.written) if analysis.piece.written else 0
            yield find_motifs(analysis.lines, subject=subject, top=top, hidden=hidden)
        except BreathmarkError as error:
            yield error


def _comparable(analyses: list[Analysis]) -> list[Melody | BreathmarkError]:
    return [(isinstance(item, Melody) and past_limits(item)) or item for item in Analysis.phrased.each(analyses)]


def _across(batch: Batch, segmenter: Segmenter, top: int | None, log: EventLog | None) -> Iterator[Cluster]:
    melodies = list(batch.map_analyses(_comparable, segmenter=segmenter, most_notes=MOST_NOTES, whole=False))
    families = families_of(tabulate(list(map(Line, melodies)))).tolist() if melodies else []
    clusters, shareable = find_clusters(melodies, families)[:top], Shareable(batch.files)
    if melodies and not clusters:
        batch.remark("no phrase is like one of another melody")
    if log:
        cases = (
            (None, case_of(melody, shareable, names, family=[family] * len(names)))
            for melody, family, names in zip(melodies, families, formulae(melodies, clusters))
        )
        list(log.logging(cases))
    yield from clusters


@streaming
def motifs(
    inputs: Inputs,
    *,
    across: bool = False,
    subject: Inputs = None,
    top: int | None = None,
    event_log: FilePath | None = None,
    force: bool = False,
    **options: Unpack[SegmentOptions],
) -> Stream[PieceMotifs | Cluster]:
    """Find the recurring motifs of each piece, in all of its voices; in a fugue the first is the subject.

    ``subject`` is a file, a melody, or notes in ABC. ``top`` is the number of motifs a piece, by default 10.
    With ``across``, the result is instead the clusters of like phrases from different melodies, by default all.
    ``event_log`` then names a ``.csv`` or ``.xes`` file, whose activities are the clusters that span several families.
    """
    if top is not None and top < 1:
        raise BreathmarkError("top must be 1 or more")
    if across and subject is not None:
        raise BreathmarkError("a subject is sought within each piece; to seek it across a collection, use search")
    for flag, value in ("--event-log", event_log), ("--examples", options.get("examples")):
        if value is not None and not across:
            raise BreathmarkError(f"{flag} needs --across")
    if not across and options.get("part") is None:
        options["part"] = "all"
    if across:
        batch, phrasing = batch_and_phrasing(inputs, options)
        log = None if event_log is None else EventLog(event_log, force, batch.files)
        return Stream.of(batch, _across(batch, Segmenter(**phrasing), top, log))
    batch = Batch(inputs, **split_options(options)[0])
    task = partial(_within, None if subject is None else _subject(subject), top or MOTIFS)
    return Stream(batch, partial(batch.map_analyses, task))

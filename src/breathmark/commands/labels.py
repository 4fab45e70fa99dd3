import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, Unpack

from breathmark.analysis import Analysis
from breathmark.analysis.batch import Batch, Inputs
from breathmark.batch.stream import Stream
from breathmark.commands import streaming
from breathmark.commands.options import SegmentOptions, batch_and_phrasing, kept_authors
from breathmark.display import counted, table, titled
from breathmark.errors import BreathmarkError, printable
from breathmark.exchange import ENDINGS, exchange_module, file_name
from breathmark.exchange.frame import Frame
from breathmark.music.labels import Label
from breathmark.output import FilePath, Kind, Output
from breathmark.phrases.segmenter import Segmenter

CSV_COLUMNS = ("id", "source", *Label._fields, "seconds", "end_seconds")
_FILE = Kind("a file of labels")


@dataclass(repr=False)
class Labelling:
    """All that is known of one piece, in order of time."""

    id: str
    source: str | None
    title: str | None
    labels: list[Label]
    seconds: list[list[float]] | None  # each label's start and end, where there is a tempo
    text: str = field(default="", compare=False)  # in the format that was asked for
    path: Path | None = None  # to which that was written

    def _records(self) -> Iterator[dict[str, Any]]:
        for index, label in enumerate(self.labels):
            yield label.to_record() | dict(zip(CSV_COLUMNS[-2:], self.seconds[index] if self.seconds else ()))

    def to_record(self) -> dict[str, Any]:
        """What ``labels --json`` prints. It serves as a correction too."""
        return {"id": self.id, "source": self.source, "title": self.title, "labels": list(self._records())}

    def csv_rows(self) -> Iterator[list[object]]:
        for label, record in zip(self.labels, self._records()):
            record |= {
                "id": self.id,
                "source": self.source,
                "onset": round(float(label.onset), 6),
                "end": round(float(label.end), 6),
            }
            yield list(map(record.get, CSV_COLUMNS))

    def __repr__(self) -> str:
        if self.path:
            return printable(f"{self.path}: {counted(len(self.labels), 'label')}")
        names = "onset", "end", "seconds", "kind", "text", "part", "verse", "by"
        rows = [
            [printable(f"{own[n]:.2f}" if n == "seconds" and n in own else str(own.get(n, ""))) for n in names]
            for own in self._records()
        ]
        columns = (column for column in zip(names, *rows) if any(column[1:]))
        heading = printable(": ".join(filter(None, (titled(self.title, self.id), self.source))))
        return f"{heading}\n{table(list(zip(*columns)), '  ')}"


def _labelled(
    format: str | None, tempo: float | None, analyses: Sequence[Analysis]
) -> Iterator[Labelling | BreathmarkError]:
    for stage in Analysis.letters, Analysis.outlines:
        stage.of(analyses)
    for analysis in analyses:
        try:
            labels, lines = analysis.labels, {line.part_number: line for line in analysis.lines}
        except BreathmarkError as error:
            yield error
            continue
        frame = Frame(analysis.score, lines.__getitem__, tempo)
        seconds = frame.clock.seconds([label[1:3] for label in labels]).tolist() if frame.clock.known else None
        text = exchange_module(format).write(labels, frame) if format else ""
        yield Labelling(analysis.id or "", analysis.source, analysis.score.title, labels, seconds, text)


def _written(batch: Batch, folder: Path, format: str, force: bool, results: Iterable[Labelling]) -> Iterator[Labelling]:
    sources: dict[str, str | None] = {}
    for result in results:
        name = file_name(result.id, format)
        try:
            if name.casefold() in sources:
                cause = f"its labels would replace those of {sources[name.casefold()]}, which has the same id"
                raise BreathmarkError(cause, result.id, result.source)
            sources[name.casefold()], result.path = result.source, folder / name
            Output(result.path, _FILE, force=force, inputs=batch.files).write(result.text.encode(errors="replace"))
            yield result
        except BreathmarkError as error:
            batch.report(error)


@streaming
def labels(
    inputs: Inputs,
    output: FilePath | None = None,
    *,
    as_format: str | None = None,
    replace: bool = False,
    force: bool = False,
    **options: Unpack[SegmentOptions],
) -> Stream[Labelling]:
    """Each piece's phrases, breaths, letters, form, cadences and keys, on one timeline.

    With ``as_format``, which is ``"jams"``, ``"dez"``, ``"tsv"`` or ``"audacity"``, each piece also gets a file in the
    folder ``output``. A melody's own phrases are kept, unless ``replace`` is set.
    """
    if as_format not in (None, *ENDINGS):
        raise BreathmarkError(f"labels can be written as {', '.join(ENDINGS)}, and not {as_format!r}")
    if (as_format is None) != (output is None):
        raise BreathmarkError("--as and -o go together: a format, and a folder for its files")
    if output and os.path.isfile(folder := os.path.expanduser(output)):
        raise BreathmarkError("-o needs a folder", source=folder)
    batch, phrasing = batch_and_phrasing(inputs, options)
    segmenter = Segmenter(keep=kept_authors(replace, options), **phrasing)
    produce = partial(batch.map_analyses, partial(_labelled, as_format, options.get("tempo")), segmenter=segmenter)
    if as_format is None:
        return Stream(batch, produce)
    return Stream.of(batch, _written(batch, Path(os.path.expanduser(output or "")), as_format, force, produce()))

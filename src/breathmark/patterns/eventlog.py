"""An event log for process mining: a case for each melody, an event for each phrase."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime, timedelta
from typing import Any, BinaryIO, NamedTuple

from breathmark.errors import BreathmarkError, printable
from breathmark.music.heard import whole_phrases
from breathmark.music.melody import Melody
from breathmark.output import FilePath, Kind, Output, Shareable, csv_text, sealed

_EPOCH = datetime(2000, 1, 1, tzinfo=UTC)
_SECONDS_A_QUARTER = 1
_CASE_COLUMNS = ("case:concept:name", "case:source")
_XES_TYPES = {"time:timestamp": "date", "phrase": "int", "family": "int"}
_EXTENSIONS = {"concept": "Concept", "time": "Time", "org": "Organizational"}


class Case(NamedTuple):
    name: str
    source: str
    events: list[Mapping[str, str]]


def case_of(melody: Melody, shareable: Shareable, activities: Sequence[str], **columns: Sequence[object]) -> Case:
    """The activities and the further columns have a value for each phrase. Later endings are no events."""
    events: list[Mapping[str, str]] = []
    for index, phrase in enumerate(whole_phrases(melody)):
        if phrase.completes is not None:
            continue
        quarters = float(melody.start) + melody.onset_ticks[phrase.first] / melody.ticks_per_quarter
        time = (_EPOCH + timedelta(seconds=_SECONDS_A_QUARTER * quarters)).isoformat(timespec="milliseconds")
        event = {"concept:name": activities[index], "time:timestamp": time}
        event["org:resource"] = printable(melody.part or "melody")
        events.append(event | {name: str(own[index]) for name, own in columns.items()} | {"phrase": str(phrase.number)})
    return Case(printable(melody.id), printable(shareable(melody.source) or ""), events)


@contextmanager
def _csv(file: BinaryIO) -> Iterator[Callable[[Case], object]]:
    headings: list[list[str]] = []

    def write(case: Case) -> None:
        if not headings:
            headings.append([*_CASE_COLUMNS, *case.events[0]])
            file.write(csv_text(headings).encode())
        file.write(csv_text((case.name, case.source, *event.values()) for event in case.events).encode())

    yield write


@contextmanager
def _xes(file: BinaryIO) -> Iterator[Callable[[Case], object]]:
    from lxml import etree

    def write(case: Case) -> None:
        trace = etree.Element("trace")
        etree.SubElement(trace, "string", key="concept:name", value=case.name)
        etree.SubElement(trace, "string", key="source", value=case.source)
        for values in case.events:
            event = etree.SubElement(trace, "event")
            for key, value in values.items():
                etree.SubElement(event, _XES_TYPES.get(key, "string"), key=key, value=value)
        document.write(trace, pretty_print=True)

    with etree.xmlfile(file, encoding="UTF-8") as document:
        document.write_declaration()
        with document.element("log", {"xes.version": "1849.2016"}, nsmap={None: "http://www.xes-standard.org/"}):
            for prefix, name in _EXTENSIONS.items():
                uri = f"http://www.xes-standard.org/{prefix}.xesext"
                document.write(etree.Element("extension", name=name, prefix=prefix, uri=uri), pretty_print=True)
            yield write


_WRITERS = {
    ".csv": (_csv, Kind("an event log")),
    ".xes": (_xes, sealed("an event log", b"\n<!-- breathmark %b -->\n")),
}


class EventLog:
    def __init__(self, path: FilePath, force: bool, inputs: Iterable[FilePath]) -> None:
        if (suffix := os.path.splitext(path)[1].lower()) not in _WRITERS:
            raise BreathmarkError("an event log's name must end in .csv or .xes", source=os.fspath(path))
        self._writer, kind = _WRITERS[suffix]
        self._output = Output(path, kind, force=force, inputs=inputs)

    def logging(self, results: Iterable[tuple[Any, Case]]) -> Iterator[Any]:
        """Hands each result on, and writes its case. With none, nothing is written."""
        uses: dict[str, int] = {}
        with ExitStack() as stack:
            write = None
            for result, case in results:
                # Ids may repeat, and a miner would merge cases of one name.
                name = case.name
                while name in uses:
                    uses[case.name] += 1
                    name = f"{case.name} ({uses[case.name]})"
                uses[name] = 1
                write = write or stack.enter_context(self._writer(stack.enter_context(self._output.open())))
                write(case._replace(name=name))
                yield result

"""Forms as an event log for process mining: a case for each melody, an event for each phrase."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import Any, BinaryIO, NamedTuple

from breathmark.batch.stream import Stream
from breathmark.errors import BreathmarkError, printable
from breathmark.music.letters import plain
from breathmark.output import FilePath, Kind, Output, Shareable, csv_text, sealed
from breathmark.patterns.form.result import Form

_EPOCH = datetime(2000, 1, 1, tzinfo=UTC)
_SECONDS_A_QUARTER = 1
_CASE_COLUMNS = ("case:concept:name", "case:source")
_EVENT_COLUMNS = ("concept:name", "time:timestamp", "org:resource", "letter", "phrase")
_XES_TYPES = ("string", "date", "string", "string", "int")
_EXTENSIONS = {"concept": "Concept", "time": "Time", "org": "Organizational"}


class Case(NamedTuple):
    name: str
    source: str
    events: list[tuple[str, ...]]


def _case_of(shareable: Shareable, form: Form) -> Case:
    """A phrase's activity is its letter without primes, or under Apriori its frequent set. Later endings are none."""
    melody = form.melody
    events: list[tuple[str, ...]] = []
    for index, (phrase, letter) in enumerate(zip(form.phrases, form.phrase_letters)):
        if phrase.completes is not None:
            continue
        quarters = float(melody.start) + melody.onset_ticks[phrase.first] / melody.ticks_per_quarter
        time = (_EPOCH + timedelta(seconds=_SECONDS_A_QUARTER * quarters)).isoformat(timespec="milliseconds")
        activity = plain(letter) if form.note_sets is None else " ".join(form.note_sets[index]) or "no set"
        events.append((activity, time, printable(melody.part or "melody"), letter, str(phrase.number)))
    return Case(printable(melody.id), printable(shareable(melody.source) or ""), events)


@contextmanager
def _csv(file: BinaryIO) -> Iterator[Callable[[Case], object]]:
    file.write(csv_text([_CASE_COLUMNS + _EVENT_COLUMNS]).encode())
    yield lambda case: file.write(csv_text((case.name, case.source, *event) for event in case.events).encode())


@contextmanager
def _xes(file: BinaryIO) -> Iterator[Callable[[Case], object]]:
    from lxml import etree

    def write(case: Case) -> None:
        trace = etree.Element("trace")
        etree.SubElement(trace, "string", key="concept:name", value=case.name)
        etree.SubElement(trace, "string", key="source", value=case.source)
        for values in case.events:
            event = etree.SubElement(trace, "event")
            for kind, key, value in zip(_XES_TYPES, _EVENT_COLUMNS, values):
                etree.SubElement(event, kind, key=key, value=value)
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


def with_event_log(forms: Stream[Form], path: FilePath, force: bool) -> Stream[Form]:
    """The same forms, which are also written to a ``.csv`` or ``.xes`` file. With none, nothing is written."""
    if (suffix := os.path.splitext(path)[1].lower()) not in _WRITERS:
        raise BreathmarkError("an event log's name must end in .csv or .xes", source=os.fspath(path))
    writer, kind = _WRITERS[suffix]
    output = Output(path, kind, force=force, inputs=forms.batch.files)

    def logging(results: Iterable[tuple[Any, Case]]) -> Iterator[Any]:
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
                write = write or stack.enter_context(writer(stack.enter_context(output.open())))
                write(case._replace(name=name))
                yield result

    return forms.through(partial(_case_of, Shareable(forms.batch.files)), logging)

"""Forms as an event log for process mining: a case for each melody, an event for each phrase."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from typing import BinaryIO, NamedTuple

from breathmark.errors import BreathmarkError, printable
from breathmark.output import csv_text, whole_file
from breathmark.patterns.form.analysis import Form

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


def case_of(form: Form) -> Case:
    """A phrase's activity is its letter without primes, or under Apriori its frequent set."""
    melody = form.melody
    events: list[tuple[str, ...]] = []
    for phrase, ((first, _), letter) in enumerate(zip(melody.spans, form.phrase_letters)):
        quarters = float(melody.start) + melody.onset_ticks[first] / melody.ticks_per_quarter
        time = (_EPOCH + timedelta(seconds=_SECONDS_A_QUARTER * quarters)).isoformat(timespec="milliseconds")
        activity = letter.rstrip("'") if form.note_sets is None else " ".join(form.note_sets[phrase]) or "no set"
        events.append((activity, time, printable(melody.part or "melody"), letter, str(phrase + 1)))
    return Case(printable(melody.id), printable(melody.source or ""), events)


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
        with document.element("log", {"xes.version": "1849-2016"}, nsmap={None: "http://www.xes-standard.org/"}):
            for prefix, name in _EXTENSIONS.items():
                uri = f"http://www.xes-standard.org/{prefix}.xesext"
                document.write(etree.Element("extension", name=name, prefix=prefix, uri=uri), pretty_print=True)
            yield write


@contextmanager
def event_log(path: str | os.PathLike[str]) -> Iterator[Callable[[Case], None]]:
    """Gives a function that adds a case to a ``.csv`` or ``.xes`` file, which appears once it is complete."""
    writer = {".csv": _csv, ".xes": _xes}.get(os.path.splitext(path)[1].lower())
    if writer is None:
        raise BreathmarkError("an event log's name must end in .csv or .xes", source=os.fspath(path))
    uses: dict[str, int] = {}

    def add(case: Case) -> None:
        # Ids may repeat, and a miner would merge cases of one name.
        name = case.name
        while name in uses:
            uses[case.name] += 1
            name = f"{case.name} ({uses[case.name]})"
        uses[name] = 1
        write(case._replace(name=name))

    with whole_file(path) as file, writer(file) as write:
        yield add

"""Results go to standard output, and everything else to standard error."""

import os
import sys
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from operator import methodcaller
from typing import Any, Literal

from breathmark.batch.stream import Stream
from breathmark.errors import BreathmarkError
from breathmark.formats.jsonl import json_line
from breathmark.output import csv_text

Shape = Literal["text", "json", "csv"]


def _json(record: Callable[[Any], object], result: object) -> str:
    return json_line(record(result))


def _csv(rows: Callable[[Any], Iterable[Iterable[object]]], result: object) -> str:
    return csv_text(rows(result))


class Console:
    def __init__(self) -> None:
        self.shape: Shape = "text"
        self.problems = 0
        self._last_problem: BreathmarkError | None = None

    def show(
        self,
        results: Stream[Any] | Iterable[Any],
        columns: Sequence[str] = (),
        *,
        record: Callable[[Any], object] = methodcaller("to_record"),
        rows: Callable[[Any], Iterable[Iterable[object]]] = methodcaller("csv_rows"),
    ) -> None:
        """Print results in the shape that was asked for: their text, their ``record``, or their ``rows``."""
        renderers: dict[Shape, Callable[[Any], str]] = {
            "text": str,
            "json": partial(_json, record),
            "csv": partial(_csv, rows),
        }
        render = renderers[self.shape]
        texts = results.map(render) if isinstance(results, Stream) else map(render, results)
        if self.shape == "text":
            self.blocks(texts)
        else:
            header = csv_text([columns]) if self.shape == "csv" else ""
            self.data(text if index else header + text for index, text in enumerate(texts))

    def data(self, texts: Iterable[str]) -> None:
        """For programs: UTF-8, whatever the terminal's encoding, with line ends as given."""
        for text in texts:
            sys.stdout.buffer.write(text.encode(errors="replace"))

    def blocks(self, texts: Iterable[object]) -> None:
        """For people, with a blank line between."""
        encoding = sys.stdout.encoding or "utf-8"
        for index, text in enumerate(texts):
            print(("\n" if index else "") + str(text).encode(encoding, "replace").decode(encoding))

    def remark(self, text: str) -> None:
        print(f"breathmark: {text}", file=sys.stderr)

    def problem(self, error: BreathmarkError) -> None:
        """One line now, and a failing exit status at the end."""
        if error is not self._last_problem:  # one that was reported may then be raised, as the cause of giving up
            self.problems += 1
            self._last_problem = error
            self.remark(str(error))

    def abandon_output(self) -> None:
        """Keep Python from failing again when it flushes at exit."""
        try:
            sys.stdout.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())

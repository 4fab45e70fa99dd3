"""Writing results safely."""

import csv
import io
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from breathmark.errors import BreathmarkError
from breathmark.formats import format_of

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_NUMBER = re.compile(r"[-+]?[0-9]+([./][0-9]+)?")


@contextmanager
def whole_file(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """Open a file that appears under its name only once it is complete."""
    target = Path(path)
    draft = target.parent / f".breathmark-{os.urandom(6).hex()}.part"
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("xb") as file:
                yield file
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise BreathmarkError(f"cannot write: {error.strerror or error}", source=str(target)) from error


def inert(cell: object) -> object:
    """A cell that no spreadsheet will run as a formula."""
    if isinstance(cell, str) and _FORMULA.match(cell) and not _NUMBER.fullmatch(cell):
        return "'" + cell
    return cell


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(map(inert, row) for row in rows)
    return text.getvalue()


def refuse_overwriting(target: str | os.PathLike[str], inputs: Iterable[str | os.PathLike[str]]) -> None:
    """An output may be neither an input nor an existing file inside an input folder that could be one."""
    if not os.path.exists(target):
        return
    if os.path.isdir(target):
        raise BreathmarkError("the output is a folder; name a file", source=os.fspath(target))
    real = Path(target).resolve()
    for path in filter(os.path.exists, inputs):
        if os.path.samefile(path, target) or (format_of(real.name) and real.is_relative_to(Path(path).resolve())):
            raise BreathmarkError("the output would overwrite an input", source=os.fspath(target))

"""Writing results safely. Every file that a user names for a result is an `Output`."""

import csv
import io
import os
import re
import shutil
import stat
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path, PurePath, PurePosixPath, PureWindowsPath
from typing import BinaryIO, NamedTuple

from breathmark.errors import BreathmarkError
from breathmark.formats import format_of

FilePath = str | os.PathLike[str]

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_NUMBER = re.compile(r"[-+]?[0-9]+([./][0-9]+)?")
_OPENING_BYTES = 64 * 1024
_SEAL_DIGITS = 16


@contextmanager
def whole_file(path: FilePath) -> Iterator[BinaryIO]:
    """Open a file that appears under its name only once it is complete. A link and permissions stay as they are."""
    try:
        if os.path.exists(path) and not os.path.isfile(path):  # a pipe or a device
            with open(path, "wb") as device, io.BytesIO() as buffer:
                yield buffer
                device.write(buffer.getvalue())
            return
        target = Path(os.path.realpath(path))
        draft = target.parent / f".breathmark-{os.urandom(6).hex()}.part"
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("x+b") as file:
                if target.exists():
                    shutil.copymode(target, draft)
                yield file
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise BreathmarkError(f"cannot write: {error.strerror or error}", source=os.fspath(path)) from error


def is_read_only(path: FilePath) -> bool:
    return not (os.stat(path).st_mode & stat.S_IWUSR and os.access(path, os.W_OK))


class Kind(NamedTuple):
    """A kind of file that breathmark writes. One that people may edit has a seal: a digest of all its bytes."""

    name: str  # such as "a model"
    is_own: Callable[[BinaryIO], bool] | None = None  # None if it has no place for a seal, which then lies beside it
    seal: bytes = b""


def _seal_of(seal: bytes, file: BinaryIO, size: int) -> bytes:
    from hashlib import sha256  # slow to import

    digest = sha256()
    file.seek(0)
    while block := file.read(min(size - file.tell(), _OPENING_BYTES)):
        digest.update(block)
    return seal % digest.hexdigest()[:_SEAL_DIGITS].encode()


def _seal_is_whole(seal: bytes, file: BinaryIO) -> bool:
    size = file.seek(0, os.SEEK_END) - len(seal % bytes(_SEAL_DIGITS))
    return size >= 0 and _seal_of(seal, file, size) == file.read()


def sealed(name: str, seal: bytes) -> Kind:
    """Files that people edit. `Output` ends them with ``seal``, whose ``%b`` is a digest of all that went before."""
    return Kind(name, partial(_seal_is_whole, seal), seal)


class Output:
    """The one rule: a file is replaced only if breathmark wrote it, as this kind, and nobody has edited it since.

    ``force`` lifts that, but an input is never replaced. What would be refused is refused at once, before any work.
    """

    def __init__(self, path: FilePath, kind: Kind, *, force: bool = False, inputs: Iterable[FilePath] = ()) -> None:
        self.path = Path(os.path.expanduser(path))
        self.kind, self.force = kind, force
        real = Path(os.path.realpath(self.path))
        self._seal_file = real.parent / f".{real.name}.breathmark"
        self._inputs = [os.path.expanduser(name) for name in inputs]
        self._check()

    def _is_input(self) -> bool:
        real = self.path.resolve()
        return any(
            os.path.samefile(name, real) or (format_of(real.name) and real.is_relative_to(Path(name).resolve()))
            for name in filter(os.path.exists, self._inputs)
        )

    def _seal_beside(self, file: BinaryIO) -> bytes:
        return _seal_of(self.kind.name.encode() + b" %b\n", file, file.seek(0, os.SEEK_END))

    def _is_as_sealed(self, file: BinaryIO) -> bool:
        return self._seal_file.is_file() and self._seal_file.read_bytes() == self._seal_beside(file)

    def _objection(self) -> str | None:
        if self.path.is_dir():
            return "the output is a folder; name a file"
        if not self.path.is_file():
            return None
        if self._is_input():
            return "the output would overwrite an input"
        if self.force:
            return None
        if is_read_only(self.path):
            return "this file is read-only; give --force to replace it"
        with self.path.open("rb") as file:
            if not self.path.stat().st_size or (self.kind.is_own or self._is_as_sealed)(file):
                return None
        edited = ", or it has been edited" if self.kind.seal or not self.kind.is_own else ""
        return f"this is not {self.kind.name} that breathmark wrote{edited}; give --force to replace it"

    def _check(self) -> None:
        try:
            objection = self._objection()
        except OSError as error:
            objection = f"cannot write: {error.strerror}"
        if objection:
            raise BreathmarkError(objection, source=str(self.path))

    @contextmanager
    def open(self) -> Iterator[BinaryIO]:
        """Like `whole_file`."""
        with whole_file(self.path) as file:
            yield file
            if self.kind.seal:
                file.write(_seal_of(self.kind.seal, file, file.tell()))
            beside = None if self.kind.is_own else self._seal_beside(file)
            self._check()  # the work may have taken hours
        if beside and self.path.is_file():
            with whole_file(self._seal_file) as file:
                file.write(beside)

    def write(self, data: bytes) -> None:
        with self.open() as file:
            file.write(data)


class Shareable:
    """Cuts absolute paths, which hold the user's name, for what is made to be passed on.

    What is left is the name of the input folder and all below it, or else the file's name. Relative paths stay.
    """

    def __init__(self, inputs: Iterable[FilePath]) -> None:
        paths = {PurePath(os.path.abspath(path)) for path in inputs}
        self._folders = {path for path in paths if os.path.isdir(path)}
        names = Counter(path.name for path in paths)
        self._folders |= {path.parent for path in paths if names[path.name] > 1}  # to tell namesakes apart
        self._home = PurePath(os.path.expanduser("~"))

    def __call__(self, source: str | None) -> str | None:
        # A record may have been made on another system.
        if source is None or not (PurePosixPath(source).is_absolute() or PureWindowsPath(source).is_absolute()):
            return source
        path = PurePath(os.path.normpath(source))
        folder = next((above for above in reversed(path.parents) if above in self._folders), None)
        if folder is None:
            return PureWindowsPath(source).name
        return path.relative_to(folder if self._home.is_relative_to(folder) else folder.parent).as_posix()


def inert(cell: object) -> object:
    """A cell that no spreadsheet will run as a formula."""
    if isinstance(cell, str) and _FORMULA.match(cell) and not _NUMBER.fullmatch(cell):
        return "'" + cell
    return cell


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(map(inert, row) for row in rows)
    return text.getvalue()

"""The output folder, and its ledger of what annotate wrote there.

Only a file whose bytes the ledger knows is ever replaced or removed. The ledger also holds a digest of what each copy
was made from, so that a second run passes over those that are up to date.
"""

import hashlib
import os
import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from breathmark.annotation.result import Status
from breathmark.batch.discovery import STANDARD_INPUT
from breathmark.errors import BreathmarkError
from breathmark.output import whole_file

LEDGER = ".breathmark-ledger"
_SCHEMA = """CREATE TABLE IF NOT EXISTS copies (
    name BLOB PRIMARY KEY, origin BLOB, recipe TEXT, corrected TEXT, digest TEXT, replaced TEXT) WITHOUT ROWID"""


class Entry(NamedTuple):
    origin: bytes  # the input's path from the output folder
    recipe: str  # a digest of the input and the options; empty if the copy must always be made again
    corrected: str  # which melodies hold a user's corrections, between spaces
    digest: str
    replaced: str  # the digest of the copy before, which is still there if the run was killed in between


class _Unchanged(Exception):
    """Throws away a draft that equals the file already there."""


def digest_of(path: str | Path) -> str | None:
    try:
        if not os.path.isfile(path):
            return None
        with open(path, "rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return None


def _identity(path: str | int | Path) -> str | None:
    """The same for all links to one file."""
    try:
        status = os.stat(path)
    except OSError:
        return None
    return f"{status.st_dev}:{status.st_ino}"


class OutputFolder:
    def __init__(self, path: str, inputs: Callable[[], Iterable[str | int]]) -> None:
        self.path = Path(path)
        self._real = os.path.realpath(path)
        self._inputs: Callable[[], Iterable[str | int]] | None = inputs
        self._started = time.time()
        self._folders: set[Path] = set()
        self._ledger: sqlite3.Connection | None = None
        # A nameless database moves to disk as it grows, so memory stays flat on any number of files.
        self._run = sqlite3.connect("", check_same_thread=False)
        self._run.execute("CREATE TABLE claims (name BLOB PRIMARY KEY, origin BLOB) WITHOUT ROWID")
        self._run.execute("CREATE TABLE inputs (identity TEXT PRIMARY KEY) WITHOUT ROWID")

    def _open_ledger(self) -> sqlite3.Connection:
        if self._ledger is None:
            self._ledger = sqlite3.connect(
                self.path / LEDGER, timeout=60, isolation_level=None, check_same_thread=False
            )
            self._ledger.execute("PRAGMA synchronous = OFF")
            self._ledger.execute(_SCHEMA)
        return self._ledger

    def _entry(self, name: str) -> Entry | None:
        if self._ledger is None and not os.path.exists(self.path / LEDGER):
            return None
        row = self._open_ledger().execute("SELECT * FROM copies WHERE name = ?", [os.fsencode(name)]).fetchone()
        return row and Entry(*row[1:])

    def _origin(self, path: str) -> bytes:
        try:
            return os.fsencode(os.path.relpath(path, self._real))
        except ValueError:  # on another drive
            return os.fsencode(os.path.abspath(path))

    def _is_input(self, target: Path) -> bool:
        if self._inputs:
            inputs, self._inputs = self._inputs, None
            identities = ([identity] for path in inputs() if (identity := _identity(path)))
            self._run.executemany("INSERT OR IGNORE INTO inputs VALUES (?)", identities)
        return bool(self._run.execute("SELECT 1 FROM inputs WHERE identity = ?", [_identity(target)]).fetchone())

    def holds_copy(self, path: str) -> bool:
        """Whether a file that was met in an input folder is a copy in this one."""
        folder, name = os.path.split(path)
        place = os.path.join(os.path.realpath(folder), name)
        if not place.startswith(self._real + os.sep):
            return False
        return self._entry(place[len(self._real) + 1 :].replace(os.sep, "/")) is not None

    def claim(self, name: str, path: str) -> bool:
        """Reserve a name for an input's copy. False if this input has it already."""
        key = os.fsencode(name)
        if self._run.execute("INSERT OR IGNORE INTO claims VALUES (?, ?)", [key, os.fsencode(path)]).rowcount:
            self._folders.add((self.path / name).parent)
            return True
        other = os.fsdecode(self._run.execute("SELECT origin FROM claims WHERE name = ?", [key]).fetchone()[0])
        if _identity(other) == _identity(path):
            return False
        raise BreathmarkError(f"not written: the copy of {other} is also called {self.path / name}", source=path)

    def settled(self, name: str, recipe: str) -> Status | None:
        """The state of a copy that was made by this recipe; None if it has yet to be made."""
        entry = self._entry(name)
        if not recipe or entry is None or entry.recipe != recipe:
            return None
        digest = digest_of(self.path / name)
        if digest == entry.digest:
            return "up to date"
        return None if digest in (None, entry.replaced) else "edited"

    def _obstacle(self, name: str, path: str, digest: str | None, corrected: str) -> str | None:
        """Why the file that has this name and digest must stay."""
        entry = self._entry(name)
        if self._is_input(self.path / name):
            return "is an input"
        if entry is None:
            return "is already there, and annotate did not write it; move it or choose another folder"
        if digest not in (entry.digest, entry.replaced):
            return "has been edited since annotate wrote it; move or delete it first"
        if not set(entry.corrected.split()) <= set(corrected.split()):
            return "holds corrections that this run lacks; give them too, or move or delete it first"
        if path == STANDARD_INPUT:
            return "is the copy of an earlier input; move or delete it first"
        origin = os.path.normpath(os.path.join(self._real, os.fsdecode(entry.origin)))
        if os.path.isfile(origin) and _identity(origin) != _identity(path):
            return f"is the copy of {origin}; delete it or choose another folder"
        return None

    def write(self, name: str, path: str, blocks: Iterable[bytes], outcome: Callable[[], tuple[str, str]]) -> bool:
        """Write an input's copy, and say if anything changed. ``outcome`` gives its recipe and corrections."""
        target = self.path / name
        try:
            with whole_file(target) as file:
                hasher = hashlib.sha256()
                for block in blocks:
                    hasher.update(block)
                    file.write(block)
                recipe, corrected = outcome()
                digest, present = hasher.hexdigest(), digest_of(target)
                if present == digest and (self._entry(name) is None and self._is_input(target)):
                    raise _Unchanged
                replaces = present != digest and os.path.lexists(target)
                if replaces and (obstacle := self._obstacle(name, path, present, corrected)):
                    raise BreathmarkError(f"not written: {target} {obstacle}", source=path)
                entry = Entry(self._origin(path), recipe, corrected, digest, present or "")
                if present != digest or (self._entry(name) or ())[:4] != entry[:4]:
                    row = [os.fsencode(name), *entry]
                    self._open_ledger().execute("REPLACE INTO copies VALUES (?, ?, ?, ?, ?, ?)", row)
                if present == digest:
                    raise _Unchanged
        except _Unchanged:
            return False
        return True

    def withdraw(self, name: str, path: str) -> None:
        """Remove the earlier copy of an input that now has none, so that it cannot pass for this run's."""
        target = self.path / name
        if self._entry(name) and (digest := digest_of(target)) and not self._obstacle(name, path, digest, ""):
            target.unlink()

    def _remove_drafts(self) -> None:
        """Those of a killed run. A newer one may belong to a run that is still going."""
        for folder in self._folders:
            with suppress(OSError):
                for draft in folder.glob(".breathmark-*.part"):
                    if draft.stat().st_mtime < self._started:
                        draft.unlink()

    @contextmanager
    def in_use(self) -> Iterator[None]:
        try:
            yield
            self._remove_drafts()
        except sqlite3.Error as error:
            advice = "" if isinstance(error, sqlite3.OperationalError) else "; delete it and run again"
            raise BreathmarkError(f"cannot use the ledger: {error}{advice}", source=str(self.path / LEDGER)) from None
        finally:
            self._run.close()
            if self._ledger:
                self._ledger.close()

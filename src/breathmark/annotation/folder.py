"""The output folder, and its ledger of what annotate wrote there.

Nothing is ever removed, and without ``force`` only a file whose bytes the ledger knows is replaced, and only by the
same music. The ledger also holds a digest of what each copy was made from, so that a second run passes over those
that are up to date.
"""

import errno
import hashlib
import os
import shutil
import sqlite3
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, NamedTuple

from breathmark.annotation.recipe import digest_of
from breathmark.annotation.result import Status
from breathmark.errors import BreathmarkError, ReadError
from breathmark.formats import read_scores
from breathmark.formats.loading import filled
from breathmark.formats.source import ReadOptions, Source
from breathmark.inputs.discovery import STANDARD_INPUT, Found, file_identity
from breathmark.music.identity import Tune, mostly_kept, tunes_in
from breathmark.output import is_read_only, whole_file

LEDGER = ".breathmark-ledger"
_DRAFT_IN_MEMORY = 32 * 1024 * 1024
_SCHEMA = """CREATE TABLE IF NOT EXISTS copies (
    name BLOB PRIMARY KEY, origin BLOB, recipe TEXT, corrected TEXT, digest TEXT, replaced TEXT) WITHOUT ROWID"""


class Entry(NamedTuple):
    origin: str  # a digest of the input, and never its path, since the folder may be passed on
    recipe: str  # a digest of the input and the options; empty if the copy must always be made again
    corrected: str  # which melodies hold a user's corrections, between spaces
    digest: str
    replaced: str = ""  # the digest of the copy before, which is still there if the run was killed in between


class Draft(tempfile.SpooledTemporaryFile[bytes]):
    """A copy's bytes, held until it is known whether they may be written."""

    def __init__(self, blocks: Iterable[bytes]) -> None:
        super().__init__(_DRAFT_IN_MEMORY)
        hasher = hashlib.sha256()
        for block in blocks:
            hasher.update(block)
            try:
                self.write(block)
            except OSError as error:
                raise BreathmarkError(f"cannot write: {error.strerror}", source=tempfile.gettempdir()) from error
        self.digest = hasher.hexdigest()
        self.seek(0)


def ends_the_run(error: BreathmarkError) -> bool:
    """Whether a failure to write one copy would befall all others."""
    return not error.source or getattr(error.__cause__, "errno", None) in (errno.ENOSPC, errno.EDQUOT, errno.EROFS)


def _pieces(file: IO[bytes], format: str, encoding: str | None) -> list[Tune]:
    try:
        sources = filled(Source("", format, b""), file)
        items = (item for source in sources for item in read_scores(source, ReadOptions(encoding=encoding)))
        return [tune for item in items if not isinstance(item, ReadError) for tune in tunes_in(item)]
    except ReadError:
        return []


class OutputFolder:
    def __init__(
        self, path: str, inputs: Callable[[], Iterable[str | int]], encoding: str | None, *, force: bool
    ) -> None:
        self.path, self._encoding, self._force = Path(path), encoding, force
        self._real = os.path.realpath(path)
        self._inputs: Callable[[], Iterable[str | int]] | None = inputs
        self._started = time.time()
        self._folders: set[Path] = set()
        self._ledger: sqlite3.Connection | None = None
        # A nameless database moves to disk as it grows, so memory stays flat on any number of files.
        self._run = sqlite3.connect("", check_same_thread=False)
        self._run.execute("CREATE TABLE claims (name BLOB PRIMARY KEY, origin BLOB, tune BLOB) WITHOUT ROWID")
        self._run.execute("CREATE TABLE inputs (identity TEXT PRIMARY KEY) WITHOUT ROWID")

    def _open_ledger(self) -> sqlite3.Connection:
        if self._ledger is None:
            self._ledger = sqlite3.connect(
                self.path / LEDGER, timeout=60, isolation_level=None, check_same_thread=False
            )
            self._ledger.execute("PRAGMA synchronous = OFF")
            self._ledger.execute(_SCHEMA)
            # Earlier ledgers hold the inputs' paths, as bytes, which the second step clears from the file.
            with suppress(sqlite3.OperationalError):  # a read-only ledger can still be consulted
                if self._ledger.execute("UPDATE copies SET origin = '' WHERE typeof(origin) = 'blob'").rowcount:
                    self._ledger.execute("VACUUM")
        return self._ledger

    def _entry(self, name: str) -> Entry | None:
        if self._ledger is None and not os.path.exists(self.path / LEDGER):
            return None
        row = self._open_ledger().execute("SELECT * FROM copies WHERE name = ?", [os.fsencode(name)]).fetchone()
        return row and Entry(*row[1:])

    def _is_input(self, target: Path) -> bool:
        if self._inputs:
            inputs, self._inputs = self._inputs, None
            identities = ([identity] for path in inputs() if (identity := file_identity(path)))
            self._run.executemany("INSERT OR IGNORE INTO inputs VALUES (?)", identities)
        return bool(self._run.execute("SELECT 1 FROM inputs WHERE identity = ?", [file_identity(target)]).fetchone())

    def holds_copy(self, path: str) -> bool:
        """Whether a file that was met in an input folder is a copy in this one."""
        folder, name = os.path.split(path)
        place = os.path.join(os.path.realpath(folder), name)
        if not place.startswith(self._real + os.sep):
            return False
        return self._entry(place[len(self._real) + 1 :].replace(os.sep, "/")) is not None

    def claim(self, name: str, found: Found) -> bool:
        """Reserve a name for an input's copy. False if this input has it already."""
        target, path = self.path / name, found.path
        if path != STANDARD_INPUT and file_identity(target) == file_identity(path):
            raise BreathmarkError("the copy would overwrite the input; choose another folder", source=path)
        row = [os.fsencode(name), os.fsencode(path), os.fsencode(found.tune or "")]
        if self._run.execute("INSERT OR IGNORE INTO claims VALUES (?, ?, ?)", row).rowcount:
            self._folders.add(target.parent)
            return True
        other, tune = self._run.execute("SELECT origin, tune FROM claims WHERE name = ?", row[:1]).fetchone()
        if file_identity(os.fsdecode(other)) != file_identity(path):
            raise BreathmarkError(f"not written: the copy of {os.fsdecode(other)} is also called {target}", source=path)
        if tune and tune != row[2]:
            raise BreathmarkError("a book has one copy: name one of its tunes, or the whole book", source=path)
        return False

    def settled(self, name: str, recipe: str) -> Status | None:
        """The state of a copy that was made by this recipe; None if it has yet to be made."""
        entry = self._entry(name)
        if not recipe or entry is None or entry.recipe != recipe:
            return None
        digest = digest_of(self.path / name)
        if digest == entry.digest:
            return "up to date"
        return None if self._force or digest in (None, entry.replaced) else "edited"

    def _holds_other_music(self, name: str, draft: Draft, format: str) -> bool:
        with open(self.path / name, "rb") as present, tempfile.TemporaryFile() as new:
            shutil.copyfileobj(draft, new)
            draft.seek(0)
            new.seek(0)
            return not mostly_kept(*(_pieces(file, format, self._encoding) for file in (present, new)))

    def _obstacle(self, name: str, draft: Draft, new: Entry, format: str) -> str | None:
        """Why the file that has this name stays, unless it is replaced by force."""
        entry = self._entry(name)
        if entry is None:
            return "is already there, and annotate did not write it"
        if new.replaced not in (entry.digest, entry.replaced) or not new.replaced:
            return "has been edited since annotate wrote it"
        if is_read_only(self.path / name):
            return "is read-only"
        same_input = new.origin and (entry.origin, entry.digest) == (new.origin, new.replaced)
        if not same_input and self._holds_other_music(name, draft, format):
            return "is the copy of other music"
        if not set(entry.corrected.split()) <= set(new.corrected.split()):
            return "holds corrections that this run lacks"
        return None

    def write(self, name: str, path: str, draft: Draft, entry: Entry, format: str) -> bool:
        """Write the copy of the input at ``path``, and say if anything changed."""
        target, earlier = self.path / name, self._entry(name)
        entry = entry._replace(replaced=digest_of(target) or "")
        if entry.replaced == draft.digest:
            if earlier[:4] != entry[:4] if earlier else not self._is_input(target):
                self._record(name, entry)
            return False
        if os.path.lexists(target):
            if self._is_input(target):
                raise BreathmarkError(f"not written: {target} is an input", source=path)
            if not self._force and (obstacle := self._obstacle(name, draft, entry, format)):
                raise BreathmarkError(f"not written: {target} {obstacle}; give --force to replace it", source=path)
        with whole_file(target) as file:
            shutil.copyfileobj(draft, file)
            self._record(name, entry)
        return True

    def _record(self, name: str, entry: Entry) -> None:
        self._open_ledger().execute("REPLACE INTO copies VALUES (?, ?, ?, ?, ?, ?)", [os.fsencode(name), *entry])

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

"""Zipped scores, unpacked within a limit."""

import copy
import io
import struct
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager

from breathmark import limits
from breathmark.errors import ReadError

_DAMAGE = (zipfile.BadZipFile, zlib.error, struct.error, EOFError, OSError, ValueError, OverflowError)


@contextmanager
def open_zip(data: bytes) -> Iterator[zipfile.ZipFile]:
    """An archive whose members are safe to unpack. Damage that shows inside the block is a `ReadError`."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            members = archive.infolist()
            limits.check(sum(member.file_size for member in members), limits.UNPACKED_BYTES, "bytes unpacked")
            if any(member.flag_bits & 1 for member in members):
                raise ReadError("the zip archive needs a password")
            # Only these two can be stopped at the size that a member claims.
            if any(member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for member in members):
                raise ReadError("the zip archive is packed by a method other than deflate; unpack it first")
            yield archive
    except (*_DAMAGE, NotImplementedError):
        raise ReadError("the zip archive is damaged or incomplete") from None


def unpack(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    with archive.open(member) as file:
        return file.read(member.file_size + 1)


def with_member(data: bytes, name: str, content: bytes) -> bytes:
    """The archive with one member's content changed, and the order, dates and packing of all kept."""
    output = io.BytesIO()
    with open_zip(data) as archive, zipfile.ZipFile(output, "w") as changed:
        changed.comment = archive.comment
        for member in archive.infolist():
            changed.writestr(copy.copy(member), content if member.filename == name else unpack(archive, member))
    return output.getvalue()

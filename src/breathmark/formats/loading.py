"""From an open file to the sources that its reader is given, within the format's limit."""

import os
from collections.abc import Iterator
from dataclasses import replace
from typing import IO

from breathmark import limits
from breathmark.formats.sizes import largest_file
from breathmark.formats.source import Source


def filled(empty: Source, file: IO[bytes]) -> Iterator[Source]:
    """A source that has no data yet, with the file's: all of them, or one block after another."""
    if empty.in_blocks:
        from breathmark.formats.jsonl.envelope import blocks_of

        blocks = (
            replace(empty, data=data, first_line=line, first_record=record) for data, line, record in blocks_of(file)
        )
        yield from blocks if empty.tune is None else [replace(empty, data=b"".join(block.data for block in blocks))]
        return
    size, largest = os.fstat(file.fileno()).st_size, largest_file(empty.format)
    limits.check(size, largest, "bytes in a file")
    data = file.read(size or largest + 1)
    limits.check(len(data), largest, "bytes in a file")
    yield Source(empty.name, empty.format, data, empty.relative, empty.named, tune=empty.tune)

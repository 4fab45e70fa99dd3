"""Feature tables as files, in three formats."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import BinaryIO

from breathmark.descriptors import export
from breathmark.descriptors.export import Block

TEXT_FORMATS = {"csv": (export.csv_header, export.csv_rows), "arff": (export.arff_header, export.arff_rows)}
TABLE_FORMATS = ("csv", "parquet", "arff")
_PARQUET_GROUP_ROWS = 30_000


def _row_groups(blocks: Iterable[Block]) -> Iterator[list[Block]]:
    group: list[Block] = []
    for block in blocks:
        if sum(len(earlier.note) for earlier in group) >= _PARQUET_GROUP_ROWS:
            yield group
            group = []
        group.append(block)
    yield group


def write_parquet(file: BinaryIO, blocks: Iterable[Block]) -> None:
    import pyarrow
    from pyarrow.parquet import ParquetWriter

    tables = (pyarrow.Table.from_pandas(export.data_frame(group), nthreads=1) for group in _row_groups(blocks))
    first = next(tables)
    with ParquetWriter(file, first.schema) as writer:
        for table in chain([first], tables):
            writer.write_table(table)

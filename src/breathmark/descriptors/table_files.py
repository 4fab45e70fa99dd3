"""Feature tables as files: the three formats, and how to know one of ours."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import BinaryIO

from breathmark.descriptors import export
from breathmark.descriptors.catalogue import FEATURES
from breathmark.descriptors.export import Block
from breathmark.output import Kind, known_by

TEXT_FORMATS = {"csv": (export.csv_header, export.csv_rows), "arff": (export.arff_header, export.arff_rows)}
_PARQUET_GROUP_ROWS = 30_000


def _is_own_parquet(file: BinaryIO) -> bool:
    import pyarrow
    from pyarrow.parquet import read_schema

    try:
        return export.is_own_header(read_schema(file).names)
    except pyarrow.ArrowException:
        return False


def _is_own_csv(file: BinaryIO) -> bool:
    header = file.readline(len(export.csv_header(list(FEATURES))))
    return export.is_own_header(header.decode("latin-1").rstrip().split(","))


KINDS = {
    "csv": Kind("a table of features", _is_own_csv),
    "parquet": Kind("a table of features", _is_own_parquet),
    "arff": known_by("a table of features", rb"@relation phrases\n(@attribute [^\n]*\n)+@data\n"),
}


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

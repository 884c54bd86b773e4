"""The data rows of a table, in blocks of columns, so that a large file is never in memory as text."""

from collections.abc import Iterator
from functools import reduce
from itertools import islice, zip_longest

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from derive.errors import InputError
from numeric.tables.header import Table
from numeric.tables.numerals import holds
from numeric.tables.sources import TextFile

_BLOCK_BYTES = 4 * 2**20
_BLOCK_CELLS = 200_000
_LARGE_FILE_BYTES = 100_000


class _Irregular(Exception):
    """Rows that only the general reader can judge."""


def blocks(table: Table, used: list[int]) -> Iterator[list[pa.Array]]:
    """The used columns. Arrow reads a large file for as long as its rows are plain; the general reader, the rest."""
    source, width, done = table.source, len(table.names), 0
    if isinstance(source, TextFile) and source.separator != " " and source.path.stat().st_size > _LARGE_FILE_BYTES:
        try:
            for batch in _plain_batches(source, table.row(0)[0], width):
                done += batch.num_rows
                yield [batch[position] for position in used]
            return
        except (_Irregular, pa.ArrowInvalid, UnicodeError, OSError):
            pass
    rows = islice(table.rows(), done, None)
    while block := list(islice(rows, max(100, _BLOCK_CELLS // width))):
        columns = list(zip_longest(*(cells for _, cells in block), fillvalue=""))
        if len(columns) > width:
            line, cells = next(row for row in block if len(row[1]) > width)
            raise InputError(
                f"{source.place(line)}, column {len(cells)}: {cells[-1][:40]!r} stands beyond the header's {width} "
                "columns. Name every column, and quote any cell that contains the separator."
            )
        columns += [("",) * len(block)] * (width - len(columns))
        yield [pa.array(columns[position], pa.string()) for position in used]


def _plain_batches(source: TextFile, first_line: int, width: int) -> Iterator[pa.RecordBatch]:
    widest = 2 * width + 8  # with trailing separators
    reading = csv.ReadOptions(
        skip_rows=first_line - 1, autogenerate_column_names=True, encoding=source.encoding, block_size=_BLOCK_BYTES
    )
    converting = csv.ConvertOptions(column_types={f"f{k}": pa.string() for k in range(widest)})
    with pa.input_stream(source.path) as file:
        for batch in csv.open_csv(file, reading, csv.ParseOptions(delimiter=source.separator), converting):
            if (
                not width <= batch.num_columns <= widest
                or any(holds(column, b'\n\r"') for column in batch.columns)  # a stray quote may have swallowed rows
                or any(_has_text(column).true_count for column in batch.columns[width:])
            ):
                raise _Irregular
            if _has_text(batch[0]).false_count:
                batch = batch.filter(reduce(pc.or_, map(_has_text, batch.columns)))
            if batch.num_rows:
                yield batch


def _has_text(column: pa.Array) -> pa.Array:
    return pc.greater(pc.binary_length(pc.utf8_trim_whitespace(column)), 0)

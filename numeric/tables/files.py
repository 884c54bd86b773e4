"""Reading the data of a fit from a text file, a workbook or a Parquet file."""

from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa

from derive.errors import InputError
from numeric.solves import Samples
from numeric.tables.dataset import Dataset, choose_columns, two_classes
from numeric.tables.frames import from_frame
from numeric.tables.header import find_table
from numeric.tables.reader import Reader
from numeric.tables.sources import WORKBOOKS, FileFormat

_PARQUET = (".parquet", ".pq")


def read_file(path: Path, target: str, features: Sequence[str] | None, classes: bool, form: FileFormat) -> Dataset:
    """Every row that is not empty is either used or refused with its place."""
    if not path.is_file():
        problem = "a folder" if path.is_dir() else "not a regular file" if path.exists() else "not there"
        raise InputError(f"cannot read {path}: it is {problem}")
    if form.sheet is not None and path.suffix.lower() not in WORKBOOKS:
        raise InputError(f"{path} is not a workbook, so it has no sheets")
    if path.suffix.lower() in _PARQUET:
        return _read_parquet(path, target, features, classes)

    table = find_table(path, target, form)
    names = table.names
    try:
        used = choose_columns(names, target, features)
    except InputError as error:
        garbled = f" The file is not {form.encoding}; try --encoding cp1252." if "\ufffd" in "".join(names) else ""
        raise InputError(f"{path}: {error}{garbled}") from None
    reader = Reader.of(table, used, two_classes if classes else None, form.decimal)
    X, y, labels = reader.floats()

    notes = []
    if table.header:
        notes.append(f"The header is line {table.head[table.header][0]}; the text above it was taken as a title.")
    if features is None:
        filled = {position for row in table.first_rows for position, cell in enumerate(row) if cell.strip()}
        notes += [f"Column {k + 1} has no name, so it is not a feature." for k in sorted(filled) if not names[k]]
    *feature_names, target_name = (names[position] for position in used)
    return Dataset(Samples(X, y, reader.exact), tuple(feature_names), target_name, labels, tuple(notes))


def _read_parquet(path: Path, target: str, features: Sequence[str] | None, classes: bool) -> Dataset:
    """Its columns have types, so it is a data frame already. As in pandas, an index is no feature unless asked for."""
    from pyarrow import parquet

    try:
        with parquet.ParquetFile(path) as file:
            schema = file.schema_arrow
            index = (schema.pandas_metadata or {}).get("index_columns", []) if features is None else []
            names = [name for name in schema.names if name not in index or name == target]
            used = [names[position] for position in choose_columns(names, target, features)]
            columns = file.read(used)
        # Without its dictionary, since NumPy would get a label in place of a category that is missing.
        plain = {name: _undictionaried(columns[name]).to_numpy() for name in used}
        return from_frame(plain, used[-1], None, classes)
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"cannot read {path} as Parquet: {error}") from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _undictionaried(column: pa.ChunkedArray) -> pa.ChunkedArray:
    return column.cast(column.type.value_type) if pa.types.is_dictionary(column.type) else column

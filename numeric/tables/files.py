"""Reading the data of a fit from a CSV, TSV or xlsx file."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa

from derive.errors import InputError
from numeric.solves import ExactColumn, Samples
from numeric.tables.blocks import blocks
from numeric.tables.dataset import Dataset, choose_columns, two_classes
from numeric.tables.header import Table, find_table
from numeric.tables.numerals import BadCell, decimal_mark, exact_column, is_numeral, read_numbers
from numeric.tables.sources import FileFormat

_SUMMARY = re.compile(r"(?i)\b(tot[a-z]l|sum|summe|somme|gesamt|mean|average)s?\b")

Numbers = list[tuple[pa.Array, np.ndarray]]


def read_file(path: Path, target: str, features: Sequence[str] | None, classes: bool, form: FileFormat) -> Dataset:
    """Every row that is not empty is either used or refused with its place."""
    table = find_table(path, target, form)
    names = table.names
    try:
        used = choose_columns(names, target, features)
    except InputError as error:
        garbled = f" The file is not {form.encoding}; try --encoding cp1252." if "\ufffd" in "".join(names) else ""
        raise InputError(f"{path}: {error}{garbled}") from None
    sample = (row[position] for row in table.first_rows for position in used if position < len(row))
    mark, grouped = (form.decimal, True) if form.decimal else decimal_mark(sample, table.source.separator)
    reader = _Reader(table, used, classes, mark, grouped)
    X, y, labels = reader.floats()

    if not classes:
        _refuse_summary(table, y)

    notes = []
    if table.header:
        notes.append(f"The header is line {table.head[table.header][0]}; the text above it was taken as a title.")
    if features is None:
        filled = {position for row in table.first_rows for position, cell in enumerate(row) if cell.strip()}
        notes += [f"Column {k + 1} has no name, so it is not a feature." for k in sorted(filled) if not names[k]]
    *feature_names, target_name = (names[position] for position in used)
    return Dataset(Samples(X, y, reader.exact), tuple(feature_names), target_name, labels, tuple(notes))


def _refuse_summary(table: Table, y: np.ndarray) -> None:
    """A spreadsheet's closing row of totals would wreck the fit. It shows by its label and its value together."""
    if len(y) > 2 and np.isclose(y[-1], [y[:-1].sum(), y[:-1].mean()], rtol=0.01, atol=0).any():
        line, cells = table.row(len(y) - 1)
        if label := next(filter(_SUMMARY.search, cells), None):
            raise InputError(f"{table.source.place(line)}: the row {label!r} sums up the others. Delete it.")


@dataclass(frozen=True)
class _Reader:
    """Reads the file once for its floats, and once more, block by block, when its exact decimals are needed."""

    table: Table
    used: list[int]
    classes: bool
    mark: str
    grouped: bool

    def floats(self) -> tuple[np.ndarray, np.ndarray, tuple[str, ...]]:
        # One buffer that grows in place: joining a list of blocks would need the memory twice.
        buffer, targets, rows = bytearray(), [], 0
        for numbers, target in self._numbers():
            buffer += np.array([floats for _, floats in numbers]).T.tobytes()
            targets += [target] * self.classes
            rows += len(target)
        values = np.frombuffer(buffer).reshape(rows, len(self.used) - self.classes)
        if not self.classes:
            return values[:, :-1], values[:, -1].copy(), ()
        coded = pa.concat_arrays(targets).dictionary_encode()
        labels, codes = coded.dictionary.to_pylist(), coded.indices.to_numpy()
        return values, *two_classes(labels, codes, lambda row: self._place(row, self.used[-1]))

    def exact(self) -> Iterator[list[ExactColumn]]:
        for numbers, target in self._numbers():
            unused_target = [ExactColumn.of_array(np.zeros(len(target)))] if self.classes else []
            yield [exact_column(*column) for column in numbers] + unused_target

    def _numbers(self) -> Iterator[tuple[Numbers, pa.Array]]:
        """For each block, the columns that must be numbers, and the target's text."""
        done = 0
        for block in blocks(self.table, self.used):
            numbers, faults = [], []
            for position, cells in zip(self.used, block[:-1] if self.classes else block, strict=False):
                try:
                    numbers.append(read_numbers(cells, self.mark, self.grouped))
                except BadCell as fault:
                    faults.append((fault.row, position, fault))
            if faults:
                row, position, first = min(faults)
                raise InputError(f"{self._place(done + row, position)}: {first}.{self._advice(position)}")
            done += len(block[-1])
            yield numbers, block[-1]
        pa.default_memory_pool().release_unused()

    def _place(self, row: int, position: int) -> str:
        line = self.table.source.place(self.table.row(row)[0])
        return f"{line}, column {position + 1} ({self.table.names[position]!r})"

    def _advice(self, position: int) -> str:
        if any(is_numeral(row[position]) for row in self.table.first_rows if position < len(row)):
            return ""
        if position == self.used[-1]:
            labels = {row[position] for row in self.table.first_rows if position < len(row)}
            return " For two classes, give --model logistic." if len(labels) <= 2 else ""
        return " To leave the column out, list the others with --features."

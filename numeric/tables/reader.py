"""The one reader of a table's cells, whether the table was saved or pasted."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa

from derive.errors import InputError
from numeric.solves import ExactColumn
from numeric.tables.blocks import blocks
from numeric.tables.dataset import Coding
from numeric.tables.header import Table
from numeric.tables.marks import Notation, Thousands, notation_of
from numeric.tables.numerals import BadCell, MarkInDoubt, exact_column, is_numeral, read_numbers
from numeric.tables.sources import Pasted
from numeric.tables.totals import refuse_totals

Numbers = list[tuple[pa.Array, np.ndarray]]


@dataclass(frozen=True)
class Reader:
    """Reads the table once for its floats, and once more, block by block, when its exact decimals are needed."""

    table: Table
    used: list[int]  # the features' positions, then the target's
    coding: Coding | None  # of the target, if it is a class
    notation: Notation

    @classmethod
    def of(cls, table: Table, used: list[int], coding: Coding | None, decimal: str | None = None) -> Self:
        sample = (row[position] for row in table.first_rows for position in used if position < len(row))
        notation = Notation(decimal, grouped=True) if decimal else notation_of(sample, table.source.separator)
        return cls(table, used, coding, notation)

    @property
    def numeric(self) -> list[int]:
        return self.used[:-1] if self.coding else self.used

    def floats(self) -> tuple[np.ndarray, np.ndarray, tuple[str, ...]]:
        """The features, the target and its classes. Every row that is not empty is used, or refused with its place."""
        # One buffer that grows in place: joining a list of blocks would need the memory twice.
        buffer, targets, rows = bytearray(), [], 0
        suspects = [Thousands(self.notation) for _ in self.numeric]
        for numbers, block in self._numbers():
            buffer += np.array([floats for _, floats in numbers]).T.tobytes()
            for suspect, cells, (_, floats) in zip(suspects, block, numbers, strict=False):
                suspect.see(cells, floats, rows)
            targets += [block[-1]] if self.coding else []
            rows += len(block[-1])
        self._refuse([(position, suspect.fault()) for position, suspect in zip(self.numeric, suspects, strict=True)])
        values = np.frombuffer(buffer).reshape(rows, len(self.numeric))
        if not self.coding:
            refuse_totals(self.table, values)
            return values[:, :-1], values[:, -1].copy(), ()
        coded = pa.concat_arrays(targets).dictionary_encode()
        labels, codes = coded.dictionary.to_pylist(), coded.indices.to_numpy()
        return values, *self.coding(labels, codes, lambda row: self._place(row, self.used[-1]))

    def exact(self) -> Iterator[list[ExactColumn]]:
        for numbers, block in self._numbers():
            unused_target = [ExactColumn.of_array(np.zeros(len(block[-1])))] if self.coding else []
            yield [exact_column(*column) for column in numbers] + unused_target

    def _numbers(self) -> Iterator[tuple[Numbers, list[pa.Array]]]:
        """For each block, the columns that must be numbers, and the text of all."""
        done = 0
        for block in blocks(self.table, self.used):
            numbers, faults = [], list[tuple[int, BadCell | None]]()
            for position, cells in zip(self.numeric, block, strict=False):
                try:
                    numbers.append(read_numbers(cells, self.notation.mark, self.notation.grouped))
                except BadCell as fault:
                    faults.append((position, fault))
            self._refuse(faults, done)
            done += len(block[-1])
            yield numbers, block
        pa.default_memory_pool().release_unused()

    def _refuse(self, faults: list[tuple[int, BadCell | None]], offset: int = 0) -> None:
        if found := [(fault.row, position, fault) for position, fault in faults if fault]:
            row, position, first = min(found)
            raise InputError(f"{self._place(offset + row, position)}: {first}.{self._advice(position, first)}")

    def _place(self, row: int, position: int) -> str:
        line = self.table.source.place(self.table.row(row)[0])
        return f"{line}, column {position + 1} ({self.table.names[position]!r})"

    def _advice(self, position: int, fault: BadCell) -> str:
        pasted = isinstance(self.table.source, Pasted)
        if isinstance(fault, MarkInDoubt):
            return f" {fault.rewriting}." if pasted else " Name the decimal mark with --decimal '.' or --decimal ','."
        cells = {row[position] for row in self.table.first_rows if position < len(row)}
        if pasted or any(map(is_numeral, cells)):
            return ""
        if position == self.used[-1]:
            return " For two classes, give --model logistic." if len(cells) <= 2 else ""
        return " To leave the column out, list the others with --features."

"""A spreadsheet's rows of totals and means, which would wreck a fit."""

import re
from collections.abc import Iterator

import numpy as np

from derive.errors import InputError
from numeric.tables.header import Table

_LABEL = re.compile(r"(?i)\b((sub)?tot[a-z]l|sum|summe|somme|gesamt|mean|average|avg|median)s?\b")
_CLOSING_ROWS = 4  # a sum, a mean and their like stand together
_ROUGHLY, _CLOSELY = 1e-2, 1e-3


def refuse_totals(table: Table, values: np.ndarray) -> None:
    """`values` has the used columns, the target last. No one sign is enough, since a true point may show it too."""
    for row, summaries in _suspects(values, len(table.first_rows)):
        line, cells = table.row(row)
        label = next(filter(_LABEL.search, cells), None)
        unlabelled = np.isclose(values[row], summaries, _ROUGHLY, 0).any(axis=0).all() and _has_gap(table, row, cells)
        if label or unlabelled:
            named = f"the row {label!r}" if label else "this row"
            raise InputError(f"{table.source.place(line)}: {named} sums up the others. Delete it.")
    for row in _sums(values):
        raise InputError(
            f"{table.source.place(table.row(row)[0])}: in every column this row is the sum of the others. Delete it."
        )


def _addends(values: np.ndarray, row: int) -> np.ndarray:
    return values[:row] if row else values[1:]


def _matching_sums(y: np.ndarray, tolerance: float) -> np.ndarray:
    """Whether each entry is the sum of those above it, as the first subtotal is; or for the first, of those below."""
    sums = np.cumsum(y) - y
    sums[0] = y[1:].sum()
    return np.isclose(y, sums, tolerance, 0)


def _suspects(values: np.ndarray, head: int) -> Iterator[tuple[int, np.ndarray]]:
    """The rows whose target is a summary of two or more others, each with those summaries of every column."""
    y = values[:, -1]
    closing = range(max(0, len(y) - _CLOSING_ROWS), len(y))
    for row in sorted({*np.flatnonzero(_matching_sums(y, _ROUGHLY)[:head]).tolist(), *closing}):
        measures = (np.sum, np.mean, np.median) if row in closing else (np.sum,)
        others = _addends(values, row)
        if len(others) > 1 and np.isclose(y[row], [measure(others[:, -1]) for measure in measures], _ROUGHLY, 0).any():
            yield row, np.array([others.sum(axis=0), others.mean(axis=0)])


def _has_gap(table: Table, row: int, cells: list[str]) -> bool:
    """Whether the row leaves empty a column, such as the names, that its neighbours all fill."""

    def filled(cells: list[str]) -> set[int]:
        return {position for position, cell in enumerate(cells) if cell.strip()}

    return bool(set.intersection(*map(filled, table.first_rows[:row] or table.first_rows[1:])) - filled(cells))


def _sums(values: np.ndarray) -> Iterator[int]:
    """The rows that add up three or more others in every column, where that is more than one coincidence."""
    y = values[:, -1]
    doubling = np.r_[False, _matching_sums(y, _ROUGHLY)[:-1]]  # in 1, 2, 4, 8, … each is about the sum of the rest
    for row in np.flatnonzero(_matching_sums(y, _CLOSELY) & ~doubling & (y != 0))[:_CLOSING_ROWS].tolist():
        others = _addends(values, row)
        if (
            np.allclose(values[row], others.sum(axis=0), _CLOSELY, 0)
            and ((np.count_nonzero(others, axis=0) > 2) & (abs(values[row]) > abs(others).max(axis=0))).sum() > 1
            and not np.allclose(others, np.outer(others[:, -1], values[row] / y[row]), _CLOSELY, 0)
        ):
            yield row

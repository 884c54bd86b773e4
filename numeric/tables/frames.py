"""Data that is already in Python: arrays, and data frames or dictionaries of columns."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from derive.errors import InputError, ShapeError
from numeric.solves import Samples
from numeric.tables.dataset import Dataset, choose_columns, two_classes


def is_frame(data: object) -> bool:
    return isinstance(data, Mapping) or hasattr(data, "columns")


def from_frame(frame: Any, target: Any, features: Sequence[str] | None, classes: bool) -> Dataset:
    """The target is a column's name, or else its values."""
    keys = list(frame if isinstance(frame, Mapping) else frame.columns)
    names, columns = [str(key) for key in keys], [frame[key] for key in keys]
    if not isinstance(target, str):
        if hasattr(frame, "index") and hasattr(target, "iloc") and not frame.index.equals(target.index):
            raise InputError("the features and the target have different indexes, so their rows may not correspond")
        columns.append(target)
        target = str(getattr(target, "name", None) or "y")
        if target in names:
            raise InputError(f"{target!r} is the target, so it cannot also be a feature; pass the target by name")
        names.append(target)
    *used, last = choose_columns(names, target, features)
    values = [_numbers(columns[position], names[position]) for position in used]
    y, labels = _classes(columns[last], names[last]) if classes else (_numbers(columns[last], names[last]), ())
    for position, column in zip(used, values, strict=True):
        if column.shape != y.shape:
            raise ShapeError(f"column {names[position]!r} has {len(column)} rows, and the target has {len(y)}")
    return Dataset(Samples.of_columns(values, y), tuple(names[position] for position in used), names[last], labels)


def from_arrays(X: ArrayLike, y: ArrayLike, classes: bool) -> Dataset:
    target, labels = _classes(y, "y") if classes else (y, ())
    samples = Samples.of_arrays(X, target)
    count = samples.X.shape[1]
    return Dataset(samples, ("x",) if count == 1 else tuple(f"x{k + 1}" for k in range(count)), "y", labels)


def _vector(column: ArrayLike, name: str) -> np.ndarray:
    values = np.asarray(column)
    values = values[:, 0] if values.shape[1:] == (1,) else values
    if values.ndim != 1 or not len(values):
        raise ShapeError(
            f"column {name!r} must have one entry a row and at least one row, not the shape {values.shape}"
        )
    return values


def _numbers(column: ArrayLike, name: str) -> np.ndarray:
    values = _vector(column, name)
    if values.dtype.kind in "iu":
        return values
    if values.dtype.kind not in "fb":
        values = np.array([_number(value) for value in values])
    if not np.isfinite(values).all():
        row = int(np.isfinite(values).argmin())
        raise InputError(
            f"row {row} (from 0), column {name!r}: {str(_vector(column, name)[row])!r} is not a finite number"
        )
    return values.astype(float, copy=False)


def _number(value: Any) -> float:
    try:
        return np.nan if isinstance(value, np.datetime64 | np.timedelta64 | complex) else float(value)
    except (TypeError, ValueError, OverflowError):
        return np.nan


def _classes(column: ArrayLike, name: str) -> tuple[np.ndarray, tuple[str, ...]]:
    values = _vector(column, name)
    if values.dtype == object:
        values = np.array(["" if value is None else str(value) for value in values])
    labels, codes = np.unique(values, return_inverse=True)
    return two_classes([str(label) for label in labels], codes, lambda row: f"row {row} (from 0), column {name!r}")

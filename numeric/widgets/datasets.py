"""The data that a widget can show: its examples, and what the user has pasted or dragged."""

from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from itertools import count
from typing import Any

import numpy as np

from derive.errors import InputError, LimitError
from numeric.data import Dataset, dataset

OWN = "your data"
MOST_POINTS = 10_000
_LARGEST = 1e20  # the twelfth power of this, or of its reciprocal, still fits in a float

Data = dict[str, Dataset]  # sets of points, by the names that the editor shows
Examples = Mapping[str, Data | Callable[[int], Data]]  # a function makes the data from a seed


def own_data(X: Any, y: Any, classify: bool = False) -> Dataset | None:
    """The data that a user passed to a widget, if any."""
    if isinstance(X, Dataset) or (X is None and y is None):
        return X
    if X is None or y is None:
        raise InputError("pass both the inputs and the targets, as in (x, y)")
    return dataset(X, y, classify=classify)


def feature_count(data: Data) -> int:
    return max((len(points.features) for points in data.values()), default=0)


def require_size(data: Data) -> None:
    for name, points in data.items():
        if not len(points.y):
            raise InputError(f"no {name.lower()} would be left")
        if len(points.y) > MOST_POINTS:
            raise LimitError(f"a widget takes at most {MOST_POINTS:,} points, not {len(points.y):,}; pass a sample")
        sizes = abs(np.column_stack([points.X, points.y])).max(axis=0)
        if any(size and not 1 / _LARGEST <= size <= _LARGEST for size in sizes):
            raise LimitError(f"a widget takes columns of sizes {1 / _LARGEST:g} to {_LARGEST:g}; change the units")


def written(points: Dataset) -> str:
    def cell(value: float) -> str:
        text = repr(value).removesuffix(".0")
        return text + "0" * (text[-4:-3] == ".")  # else 1.125 among whole numbers could be read as a thousand

    def label(name: str) -> str:
        return '"' + name.replace('"', '""') + '"' if set(name) & set(',;"\t') else name

    targets = [label(points.classes[int(k)]) for k in points.y] if points.classes else map(cell, points.y.tolist())
    return "\n".join(", ".join([*map(cell, row), end]) for row, end in zip(points.X.tolist(), targets, strict=True))


def is_revision(new: Data, old: Data) -> bool:
    """Whether most of the points are the same, as after an edit and unlike after a paste."""
    firsts = (next(iter(data.values())) for data in (new, old))
    ours, theirs = ({*map(tuple, np.column_stack([points.X, points.y]))} for points in firsts)
    return 2 * len(ours & theirs) > max(len(ours), len(theirs))


@dataclass(frozen=True)
class Edit:
    data: Data
    texts: dict[str, str] = field(default_factory=dict)  # as the user typed them


class Datasets:
    """An example is never changed: the first edit makes a copy. Other points make another, so none replaces any."""

    def __init__(self, examples: Examples) -> None:
        self.examples, self.edits = examples, dict[str, Edit]()
        self.history: deque[tuple[str, dict[str, Edit]]] = deque(maxlen=200)

    @property
    def names(self) -> list[str]:
        return [*self.examples, *self.edits]

    def is_seeded(self, name: str) -> bool:
        return callable(self.examples.get(name))

    def data(self, name: str, seed: int) -> Data:
        found = self.edits[name].data if name in self.edits else self.examples[name]
        return found(seed) if callable(found) else found

    def typed(self, name: str) -> dict[str, str]:
        return self.edits[name].texts if name in self.edits else {}

    def remember(self, name: str) -> None:
        self.history.append((name, dict(self.edits)))

    def undo(self) -> str:
        name, self.edits = self.history.pop()
        return name

    def store(self, name: str, edit: Edit, apart: bool) -> str:
        """Keep an edit of the data of this name, and return the name that it gets."""
        if apart or name not in self.edits:
            stem = "pasted data" if apart else "edited data"
            name = next(new for k in count(1) if (new := f"{stem} {k}".removesuffix(" 1")) not in self.edits)
        self.edits[name] = edit
        return name

"""Panels in which something can be dragged: the data's points, or a pair of controls."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from numeric.data import Array, Dataset
from numeric.figures.plot import Panel
from numeric.widgets.controls import Control, on_step
from numeric.widgets.datasets import Data


@dataclass(frozen=True)
class Plane:
    axes: Panel

    def rounded(self, place: Array, before: Any = (None, None)) -> Array:
        """To the digits that a pixel can tell. A coordinate that has not changed keeps all of its own."""
        steps = (10.0 ** math.floor(math.log10(width / 250)) for width in self.axes.viewLim.size)
        return np.array(
            [new if new == old else on_step(new, step) for new, old, step in zip(place, before, steps, strict=True)]
        )

    def to_json(self, data: Data, controls: Mapping[str, Control]) -> dict[str, Any]:
        raise NotImplementedError

    def _json(self, name: str, places: Array, kinds: list[str]) -> dict[str, Any]:
        box, limits = self.axes.get_position().bounds, self.axes.viewLim.bounds
        pairs = list(zip(*places.T.tolist(), strict=True))  # thousands of lists would set off the garbage collector
        return {"name": name, "box": box, "limits": limits, "places": pairs, "kinds": kinds}


@dataclass(frozen=True)
class ControlPlane(Plane):
    name: str
    controls: tuple[str, str]

    def to_json(self, data: Data, controls: Mapping[str, Control]) -> dict[str, Any]:
        return self._json(self.name, np.array([[controls[name].value for name in self.controls]]), [])


def _places(points: Dataset) -> Array:
    return points.X if points.classes else np.column_stack([points.x, points.y])


def _placed(points: Dataset, places: Array, labels: Array) -> Dataset:
    return replace(points, X=places, y=labels) if points.classes else replace(points, X=places[:, :1], y=places[:, 1])


@dataclass(frozen=True)
class PointPlane(Plane):
    """The points of all sets are numbered through. Two features and a class, or one feature and the target."""

    centred: bool = False  # the picture shows each point less the mean of all

    def _shown(self, points: Dataset) -> Array:
        return _places(points) - self.centred * _places(points).mean(axis=0)

    def to_json(self, data: Data, controls: Mapping[str, Control]) -> dict[str, Any]:
        first = next(iter(data.values()))
        return self._json("point", np.vstack([*map(self._shown, data.values())]), [*first.classes] or [*data])

    def _stored(self, place: Array, others: Array) -> Array:
        """Where a point must be, to be shown at this place. It takes the mean along."""
        return place + (place + others.sum(axis=0)) / len(others) if self.centred else place

    def _found(self, data: Data, number: int) -> tuple[str, Dataset, int]:
        for name, points in data.items():
            if number < len(points.y):
                return name, points, number
            number -= len(points.y)
        raise IndexError(number)

    def moved(self, data: Data, number: int, place: Array) -> Data:
        name, points, row = self._found(data, number)
        places = _places(points).copy()
        stored = self.rounded(self._stored(place, np.delete(places, row, axis=0)))
        places[row] = np.where(place == self._shown(points)[row], places[row], stored)
        return data | {name: _placed(points, places, points.y)}

    def added(self, data: Data, kind: int, place: Array) -> Data:
        """`kind` is the number of the class, or else of the set."""
        name, points = list(data.items())[min(kind, len(data) - 1)]
        places = np.vstack([_places(points), self.rounded(self._stored(place, _places(points)))])
        return data | {name: _placed(points, places, np.append(points.y, kind))}

    def removed(self, data: Data, number: int) -> Data:
        name, points, row = self._found(data, number)
        return data | {name: replace(points, X=np.delete(points.X, row, axis=0), y=np.delete(points.y, row))}

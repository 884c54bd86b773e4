"""A box in which to edit data points, one a line."""

import math
import re
from dataclasses import replace

import ipywidgets
import numpy as np

from derive.errors import InputError
from numeric.data import Dataset, dataset
from numeric.widgets.typesetting import plain


def written(data: Dataset) -> str:
    def cells(values: np.ndarray) -> list[str]:
        return [repr(float(value)).removesuffix(".0") for value in values]

    targets = [data.classes[int(number)] for number in data.y] if data.classes else cells(data.y)
    return "\n".join(", ".join([*cells(row), target]) for row, target in zip(data.X, targets, strict=True))


def _cells(line: str, like: Dataset) -> list[str]:
    """Between tabs or semicolons, as a spreadsheet's rows are pasted, a comma is a decimal mark."""
    width, line = len(like.features) + 1, line.strip("\ufeff \t").rstrip(",;").replace("−", "-")
    if re.search(r"[;\t]", line):
        return [cell.strip().replace(",", ".") for cell in re.split(r"[;\t]", line)]
    return re.split(r"\s*,\s*|\s+", line, maxsplit=width - 1 if like.classes else 0)


def _number(cell: str, place: str) -> float:
    try:
        if math.isfinite(value := float(cell)):
            return value
    except ValueError:
        pass
    raise InputError(f"{place}: {cell[:40]!r} is not a finite number")


def read(text: str, like: Dataset, name: str) -> Dataset:
    """Points with the columns of `like`. Empty lines and a line of the columns' names are passed over."""
    columns = [*like.features, like.target]
    rows, targets = [], list[float | str]()
    for number, line in enumerate(text.splitlines(), 1):
        if re.findall(r"\w+", line.casefold()) == re.findall(r"\w+", " ".join(columns).casefold()):
            continue
        if not line.strip(" \t,;"):
            continue
        cells, place = _cells(line, like), f"line {number} of the {name.lower()}"
        if len(cells) != len(columns):
            raise InputError(f"{place}: a point needs {len(columns)} values ({', '.join(columns)}), not {len(cells)}")
        rows.append([_number(cell, place) for cell in cells[:-1]])
        targets.append(cells[-1] if like.classes else _number(cells[-1], place))
    if not rows:
        raise InputError(f"there are no {name.lower()}; type one a line")
    return replace(dataset(rows, targets, classify=bool(like.classes)), features=like.features, target=like.target)


class Editor(ipywidgets.Accordion):
    """A folded panel with a text box for each set of points."""

    def __init__(self, names: list[str], apply: ipywidgets.Button) -> None:
        self.boxes = {name: ipywidgets.Textarea(rows=7, layout={"width": "22em"}) for name in names}
        self.headings = {name: ipywidgets.HTML() for name in names}
        columns = [ipywidgets.VBox([self.headings[name], self.boxes[name]]) for name in names]
        super().__init__(
            [ipywidgets.VBox([ipywidgets.HBox(columns), ipywidgets.HBox([apply])])], titles=["Edit the data"]
        )

    def show(self, data: dict[str, Dataset]) -> None:
        for name, points in data.items():
            self.headings[name].value = plain(f"{name}, one a line: {', '.join([*points.features, points.target])}")
            self.boxes[name].value = written(points)

    def read(self, like: dict[str, Dataset]) -> dict[str, Dataset]:
        return {name: read(self.boxes[name].value, points, name) for name, points in like.items()}

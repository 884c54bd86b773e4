"""A point at which a statement fails, and how to show it."""

import contextlib
import math
import re
from dataclasses import dataclass
from typing import Any

import numpy as np
from flint import arb, fmpq

from derive import expressions as e
from derive.errors import InputError
from derive.expressions.names import default_label
from derive.printing import LATEX, TEXT, label_of, latex
from numeric.oracle.analysis.formulas import is_coefficient
from numeric.oracle.analysis.functions import shown_values
from numeric.oracle.search.sampler import Recipe
from numeric.oracle.values import matrices
from numeric.oracle.values.budget import PRECISIONS, Budget, precision
from numeric.oracle.values.comparison import Comparison, compare
from numeric.oracle.values.evaluator import Evaluator
from numeric.oracle.values.matrices import Array
from numeric.oracle.values.point import Point, in_order
from numeric.oracle.values.scalars import is_nonzero
from numeric.oracle.values.variates import Variate, outcomes
from numeric.oracle.worlds.showing import shown_parts, shown_symbols

_DIGITS = 6
_SHOWN_ENTRIES, _SHOWN_VALUES = 36, 8
_AT_TWO_POINTS = {"term": ("left − right", "left′ − right′"), "factor": ("left · right′", "left′ · right")}


def numeral(number: Any) -> str:
    """Exact if that is short, and otherwise to six digits."""
    if type(number) is fmpq and number.height_bits() < 40:
        if number.q == 1 or (number.q < 10 or (10**6 % number.q and number.height_bits() < 14)):
            return str(number)
        if 10**6 % number.q == 0:
            return f"{int(number.p) / int(number.q):.15g}"
    with precision(64):
        ball = +arb(number)
        if not is_nonzero(ball):
            return "0"
        return f"{float(ball):.{_DIGITS}g}" if 1e-300 < abs(ball) < 1e300 else ball.str(_DIGITS, radius=False)


def _rows(values: Array) -> list[list[str]]:
    return [[numeral(entry) for entry in row] for row in values]


def _as_text(values: Array) -> str:
    if values.size > _SHOWN_ENTRIES:
        return f"a {' × '.join(map(str, values.shape))} array that starts with {numeral(values.flat[0])}"
    rows = [", ".join(row).replace("-", "−") for row in _rows(values)]
    if values.shape[1] == 1:
        return rows[0] if len(rows) == 1 else f"({', '.join(rows)})"
    return f"[{rows[0]}]" if len(rows) == 1 else f"[{', '.join(f'[{row}]' for row in rows)}]"


def _as_latex(values: Array) -> str:
    if values.size > _SHOWN_ENTRIES or values.shape[1] > 10:
        return rf"\begin{{bmatrix}} {_as_latex(values[:1, :1])} & \cdots \end{{bmatrix}}"
    plain = r" \\ ".join(" & ".join(row) for row in _rows(values))
    body = re.sub(r"e\+?(-?)0*(\d+)", r" \\times 10^{\1\2}", plain)
    return body if values.size == 1 else rf"\begin{{bmatrix}} {body} \end{{bmatrix}}"


def _as_json(values: Array) -> Any:
    return np.array(_rows(values)).squeeze().tolist()


@dataclass(frozen=True, eq=False)
class Counterexample:
    statement: e.Statement
    point: Point
    comparison: Comparison
    recipe: Recipe

    @property
    def left(self) -> Array:
        return self.comparison.left

    @property
    def right(self) -> Array:
        return self.comparison.right

    def breaks(self, condition: e.Statement) -> bool:
        """Whether a condition surely fails here, though both sides have a value."""
        with contextlib.suppress(InputError), precision(PRECISIONS[0]):
            is_known = condition.symbols <= self.point.values.keys() and not self.point.variates
            return is_known and not compare(condition, Evaluator(self.point, Budget(10**6))).holds
        return False

    def settings(self) -> list[tuple[str, Array]]:
        """Each size, index and symbol, by its LaTeX, with its value. A random symbol is told by its law."""
        lengths = [(name.name, length) for name, length in self.point.sizes.named.items() if self._uses(name)]
        places = [(index.name, place + index.start) for index, place in self.comparison.places.items()]
        found = [(default_label(name), matrices.single(fmpq(value))) for name, value in lengths + places]
        by_law = any(
            isinstance(part, e.Expectation | e.Covariance | e.Gaussian | e.Probability)
            for part in self.statement.walk()
        )
        symbols = in_order(symbol for symbol in self.point.values if not is_coefficient(symbol))
        for symbol in shown_symbols(self.point.world, self.statement, symbols) if self.point.world else symbols:
            random = by_law and symbol in self.point.variates
            values = (self.point.variates if random else self.point.values)[symbol]
            for member in np.ndindex(*values.shape[:-2]):
                name = label_of(symbol)
                for slot, place in enumerate(member, 1):
                    name = name.replace(f"#{slot}", str(place + 1))
                found += self._law_of(name, values[member]) if random else [(name, values[member])]
        return found

    def function_values(self) -> list[tuple[e.Node, Array]]:
        """The values that the drawn functions have where the statement uses them."""
        at, found = Evaluator(self.point, Budget(10**6)), []
        at.places.update(self.comparison.places)
        if self.point.law:
            self.point.law.sources.budget = at.budget
        chances = shown_parts(self.point.world, self.statement) if self.point.world else []
        for piece in dict.fromkeys([*chances, *shown_values(self.statement)[:_SHOWN_VALUES]]):
            with contextlib.suppress(InputError), precision(PRECISIONS[0]):
                found.append((piece, at.value(piece)))
        return found

    def _uses(self, size: Any) -> bool:
        return size in e.size_symbols(self.statement, *self.point.values)

    def _law_of(self, name: str, values: Array) -> list[tuple[str, Array]]:
        at = Evaluator(self.point, Budget(10**7))
        self.point.law.sources.budget = at.budget
        entry = values.flat[0]
        with precision(PRECISIONS[0]):
            if values.size == 1 and type(entry) is Variate and all(s.outcomes for s in entry.basics().values()):
                table = sorted(outcomes(entry))
                return [
                    (f"P({name} = {numeral(value)})".replace("-", "−"), matrices.single(chance))
                    for value, chance in table
                ]
            column = values.reshape(-1, 1)
            spread = "Var" if values.size == 1 else "Cov"
            return [(f"E[{name}]", at.mean(values)), (f"{spread}({name})", at.covariance(column, column))]

    def sides(self) -> list[tuple[str, Array]]:
        """What was compared, in words, with its value; also the difference, if six digits do not show it."""
        aspect = self.comparison.aspect
        if isinstance(self.statement, e.UpTo):
            return list(zip(_AT_TWO_POINTS[self.statement.kind], (self.left, self.right), strict=True))
        if aspect == "order":
            return [("the power of the remainder", self.left), ("that which O(·) allows", self.right)]
        if aspect in ("set", "property"):
            return [("its value", self.left)]
        if aspect == "factorisation":
            return [("a joint probability", self.left), ("what independence makes it", self.right)]
        if aspect not in ("", "symmetry", "definiteness"):
            return [(f"its {aspect}", self.left), ("that of the claimed law", self.right)]
        found = [("left side", self.left), ("right side", self.right)]
        with precision(PRECISIONS[-1]):
            gap = self.left - self.right
        if self.left.size > _SHOWN_ENTRIES:
            row, col = next((place for place in np.ndindex(*gap.shape) if is_nonzero(gap[place])), (0, 0))
            where = f" at entry ({row + 1}, {col + 1})"
            found = [(name + where, matrices.single(side[row, col])) for name, side in found]
        elif _rows(self.left) == _rows(self.right) and any(map(is_nonzero, gap.flat)):
            found.append(("left − right", gap))
        return found

    def remark(self) -> str:
        remarks = {"symmetry": "their difference is not symmetric", "definiteness": "their difference is not definite"}
        return remarks.get(self.comparison.aspect, "")

    def to_text(self) -> str:
        settings = [f"{TEXT.label(name)} = {_as_text(value)}" for name, value in self.settings()]
        settings += [f"{piece} = {_as_text(value)}" for piece, value in self.function_values()]
        lines = [f"at {', '.join(settings)}"] * bool(settings)
        width = max(len(name) for name, _ in self.sides())
        lines += [f"{name:{width}} = {_as_text(value)}" for name, value in self.sides()]
        return "\n".join([*lines, *filter(None, [self.remark()])])

    __str__ = to_text

    def latex_lines(self) -> list[str]:
        """The point, if it has any values, and then the sides."""
        settings = [(LATEX.label(name), value) for name, value in self.settings()]
        settings += [(latex(piece), value) for piece, value in self.function_values()]
        sides = [
            (rf"\text{{{name}}}".replace("′", "$'$").replace("·", r"$\cdot$"), value) for name, value in self.sides()
        ]
        lines = (r",\; ".join(f"{name} = {_as_latex(value)}" for name, value in line) for line in (settings, sides))
        return [line.replace("−", "-") for line in lines if line]

    def to_latex(self) -> str:
        return r":\quad ".join(self.latex_lines())

    def to_json(self) -> dict[str, Any]:
        """Numbers are strings, so that fractions stay exact."""
        return {
            "values": {TEXT.label(name): _as_json(value) for name, value in self.settings()}
            | {str(piece): _as_json(value) for piece, value in self.function_values()},
            "left": _as_json(self.left),
            "right": _as_json(self.right),
        }

    def clutter(self) -> float:
        """Roughly how hard it is to check by hand."""
        shown = [entry for value in self.point.values.values() for entry in value.flat]
        shown += [*self.left.flat, *self.right.flat]
        hidden = 30 * any(name == "left − right" for name, _ in self.sides())
        return hidden + sum(len(numeral(entry)) for entry in shown) if len(shown) < 500 else math.inf

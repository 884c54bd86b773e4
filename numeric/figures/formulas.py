"""The lessons' results as NumPy functions. Each is derived and compiled once, on first use."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from derive.expressions import Expression, Named, context_of, unfold
from derive.lessons import lesson
from derive.printing import latex
from numeric.compiler import lambdify
from numeric.data import Array
from numeric.solves import Model, solve


@dataclass(frozen=True)
class Formula:
    """A named result of a lesson, called with the arguments that are listed. One of scalars also takes arrays."""

    lesson: str
    result: str
    arguments: str

    @cached_property
    def expression(self) -> Expression:
        found = lesson(self.lesson).results[self.result]
        assert isinstance(found, Expression)
        return found

    @cached_property
    def latex(self) -> str:
        """The meaning of a result such as L(θ), not its name."""
        return latex(self.expression.body if isinstance(self.expression, Named) else self.expression)

    @cached_property
    def latex_in_full(self) -> str:
        """With none of the names that the lesson defines."""
        return latex(unfold(self.expression, Named))

    @cached_property
    def _compiled(self) -> Callable[..., Any]:
        symbols = [context_of(self.expression).symbol(name) for name in self.arguments.split()]
        return lambdify(symbols, self.expression, broadcast=all(symbol.is_scalar for symbol in symbols))

    def __call__(self, *values: Any) -> Any:
        return self._compiled(*values)


COST = Formula("cost-expansion", "cost", "X y theta")
LEAST_SQUARES = Formula("normal-equations", "solution", "X y")
RIDGE = Formula("ridge", "solution", "X y alpha")
GRADIENT = Formula("gradient", "gradient", "A y w")
HESSIAN = Formula("gradient", "hessian", "A")
PREDICTION = Formula("basis-functions", "prediction", "A w")


@dataclass(frozen=True, eq=False)
class Fit:
    """The weights by a derived closed form, which is None where its inverse does not exist, and by the direct solve."""

    derived: Array | None
    direct: Array
    unique: bool

    @property
    def agrees(self) -> bool:
        return (
            self.derived is not None and abs(self.derived - self.direct).max() <= 1e-4 * abs(self.direct).max() + 1e-12
        )

    @property
    def weights(self) -> Array:
        """The derived weights, unless rounding has ruined them."""
        return self.derived if self.derived is not None and self.agrees else self.direct


def compare(derive: Callable[[], Array], X: Array, y: Array, model: Model) -> Fit:
    direct = solve(X, y, model)
    try:
        derived = derive() if direct.unique else None
    except np.linalg.LinAlgError:
        derived = None
    derived = derived if derived is not None and np.isfinite(derived).all() else None
    # A weight that moves the predictions by less than the rounding of the targets is 0, as a centred intercept is.
    lengths, size = np.linalg.norm(model.design(X), axis=0), np.linalg.norm(y)
    is_zero = abs(direct.coefficients) * lengths <= (0 if model.alpha else 1e-15 * size)
    if derived is not None:
        derived = np.where(is_zero & (abs(derived) * lengths < 1e-9 * size), 0.0, derived)
    return Fit(derived, np.where(is_zero, 0.0, direct.coefficients), direct.unique)


def closed_form(design: Array, y: Array, alpha: float = 0.0) -> Fit:
    """Least squares, or ridge with every weight penalised."""
    model = Model("ridge", alpha, intercept=False)
    return compare(lambda: RIDGE(design, y, alpha) if alpha else LEAST_SQUARES(design, y), design, y, model)

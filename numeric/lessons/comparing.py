"""A lesson's results as NumPy functions, and how far they may be from a reference."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from derive.derivations import Lesson
from derive.errors import InputError

EPSILON = float(np.finfo(float).eps)


@dataclass(frozen=True)
class Tolerance:
    """A limit on the relative error, and why it is that large."""

    limit: float
    basis: str


ROUNDING = Tolerance(1000 * EPSILON, "rounding: 1000 ε, for sums of up to a thousand terms")
DIFFERENCES = Tolerance(1000 * EPSILON ** (2 / 3), "central differences: 1000 ε^(2/3), at a step of ε^(1/3)")
ITERATION = Tolerance(math.sqrt(EPSILON), "an iterative minimiser: √ε, within which a cost is flat to rounding")


def solving(matrix: ArrayLike) -> Tolerance:
    """For a formula that inverts this matrix."""
    limit = ROUNDING.limit + 10 * EPSILON * float(np.linalg.cond(np.asarray(matrix)))
    return Tolerance(limit, "a solve: 1000 ε + 10 ε κ, where κ is the condition number of the matrix inverted")


def sampling(errors: ArrayLike, reference: ArrayLike) -> Tolerance:
    """For a simulated reference with these standard errors."""
    return Tolerance(float(5 * np.max(errors) / np.max(np.abs(reference))), "a simulation: five standard errors")


@dataclass(frozen=True)
class Check:
    """`error` is the largest difference of an entry, over the largest entry of the reference."""

    name: str
    against: str
    data: str
    error: float
    tolerance: float
    basis: str
    shows: str = ""  # what the two values below are, where they are worth printing
    derived: str = ""
    reference: str = ""

    @property
    def ok(self) -> bool:
        return self.error <= self.tolerance


def compare(
    name: str,
    derived: ArrayLike,
    against: str,
    reference: ArrayLike,
    data: str,
    tolerance: Tolerance = ROUNDING,
    *,
    scale: ArrayLike = 0.0,
    shows: str = "",
) -> Check:
    """Where the reference is zero or cancels, `scale` gives the size of the terms that made it."""
    ours, theirs = np.asarray(derived, dtype=float), np.asarray(reference, dtype=float)
    error = math.inf
    if ours.shape == theirs.shape and np.isfinite([ours, theirs]).all():
        error = float(np.abs(ours - theirs).max() / (max(np.abs(theirs).max(), np.abs(scale).max()) or 1))
    values = (shows, recognised(ours), recognised(theirs)) if shows else ()
    return Check(name, against, data, error, tolerance.limit, tolerance.basis, *values)


def recognised(values: np.ndarray) -> str:
    """Numbers as fractions where they are within rounding of simple ones, and otherwise to eight digits."""
    if values.ndim:
        return f"({', '.join(map(recognised, values))})"
    if np.isfinite(values):
        # Denominators this small leave gaps of 1e-9, so a match to 1e-13 is no accident.
        near = Fraction(float(values)).limit_denominator(20_000)
        if abs(near - float(values)) <= 1e-13 * max(1.0, abs(float(near))):
            return str(near).replace("-", "−")
    return f"{values:.8g}".replace("-", "−")


class Formulas:
    """`formulas.solution(X=X, y=y)` evaluates the result "solution", with the names that the lesson was written in."""

    def __init__(self, lesson: Lesson) -> None:
        self._lesson = lesson
        self._compiled: dict[tuple[str, ...], Callable[..., Any]] = {}

    def __getattr__(self, result: str) -> Callable[..., Any]:
        if result.startswith("_"):
            raise AttributeError(result)
        if result not in self._lesson.results:
            known = ", ".join(self._lesson.results) or "none"
            raise InputError(f"the lesson {self._lesson.name} has no result {result!r}; its results are: {known}")

        def evaluate(**values: Any) -> Any:
            from numeric.compiler import lambdify  # printing a lesson needs no compiler

            key = (result, *values)
            if key not in self._compiled:
                names = (name.removesuffix("_") for name in values)  # lambda_ for lambda
                arguments = [self._lesson.notation.get(name, name) for name in names]
                self._compiled[key] = lambdify(arguments, self._lesson.results[result])
            return self._compiled[key](*values.values())

        return evaluate

"""What is minimised, and what a solve returns."""

import math
from dataclasses import dataclass
from numbers import Integral
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from derive.errors import InputError, LimitError

MODELS = ("ols", "ridge", "lasso", "logistic")
MAX_DEGREE = 40
EPSILON = float(np.finfo(float).eps)


@dataclass(frozen=True)
class Model:
    """The summed squared error or log-loss, plus alpha times ‖w‖² (for the lasso, ‖w‖₁)."""

    name: str = "ols"
    alpha: float = 0.0
    intercept: bool = True
    penalise_intercept: bool = False
    degree: int = 1

    def __post_init__(self) -> None:
        if self.name not in MODELS:
            raise InputError(f"there is no model {self.name!r}; choose from {', '.join(MODELS)}")
        if not 0 <= self.alpha < math.inf:
            raise InputError(f"alpha must be a finite number, 0 or more, not {self.alpha}")
        if self.name == "ols" and self.alpha:
            raise InputError("ols has no penalty, so it takes no alpha; choose the model ridge or lasso")
        if self.penalise_intercept and not self.intercept:
            raise InputError("the intercept cannot be both left out and penalised")
        if not isinstance(self.degree, Integral) or self.degree < 1:
            raise InputError(f"the degree must be a whole number, 1 or more, not {self.degree}")
        if self.degree > MAX_DEGREE:
            raise LimitError(f"the degree may be at most {MAX_DEGREE}, not {self.degree}")

    @property
    def free_intercept(self) -> bool:
        """Whether there is an intercept that the penalty leaves alone."""
        return self.intercept and not (self.penalise_intercept and self.alpha > 0)

    def width(self, features: int) -> int:
        """The number of coefficients."""
        return self.intercept + features * self.degree

    def powers(self, X: ArrayLike) -> np.ndarray:
        """The columns x, x², …, feature by feature. For degree 1 that is X itself, not a copy."""
        values = np.asarray(X, dtype=float)
        values = values[:, None] if values.ndim == 1 else values
        if self.degree == 1:
            return values
        with np.errstate(over="ignore"):
            return (values[:, :, None] ** np.arange(1, self.degree + 1)).reshape(
                len(values), values.shape[1] * self.degree
            )

    def design(self, X: ArrayLike) -> np.ndarray:
        """The design matrix: a column of ones if there is an intercept, then the powers."""
        powers = self.powers(X)
        return np.column_stack([np.ones(len(powers)), powers]) if self.intercept else powers


@dataclass(frozen=True, eq=False)
class Predictor:
    """A fit's scores, in powers of x − centre. In powers of a timestamp itself, every digit would cancel."""

    model: Model
    centres: np.ndarray
    constant: float
    weights: np.ndarray

    def __call__(self, X: ArrayLike) -> np.ndarray:
        rows = np.asarray(X, dtype=float).reshape(np.shape(X)[0], len(self.centres))
        return self.constant + self.model.powers(rows - self.centres) @ self.weights

    @classmethod
    def of(cls, model: Model, centres: np.ndarray, weights: np.ndarray) -> Self:
        return cls(model, centres, weights[: model.intercept].sum(), weights[model.intercept :])


@dataclass(frozen=True, eq=False)
class Solution:
    """The coefficients, intercept first, each with an estimate from above of its absolute error."""

    coefficients: np.ndarray
    errors: np.ndarray
    scores: Predictor
    method: str
    rank: int
    dependent: tuple[int, ...] = ()  # the coefficients that differ between equally good fits

    @property
    def unique(self) -> bool:
        return not self.dependent


class NoFiniteFit(ArithmeticError):
    """The classes are separable, so the unpenalised log-loss has no minimum."""

    def __init__(self, complete: bool) -> None:
        super().__init__(complete)
        self.complete = complete

    def __str__(self) -> str:
        how = "completely separable" if self.complete else "partly separable (they mix only on a dividing plane)"
        return (
            f"no finite fit exists: the classes are {how}, so the log-loss keeps falling as the coefficients grow. "
            "Any penalty α > 0 gives a finite fit."
        )

"""Why a formula or scikit-learn differs from the direct solve. Each cause is given only on evidence."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from numeric.fitting.formulas import penalised_entries
from numeric.solves import Model, Samples, ScikitFit, Solution
from numeric.solves.model import EPSILON
from numeric.solves.samples import BLOCK_ROWS

_MARGIN = 1_000  # for the constants that bounds on rounding errors leave out
_OVERFLOW = "the powers or products of the columns leave the range of 64-bit floats."
SINGULAR = "the columns are dependent, so XᵀX has no inverse and the formula does not apply."
_UNKNOWN = "the cause is not known: rounding alone does not explain it."


@dataclass(frozen=True)
class Diagnosis:
    samples: Samples
    model: Model
    direct: Solution

    @cached_property
    def _lengths(self) -> np.ndarray:
        powers = self.model.powers(self.samples.X)
        return np.sqrt([len(powers)] * self.model.intercept + list(np.einsum("ij,ij->j", powers, powers)))

    @cached_property
    def natural_sizes(self) -> np.ndarray:
        """How large each coefficient would be if its column alone made predictions as large as the target."""
        return np.linalg.norm(self.samples.y) / self._lengths

    @cached_property
    def gradient_sizes(self) -> np.ndarray:
        """The size of the terms that must cancel in each entry of the gradient."""
        return 2 * self._lengths * np.linalg.norm(self.samples.y)

    @cached_property
    def _condition(self) -> float:
        """Of the design with columns of unit length, a quadratic penalty's rows included."""
        lengths, quadratic = self._lengths, self.model.alpha * (self.model.name != "lasso")
        if not np.isfinite(lengths).all():
            return math.inf
        factor = math.sqrt(quadratic) * np.diag(penalised_entries(self.model, len(lengths)))
        for start in range(0, len(self.samples.y), BLOCK_ROWS):
            block = self.model.design(self.samples.X[start : start + BLOCK_ROWS])
            factor = np.linalg.qr(np.vstack([factor, block]), mode="r")
        lengths = np.linalg.norm(factor, axis=0)
        return float(np.linalg.cond(factor[:, lengths > 0] / lengths[lengths > 0])) if lengths.any() else 1.0

    @property
    def _overflows(self) -> bool:
        tiny = (self._lengths < 1e-150)[self.model.intercept :] & self.model.powers(self.samples.X).any(axis=0)
        return bool(not np.isfinite(self.gradient_sizes).all() or tiny.any())

    @property
    def _conditioning(self) -> str:
        size = f"about {self._condition:.0e}" if self._condition < 1e15 else "above 1e+15"
        return f"the columns are nearly collinear (condition number {size}, once scaled)"

    def _error(self, values: np.ndarray) -> float:
        """Relative, over all the coefficients together, each weighted by its column's length."""
        reference = self.direct.coefficients
        size = max(np.linalg.norm(reference * self._lengths), np.linalg.norm(self.samples.y))
        return float(np.nan_to_num(np.linalg.norm((values - reference) * self._lengths) / size, nan=1.0))

    def _rounding(self, values: np.ndarray, consequence: str) -> str:
        if self._overflows:
            return _OVERFLOW
        if self._error(values) < 1e-13 and self._condition < 100:
            return "a coefficient is tiny beside the others, so ordinary rounding takes more of its digits."
        if self._condition > 10 and min(self._error(values), 1) < _MARGIN * EPSILON * self._condition**2:
            return f"{self._conditioning}, {consequence}."
        return ""

    def of_formula(self, values: np.ndarray) -> str:
        return (
            self._rounding(values, "and forming XᵀX in floats loses twice as many digits as that number has")
            or _UNKNOWN
        )

    def of_condition(self, violations: np.ndarray) -> str:
        if self._overflows:
            return _OVERFLOW
        moved = self._lengths @ (self.direct.errors + EPSILON * abs(self.direct.coefficients))
        if (abs(violations) <= _MARGIN * moved * self._lengths).all():
            return f"{self._conditioning}, so large terms cancel in Xθ and its rounding shows in the gradient."
        return _UNKNOWN

    def of_scikit(self, found: ScikitFit, naive: bool) -> str:
        if naive and (differences := self._other_objective()):
            return f"it minimises another objective. It {'; it '.join(differences)}."
        if self._overflows:
            return _OVERFLOW
        rank, expected = getattr(found.estimator, "rank_", None), self.direct.rank - self.model.intercept
        if rank is not None and rank < expected:
            why = "small singular values" if naive else f"{self._conditioning}, and singular values"
            return f"{why} fall under its cut-off, so it silently fits with rank {rank} instead of {expected}."
        if not self.direct.unique:
            return "the minimiser is not unique, and it did not arrive at the shortest one."
        if "ConvergenceWarning" in found.warnings:
            return "it stopped before it converged" + (f", as {self._conditioning}." if self._condition > 100 else ".")
        if rounding := self._rounding(found.coefficients, "which magnifies its rounding errors"):
            return rounding
        if hasattr(found.estimator, "max_iter") and self.model.name != "ridge":
            return f"it iterates, and stops once it meets its tolerance of {found.estimator.tol:g}."
        if self._lengths.max() > _MARGIN * self._lengths.min():
            return "the columns' scales differ so much that the rounding errors of the large ones swamp the small."
        return _UNKNOWN

    def _other_objective(self) -> list[str]:
        model, differences = self.model, []
        if model.name == "lasso" and model.alpha:
            same = model.alpha * 2 * len(self.samples.y)
            differences.append(f"divides the squared error by 2N, so its alpha={model.alpha:g} is α = {same:g} here")
        if model.name == "logistic" and model.alpha != 0.5:
            differences.append("penalises by default: C = 1/(2α), so its C=1 is α = 0.5")
        if model.intercept and not model.free_intercept:
            differences.append("leaves the intercept out of the penalty")
        return differences

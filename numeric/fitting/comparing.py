"""Fit a model three ways, and count the digits on which they agree."""

import os
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from derive.errors import InputError
from numeric.fitting.causes import SINGULAR, Diagnosis
from numeric.fitting.formulas import Formulas, formulas, penalised_entries
from numeric.fitting.result import Attempt, Fit
from numeric.solves import Model, Samples, Solution, scikit_learn, solve_samples
from numeric.tables import Dataset, FileFormat, from_arrays, from_frame, is_frame, read_file

FLOAT_DIGITS = 15
AGREEMENT = 10  # with fewer digits in common, a cause is given


def fit(
    data: Any,
    target: Any,
    features: Sequence[str] | None = None,
    *,
    model: str = "ols",
    alpha: float | None = None,
    degree: int = 1,
    intercept: bool = True,
    penalise_intercept: bool = False,
    decimal: str | None = None,
    encoding: str = "utf-8",
    sheet: str | None = None,
) -> Fit:
    """Fit `fit(X, y)`, `fit(frame, "column")` or `fit("file.csv", "column")`.

    The objective is the summed squared error or log-loss, plus alpha times ‖w‖² (for the lasso, ‖w‖₁). Alpha is 1 by
    default for ridge and the lasso, and 0 otherwise. Raises NoFiniteFit for separable classes without a penalty.
    """
    alpha = float(model in ("ridge", "lasso")) if alpha is None else alpha
    chosen = Model(model, alpha, intercept, penalise_intercept, degree)
    features = [features] if isinstance(features, str) else features
    dataset = _dataset(data, target, features, model == "logistic", FileFormat(decimal, encoding, sheet))
    direct = solve_samples(dataset.samples, chosen)
    derived = formulas(chosen)
    # Overflow and lost rank in the other two ways are findings of the comparison, which names them itself.
    with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
        comparison = _Comparison(dataset.samples, chosen, direct, Diagnosis(dataset.samples, chosen, direct))
        attempts = comparison.derived(derived), comparison.scikit(naive=False), comparison.scikit(naive=True)
        return Fit(chosen, dataset, derived, direct, comparison.sure_digits(), *attempts)


def _dataset(data: Any, target: Any, features: Sequence[str] | None, classes: bool, form: FileFormat) -> Dataset:
    if isinstance(data, str | os.PathLike):
        if not isinstance(target, str):
            raise InputError("with a file, the target must be the name of one of its columns")
        return read_file(Path(data), target, features, classes, form)
    if is_frame(data):
        return from_frame(data, target, features, classes)
    if features is not None or isinstance(target, str):
        raise InputError("an array's columns have no names: pass X with only the features, and y as an array")
    return from_arrays(data, target, classes)


def _digits(errors: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    digits = np.where(errors == 0, FLOAT_DIGITS, np.nan_to_num(-np.log10(errors / sizes)))
    return digits.clip(0, FLOAT_DIGITS).astype(int)


@dataclass(frozen=True)
class _Comparison:
    samples: Samples
    model: Model
    direct: Solution
    diagnosis: Diagnosis

    def sure_digits(self) -> np.ndarray:
        return _digits(self.direct.errors, abs(self.direct.coefficients))

    def _agreement(self, values: np.ndarray) -> np.ndarray:
        """A coefficient of zero has no digits of its own, so it is measured by its effect on the predictions."""
        reference, errors = self.direct.coefficients, self.direct.errors
        sizes = np.where(abs(reference) > errors, abs(reference), self.diagnosis.natural_sizes)
        return _digits(np.maximum(abs(values - reference), errors), sizes)

    def _failure(self, cause: str) -> Attempt:
        return Attempt(None, np.zeros(len(self.direct.coefficients), dtype=int), cause)

    def derived(self, derived: Formulas) -> Attempt:
        point = self.direct.coefficients
        if derived.solution is not None and not self.direct.unique:
            return self._failure(SINGULAR)
        try:
            values = derived.evaluate(self.model.design(self.samples.X), self.samples.y, point)
        except np.linalg.LinAlgError:
            values = np.full(len(point), np.nan)
        if not np.isfinite(values).all():
            return self._failure(self.diagnosis.of_formula(values))
        if derived.solution is not None:
            digits = self._agreement(values)
            return Attempt(values, digits, self.diagnosis.of_formula(values) if digits.min() < AGREEMENT else "")
        if self.model.name == "lasso":  # the distance from −gradient to α times the subgradients of the norm
            limits = self.model.alpha * penalised_entries(self.model, len(point))
            values = values - np.where(point == 0, values.clip(-limits, limits), -limits * np.sign(point))
        digits = _digits(abs(values), self.diagnosis.gradient_sizes)
        return Attempt(values, digits, self.diagnosis.of_condition(values) if digits.min() < AGREEMENT else "")

    def scikit(self, naive: bool) -> Attempt:
        try:
            found = scikit_learn(self.samples.X, self.samples.y, self.model, naive=naive, scale=self.direct.unique)
        except ValueError as error:
            return self._failure(f"scikit-learn refuses the data: {str(error).splitlines()[0]}")
        digits = self._agreement(found.coefficients)
        cause = self.diagnosis.of_scikit(found, naive) if digits.min() < AGREEMENT else ""
        return Attempt(found.coefficients if np.isfinite(found.coefficients).all() else None, digits, cause, found.call)

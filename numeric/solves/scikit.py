"""The scikit-learn call that minimises the same objective as a model, and the call that people type instead."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from numeric.solves.model import Model


@dataclass(frozen=True, eq=False)
class ScikitFit:
    coefficients: np.ndarray  # intercept first, in the original units; one row a class if there are more than two
    call: str
    estimator: Any
    warnings: tuple[str, ...]


def scikit_learn(X: ArrayLike, y: ArrayLike, model: Model, *, naive: bool = False, scale: bool = True) -> ScikitFit:
    """Fit scikit-learn's estimator for the model: like for like or, if naive, with its defaults.

    OLS is fitted on columns scaled to a range of 1, lest a small column be taken for a dependent one. Scaling changes
    which solution is shortest, so turn it off for dependent columns.
    """
    from sklearn import linear_model

    ones = model.intercept and not model.free_intercept and not naive
    features = model.design(X) if ones else model.powers(X)
    name, settings = _defaults(model) if naive else _like_for_like(model, *features.shape)
    if ones or not model.intercept:
        settings["fit_intercept"] = False
    estimator = getattr(linear_model, name)(**settings)
    data, scales = "np.c_[np.ones(len(X)), X]" if ones else "X", np.ones(1)
    if name == "LinearRegression" and scale and not naive:
        scales = np.ptp(features, axis=0)
        scales = np.where(scales > 0, scales, 1.0)
        features, data = features / scales, "X / np.ptp(X, axis=0)"
        estimator.set_params(copy_X=False)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        estimator.fit(features, y)
    coefficients = np.atleast_2d(estimator.coef_ / scales)
    if estimator.fit_intercept:
        coefficients = np.column_stack([np.atleast_1d(estimator.intercept_), coefficients])
    arguments = ", ".join(f"{key}={'np.inf' if value == np.inf else repr(value)}" for key, value in settings.items())
    return ScikitFit(
        coefficients[0] if len(coefficients) == 1 else coefficients,
        f"{name}({arguments}).fit({data}, y)",
        estimator,
        tuple(dict.fromkeys(warning.category.__name__ for warning in caught)),
    )


def _like_for_like(model: Model, rows: int, columns: int) -> tuple[str, dict[str, Any]]:
    alpha = float(model.alpha)
    if model.name == "logistic":
        return "LogisticRegression", {
            "C": 1 / (2 * alpha) if alpha else np.inf,
            "solver": "newton-cholesky",
            "tol": 1e-12,
        }
    if not alpha:
        return "LinearRegression", {"tol": 1e-12}
    if model.name == "ridge":
        return "Ridge", {"alpha": alpha}
    # With the Gram matrix a sweep costs nothing a row, so the many sweeps to a tight tolerance stay affordable.
    tall = {"precompute": True} if rows > max(columns, 200) else {}
    return "Lasso", {"alpha": alpha / (2 * rows), "tol": 1e-14, "max_iter": 100_000, **tall}


def _defaults(model: Model) -> tuple[str, dict[str, Any]]:
    if model.name in ("ridge", "lasso"):
        return model.name.title(), {"alpha": float(model.alpha)}
    return "LogisticRegression" if model.name == "logistic" else "LinearRegression", {}

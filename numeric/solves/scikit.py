"""The scikit-learn call that minimises the same objective as a model, and the call that people type instead."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from numeric.solves.model import Model

_UNEVEN = 1_000  # scales that differ by more cost LinearRegression its digits, and then its rank


@dataclass(frozen=True, eq=False)
class ScikitFit:
    coefficients: np.ndarray  # intercept first, in the original units; one row a class if there are more than two
    call: str  # Python that gives these coefficients from the features X and the target y
    estimator: Any
    warnings: tuple[str, ...]


def scikit_learn(X: ArrayLike, y: ArrayLike, model: Model, *, naive: bool = False, scale: bool = True) -> ScikitFit:
    """Fit scikit-learn's estimator for the model: like for like or, if naive, with its defaults.

    OLS on columns of very different sizes is fitted on scaled ones, lest a small column be taken for a dependent one.
    Scaling changes which solution is shortest, so turn it off for dependent columns.
    """
    from sklearn import linear_model

    ones = model.intercept and not model.free_intercept and not naive
    features = model.design(X) if ones else model.powers(X)
    name, settings = _defaults(model) if naive else _like_for_like(model, *features.shape)
    if ones or not model.intercept:
        settings["fit_intercept"] = False
    estimator = getattr(linear_model, name)(**settings)
    scales = None
    if name == "LinearRegression" and scale and not naive and features.size:
        sizes = np.ptp(features, axis=0) if model.intercept else abs(features).max(axis=0)
        if 0 < _UNEVEN * sizes.min() < sizes.max():
            features, scales = features / sizes, sizes
            estimator.set_params(copy_X=False)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        estimator.fit(features, y)
    if scales is not None:
        estimator.coef_ /= scales
    coefficients = np.atleast_2d(estimator.coef_)
    if estimator.fit_intercept:
        coefficients = np.column_stack([np.atleast_1d(estimator.intercept_), coefficients])
    arguments = ", ".join(f"{key}={'np.inf' if value == np.inf else repr(value)}" for key, value in settings.items())
    return ScikitFit(
        coefficients[0] if len(coefficients) == 1 else coefficients,
        _call(f"{name}({arguments})", model, ones, scaled=scales is not None),
        estimator,
        tuple(dict.fromkeys(warning.category.__name__ for warning in caught)),
    )


def _call(estimator: str, model: Model, ones: bool, scaled: bool) -> str:
    lines, data = [], "X"
    if model.degree > 1:
        lines, data = [f"P = (X[:, :, None] ** np.arange(1.0, {model.degree + 1})).reshape(len(X), -1)"], "P"
    if scaled:
        lines.append(f"s = np.ptp({data}, axis=0)" if model.intercept else f"s = abs({data}).max(axis=0)")
        return "\n".join([*lines, f"model = {estimator}.fit({data} / s, y)", "model.coef_ /= s"])
    return "\n".join([*lines, f"{estimator}.fit({f'np.c_[np.ones(len(X)), {data}]' if ones else data}, y)"])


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

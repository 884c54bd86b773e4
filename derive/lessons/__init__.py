"""The lessons. Each is one module, which derives its lesson when it is first asked for."""

from __future__ import annotations

import difflib
import importlib
import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from derive.errors import InputError

if TYPE_CHECKING:
    from derive.derivations import Lesson

# In the order of a course: a lesson uses only what stands above it.
PARTS = {
    "Least squares": {
        "cost-expansion": "Loss and cost; how the cost changes when the weights move",
        "normal-equations": "The weights of least cost, found without calculus",
        "straight-line": "The slope and the intercept from four sums",
        "centring": "The line through the means; removing the intercept",
        "linearity": "Linear in the input, or linear in the weights",
        "basis-functions": "Polynomials, bumps and other features; overfitting",
        "gradient": "The gradient and Hessian of the mean squared residual",
        "gradient-descent": "The update, its fixed point, and when it diverges",
    },
    "Regularisation": {
        "ridge": "A squared penalty, with the intercept penalised or free",
        "tikhonov-bound": "How much of the fit a penalty can cost",
        "lasso": "Optimality conditions, soft thresholding and zeros",
        "rank": "When the normal equations have one solution, or many",
    },
    "Classification": {
        "sigmoid": "Limits, symmetry, slope and the decision line",
        "log-odds": "From a probability to the odds, and to a linear score",
        "logistic-regression": "Two losses, Newton's method and separable classes",
        "softmax": "Many classes: the Jacobian and the cross-entropy",
    },
    "Noise and prediction": {
        "bias-variance": "The expected squared error as bias² plus variance",
        "ridge-bias-variance": "The bias and covariance of ridge; the test error",
        "likelihood": "Each law of the noise has its own loss",
        "gauss-markov": "No linear unbiased estimator beats least squares",
        "bayesian-regression": "The posterior, the predictive law and the evidence",
    },
    "More on ridge": {
        "ridge-svd": "Shrinkage by direction; the pseudo-inverse",
        "leave-one-out": "Every held-out residual from a single fit",
        "kernel-ridge": "Dual weights; predictions from inner products",
    },
}
NAMES = tuple(name for part in PARTS.values() for name in part)
CORE = ("cost-expansion", "normal-equations", "gradient", "ridge", "log-odds", "bias-variance")

Source: TypeAlias = "Lesson | str | os.PathLike[str]"


def known_names(sources: Iterable[Source] = ()) -> list[Source]:
    """Each lesson once, with names spelt as they are listed; all the names if no lesson is given."""
    return list(dict.fromkeys(list(map(_known, sources)) or NAMES))


def _known(source: Source) -> Source:
    if not isinstance(source, str | os.PathLike):
        return source
    name = os.fspath(source)
    if name.lower().endswith(".py"):
        return Path(name)
    spelt = "-".join(name.lower().replace("_", " ").split())
    if spelt in NAMES:
        return spelt
    near = [*difflib.get_close_matches(spelt, NAMES), *(known for known in NAMES if spelt and spelt in known)]
    near = [f"{name}.py"] if os.path.isfile(f"{name}.py") else near
    choices = f"choose from: {', '.join(NAMES)}; or name a .py file that assigns LESSON"
    raise InputError(
        f"there is no lesson {name!r}; " + (f"did you mean {' or '.join(dict.fromkeys(near))}?" if near else choices)
    )


def lesson(source: Source) -> Lesson:
    """The lesson of that name, or the one that a Python file assigns to LESSON, with every step proved."""
    found = _known(source)
    if isinstance(found, str):
        return importlib.import_module(f"derive.lessons.{found.replace('-', '_')}").LESSON
    from derive.derivations import Lesson
    from derive.derivations.loading import load

    if not isinstance(found, Lesson | Path):
        raise InputError(f"a lesson, its name or its file is needed, not a {type(found).__name__}")
    return load(found) if isinstance(found, Path) else found


def lessons(sources: Iterable[Source] = ()) -> list[Lesson]:
    """These lessons; all of the syllabus if none is given."""
    return [lesson(source) for source in known_names(sources)]

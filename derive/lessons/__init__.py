"""The lessons. Each is one module, which derives its lesson when it is first asked for."""

from __future__ import annotations

import difflib
import importlib
from collections.abc import Iterable
from typing import TYPE_CHECKING

from derive.errors import InputError

if TYPE_CHECKING:
    from derive.derivations import Lesson

SUMMARIES = {
    "cost-expansion": "Loss and cost; how the cost changes when the weights move",
    "normal-equations": "The weights of least cost, found without calculus",
    "ridge": "A squared penalty, with the intercept penalised or free",
    "gradient": "The gradient and Hessian of the mean squared residual",
    "log-odds": "From a probability to the odds, and to a linear score",
    "bias-variance": "The expected squared error as bias² plus variance",
    "straight-line": "The slope and the intercept from four sums",
    "centring": "The line through the means; removing the intercept",
    "linearity": "Linear in the input, or linear in the weights",
    "basis-functions": "Polynomials, bumps and other features; overfitting",
    "gradient-descent": "The update, its fixed point, and when it diverges",
    "tikhonov-bound": "How much of the fit a penalty can cost",
    "lasso": "Optimality conditions, soft thresholding and zeros",
    "rank": "When the normal equations have one solution, or many",
    "sigmoid": "Limits, symmetry, slope and the decision line",
    "logistic-regression": "Two losses, Newton's method and separable classes",
    "softmax": "Many classes: the Jacobian and the cross-entropy",
    "ridge-bias-variance": "The bias and covariance of ridge; the test error",
}
NAMES = tuple(SUMMARIES)
CORE = NAMES[:6]


def known_names(names: Iterable[str] = ()) -> list[str]:
    """The names as they are listed, each once; all of them if none is given."""
    found = []
    for name in names:
        spelt = "-".join(str(name).lower().replace("_", " ").split())
        if spelt not in SUMMARIES:
            near = [*difflib.get_close_matches(spelt, NAMES), *(known for known in NAMES if spelt and spelt in known)]
            hint = f"did you mean {' or '.join(dict.fromkeys(near))}?" if near else f"choose from: {', '.join(NAMES)}"
            raise InputError(f"there is no lesson {name!r}; {hint}")
        found.append(spelt)
    return list(dict.fromkeys(found or NAMES))


def lesson(name: str) -> Lesson:
    """The lesson of that name, with every step proved."""
    return importlib.import_module(f"{__name__}.{known_names([name])[0].replace('-', '_')}").LESSON


def lessons(names: Iterable[str] = ()) -> list[Lesson]:
    """The lessons of these names; all of them if none is given."""
    return [lesson(name) for name in known_names(names)]

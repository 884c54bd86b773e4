"""Direct solves, which serve as references, and the scikit-learn calls that minimise the same objectives."""

from numeric.solves.direct import least_squares, solve, solve_samples
from numeric.solves.model import Model, NoFiniteFit, Solution
from numeric.solves.samples import ExactColumn, Samples
from numeric.solves.scikit import ScikitFit, scikit_learn

__all__ = [
    "ExactColumn",
    "Model",
    "NoFiniteFit",
    "Samples",
    "ScikitFit",
    "Solution",
    "least_squares",
    "scikit_learn",
    "solve",
    "solve_samples",
]

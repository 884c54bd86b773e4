"""Widgets for notebooks. Each takes your own data, and the starting value of any control by its name."""

from numeric.widgets.bayesian import BayesianRegression
from numeric.widgets.classification import LogisticRegression, Sigmoid
from numeric.widgets.least_squares import BasisFunctions, GradientDescent, LineAndCost, Overfitting
from numeric.widgets.own_formula import OwnFormula
from numeric.widgets.regularisation import BiasAndVariance, Rank, RidgeAndLasso, RidgeShrinkage
from numeric.widgets.sliders import explore

__all__ = [
    "BasisFunctions",
    "BayesianRegression",
    "BiasAndVariance",
    "GradientDescent",
    "LineAndCost",
    "LogisticRegression",
    "Overfitting",
    "OwnFormula",
    "Rank",
    "RidgeAndLasso",
    "RidgeShrinkage",
    "Sigmoid",
    "explore",
]

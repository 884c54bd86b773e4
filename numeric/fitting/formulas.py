"""A model's objective, and what the symbolic engine derives from it."""

from dataclasses import dataclass

import numpy as np

import derive
from derive.expressions import Expression
from numeric.compiler import lambdify
from numeric.solves import Model

X, y, theta = derive.matrix("X", "N", "p"), derive.vector("y", "N"), derive.vector("theta", "p")
D, alpha = derive.matrix("D", "p", "p"), derive.scalar("alpha", positive=True)


@dataclass(frozen=True)
class Formulas:
    """Either the minimiser in closed form, or the gradient of the objective's smooth part."""

    model: Model
    objective: Expression
    solution: Expression | None = None
    gradient: Expression | None = None

    def evaluate(self, design: np.ndarray, target: np.ndarray, point: np.ndarray) -> np.ndarray:
        """The closed form, or else the gradient at the point."""
        formula = self.gradient if self.solution is None else self.solution
        assert formula is not None
        penalised = np.diag(penalised_entries(self.model, len(point)))
        return lambdify([X, y, theta, alpha, D], formula)(design, target, point, self.model.alpha, penalised)


def penalised_entries(model: Model, width: int) -> np.ndarray:
    """The diagonal of D."""
    return 1.0 * (np.arange(width) >= model.free_intercept)


def formulas(model: Model) -> Formulas:
    scores = X @ theta
    if model.name == "logistic":
        loss = derive.ones("N") @ derive.log(derive.ones("N") + derive.exp(scores)) - y @ scores
    else:
        loss = derive.norm(y - scores) ** 2
    weights = D @ theta if model.free_intercept else theta
    if model.name == "lasso" and model.alpha:
        return Formulas(model, loss + alpha * derive.norm(weights, 1), gradient=derive.gradient(loss, theta))
    objective = loss + alpha * derive.norm(weights) ** 2 if model.alpha else loss
    if model.name == "logistic":
        return Formulas(model, objective, gradient=derive.gradient(objective, theta))
    return Formulas(model, objective, solution=derive.minimise(objective, theta).solution)

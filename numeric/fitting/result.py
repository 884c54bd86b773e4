"""The outcome of a fit."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit

from numeric.fitting import report
from numeric.fitting.formulas import Formulas
from numeric.solves import Model, Solution
from numeric.tables import Dataset

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, eq=False)
class Attempt:
    """Another way to the coefficients, held against the direct solve."""

    values: np.ndarray | None  # coefficients, or the violations of an optimality condition; None if there are none
    digits: np.ndarray  # of agreement, for each coefficient
    cause: str = ""  # why they do not agree
    call: str = ""

    @property
    def agreement(self) -> int:
        """The digits to which every coefficient agrees."""
        return int(self.digits.min())


@dataclass(frozen=True, eq=False, repr=False)
class Fit:
    """Prints as a report, and typesets itself in a notebook."""

    model: Model
    data: Dataset
    formulas: Formulas
    direct: Solution
    digits: np.ndarray  # how many significant digits of each coefficient are sure
    derived: Attempt
    scikit_learn: Attempt
    defaults: Attempt  # scikit-learn as it is usually called

    @property
    def coefficients(self) -> np.ndarray:
        """From the direct solve, intercept first."""
        return self.direct.coefficients

    @property
    def unique(self) -> bool:
        return self.direct.unique

    @property
    def names(self) -> list[str]:
        """What each coefficient multiplies."""
        suffixes = ["", *(f"^{power}" for power in range(2, self.model.degree + 1))]
        return ["intercept"] * self.model.intercept + [name + end for name in self.data.features for end in suffixes]

    @property
    def dependent(self) -> list[str]:
        """The columns whose coefficients the data does not determine."""
        names = self.names
        return [names[column] for column in self.direct.dependent]

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Fitted values for rows of the features; for logistic regression, the probabilities of the second class."""
        scores = self.direct.scores(X)
        return expit(scores) if self.model.name == "logistic" else scores

    def plot(self) -> "Figure":
        """The fit and its residuals."""
        from numeric.fitting.plot import draw

        return draw(self)

    def to_json(self) -> dict[str, Any]:
        return report.as_json(self)

    def to_text(self, width: int = 100) -> str:
        return report.as_text(self, width)

    def __repr__(self) -> str:
        return self.to_text()

    def _repr_markdown_(self) -> str:
        return report.as_markdown(self)

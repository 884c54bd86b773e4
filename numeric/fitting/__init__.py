"""A model fitted three ways on users' data: by the derived formula, by a direct solve and by scikit-learn."""

from numeric.fitting.comparing import fit
from numeric.fitting.result import Attempt, Fit

__all__ = ["Attempt", "Fit", "fit"]

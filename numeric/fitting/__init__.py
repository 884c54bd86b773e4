"""A model fitted three ways on users' data: by the derived formula, by a direct solve and by scikit-learn."""

from .comparing import fit
from .result import Attempt, Fit

__all__ = ["Attempt", "Fit", "fit"]

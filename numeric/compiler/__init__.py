"""Turn expressions into NumPy functions."""

from numeric.compiler.plain import lambdify

__all__ = ["lambdify"]

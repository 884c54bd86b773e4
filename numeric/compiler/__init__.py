"""Turn expressions into NumPy functions.

The phases run in this order, each in its own module: lowering, stability, structure, ordering, blocking. The first
three need no sizes. Their outcome is a plan (`plans`), which `printer` spells as code.
"""

from numeric.compiler.functions import lambdify
from numeric.compiler.source import numpy_source

__all__ = ["lambdify", "numpy_source"]

"""Turn expressions into NumPy functions.

The phases run in this order, each in its own module: lowering, stability, structure, ordering, blocking. The first
three need no sizes. Their outcome is a plan (`plans`), which `printer` spells as code.
"""

import lazy_loader

# Writing source needs no SciPy, and the guard in `threads` needs no SymPy.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

"""Numbers for the formulas: checks, compiled functions, direct solves and widgets."""

import lazy_loader

# The public names stand in __init__.pyi, and load on first use to keep start-up short.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

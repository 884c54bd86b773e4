"""Symbolic mathematics in lecture notation: expressions, proofs, derivatives and lessons."""

import lazy_loader

# The public names stand in __init__.pyi, and load on first use to keep start-up short.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

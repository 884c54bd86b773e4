"""Symbolic mathematics in lecture notation: expressions, proofs, derivatives and lessons."""

import lazy_loader

from derive import ports

# The public names stand in __init__.pyi, and load on first use to keep start-up short.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

ports.latex = lambda node: __getattr__("latex")(node)
ports.text = lambda node: __getattr__("text")(node)
ports.from_sympy = lambda item: __getattr__("from_sympy")(item)

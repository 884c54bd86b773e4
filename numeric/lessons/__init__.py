"""Verify lessons: the oracle on every step, and each result against a route that does not use its formula."""

import lazy_loader

# The names stand in __init__.pyi, so that printing a lesson loads only what finds its counterexamples.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

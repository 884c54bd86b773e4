"""Readable derivatives, and minimisation as a lecture does it."""

import lazy_loader

# Derivatives alone need neither the prover nor the derivations.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

"""The figures of the lessons, which handouts and widgets share."""

import lazy_loader

# `style` alone must load without the lessons.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

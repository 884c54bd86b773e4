"""Why an evaluation stops short, and how much work it may do."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import numpy as np
from flint import ctx

from derive.errors import InputError, LimitError

PRECISIONS = (192, 768, 4096)  # bits, tried in turn until the balls are tight
EXACT_BITS = 20_000  # a longer rational becomes a ball


_HASTE = ContextVar("haste", default=1)


@contextmanager
def hurried() -> Iterator[None]:
    """Give each statement a tenth of the usual steps, as a document with hundreds of them must."""
    token = _HASTE.set(10)
    try:
        yield
    finally:
        _HASTE.reset(token)


def allowed(steps: int) -> int:
    return steps // _HASTE.get()


class NoValue(InputError):
    """An expression has no value that can be relied on at this point."""


class Undefined(NoValue):
    """The point is outside the domain, or at a kink of something that is differentiated."""


class NotReal(Undefined):
    """There is a value, but it is complex."""


class Imprecise(NoValue):
    """A ball is too wide to decide; more bits may help."""


class Budget:
    """Counts steps, each about one operation on small numbers, so that results do not depend on the machine."""

    def __init__(self, steps: int) -> None:
        self.left = steps
        self.is_sure = True  # until a value rests on a search that may have missed the best point

    def spend(self, steps: int) -> None:
        if steps > self.left:
            raise LimitError(
                "it is too large to evaluate within the limit on work; if it has large sizes, give them names"
            )
        self.left -= steps


@contextmanager
def precision(bits: int) -> Iterator[None]:
    # FLINT's estimates of radii leave floating-point flags set, which NumPy would report as its own.
    with ctx.workprec(bits), np.errstate(all="ignore"):
        yield

"""Dual numbers, which give derivatives with no truncation error."""

from collections.abc import Callable, Hashable, Iterator
from typing import Any

from flint import fmpq

ZERO, ONE = fmpq(0), fmpq(1)


class Jet:
    """A value and its partial derivatives. Both may be jets of a lower `level`, which gives higher derivatives."""

    __slots__ = ("level", "partials", "value")

    def __init__(self, level: int, value: Any, partials: dict[Hashable, Any]) -> None:
        self.level, self.value, self.partials = level, value, partials

    def __add__(self, other: Any) -> "Jet":
        if type(other) is not Jet or other.level < self.level:
            return Jet(self.level, self.value + other, self.partials)
        if other.level > self.level:
            return other + self
        partials = self.partials.copy()
        for key, slope in other.partials.items():
            partials[key] = partials[key] + slope if key in partials else slope
        return Jet(self.level, self.value + other.value, partials)

    def __mul__(self, other: Any) -> "Jet":
        if type(other) is not Jet or other.level < self.level:
            return self.chained(self.value * other, other)
        if other.level > self.level:
            return other * self
        mine, theirs = self.value, other.value
        partials = {key: slope * theirs for key, slope in self.partials.items()}
        for key, slope in other.partials.items():
            partials[key] = partials[key] + slope * mine if key in partials else slope * mine
        return Jet(self.level, mine * theirs, partials)

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> "Jet":
        return Jet(self.level, -self.value, {key: -slope for key, slope in self.partials.items()})

    def __sub__(self, other: Any) -> "Jet":
        return self + -other

    def __rsub__(self, other: Any) -> "Jet":
        return -self + other

    def chained(self, value: Any, slope: Any) -> "Jet":
        """The chain rule, for a function with this value and slope here."""
        return Jet(self.level, value, {key: inner * slope for key, inner in self.partials.items()})


def split(number: Any, level: int) -> tuple[Any, dict[Hashable, Any]]:
    """The value and the partial derivatives at one level; anything else is a constant there."""
    return (number.value, number.partials) if type(number) is Jet and number.level == level else (number, {})


def primal(number: Any) -> Any:
    while type(number) is Jet:
        number = number.value
    return number


def leaves(number: Any) -> Iterator[Any]:
    """Its value and all its derivatives."""
    if type(number) is not Jet:
        yield number
        return
    for part in (number.value, *number.partials.values()):
        yield from leaves(part)


def linearly(function: Callable[[Any], Any], number: Any) -> Any:
    """Apply a linear map, which commutes with differentiation."""
    if type(number) is not Jet:
        return function(number)
    partials = {key: linearly(function, slope) for key, slope in number.partials.items()}
    return Jet(number.level, linearly(function, number.value), partials)

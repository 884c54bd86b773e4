"""A formula for an undefined function of given classes. Its coefficients are symbols, drawn like any others."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from enum import Enum, auto

from derive import expressions as e
from derive.errors import UnsupportedError
from derive.expressions.building import exp, filled, log, number, sqrt
from derive.expressions.sizes import SCALAR, Axes

_MIRRORED = {"concave": "convex", "increasing": "decreasing", "decreasing": "increasing"}
_MONOTONE = {"increasing", "decreasing"}


class Growth(Enum):
    FREE = auto()  # no polynomial, so that no quadrature rule or Taylor polynomial is exact
    POLYNOMIAL = auto()  # so that its integrals and moments are exact
    QUADRATIC = auto()  # so that the integral of its exponential is a Gaussian's
    DECAYING = auto()  # so that its integral over all values exists


def is_coefficient(symbol: e.Symbol) -> bool:
    return symbol.name.startswith("coefficient ")


class Formula:
    """One call's value. Calls of one `name` make their coefficients in the same order, and so share them."""

    def __init__(
        self, call: e.Call, name: str, classes: frozenset[str], growth: Growth, families: dict[int, e.sizes.Size]
    ) -> None:
        """The arguments at the positions in `families` pick one of several functions."""
        self.call, self.name, self.growth, self.axes = call, name, growth, call.axes
        self.classes = {found.removeprefix("strictly_") for found in classes}
        self.is_strict = any(found.startswith("strictly_") or found in ("positive", "bell") for found in classes)
        self.arguments = [part for place, part in enumerate(call.arguments) if place not in families]
        self._places, self._family = tuple(call.arguments[place] for place in families), tuple(families.values())
        self._numbers = itertools.count()

    def free(self, axes: Axes = SCALAR) -> e.Expression:
        symbol = e.Symbol(f"coefficient {self.name} {next(self._numbers):02}", *axes, self._family)
        return e.Member(symbol, self._places) if self._family else symbol

    def weight(self, axes: Axes = SCALAR, strict: bool = False) -> e.Expression:
        square = e.Power(self.free(axes), number(2))
        return square + filled(1, axes) / 4 if strict or self.is_strict else square

    def ridge(self, arguments: Sequence[e.Expression], slope: Callable[[Axes], e.Expression]) -> e.Expression:
        return _total([self.free(), *(e.Inner(slope(part.axes), part) for part in arguments)])

    def value(self) -> e.Expression:
        classes, arguments = self.classes, self.arguments
        if "invertible" in classes:
            return self._invertible()
        if "bell" in classes:  # positive, with a concave logarithm
            return exp(-self._convex(arguments, set()))
        if "density" in classes:
            return self._density()
        if classes & {"linear", "affine"} or {"convex", "concave"} <= classes:
            return self._affine()
        if classes & {"even", "odd"}:
            if classes & _MONOTONE or ("odd" in classes and len(classes) > 1):
                raise self._unknown()
            first = self._shaped(arguments)
            self._numbers = itertools.count()
            second = self._shaped([-part for part in arguments])
            return first + second if "even" in classes else first - second
        return self._shaped(arguments)

    def _unknown(self) -> UnsupportedError:
        words = " and ".join(e.PROPERTIES[name].spellings[0] for name in sorted(self.classes))
        return UnsupportedError(f"the numeric check cannot draw a function {self.call.function} that is {words}")

    def _shaped(self, arguments: list[e.Expression]) -> e.Expression:
        classes = self.classes - {"even", "odd"}
        signed = bool(classes & {"positive", "non_negative"})
        if "concave" in classes:
            if signed:
                raise self._unknown()
            return -self._convex(arguments, {_MIRRORED[name] for name in classes})
        if "convex" in classes:
            return self._convex(arguments, classes)
        if classes & _MONOTONE:
            return self._monotone(arguments if "increasing" in classes else [-part for part in arguments], signed)
        found = _total(list(self._generic(arguments, short=signed)))
        if signed:
            found = e.Power(found, number(2)) + self.weight(self.axes)
        if self.growth is Growth.DECAYING and arguments:
            found = exp(-_total([e.Inner(part, part) for part in arguments])) * found
        return found

    def _generic(self, arguments: list[e.Expression], short: bool) -> Iterator[e.Expression]:
        yield self.free(self.axes)
        short = short or self.growth in (Growth.QUADRATIC, Growth.DECAYING)
        for degree in ((1, 2) if short else (1, 2, 3, 5)) if arguments else ():
            ridge = self.ridge(arguments, self.free)
            is_last = degree == (2 if short else 5) and self.growth is Growth.FREE
            yield (e.Inverse(1 + ridge**2) if is_last else e.Power(ridge, number(degree))) * self.free(self.axes)
        # These give the Hessian and the Jacobian their full rank.
        for part in arguments if not short and (len(arguments) > 1 or any(part.shape for part in arguments)) else ():
            yield e.Inner(self.free(part.axes) * part, part) * self.free(self.axes)
            yield from self._matrix_times(part)

    def _matrix_times(self, part: e.Expression) -> Iterator[e.Expression]:
        if len(self.call.shape) == len(part.shape) == 1:
            image = self.free((self.call.shape[0], part.shape[0])) @ (part if part.cols is None else part.T)
            yield image if self.call.cols is None else image.T

    def _affine(self) -> e.Expression:
        if self.classes & {"even", "positive", "non_negative"}:
            raise self._unknown()
        slope = self.weight if self.classes & _MONOTONE else self.free
        terms = [e.Inner(slope(part.axes), part) * slope(self.axes) for part in self.arguments]
        for part in () if self.classes & _MONOTONE else self.arguments:
            terms += self._matrix_times(part)
        if not terms or not self.classes & {"linear", "odd"}:
            terms.append(self.free(self.axes))
        return -_total(terms) if "decreasing" in self.classes else _total(terms)

    def _convex(self, arguments: list[e.Expression], classes: set[str]) -> e.Expression:
        """With a maximum of affine functions, since a false claim may hold for all smooth ones."""
        slope = self.weight if classes & _MONOTONE else self.free
        arguments = [-part for part in arguments] if "decreasing" in classes else arguments
        first, second, third = (self.ridge(arguments, slope) for _ in range(3))
        parts = [sqrt(1 + first**2) + first]
        if self.growth is Growth.POLYNOMIAL and not classes & _MONOTONE:
            parts = [first**4]
        elif not self.is_strict:
            parts.append(e.Apply("relu", second))
        if not classes & _MONOTONE:
            parts += [second**2, *(e.Norm(part) ** 2 if part.shape else part**2 for part in arguments)]
        terms = [part * self.weight(self.axes) for part in parts]
        if classes & {"positive", "non_negative"}:
            return _total([*terms, self.weight(self.axes)])
        return _total([*terms, third * slope(self.axes), self.free(self.axes)])

    def _monotone(self, arguments: list[e.Expression], signed: bool) -> e.Expression:
        first, second = (self.ridge(arguments, self.weight) for _ in range(2))
        step = 1 + first / sqrt(1 + first**2)
        if signed:
            parts = [step, sqrt(1 + second**2) + second]
        else:
            parts = [second**3, first if self.growth is Growth.POLYNOMIAL else step]
        terms = [part * self.weight(self.axes) for part in parts]
        return _total([*terms, self.weight(self.axes) if signed else self.free(self.axes)])

    def _invertible(self) -> e.Expression:
        """A sinh(Bx + c) + d, whose inverse has a formula too."""
        if not self.arguments or self.arguments[-1].axes != self.axes or self.call.cols is not None:
            raise self._unknown()
        if not self.classes <= {"invertible", *(_MONOTONE if self.call.is_scalar else ())}:
            raise self._unknown()
        *others, last = self.arguments
        square, times = (self.axes[0], self.axes[0]), e.building.times
        if not self.call.is_scalar:
            outer, inner = self.free(square), self.free(square)
        elif self.classes & _MONOTONE:
            outer, inner = self.weight(strict=True), self.weight(strict=True)
            outer = -outer if "decreasing" in self.classes else outer
        else:
            outer, inner = self.free() ** 2 - 2, self.weight(strict=True)  # no rational is a root of 2
        shift, offset = self.ridge(others, self.free) * self.free(self.axes), self.free(self.axes)
        if not self.call.inverted:
            return times(outer, e.Apply("sinh", times(inner, last) + shift)) + offset
        sine = times(e.Inverse(outer), last - offset)
        return times(e.Inverse(inner), log(sine + sqrt(filled(1, self.axes) + sine * sine)) - shift)

    def _density(self) -> e.Expression:
        """A mixture of two Gaussians in the first argument, whose means move with the others."""
        if not self.arguments or not self.call.is_scalar or self.classes - {"density", "positive", "non_negative"}:
            raise self._unknown()
        point, *others = self.arguments
        weights, terms = [self.weight(strict=True) for _ in range(2)], []
        for weight in weights:
            sharpness = self.weight(strict=True)
            gap = point - self.ridge(others, self.free) * self.free(point.axes)
            scale: e.Expression = sqrt(sharpness / e.Pi())
            for length in point.shape:
                scale = e.Power(scale, e.building.count(length))
            terms.append(weight * scale * exp(-sharpness * e.Inner(gap, gap)))
        return _total(terms) / _total(weights)


def _total(terms: list[e.Expression]) -> e.Expression:
    return terms[0] if len(terms) == 1 else e.Add(tuple(terms))

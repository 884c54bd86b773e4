"""Random numbers, held as polynomials in a table of sources so that their expectations are exact."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

from flint import fmpq

from derive.errors import LimitError
from numeric.oracle.values.budget import Budget
from numeric.oracle.values.jets import ONE, ZERO, Jet

_HIGHEST_DEGREE = 200
Monomial: TypeAlias = tuple[int, ...]  # the numbers of its sources, sorted, with repeats


@dataclass(frozen=True)
class Basic:
    """An independent source with mean zero: Gaussian, unless it has `outcomes` (value, probability)."""

    variance: Any
    outcomes: tuple[tuple[Any, Any], ...] = ()


@dataclass(frozen=True)
class Derived:
    """A function of other sources that is not a polynomial."""

    name: str
    function: Callable[[Any], Any]
    argument: "Variate"
    exponent: Any = None  # of a root


class Sources(list[Basic | Derived]):
    def __init__(self, budget: Budget) -> None:
        self.budget = budget

    def new(self, source: Basic | Derived) -> "Variate":
        self.append(source)
        return Variate(self, {(len(self) - 1,): ONE})

    def polynomial(self, terms: Mapping[Monomial, Any]) -> Any:
        """A variate, or a plain number if nothing random is left."""
        kept = {key: factor for key, factor in terms.items() if type(factor) is not fmpq or factor}
        return Variate(self, kept) if any(kept) else kept.get((), ZERO)


class Variate:
    __slots__ = ("sources", "terms")

    def __init__(self, sources: Sources, terms: dict[Monomial, Any]) -> None:
        self.sources, self.terms = sources, terms

    def __add__(self, other: Any) -> Any:
        if type(other) is Jet:
            return NotImplemented
        terms = self.terms.copy()
        self.sources.budget.spend(10 + len(terms))
        for key, factor in terms_of(other).items():
            terms[key] = terms[key] + factor if key in terms else factor
        return self.sources.polynomial(terms)

    def __mul__(self, other: Any) -> Any:
        if type(other) is Jet:
            return NotImplemented
        if type(other) is not Variate:
            self.sources.budget.spend(10 + len(self.terms))
            return self.sources.polynomial({key: factor * other for key, factor in self.terms.items()})
        degree = self.degree + other.degree
        if degree > _HIGHEST_DEGREE:
            raise LimitError(f"it has a moment of an order past the limit of {_HIGHEST_DEGREE}")
        self.sources.budget.spend(10 + len(self.terms) * len(other.terms) * (4 + degree))
        terms: dict[Monomial, Any] = {}
        for first, left in self.terms.items():
            for second, right in other.terms.items():
                key = tuple(sorted(first + second)) if first and second and first[-1] > second[0] else first + second
                terms[key] = terms[key] + left * right if key in terms else left * right
        return self.sources.polynomial(terms)

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> "Variate":
        return Variate(self.sources, {key: -factor for key, factor in self.terms.items()})

    def __sub__(self, other: Any) -> Any:
        return self + -other

    def __rsub__(self, other: Any) -> Any:
        return -self + other

    @property
    def degree(self) -> int:
        return max(map(len, self.terms))

    def used(self) -> set[int]:
        return {number for key in self.terms for number in key}

    def is_polynomial(self) -> bool:
        return all(isinstance(self.sources[number], Basic) for number in self.used())

    def basics(self) -> dict[int, Basic]:
        """The independent sources that it depends on, also through functions."""
        found: dict[int, Basic] = {}
        for number in sorted(self.used()):
            source = self.sources[number]
            found |= {number: source} if isinstance(source, Basic) else source.argument.basics()
        return found


def terms_of(number: Any) -> dict[Monomial, Any]:
    return number.terms if type(number) is Variate else {(): number}


def given(number: Any, values: Mapping[int, Any]) -> Any:
    """Replace some basic sources with numbers or with other variates."""
    if type(number) is not Variate:
        return number
    sources, replaced = number.sources, {}
    for used in sorted(number.used()):
        source = sources[used]
        if isinstance(source, Derived) and not values.keys().isdisjoint(source.argument.basics()):
            sources.budget.spend(200)
            replaced[used] = source.function(given(source.argument, values))
        else:
            replaced[used] = values[used] if used in values else Variate(sources, {(used,): ONE})
    total = ZERO
    for key, term in number.terms.items():
        sources.budget.spend(5 + len(key))
        for used in key:
            term = term * replaced[used]
        total = total + term
    return total


def outcomes(number: Any) -> list[tuple[Any, Any]]:
    """Its values and their probabilities over the discrete sources. Gaussian ones stay in the values."""
    if type(number) is Variate:
        for used, source in number.basics().items():
            if source.outcomes:
                return [
                    (value, chance * further)
                    for outcome, chance in source.outcomes
                    for value, further in outcomes(given(number, {used: outcome}))
                ]
    return [(number, ONE)]

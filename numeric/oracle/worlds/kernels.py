"""Write a variate, as a function of one source x, in terms c·xˢ·(1−x)ʳ·exp(tx + ux²)·logᵏx·logᵐ(1−x).

Every law of a source has a closed form for the mean of such a term. The numbers c, s, r, t and u may be variates in
the other sources.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple

from flint import fmpq

from derive.errors import UnsupportedError
from numeric.oracle.values import scalars
from numeric.oracle.values.budget import Undefined
from numeric.oracle.values.jets import ONE, ZERO, primal
from numeric.oracle.values.variates import Derived, Sources, Variate, terms_of


class Term(NamedTuple):
    c: Any
    s: Any = ZERO
    r: Any = ZERO
    t: Any = ZERO
    u: Any = ZERO
    k: int = 0
    m: int = 0

    def times(self, other: "Term") -> "Term":
        return Term(self.c * other.c, *(mine + theirs for mine, theirs in zip(self[1:], other[1:], strict=True)))

    def has(self, *names: str) -> bool:
        return any(not is_nil(getattr(self, name)) for name in names)


class Kink(Exception):
    """The form of the terms changes at a point inside the interval."""

    def __init__(self, root: Any) -> None:
        self.root = root


def is_nil(number: Any) -> bool:
    return type(number) in (fmpq, int) and number == 0


def natural(number: Any) -> int | None:
    return int(number.p) if type(number) is fmpq and number.q == 1 and 0 <= number <= 200 else None


def no_closed_form(what: str) -> UnsupportedError:
    return UnsupportedError(f"the numeric check has no exact value for a mean with {what} of a random variable")


def _merged(terms: Iterable[Term]) -> list[Term]:
    found: dict[Any, Term] = {}
    for place, term in enumerate(terms):
        key = tuple(map(str, term[1:])) if all(type(part) in (fmpq, int) for part in term[1:]) else place
        found[key] = term._replace(c=term.c + found[key].c) if key in found else term
    return [term for term in found.values() if not is_nil(term.c)]


class Kernels:
    """For x strictly between `low` and `high`; None is no bound."""

    def __init__(self, sources: Sources, source: int, low: Any, high: Any) -> None:
        self.sources, self.source, self.low, self.high = sources, source, low, high
        self._moving: dict[int, bool] = {}
        self._known: dict[int, list[Term]] = {source: [Term(ONE, ONE)]}

    def moves(self, number: int) -> bool:
        if number not in self._moving:
            source = self.sources[number]
            inner = source.argument.used() if isinstance(source, Derived) else ()
            self._moving[number] = number == self.source or any(map(self.moves, inner))
        return self._moving[number]

    def of(self, number: Any) -> list[Term]:
        groups: dict[tuple[int, ...], dict] = {}
        for key, factor in terms_of(number).items():
            moving = tuple(filter(self.moves, key))
            groups.setdefault(moving, {})[tuple(used for used in key if used not in moving)] = factor
        self.sources.budget.spend(10 * len(terms_of(number)))
        return _merged(
            term for moving, rest in groups.items() for term in self._product(self.sources.polynomial(rest), moving)
        )

    def _product(self, factor: Any, moving: tuple[int, ...]) -> list[Term]:
        # Exponents are added first, since parts that have no closed form may cancel.
        powers = [used for used in moving if getattr(self.sources[used], "name", "") == "exp"]
        terms = [Term(factor)]
        parts = [self._source(used) for used in moving if used not in powers]
        if powers:
            parts.append([self._exp(self.of(sum((self.sources[used].argument for used in powers), ZERO)))])  # type: ignore[union-attr]
        for part in parts:
            self.sources.budget.spend(30 * len(terms) * len(part))
            terms = _merged(first.times(second) for first in terms for second in part)
        return terms

    def _source(self, number: int) -> list[Term]:
        if number not in self._known:
            source = self.sources[number]
            assert isinstance(source, Derived)
            self._known[number] = self._applied(source, self.of(source.argument))
        return self._known[number]

    def _applied(self, function: Derived, inner: list[Term]) -> list[Term]:
        if not any(term.has(*"srtukm") for term in inner):
            return [Term(function.function(sum((term.c for term in inner), ZERO)))]
        if function.name in ("abs", "sign"):
            side = Term(self._sign(inner))
            return [side] if function.name == "sign" else [term.times(side) for term in inner]
        if function.name not in ("log", "a reciprocal", "a root"):
            raise no_closed_form(function.name)
        c, s, r, t, u, _, _ = only = self._single(inner, function.name)
        if function.name == "a reciprocal":
            return [Term(scalars.reciprocal(c), -s, -r, -t, -u)]
        if only.has("s") and not self._is_positive():
            raise no_closed_form(f"{function.name}, where it may be negative,")
        if function.name == "a root":
            power = function.exponent
            return [Term(scalars.power(c, power), s * power, r * power, t * power, u * power)]
        return _merged((Term(scalars.log(c)), Term(s, k=1), Term(r, m=1), Term(t, ONE), Term(u, fmpq(2))))

    def _is_positive(self) -> bool:
        return self.low is not None and type(primal(self.low)) is not Variate and primal(self.low) >= 0

    def _single(self, terms: list[Term], name: str) -> Term:
        """As one term without logarithms. Between 0 and 1, a polynomial may be a power of x times one of 1 − x."""
        degrees = [natural(term.s) for term in terms]
        is_unit = self._is_positive() and type(self.high) is fmpq and self.high <= 1
        if len(terms) > 1 and is_unit and None not in degrees and not any(term.has(*"rtukm") for term in terms):
            by_degree: dict[Any, Any] = {degree: term.c for degree, term in zip(degrees, terms, strict=True)}
            row, order = [by_degree.get(n, ZERO) for n in range(min(by_degree), max(by_degree) + 1)], ZERO
            while len(row) > 1 and is_nil(sum(row, ZERO)):
                row, order = [sum(row[: n + 1], ZERO) for n in range(len(row) - 1)], order + 1
            terms = [Term(row[0], fmpq(min(by_degree)), order)] if len(row) == 1 else terms
        if len(terms) > 1 or terms[0].has("k", "m"):
            raise no_closed_form(f"{name} of a sum")
        return terms[0]

    def _exp(self, terms: list[Term]) -> Term:
        slots = {(0, 0, 0): "c", (1, 0, 0): "t", (2, 0, 0): "u", (0, 1, 0): "s", (0, 0, 1): "r"}
        found = dict.fromkeys(slots.values(), ZERO)
        for term in terms:
            slot = slots.get((natural(term.s), term.k, term.m))  # type: ignore[arg-type]
            if slot is None or term.has(*"rtu"):
                raise no_closed_form("exp")
            found[slot] = found[slot] + term.c
        return Term(scalars.exp(found["c"]), found["s"], found["r"], found["t"], found["u"])

    def _sign(self, terms: list[Term]) -> fmpq:
        if len(terms) == 1 and not terms[0].has("k", "m") and (self._is_positive() or not terms[0].has("s")):
            return scalars.signum(terms[0].c)
        ends = [end for end in (self.low, self.high) if end is not None]
        if any(type(number) is Variate for number in (*map(primal, ends), *(part for term in terms for part in term))):
            raise no_closed_form("a threshold that is random too, or a comparison with a function")
        low, high = primal(self.low), primal(self.high)
        for root in self._roots(terms):
            if (low is None or _exceeds(root, low)) and (high is None or _exceeds(high, root)):
                raise Kink(root)
        inside = (low + high) / 2 if len(ends) == 2 else low + 1 if low is not None else high - 1 if ends else ONE
        return scalars.signum(sum((value_at(term, inside) for term in terms), ZERO))

    def _roots(self, terms: list[Term]) -> list[Any]:
        """Of a quadratic, or of a constant plus one power, exponential or logarithm."""
        if all(natural(term.s) in (0, 1, 2) and not term.has(*"rtukm") for term in terms):
            c, b, a = (sum((term.c for term in terms if term.s == n), ZERO) for n in range(3))
            if is_nil(a):
                return [-c / b]
            square = b * b - 4 * a * c
            ways = (-1, 1) if scalars.sign(square) >= 0 else ()
            return [(way * scalars.power(square, scalars.HALF) - b) / (2 * a) for way in ways]
        moving = [term for term in terms if term.has(*"srtukm")]
        level = -sum((term.c for term in terms if not term.has(*"srtukm")), ZERO) / moving[0].c
        (term, *others), kinds = moving, [name for name in "srtukm" if moving[0].has(name)]
        if not others and kinds == ["k"] and term.k == 1:
            return [scalars.exp(level)]
        if not others and (kinds == ["t"] or (kinds == ["s"] and self._is_positive())):
            if scalars.sign(level) <= 0:
                return []
            return [scalars.log(level) / term.t if kinds == ["t"] else scalars.power(level, 1 / term.s)]
        raise no_closed_form("a comparison with a function")


def _exceeds(first: Any, second: Any) -> bool:
    """A root that was split at before comes back as the same ball."""
    gap = first - second
    return gap > 0 if type(gap) is fmpq or scalars.is_nonzero(gap) or scalars.is_tight(gap) else scalars.sign(gap) > 0


def raised(base: Any, exponent: Any) -> Any:
    whole = type(exponent) is fmpq and exponent.q == 1
    return scalars.integer_power(base, int(exponent.p)) if whole else scalars.power(base, exponent)


def value_at(term: Term, x: Any) -> Any:
    if term.has("k", "m") and not (x > 0 and (x < 1 or not term.m)):
        raise Undefined("it takes the logarithm of a number that is not positive")
    value = term.c * raised(x, term.s) * raised(1 - x, term.r) * scalars.exp((term.t + term.u * x) * x)
    for argument, count in ((x, term.k), (1 - x, term.m)):
        value = value * scalars.integer_power(scalars.log(argument), count) if count else value
    return value

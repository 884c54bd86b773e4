"""Integrals in closed form: powers, exponentials, and the kernels of the Gaussian, the gamma and the beta law."""

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import NamedTuple

import sympy

from derive import expressions as e
from derive.expressions.functions import t
from derive.expressions.ranges import infinite_side
from derive.proof.analysis.convexity import UNKNOWN, Convexity
from derive.proof.analysis.unknowns import Unknown, is_positive, need_positive, term
from derive.proof.domain import domain_conditions
from derive.proof.indexform import matrices, scalars
from derive.proof.indexform.arrays import Array
from derive.proof.indexform.atoms import POSITIVE, Head, Monomial, NoProofError, is_natural
from derive.proof.indexform.calls import antiderivative_of
from derive.proof.indexform.functions import applied
from derive.proof.indexform.ring import Poly, factors_within
from derive.proof.indexform.signs import learn, of_sum, signs
from derive.proof.indexform.sums import summed
from derive.proof.partitions import Parting
from derive.proof.properties import Properties

_HALF = Fraction(1, 2)
_MOST_LOGS = 2


def _gamma(poly: Poly) -> Poly:
    return applied(sympy.gamma(t), poly)


def _raised(base: Poly, exponent: Poly) -> Poly:
    """Of a positive base."""
    return scalars.exp(scalars.log_absolute(base) * exponent)


class Kernel(NamedTuple):
    """uᵖ (1 − u)^q exp(`exponent`) logᵐu logⁿ(1 − u)."""

    p: Poly
    q: Poly
    exponent: Poly
    m: int
    n: int


class Integrator:
    def __init__(
        self, properties: Properties, facts: Sequence[e.Statement], item: e.Integral, parting: Parting
    ) -> None:
        self.properties, self.facts, self.item, self.parting = properties, facts, item, parting
        self.lower, self.ring = properties.lower, properties.lower.ring
        self.x = Unknown(self.lower, item.variable)
        self.body = e.substitute(item.body, {item.variable: self.x.symbol})

    def value(self) -> Array:
        ends = self.item.lower, self.item.upper
        sides = [way if end is None else infinite_side(end) for end, way in zip(ends, (-1, 1), strict=True)]
        low, high = (
            None if side or end is None else self.lower(end, self.parting).poly
            for end, side in zip(ends, sides, strict=True)
        )
        if sides[0] > 0 or sides[1] < 0:
            raise NoProofError
        return self.lower(self.body, self.parting).map(lambda cell: self.between(cell, low, high))

    def between(self, poly: Poly, low: Poly | None, high: Poly | None) -> Poly:
        x = self.x
        if low is not None and high is not None:
            return self.finite(poly, low, high)
        if low is not None or high is not None:
            return self.from_end(poly, low if high is None else high, 1 if high is None else -1)  # type: ignore[arg-type]
        for head, slots, _ in filter(x.holds, factors_within(poly)):
            if head.kind == "sign" and not slots and not x.slots:
                constant, slope = x.line(self.ring.opened(head, slots)[0])
                if 0 not in signs(slope):
                    return self.ring.total(self.from_end(poly, -constant * slope**-1, way) for way in (1, -1))
        return self.gaussians(poly)

    def kernel(self, u: Unknown, key: Monomial) -> Kernel:
        ring, logs = self.ring, [0, 0]
        marks = [scalars.log_absolute(u.poly), scalars.log_absolute(-u.poly + 1)]
        logarithm = ring.zero
        for head, slots, power in key:
            atom = ring.atom(head, slots)
            if atom in marks and is_natural(power):
                logs[marks.index(atom)] = int(power)
            elif head.kind in ("symbol", "exp", "bracket") and is_positive(
                factor := term(ring, ((head, slots, power),))
            ):
                logarithm += scalars.log_absolute(factor)
            elif head.kind == "indexed power" and is_positive(scalars.split_exponent(ring.opened(head, slots)[0])[0]):
                logarithm += scalars.log_absolute(atom) * power
            else:
                raise NoProofError
        groups = u.grouped(logarithm)
        p, q = (groups.get(next(iter(mark.terms)), ring.zero) for mark in marks)
        return Kernel(p, q, logarithm - p * marks[0] - q * marks[1], *logs)

    def over_kernels(self, u: Unknown, poly: Poly, rule: Callable[[Kernel, bool], Poly]) -> Poly:
        """What one kernel needs to converge may become a condition; of several, the divergent parts might cancel."""
        kernels = [(self.kernel(u, key), weight) for key, weight in u.grouped(poly).items()]
        kinds = {(k.exponent, k.q, k.p - k.p.terms.get((), 0)) for k, _ in kernels}
        kernels.sort(key=lambda pair: pair[0].p.terms.get((), 0))
        return self.ring.total(rule(kernel, len(kinds) == 1) * weight for kernel, weight in kernels)

    def with_logs(self, formula: Callable[[Poly, Poly], Poly], kernel: Kernel) -> Poly:
        """A formula in p + 1 and q + 1, differentiated by them once for each logarithm."""
        if not (kernel.m or kernel.n):
            return formula(kernel.p + 1, kernel.q + 1)
        if kernel.m + kernel.n > _MOST_LOGS:
            raise NoProofError
        first, second = (Unknown(self.lower, known=POSITIVE) for _ in range(2))
        value = formula(first.poly, second.poly)
        for unknown in [first] * kernel.m + [second] * kernel.n:
            value = unknown.slope(value)
        return second.at(first.at(value, kernel.p + 1), kernel.q + 1)

    def from_end(self, poly: Poly, end: Poly, way: int) -> Poly:
        """From the end to ∞, or to −∞."""
        u = Unknown(self.lower, known=POSITIVE)
        if is_positive(end * way) and not any(
            head.kind == "exp" and not _is_log(head) for head, _, _ in filter(self.x.holds, factors_within(poly))
        ):
            return self.over_unit(lambda v: self.x.at(poly, end * v**-1) * v**-2 * end * way)

        def rule(kernel: Kernel, may_list: bool) -> Poly:
            """uᵖ exp(−b uʳ)"""
            groups = u.grouped(kernel.exponent)
            constant = groups.pop((), self.ring.zero)
            match list(groups.items()):
                case [(((u.head, _, power),), slope)] if not kernel.q and not kernel.n:
                    pass
                case _:
                    raise NoProofError
            need_positive(self.lower, -slope, may_list)
            need_positive(self.lower, (kernel.p + 1) * power, may_list)
            if power < 0 and kernel.m:
                raise NoProofError

            def formula(a: Poly, _: Poly) -> Poly:
                shape = a * (1 / Fraction(power))
                return _gamma(shape) * _raised(-slope, -shape) * (1 / abs(Fraction(power)))

            return self.with_logs(formula, kernel) * scalars.exp(constant)

        return self.over_kernels(u, self.x.at(poly, end + u.poly * way), rule)

    def over_unit(self, integrand: Callable[[Poly], Poly]) -> Poly:
        u = Unknown(self.lower, known=POSITIVE)
        learn(-u.poly + 1, POSITIVE)

        def rule(kernel: Kernel, may_list: bool) -> Poly:
            if u.symbol in kernel.exponent.symbols:
                raise NoProofError
            for power in (kernel.p, kernel.q):
                need_positive(self.lower, power + 1, may_list)
            if not kernel.q and not kernel.n:
                return self.with_logs(lambda a, _: a**-1, kernel) * scalars.exp(kernel.exponent)
            beta = self.with_logs(lambda a, b: _gamma(a) * _gamma(b) * _gamma(a + b) ** -1, kernel)
            return beta * scalars.exp(kernel.exponent)

        return self.over_kernels(u, integrand(u.poly), rule)

    def finite(self, poly: Poly, low: Poly, high: Poly) -> Poly:
        x = self.x
        is_smooth = not any(x.symbol in fact.symbols for fact in domain_conditions(e.Derivative(self.body, x.symbol)))
        for line in () if is_smooth and x.is_polynomial(poly) else self.lines(poly):
            # In a line that is positive on the whole range, powers and logarithms have antiderivatives.
            ends, (constant, slope) = [x.at(line, end) for end in (low, high)], x.line(line)
            if all(map(is_positive, ends)) and 0 not in signs(slope):
                u = Unknown(self.lower, known=POSITIVE)
                x, poly, is_smooth = u, x.at(poly, (u.poly - constant) * slope**-1) * slope**-1, True
                low, high = ends
                break
        if is_smooth:
            whole = self.ring.total(self.antiderivative(x, key) * weight for key, weight in x.grouped(poly).items())
            return x.at(whole, high) - x.at(whole, low)
        if not is_positive(high - low):
            raise NoProofError
        return self.over_unit(lambda u: x.at(poly, low + (high - low) * u) * (high - low))

    def lines(self, poly: Poly) -> list[Poly]:
        """What is affine in the variable and under a power or a logarithm; and the variable."""
        x = self.x
        inside = (
            self.ring.opened(head, slots)[0]
            for head, slots, _ in factors_within(poly)
            if head.kind in ("bracket", "log")
        )
        affine = [
            body
            for body in inside
            if x.symbol in body.symbols and x.is_polynomial(body) and x.symbol not in x.slope(body).symbols
        ]
        return [*(body * way for body in affine[:1] for way in (1, -1)), x.poly]

    def antiderivative(self, x: Unknown, key: Monomial) -> Poly:
        """Of a power, of a polynomial times an exponential, or of the derivative of an undefined function."""
        ring, whole = self.ring, term(self.ring, key)
        if whole.atom and (found := antiderivative_of(*whole.atom)) is not None and x.slope(found) == whole:
            return found
        if is_positive(x.poly) and not (kernel := self.kernel(x, key)).q and not kernel.n and not kernel.exponent:
            log, above = scalars.log_absolute(x.poly), kernel.p + 1
            if not above:
                return log ** (kernel.m + 1) * Fraction(1, kernel.m + 1)
            return _by_parts(log, kernel.m, above) * _raised(x.poly, above)
        power = next((power for head, _, power in key if head == x.head), 0)
        if (power and not is_natural(power)) or any(head.kind != "exp" for head, _, _ in key if head != x.head):
            raise NoProofError
        growth = term(ring, tuple(factor for factor in key if factor[0] != x.head))
        if not (rate := x.line(scalars.log_absolute(growth))[1]):
            return whole * x.poly * Fraction(1, power + 1)
        return _by_parts(x.poly, int(power), rate) * growth

    def gaussians(self, poly: Poly) -> Poly:
        """Polynomials times the exponentials of quadratics, over all space."""
        groups = poly.grouped(lambda factor: self.x.holds(factor) and factor[0].kind == "exp")
        return self.ring.total(
            self.gaussian(scalars.log_absolute(term(self.ring, key)), weight, len(groups) == 1)
            for key, weight in groups.items()
        )

    def gaussian(self, exponent: Poly, weight: Poly, may_list: bool) -> Poly:
        x, ring = self.x, self.ring
        i, j = (tuple(ring.fresh(slot.axis) for slot in x.slots) for _ in range(2))
        if not (x.is_polynomial(exponent) and x.is_polynomial(weight)) or len(i) > 1:
            raise NoProofError
        precision, pull = -x.slope(x.slope(exponent, i), j), x.at(x.slope(exponent, j), 0)
        if not precision or x.symbol in precision.symbols:
            raise NoProofError
        if i:
            self.need_definite(may_list)
            spread, volume = matrices.inverse(precision, i + j, i + j), matrices.determinant(precision, i + j)
            learn(volume, POSITIVE)
        else:
            need_positive(self.lower, precision, may_list)
            spread, volume = precision**-1, precision
        mean = summed(spread * pull, j)
        peak = x.at(exponent, 0) + summed(mean * pull.renamed(dict(zip(j, i, strict=True))), i) * _HALF
        average, order = ring.zero, 0
        while weight:  # 𝔼[P(x)] is exp(½ ∑ Σᵢⱼ ∂ᵢ∂ⱼ) P, at the mean
            average, order = average + weight, order + 1
            weight = summed(spread * x.slope(x.slope(weight, i), j), i + j) * Fraction(1, 2 * order)
        count = math.prod((ring.lengths[slot.axis] for slot in i), start=ring.one)
        scale = _raised(scalars.pi(ring) * 2, count * _HALF) * volume**-_HALF
        return x.at(average, mean.renamed(dict(zip(i, x.slots, strict=True)))) * scalars.exp(peak) * scale

    def need_definite(self, may_list: bool) -> None:
        """Every term has one exponent, which is strictly concave; or else that the integral exists is a condition."""
        rules = Convexity(self.properties, self.facts, self.x)

        def bend(part: e.Expression) -> frozenset[int]:
            match part:
                case e.Notation(body=inner) | e.Negate(inner):
                    return bend(inner)
                case e.Multiply(left, right) | e.MatMul(left, right):
                    return of_sum([bend(left), bend(right)])
                case e.Divide(top, bottom) if rules.is_fixed(bottom):
                    return bend(top)
                case e.Product(body, _, ()):
                    return bend(body)
                case e.Apply("exp", operand):
                    return rules.of(operand)
            is_plain = all(map(self.x.is_polynomial, self.lower.everywhere(part)))
            return frozenset({0}) if is_plain else UNKNOWN

        if bend(self.body) != {-1}:
            if not may_list or self.item.free_indices or any(" " in symbol.name for symbol in self.item.symbols):
                raise NoProofError
            size = e.Norm(self.item) if self.item.shape else e.Apply("abs", self.item)
            self.lower.needed[e.Relation(size, "<", e.Infinity())] = None


def _is_log(head: Head) -> bool:
    """Whether an exponential is a power: exp(a log x)."""
    return head.body is not None and any(factor[0].kind == "log" for factor in next(iter(head.body.terms)))


def _by_parts(variable: Poly, degree: int, rate: Poly) -> Poly:
    """The Q with which Q(s) exp(rate · s) has the derivative sᵈᵉᵍʳᵉᵉ exp(rate · s)."""
    if 0 in signs(rate):
        raise NoProofError
    parts = (
        variable ** (degree - k) * rate ** (-k - 1) * (math.perm(degree, k) * (-1) ** k) for k in range(degree + 1)
    )
    return variable.ring.total(parts)

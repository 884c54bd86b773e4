"""Series in closed form: a polynomial times a term whose ratio to the one before is (α + βj)/(j + 1).

That covers sums of powers, and the geometric, the exponential and the binomial series.
"""

import math
from fractions import Fraction
from typing import Any

from sympy.functions.combinatorial.numbers import stirling

from derive import expressions as e
from derive.expressions.ranges import infinite_side
from derive.proof.analysis.unknowns import Unknown, is_positive, need_positive, term
from derive.proof.indexform import scalars
from derive.proof.indexform.arrays import Array
from derive.proof.indexform.atoms import NON_NEGATIVE, POSITIVE, NoProofError, is_natural
from derive.proof.indexform.factoring import factorise
from derive.proof.indexform.ring import Poly
from derive.proof.indexform.signs import learn, signs
from derive.proof.lowering import Lowering
from derive.proof.partitions import Parting

_MOST_SKIPPED = 3


def closed_series(lower: Lowering, item: e.Series, parting: Parting) -> Array:
    assert item.lower is not None and item.upper is not None
    if infinite_side(item.lower) or infinite_side(item.upper) < 0:
        raise NoProofError
    first = lower(item.lower, parting).poly.value
    try:
        return _Summer(lower, item, parting, item.lower).value()
    except NoProofError:
        lower.ring.spend(0)
        if first not in range(1, _MOST_SKIPPED + 1):
            raise
    # ∑ λᵏ/k! from 1 on is the series from 0, less its first term.
    summer = _Summer(lower, item, parting, e.building.number(0))
    skipped = summer.terms.map(lambda cell: lower.ring.total(summer.j.at(cell, k) for k in range(int(first or 0))))
    return summer.value() - skipped


class _Summer:
    """The terms are counted by j, from 0."""

    def __init__(self, lower: Lowering, item: e.Series, parting: Parting, start: e.Expression) -> None:
        assert item.upper is not None
        self.lower, self.ring, self.parting = lower, lower.ring, parting
        self.j = j = Unknown(lower, known=NON_NEGATIVE)
        lower.integers.floors[j.symbol] = 0
        self.count = None if infinite_side(item.upper) else lower(item.upper - start, parting).poly + 1
        if self.count is not None:
            learn(self.count - j.poly - 1, NON_NEGATIVE)
            learn(self.count - j.poly, POSITIVE)
        self.terms = lower(self._with_factorials(e.substitute(item.body, {item.variable: start + j.symbol})), parting)

    def _with_factorials(self, item: Any) -> Any:
        item = item.map_children(self._with_factorials)
        if isinstance(item, e.Operation) and item.name == "binomial" and self.j.symbol in item.symbols:
            top, bottom = item.operands
            if any(-1 in signs(self.lower(side, self.parting).poly) for side in (bottom, top - bottom)):
                raise NoProofError
            return item.meaning
        return item

    def value(self) -> Array:
        return self.terms.map(self._total)

    def _total(self, poly: Poly) -> Poly:
        j, ring = self.j, self.ring
        kernels = poly.grouped(lambda factor: j.holds(factor) and not (factor[0] == j.head and is_natural(factor[2])))
        return ring.total(
            self._of_kernel(term(ring, key), weight, len(kernels) == 1) for key, weight in kernels.items()
        )

    def _ratio(self, kernel: Poly) -> tuple[Poly, Poly]:
        """α and β."""
        j = self.j
        ((key, _),) = kernel.terms.items()
        if any(head.kind not in ("exp", "indexed power") for head, _, _ in key):
            raise NoProofError
        undone = term(self.ring, tuple((head, slots, -power) for head, slots, power in key))
        number, factors = factorise(j.at(kernel, j.poly + 1) * undone * (j.poly + 1))
        powers = {factor: sum(power for other, power in factors if other == factor) for factor, _ in factors}
        return j.line(math.prod((factor**power for factor, power in powers.items()), start=self.ring.constant(number)))

    def _of_kernel(self, kernel: Poly, weight: Poly, may_list: bool) -> Poly:
        j, ring, count = self.j, self.ring, self.count
        powers = j.coefficients(weight)
        # The polynomial in falling powers j(j − 1)⋯(j − r + 1).
        falling = [ring.total(c * int(stirling(m, r)) for m, c in enumerate(powers)) for r in range(len(powers))]
        if kernel == ring.one:
            if count is None:
                raise NoProofError
            return ring.total(c * _steps(count, -ring.one, r + 1) * Fraction(1, r + 1) for r, c in enumerate(falling))
        alpha, beta = self._ratio(kernel)
        if count is not None and alpha == beta:
            return self._geometric(kernel, weight, beta)
        start, rest = j.at(kernel, 0), -beta + 1
        if count is not None:
            if alpha + beta * (count - 1) or 0 in signs(rest):  # it is the binomial theorem, or has no formula
                raise NoProofError
            need_positive(self.lower, count, may_list)
            whole = scalars.counted_power(rest, count - 1)
        elif not beta:
            whole = scalars.exp(alpha)
        else:
            if is_positive(-scalars.absolute(beta) + 1):
                learn(rest, POSITIVE)
            else:
                need_positive(self.lower, rest, may_list)
                need_positive(self.lower, beta + 1, may_list)
            if alpha != beta and 0 in signs(beta):
                raise NoProofError
            whole = rest**-1 if alpha == beta else scalars.exp(scalars.log_absolute(rest) * alpha * -(beta**-1))
        return start * whole * ring.total(c * _steps(alpha, beta, r) * rest**-r for r, c in enumerate(falling))

    def _geometric(self, kernel: Poly, weight: Poly, ratio: Poly) -> Poly:
        """Find Q with Q(j + 1) · ratio − Q(j) equal to the weight; the sum then telescopes."""
        j, whole = self.j, self.ring.zero
        if 0 in signs(ratio - 1):
            raise NoProofError
        scale = (ratio - 1) ** -1
        while weight:
            whole += weight * scale
            weight = (weight - j.at(weight, j.poly + 1)) * ratio * scale
        assert self.count is not None
        return j.at(whole * kernel, self.count) - j.at(whole * kernel, 0)


def _steps(first: Poly, step: Poly, count: int) -> Poly:
    """first · (first + step) ⋯, with that many factors."""
    return math.prod((first + step * k for k in range(count)), start=first.ring.one)

"""Find a combination of polynomials with non-negative weights, exactly."""

from collections.abc import Sequence
from fractions import Fraction

from derive.proof.indexform.ring import Poly


def weights(target: Poly, parts: Sequence[Poly]) -> list[Fraction] | None:
    """Weights ≥ 0 with ∑ weight · part = target, by the simplex method's first phase, with Bland's rule."""
    monomials = sorted(set(target.terms).union(*(part.terms for part in parts)))
    rows = [[Fraction(poly.terms.get(monomial, 0)) for poly in (*parts, target)] for monomial in monomials]
    rows = [row if row[-1] >= 0 else [-value for value in row] for row in rows]
    basis = [len(parts) + number for number in range(len(rows))]  # each row starts on a variable of its own
    costs = [sum(column, Fraction(0)) for column in zip(*rows, strict=True)] or [Fraction(0)] * (len(parts) + 1)
    while costs[-1] and (column := next((at for at, cost in enumerate(costs[:-1]) if cost > 0), None)) is not None:
        target.ring.spend(len(rows) * len(parts) // 20)
        _, _, chosen = min((row[-1] / row[column], basis[at], at) for at, row in enumerate(rows) if row[column] > 0)
        pivot = rows[chosen] = [value / rows[chosen][column] for value in rows[chosen]]
        basis[chosen] = column
        for row in (*rows, costs):
            if row is not pivot and (scale := row[column]):
                row[:] = [value - scale * step if step else value for value, step in zip(row, pivot, strict=True)]
    found = dict(zip(basis, (row[-1] for row in rows), strict=True))
    result = [found.get(number, Fraction(0)) for number in range(len(parts))]
    # The certificate is checked by addition, so the search above need not be trusted.
    total = target.ring.total(part * weight for part, weight in zip(parts, result, strict=True))
    return result if total == target and min(result, default=0) >= 0 else None

"""Find a combination of polynomials with non-negative weights, exactly."""

from collections.abc import Sequence
from fractions import Fraction

from flint import fmpq

from derive.proof.indexform.ring import Poly


def _usable(target: Poly, parts: Sequence[Poly]) -> list[Poly]:
    """Drop each part with a term that neither the target nor another part could take up."""
    while True:
        wanted = {(monomial, value > 0) for monomial, value in target.terms.items()}
        wanted |= {(monomial, value < 0) for part in parts for monomial, value in part.terms.items()}
        kept = [
            part for part in parts if all((monomial, value > 0) in wanted for monomial, value in part.terms.items())
        ]
        if len(kept) == len(parts):
            return kept
        parts = kept


def weights(target: Poly, candidates: Sequence[Poly]) -> dict[Poly, Fraction] | None:
    """Weights > 0 with ∑ weight · part = target, by the simplex method's first phase, with Bland's rule."""
    parts = _usable(target, candidates)
    monomials = sorted(set(target.terms).union(*(part.terms for part in parts)))
    rows = [
        [fmpq(*poly.terms.get(monomial, 0).as_integer_ratio()) for poly in (*parts, target)] for monomial in monomials
    ]
    rows = [row if row[-1] >= 0 else [-value for value in row] for row in rows]
    basis = [len(parts) + number for number in range(len(rows))]  # each row starts on a variable of its own
    costs = [sum(column, fmpq()) for column in zip(*rows, strict=True)] or [fmpq()]
    while costs[-1] and (column := next((at for at, cost in enumerate(costs[:-1]) if cost > 0), None)) is not None:
        target.ring.spend(len(rows) * len(parts) // 60)
        _, _, chosen = min((row[-1] / row[column], basis[at], at) for at, row in enumerate(rows) if row[column] > 0)
        pivot = rows[chosen] = [value / rows[chosen][column] for value in rows[chosen]]
        basis[chosen] = column
        for row in (*rows, costs):
            if row is not pivot and (scale := row[column]):
                row[:] = [value - scale * step if step else value for value, step in zip(row, pivot, strict=True)]
    chosen_rows = zip(basis, rows, strict=True)
    found = {parts[at]: Fraction(str(row[-1])) for at, row in chosen_rows if at < len(parts) and row[-1] > 0}
    # The certificate is checked by addition, so the search above need not be trusted.
    return found if target.ring.total(part * weight for part, weight in found.items()) == target else None

"""An integral or a series with no closed form, as the difference of two atoms for each term of its body.

Such atoms are linear, and join ranges. A formal identity between them holds for all the ranges and bodies as written,
whatever the single terms do.
"""

from collections.abc import Callable

from derive import expressions as e
from derive.expressions.ranges import infinite_side
from derive.proof.analysis.unknowns import Unknown, term
from derive.proof.indexform.arrays import Array
from derive.proof.indexform.atoms import Monomial, NoProofError
from derive.proof.indexform.calls import argument, called, marked
from derive.proof.indexform.ring import Poly
from derive.proof.indexform.sums import open_sums, summed
from derive.proof.lowering import Lowering
from derive.proof.partitions import Parting

_LONGEST_SHIFT = 4


def height(item: e.Node) -> int:
    """How deeply binders are nested in it. Variables named by this never capture each other."""
    return isinstance(item, e.Binder) + max(map(height, item.args), default=0)


def as_atoms(lower: Lowering, item: e.Accumulation, parting: Parting, densities: set[e.FunctionSymbol]) -> Array:
    ring, is_series = lower.ring, isinstance(item, e.Series)
    x = Unknown(lower, item.variable, name=f"{type(item).__name__} {height(item)}")
    if is_series:
        lower.integers.floors[x.symbol] = -float("inf")

    def up_to(end: e.Expression | None, step: int) -> Callable[[Poly], Poly]:
        """Of a series, the terms before the end plus the step."""
        side = step * 2 - 1 if end is None else infinite_side(end)
        if side or end is None:
            return lambda body: called(type(item).__name__, argument(0, body) + marked(ring, "end", side), x.symbol)
        place = lower(end, parting).poly + (step if is_series else 0)
        shift = int(place.terms.get((), 0)) - 1 if is_series else 0
        if abs(shift) > _LONGEST_SHIFT:
            shift = 0

        def value(body: Poly) -> Poly:
            between = ring.total(x.at(body, place - max(shift, 0) + k) for k in range(abs(shift)))
            atom = called(type(item).__name__, argument(0, body) + argument(1, place - shift), x.symbol)
            return atom + between * (1 if shift > 0 else -1)

        return value

    start, end = up_to(item.lower, 0), up_to(item.upper, 1)
    is_finite = all(bound is not None and not infinite_side(bound) for bound in (item.lower, item.upper))

    body = e.substitute(item.body, {item.variable: x.symbol})
    is_whole = not is_series and (
        item.lower is None or (infinite_side(item.lower), infinite_side(item.upper)) == (-1, 1)
    )
    calls = (part for part in body.walk() if isinstance(part, e.Call) and part.function in densities and is_whole)
    masses = {
        lower(call, parting).poly
        for call in calls
        if call.arguments[:1] == (x.symbol,) and all(x.symbol not in other.symbols for other in call.arguments[1:])
    }

    def of_monomial(monomial: Monomial) -> Poly:
        factors, bound = open_sums(ring, monomial, x.holds)
        varying = ring.product(filter(x.holds, factors))
        if varying in masses:
            whole = ring.one
        elif varying == ring.one and is_finite:
            assert item.lower is not None and item.upper is not None
            whole = lower(item.upper - item.lower, parting).poly + int(is_series)
        else:
            whole = end(varying) - start(varying)
        return summed(ring.product(factor for factor in factors if not x.holds(factor)) * whole, bound)

    def of_cell(cell: Poly) -> Poly:
        total = ring.zero
        if is_series and is_finite:
            assert item.lower is not None and item.upper is not None
            cell, steps = _without_steps(x, cell)
            total = x.at(steps, lower(item.upper, parting).poly + 1) - x.at(steps, lower(item.lower, parting).poly)
        return total + cell.map_terms(of_monomial)

    return lower(body, parting).map(of_cell)


def _without_steps(k: Unknown, poly: Poly) -> tuple[Poly, Poly]:
    """What is left after the terms that telescope, and a u such that those are u(k + 1) − u(k)."""
    steps = k.ring.zero
    for key in k.grouped(poly):
        groups, earlier = k.grouped(poly), term(k.ring, key)
        try:
            later = k.at(earlier, k.poly + 1)
        except NoProofError:
            continue
        if key and key in groups:
            shorter = poly + (later - earlier) * groups[key]
            if len(shorter.terms) <= len(poly.terms) - 2:
                poly, steps = shorter, steps - earlier * groups[key]
    return poly, steps

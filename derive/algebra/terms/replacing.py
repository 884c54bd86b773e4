"""Use equations between terms as rewrite rules."""

from collections.abc import Iterable, Sequence

from derive.algebra.terms.arithmetic import add, factors, from_factors, multiply, power, times, trace
from derive.algebra.terms.atoms import Atom, Inner, Term, Total, chained, summands
from derive.algebra.terms.operations import with_atom

Rule = tuple[Term, Term]


def replaced(term: Term, rules: Iterable[Rule]) -> Term:
    """The term with each rule's right side for its left, among its own factors or summands."""
    for left, right in rules:
        if left.atoms and (left if left.is_scalar else left.array).symbols <= term.symbols and _may_divide(left):
            for _ in range(len(term.atoms) + 1):
                new = _once(term, left, right) or (None if left.is_scalar else _once(term, left.T, right.T))
                if new is None:
                    break
                term = new
    return term


def _may_divide(left: Term) -> bool:
    """An array's rule is divided by its coefficient, but cv = 0 does not give v = 0."""
    return left.is_scalar or all(n < 0 or atom.is_nonzero for atom, n in left.scalars)


def _once(term: Term, left: Term, right: Term) -> Term | None:
    for at, atom in enumerate(term.atoms):
        if new := _in_atom(atom, left, right):
            return with_atom(term, at, new)
    if left.is_scalar:
        rest = _divided(term.coefficient, left, len(left.scalars) == 1)
        return times(rest[0], power(right, rest[1]), term.array) if rest else None
    found = _in_chain(term.chain, left, right)
    return multiply(term.coefficient, found) if found else None


def _divided(term: Term, left: Term, any_power: bool) -> tuple[Term, int] | None:
    """What remains of a product of factors without a power of `left`, and that power."""
    exponents = {atom.key: exponent for atom, exponent in factors(term)}
    ratios = [exponents.get(atom.key, 0) / exponent for atom, exponent in factors(left)]
    repeats = int(ratios[0]) if any_power else int(min(ratios) >= 1)
    if not repeats:
        return None
    for atom, exponent in factors(left):
        exponents[atom.key] -= repeats * exponent
    rest = from_factors([(atom, exponents[atom.key]) for atom, _ in factors(term)], term.axes)
    return multiply(rest, power(Term(left.number), -repeats)).scaled(term.number), repeats


def _in_atom(atom: Atom, left: Term, right: Term) -> Term | None:
    if isinstance(atom, Total) and atom.axes == left.axes and len(wanted := summands(left)) > 1:
        for sign in (1, -1):
            keys = {part.scaled(sign).key for part in wanted}
            places = [at for at, part in enumerate(atom.contents) if part.key in keys]
            if len(places) == len(keys):
                kept = [part for at, part in enumerate(atom.contents) if at not in places]
                return add([*kept[: places[0]], right.scaled(sign), *kept[places[0] :]])
    if isinstance(atom, Inner) and len(left.chain) > 1 and (found := _in_chain(atom.links, left, right)):
        return trace(found)
    return None


def _in_chain(chain: Sequence[Atom], left: Term, right: Term) -> Term | None:
    keys, wanted = [atom.key for atom in chain], [atom.key for atom in left.chain]
    for at in range(len(keys) - len(wanted) + 1) if wanted else ():
        if keys[at : at + len(wanted)] == wanted:
            before, after = chained(tuple(chain[:at]), left.rows), chained(tuple(chain[at + len(wanted) :]), left.cols)
            return times(before, multiply(power(left.coefficient, -1), right), after)
    return None

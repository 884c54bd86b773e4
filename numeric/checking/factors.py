"""Wrong signs, wrong factors and surplus terms: solve for the multiple of each part that would close the gap."""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

import sympy

from derive import expressions as e
from derive.expressions.building import count, filled, number, times
from numeric.checking.edits import Candidate, Site, unsigned
from numeric.oracle import Probe

_LARGEST = 12  # numerator or denominator of a factor
_MULTIPLES = {"1/2": "half", "2": "twice", "1/3": "a third of", "1/4": "a quarter of"}
_HOLDERS = e.Relation | e.Add | e.Apply | e.Reduction | e.Inverse | e.Divide  # whose operands are rescaled


class Factor(NamedTuple):
    """ratio · above / below"""

    ratio: sympy.Rational
    above: e.Expression | None = None
    below: e.Expression | None = None

    @property
    def is_number(self) -> bool:
        return self.above is None and self.below is None

    @property
    def oddness(self) -> float:
        """How unlikely it is as a slip."""
        symbolic = sum(len(list(part.walk())) for part in (self.above, self.below) if part is not None)
        return abs(self.ratio.p) * self.ratio.q + 1.5 * symbolic + 0.4 * (self.ratio.p < 0)


def rescalings(claim: e.Relation, places: Sequence[Site], probe: Probe) -> Iterator[Candidate]:
    """The likeliest first: a whole side before a part, the right before the left, a sign before a factor."""
    units = _units(claim, probe)
    found = [
        (not isinstance(site.parent, e.Relation), site.side == "left", factor.oddness or 1.5, order, factor, site)
        for order, site in enumerate(places)
        if isinstance(site.parent, _HOLDERS)
        for factor in _factors(site, claim, probe, units)
    ]
    for *_, factor, site in sorted(found, key=lambda item: item[:4]):
        yield _candidate(site, factor)


def _units(claim: e.Relation, probe: Probe) -> list[tuple[float, Factor]]:
    """What a factor may be besides a small fraction, each with its value at the counterexample."""
    sizes = [count(size) for size in sorted(e.size_symbols(claim), key=str)]
    scalars = sorted((symbol for symbol in claim.symbols if symbol.is_scalar and not symbol.family), key=str)
    atoms = [*sizes, *scalars][:6]
    fractions: list[tuple[Any, Any]] = [(None, None)]
    for atom in [*atoms, *(e.Power(atom, number(2)) for atom in atoms)]:
        fractions += [(atom, None), (None, atom)]
    for size in sizes:
        fractions += [(size - 1, size), (size, size - 1)]
    values = [[1.0 if part is None else probe.number(part) for part in fraction] for fraction in fractions]
    return [
        (top / bottom, Factor(sympy.S.One, *parts))
        for (top, bottom), parts in zip(values, fractions, strict=True)
        if top and bottom and 0 < abs(top / bottom) < math.inf
    ]


def _factors(site: Site, claim: e.Relation, probe: Probe, units: list[tuple[float, Factor]]) -> list[Factor]:
    without = site.with_(lambda: filled(0, site.part.axes))
    needed = probe.factor(without, claim) if without else None
    if needed is not None and abs(needed) < 1e-30:
        surplus = isinstance(site.parent, e.Add) and (site.side == "right" or site.parent is claim.left)
        return [Factor(sympy.S.Zero)] * surplus
    found = []
    for value, unit in units if needed else ():
        if needed and abs(needed / value) <= _LARGEST:
            ratio = Fraction(needed / value).limit_denominator(_LARGEST)
            if 0 < abs(ratio.numerator) <= _LARGEST and math.isclose(ratio, needed / value, rel_tol=1e-9):
                found.append(unit._replace(ratio=sympy.Rational(ratio)))
    if found or isinstance(site.parent, e.Relation):
        return sorted(found, key=lambda factor: factor.oddness)[:3]
    # Inside a function, the gap is not linear in the part.
    return [Factor(sympy.Rational(ratio)) for ratio in ("-1", "2", "1/2")]


def _candidate(site: Site, factor: Factor) -> Candidate:
    side, shown, whole = site.side, unsigned(site.part), isinstance(site.parent, e.Relation)
    if factor.ratio == 0:
        without = site.with_(lambda: filled(0, site.part.axes))
        return Candidate("term", f"the term {shown} on the {side} should not be there", without and _tidied(without))
    new = scaled(site.part, factor)
    edited = site.with_(lambda: new)
    if factor == (-1, None, None):
        words = "the sign is flipped" if whole else f"the sign of {shown} on the {side} is flipped"
        return Candidate("sign", words, edited)
    if not whole:
        old, new = (shown, unsigned(new)) if factor.ratio > 0 else (site.part, new)
        words = f"on the {side}, {old} should be {new}"
    elif factor.is_number:
        multiple = _MULTIPLES.get(str(1 / factor.ratio), f"{number(1 / factor.ratio)} times")
        words = f"the {side} side is {multiple} the {'left' if side == 'right' else 'right'}"
    else:
        words = f"the {side} side lacks a factor of {scaled(number(1), factor)}"
    return Candidate("factor", words, edited)


def _tidied(part: Any) -> Any:
    """Without the zero that stands for a dropped term."""
    if isinstance(part, e.Add):
        kept = tuple(_tidied(term) for term in part.terms if term != filled(0, term.axes))
        return e.Add(kept) if len(kept) > 1 else kept[0] if kept else part
    return part if isinstance(part, e.Named) else part.map_children(_tidied)


def _peeled(term: e.Expression) -> tuple[sympy.Rational, e.Expression | None]:
    """Its number in front, and the rest."""
    match term:
        case e.Number(value):
            return value, None
        case e.Negate(operand):
            value, rest = _peeled(operand)
            return -value, rest
        case e.Divide(e.Number(top), e.Number(bottom)) if bottom:
            return top / bottom, None
        case e.Multiply(first, second) | e.MatMul(first, second):
            value, rest = _peeled(first)
            return value, second if rest is None else term if rest is first else type(term)(rest, second)
    return sympy.S.One, term


def scaled(term: e.Expression, factor: Factor) -> e.Expression:
    """The product, with its numbers merged as a person would write them."""
    ratio, above, below = factor
    value, rest = _peeled(term)
    size = abs(value * ratio)
    front: e.Expression | None = None if size == 1 else number(size)
    if not factor.is_number:
        top, bottom = _beside(size.p, above), _beside(size.q, below)
        front = top if bottom == number(1) else e.Divide(top, bottom)
    result = (front or number(1)) if rest is None else rest if front is None else times(front, rest)
    return e.Negate(result) if value * ratio < 0 else result


def _beside(whole: int, factor: e.Expression | None) -> e.Expression:
    return number(whole) if factor is None else factor if whole == 1 else e.Multiply(number(whole), factor)

"""The small slips that people make, each as an edit that undoes it."""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

from derive import expressions as e
from derive.errors import InputError
from derive.expressions.building import number, power, times

_OF_CHANCE = e.Probability | e.Density | e.Information | e.ConditionalMean | e.ConditionalCovariance
_WHOLE = e.Named | e.Derivative | e.At | e.Entry | e.Member | e.Indicator | _OF_CHANCE


class Candidate(NamedTuple):
    kind: str
    words: str
    edited: e.Relation | None  # None if the shapes do not allow it


@dataclass(frozen=True)
class Site:
    """One occurrence of a part in a relation."""

    part: e.Expression
    parent: e.Node
    side: str  # "left" or "right"
    put: Callable[[e.Expression], Any]  # gives the relation with something else there

    def with_(self, build: Callable[[], e.Expression]) -> e.Relation | None:
        """None if the shapes do not allow it."""
        try:
            return self.put(build())
        except InputError:
            return None


def sites(relation: e.Relation) -> Iterator[Site]:
    """The right side's parts, then the left's, outermost first. What the claim is about is taken as meant."""
    for side, put in (
        ("right", lambda new: e.Relation(relation.left, relation.operator, new)),
        ("left", lambda new: e.Relation(new, relation.operator, relation.right)),
    ):
        pending = [Site(getattr(relation, side), relation, side, put)]
        for site in pending:
            yield site
            subject = side == "left" and isinstance(site.part, e.Expectation | e.Covariance)
            if not subject and not isinstance(site.part, _WHOLE):
                children = (
                    site.part.args[:1] if isinstance(site.part, e.Reduction | e.Binder | e.Order) else site.part.args
                )
                editable = ((k, child) for k, child in enumerate(children) if not isinstance(child, e.FunctionSymbol))
                pending += [Site(child, site.part, side, _putter(site, k)) for k, child in editable]


def _putter(site: Site, position: int) -> Callable[[e.Expression], Any]:
    children = site.part.args
    return lambda new: site.put(site.part.func(*children[:position], new, *children[position + 1 :]))


def unsigned(term: e.Expression) -> e.Expression:
    return term.operand if isinstance(term, e.Negate) else term


def _factors(product: e.Expression) -> list[e.Expression]:
    return [*_factors(product.left), *_factors(product.right)] if isinstance(product, e.MatMul) else [product]


def _product(factors: list[e.Expression]) -> e.Expression:
    return factors[0] if len(factors) == 1 else times(_product(factors[:-1]), factors[-1])


Edit = tuple[str, str, Callable[[], e.Expression]]  # its kind, its description with {} for the part, and the new part


def surplus_powers(site: Site) -> Iterator[Edit]:
    if isinstance(part := site.part, e.Power | e.MatrixPower):
        yield "power", "{} should have no power", lambda: part.base


def reshapings(site: Site) -> Iterator[Edit]:
    """Slips of transposes, inverses, powers and order."""
    part = site.part
    match part:
        case e.Probability(outcomes, given) if given:
            yield "condition", "{} should be the other way round", lambda: replace(part, outcomes=given, given=outcomes)
            for left in (tuple(other for other in given if other != dropped) for dropped in given):
                yield "independence", "{} has a condition too many", partial(replace, part, given=left)
        case e.Divergence(left, right) | e.CrossEntropy(left, right) if left != right:
            yield "order", "the laws of {} should be the other way round", partial(type(part), right, left)
        case e.Transpose(operand):
            yield "transpose", "{} should not be transposed", lambda: operand
        case e.Inverse(operand):
            yield "inverse", "{} should not be inverted", lambda: operand
        case e.Apply("sqrt", operand):
            yield "power", "{} should have no root", lambda: operand
        case e.Divide(top, bottom):
            yield "inverse", "{} is upside down", lambda: e.Divide(bottom, top)
        case e.MatMul() if not isinstance(site.parent, e.MatMul):
            factors = _factors(part)
            orders = [factors[::-1], *(factors[k:] + factors[:k] for k in (1, -1) if len(factors) > 2)]
            orders += [[*factors[:k], factors[k + 1], factors[k], *factors[k + 2 :]] for k in range(len(factors) - 1)]
            for order in orders:
                yield "order", "the factors of {} are in the wrong order", lambda order=order: _product(order)  # type: ignore[misc]
            flipped = [factor.operand if isinstance(factor, e.Transpose) else factor.T for factor in factors]
            for first, last in itertools.combinations(range(min(len(factors), 5)), 2):
                moved = [flipped[k] if k in (first, last) else factor for k, factor in enumerate(factors)]
                yield "transpose", "in {}, the wrong factor is transposed", lambda moved=moved: _product(moved)  # type: ignore[misc]
    # Under a power, a function or a fraction bar, the factor that is needed cannot be solved for.
    if isinstance(site.parent, e.Add | e.Apply | e.Inverse) and not isinstance(part, e.Add):
        flipped_part = part.operand if isinstance(part, e.Negate) else e.Negate(part)
        yield "sign", "the sign of {} is flipped", lambda: flipped_part
        yield "factor", "{} should be doubled", lambda: times(number(2), part)
        yield "factor", "{} should be halved", lambda: e.Divide(part, number(2))
    is_counted = isinstance(site.parent, e.Apply) or (isinstance(site.parent, e.Power) and site.parent.exponent is part)
    for shift in (1, -1) if is_counted and part.is_scalar and isinstance(part, e.Symbol | e.Count) else ():
        yield "shift", f"{{}} should be {part + shift}", partial(part.__add__, shift)
    if part.rows == part.cols and not isinstance(part, e.Number | e.Negate | e.Identity | e.Zeros):
        if not part.is_scalar and not isinstance(part, e.Transpose) and not isinstance(site.parent, e.Transpose):
            yield "transpose", "{} lacks a transpose", lambda: e.Transpose(part)
        if not isinstance(part, e.Inverse) and not isinstance(site.parent, e.Inverse):
            yield "inverse", "{} lacks an inverse", lambda: e.Inverse(part)
        if isinstance(part, e.Symbol | e.Named | e.Norm | e.Entry | e.Bracket | e.Add | e.Count):
            yield "power", "{} lacks a square", lambda: power(part, number(2))
        if part.is_scalar and isinstance(site.parent, e.Relation | e.Divide) and not isinstance(part, e.Symbol):
            yield "power", "{} lacks a root", lambda: e.Apply("sqrt", part)


def _is_name(part: e.Node) -> bool:
    return (isinstance(part, e.Symbol) and not part.family) or (isinstance(part, e.Named) and not part.arguments)


def substitutions(site: Site, relation: e.Relation) -> Iterator[Edit]:
    """A wrong index, or a wrong symbol in place of another that the claim has."""
    part = site.part
    if site.side == "left" or not isinstance(part, e.Symbol | e.Named | e.Entry | e.Member | e.Count):
        return
    usable = {symbol for symbol in relation.symbols if not symbol.family}
    others = dict.fromkeys(
        other for other in relation.walk() if other in usable or isinstance(other, e.Count | e.Index) or _is_name(other)
    ) | dict.fromkeys(map(e.Count, sorted(e.size_symbols(relation), key=str)))
    for other in others:
        if isinstance(other, e.Index):
            for index in sorted(part.free_indices - {other}, key=str):
                if index.size == other.size:
                    changed = e.substitute(part, {index: other})
                    yield "index", f"{{}} should be {changed}", lambda changed=changed: changed  # type: ignore[misc]
        elif (
            (type(other) is type(part) or (_is_name(other) and _is_name(part)))
            and other != part
            and other.axes == part.axes
        ):
            yield "symbol", f"{{}} should be {other}", lambda other=other: other  # type: ignore[misc]

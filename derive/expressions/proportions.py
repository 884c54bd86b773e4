"""What ∝ and "+ const" mean: an equation between the sides at two values of the variables."""

import dataclasses
from collections.abc import Sequence
from typing import Any, NamedTuple

from derive.errors import UnsupportedError
from derive.expressions.binders import UpTo
from derive.expressions.leaves import Index, Symbol
from derive.expressions.notation import Inner
from derive.expressions.probability import Distributed, IndependentGiven, Takes, Valued
from derive.expressions.randomness import law_depending_on, variables_in
from derive.expressions.statements import Gaussian, Independent, Random, Relation, Statement
from derive.expressions.substitution import fresh, substitute


class TwoPoints(NamedTuple):
    equation: Relation
    hypotheses: tuple[Statement, ...]  # those on the variables hold of their twins too
    twins: frozenset[Symbol | Index]


def at_two_points(claim: UpTo, hypotheses: Sequence[Statement]) -> TwoPoints:
    """L − R is the same at both, or for ∝, L and R are in the same ratio."""
    taken = [part for item in (claim, *hypotheses) for part in item.walk() if isinstance(part, Symbol | Index)]
    twins: dict[Any, Any] = {}
    for variable in claim.variables:
        twins[variable] = _twin(variable, [*taken, *twins.values()])
    for variable in claim.variables:
        if variable not in variables_in(claim) and (law := law_depending_on(variable, claim, hypotheses)):
            raise UnsupportedError(f"{law} makes a mean or a probability depend on {variable}, which it does not show")
    copies = []
    for fact in (fact for fact in hypotheses if fact.symbols & twins.keys() and not _is_of_laws(fact)):
        if isinstance(fact, Relation) and fact.operator == "=" and not fact.symbols <= twins.keys():
            raise UnsupportedError(f"{fact} ties other symbols to those that vary; define them as functions")
        copies.append(substitute(fact, twins))
    left, right = claim.left, claim.right
    other_left, other_right = substitute(left, twins), substitute(right, twins)
    if claim.kind == "term":
        equation = Relation(left - right, "=", other_left - other_right)
    elif left.is_scalar:
        equation = Relation(left * other_right, "=", other_left * right)
    else:
        equation = Relation(Inner(other_right, other_right) * left, "=", Inner(other_left, other_right) * right)
    if not twins and (left.is_scalar or claim.kind == "term"):
        raise UnsupportedError("it does not say what varies, and what is constant")
    return TwoPoints(equation, (*hypotheses, *copies), frozenset(twins.values()))


def _is_of_laws(fact: Statement) -> bool:
    """Such a hypothesis holds at all values of its variables already."""
    return any(
        isinstance(part, Takes | Distributed | Gaussian | Independent | IndependentGiven | Random | Valued)
        for part in fact.walk()
    )


def _twin(variable: Any, taken: list[Symbol | Index]) -> Any:
    twin = fresh(variable, taken)
    if isinstance(variable, Symbol) and variable.label:
        return dataclasses.replace(twin, label=f"{{{variable.label}}}'")
    return twin

"""What an equation with O(·) says: which variables tend where, and what bounds what."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

from derive.errors import UnsupportedError
from derive.expressions.analysis import Derivative
from derive.expressions.base import Expression, Node
from derive.expressions.binders import Binder, Infinity, Order
from derive.expressions.building import filled
from derive.expressions.leaves import Number, Symbol
from derive.expressions.operations import Add, Apply, Divide, Inverse, Negate, Power
from derive.expressions.properties import HasProperty
from derive.expressions.statements import Relation, Statement
from derive.expressions.substitution import substitute, unfold


class Estimate(NamedTuple):
    """Each of the `gaps` is at most a constant times the largest of the `allowances`, on one of the `approaches`."""

    gaps: list[Expression]
    allowances: list[Expression]
    approaches: list[dict[Symbol, Expression]]  # the point of each variable; all move together
    is_little: bool  # the ratio must tend to 0


def orders_in(item: Node) -> list[Order]:
    return list(dict.fromkeys(part for part in item.walk() if isinstance(part, Order)))


def estimate_of(claim: Relation, hypotheses: Sequence[Statement]) -> Estimate:
    if claim.operator != "=":
        raise UnsupportedError("O(·) is only checked in an equation")
    if any(isinstance(part, Binder | Derivative) and orders_in(part) for part in claim.walk()):
        raise UnsupportedError("O(·) is not checked inside a limit, an integral or a derivative")
    zeros = {order: filled(0, order.axes) for order in orders_in(claim)}

    def effects(side: Expression) -> list[Expression]:
        plain = substitute(side, zeros)
        return [substitute(side, zeros | {order: order.body}) - plain for order in orders_in(side)]

    wider, other = (claim.right, claim.left) if orders_in(claim.right) else (claim.left, claim.right)
    approaches, kinds = _approaches(orders_in(wider), hypotheses), {order.is_little for order in orders_in(claim)}
    if len(kinds) > 1 or (True in kinds and orders_in(other)):
        raise UnsupportedError("o(·) is only checked on one side, and without O(·)")
    for fact in hypotheses:
        moves = any(fact.symbols & approach.keys() for approach in approaches)
        if moves and isinstance(fact, Relation) and fact.operator == "=":
            raise UnsupportedError(f"{fact} ties other symbols to those that tend to a limit; define them as functions")
    return Estimate([substitute(other - wider, zeros), *effects(other)], effects(wider), approaches, True in kinds)


def grows(order: Order, symbol: Symbol) -> bool:
    """Whether the symbol stands where it belongs to an estimate for large values, as in 1/n and log n."""
    for part in unfold(order.body).walk():
        match part:
            case Divide(denominator=below) | Inverse(below) | Power(below, Negate()) | Apply("log" | "exp", below):
                if symbol in below.symbols:
                    return True
            case Power(below, Number(value)) if value < 0 and symbol in below.symbols:
                return True
    return False


def _approaches(orders: list[Order], hypotheses: Sequence[Statement]) -> list[dict[Symbol, Expression]]:
    """Unless it is stated, x tends to a in O(x − a); integers and the n of O(1/n) grow; and all else tends to 0."""
    if stated := {order.variable: order.point for order in orders if order.variable and order.point}:
        return [stated]
    parts = [part for order in orders for part in unfold(order.body).walk()]
    for part in parts:
        match part:
            case Add((Symbol() as variable, Negate(point))) if variable not in point.symbols:
                return [{variable: point}]
    symbols = sorted(frozenset[Symbol]().union(*(order.symbols for order in orders)), key=str)
    if not symbols or any(symbol.family for symbol in symbols):
        raise UnsupportedError(f"it is not known what tends to a limit in {orders[0]}")
    falling = [symbol for symbol in symbols if any(grows(order, symbol) for order in orders)]
    points = {
        symbol: Infinity()
        if symbol.is_scalar and (symbol in falling or HasProperty(symbol, "integer") in hypotheses)
        else filled(0, symbol.axes)
        for symbol in symbols
    }
    alone = ({symbol: point} for symbol, point in points.items() if len(points) > 1)
    return list(itertools.chain([points], alone))

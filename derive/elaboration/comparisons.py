"""Equations and inequalities between values, with the shapes that people leave to the reader."""

from itertools import pairwise

from derive import expressions as e
from derive.elaboration import arithmetic, places
from derive.elaboration.choices import Others
from derive.elaboration.context import Elaborator
from derive.errors import UnsupportedError
from derive.tex import syntax as s

EQUAL = ("=", ":=", "=:")
ORDERS = ("<", "<=", ">", ">=")


def compare(at: Elaborator, left: e.Expression, operator: str, right: e.Expression, span: s.Span) -> e.Relation:
    left, right = at.alike((left, right))
    operator = "=" if operator in EQUAL else operator
    if operator in ("prec", "preceq"):
        left, operator, right = right, operator.replace("prec", "succ"), left
    if operator in ("succ", "succeq") and max(len(left.shape), len(right.shape)) == 1:
        operator = ">" if operator == "succ" else ">="  # of vectors, entry by entry
    is_square = left.rows is not None and len({*left.axes, *right.axes}) == 1
    if is_square and operator in ORDERS and at.choose(("definite", span), False, True, others=Others.USUAL):
        at.note(f"{span.text} speaks of definiteness")
        operator = operator.replace(">", "succ").replace("<", "prec").replace("=", "eq")
        return compare(at, left, operator, right, span)
    if operator in ("succ", "succeq"):
        left, right = at.square(left), at.square(right)
    array, scalar = (right, left) if left.is_scalar else (left, right)
    if scalar.is_scalar and array.shape:
        zero = arithmetic.is_zero(scalar)
        ordered = zero and operator in ORDERS and array.rows == array.cols
        if ordered and at.choose(("definite", span), True, False, others=Others.USUAL):
            at.note(f"{span.text} speaks of definiteness")
            larger, smaller = (left, right) if ">" in operator else (right, left)
            return compare(at, larger, "succeq" if "=" in operator else "succ", smaller, span)
        is_product = isinstance(array, e.MatMul) and array.rows == array.cols and operator == "="
        if is_product and scalar == e.building.number(1) and at.choose(("unit", span), False, True, cost=8):
            at.note("1 is the identity")  # as physicists write it
            left, right = (e.Identity(array.rows) if side is scalar else side for side in (left, right))
        if zero or (operator in ORDERS and isinstance(scalar, e.Number | e.Symbol)):
            left, right = arithmetic.spread(left, array.axes), arithmetic.spread(right, array.axes)
    return places.compared(at, left, operator, right)


def comparisons(at: Elaborator, chain: s.Chain) -> list[e.Relation]:
    """The links of a chain that may only compare, as under a sum or in an indicator."""
    if chain.relations == ("in",) and isinstance(chain.members[1], s.Group | s.Name | s.Sub | s.Sup):
        facts = at.statements(chain)  # an interval's bounds
        if facts and all(isinstance(fact, e.Relation) for fact in facts):
            return [fact for fact in facts if isinstance(fact, e.Relation)]
    if not set(chain.relations) <= {"=", "!=", *ORDERS}:
        raise chain.span.error("only a comparison can stand here", "", UnsupportedError)
    values = [at.read(member) for member in chain.members]
    return [compare(at, a, sign, b, chain.span) for (a, b), sign in zip(pairwise(values), chain.relations, strict=True)]

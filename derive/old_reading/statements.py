"""Clauses as statements: comparisons, memberships, laws, and properties said in words."""

from __future__ import annotations

from functools import reduce
from itertools import pairwise, product
from typing import TYPE_CHECKING, Any

from derive import expressions as e
from derive.errors import UnsupportedError
from derive.expressions.building import filled, number
from derive.old_reading import arithmetic, brackets, laws, places, reductions, variables
from derive.old_reading import syntax as s
from derive.old_reading.heads import range_of
from derive.old_reading.properties import perpendicular, properties_of
from derive.old_reading.sets import space_of
from derive.old_reading.usage import names_in

if TYPE_CHECKING:
    from derive.old_reading.elaborator import Elaborator

_EQUAL = ("=", ":=", "=:")
_ORDERS = ("<", "<=", ">", ">=")
_LAWS = ("~", "iid", "ind")
INEXACT = {"approx": "≈", "propto": "∝", "gets": "←", "to": "→"}


def _each(at: Elaborator, item: s.Syntax) -> list[e.Expression]:
    """The values of `x, y` or of `x_1, …, x_n`; the latter as x_i with a free index."""
    values = []
    for part in s.listed(item):
        if isinstance(part, s.Run):
            index = places.free_index(at, part.index.stem)
            with at.within(indices=at.frame.indices | {index.name: index}):
                values.append(at.read(part.template))
            if reductions.bounds_of(at, at.current(index), at.read(part.first), at.read(part.last), part):
                raise part.span.error("chalkproof handles a list of all the entries only", "", UnsupportedError)
        else:
            values.append(at.read(part))
    return values


def compare(at: Elaborator, left: e.Expression, operator: str, right: e.Expression, span: s.Span) -> e.Relation:
    left, right = at.alike((left, right))
    operator = "=" if operator in _EQUAL else operator
    if operator in ("prec", "preceq"):
        left, operator, right = right, operator.replace("prec", "succ"), left
    if operator in ("succ", "succeq"):
        left, right = at.square(left), at.square(right)
    array, scalar = (right, left) if left.is_scalar else (left, right)
    if scalar.is_scalar and array.shape:
        zero = arithmetic.is_zero(scalar)
        ordered = zero and operator in _ORDERS and array.rows == array.cols
        if ordered and at.choose(("definite", span), True, False, ambiguous=True):
            at.note(f"{span.text} speaks of definiteness")
            larger, smaller = (left, right) if ">" in operator else (right, left)
            return compare(at, larger, "succeq" if "=" in operator else "succ", smaller, span)
        if zero or (operator in _ORDERS and isinstance(scalar, e.Number | e.Symbol)):
            left, right = arithmetic.spread(left, array.axes), arithmetic.spread(right, array.axes)
    return places.compared(at, left, operator, right)


def comparisons(at: Elaborator, chain: s.Chain) -> list[e.Relation]:
    """The links of a chain that may only compare, as under a sum or in an indicator."""
    if not set(chain.relations) <= {"=", "!=", *_ORDERS}:
        raise chain.span.error("only a comparison can stand here", "", UnsupportedError)
    values = [at.read(member) for member in chain.members]
    return [compare(at, a, sign, b, chain.span) for (a, b), sign in zip(pairwise(values), chain.relations, strict=True)]


def _membership(at: Elaborator, value: e.Expression, item: s.Syntax) -> list[e.Statement]:
    space = space_of(item)
    if space.whole:
        raise item.span.error("only a size can be declared a whole number", "", UnsupportedError)
    value = variables.shaped(at, value, space.axes and at.sizes.axes(space.axes), str(value))
    found: list[e.Statement] = []
    for sign, bound in space.bounds:
        limit = at.read(bound)
        found.append(e.Relation(value, sign, arithmetic.spread(limit, value.axes)))
    if space.symmetric and not found:
        found.append(e.Relation(value, "=", value.T))
    if space.special == "orthogonal":
        found.append(e.Relation(e.MatMul(value.T, value), "=", e.Identity(value.cols)))
    if space.special == "simplex":
        found.append(e.Relation(e.MatMul(filled(1, value.axes).T, value), "=", number(1)))
    if space.values:
        found.append(e.InSet(value, tuple(each for part in space.values for each in _signed(at, part))))
    return found


def _signed(at: Elaborator, item: s.Syntax) -> list[e.Expression]:
    if isinstance(item, s.Terms) and item.signs == ("±",):
        value = at.read(item.items[0])
        return [_negated(value), value]
    if isinstance(item, s.Run):
        raise item.span.error("chalkproof handles sets of a few listed values only", "", UnsupportedError)
    value = at.read(item)
    return [_negated(value.operand) if isinstance(value, e.Negate) else value]


def _negated(value: e.Expression) -> e.Expression:
    return e.Number(-value.value) if isinstance(value, e.Number) else e.Negate(value)


def _check_constant(at: Elaborator, chain: s.Chain) -> None:
    """A last + C that stands nowhere else means 'some constant', not every one."""
    last = chain.members[-1]
    if chain.relations and isinstance(last, s.Terms) and s.is_letter(letter := last.items[-1], "C"):
        is_alone = sum(part == letter for part in chain.walk()) == 1 and ("C", "") not in at.guessed
        if is_alone and "C" not in at.scope.forms and chain not in at.scope.hypotheses:
            at.doubt(letter.span, "an unnamed constant cannot be checked", "Write the constant out, or declare C.")


def _optimality(at: Elaborator, chain: s.Chain) -> e.Statement | None:
    """argmin_w L = v, as the claim that no w does better than v."""
    if chain.relations != ("=",) or at.scope.document or chain in at.scope.hypotheses:
        return None
    for optimum, other in (chain.members, chain.members[::-1]):
        terms = optimum if isinstance(optimum, s.Terms) else s.Terms(optimum.span, (optimum,), ("+",))
        head, *body = s.factors_of(terms.items[0])
        operator, lower = s.operator_of(head), s.scripts_of(head)[0]
        is_free = len(lower) == 1 and not isinstance(lower[0], s.Chain)
        if operator in ("argmin", "argmax") and is_free and body and terms.signs[0] == "+":
            loss = at.read(s.Terms(optimum.span, (s.row_of(tuple(body)), *terms.items[1:]), terms.signs))
            variable, point = at.alike((at.read(lower[0]), at.read(other)))
            is_constrained = any(names_in(lower[0]) & names_in(fact) for fact in at.scope.hypotheses)
            if isinstance(variable, e.Symbol) and variable in loss.symbols and not is_constrained:
                at.note(f"the claim is that no {variable} does better")
                return e.Relation(e.At(loss, variable, point), "<=" if operator == "argmin" else ">=", loss)
    return None


def chain_of(at: Elaborator, chain: s.Chain) -> tuple[list[e.Expression], list[e.Statement]]:
    """The values of the members that have one, and the statements that link them."""
    if found := range_of(chain):
        if (last := reductions.as_size(at.read(found[1]))) is not None:
            at.defaults += [(1, places.free_index(at, name).size, last) for name in found[0]]
        return [], []
    if optimality := _optimality(at, chain):
        return [], [optimality]
    conditioned = isinstance(first := chain.members[0], s.Group) and first.given and not first.opening
    if conditioned and chain.relations[:1] and chain.relations[0] in _LAWS:
        at.conditioned.update(*(at.read(part).symbols for part in first.given))  # type: ignore[attr-defined]
        first = s.Group(first.span, "", first.items)  # type: ignore[attr-defined]
    _check_constant(at, chain)
    subjects = _each(at, first) if chain.relations else [at.read(first)]
    members, links, in_law = subjects[:1], list[e.Statement](), False
    for sign, item in zip(chain.relations, chain.members[1:], strict=True):
        if sign in _LAWS or (in_law and laws.is_normal_law(item)):
            in_law = True
            links += [statement for subject in subjects for statement in laws.law_of(at, subject, item)]
            if sign in ("iid", "ind"):
                links.append(
                    e.Independent(
                        tuple(map(at.current, subjects)), identical=sign == "iid" and _is_shared(links[-1], subjects)
                    )
                )
        elif sign == "in":
            links += [statement for subject in subjects for statement in _membership(at, subject, item)]
        else:
            following = _each(at, item)
            if sign in INEXACT:
                at.alike((subjects[0], following[0]))
            elif sign == "perp":
                links += [perpendicular(at, *pair) for pair in product(subjects, following)]
            else:
                links += [compare(at, left, sign, right, chain.span) for left, right in product(subjects, following)]
            members.append(following[0])
            subjects = following
    conditions = [brackets.indicator(at, condition) for condition in chain.where]
    return list(map(at.current, members)), [_restricted(link, conditions, chain.span) for link in links]


def _is_shared(law: Any, subjects: list[e.Expression]) -> bool:
    """Whether the law is the same for each index: authors write i.i.d. even over N(μ_i, σ²)."""
    return not any(part.free_indices for part in law.args[1:])


def _restricted(link: e.Statement, conditions: list[e.Expression], span: s.Span) -> e.Statement:
    if not conditions:
        return link
    if not isinstance(link, e.Relation) or link.operator not in ("=", "<=", ">="):
        raise span.error(
            "only an equation or a weak inequality can be restricted to some indices", "", UnsupportedError
        )
    weight = reduce(e.Multiply, conditions)
    left, right = (side if arithmetic.is_zero(side) else e.Multiply(weight, side) for side in (link.left, link.right))
    return e.Relation(left, link.operator, right)


def statements_of(at: Elaborator, clause: s.Syntax) -> list[e.Statement]:
    if isinstance(clause, s.Property):
        return properties_of(at, clause, [value for subject in clause.subjects for value in _each(at, subject)])
    if not isinstance(clause, s.Chain) or not clause.relations:
        raise clause.span.error(
            "this states nothing", r"Give an equation, an inequality, or a shape as in x \in \mathbb{R}^n."
        )
    for sign in set(clause.relations) & set(INEXACT):
        raise clause.span.error(f"a formula with {INEXACT[sign]} cannot be checked or assumed", "", UnsupportedError)
    return chain_of(at, clause)[1]

"""Read from a hypothesis how to meet it: an equation to solve, or a kind of value to draw for one expression."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import IntEnum, auto
from typing import Any, TypeAlias

import sympy
from flint import fmpq

from derive import expressions as e
from derive.expressions.forms import bare, is_zero
from derive.expressions.statements import MIRRORED
from numeric.oracle.points.draws import Drawer, Style
from numeric.oracle.values import matrices
from numeric.oracle.values.budget import Undefined
from numeric.oracle.values.evaluator import Evaluator
from numeric.oracle.values.jets import ONE, ZERO
from numeric.oracle.values.matrices import Array
from numeric.oracle.values.properties import PATTERNS, masked, nearest_integer
from numeric.oracle.values.scalars import SIGNS, sign

# Draws a value for an expression, given the one that it has now.
Target: TypeAlias = Callable[[Drawer, Evaluator, Array], Array]


class Stage(IntEnum):
    """Hypotheses are met in this order, since the later ones are easier to meet without undoing the others."""

    ENTRIES = auto()  # sets and symmetry
    DEFINITENESS = auto()
    STRUCTURE = auto()  # orthonormal columns, projectors
    RANK = auto()
    EQUATION = auto()
    INEQUALITY = auto()


@dataclass(frozen=True)
class Requirement:
    hypothesis: e.Statement
    subject: e.Expression  # setting it to its target, or without one to zero, meets the hypothesis
    target: Target | None = None
    invariant: e.Expression | None = None  # vanishes once the hypothesis is met, and must go on doing so
    stage: Stage = Stage.ENTRIES


def is_variable(node: e.Expression) -> bool:
    """Whether it is a symbol or a part of one, so that it can be set directly."""
    match bare(node):
        case e.Symbol() | e.Member():
            return True
        case e.Entry(operand=inner) | e.Transpose(inner):
            return is_variable(inner)
    return False


def difference(left: e.Expression, right: e.Expression) -> e.Expression:
    return left if is_zero(right) else e.Add((left, e.Negate(right)))


def _is_unit(node: e.Expression) -> bool:
    return isinstance(node, e.Identity) or node == e.Number(sympy.S.One)


def _transposes(first: e.Expression, second: e.Expression) -> bool:
    return bare(first) == e.Transpose(second) or bare(second) == e.Transpose(first)


def _symmetric_subject(hypothesis: e.Statement) -> e.Expression | None:
    match hypothesis:
        case e.Relation(left, "=", right) if _transposes(left, right):
            return right if isinstance(left, e.Transpose) else left
        case e.Relation(left, "succ" | "succeq", right) if is_zero(right):
            return left
    return None


def _orthonormal(drawer: Drawer, _: Evaluator, now: Array) -> Array:
    return drawer.orthonormal(*now.shape)


def _symmetrised(_: Drawer, __: Evaluator, now: Array) -> Array:
    result = now.copy()
    for row in range(len(now)):
        result[row, :row] = now[:row, row]
    return result


def _square_root(matrix: e.Expression, square: e.Expression, symmetric: bool) -> tuple[Any, Target] | None:
    """A projector P meets A² = A; I − 2P meets A² = I; and (I − P)MP meets A² = 0."""

    def target(drawer: Drawer, _: Evaluator, now: Array) -> Array:
        onto = drawer.projector(len(now), symmetric)
        away = matrices.identity(len(now)) - onto
        return onto if square == matrix else away - onto if _is_unit(square) else away @ now @ onto * int(not symmetric)

    return (matrix, target) if square == matrix or _is_unit(square) or is_zero(square) else None


def _structure(left: e.Expression, right: e.Expression, all_: Sequence[e.Statement]) -> tuple[Any, Target] | None:
    """The equations that are not affine but have rational solutions which are easy to draw."""

    def symmetric(subject: e.Expression) -> bool:
        return any(_symmetric_subject(other) == subject for other in all_)

    match bare(left):
        case e.MatMul(first, second) if _is_unit(bare(right)) and _transposes(first, second):
            return second, _orthonormal
        case e.Norm(vector, order) | e.Power(e.Norm(vector, order), e.Number()) if (
            _is_unit(bare(right)) and order == 2 and vector.cols is None
        ):
            return vector, _orthonormal
        case e.Inverse(matrix) if _transposes(matrix, right):
            return matrix, _orthonormal
        case e.MatMul(matrix, _) | e.MatrixPower(matrix, 2) if set(bare(left).args) == {matrix}:
            return _square_root(matrix, right, symmetric(matrix))
        case e.Determinant(matrix) if is_zero(right):
            return matrix, _of_rank(matrix, "<", None, all_)
        case e.Transpose(matrix) if matrix == right and is_variable(matrix):
            return matrix, _symmetrised
    return None


def _of_rank(matrix: e.Expression, operator: str, bound: e.Expression | None, all_: Sequence[e.Statement]) -> Target:
    about = [other for other in all_ if _symmetric_subject(other) == matrix]
    definite = any(isinstance(other, e.Relation) and other.operator != "=" for other in about)

    def target(drawer: Drawer, at: Evaluator, now: Array) -> Array:
        limit = len(now) if bound is None else at.number(bound)
        ranks = [rank for rank in range(min(now.shape) + 1) if sign(fmpq(rank) - limit) in SIGNS[operator]]
        if not ranks:
            raise Undefined("no matrix of this shape has that rank")
        rank = drawer.random.choice([*ranks, ranks[-1], ranks[-1]])
        return (
            drawer.symmetric_of_rank(len(now), rank, definite) if about else drawer.of_rank(len(now), len(now.T), rank)
        )

    return target


def _in_set(members: Sequence[e.Expression], constrained: bool) -> Target:
    def target(drawer: Drawer, at: Evaluator, now: Array) -> Array:
        return matrices.each(lambda _: at.number(drawer.random.choice(members)), now)

    def one_hot(drawer: Drawer, at: Evaluator, now: Array) -> Array:
        result = matrices.filled(at.number(members[0]), *now.shape)
        for row in result if now.shape[1] > 1 else result.T:
            row[drawer.random.randrange(len(row))] = at.number(members[-1])
        return result

    return lambda drawer, at, now: (one_hot if constrained and drawer.random.random() < 0.5 else target)(
        drawer, at, now
    )


def _with_slack(relation: e.Relation) -> Target:
    allowed = SIGNS[relation.operator]

    def target(drawer: Drawer, at: Evaluator, now: Array) -> Array:
        def mended(gap: Any, left: Any, right: Any) -> Any:
            if sign(gap) in allowed:
                return gap
            if 0 in allowed and drawer.style is Style.SPARSE:
                return ZERO
            room = drawer.random.choice([abs(side) for side in (left, right, gap) if abs(side) > 0] or [ONE])
            return room * drawer.fraction() * drawer.random.choice([way for way in allowed if way])

        sides = at.value(relation.left).flat, at.value(relation.right).flat
        return matrices.array(map(mended, now.flat, *sides), *now.shape)

    return target


def is_whole_symbol(subject: e.Node) -> bool:
    """Whether it runs over all the entries of a symbol."""
    match subject:
        case e.Named(body=inner) | e.Bracket(inner) | e.Transpose(inner):
            return is_whole_symbol(inner)
        case e.Entry(inner) | e.Member(inner):
            return is_whole_symbol(inner) and len(subject.free_indices - inner.free_indices) == len(subject.args) - 1
    return isinstance(subject, e.Symbol)


def _with_spectrum(positive: bool) -> Target:
    def target(drawer: Drawer, _: Evaluator, now: Array) -> Array:
        is_symmetric = all(entry == 0 for entry in (now - now.T).flat)
        return drawer.definite(len(now)) if is_symmetric else drawer.diagonalisable(len(now), positive)

    return target


PROPERTY_TARGETS: dict[str, Target] = {
    "integer": lambda _, __, now: matrices.each(nearest_integer, now),
    "permutation": lambda drawer, _, now: drawer.permutation(len(now)),
    "real_spectrum": _with_spectrum(positive=False),
    "principal_root": _with_spectrum(positive=True),
} | {name: lambda _, __, now, name=name: masked(name, now) for name in PATTERNS}


def _of_property(hypothesis: e.HasProperty, subject: e.Expression) -> Requirement:
    target = PROPERTY_TARGETS[hypothesis.name]
    if hypothesis.name not in PATTERNS or subject.rows is None:
        return Requirement(hypothesis, subject, target)
    row, col = (e.Index(name, subject.rows) for name in ("row", "column"))
    outside = e.Relation(row, {"diagonal": "!=", "lower_triangular": "<"}.get(hypothesis.name, ">"), col)
    return Requirement(hypothesis, subject, target, e.Indicator(outside) * e.Entry(subject, row, col))


def is_required(hypothesis: e.Statement) -> bool:
    """Whether it is met by moving values, and not by the choice of a law or a function."""
    is_property = isinstance(hypothesis, e.HasProperty) and hypothesis.name in PROPERTY_TARGETS
    return is_property or isinstance(hypothesis, e.Relation | e.InSet)


def requirement(hypothesis: e.Statement, all_: Sequence[e.Statement]) -> Requirement:
    """`all_` are all the hypotheses, since a projector or a matrix of some rank may also have to be symmetric."""
    if isinstance(hypothesis, e.HasProperty) and isinstance(hypothesis.subject, e.Expression):
        return _of_property(hypothesis, hypothesis.subject)
    if isinstance(hypothesis, e.InSet):
        equations = [other for other in all_ if isinstance(other, e.Relation) and other.operator == "="]
        constrained = any(other.symbols and other.symbols <= hypothesis.symbols for other in equations)
        element = bare(hypothesis.element)
        # Rows with a single 1 can only be drawn whole.
        is_any_entry = isinstance(element, e.Entry) and len(element.free_indices) == len(element.operand.shape)
        return Requirement(
            hypothesis, element.args[0] if is_any_entry else element, _in_set(hypothesis.values, constrained)
        )
    assert isinstance(hypothesis, e.Relation)
    left, operator, right = hypothesis.left, hypothesis.operator, hypothesis.right
    gap = difference(left, right)
    if operator in ("succ", "succeq"):
        skew = e.Add((gap, e.Negate(e.Transpose(gap))))
        return Requirement(
            hypothesis,
            gap,
            lambda drawer, _, now: drawer.definite(len(now), operator == "succ"),
            skew,
            Stage.DEFINITENESS,
        )
    for first, comparison, second in ((left, operator, right), (right, MIRRORED[operator], left)):
        if isinstance(rank := bare(first), e.Rank):
            return Requirement(
                hypothesis, rank.operand, _of_rank(rank.operand, comparison, second, all_), None, Stage.RANK
            )
        if operator == "=" and (found := _structure(first, second, all_)):
            return Requirement(hypothesis, *found, gap, Stage.ENTRIES if found[1] is _symmetrised else Stage.STRUCTURE)
    if operator == "=":
        return Requirement(hypothesis, gap, None, gap, Stage.EQUATION)
    return Requirement(hypothesis, gap, _with_slack(hypothesis), None, Stage.INEQUALITY)

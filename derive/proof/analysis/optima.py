"""The index form of an optimum: solved where it is a strictly convex quadratic or turns once, and else an atom."""

import contextlib
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from derive import expressions as e
from derive.expressions.building import filled, times, transpose
from derive.proof.analysis.antiderivatives import height
from derive.proof.analysis.convexity import FLAT, UP, Convexity
from derive.proof.analysis.unknowns import Unknown, is_nonsingular, is_positive, need_positive, term
from derive.proof.domain import domain_conditions
from derive.proof.indexform import scalars
from derive.proof.indexform.arrays import COL, ROW, Array, slots
from derive.proof.indexform.atoms import NON_NEGATIVE, POSITIVE, Factor, Monomial, NoProofError, Slots
from derive.proof.indexform.calls import argument, called, marked
from derive.proof.indexform.factoring import factorise
from derive.proof.indexform.ring import Poly
from derive.proof.indexform.signs import of_power, of_product, sign_of, signs
from derive.proof.partitions import Parting
from derive.proof.properties import ALLOWED_SIGNS, Properties, difference

_MOST_WRAPPERS = 4


class Program:
    """An optimum over one symbol as a minimum in an unknown, of which the constraints and the domain are known."""

    def __init__(self, properties: Properties, item: e.Optimum, name: str = "") -> None:
        (variable,) = item.variables
        self.item, self.properties, self.lower = item, properties, properties.lower
        self.x = Unknown(self.lower, variable, name=name)
        renamed: Any = item.map_children(lambda child: e.substitute(child, {variable: self.x.symbol}))
        self.body = renamed.body
        self.objective: e.Expression = self.body if item.is_least else -self.body
        self.constraints: list[e.Relation] = list(renamed.constraints)
        if not all(isinstance(fact, e.Relation) and self.x.symbol in fact.symbols for fact in self.constraints):
            raise NoProofError
        # What is learnt of an index holds for all its places, so the constraints must too.
        if any(fact.free_indices - set(item.bound) for fact in self.constraints):
            raise NoProofError
        for fact in self.constraints:
            properties.learn(fact)
        self.domain: list[e.Relation] = []  # what the body needs beyond them
        for fact in domain_conditions(self.body, self.lower.integers):
            if self.x.symbol in fact.symbols and not properties.holds(fact):
                if not isinstance(fact, e.Relation) or fact.free_indices & item.free_indices:
                    raise NoProofError
                properties.learn(fact)
                self.domain.append(fact)

    def result(self, point: e.Expression, parting: Parting) -> Array:
        return self.lower(point if self.item.is_point else e.At(self.body, self.x.symbol, point), parting)


def lower_optimum(properties: Properties, facts: Sequence[e.Statement], item: e.Optimum, parting: Parting) -> Array:
    if len(item.variables) > 1:
        return _over_several(properties, item, parting)
    if isinstance(item.variables[0], e.Index):
        return _over_index(properties, item, parting)
    program = Program(properties, item)
    for solve in (_of_quadratic, _at_one_turn):
        with contextlib.suppress(NoProofError):
            return solve(program, facts, parting)
        properties.lower.ring.spend(0)
    names = {program.x.symbol: e.Symbol("bound", *program.x.symbol.axes)}
    where = sorted(str(e.substitute(fact, names)) for fact in program.constraints + program.domain)
    return _as_atom(Program(properties, item, f"optimum {height(item)} {where}"), parting)


def _of_quadratic(program: Program, facts: Sequence[e.Statement], parting: Parting) -> Array:
    """With at most one affine equation as a constraint, by Lagrange's conditions."""
    lower, x, rules = program.lower, program.x, Convexity(program.properties, facts, program.x)
    if program.domain or x.symbol.cols is not None or not x.is_polynomial(lower(program.objective, parting).poly):
        raise NoProofError

    def at_zero(item: e.Expression) -> e.Expression:
        return e.At(item, x.symbol, filled(0, x.symbol.axes))

    def inverse(matrix: e.Expression, is_known: bool = False) -> e.Expression:
        array = lower(matrix, parting)
        if not (is_known or is_nonsingular(lower, array.poly, slots((ROW, array.rows[0]), (COL, array.cols[0])))):
            raise NoProofError
        return e.Inverse(matrix)

    slope = e.Derivative(program.objective, x.symbol)
    hessian = lower(e.Derivative(slope, x.symbol), parting).poly
    if x.symbol in hessian.symbols or not hessian:
        raise NoProofError
    if x.symbol.is_scalar:
        need_positive(lower, hessian, not program.constraints)
    elif not (bend := rules.of(program.objective)) <= UP:
        raise NoProofError
    spread = inverse(at_zero(e.Derivative(slope, x.symbol)), x.symbol.is_scalar or bend == POSITIVE)
    point = -times(spread, at_zero(slope))
    match program.constraints:
        case []:
            return program.result(point, parting)
        case [e.Relation(_, "=") as fact] if (
            not fact.free_indices and fact.left.cols is None and rules.of(difference(fact)) == FLAT
        ):
            gap = difference(fact)
            normals = at_zero(e.Derivative(gap, x.symbol))
            normals = normals if gap.is_scalar else transpose(normals)
            pull = times(inverse(times(transpose(normals), times(spread, normals))), e.At(gap, x.symbol, point))
            return program.result(point - times(times(spread, normals), pull), parting)
    raise NoProofError


def is_interval(program: Program) -> bool:
    """Whether a scalar ranges over an interval, on which the objective is smooth."""
    x, limits = program.x, program.constraints + program.domain
    smooth = domain_conditions(e.Derivative(program.body, x.symbol), program.lower.integers)
    return (
        x.symbol.is_scalar
        and all(fact.operator in ("<", "<=", ">", ">=") for fact in limits)
        and all(x.line(cell) for fact in limits for cell in program.lower.everywhere(difference(fact)))
        and all(program.properties.holds(fact) for fact in smooth if x.symbol in fact.symbols)
    )


def _at_one_turn(program: Program, _: Sequence[e.Statement], parting: Parting) -> Array:
    """The slope is a positive multiple of x − root, and the root is feasible."""
    lower, x = program.lower, program.x
    if not is_interval(program):
        raise NoProofError
    objective = lower(program.objective, parting).poly
    number, factors = factorise(x.slope(objective))
    turning = [pair for pair in factors if x.symbol in pair[0].symbols and len(signs(pair[0])) > 1]
    if len(turning) != 1 or turning[0][1] != 1:
        raise NoProofError
    constant, rate = x.line(turning[0][0])
    others = (of_power(signs(factor), power) for factor, power in factors if factor is not turning[0][0])
    if of_product([sign_of(number), signs(rate), *others]) != POSITIVE:
        raise NoProofError
    root = -constant * rate**-1
    for fact in program.constraints + program.domain:
        if not all(
            signs(x.at(cell, root)) <= ALLOWED_SIGNS[fact.operator] for cell in lower.everywhere(difference(fact))
        ):
            raise NoProofError
    return Array.of(root if program.item.is_point else x.at(objective, root) * (1 if program.item.is_least else -1))


class _Objective:
    """An objective without the constants and increasing functions around it, which do not move its minimum."""

    def __init__(self, poly: Poly, holds: Any, is_point: bool) -> None:
        self.ring, self.holds = poly.ring, holds
        self.offset, self.scale, self.core = self._split(poly)
        for _ in range(_MOST_WRAPPERS if is_point else 0):
            if (inner := self._unwrapped()) is None:
                break
            self.core = self._split(inner)[2]

    def _split(self, poly: Poly) -> tuple[Poly, Poly, Poly]:
        groups = poly.grouped(self.holds)
        offset = groups.pop((), self.ring.zero)
        sizes = (groups[key] * min(signs(groups[key])) for key in sorted(groups) if signs(groups[key]) in ({1}, {-1}))
        scale = next((size for size in sizes if len(size.terms) == 1 or len(groups) == 1), None)
        is_whole = scale is not None and len(groups) == 1
        scale = self._positive_part(groups) if scale is None else scale
        if is_whole:
            ((key, weight),) = groups.items()
            return offset, scale, term(self.ring, key) * min(signs(weight))
        return offset, scale, (poly - offset) * scale**-1

    def _positive_part(self, groups: dict[Monomial, Poly]) -> Poly:
        """Of the first coefficient that is one product."""
        for key in (key for key in sorted(groups) if len(groups[key].terms) == 1):
            ((factors, value),) = groups[key].terms.items()
            positive = tuple(factor for factor in factors if is_positive(term(self.ring, (factor,))))
            return term(self.ring, positive) * max(value, -value)
        return self.ring.one

    def _unwrapped(self) -> Poly | None:
        if len(self.core.terms) != 1:
            return None
        ((key, value),) = self.core.terms.items()
        if abs(value) != 1 or not all(map(self.holds, key)):
            return None
        (head, own, power), whole = key[0], term(self.ring, key)
        if len(key) == 1 and head.kind == "log" and power == 1:
            body = self.ring.opened(head, own)[0]
            return scalars.absolute(body) * value if signs(body) in ({1}, {-1}) else None
        if len(key) == 1 and head.kind != "exp" and power > 0 and power != 1:
            base = self.ring.opened(head, own)[0] if head.kind == "bracket" else self.ring.atom(head, own)
            return base * value if Fraction(power).denominator != 1 or signs(base) <= NON_NEGATIVE else None
        if (len(key) > 1 or head.kind == "exp" or power < 0) and is_positive(whole):
            return scalars.log_absolute(whole) * value
        return None


def _valued(item: e.Optimum, objective: _Objective, atom: Poly) -> Poly:
    return atom if item.is_point else (objective.offset + objective.scale * atom) * (1 if item.is_least else -1)


def _as_atom(program: Program, parting: Parting) -> Array:
    lower, x, item = program.lower, program.x, program.item
    objective = _Objective(lower(program.objective, parting).poly, x.holds, item.is_point)
    body, names = argument(0, objective.core), {x.symbol: e.Symbol("bound", *x.symbol.axes)}
    limits = sorted(program.constraints + program.domain, key=lambda fact: str(e.substitute(fact, names)))
    for place, fact in enumerate(limits, 1):
        cell, *others = lower.everywhere(difference(fact))
        if others:
            raise NoProofError
        body += argument((place, fact.operator), cell, tuple(sorted(cell.slots)))
    if item.is_point:
        body += marked(lower.ring, "entry", 0, x.slots)
    value = _valued(item, objective, called("argmin" if item.is_point else "min", body, x.symbol))
    return Array(lower.parts[item.rows], lower.parts[item.cols], ((value,),))


def _over_several(properties: Properties, item: e.Optimum, parting: Parting) -> Array:
    lower, rows = properties.lower, properties.lower.parts[item.rows]
    if item.constraints or any(isinstance(variable, e.Index) for variable in item.variables):
        raise NoProofError
    unknowns = {x: Unknown(lower, x, name=f"optimum {height(item)}, {k}").symbol for k, x in enumerate(item.variables)}
    body, hidden = e.substitute(item.body, unknowns), frozenset(unknowns.values())
    if not all(properties.holds(fact) for fact in domain_conditions(body, lower.integers) if hidden & fact.symbols):
        raise NoProofError
    poly = lower(body if item.is_least else -body, parting).poly
    objective = _Objective(poly, lambda factor: not hidden.isdisjoint(factor[0].symbols), item.is_point)

    def cell(r: int, _: int) -> Poly:
        entry = marked(lower.ring, "entry", r, slots((ROW, rows[r])))
        name = f"{item.is_point} {[x.axes for x in item.variables]}"
        return _valued(item, objective, called(name, argument(0, objective.core) + entry, *hidden))

    return Array.build(rows, lower.parts[None], cell)


def _over_index(properties: Properties, item: e.Optimum, parting: Parting) -> Array:
    lower, (index,) = properties.lower, item.variables
    assert isinstance(index, e.Index)
    own = lower.parts.place(index, index.size, {})[1]
    if item.constraints or own is None or len(lower.parts[index.size]) > 1:
        raise NoProofError
    bound: Slots = (own,)

    def holds(factor: Factor) -> bool:
        return own in factor[1]

    objective = _Objective(lower(item.body if item.is_least else -item.body, parting).poly, holds, item.is_point)
    name = f"argmin from {index.start}" if item.is_point else "least entry"
    return Array.of(_valued(item, objective, called(name, argument(0, objective.core, bound))))

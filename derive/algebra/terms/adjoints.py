"""The chain rule, from the outside in: the gradient of ⟨weight, term⟩, with the weight held fixed."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction

import sympy

from derive import expressions as e
from derive.algebra.terms import operations as op
from derive.algebra.terms.arithmetic import (
    add,
    diagonal,
    factors,
    from_factors,
    inner,
    matmul,
    multiply,
    power,
    product,
    times,
)
from derive.algebra.terms.atoms import (
    ONE,
    Atom,
    Block,
    Call,
    Covariance,
    Determinant,
    Diagonal,
    DiagonalOf,
    Entry,
    Expectation,
    ExtremeEntry,
    Extremum,
    Group,
    Hadamard,
    Indicator,
    Inner,
    Inverse,
    Leaf,
    Norm,
    Operator,
    Power,
    Powers,
    Product,
    Reduction,
    Softmax,
    Term,
    Total,
    Trait,
    chained,
    entrywise,
    ones,
    zero,
)
from derive.algebra.terms.blocks import selector
from derive.algebra.terms.reading import Reader
from derive.algebra.terms.rebuilding import delta, renamed, summed, unit
from derive.algebra.terms.writing import write
from derive.errors import UnsupportedError
from derive.expressions.sizes import SCALAR, Axes

Path = tuple[int, ...]
Flow = Iterator[tuple[Term, Term]]  # parts, each with the gradient by it


def _table_formula(formula: sympy.Expr, operand: Term) -> Term:
    # σ(1 − σ), not (1 − σ)σ.
    arguments = sorted(formula.args, key=lambda part: part.is_Add) if formula.is_Mul else formula.args
    parts = [_table_formula(part, operand) for part in arguments]
    if formula.is_Symbol:
        return operand
    if formula.is_Rational:
        return ones(operand.axes).scaled(Fraction(formula.p, formula.q))
    if formula == sympy.pi:
        return multiply(Leaf(node=e.Pi()).term, ones(operand.axes))
    if formula.is_Pow:
        base = parts[0].coefficient if formula.base.is_number else parts[0]
        return multiply(power(base, Fraction(formula.exp.p, formula.exp.q)), ones(operand.axes))
    if formula.is_Add or formula.is_Mul:
        return add(parts) if formula.is_Add else product(parts)
    return op.call(formula.func.__name__, parts[0])


def _exceeds(left: Term, right: Term, strictly: bool = True) -> Term:
    axes = right.axes if left.is_scalar else left.axes
    left, right = (multiply(side, ones(axes)) for side in (left, right))
    if left.is_constant:
        return entrywise(Indicator((right, left), operator="<" if strictly else "<=")).term
    return entrywise(Indicator((left, right), operator=">" if strictly else ">=")).term


def _shared_equally(winners: Term) -> Term:
    """Entries that tie share the slope, so that the result is a subgradient."""
    return multiply(winners, power(inner(ones(winners.axes), winners), -1))


def slope(function: str, operand: Term) -> Term:
    """The derivative of an elementwise function."""
    if function == "relu":
        return _exceeds(operand, zero(operand.axes))
    formula = e.FUNCTIONS[function].derivative
    if formula is None:
        raise UnsupportedError(f"the derivative of {function} is not among the functions that can be written")
    return _table_formula(formula, operand)


def _lowered(powers: Powers, at: int, axes: Axes) -> Term:
    """The derivative of a product of powers by one of its bases."""
    atom, exponent = powers[at]
    return from_factors((*powers[:at], (atom, exponent - 1), *powers[at + 1 :]), axes).scaled(exponent)


def _divides(weight: Term, atom: Atom) -> bool:
    return any(other.key == atom.key and exponent < 0 for other, exponent in factors(weight))


def _fitted(weight: Term, part: Term) -> Term:
    """A scalar that acts on every entry gets the sum of their weights."""
    return inner(ones(weight.axes), weight) if part.is_scalar and not weight.is_scalar else weight


@dataclass
class Stage:
    """A gradient part of the way. Each share is filed under its path from the top, to keep the input's order."""

    found: dict[Path, Term] = field(default_factory=dict)
    pending: dict[Hashable, tuple[Atom, dict[Path, Term]]] = field(default_factory=dict)  # atoms, and their weights
    passed: Atom | None = None


class Adjoint:
    """Differentiates by a symbol, or by one member of a family. `tidy` is applied to each weight on the way.

    `nonzero` says that no entry of the variable is zero.
    """

    def __init__(self, variable: e.Symbol | e.Member, tidy: Callable[[Term], Term], nonzero: bool = False) -> None:
        self.variable, self.tidy, self.nonzero = variable, tidy, nonzero
        self.symbol = e.base_symbol(variable)

    def __call__(self, term: Term, weight: Term = ONE) -> Term:
        *_, last = self.stages(term, weight)
        return self.total(last.found, self.variable.axes)

    def total(self, shares: dict[Path, Term], axes: Axes) -> Term:
        return self.tidy(add([shares[path] for path in sorted(shares)], axes))

    def stages(self, term: Term, weight: Term = ONE) -> Iterator[Stage]:
        """The one stage, at the start and again after each atom that it has passed."""
        stage = Stage()
        self.spread(stage, term, weight, ())
        yield stage
        while stage.pending:
            # Longest first, so that all the paths to an atom have met before it is passed.
            atom, shares = stage.pending.pop(max(stage.pending, key=lambda key: stage.pending[key][0].size))
            stage.passed, share, path = atom, self.total(shares, atom.axes), min(shares)
            if share.number and isinstance(atom, Reduction | Expectation | Covariance):
                stage.found[path] = self.at_end(atom, share)
            elif share.number:
                for at, (part, inner_weight) in enumerate(self.through_atom(atom, share)):
                    self.spread(stage, part, inner_weight, (*path, at))
            yield stage

    def spread(self, stage: Stage, term: Term, weight: Term, path: Path) -> None:
        for at, (atom, share) in enumerate(self.through_term(term, weight)):
            atom, share = (atom.T, share.T) if atom.flipped else (atom, share)
            if isinstance(atom, Leaf):
                stage.found[*path, at] = self.of_leaf(atom.node, share)
            else:
                stage.pending.setdefault(atom.key, (atom, {}))[1][*path, at] = share

    def varies(self, item: Term | Atom) -> bool:
        return self.symbol in item.symbols

    def through_term(self, term: Term, weight: Term) -> Iterator[tuple[Atom, Term]]:
        for at, (atom, _) in enumerate(term.scalars):
            if self.varies(atom):
                yield atom, multiply(_lowered(term.scalars, at, SCALAR), inner(term.array, weight)).scaled(term.number)
        for at, atom in enumerate(term.chain):
            if self.varies(atom):
                before, after = chained(term.chain[:at], term.rows), chained(term.chain[at + 1 :], term.cols)
                yield atom, times(term.coefficient, before.T, weight, after.T)

    def through_atom(self, atom: Atom, weight: Term) -> Flow:
        parts, value = atom.parts, atom.term
        first = parts[0]
        match atom:
            case Total() | Group():
                yield from ((part, weight) for part in parts)
            case Hadamard():
                for at, part in enumerate(parts):
                    if self.varies(part):
                        yield part, multiply(weight, _lowered(factors(value), at, atom.shape))
            case Inner():
                yield first, multiply(weight, parts[1])
                yield parts[1], multiply(weight, first)
            case Diagonal():
                yield first, op.diagonal_of(weight)
            case DiagonalOf():
                yield first, diagonal(weight)
            case Call():
                yield first, multiply(weight, slope(atom.function, first))
            case Power():
                exponent = parts[1]
                lowered = op.raised(first, add([exponent, -ONE]))
                lowered = multiply(value, power(first, -1)) if _divides(weight, atom) else lowered
                yield first, product([exponent, weight, lowered])
                if self.varies(exponent):
                    yield exponent, inner(weight, multiply(value, op.call("log", first)))
            case Extremum():
                # At a tie either side is right, but only one may count.
                for part, other, strictly in ((first, parts[1], True), (parts[1], first, not self.varies(first))):
                    if self.varies(part):
                        chosen = _exceeds(*((part, other) if atom.which == "max" else (other, part)), strictly)
                        yield part, _fitted(multiply(weight, chosen), part)
            case ExtremeEntry():
                sides = (first, value) if atom.which == "max" else (value, first)
                yield first, multiply(weight, _shared_equally(_exceeds(*sides, strictly=False)))
            case Inverse():
                yield first, -times(value.T, weight, value.T)
            case Operator():
                yield from self.through_operator(atom, weight)
            case Determinant():
                yield first, product([weight, value, op.inverse(first).T])
            case Norm():
                yield first, multiply(weight, self.of_norm(atom))
            case Softmax():
                shares = self.tidy(multiply(weight, value))
                totals = matmul(shares, ones((value.cols, None))) if value.cols else inner(ones(value.axes), shares)
                yield first, add([shares, -times(totals if totals.is_scalar else diagonal(totals), value)])
            case Entry():
                row, col = atom.places
                yield first, times(unit(row, first.rows), weight, unit(col, first.cols).T)
            case Block():
                heights, widths = [p.rows for p in parts[:: atom.width]], [p.cols for p in parts[: atom.width]]
                for at, part in enumerate(parts):
                    if self.varies(part):
                        down, across = divmod(at, atom.width)
                        yield part, times(selector(heights, down).T, weight, selector(widths, across))

    def through_operator(self, atom: Operator, weight: Term) -> Flow:
        read, row, parts = Reader(), e.OPERATORS[atom.name], atom.parts
        operands = [read.stand_in(part) for part in parts]
        if atom.name.endswith("_frechet") and not any(map(self.varies, (parts[0], *parts[2:]))):  # linear in E
            yield parts[1], read(e.operation(atom.name, operands[0].T, read.stand_in(weight), *operands[2:]))
            return
        meaning = e.Operation(atom.name, tuple(map(write, parts))).meaning
        if meaning is not None:
            plain = [write(part) if part.is_constant else node for part, node in zip(parts, operands, strict=True)]
            yield read(row.meaning(*plain) or meaning), weight
            return
        shares: Sequence[e.Expression | None] = [None] * len(parts)
        stacked = weight.only if atom.name == "vec" else None
        if isinstance(stacked, Operator) and stacked.name == "vec" and stacked.parts[0].axes == parts[0].axes:
            shares = [read.stand_in(multiply(weight.coefficient, stacked.parts[0]))]
        elif row.slope and not any(map(self.varies, (parts[0].array, *parts[1:]))):  # only its scale varies
            shares = [e.MatMul(row.slope(*operands).T, read.stand_in(weight)), *shares[1:]]
        elif row.adjoint:
            shares = row.adjoint(read.stand_in(weight), *operands)
        for part, share in zip(parts, shares, strict=True):
            if self.varies(part) and share is None:
                raise UnsupportedError(f"the derivative of {write(atom.term)} by {self.variable} cannot be written")
            if self.varies(part) and share is not None:
                yield part, read(share)

    def of_norm(self, atom: Norm) -> Term:
        operand, order = atom.parts[0], atom.order
        sizes, signs = op.call("abs", operand), op.call("sign", operand)
        if order == sympy.oo:
            return multiply(signs, _shared_equally(_exceeds(sizes, atom.term, strictly=False)))
        less = Fraction(order.p, order.q) - 1
        slopes = power(operand, less) if less % 2 == 1 else multiply(signs, power(sizes, less))
        return multiply(power(atom.term, -less), slopes)

    def at_end(self, atom: Atom, weight: Term) -> Term:
        """The gradient by the variable, from an atom whose inside is a problem of its own."""
        if isinstance(atom, Expectation):
            return op.expectation(self(atom.parts[0], op.expectation(weight)))
        if not isinstance(atom, Reduction):
            first, second = (add([part, -op.expectation(part)]) for part in atom.parts)
            return self(op.expectation(times(first, second.T)), weight)
        if atom.index in (taken := weight.indices | self.variable.free_indices):
            atom = renamed(atom, list(taken))
        body, (index, conditions) = atom.parts[0], atom.limits
        if isinstance(atom, Product):
            weight = multiply(weight, self.other_factors(atom, weight))
        return summed(self(body, weight), index, conditions)

    def other_factors(self, atom: Product, weight: Term) -> Term:
        """The product without its factor at the index. Dividing is shorter, but wrong where that factor is zero."""
        body, index = atom.parts[0], atom.index
        if _divides(weight, atom) or all(n < 0 or self.never_zero(factor) for factor, n in body.scalars):
            return multiply(atom.term, power(body, -1))
        other = renamed(atom, [index, *weight.indices, *self.variable.free_indices])
        return replace(other, conditions=(*other.conditions, e.Relation(other.index, "!=", index))).term

    def never_zero(self, atom: Atom) -> bool:
        if isinstance(atom, Entry) and atom.parts[0].only and atom.parts[0].only.is_leaf(self.symbol):
            return self.nonzero
        if isinstance(atom, Power):  # q to the power yᵢ, as in a likelihood, has a derivative only where q > 0
            return bool(atom.parts[1].symbols)
        return atom.is_call("exp") or atom.is_call("sigmoid") or Trait.POSITIVE in atom.traits

    def of_leaf(self, item: e.Expression, weight: Term) -> Term:
        if isinstance(item, e.Member) and isinstance(self.variable, e.Member):
            return product([*map(delta, item.places, self.variable.places), weight])
        if item == self.variable:
            return weight
        if isinstance(item, e.Rank | e.Indicator):
            return zero(self.variable.axes)
        raise UnsupportedError(f"cannot differentiate {item} by {self.variable}")

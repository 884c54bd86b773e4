"""Linear equations for a scalar, a vector or a matrix."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from derive import expressions as e
from derive.algebra.polynomials import Polynomial, common_scale, graded
from derive.algebra.terms.arithmetic import add, multiply, power, times
from derive.algebra.terms.atoms import Block, Inner, Term, Trait, Unit, chained, identity, summands
from derive.algebra.terms.operations import inverse
from derive.algebra.terms.orienting import oriented
from derive.algebra.terms.writing import write
from derive.errors import UnsupportedError
from derive.expressions import Expression, Relation, Statement, Symbol


@dataclass(frozen=True)
class System:
    """`before` · unknown · `after` = `value`. `negated` says whether that took a change of sign."""

    before: Term
    after: Term
    value: Term
    negated: bool

    def equation(self, unknown: Expression, write: Callable[[Term], Expression] = write) -> Relation:
        side = unknown
        if self.before.is_scalar and unknown.is_scalar and any(isinstance(atom, Inner) for atom in self.before.atoms):
            side = unknown * write(self.before)
        elif self.before.key != identity(self.before.rows).key:
            side = e.building.times(write(self.before if self.before.chain else self.before.coefficient), side)
        return Relation(e.MatMul(side, write(self.after)) if self.after.chain else side, "=", write(self.value))

    def solution(self) -> Term:
        """It is the one solution where `before` and `after` are invertible."""
        before, value = self.before, self.value
        if before.rows != before.cols or self.after.rows != self.after.cols:
            raise UnsupportedError(f"{write(before)} is not square, so it has no inverse")
        # (K² + λK)⁻¹Ky is (K + λI)⁻¹y.
        firsts = [part.chain[0] if part.chain else None for side in (before, value) for part in summands(side)]
        if (
            firsts[0]
            and Trait.DEFINITE in firsts[0].traits
            and all(atom and atom.key == firsts[0].key for atom in firsts)
        ):
            undo = inverse(firsts[0].term)
            before, value = (add([times(undo, part) for part in summands(side)], side.axes) for side in (before, value))
        return times(inverse(before), value, inverse(self.after))


def _sandwich(linear: list[Term], polynomial: Polynomial) -> tuple[Term, Term]:
    """The A and B of a sum that is AWB."""
    symbol, befores, afters = polynomial.symbol, [], []
    for term in linear:
        at = next((at for at, atom in enumerate(term.chain) if atom.is_leaf(symbol) and not atom.flipped), None)
        if at is None:
            raise UnsupportedError(f"{write(term)} is not a product of matrices with {symbol}")
        befores.append(chained(term.chain[:at], symbol.rows))
        afters.append(chained(term.chain[at + 1 :], symbol.cols))

    def total(sides: list[Term]) -> Term:
        scaled = [multiply(term.coefficient, side) for term, side in zip(linear, sides, strict=True)]
        return polynomial.short(scaled, sides[0].axes)

    if len({after.key for after in afters}) == 1 and (any(before.chain for before in befores) or not afters[0].chain):
        return total(befores), afters[0]
    if len({before.key for before in befores}) == 1:
        return befores[0], total(afters)
    raise UnsupportedError(f"{symbol} is multiplied from both sides, by different matrices in different terms")


def system_of(equation: Expression | Relation, unknown: Symbol | str, given: Iterable[Statement] = ()) -> System:
    """Without the positive scale that both sides share."""
    polynomial = Polynomial(equation, unknown, given)
    symbol, parts = polynomial.symbol, graded(polynomial.term, polynomial.symbol)
    if max(parts, default=0) != 1:
        raise UnsupportedError(f"the equation is not linear in {symbol}")
    if symbol.cols is None:
        before, after = polynomial.coefficient(parts[1]), identity(None)
    else:
        before, after = _sandwich(parts[1], polynomial)
    value = polynomial.short([-part for part in parts.get(0, [])], polynomial.term.axes)
    on_left = after.number == 1 and not after.scalars and len(summands(after)) == 1
    matrix = before if on_left else after
    if not matrix.number:
        raise UnsupportedError(f"{symbol} cancels out of the equation")
    negated = all(part.number < 0 for part in summands(matrix))
    # XᵀX + NαI, not XᵀX/N + αI.
    leading = summands(matrix)[0]
    below = [pair for pair in common_scale([leading]).scalars if pair[1] < 0]
    shared = [pair for pair in common_scale([*summands(matrix), *summands(value)]).scalars if pair[1] > 0]
    number = leading.magnitude if leading.chain and not isinstance(leading.chain[0], Unit | Block) else None
    number = number or common_scale([*summands(matrix), *summands(value)]).magnitude
    scale = power(Term(-number if negated else number, (*below, *shared)), -1)
    matrix, value = (add([multiply(scale, part) for part in summands(side)], side.axes) for side in (matrix, value))
    value = oriented(value, polynomial.tidy.written)
    return System(matrix if on_left else before, after if on_left else matrix, value, negated)


def linear_system(equation: Expression | Relation, unknown: Symbol | str, given: Iterable[Statement] = ()) -> Relation:
    """An equation, or an expression that is to vanish, as Aw = b."""
    polynomial = Polynomial(equation, unknown, given)
    return e.declared(system_of(equation, unknown, given).equation(polynomial.symbol), polynomial.context)


def solve(equation: Expression | Relation, unknown: Symbol | str, given: Iterable[Statement] = ()) -> Expression:
    """The A⁻¹b of a linear equation. It is the solution where A is invertible."""
    return Polynomial(equation, unknown, given).written(system_of(equation, unknown, given).solution())

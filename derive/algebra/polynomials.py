"""Polynomials in one symbol: their parts by degree, and the linear part as one product."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from derive import expressions as e
from derive.algebra.indices.vectorising import stacked
from derive.algebra.rewriting import context_with, distributor, opened, symbol_in
from derive.algebra.terms.adjoints import Adjoint
from derive.algebra.terms.arithmetic import add, collected, factors, inner, multiply, power, times
from derive.algebra.terms.atoms import (
    Atom,
    Block,
    Hadamard,
    Inner,
    Leaf,
    Reduction,
    Spelling,
    Term,
    Total,
    Trait,
    summands,
    zero,
)
from derive.algebra.terms.orienting import as_written, oriented
from derive.algebra.terms.reading import Reader
from derive.algebra.terms.rebuilding import rewritten
from derive.algebra.terms.tidying import Tidier
from derive.algebra.terms.writing import write
from derive.errors import UnsupportedError
from derive.expressions import Expression, Relation, Statement, Symbol


def degree(term: Term, symbol: Symbol) -> int | None:
    """The degree in the symbol, or None if the term is no polynomial in it."""
    total = 0
    for atom, exponent in (*term.scalars, *((atom, 1) for atom in term.chain)):
        found = _degree_of(atom, symbol)
        if found is None or (found and (exponent < 0 or exponent.denominator != 1)):
            return None
        total += int(found * exponent)
    return total


def _degree_of(atom: Atom, symbol: Symbol) -> int | None:
    if symbol not in atom.symbols:
        return 0
    if isinstance(atom, Leaf):
        return 1 if isinstance(atom.node, Symbol | e.Member) else None
    if isinstance(atom, Reduction) and symbol in atom.choosing:
        return None
    if isinstance(atom, Hadamard):
        return degree(Term(1, factors(atom.term)), symbol)
    found = [degree(part, symbol) for part in atom.parts]
    if None in found or not (atom.MULTILINEAR or isinstance(atom, Total | Block)):
        return None
    return (sum if atom.MULTILINEAR else max)(value or 0 for value in found)


def graded(term: Term, symbol: Symbol, together: bool = False) -> dict[int, list[Term]]:
    """The terms of each degree, multiplied out only as far as the symbol reaches.

    With `together`, the terms of one degree inside a bracket stay one, so that a square stays a square.
    """
    distribute = distributor(symbol)
    distribute = replace(distribute, group=lambda piece: degree(piece, symbol) or None) if together else distribute
    parts: dict[int, list[Term]] = defaultdict(list)
    for piece in collected(distribute(term)):
        found = degree(piece, symbol)
        if found is None:
            raise UnsupportedError(f"{write(piece)} is not a polynomial in {symbol}")
        parts[found].append(piece)
    return dict(sorted(parts.items()))


def matrix_of(linear: Term, symbol: Symbol, read: Reader) -> Term:
    """The A of a column Av that is linear in a column v: its columns are the values at the unit vectors."""
    if not linear.number:
        return zero((linear.rows, symbol.rows))
    if linear.chain and linear.chain[-1].is_leaf(symbol) and degree(linear, symbol) == 1:
        return Term(linear.number, linear.scalars, linear.chain[:-1], (linear.rows, symbol.rows))
    node = write(linear)
    index = e.fresh(e.Index("i", symbol.rows), [part for part in node.walk() if isinstance(part, e.Index)])
    return read(stacked(e.substitute(node, {symbol: e.Entry(e.Identity(symbol.rows), None, index)}), index))


class Polynomial:
    """An expression, or the difference of an equation's sides, as a term in one symbol."""

    def __init__(self, item: Expression | Relation, symbol: Symbol | str, given: Iterable[Statement]) -> None:
        self.context = context_with(item, given)
        self.symbol = symbol_in(self.context, symbol)
        # A hypothesis on the unknown is not applied to it, or an equation would rewrite itself.
        self.read = Reader(
            fact for fact in self.context.hypotheses if self.symbol not in fact.symbols or isinstance(fact, e.Random)
        )
        self.tidy = Tidier(name_functions=False)
        whole = item.left - item.right if isinstance(item, Relation) else item
        self.term = self.read(opened(whole, self.symbol))
        self.tidy.written = {
            atom.key for atom in self.term.walk() if isinstance(atom, Total) and self.symbol not in atom.symbols
        }
        self.unknown = self.read(self.symbol)

    def written(self, term: Term) -> Expression:
        return e.declared(write(term), self.context)

    def short(self, terms: list[Term], axes: e.sizes.Axes) -> Term:
        return oriented(self.tidy(add(terms, axes)), as_written(self.term))

    def paired(self, linear: list[Term]) -> Term:
        """Scalars that are linear in the symbol, as one inner product with it."""
        slope = Adjoint(self.symbol, self.tidy)(add(linear))
        return inner(oriented(with_content(slope), as_written(self.term)), self.unknown, Spelling.ANGLES)

    def coefficient(self, linear: list[Term]) -> Term:
        """What multiplies the symbol from the left."""
        if self.symbol.is_scalar:
            parts = [rewritten(part, lambda atom: Term() if atom.is_leaf(self.symbol) else None) for part in linear]
        elif self.symbol.cols is None and self.term.cols is None and self.term.rows is not None:
            parts = [matrix_of(part, self.symbol, self.read) for part in linear]
        elif all(part.chain and part.chain[-1].key == self.unknown.chain[0].key for part in linear):
            parts = [Term(p.number, p.scalars, p.chain[:-1], (p.rows, self.symbol.rows)) for p in linear]
        else:
            raise UnsupportedError(f"{write(add(linear))} is not a matrix times {self.symbol}")
        return self.short(parts, parts[0].axes)


def with_content(term: Term) -> Term:
    """A sum with the number and the sizes that all its terms share taken out in front."""
    parts = summands(term)
    if len(parts) < 2:
        return term
    scale = common_scale(parts)
    return multiply(scale, add([multiply(power(scale, -1), part) for part in parts]))


def common_scale(terms: Iterable[Term]) -> Term:
    """The smallest number if it divides the others', with the positive factors that all of them share."""
    first, *others = terms
    shared = [pair for pair in first.scalars if Trait.POSITIVE in pair[0].traits or (pair[1] < 0 and pair[1] % 2 == 0)]
    for other in others:
        theirs = {(atom.key, exponent) for atom, exponent in other.scalars}
        shared = [(atom, exponent) for atom, exponent in shared if (atom.key, exponent) in theirs]
    number = min(term.magnitude for term in (first, *others))
    whole = all((term.number / number) % 1 == 0 for term in (first, *others))
    return Term(number if whole else 1, tuple(shared))


def by_degree(expression: Expression, symbol: Symbol | str) -> dict[int, Expression]:
    """The parts of a polynomial in a symbol, by their degree."""
    polynomial = Polynomial(expression, symbol, ())
    return {
        order: polynomial.written(add(parts)) for order, parts in graded(polynomial.term, polynomial.symbol).items()
    }


def move_across(expression: Expression, symbol: Symbol | str, given: Iterable[Statement] = ()) -> Expression:
    """Leave the symbol alone on the right of each inner product that is linear in it: ⟨r, Xv⟩ is ⟨Xᵀr, v⟩."""
    polynomial = Polynomial(expression, symbol, given)

    def moved(atom: Atom) -> Term | None:
        linear = isinstance(atom, Inner) and degree(atom.term, polynomial.symbol) == 1
        homogeneous = linear and list(graded(atom.term, polynomial.symbol)) == [1]
        return polynomial.paired([atom.term]) if homogeneous else None

    return polynomial.written(rewritten(polynomial.term, moved))


def collect(expression: Expression, symbol: Symbol | str, given: Iterable[Statement] = ()) -> Expression:
    """Order the terms by their degree in a symbol, with the linear ones as one inner product or one product."""
    polynomial = Polynomial(expression, symbol, given)
    parts, unknown = graded(polynomial.term, polynomial.symbol), polynomial.unknown
    if expression.is_scalar and not unknown.is_scalar:
        parts |= {1: [polynomial.paired(parts[1])]} if 1 in parts else {}
    else:
        for order in parts.keys() - {0} if unknown.is_scalar else parts.keys() & {1}:
            sign = -1 if min(parts[order], key=lambda part: part.size).number < 0 else 1  # X − 𝟏x̄ᵀ
            coefficient = polynomial.coefficient([part.scaled(sign) for part in parts[order]])
            parts[order] = [times(coefficient, power(unknown, order)).scaled(sign)]
        if not unknown.is_scalar and 1 in parts and parts[1][0].number > 0:
            parts = {1: parts[1]} | parts
    return polynomial.written(add([part for terms in parts.values() for part in terms], expression.axes))

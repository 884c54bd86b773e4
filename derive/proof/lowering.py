"""Turn expressions into arrays of polynomials in the index form."""

import functools
import itertools
import math
import operator
from collections.abc import Callable, Sequence
from fractions import Fraction

import sympy

from derive import expressions as e
from derive.expressions.forms import has
from derive.expressions.randomness import has_means
from derive.expressions.statements import MIRRORED
from derive.proof.indexform import arrays, scalars
from derive.proof.indexform.arrays import COL, ROW, UNIT, Array, slots
from derive.proof.indexform.atoms import NON_NEGATIVE, Head, NoProofError, Role, Slot, Slots
from derive.proof.indexform.differentiation import derivative
from derive.proof.indexform.functions import evaluated
from derive.proof.indexform.moments import expectation
from derive.proof.indexform.ring import Poly, Ring, replaced
from derive.proof.indexform.signs import learn, signs
from derive.proof.indexform.sums import summed
from derive.proof.integers import Integers
from derive.proof.matrix_rules import determinant_factors, square_factors
from derive.proof.moment_laws import laws_of, stated_of_laws
from derive.proof.partitions import Parting, Partitions

Rule = Callable[[e.Expression, Parting], Array | None]  # gives None for what it does not know

_MATRIX_SIDES = (ROW, COL)


class Lowering:
    def __init__(
        self, ring: Ring, goal: e.Node, hypotheses: Sequence[e.Statement], symmetric: frozenset[e.Symbol], unroll: bool
    ) -> None:
        self.ring, self.symmetric = ring, symmetric
        self.parts = Partitions(ring, [goal, *hypotheses], unroll)
        self.laws = laws_of(hypotheses, lambda size: len(self.parts[size]) > 1 or self.parts[size] == UNIT)
        self._law_symbols = stated_of_laws(hypotheses, self.laws.random)
        # A determinant of another size would have a derivative in terms of another inverse.
        self._may_resize = not has(goal, e.Derivative)
        self.integers = Integers.of(goal, hypotheses)
        patterns = (fact for fact in hypotheses if isinstance(fact, e.HasProperty) and fact.name == "diagonal")
        self._diagonal = {fact.subject for fact in patterns if fact.subject in symmetric}
        self.rules: list[Rule] = []  # of further subjects; each is asked in turn, before the plain rules here
        self.nonsingular: set[Array] = set()
        self._arrays: dict[tuple, Array] = {}
        self._copies = itertools.count()
        self.needed: dict[e.Relation, None] = {}  # without these, an integral or a series would have no value

    def __call__(self, expression: e.Expression, parting: Parting | None = None) -> Array:
        parting = {index: part for index, part in (parting or {}).items() if part and index in expression.free_indices}
        key = expression, frozenset(parting.items())
        if key not in self._arrays:
            found = (rule(expression, parting) for rule in self.rules)
            self._arrays[key] = next(filter(None, found), None) or self._lower(expression, parting)
        return self._arrays[key]

    def everywhere(self, expression: e.Expression) -> list[Poly]:
        """Polynomials that together give every entry, for all values of the free indices."""
        return [cell for parting in self.parts.partings(expression) for cell in self(expression, parting)]

    def is_invertible(self, matrix: Array) -> bool:
        if matrix.rows == UNIT:
            return 0 not in signs(matrix.poly)
        diagonal = matrix.diagonal()
        return matrix in self.nonsingular or (
            diagonal.spread() == matrix and all(0 not in signs(cell) for cell in diagonal)
        )

    def _lower(self, item: e.Expression, parting: Parting) -> Array:
        ring, rows, cols = self.ring, self.parts[item.rows], self.parts[item.cols]

        def of(child: e.Expression) -> Array:
            return self(child, parting)

        match item:
            case e.Notation(body=body):
                return of(body)
            case e.Number(value):
                return Array.of(ring.constant(int(value) if value.q == 1 else Fraction(value.p, value.q)))
            case e.Pi():
                return Array.of(scalars.pi(ring))
            case e.Count(size):
                return Array.of(self.parts.value(size))
            case e.Index():
                return Array.of(self.parts.index_value(item, parting))
            case e.Symbol(family=()):
                return self._symbol(item, ())
            case e.Member(symbol, places):
                return self._symbol(
                    symbol, tuple(self.parts.place(*pair, parting) for pair in zip(places, symbol.family, strict=True))
                )
            case e.Identity():
                return Array.identity(ring, rows)
            case e.Ones() | e.Zeros():
                return Array.build(rows, cols, lambda *_: ring.constant(int(isinstance(item, e.Ones))))
            case e.Add(terms):
                return Array.build(rows, cols, lambda r, c: ring.total(of(term).cells[r][c] for term in terms))
            case e.Negate(operand):
                return -of(operand)
            case e.Multiply(left, right):
                return of(left).pair(of(right), operator.mul)
            case e.Divide(top, bottom):
                return of(top).pair(self._raised(bottom, -1, parting), operator.mul)
            case e.Power(base, exponent):
                return self._power(base, exponent, parting)
            case e.Apply(function, operand):
                return of(operand).map(lambda cell: evaluated(e.FUNCTIONS[function].formula, cell))
            case e.Extremum(which, left, right):
                side = 1 if which == "max" else -1
                return of(left).pair(of(right), lambda a, b: (a + b + scalars.absolute(a - b) * side) * Fraction(1, 2))
            case e.MatMul(left, right):
                return of(left) @ of(right)
            case e.Transpose(operand):
                return of(operand).T
            case e.Inverse(operand):
                inverses = (arrays.inverse(of(factor), self.is_invertible) for factor in square_factors(operand)[::-1])
                return functools.reduce(operator.matmul, inverses)
            case e.MatrixPower(base, exponent):
                ring.spend(exponent)
                return functools.reduce(operator.matmul, itertools.repeat(of(base), exponent))
            case e.Trace(operand):
                return Array.of(of(operand).diagonal().total())
            case e.Determinant(operand):
                factors = determinant_factors(operand, lambda part: self._may_resize and self.is_invertible(of(part)))
                values = (arrays.determinant(of(matrix), self.is_invertible) ** power for matrix, power in factors)
                return Array.of(math.prod(values, start=ring.one))
            case e.Diag(operand):
                return (
                    of(operand).diagonal()
                    if item.cols is None
                    else (of(operand) if operand.cols is None else of(operand).T).spread()
                )
            case e.Norm(operand, order):
                return Array.of(self._norm_power(operand, order, 1, parting))
            case e.Block(blocks):
                joined = Array.joined([[of(block) for block in row] for row in blocks])
                if (joined.rows, joined.cols) == (rows, cols):
                    return joined
            case e.Entry():
                return self._entry(item, parting)
            case e.Reduction():
                return self._reduction(item, parting)
            case e.Indicator(condition):
                return self._indicator(condition, parting)
            case e.Derivative():
                return self._derivative(item, parting)
            case e.At(body, symbol, value):
                return self._at(body, symbol, value, parting)
            case e.Expectation(operand):
                return self._expectation(of(operand))
            case e.Covariance(left, right):
                return (
                    self._expectation(of(left) @ of(right).T)
                    - self._expectation(of(left)) @ self._expectation(of(right)).T
                )
        raise NoProofError

    def _symbol(self, symbol: e.Symbol, places: tuple[tuple[int, Slot | None], ...]) -> Array:
        rows, cols = self.parts[symbol.rows], self.parts[symbol.cols]
        outer = tuple(index for _, index in places if index is not None)

        def cell(r: int, c: int) -> Poly:
            own, symmetries = slots((ROW, rows[r]), (COL, cols[c])), []
            if symbol in self.symmetric and r > c:
                r, c, own = c, r, own[::-1]
            if symbol in self.symmetric and r == c and own:
                symmetries.append((*range(len(outer)), len(outer) + 1, len(outer)))
            name = symbol, tuple(part for part, _ in places), r, c
            head = self.ring.head("symbol", name, symbols=frozenset({symbol}), symmetries=tuple(symmetries))
            atom = self.ring.atom(head, outer + own)
            return atom * Array.identity(self.ring, rows).cells[r][c] if symbol in self._diagonal else atom

        return Array.build(rows, cols, cell)

    def _entry(self, item: e.Entry, parting: Parting) -> Array:
        array, names = self(item.operand, parting), {}
        kept = [list(range(len(array.rows))), list(range(len(array.cols)))]
        for side, (place, size) in enumerate(zip((item.row, item.col), item.operand.axes, strict=True)):
            if place is not None:
                part, index = self.parts.place(place, size, parting)
                kept[side] = [part]
                if index is not None:
                    names[Slot(Role.FREE, _MATRIX_SIDES[side], index.axis)] = index
        cells = array.part(*kept).map(lambda cell: cell.renamed(names)).cells
        return Array(self.parts[item.rows], self.parts[item.cols], cells)

    def _indicator(self, condition: e.Relation, parting: Parting) -> Array:
        ring, left, right = self.ring, condition.left, condition.right
        if isinstance(left, e.Number) and isinstance(right, e.Index):
            left, right = right, left
            turned = MIRRORED.get(condition.operator, condition.operator)
        else:
            turned = condition.operator
        if (order := self.parts.order(left, right, parting)) is not None:
            below, equal = (Array.of(poly) for poly in order)
        else:
            sign = (self(left, parting) - self(right, parting)).map(scalars.sign)
            below, equal = sign.map(lambda s: (s * s - s) * Fraction(1, 2)), sign.map(lambda s: ring.one - s * s)
        if turned in ("succ", "succeq"):
            raise NoProofError
        holds = {"<": below, ">=": below, "=": equal, "!=": equal}.get(turned) or below + equal
        return holds.map(lambda cell: ring.one - cell) if turned in (">=", "!=", ">") else holds

    def _reduction(self, item: e.Reduction, parting: Parting) -> Array:
        pieces = []
        for part in range(len(self.parts[item.index.size])):
            inside = parting | {item.index: part}
            own = self.parts.place(item.index, item.index.size, inside)[1]
            weight = math.prod(
                (self._indicator(condition, inside).poly for condition in item.conditions), start=self.ring.one
            )
            body = self(item.body, inside)
            if isinstance(item, e.Sum):
                pieces.append(body.map(lambda cell: summed(cell * weight, [own] if own else [])))  # noqa: B023
            else:
                factor = (body.poly - 1) * weight + 1
                pieces.append(Array.of(scalars.product_over(factor, own) if own else factor))
        combine = operator.add if isinstance(item, e.Sum) else operator.mul
        return functools.reduce(lambda total, piece: total.pair(piece, combine), pieces)

    def _power(self, base: e.Expression, exponent: e.Expression, parting: Parting) -> Array:
        raised = self(exponent, parting).poly
        if raised.value is not None:
            return self._raised(base, raised.value, parting)
        if exponent in self.integers:
            if isinstance(inner := e.unfold(base), e.Power) and inner.exponent in self.integers:
                return self._power(inner.base, inner.exponent * exponent, parting)
            return self(base, parting).map(lambda cell: scalars.counted_power(cell, raised))
        return self(base, parting).map(lambda cell: scalars.exp(scalars.log_absolute(cell) * raised))

    def _raised(self, base: e.Expression, exponent: int | Fraction, parting: Parting) -> Array:
        """Powers of powers are joined before anything is multiplied out, since it may be too long to factorise."""
        match base:
            case e.Notation(body=body):
                return self._raised(body, exponent, parting)
            case e.Norm(operand, order):
                return Array.of(self._norm_power(operand, order, exponent, parting))
            case e.Apply("abs", operand) if exponent.denominator % 2 == 1 < exponent.denominator:
                return self(operand, parting).map(lambda cell: cell and scalars.absolute_power(cell, exponent))
            case e.Power(inner, e.Number(value)) if value.is_integer and exponent.denominator == 1:
                return self._raised(inner, int(value) * exponent, parting)
        return self(base, parting).map(lambda cell: cell**exponent)

    def _norm_power(
        self, operand: e.Expression, order: sympy.Number, exponent: int | Fraction, parting: Parting
    ) -> Poly:
        if order == sympy.oo:
            array = self(operand, parting)
            return scalars.largest_modulus(array.poly, slots((ROW, array.rows[0]), (COL, array.cols[0]))) ** exponent
        degree = Fraction(order.p, order.q)
        total = (
            self(operand, parting)
            .map(lambda cell: (cell if degree % 2 == 0 else scalars.absolute(cell)) ** degree)
            .total()
        )
        if exponent % degree:
            learn(total, NON_NEGATIVE)
        return total ** (exponent / degree)

    def _expectation(self, array: Array) -> Array:
        # With nothing declared random every variance would vanish, which no author means.
        if not self.laws.random or self.laws.conditional:
            raise NoProofError
        return array.map(lambda cell: expectation(cell, self.laws))

    def _refuse_moving_laws(self, body: e.Expression, symbol: e.Symbol) -> None:
        if symbol in self._law_symbols and has_means(body):
            raise NoProofError

    def _derivative(self, item: e.Derivative, parting: Parting) -> Array:
        symbol = e.base_symbol(item.variable)
        self._refuse_moving_laws(item.body, symbol)
        if symbol in self.symmetric:
            return self._at(item, symbol, symbol, parting)
        body, variable = self(item.body, parting), self(item.variable, parting)
        jacobian = not (item.body.is_scalar or item.variable.is_scalar)
        if jacobian:
            body, variable = (
                body if item.body.cols is None else body.T,
                variable if item.variable.rows is None else variable.T,
            )

        def slope(cell: Poly, by: Poly) -> Poly:
            if by.atom is None:
                raise NoProofError
            return derivative(cell, *by.atom)

        if jacobian:
            return Array.build(body.rows, variable.cols, lambda r, c: slope(body.cells[r][0], variable.cells[0][c]))
        return body.pair(variable, slope)

    def _at(self, body: e.Expression, symbol: e.Symbol, value: e.Expression, parting: Parting) -> Array:
        """Work with a copy of the symbol, of which nothing is known, and put the value in afterwards."""
        self._refuse_moving_laws(body, symbol)
        copy = e.Symbol(f"{symbol.name} {next(self._copies)}", symbol.rows, symbol.cols, symbol.family)
        if value.symbols & self.laws.random:
            self._refuse_moving_laws(body, next(iter(value.symbols & self.laws.random)))
        return self(e.substitute(body, {symbol: copy}), parting).map(
            lambda cell: self.with_value(cell, copy, value, parting)
        )

    def with_value(self, poly: Poly, copy: e.Symbol, value: e.Expression, parting: Parting) -> Poly:
        def change(head: Head, indices: Slots) -> Poly:
            if head.kind != "symbol" or (copy.family and not isinstance(value, e.Symbol)):
                raise NoProofError
            _, parts, r, c = head.name
            remaining = iter(indices)
            places = tuple(
                (part, None if self.parts[size][part] is None else next(remaining))
                for size, part in zip(copy.family, parts, strict=True)
            )
            array = self._symbol(value, places) if isinstance(value, e.Symbol) and copy.family else self(value, parting)
            return array.cells[r][c].renamed(
                dict(zip(slots((ROW, array.rows[r]), (COL, array.cols[c])), remaining, strict=True))
            )

        return replaced(poly, copy, change)

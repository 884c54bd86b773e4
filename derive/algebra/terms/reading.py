"""From nodes to terms, with what the hypotheses say about each symbol."""

from collections import defaultdict
from collections.abc import Iterable
from fractions import Fraction

from derive import expressions as e
from derive.algebra.indices.vectorising import stacked, without_sums
from derive.algebra.terms import operations as op
from derive.algebra.terms.arithmetic import add, count, diagonal, inner, matmul, multiply, power, times, trace
from derive.algebra.terms.atoms import (
    Determinant,
    ExtremeEntry,
    Indicator,
    Leaf,
    Product,
    Spelling,
    Term,
    Trait,
    entrywise,
    identity,
    ones,
    zero,
)
from derive.algebra.terms.blocks import block, block_product
from derive.algebra.terms.rebuilding import delta, entry, summed
from derive.errors import LimitError
from derive.expressions import Expression, Statement
from derive.expressions.forms import constant_value, is_zero
from derive.expressions.randomness import tied_to
from derive.expressions.sizes import SCALAR
from derive.expressions.statements import MIRRORED

_LONGEST_POWER = 64
_LABELS: dict[frozenset, Trait] = {frozenset({0, 1}): Trait.BINARY, frozenset({-1, 1}): Trait.SIGN}


def _whole_symbol(item: Expression) -> Expression | None:
    """The symbol or name all of whose entries the item runs over."""
    match item:
        case e.Symbol():
            return item
        case e.Named(body=body, arguments=arguments):
            return _whole_symbol(body) or (None if arguments else item)
        case e.Member(operand, places):
            pass
        case e.Entry(operand, row, col):
            places = tuple(place for place in (row, col) if place is not None)
        case _:
            return None
    free = all(isinstance(place, e.Index) for place in places) and len(set(places)) == len(places)
    return _whole_symbol(operand) if free and not operand.free_indices & set(places) else None


def _traits_from(hypothesis: Statement) -> tuple[Expression, set[Trait]] | None:
    match hypothesis:
        case e.InSet(element, values):
            trait = _LABELS.get(frozenset(map(constant_value, values)))
            return (element, {trait}) if trait else None
        case e.Relation(left, "=", right) if e.Transpose(left) == right or left == e.Transpose(right):
            return left.operand if isinstance(left, e.Transpose) else left, {Trait.SYMMETRIC}
        case e.Relation(left, "<" | "<=" as operator, right):
            return _traits_from(e.Relation(right, MIRRORED[operator], left))
        case e.Relation(left, "succ" | "succeq" as operator, right) if is_zero(right):
            return left, {Trait.SYMMETRIC, Trait.DEFINITE} if operator == "succ" else {Trait.SYMMETRIC}
        case e.Relation(left, "!=", right) if is_zero(right) and left.is_scalar:
            return left, {Trait.NONZERO}
        case e.Relation(left, ">" | ">=" as operator, right) if (constant_value(right) or 0) > 0 or (
            operator == ">" and is_zero(right)
        ):
            return left, {Trait.POSITIVE}
    return None


class Reader:
    """Definitions and brackets are leaves. Without a word on what is random, any symbol may be."""

    def __init__(self, hypotheses: Iterable[Statement] = ()) -> None:
        self.hypotheses = tuple(hypotheses)
        # A hypothesis on indices alone, such as i ≠ j, restricts the others that have those indices.
        restricted = frozenset[e.Index]().union(*(fact.free_indices for fact in self.hypotheses if not fact.symbols))
        self.general = [fact for fact in self.hypotheses if not fact.free_indices & restricted]
        self.traits: dict[Expression, set[Trait]] = defaultdict(set)
        for found in filter(None, map(_traits_from, self.general)):
            if (symbol := _whole_symbol(found[0])) is not None:
                self.traits[symbol] |= found[1]
        self.random = tied_to(e.random_symbols(self.hypotheses), self.hypotheses)
        self._done: dict[int, tuple[Expression, Term]] = {}

    def equations(self) -> list[tuple[Term, Term]]:
        """The hypotheses that give a product a constant value, such as 𝟏ᵀy = 1, also in matrix form."""
        found = []
        for hypothesis in self.general:
            if isinstance(hypothesis, e.Relation) and hypothesis.operator == "=" and hypothesis.symbols:
                sides = sorted((hypothesis.left, hypothesis.right), key=lambda side: not side.symbols)
                if sides[1].symbols:
                    continue
                forms = [sides, [without_sums(side) for side in sides]]
                indices = sorted(hypothesis.free_indices, key=lambda index: index.name)
                if len(indices) == 1 and sides[0].is_scalar:
                    forms.append([stacked(side, *indices) for side in sides])
                found += [(self(left), self(right)) for left, right in forms]
        return found

    def __call__(self, item: Expression) -> Term:
        if id(item) not in self._done:
            self._done[id(item)] = item, self._read(item)
        return self._done[id(item)][1]

    def stand_in(self, term: Term) -> Expression:
        """A node that reads as this term, so that a rule written in nodes can be applied to terms."""
        # It shows the term's free indices, so that a sum built round it takes another.
        node = e.Named("term", e.Symbol(f"term {len(self._done)}", *term.axes), tuple(term.indices))
        self._done[id(node)] = node, term
        return node

    def leaf(self, item: Expression) -> Term:
        traits = set(self.traits.get(item.symbol if isinstance(item, e.Member) else item, ()))
        if isinstance(item, e.Named | e.Bracket):
            body = self(item.body)
            traits |= body.only.traits if body.only and body.number == 1 else set()
            traits |= {Trait.SYMMETRIC} if body.keys[0] == body.keys[1] and not body.is_scalar else set()
            traits |= {Trait.RANDOM} if any(atom.is_random for atom in body.atoms) else set()
        elif item.symbols & self.random if self.random else item.symbols:
            traits.add(Trait.RANDOM)
        if isinstance(item, e.Pi):
            traits.add(Trait.POSITIVE)
        return Leaf(node=item, shape=item.axes, traits=frozenset(traits)).term

    def _read(self, item: Expression) -> Term:
        match item:
            case e.Number(value):
                return Term(value.p if value.q == 1 else Fraction(value.p, value.q))
            case e.Count(size):
                return count(size)
            case e.Identity(size):
                return identity(size)
            case e.Ones():
                return ones(item.axes)
            case e.Zeros():
                return zero(item.axes)
            case e.Add(terms):
                return add([self(term) for term in terms])
            case e.Negate(operand):
                return -self(operand)
            case e.Multiply(left, right):
                return multiply(self(left), self(right))
            case e.Divide(top, bottom):
                return multiply(self(top), power(self(bottom), -1))
            case e.Power(e.Norm(operand, order), e.Number(2)) if order == 2:
                return inner(self(operand), self(operand), Spelling.NORM)
            case e.Power(base, exponent):
                return op.raised(self(base), self(exponent))
            case e.Apply(function, operand):
                return op.call(function, self(operand))
            case e.Extremum(which, left, right):
                return op.extremum(which, self(left), self(right))
            case e.ExtremeEntry(which, operand):
                return ExtremeEntry((self(operand),), which=which).term
            case e.MatMul(left, right):
                return block_product(matmul(self(left), self(right)))
            case e.Transpose(operand):
                return self(operand).T
            case e.Inverse(operand):
                return op.inverse(self(operand))
            case e.MatrixPower(base, exponent):
                if exponent > _LONGEST_POWER:
                    raise LimitError(f"the power of {base} is above {_LONGEST_POWER}, the most that is written out")
                return times(*[self(base)] * exponent)
            case e.Trace(operand):
                return trace(self(operand))
            case e.Operation(name, (matrix, direction, *rest)) if name.endswith("_frechet") and op.is_function_of(
                self(direction), self(matrix)
            ):
                slope = e.OPERATORS[name.removesuffix("_frechet")].slope
                return times(self(slope(matrix, *rest)), self(direction)) if slope else self.leaf(item)
            case e.Operation("singular_max", operands):
                return op.operator("spectral_norm", [self(operand) for operand in operands], item.axes)
            case e.Operation(name, operands):
                return op.operator(name, [self(operand) for operand in operands], item.axes)
            case e.Determinant(operand):
                return self(operand) if operand.is_scalar else Determinant((self(operand),)).term
            case e.Diag(operand) if len(operand.shape) == 1:
                return diagonal(self(operand) if operand.rows else self(operand).T, is_written=True)
            case e.Diag(operand):
                return op.diagonal_of(self(operand)) if operand.rows else self(operand)
            case e.Norm(operand, order):
                return op.norm(self(operand), order)
            case e.Inner(left, right):
                return inner(self(left), self(right), Spelling.ANGLES)
            case e.Density(body=body) | e.Information(body=body) if not isinstance(body, e.Average):
                return self(body)
            case e.Softmax(operand):
                return op.softmax(self(operand))
            case e.Block(blocks):
                return block([[self(part) for part in row] for row in blocks])
            case e.Entry(operand, row, col):
                return entry(self(operand), row, col)
            case e.Sum(body, index, conditions):
                return summed(self(body), index, conditions)
            case e.Product(body, index, conditions):
                return Product((self(body),), index=index, conditions=conditions).term
            case e.Indicator(e.Relation(e.Index() as left, "=", e.Index() as right)) if (
                left.size == right.size and left.start == right.start
            ):
                return delta(left, right)
            case e.Indicator(e.Relation(left, operator, right)) if item.axes == SCALAR or operator in MIRRORED:
                return entrywise(Indicator((self(left), self(right)), operator=operator)).term
            case e.Expectation(operand):
                return op.expectation(self(operand))
            case e.Covariance(left, right):
                return op.covariance(self(left), self(right))
        return self.leaf(item)

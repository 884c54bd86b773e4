"""Gradients, Hessians and Jacobians in a textbook's notation."""

from typing import Any

from derive import expressions as e
from derive.algebra.indices.vectorising import without_sums
from derive.algebra.polynomials import matrix_of
from derive.algebra.rewriting import fold, opened, simplify, unfolded, with_names
from derive.algebra.terms.adjoints import Adjoint
from derive.algebra.terms.atoms import Block, Leaf, Sum, Term, Trait, Unit
from derive.algebra.terms.blocks import block
from derive.algebra.terms.identities import with_identities
from derive.algebra.terms.operations import mapped
from derive.algebra.terms.orienting import as_written, oriented
from derive.algebra.terms.reading import Reader
from derive.algebra.terms.rebuilding import bottom_up, entry
from derive.algebra.terms.tidying import Tidier, content_outside, limited
from derive.algebra.terms.writing import write
from derive.calculus.logarithms import with_logs_split
from derive.calculus.tangents import calls_through, is_bare_slope, with_tangents
from derive.calculus.variables import is_defined, variable_in
from derive.errors import ShapeError, UnsupportedError
from derive.expressions import Context, Expression, Symbol
from derive.expressions.base import N
from derive.expressions.building import as_expression, number
from derive.expressions.forms import has
from derive.expressions.randomness import law_depending_on
from derive.expressions.sizes import describe, length_of

_LONGEST_WRITTEN_OUT = 8


class Differentiator:
    """Differentiates by one variable with its entries independent: hypotheses on it wait until `finished`."""

    def __init__(self, variable: Expression, context: Context) -> None:
        self.variable, self.context = e.unfold(variable), context
        self.symbol = e.base_symbol(variable)
        self.facts = [fact for fact in context.hypotheses if _is_safe(fact, self.symbol)]
        self.read = Reader(self.facts)
        self.tidy = Tidier(self.read.equations())
        self.in_matrices = not has(self.variable, e.Entry)
        whole = next(part for part in self.variable.walk() if isinstance(part, Symbol | e.Member))
        known = Reader(context.hypotheses).traits[self.symbol]
        self.adjoint = Adjoint(whole, self.tidy, nonzero=bool(known & {Trait.POSITIVE, Trait.NONZERO}))
        self.written = self.tidy.written

    def of(self, body: Expression, order: int) -> Expression:
        term = self.prepared(body)
        for _ in range(order):
            term = self.derivative(term)
        return self.finished(term, names_in(body))

    def prepared(self, body: Expression, same_value: bool = False) -> Term:
        """In matrix form where it has one. Unless it is to have the `same_value`, only its derivatives are kept."""
        # A definition with a free index, such as xᵢ for a row of X, hides the matrix form.
        body = unfolded(body, lambda part: self.symbol in part.symbols or bool(part.free_indices))
        if self.symbol in e.random_symbols(self.facts) and has(body, e.Expectation):
            raise UnsupportedError(f"cannot differentiate an expectation by {self.symbol}, which is random")
        if law := law_depending_on(self.symbol, body, self.context.hypotheses):
            raise UnsupportedError(f"cannot differentiate a mean or a probability by {self.symbol}, since {law}")
        body = body if same_value else with_logs_split(body, self.symbol, self.facts)
        term = self.read(without_sums(body) if self.in_matrices else body)
        term = bottom_up(limited(term), lambda part: with_identities(part, name_functions=True))
        self.tidy.keep(term)
        return term

    def pulled_back(self, term: Term, weight: Term) -> Term:
        found = part_of(self.variable, self.adjoint(term, weight))
        return self.gathered(found) if self.in_matrices else self.tidy(found)

    def gathered(self, term: Term) -> Term:
        if not any(isinstance(atom, Sum) for atom in term.walk()):
            return term
        return self.tidy(self.read(without_sums(write(term))))

    def derivative(self, term: Term) -> Term:
        """In the layout of a `Derivative` node."""
        if term.is_scalar:
            return self.pulled_back(term, Term())
        if term.rows is None and not self.variable.is_scalar:
            term = term.T
        weight = e.fresh(Symbol("weight", *term.axes), term.symbols | {self.symbol})
        linear = self.pulled_back(term, Leaf(node=weight, shape=term.axes).term)
        if self.variable.is_scalar:
            return self.gathered(Adjoint(weight, self.tidy)(linear))
        return self.tidy(matrix_of(linear.T if linear.rows is None else linear, weight, self.read).T)

    def with_hypotheses(self, term: Term) -> Term:
        if len(self.facts) == len(self.context.hypotheses):
            return term
        read = Reader(self.context.hypotheses)
        self.written |= as_written(*(read(write(atom.term)) for atom in term.walk() if atom.key in self.written))
        tidy = Tidier(read.equations())
        tidy.written = self.written
        return tidy(read(write(term)))

    def finished(self, term: Term, names: list[e.Named]) -> Expression:
        term = self.with_hypotheses(term)
        term = oriented(written_out(term, self.tidy), self.written, keep_order=True)
        named = with_names(term, names, self.read)
        if named.key != term.key:  # a name may bring a factor that all the terms then share
            named = min(named, mapped(named, content_outside), key=lambda form: form.size)
        return e.declared(write(named if named.size <= term.size else term), self.context)


def small_entries(term: Term, tidy: Tidier) -> list[list[Term]] | None:
    """Row by row, if its sizes are known and small."""
    if not all(length_of(along).is_Integer and length_of(along) <= _LONGEST_WRITTEN_OUT for along in term.axes):
        return None
    rows, cols = ([None] if along is None else [number(at + 1) for at in range(along)] for along in term.axes)
    return [[tidy(entry(term, row, col)) for col in cols] for row in rows]


def written_out(term: Term, tidy: Tidier) -> Term:
    """A small array that is put together from unit vectors or written-out arrays, entry by entry."""
    pieces = [atom for atom in term.walk() if isinstance(atom, Unit | Block)]
    if not pieces or any(atom.indices or not all(part.is_scalar for part in atom.parts) for atom in pieces):
        return term
    return block(cells) if (cells := small_entries(term, tidy)) else term


def _is_safe(hypothesis: e.Statement, symbol: Symbol) -> bool:
    return symbol not in hypothesis.symbols or not isinstance(hypothesis, e.Relation | e.InSet)


def part_of(variable: Expression, whole: Term) -> Term:
    """That part of the gradient by a symbol which belongs to a part of the symbol."""
    match variable:
        case e.Entry(operand, row, col):
            return entry(part_of(operand, whole), row, col)
        case e.Transpose(operand):
            return part_of(operand, whole).T
    return whole


def names_in(item: Expression) -> list[e.Named]:
    used = [part for part in item.walk() if isinstance(part, e.Named) and not (part == item and part.arguments)]
    return list(dict.fromkeys(used))


def unworked(body: Expression, variable: Expression, order: int = 1) -> Expression:
    """The derivative as a node. By a defined name, it is taken by a symbol that then gets the name's value."""
    if not is_defined(variable):
        return e.Derivative(body if order == 1 else unworked(body, variable, order - 1), variable)
    assert isinstance(variable, e.Named)
    stand_in = e.fresh(Symbol(variable.name, *variable.axes), e.context_of(body).symbols)
    return e.At(unworked(_with_stand_in(body, variable, stand_in), stand_in, order), stand_in, variable)


def derivative(body: Expression, variable: Expression, context: Context, order: int = 1) -> Expression:
    """The value of a `Derivative` node, or of two nested ones."""
    if is_defined(variable):
        found = work_out(e.declared(unworked(body, variable, order), context))
        outer = [named for named in names_in(body) if named != variable and variable in named.walk()]
        return fold(found, *outer) if outer else found
    unworked(body, variable, order)  # checks the shapes
    body, symbol = _worked_out(body, context), e.base_symbol(variable)
    if order == 1 and calls_through(body, symbol):
        frozen = e.fresh(symbol, body.symbols)
        found = Differentiator(variable, context).of(with_tangents(body, symbol, frozen), order)
        rows = {named.body: named for named in names_in(body) if named.free_indices and symbol not in named.symbols}
        return simplify(e.declared(_renamed(e.substitute(found, {frozen: symbol}), rows), context))
    return Differentiator(variable, context).of(body, order)


def _renamed(item: Any, names: dict[Expression, e.Named]) -> Any:
    if isinstance(item, e.Named) or item in names:
        return names.get(item, item)
    return item.map_children(lambda child: _renamed(child, names))


def _with_stand_in(item: Any, named: e.Named, symbol: Symbol) -> Any:
    if item == named:
        return symbol
    new = item.map_children(lambda child: _with_stand_in(child, named, symbol))
    return new.body if isinstance(item, e.Named) and new is not item else new


def _worked_out(item: Any, context: Context, outermost: bool = False) -> Any:
    """Inner derivatives use no hypotheses, since an outer one may still vary what those tie down."""
    bare = Context(context.symbols, tuple(f for f in context.hypotheses if not isinstance(f, e.Relation | e.InSet)))

    def visit(part: Any, known: Context) -> Any:
        match part:
            case _ if is_bare_slope(part):
                return part
            case e.Derivative(e.Derivative(body, inner), variable) if inner == variable:
                return derivative(body, variable, known, order=2)
            case e.Derivative(body, variable):
                return derivative(body, variable, known)
            case e.At(body, symbol, value):
                return e.substitute(opened(visit(body, bare), symbol), {symbol: visit(value, known)})
        return part.map_children(lambda child: visit(child, known))

    if not has(item, e.Derivative | e.At):
        return item
    return visit(item, context if outermost else bare)


def work_out(item: N) -> N:
    """The expression or statement with every derivative in it evaluated."""
    context = e.context_of(item)
    return e.declared(_worked_out(item, context, outermost=True), context)


def scalar_loss(loss: Any) -> Expression:
    loss = as_expression(loss)
    if not loss.is_scalar:
        raise ShapeError(f"a loss is a scalar, but {loss} is {describe(loss.axes)}; for a vector, take the Jacobian")
    return loss


def gradient(loss: Expression, wrt: Expression | str) -> Expression:
    """The derivative of a scalar, in the shape of the scalar, entry, vector or matrix that it is taken by."""
    loss = scalar_loss(loss)
    return derivative(loss, variable_in(loss, wrt), e.context_of(loss))


def hessian(loss: Expression, wrt: Expression | str) -> Expression:
    """The second derivative of a scalar, by a scalar or a vector."""
    loss = scalar_loss(loss)
    variable = variable_in(loss, wrt)
    if len(variable.shape) == 2:
        raise UnsupportedError(
            f"the Hessian by the matrix {variable} has four axes; take it by one row or entry instead"
        )
    return derivative(loss, variable, e.context_of(loss), order=2)


def jacobian(function: Expression, wrt: Expression | str) -> Expression:
    """The derivative of a vector, with a row for each of its entries; by a scalar, of any array."""
    function = as_expression(function)
    variable = variable_in(function, wrt)
    found = derivative(function, variable, e.context_of(function))
    if function.is_scalar and variable.cols is None and variable.rows is not None:
        return e.declared(e.Transpose(found), e.context_of(found))
    return found

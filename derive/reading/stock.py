"""Turn SymPy's own expressions, scalar and matrix, into chalkproof's nodes."""

from functools import reduce
from typing import Any

import sympy
from sympy.matrices import expressions as m
from sympy.matrices.expressions.applyfunc import ElementwiseApplyFunction
from sympy.matrices.expressions.matexpr import MatrixElement

from derive import expressions as e
from derive.binding.naming import plain_name
from derive.elaboration.expansion import check_expansion
from derive.errors import InputError, UnsupportedError
from derive.expressions import building
from derive.expressions.sizes import Axes, axis, size
from derive.tex.source import Source, Span

_FUNCTIONS = {"Abs": "abs", "atan": "arctan"} | {name: name for name in e.FUNCTIONS}
_RELATIONS: dict[str, Any] = {"==": "=", "!=": "!=", "<": "<", "<=": "<=", ">": ">", ">=": ">="}
_SIGNS = {"is_positive": ">", "is_negative": "<", "is_nonnegative": ">=", "is_nonpositive": "<=", "is_nonzero": "!="}


def _axes(matrix: Any) -> Axes:
    return axis(size(matrix.shape[0])), axis(size(matrix.shape[1]))


class _Converter:
    def __init__(self, whole: sympy.Basic) -> None:
        parts = list(sympy.preorder_traversal(whole))
        lengths = [length for part in parts if isinstance(part, m.MatrixExpr) for length in part.shape]
        reductions = [part for part in parts if isinstance(part, sympy.Sum | sympy.Product)]
        lengths += [limit[2] for part in reductions for limit in part.limits]
        self.indices: dict[sympy.Basic, e.Index] = {}
        bound = {limit[0] for part in reductions for limit in part.limits}
        self.sizes = set().union(*(getattr(length, "free_symbols", ()) for length in lengths)) - bound
        self.hypotheses: dict[e.Statement, None] = {}

    def symbol(self, item: Any) -> e.Expression:
        if item in self.indices:
            return self.indices[item]
        if item in self.sizes:
            return building.count(item)
        symbol = e.Symbol(plain_name(item.name))
        sign = next((sign for fact, sign in _SIGNS.items() if getattr(item, fact)), None)
        if sign:
            self.hypotheses[building.relation(symbol, sign, 0)] = None  # type: ignore[arg-type]
        return symbol

    def place(self, item: Any, along: Any) -> Any:
        """SymPy counts a matrix's entries from 0."""
        if along is None:
            return None
        if item.is_Integer:
            return building.number(item + 1)
        if item not in self.indices and item.is_Symbol:
            self.indices[item] = e.Index(plain_name(item.name), along, 0)
        if item not in self.indices or self.indices[item].start != 0:
            raise UnsupportedError(f"a matrix's entries are counted from 0, so {item} cannot pick one here")
        return self.indices[item]

    def reduction(self, item: Any) -> e.Expression:
        outer = dict(self.indices)
        for letter, first, last in item.limits:
            if first not in (0, 1) or not last.free_symbols <= self.sizes or last.is_infinite:
                raise UnsupportedError(f"a sum must run from 0 or 1 to a size, unlike {item}")
            self.indices[letter] = e.Index(plain_name(letter.name), size(last - first + 1), int(first))
        value = self.convert(item.function)
        for letter, _, _ in item.limits:
            value = (e.Sum if isinstance(item, sympy.Sum) else e.Product)(value, self.indices[letter])
        self.indices = outer
        return value

    def product(self, item: Any) -> e.Expression:
        if item.could_extract_minus_sign() and item.args[0].is_Number:
            return e.Negate(self.convert(-item))
        if isinstance(item, m.MatMul):
            return reduce(building.times, map(self.convert, item.args))
        top, bottom = sympy.fraction(item)
        if bottom != 1:
            return e.Divide(self.convert(top), self.convert(bottom))
        return reduce(building.times, map(self.convert, item.args))

    def convert(self, item: Any) -> Any:
        convert = self.convert
        match item:
            case e.Node():
                return item
            case sympy.Rational():
                return building.number(item)
            case sympy.Float():
                return building.as_expression(float(item))
            case sympy.Symbol() | sympy.Idx():
                return self.symbol(item)
            case _ if item is sympy.pi or item is sympy.E:
                return e.Pi() if item is sympy.pi else e.Apply("exp", building.number(1))
            case m.MatrixSymbol():
                return e.Symbol(plain_name(item.name), *_axes(item))
            case m.Identity():
                return building.identity(item.shape[0])
            case m.ZeroMatrix() | m.OneMatrix():
                return building.filled(isinstance(item, m.OneMatrix), _axes(item))
            case sympy.MatrixBase() | m.BlockMatrix():
                rows = (item.blocks if isinstance(item, m.BlockMatrix) else item).tolist()
                return e.Block(tuple(tuple(map(convert, row)) for row in rows))
            case sympy.Add():
                terms = sorted(map(convert, item.args), key=lambda term: isinstance(term, e.Negate))
                return e.Add(tuple(terms))
            case sympy.Mul():
                return self.product(item)
            case m.Transpose() | m.Adjoint():
                return building.transpose(convert(item.arg))
            case sympy.Pow(exp=sympy.S.Half):
                return e.Apply("sqrt", convert(item.base))
            case sympy.Pow() | m.MatPow():
                return building.power(convert(item.base), convert(item.exp))
            case m.HadamardProduct():
                return reduce(e.Multiply, map(convert, item.args))
            case m.HadamardPower():
                return e.Power(convert(item.base), convert(item.exp))
            case m.Trace() | m.Determinant():
                return (e.Trace if isinstance(item, m.Trace) else e.Determinant)(convert(item.arg))
            case m.DiagMatrix() | m.DiagonalOf():
                return e.Diag(convert(item.args[0]))
            case m.DotProduct():
                return e.Inner(*map(convert, item.args))
            case ElementwiseApplyFunction() if type(item.function.expr).__name__ in _FUNCTIONS and (
                item.function.expr.args == item.function.variables
            ):
                return e.Apply(_FUNCTIONS[type(item.function.expr).__name__], convert(item.expr))
            case MatrixElement():
                parent = convert(item.parent)
                row, col = self.place(item.i, parent.rows), self.place(item.j, parent.cols)
                return parent if parent.is_scalar else e.Entry(parent, row, col)
            case sympy.Indexed() if all(index in self.indices for index in item.indices) and item.rank <= 2:
                indices = [self.indices[index] for index in item.indices]
                return e.Entry(e.Symbol(plain_name(item.base.name), *(index.size for index in indices)), *indices)
            case sympy.Sum() | sympy.Product():
                return self.reduction(item)
            case sympy.Max() | sympy.Min():
                which: Any = type(item).__name__.lower()
                return reduce(lambda left, right: e.Extremum(which, left, right), map(convert, item.args))
            case sympy.KroneckerDelta():
                return e.Indicator(e.Relation(convert(item.args[0]), "=", convert(item.args[1])))
            case sympy.Derivative():
                return reduce(e.Derivative, map(convert, item.variables), convert(item.expr))
            case sympy.Rel():
                return building.relation(convert(item.lhs), _RELATIONS[item.rel_op], convert(item.rhs))
            case sympy.Function() if type(item).__name__ in _FUNCTIONS and len(item.args) == 1:
                return e.Apply(_FUNCTIONS[type(item).__name__], convert(item.args[0]))
            case sympy.logic.boolalg.BooleanAtom():
                raise InputError(f"SymPy has already decided this relation to be {item}; build it with evaluate=False")
        raise UnsupportedError(f"chalkproof does not handle SymPy's {type(item).__name__}, as in {item}")


def from_sympy(item: sympy.Basic | sympy.MatrixBase) -> Any:
    """The same expression or relation. An n × 1 matrix is a vector, and a symbol's sign becomes a hypothesis."""
    item = item.as_immutable() if isinstance(item, sympy.MatrixBase) else item
    converter = _Converter(item)
    node = converter.convert(item)
    check_expansion(node, Span(Source(type(item).__name__), 0, 0))
    return e.declared(node, e.context_of(node) | e.Context(hypotheses=tuple(converter.hypotheses)))

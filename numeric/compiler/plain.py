"""Evaluate an expression as written, with every value held as a matrix."""

import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import scipy.special
import sympy

import derive.expressions as e
from derive.errors import InputError, ShapeError, UnsupportedError
from derive.expressions.building import as_expression
from derive.expressions.sizes import length_of, size

_COMPARE = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


def _value(node: Any, known: dict, sizes: dict) -> Any:
    def go(part: Any) -> Any:
        return _value(part, known, sizes)

    def length(along: Any) -> int:
        return int(length_of(along).xreplace(sizes))

    def place(at: Any) -> int:
        return int(at.value) - 1 if isinstance(at, e.Number) else known[at.name] - at.start

    def holds(relation: Any, where: dict) -> Any:
        return _COMPARE[relation.operator](_value(relation.left, where, sizes), _value(relation.right, where, sizes))

    def one(number: Any) -> Any:
        return np.full((1, 1), float(number))

    shape = length(node.rows), length(node.cols)
    match node:
        case e.Notation(body=body):
            return go(body)
        case e.Number(value):
            return one(value)
        case e.Pi():
            return one(np.pi)
        case e.Count(along):
            return one(length(along))
        case e.Index(name):
            return one(known[name])
        case e.Symbol():
            return known[node].reshape(shape)
        case e.Member(symbol, places):
            return known[symbol][tuple(map(place, places))].reshape(shape)
        case e.Entry(operand, row, col):
            return go(operand)[tuple(slice(None) if at is None else place(at) for at in (row, col))].reshape(shape)
        case e.Identity():
            return np.eye(shape[0])
        case e.Ones() | e.Zeros():
            return np.full(shape, float(isinstance(node, e.Ones)))
        case e.Add(terms):
            return sum(map(go, terms))
        case e.Negate(a):
            return -go(a)
        case e.Multiply(a, b):
            return go(a) * go(b)
        case e.Divide(a, b):
            return go(a) / go(b)
        case e.Power(a, b):
            return go(a) ** go(b)
        case e.Apply(name, a):
            code = e.FUNCTIONS[name].numpy
            return eval(code.format("t") if "{}" in code else f"{code}(t)", {"numpy": np, "scipy": scipy, "t": go(a)})
        case e.Extremum(which, a, b):
            return (np.maximum if which == "max" else np.minimum)(go(a), go(b))
        case e.MatMul(a, b):
            return go(a) @ go(b)
        case e.Transpose(a):
            return go(a).T
        case e.Inverse(a):
            return np.linalg.inv(go(a))
        case e.MatrixPower(a, exponent):
            return np.linalg.matrix_power(go(a), exponent)
        case e.Trace(a):
            return one(np.trace(go(a)))
        case e.Determinant(a):
            return one(np.linalg.det(go(a)))
        case e.Rank(a):
            return one(np.linalg.matrix_rank(go(a)))
        case e.Diag(a):
            return np.diag(go(a).ravel()) if len(a.shape) == 1 else np.diag(go(a)).reshape(shape)
        case e.Norm(a, order):
            return one(np.linalg.norm(go(a).ravel(), float(order)))
        case e.Block(blocks):
            return np.block([[go(block) for block in row] for row in blocks])
        case e.Indicator(condition):
            return holds(condition, known) * 1.0
        case e.Reduction(body, index, conditions):
            places = ({**known, index.name: index.start + k} for k in range(length(index.size)))
            terms = [_value(body, at, sizes) for at in places if all(holds(c, at).all() for c in conditions)]
            return (np.sum if isinstance(node, e.Sum) else np.prod)(np.reshape(terms, (-1, *shape)), axis=0)
    raise UnsupportedError(f"{node} has no numeric value")


def lambdify(args: Sequence[Any], expression: Any) -> Callable[..., Any]:
    several = isinstance(expression, list | tuple)
    results = [as_expression(item) for item in (expression if several else [expression])]
    context = e.context_of(*results)
    if any(isinstance(part, e.Derivative | e.At) for item in results for part in item.walk()):
        from derive.calculus import work_out

        results = [work_out(item) for item in results]
    names = [arg if isinstance(arg, str) else str(arg.size) if isinstance(arg, e.Count) else arg.name for arg in args]
    symbols = {symbol.name: symbol for symbol in (*context.symbols, *(a for a in args if isinstance(a, e.Symbol)))}
    size_names = {symbol.name for symbol in e.size_symbols(*results, *symbols.values())}
    for item in results:
        for needed in item.symbols | item.free_indices:
            if needed.name not in names:
                raise InputError(f"{needed.name} is not among the arguments")

    def function(*values: Any) -> Any:
        known: dict = {}
        equations = []
        for name, value in zip(names, values, strict=True):
            if symbol := symbols.get(name):
                known[symbol] = array = np.asarray(value, dtype=float)
                wanted = symbol.family + symbol.shape
                if array.ndim != len(wanted):
                    raise ShapeError(f"{name} has shape {array.shape}, but must have shape {wanted}")
                equations += [along - found for along, found in zip(wanted, array.shape, strict=True)]
            elif name in size_names:
                equations.append(size(name) - value)
            else:
                known[name] = value
        sizes: dict = {}
        for equation in sorted(equations, key=lambda item: len(item.free_symbols)):
            rest = equation.xreplace(sizes)
            if unknown := rest.free_symbols:
                first = unknown.pop()
                sizes[first] = -rest.xreplace({first: sympy.S.Zero}) / rest.coeff(first)
            elif rest:
                raise ShapeError(f"the shapes of {', '.join(names)} do not agree")
        found = [_value(item, known, sizes).copy() for item in results]
        found = [
            a if len(r.shape) == 2 else a.ravel() if r.shape else a[0, 0] for a, r in zip(found, results, strict=True)
        ]
        return found if several else found[0]

    return function

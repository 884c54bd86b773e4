"""Evaluate a scalar formula at many points, by compiling the vector of its values."""

from collections.abc import Callable
from typing import Any

import numpy as np

from derive.errors import InputError, ShapeError
from derive.expressions import Entry, Identity, Index, Sum, Symbol, substitute
from derive.expressions.sizes import size
from numeric.compiler.arguments import Signature, real_array
from numeric.compiler.formulas import expressions_in

_POINT = Index("point0", size("points0"))


def at_many_points(args: Any, given: Any, compile_: Callable[..., Callable[..., Any]]) -> Callable[..., Any]:
    expressions = expressions_in(given)
    symbols = frozenset[Symbol]().union(*(expression.symbols for expression in expressions))
    for part in (*expressions, *symbols):
        if not part.is_scalar:
            raise InputError(f"only a scalar formula of scalars can broadcast, and {part} is not a scalar")
    parameters = Signature(args, expressions).parameters
    names = [parameter.name for parameter in parameters]
    varying = [at for at, parameter in enumerate(parameters) if parameter.kind == "array" and not parameter.shape]
    entries = {symbol: Entry(Symbol(symbol.name, _POINT.size), _POINT) for symbol in symbols}
    unit = Entry(Identity(_POINT.size), None, _POINT)
    vectors = [Sum(substitute(expression, entries) * unit, _POINT) for expression in expressions]
    function = compile_([*names, _POINT.size], vectors)

    def broadcasting(*values: Any) -> Any:
        if len(values) != len(names):
            raise TypeError(f"the function takes {len(names)} arguments ({', '.join(names)}), not {len(values)}")
        arrays = {at: real_array(names[at], values[at]) for at in varying}
        try:
            shape = np.broadcast_shapes(*(array.shape for array in arrays.values()))
        except ValueError:
            shapes = " and ".join(f"{names[at]} has shape {array.shape}" for at, array in arrays.items())
            raise ShapeError(f"{shapes}, which do not broadcast") from None
        flat = [np.broadcast_to(arrays[at], shape).ravel() if at in arrays else v for at, v in enumerate(values)]
        results = [result.reshape(shape)[()] for result in function(*flat, np.prod(shape, dtype=int))]
        return results if isinstance(given, list | tuple) else results[0]

    return broadcasting

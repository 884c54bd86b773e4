"""A point: concrete sizes, a value for each symbol, and a law for the random ones."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, TypeAlias, TypeVar

import numpy as np
import sympy

from derive.expressions import Index, Symbol
from derive.expressions.sizes import Axes, Axis
from numeric.oracle.values.budget import Undefined
from numeric.oracle.values.matrices import Array
from numeric.oracle.values.scalars import to_float

Variable = TypeVar("Variable", Symbol, Index)
Rules: TypeAlias = Mapping[type, Callable[[Any, Any], Any]]  # each takes an evaluator and a node of its type


def in_order(variables: Iterable[Variable]) -> list[Variable]:
    """The order of a set changes from run to run, and the points must not."""
    return sorted(variables, key=_rank)


@lru_cache(4096)
def _rank(variable: Symbol | Index) -> tuple[str, str]:
    return variable.name, str(variable._content[1:])


class Sizes(dict[Axis, int]):
    """The length of any axis, worked out from those of the named sizes."""

    def __init__(self, named: dict[sympy.Symbol, int]) -> None:
        super().__init__({None: 1})
        self.named = named

    def __missing__(self, size: Any) -> int:
        length = self.named.get(size) or size.xreplace(self.named)
        if length != int(length) or length < 1:
            raise Undefined(f"the size {size} is not a positive integer")
        self[size] = int(length)
        return int(length)

    def shape(self, symbol: Symbol) -> tuple[int, ...]:
        return tuple(self[along] for along in (*symbol.family, symbol.rows, symbol.cols))


@dataclass(frozen=True)
class Point:
    sizes: Sizes
    values: dict[Symbol, Array]  # of a random symbol, one outcome
    whole: frozenset[Symbol] = frozenset()  # the symbols that only take values from a given set
    variates: dict[Symbol, Array] = field(default_factory=dict)
    law: Any = None  # whatever has the `expectation` of a variate
    rules: Rules = field(default_factory=dict)  # for the nodes that take more than evaluating their parts
    world: Any = None  # gives probabilities their values
    hidden: frozenset[Symbol] = frozenset()  # its laws depend on these, though the nodes that use them may not show it

    def lengths(self) -> dict[str, int]:
        return {size.name: length for size, length in self.sizes.named.items()}

    def arrays(self) -> dict[str, Any]:
        """The values as floats in NumPy's ranks, by plain name."""
        return {symbol.name: as_floats(value, symbol.axes) for symbol, value in self.values.items()}


def ranked(values: Array, axes: Axes) -> Array:
    """Drop the last two axes where the expression does not have them."""
    return values.reshape(
        values.shape[:-2] + tuple(n for n, along in zip(values.shape[-2:], axes, strict=True) if along)
    )


def as_floats(values: Array, axes: Axes) -> Any:
    return ranked(np.array([to_float(entry) for entry in values.flat]).reshape(values.shape), axes)[()]

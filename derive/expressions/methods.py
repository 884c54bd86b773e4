"""Python's operators and `subs` on nodes. Importing the package sets them."""

from collections.abc import Callable
from typing import Any

from derive.expressions import building
from derive.expressions.base import Expression, Node
from derive.expressions.operations import Negate
from derive.expressions.substitution import subs

_BINARY: dict[str, Callable[[Expression, Expression], Expression]] = {
    "add": building.add,
    "sub": building.subtract,
    "mul": building.multiply,
    "truediv": building.divide,
    "pow": building.power,
    "matmul": building.matmul,
}


def _both_ways(name: str, build: Callable[[Expression, Expression], Expression]) -> dict[str, Any]:
    return {
        f"__{name}__": lambda self, other: build(self, building.as_expression(other)),
        f"__r{name}__": lambda self, other: build(building.as_expression(other), self),
    }


def set_methods() -> None:
    methods: dict[str, Any] = {
        "T": property(building.transpose),
        "__neg__": lambda self: Negate(self),
        "__getitem__": lambda self, key: building.entry(self, *(key if isinstance(key, tuple) else (key,))),
    }
    for name, build in _BINARY.items():
        methods |= _both_ways(name, build)
    for name, method in methods.items():
        setattr(Expression, name, method)
    Node.subs = Node.xreplace = subs

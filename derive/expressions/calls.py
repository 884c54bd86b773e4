"""Functions that have a name but no formula, and their values."""

from dataclasses import field

from derive.errors import UnsupportedError
from derive.expressions.base import Expression, Node, node
from derive.expressions.sizes import Axes, Axis


@node
class FunctionSymbol(Expression):
    """An undefined function, with the shape of its value. It is used through `Call`.

    `label` is the LaTeX of a call, with #1, #2 for the arguments. It is only spelling, so equality ignores it.
    """

    name: str
    rows: Axis = None
    cols: Axis = None
    label: str = field(default="", compare=False)

    def _axes(self) -> Axes:
        return self.rows, self.cols


@node
class Call(Expression):
    """The value of an undefined function. An argument may be an index: f_i(x) is a call with (i, x).

    An `inverted` call is that of the inverse function, in the last argument.
    """

    function: FunctionSymbol
    arguments: tuple[Expression, ...]
    inverted: bool = False

    def _axes(self) -> Axes:
        if self.inverted and (not self.arguments or self.arguments[-1].axes != self.function.axes):
            raise UnsupportedError(f"the inverse of {self.function.name} takes a value of that function")
        return self.function.axes


def function_symbols(*items: Node) -> frozenset[FunctionSymbol]:
    return frozenset(part for item in items for part in item.walk() if isinstance(part, FunctionSymbol))

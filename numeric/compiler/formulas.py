"""What is known of a formula before any array is: its arguments, and its results as tensors."""

from typing import Any

from derive.errors import InputError, LimitError, ShapeError
from derive.expressions import At, Derivative, Expression, Statement
from derive.expressions.building import as_expression
from numeric.compiler.algebra import sizes_in, spread
from numeric.compiler.arguments import Lengths, Signature, evaluated
from numeric.compiler.lowering import Lowering
from numeric.compiler.plans import rewritten
from numeric.compiler.tensors import Result, Tensor, leaf, walk


def expressions_in(given: Any) -> list[Expression]:
    items = given if isinstance(given, list | tuple) else [given]
    for item in items:
        if isinstance(item, Statement):
            raise InputError(f"{item} is a statement, which has no value; compile its sides")
    return [_worked_out(as_expression(item)) for item in items]


def _worked_out(expression: Expression) -> Expression:
    if any(isinstance(part, Derivative | At) for part in expression.walk()):
        from derive.calculus import work_out  # slow to import, and seldom needed here

        return work_out(expression)
    return expression


class Formula:
    def __init__(self, arguments: Any, given: Any) -> None:
        self.is_list = isinstance(given, list | tuple)
        self.expressions = expressions_in(given)
        self.lowering = Lowering()
        try:
            lowered = [self.lowering.result(expression) for expression in self.expressions]
            views = rewritten([result.view for result in lowered])
        except RecursionError:
            raise LimitError("the expression is nested too deeply; compile one step and call it in a loop") from None
        self.results = [Result(view, result.axes) for view, result in zip(views, lowered, strict=True)]
        self.signature = Signature(arguments, self.expressions)
        needed = sizes_in(walk(spread(*result) for result in self.results))
        needed += [parameter.shape[0] for parameter in self.signature.parameters if parameter.kind == "index"]
        for size in needed:
            if unknown := sorted(map(str, self.signature.unknown(size))):
                raise InputError(f"no argument shows the size {unknown[0]}; add {unknown[0]!r} to the arguments")

    @property
    def inputs(self) -> dict[Tensor, str]:
        """The identifier of each argument's tensor."""
        return {leaf("input", parameter.name): parameter.identifier for parameter in self.signature.parameters}

    def check_places(self, lengths: Lengths) -> None:
        for entry, size, place in self.lowering.fixed_places:
            if not self.signature.unknown(size) and place > evaluated(size, lengths):
                raise ShapeError(f"there is no {entry} when {size} is {evaluated(size, lengths)}")

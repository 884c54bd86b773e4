"""A plan: the steps that compute some results, as a value that can be printed or turned into a function."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from numeric.compiler.algebra import spread
from numeric.compiler.blocking import Pass
from numeric.compiler.names import Names, suggested_name
from numeric.compiler.ordering import Length, ordered
from numeric.compiler.stability import stabilised
from numeric.compiler.structure import distributed
from numeric.compiler.tensors import Result, Tensor, View, walk

_LINE, _CALL, _NAME = 72, 9, 7  # rough widths, in characters


@dataclass(frozen=True)
class Plan:
    parameters: Mapping[Tensor, str]
    steps: Mapping[Tensor, str]  # the terms that get a name, in order; all others are written where they are used
    results: tuple[Result, ...]
    passes: Mapping[Tensor, tuple[str, "Plan"]]  # the name and the plan of what each pass does with a block

    @property
    def skips_terms(self) -> bool:
        """Whether a condition leaves out terms of a sum or a product."""
        operations = (tensor.operation for tensor in walk(result.view for result in self.results))
        return any(operation.name == "where" and operation.operands[1].tensor.depth for operation in operations)


def rewritten(views: Sequence[View]) -> list[View]:
    """The phases that need no sizes."""
    return distributed(stabilised(views))


def arranged(results: Sequence[Result], length: Length) -> list[View]:
    """Each result along all of its axes, with its products in their best order."""
    return ordered([spread(view, axes) for view, axes in results], length)


def scheduled(
    results: Sequence[Result],
    parameters: Mapping[Tensor, str],
    taken: Collection[str] = (),
    known_as: Mapping[Tensor, str] | None = None,
) -> Plan:
    """Name each term that is used twice or would make a line long, and each that is `known_as` something."""
    views, known_as = [result.view for result in results], known_as or {}
    tensors = walk(views)
    inner = {operand.tensor for tensor in tensors for operand in tensor.operation.operands}
    named = _shared(views, tensors) | inner.intersection(known_as)
    _shorten(tensors, named)
    names = Names([*parameters.values(), *taken])
    steps = {
        tensor: names.new(known_as.get(tensor) or suggested_name(tensor))
        for tensor in tensors
        if tensor in named and tensor.operation.operands and tensor.operation.name != "delta"
    }
    passes = {
        tensor: (names.new("over_rows"), _block_plan(tensor.operation.parameter))
        for tensor in tensors
        if tensor.operation.name == "pass"
    }
    return Plan(parameters, steps, tuple(results), passes)


def _is_divisor(tensor: Tensor) -> bool:
    """Named, it would be a reciprocal and then a factor, where one division serves."""
    return tensor.operation.name == "power" and tensor.operation.parameter < 0


def _shared(views: Sequence[View], tensors: Sequence[Tensor]) -> set[Tensor]:
    uses = Counter(view.tensor for view in views)
    for tensor in reversed(tensors):
        times = 2 if tensor.operation.name == "slope" else 1  # which may be spelt σ(t)σ(−t)
        if _is_divisor(tensor) and not tensor.axes:
            times = uses.pop(tensor)
        for operand in tensor.operation.operands:
            uses[operand.tensor] += times
    return {tensor for tensor, count in uses.items() if count > 1}


def _shorten(tensors: Sequence[Tensor], named: set[Tensor]) -> None:
    """Name the longest operands of each term until it is likely to fit on a line."""
    widths: dict[Tensor, int] = {}
    for tensor in tensors:
        name, operands, _, _, _ = tensor.operation
        own = (0 if name in ("add", "product", "power") else _CALL) + sum(3 + 3 * (x.scale != 1) for x in operands)
        inline = {operand.tensor: _NAME if operand.tensor in named else widths[operand.tensor] for operand in operands}
        width = own + sum(inline.values())
        for operand in sorted(inline, key=inline.__getitem__, reverse=True):
            if width > _LINE and inline[operand] > 2 * _NAME:
                named.add(operand.operation.operands[0].tensor if _is_divisor(operand) else operand)
                width -= inline[operand] - _NAME
        widths[tensor] = width if operands and name != "delta" else 2


def _block_plan(work: Pass) -> Plan:
    names = Names()
    parameters = {tensor: names.new(tensor.operation.parameter.rpartition(" ")[0]) for tensor in work.inputs}
    return scheduled([Result(view, view.sizes) for view in work.results], parameters)

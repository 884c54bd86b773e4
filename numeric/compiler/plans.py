"""A plan: the steps that compute some results, as a value that can be printed or turned into a function."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass

from numeric.compiler.algebra import spread
from numeric.compiler.blocking import Pass
from numeric.compiler.names import Names, suggested_name
from numeric.compiler.ordering import Length, ordered
from numeric.compiler.stability import stabilised
from numeric.compiler.structure import distributed
from numeric.compiler.tensors import Result, Tensor, View, walk

_LONGEST_LINE = 6  # operations in one step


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
    deserves_name: Callable[[Tensor], bool] = lambda _: False,
) -> Plan:
    """Name each term that is used twice or would make a line long, so that it is computed once."""
    tensors = walk(result.view for result in results)
    uses = Counter(result.view.tensor for result in results)
    for tensor in tensors:
        for operand in tensor.operation.operands:
            uses[operand.tensor] += 2 if tensor.operation.name == "slope" else 1
    names, known_as = Names([*parameters.values(), *taken]), known_as or {}
    returned = {result.view.tensor for result in results}
    named = {tensor for tensor in tensors if uses[tensor] > 1 or tensor in known_as or deserves_name(tensor)}
    named -= {tensor for tensor in returned if uses[tensor] == 1}
    weights: dict[Tensor, int] = {}
    for tensor in tensors:
        operands = (operand.tensor for operand in tensor.operation.operands)
        inline = {operand: 0 if operand in named else weights[operand] for operand in operands}
        while sum(inline.values()) >= _LONGEST_LINE and inline[longest := max(inline, key=inline.__getitem__)] > 1:
            named.add(longest.operation.operands[0].tensor if _is_divisor(longest) else longest)
            inline[longest] = 0
        weights[tensor] = sum(inline.values()) + max(bool(inline), len(inline) - 1)
    steps = {
        tensor: names.new(known_as.get(tensor) or suggested_name(tensor, tensors))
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


def _block_plan(work: Pass) -> Plan:
    names = Names()
    parameters = {tensor: names.new(tensor.operation.parameter.rpartition(" ")[0]) for tensor in work.inputs}
    return scheduled([Result(view, view.sizes) for view in work.results], parameters)

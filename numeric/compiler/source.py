"""`numpy_source`: a plan, written out as a function that needs only NumPy and SciPy."""

import inspect
import itertools
import re
import textwrap
from collections.abc import Iterator
from typing import Any

import sympy

from derive.expressions import Expression, Named
from derive.expressions.sizes import Size
from derive.printing import text
from numeric.compiler.algebra import length, sizes_in
from numeric.compiler.arguments import Parameter
from numeric.compiler.dialects import READABLE
from numeric.compiler.formulas import Formula
from numeric.compiler.matrix_functions import MATRIX_FUNCTIONS
from numeric.compiler.names import Names, gram_weights
from numeric.compiler.plans import Plan, arranged, rewritten, scheduled
from numeric.compiler.printer import Printer
from numeric.compiler.tensors import Result, walk

_WIDTH = 88
_LONG, _SHORT = 10_000, 20


def numpy_source(args: Any, expression: Any, name: str = "formula") -> str:
    """The text of a module with one documented function, which computes what `lambdify(args, expression)` does.

    Its products are ordered for tall data: many rows, and fewer columns.
    """
    return _Writer(Formula(args, expression), name).module()


def _calls(lines: list[str], name: str) -> bool:
    return any(re.search(rf"(?<![\w.]){name}\(", line) for line in lines)


class _Writer:
    def __init__(self, formula: Formula, name: str) -> None:
        self.formula, self.parameters = formula, formula.signature.parameters
        self.name = Names().new(name)
        names = Names(parameter.identifier for parameter in self.parameters)
        given = {parameter.shape[0]: parameter.identifier for parameter in self.parameters if parameter.kind == "size"}
        self.sizes = {
            size: given.get(size) or names.new(str(size).replace(" + ", "_plus_"))
            for size, *_ in formula.signature.readings
        }
        self.plan = self._plan()

    def _size(self, size: Size, bracketed: bool = False) -> str:
        code = self.sizes.get(size) or str(size.xreplace({old: sympy.Symbol(new) for old, new in self.sizes.items()}))
        return f"({code})" if bracketed and not code.isidentifier() else code

    def _shape(self, shape: tuple[Size, ...]) -> str:
        return f"({', '.join(map(self._size, shape))}{',' * (len(shape) == 1)})"

    def _plan(self) -> Plan:
        matrices = [parameter.shape for parameter in self.parameters if len(parameter.shape) > 1]
        rows = {shape[0] for shape in matrices} - {size for shape in matrices for size in shape[1:]}

        def typical(size: Size) -> int:
            return int(size.xreplace({symbol: _LONG if symbol in rows else _SHORT for symbol in size.free_symbols}))

        # A term that the user defined keeps its name, if it comes through the phases in one piece.
        defined = {
            part.name: part for item in self.formula.expressions for part in item.walk() if isinstance(part, Named)
        }
        terms = rewritten([self.formula.lowering.lower(part) for part in defined.values()])
        views = arranged([*self.formula.results, *(Result(term, {}) for term in terms)], typical)
        count = len(self.formula.results)
        known_as = {view.tensor: name for view, name in zip(views[count:], defined, strict=True) if view.scale == 1}
        results = [Result(view, result.axes) for view, result in zip(views, self.formula.results, strict=False)]
        tensors = walk(views[:count])
        weights = dict.fromkeys(gram_weights(tensors), "weights")
        sizes = sizes_in(tensors)
        inputs = self.formula.inputs | {length(size).tensor: self._size(size, bracketed=True) for size in sizes}
        return scheduled(results, inputs, [*self.sizes.values(), self.name], weights | known_as)

    def module(self) -> str:
        steps = Printer(self.plan, READABLE).lines(self.formula.is_list)
        checks = list(self._checks())
        body = [*self._docstring(), *checks, *[""] * bool(checks), *steps]
        imports = ["import numpy as np"] + ["from scipy import special"] * any("special." in line for line in steps)
        called = [inspect.getsource(function) for name, function in MATRIX_FUNCTIONS.items() if _calls(steps, name)]
        imports += ["import scipy.linalg"] * any("scipy.linalg" in source for source in called)
        imports += [f"\n\n{source.rstrip()}" for source in called]
        header = [f"def {self.name}({', '.join(parameter.identifier for parameter in self.parameters)}):"]
        if self.plan.skips_terms:
            header.insert(0, '@np.errstate(all="ignore")  # terms that a condition leaves out may be undefined')
        return "\n".join([*imports, "", "", *header, *(f"    {line}".rstrip() for line in body)]) + "\n"

    def _docstring(self) -> Iterator[str]:
        def quoted(expression: Expression) -> str:
            return text(expression).replace("\\", "\\\\").replace('"', '\\"')

        expressions = self.formula.expressions
        defined = (part for item in expressions for part in item.walk() if isinstance(part, Named))
        meanings = {part.name: f"{quoted(part)} = {quoted(part.body)}" for part in defined}
        summary = f'"""Return {" and ".join(map(quoted, expressions))}.'
        yield from textwrap.wrap(summary, _WIDTH - 4, break_long_words=False)
        if meanings:
            yield from (
                "",
                *textwrap.wrap(f"Here {' and '.join(meanings.values())}.", _WIDTH - 4, break_long_words=False),
            )
        if self.parameters:
            yield from ("", "Parameters", "----------")
        for parameter in self.parameters:
            yield f"{parameter.identifier} : {self._described(parameter)}"
        yield from ("", "Returns", "-------")
        yield from (f"ndarray of shape {self._shape(item.shape)}" if item.shape else "float" for item in expressions)
        yield '"""'

    def _described(self, parameter: Parameter) -> str:
        match parameter.kind:
            case "ignored":
                return "not used"
            case "size":
                return "int"
            case "index":
                return f"int, counted from {parameter.start}"
        kind = f"array of shape {self._shape(parameter.shape)}" if parameter.shape else "float"
        return kind if parameter.used else f"{kind}, not used" + " but for its shape" * bool(parameter.shape)

    def _checks(self) -> Iterator[str]:
        """Arguments become floats and show the sizes. NumPy would broadcast a wrong shape, so it is refused."""
        for item in self.parameters:
            if item.kind == "array" and item.shape:
                yield f"{item.identifier} = np.asarray({item.identifier}, dtype=float)"
            elif item.kind == "array" and item.used:
                yield f"{item.identifier} = float({item.identifier})"
        unchecked = [item for item in self.parameters if item.shape and item.kind != "size"]
        for position, group in itertools.groupby(self.formula.signature.readings, lambda reading: reading.position):
            item, readings = self.parameters[position], list(group)
            if item.kind != "array":
                continue
            name, rank = item.identifier, len(item.shape)
            yield from _refusal(f"{name}.ndim != {rank}", f"{name} has shape {{{name}.shape}}, but must be {rank}-D")
            if tuple(reading.size for reading in readings) == item.shape:
                unchecked.remove(item)
                sizes = ", ".join(map(self._size, item.shape))
                yield f"{sizes} = {name}.shape" if rank > 1 else f"{sizes} = len({name})"
                continue
            for size, _, axis, offset, step in readings:
                found = f"{name}.shape[{axis}]" + f" - {self._size(offset, not offset.is_Atom)}" * bool(offset)
                yield f"{self.sizes[size]} = {found if step == 1 else f'({found}) // {step}'}"
        for item in unchecked:
            name, shape = item.identifier, self._shape(item.shape)
            if item.kind == "index":
                first, last = item.start, self._size(item.shape[0] + item.start - 1)
                yield from _refusal(f"not {first} <= {name} <= {last}", f"{name} runs from {first} to {{{last}}}")
            else:
                yield from _refusal(f"{name}.shape != {shape}", f"{name} has shape {{{name}.shape}}, not {{{shape}}}")


def _refusal(condition: str, message: str) -> Iterator[str]:
    yield f"if {condition}:"
    yield f'    raise ValueError(f"{message}")'

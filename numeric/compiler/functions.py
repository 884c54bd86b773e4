"""`lambdify`: check the arguments, plan once for each class of sizes, and hand the plan to `sympy.lambdify`."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import sympy
from scipy import special

from derive.expressions.sizes import Size
from numeric.compiler import kernels
from numeric.compiler.algebra import length, sizes_in
from numeric.compiler.arguments import Lengths, evaluated, real_array, whole_number
from numeric.compiler.blocking import blocked
from numeric.compiler.broadcasting import at_many_points
from numeric.compiler.dialects import FAST
from numeric.compiler.formulas import Formula
from numeric.compiler.matrix_functions import MATRIX_FUNCTIONS
from numeric.compiler.names import Names
from numeric.compiler.plans import Plan, arranged, scheduled
from numeric.compiler.printer import Printer, Returned, listing
from numeric.compiler.tensors import Result, Tensor, walk
from numeric.compiler.threads import OverRows

_REMEMBERED_SHAPES = 1024
_UNKNOWN_LENGTH = 32
Shapes = tuple[tuple[int, ...], ...]


def lambdify(args: Any, expression: Any, *, broadcast: bool = False) -> Callable[..., Any]:
    """Compile an expression, or a list of them, to a function of NumPy arrays.

    `args` are the function's positional arguments, as plain names or symbols. Some may be unused, and a size or a free
    index may be one. Vectors are 1-D arrays, and sizes are read from the shapes, which must agree. The function
    computes in float64 and modifies nothing. Given the same arguments, its `source` shows the code that it would run.

    With `broadcast`, a scalar formula of scalars takes arrays of values, as for a plot, and gives its value at each.
    """
    if broadcast:
        return at_many_points(args, expression, lambdify)
    return _Compiled(args, expression).entry()


def _generated(names: Sequence[str], body: Any, namespace: dict[str, Any], **options: Any) -> Callable[..., Any]:
    arguments = [_Argument(name) for name in names]
    return sympy.lambdify(arguments, body, modules=[namespace], use_imps=False, docstring_limit=0, **options)


class _Argument(str):
    """`sympy.lambdify` searches its caller's variables for the name of an argument that has none."""

    @property
    def name(self) -> str:
        return str(self)


def _function(plan: Plan, is_list: bool) -> Callable[..., Any]:
    namespace: dict[str, Any] = {"np": np, "special": special, "kernels": kernels, "constant": kernels.Constants()}
    namespace |= MATRIX_FUNCTIONS
    for tensor, (name, inner) in plan.passes.items():
        namespace[name] = OverRows(_function(inner, is_list=True), tensor.operation.parameter)
    steps = [(name, tensor) for tensor, name in plan.steps.items()]
    results = [Returned(position) for position in range(len(plan.results))]
    function = _generated(
        list(plan.parameters.values()),
        results if is_list else results[0],
        namespace,
        printer=Printer(plan, FAST),
        cse=lambda body: (steps, body),
    )
    # Terms that a condition leaves out are computed all the same, and may be undefined.
    return np.errstate(all="ignore")(function) if plan.skips_terms else function


def _size_class(length: int) -> int:
    """Lengths with the same two leading bits share a plan."""
    shift = max(0, length.bit_length() - 2)
    return max(1, length >> shift << shift)


@dataclass(frozen=True)
class _Program:
    plan: Plan
    function: Callable[..., Any]  # of the sizes, and then the arguments
    sizes: tuple[Size, ...]
    in_blocks: frozenset[str]  # the arguments that are only ever read a block at a time


class _Compiled(dict[Shapes, Callable[..., Any]]):
    """The function to run for each set of shapes met so far, so that shapes are checked only once."""

    def __init__(self, args: Any, expression: Any) -> None:
        self.given, self.formula = (args, expression), Formula(args, expression)
        self.parameters = self.formula.signature.parameters
        self.programs: dict[tuple[int, ...], _Program] = {}
        self.prepared = functools.lru_cache(_REMEMBERED_SHAPES)(self._prepared)

    def __reduce__(self) -> tuple:
        """Another process, such as one of joblib's, compiles the formula afresh."""
        return type(self), self.given

    def entry(self) -> Callable[..., Any]:
        """A function with the user's own parameters. Float arrays of known shapes go straight to their program."""
        names = [parameter.identifier for parameter in self.parameters]
        body = f"general({', '.join(names)})"
        if names and all(parameter.kind in ("array", "ignored") for parameter in self.parameters):
            tests, shapes, passed = [], [], []
            for parameter, name in zip(self.parameters, names, strict=True):
                is_scalar = parameter.kind == "array" and not parameter.shape
                if parameter.shape:
                    tests.append(f"type({name}) is ndarray and {name}.dtype is double")
                elif is_scalar:
                    tests.append(f"isinstance({name}, reals)")
                shapes.append(f"{name}.shape," if parameter.shape else "(),")
                passed.append(f"float64({name})" if is_scalar else name)
            body = f"programs[{' '.join(shapes)}]({', '.join(passed)}) if {' and '.join(tests) or True} else {body}"
        namespace = {"ndarray": np.ndarray, "float64": np.float64, "double": np.dtype(float), "reals": (float, int)}
        function: Any = _generated(names, body, namespace | {"programs": self, "general": self.general}, printer=_text)
        function.__name__ = function.__qualname__ = "compiled"
        function.__doc__ = f"A compiled formula of {', '.join(names) or 'no arguments'}."
        function.plan = lambda *values: self.prepared(self._read(values)[1])[0].plan
        function.source = lambda *values: listing(function.plan(*values))
        return function

    def __missing__(self, shapes: Shapes) -> Callable[..., Any]:
        if len(self) >= _REMEMBERED_SHAPES:
            self.clear()
        function = self[shapes] = self.prepared(shapes)[1]
        return function

    def general(self, *values: Any) -> Any:
        arrays, shapes = self._read(values)
        program, function = self.prepared(shapes)
        for position, parameter in enumerate(self.parameters):
            if parameter.used and parameter.identifier not in program.in_blocks:
                arrays[position] = np.asarray(arrays[position], float)[()]
        return function(*arrays)

    def _read(self, values: Sequence[Any]) -> tuple[list[Any], Shapes]:
        arrays, shapes = [], list[tuple[int, ...]]()
        for parameter, value in zip(self.parameters, values, strict=True):
            if parameter.kind == "array":
                value = real_array(parameter.name, value)
                shapes.append(value.shape)
            elif parameter.kind == "ignored":
                shapes.append(())
            else:
                shapes.append((value := whole_number(parameter.name, value),))
            arrays.append(value)
        return arrays, tuple(shapes)

    def _prepared(self, shapes: Shapes) -> tuple[_Program, Callable[..., Any]]:
        lengths = self.formula.signature.lengths(shapes)
        self.formula.check_places(lengths)
        classes = tuple(map(_size_class, lengths.values()))
        if classes not in self.programs:
            self.programs[classes] = self._program(dict(zip(lengths, classes, strict=True)))
        program = self.programs[classes]
        if not program.sizes:
            return program, program.function
        return program, functools.partial(program.function, *(np.float64(evaluated(n, lengths)) for n in program.sizes))

    def _program(self, lengths: Lengths) -> _Program:
        @functools.cache
        def measure(size: Size) -> int:
            return _UNKNOWN_LENGTH if self.formula.signature.unknown(size) else max(1, evaluated(size, lengths))

        views = blocked(arranged(self.formula.results, measure), measure)
        results = [Result(view, result.axes) for view, result in zip(views, self.formula.results, strict=True)]
        tensors, inputs = walk(views), self.formula.inputs
        sizes = tuple(sizes_in(tensors))
        names = Names(inputs.values())
        plan = scheduled(results, {length(size).tensor: names.new(str(size)) for size in sizes} | inputs)
        whole = {view.tensor for view in views}.union(*map(_read_whole, tensors))
        in_blocks = frozenset(name for tensor, name in inputs.items() if tensor not in whole)
        return _Program(plan, _function(plan, self.formula.is_list), sizes, in_blocks)


def _text(code: str) -> str:
    return code


def _read_whole(tensor: Tensor) -> list[Tensor]:
    name, operands, _, _, parameter = tensor.operation
    return [view.tensor for at, view in enumerate(operands) if name != "pass" or parameter.axes[at] is None]

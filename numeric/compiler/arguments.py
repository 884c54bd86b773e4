"""The arguments of a compiled function: what each stands for, and how the sizes follow from their shapes."""

import contextlib
import numbers
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
import sympy

from derive.errors import InputError, ShapeError
from derive.expressions import Count, Expression, Index, Symbol, context_of, size_symbols
from derive.expressions.names import checked_name
from derive.expressions.sizes import Size, size
from numeric.compiler.names import Names

Lengths: TypeAlias = Mapping[Size, int]


@dataclass(frozen=True)
class Parameter:
    name: str
    identifier: str
    kind: Literal["array", "size", "index", "ignored"]  # a scalar is an array without axes
    shape: tuple[Size, ...] = ()  # for a size or an index: that size
    used: bool = False
    start: int = 1  # of an index

    @property
    def lengths(self) -> tuple[Size, ...]:
        """The sizes that its value shows."""
        return () if self.kind == "index" else self.shape


class Reading(NamedTuple):
    """`size` is (the length of an argument's axis − offset) / step."""

    size: Size
    position: int
    axis: int
    offset: Size = sympy.S.Zero
    step: int = 1


def evaluated(along: Size, lengths: Lengths) -> int:
    return lengths[along] if along in lengths else int(along.xreplace(lengths))


def _name_of(argument: Any) -> str:
    name = str(argument.size) if isinstance(argument, Count) else getattr(argument, "name", argument)
    if not isinstance(name, str):
        raise InputError(f"an argument is a symbol, a size, an index or a plain name such as 'theta', not {argument!r}")
    with contextlib.suppress(InputError):
        return checked_name(name)
    return name


def _listed(arguments: Any) -> list[Any]:
    if isinstance(arguments, str):
        return [*arguments.replace(",", " ").split()]
    if isinstance(arguments, set | frozenset):
        raise InputError("the arguments are positional, so give them as a list, not as a set")
    return [arguments] if isinstance(arguments, sympy.Basic) or not isinstance(arguments, Iterable) else [*arguments]


def _variables(expressions: Sequence[Expression]) -> dict[str, Symbol | Index]:
    used: dict[str, Symbol | Index] = {}
    for variable in (variable for item in expressions for variable in item.symbols | item.free_indices):
        if used.setdefault(variable.name, variable) != variable:
            raise InputError(f"{variable.name!r} names two things of different shapes")
    return used


def _parameters(arguments: Any, expressions: Sequence[Expression], declared: Sequence[Symbol]) -> list[Parameter]:
    arguments = _listed(arguments)
    names = [_name_of(argument) for argument in arguments]
    if repeated := sorted({name for name in names if names.count(name) > 1}):
        raise InputError(f"{', '.join(repeated)} is among the arguments twice")
    used = _variables(expressions)
    if missing := sorted(set(used) - set(names)):
        raise InputError(
            f"the expression depends on {', '.join(missing)}, but the arguments are {', '.join(names) or 'none'}"
        )
    symbols = {item.name: item for item in (*declared, *arguments) if isinstance(item, Symbol)}
    sizes = {symbol.name for symbol in size_symbols(*expressions, *symbols.values())}
    identifiers, parameters = Names(), []
    for name in names:
        match used.get(name) or (size(name) if name in sizes else symbols.get(name)):
            case Symbol() as symbol:
                details: tuple = "array", symbol.family + symbol.shape, name in used
            case Index(size=along, start=start):
                details = "index", (along,), True, start
            case None:
                details = ("ignored",)
            case along:
                details = "size", (along,), True
        parameters.append(Parameter(name, identifiers.new(name), *details))
    return parameters


class Signature:
    def __init__(self, arguments: Any, expressions: Sequence[Expression]) -> None:
        self.parameters = _parameters(arguments, expressions, context_of(*expressions).symbols)
        self.readings: list[Reading] = []
        axes = [(along, at, axis) for at, item in enumerate(self.parameters) for axis, along in enumerate(item.lengths)]
        # Where shapes disagree, a matrix is taken to be right and a vector wrong.
        axes.sort(key=lambda found: (not found[0].is_Symbol, -len(self.parameters[found[1]].shape)))
        while unread := [found for found in axes if self.unknown(found[0])]:
            along, position, axis = min(unread, key=lambda found: len(self.unknown(found[0])))
            symbol, *others = self.unknown(along)
            offset, multiple = (sympy.S.Zero, along) if along.is_Symbol else along.as_independent(symbol, as_Add=True)
            step, rest = multiple.as_coeff_Mul()
            if others or rest != symbol:  # such as p + q, which is then known only as a whole
                self.readings.append(Reading(along, position, axis))
            else:
                self.readings.append(Reading(symbol, position, axis, offset, int(step)))

    def unknown(self, along: Size) -> set[sympy.Symbol]:
        """The symbols of a size that no argument shows."""
        known = {reading.size for reading in self.readings}
        return set() if along in known else along.free_symbols - known

    def lengths(self, shapes: Sequence[tuple[int, ...]]) -> dict[Size, int]:
        """The sizes, given each argument's shape. That of a size or an index is its value."""
        for parameter, shape in zip(self.parameters, shapes, strict=True):
            if len(shape) != len(parameter.shape):
                raise ShapeError(_wrong_rank(parameter, shape))
        lengths: dict[Size, int] = {}
        for along, position, axis, offset, step in self.readings:
            lengths[along] = max(0, shapes[position][axis] - (evaluated(offset, lengths) if offset else 0)) // step
        for parameter, shape in zip(self.parameters, shapes, strict=True):
            if parameter.kind == "index":
                last = parameter.start + evaluated(parameter.shape[0], lengths) - 1
                if not parameter.start <= shape[0] <= last:
                    raise ShapeError(
                        f"the index {parameter.name} runs from {parameter.start} to {last}, not {shape[0]}"
                    )
            elif shape != (wanted := tuple([evaluated(along, lengths) for along in parameter.shape])):
                raise ShapeError(self._mismatch(parameter, shape, wanted, shapes))
        return lengths

    def _mismatch(self, wrong: Parameter, shape: tuple, wanted: tuple, shapes: Sequence[tuple[int, ...]]) -> str:
        def stated(parameter: Parameter, shape: tuple) -> str:
            return f"{parameter.name} {f'is {shape[0]}' if parameter.kind == 'size' else f'has shape {shape}'}"

        differing = [along for along, found, right in zip(wrong.shape, shape, wanted, strict=True) if found != right]
        symbols = set(differing).union(*(along.free_symbols for along in differing))
        positions = dict.fromkeys(reading.position for reading in self.readings if reading.size in symbols)
        causes = [stated(self.parameters[at], shapes[at]) for at in positions if self.parameters[at] != wrong]
        needed = wanted[0] if wrong.kind == "size" else f"{wrong.shape} = {wanted}".removeprefix(f"{wanted} = ")
        return f"{stated(wrong, shape)}, but must be {needed}" + (f", since {' and '.join(causes)}" if causes else "")


def _wrong_rank(parameter: Parameter, shape: tuple[int, ...]) -> str:
    found = f"{parameter.name} has shape {shape}" if shape else f"{parameter.name} is a scalar"
    if not parameter.shape:
        return f"{found}, but must be a scalar; a formula of scalars takes arrays if compiled with broadcast=True"
    hint = "; a vector is a 1-D array" if len(parameter.shape) == 1 and len(shape) == 2 else ""
    return f"{found}, but must be a {len(parameter.shape)}-D array of shape {parameter.shape}{hint}"


def whole_number(name: str, value: Any) -> int:
    if not isinstance(value, numbers.Real) or not float(value).is_integer():
        raise InputError(f"{name} must be a whole number, not {value!r}")
    return int(float(value))


def real_array(name: str, value: Any) -> np.ndarray:
    """An array of booleans, integers or floats; not a copy, if the value already is one."""
    if isinstance(value, np.ma.MaskedArray) and np.ma.is_masked(value):
        raise InputError(f"{name} has masked entries; fill them in or leave their rows out")
    try:
        array = np.asarray(value)
        if array.dtype.kind == "O":
            array = np.array([float(entry) for entry in array.flat]).reshape(array.shape)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"{name} is not a number or a dense, rectangular array of numbers: {error}") from None
    if array.dtype.kind not in "biuf":
        raise InputError(f"{name} must hold real numbers, not {array.dtype.type.__name__.rstrip('_')}")
    return array

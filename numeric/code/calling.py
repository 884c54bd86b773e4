"""Call the user's function: its parameters by name, in the kind of array that it takes."""

import contextlib
import inspect
import sys
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeAlias

import numpy as np
import sympy

from derive import expressions as e
from derive.errors import InputError
from derive.expressions.names import checked_name
from numeric.oracle import Point, evaluate

Arguments: TypeAlias = Mapping[str, Any]
Meaning: TypeAlias = e.Symbol | e.Named | sympy.Symbol

_VARIADIC = (inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD)
_WRONG_KIND = (TypeError, AttributeError, RuntimeError)  # what libraries raise at another's arrays


class Misbehaviour(Exception):
    """The function did something other than return numbers."""

    def __init__(self, cause: str, reason: str) -> None:
        self.cause, self.reason = cause, reason


@dataclass(frozen=True)
class Output:
    values: np.ndarray
    epsilon: float  # of its type


class Caller:
    def __init__(self, function: Callable[..., Any], formula: e.Expression, names: Mapping[str, str]) -> None:
        self.function, context = function, e.context_of(formula)
        self.parameters = _parameters(function, formula)
        self.meanings = _meanings(self.parameters, formula, names)
        integers = [fact for fact in context.hypotheses if isinstance(fact, e.HasProperty) and fact.name == "integer"]
        self.integers = {symbol for fact in integers for symbol in fact.symbols}
        self.kinds = _kinds()

    def arguments(self, point: Point) -> Arguments:
        arrays, lengths = point.arrays(), point.lengths()

        def value(meaning: Meaning) -> Any:
            if isinstance(meaning, sympy.Symbol):
                return lengths[meaning.name]
            if isinstance(meaning, e.Named):
                return evaluate(meaning, point)
            return arrays[meaning.name].astype(int) if meaning in self.integers else arrays[meaning.name]

        return {name: value(meaning) for name, meaning in self.meanings.items()}

    def __call__(self, arguments: Arguments) -> Output:
        """Until a call has worked, each kind of array is tried in turn. That kind is then kept."""
        errors: list[str] = []
        for kind, convert in self.kinds.items():
            # Sizes stay Python's integers.
            passed = {name: value if type(value) is int else convert(value) for name, value in arguments.items()}
            before = {name: _as_array(value).copy() for name, value in passed.items()}
            try:
                returned = self._called(passed)
            except Exception as error:
                text = f"{type(error).__name__}: {str(error).strip().partition(chr(10))[0]}"
                errors += [f"given {kind}, {text}" if errors else text] * all(text not in old for old in errors)
                if isinstance(error, _WRONG_KIND):
                    continue
                break
            self.kinds = {kind: convert}
            for name, value in passed.items():
                if not np.array_equal(_as_array(value), before[name]):
                    raise Misbehaviour("mutation", f"the code changes its argument {name}")
            return _output(returned)
        raise Misbehaviour("exception", f"the code raises {'; '.join(errors[:2])}")

    def _called(self, passed: Arguments) -> Any:
        """By position where it can be, since transformations such as `jax.grad` count on that."""
        leading = [name for name, item in self.parameters.items() if item.kind <= item.POSITIONAL_OR_KEYWORD]
        while leading and leading[-1] not in passed:
            leading.pop()
        with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
            return self.function(
                *(passed.get(name, self.parameters[name].default) for name in leading),
                **{name: value for name, value in passed.items() if name not in leading},
            )


def _parameters(function: Callable[..., Any], formula: e.Expression) -> Mapping[str, inspect.Parameter]:
    with contextlib.suppress(TypeError, ValueError):
        parameters = inspect.signature(getattr(function, "forward", function)).parameters  # a PyTorch module's
        if not parameters or next(iter(parameters.values())).kind is not inspect.Parameter.VAR_POSITIONAL:
            return parameters
    if not callable(function) or len(formula.symbols) != 1:
        raise InputError(f"the parameters of {function!r} have no names; wrap it in a lambda that names them")
    return {"x": inspect.Parameter("x", inspect.Parameter.POSITIONAL_ONLY)}


def _meanings(
    parameters: Mapping[str, inspect.Parameter], formula: e.Expression, names: Mapping[str, str]
) -> dict[str, Meaning]:
    context = e.context_of(formula)
    known: dict[str, Meaning] = {size.name: size for size in e.size_symbols(formula, *context.symbols)}
    known |= {named.name: named for named in context.definitions if not named.arguments and named != formula}
    known |= {symbol.name: symbol for symbol in context.symbols}
    listed = ", ".join(sorted(known)) or "none"
    named = {name: item for name, item in parameters.items() if item.kind not in _VARIADIC}
    takes_any = any(item.kind is item.VAR_KEYWORD for item in parameters.values())
    for name, target in names.items():
        if name not in named and not takes_any:
            raise InputError(f"names has {name!r}, but the function's parameters are {', '.join(named) or 'none'}")
        if _plain(target) not in known:
            raise InputError(f"names has {target!r}, but the formula's names are {listed}")
    wanted = {name: _plain(names.get(name, name)) for name in (*named, *names)}
    meanings = {name: known[plain] for name, plain in wanted.items() if plain in known}
    unmatched = [name for name, item in named.items() if name not in meanings and item.default is item.empty]
    if len(unmatched) == len(formula.symbols) == 1 and not meanings:  # as in a library's f(input)
        return {unmatched[0]: next(iter(formula.symbols))}
    if unmatched:
        spare = sorted(symbol.name for symbol in formula.symbols if symbol not in meanings.values())
        raise InputError(
            f"the parameter {unmatched[0]!r} is none of the formula's names ({listed}); say which it is, as in "
            f"names={{{unmatched[0]!r}: {(spare or ['x'])[0]!r}}}, or declare it in given"
        )
    spare_symbols = [symbol for symbol in formula.symbols if takes_any and symbol not in meanings.values()]
    return meanings | {symbol.name: symbol for symbol in sorted(spare_symbols, key=str)}


def _plain(name: str) -> str:
    """`lambda_` and `λ` are both lambda."""
    with contextlib.suppress(InputError):
        return checked_name(name.strip("_").removeprefix("\\"))
    return name


def _kinds() -> dict[str, Callable[[Any], Any]]:
    """Code that needs another library's arrays has imported it."""
    kinds: dict[str, Callable[[Any], Any]] = {"NumPy arrays": lambda value: np.array(value)[()]}
    if torch := sys.modules.get("torch"):

        def tensor(value: np.ndarray, dtype: Any) -> Any:
            return torch.tensor(value, dtype=dtype if value.dtype.kind == "f" else None)

        kinds |= {f"tensors of {dtype}": partial(tensor, dtype=dtype) for dtype in (torch.float64, torch.float32)}
    if jax := sys.modules.get("jax.numpy"):
        kinds["JAX arrays"] = jax.array
    return kinds


def _as_array(value: Any) -> np.ndarray:
    if hasattr(value, "detach"):  # PyTorch's, which may need gradients or have a type that NumPy lacks
        value = value.detach().cpu().double()
    elif isinstance(value, list | tuple):
        value = [_as_array(part) for part in value]
    return np.asarray(value)


def _output(returned: Any) -> Output:
    try:
        if returned is None or isinstance(returned, str | bytes):
            raise TypeError
        array = _as_array(returned)
        values = (
            np.where(abs(array.imag) > 1e-9, np.nan, array.real) if array.dtype.kind == "c" else array.astype(float)
        )
    except (TypeError, ValueError):
        raise InputError(
            f"the function returns a {type(returned).__name__}, not a number or one array; wrap it in a lambda that "
            "picks the value"
        ) from None
    kind = str(getattr(returned, "dtype", ""))
    return Output(values, 2.0**-7 if "bfloat16" in kind else 2.0**-10 if "float16" in kind else 2.0**-23)

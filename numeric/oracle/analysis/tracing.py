"""Evaluate a body once with its variable unknown. The result is a variate, which can then be read in other numbers."""

import math
from collections.abc import Callable
from typing import Any

from derive import expressions as e
from derive.errors import UnsupportedError
from numeric.oracle.values.evaluator import Evaluator
from numeric.oracle.values.jets import ONE, ZERO, leaves
from numeric.oracle.values.variates import Basic, Derived, Sources, Variate


def sources_for(at: Evaluator, node: e.Binder) -> Sources:
    """Those of an outer unknown or of the random symbols, if the node has any, and otherwise new ones."""
    for part in node.body.walk():
        if isinstance(part, e.Expectation | e.Covariance | e.Average) and part.symbols & set(node.bound):
            raise UnsupportedError(f"the numeric check cannot let {node.bound[0]} vary inside {part}")
    entries = (leaf for symbol in node.symbols for entry in at.values[symbol].flat for leaf in leaves(entry))
    return next((entry.sources for entry in entries if type(entry) is Variate), None) or Sources(at.budget)


def unknown(sources: Sources) -> tuple[int, Variate]:
    return len(sources), sources.new(Basic(ONE))


def depends(sources: Sources, used: int, variable: int) -> bool:
    source = sources[used]
    return used == variable or (isinstance(source, Derived) and variable in source.argument.basics())


def interpreted(number: Any, value_of: Callable[[int, Callable[[Any], Any]], Any]) -> Any:
    """The polynomial with a value for each source. `value_of` also gets the means to read a function's argument."""
    known: dict[int, Any] = {}

    def read(part: Any) -> Any:
        if type(part) is not Variate:
            return part
        part.sources.budget.spend(10 * len(part.terms))
        for used in sorted(part.used()):
            if used not in known:
                known[used] = value_of(used, read)
        return sum((math.prod([known[used] for used in key], start=factor) for key, factor in part.terms.items()), ZERO)

    return read(number)


def with_values(number: Variate, values: dict[int, Any]) -> Any:
    """With some sources replaced, also in the arguments of others."""
    sources = number.sources

    def value_of(used: int, read: Callable[[Any], Any]) -> Any:
        source = sources[used]
        if used in values:
            return values[used]
        if isinstance(source, Derived) and not values.keys().isdisjoint(within(source.argument)):
            return source.function(read(source.argument))
        return Variate(sources, {(used,): ONE})

    return interpreted(number, value_of)


def within(number: Variate) -> list[int]:
    """The sources that it uses, also through functions. Each comes after those in its argument."""
    found, pending = set(), list(number.used())
    while pending:
        if (used := pending.pop()) not in found:
            found.add(used)
            pending += source.argument.used() if isinstance(source := number.sources[used], Derived) else ()
    return sorted(found)


def coefficients(number: Any, variable: int) -> list[Any] | None:
    """From the constant up, if it is a polynomial in the variable."""
    if type(number) is not Variate:
        return [number]
    if any(depends(number.sources, used, variable) for used in number.used() - {variable}):
        return None
    found: dict[int, dict] = {}
    for key, factor in number.terms.items():
        found.setdefault(key.count(variable), {})[tuple(used for used in key if used != variable)] = factor
    return [number.sources.polynomial(found.get(degree, {})) for degree in range(max(found) + 1)]

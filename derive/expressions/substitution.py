"""Replace parts of an expression without changing what the rest means."""

import dataclasses
from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

import sympy

from derive.caching import kept
from derive.errors import InputError
from derive.expressions.analysis import At, Derivative, base_symbol
from derive.expressions.base import Expression, N, Node
from derive.expressions.building import as_expression
from derive.expressions.context import Context, context_of, declared
from derive.expressions.leaves import Count, Index, Number, Symbol
from derive.expressions.notation import Named, Notation
from derive.expressions.operations import common_axes
from derive.expressions.probability import Takes
from derive.expressions.sizes import Size, size

Variable = TypeVar("Variable", Index, Symbol)
Replacements = Mapping[Any, Expression]


def fresh(variable: Variable, taken: Iterable[Index | Symbol]) -> Variable:
    """A variable of the same kind and shape, whose name is not taken."""
    names = {other.name for other in taken} | {variable.name}
    letters = "ijklmnqrst" if isinstance(variable, Index) else ""
    name = next((letter for letter in letters if letter not in names), variable.name)
    while name in names:
        name += "_prime"
    return (
        Index(name, variable.size, variable.start)
        if isinstance(variable, Index)
        else dataclasses.replace(variable, name=name, label="")
    )


def substitute(item: N, replacements: Replacements) -> N:
    """Replace symbols, indices or any parts, all at once, with expressions of the same shape."""
    for old, new in replacements.items():
        common_axes("replace {} with {}", old, new)
    done: dict[int, Any] = {}

    def visit(part: Any) -> Any:
        if id(part) not in done:
            done[id(part)] = replacements[part] if part in replacements else descend(part)
        return done[id(part)]

    def descend(part: Node) -> Node:
        match part:
            case Node(bound=bound) if any(_touches(variable, replacements) for variable in bound):
                return _under_binder(part, replacements)
            case Derivative(variable=variable) if _touches(base_symbol(variable), replacements):
                return _under_derivative(part, replacements)
            case Takes(variable, value, label):  # the variable is only a name, though its indices count
                places = {old: new for old, new in replacements.items() if isinstance(old, Index)}
                spelt = "#1 = #2" if label == "#2" and not isinstance(visit(value), type(value)) else label
                return Takes(substitute(variable, places), visit(value), spelt)
            case Named(body=body, arguments=arguments):
                # The old name would hide a change that its arguments do not show.
                shown = {inner for argument in arguments for inner in argument.walk()}
                if visit(body) != body and any(
                    inner in replacements and inner not in shown and not isinstance(inner, Index)
                    for inner in body.walk()
                ):
                    return visit(body)
        return part.map_children(visit)

    return visit(item) if replacements else item


def _variables(item: Node) -> frozenset[Index | Symbol]:
    return item.symbols | item.free_indices


def _touches(variable: Index | Symbol, replacements: Replacements) -> bool:
    return any(variable in _variables(side) for pair in replacements.items() for side in pair)


def _outside(variable: Index | Symbol, item: Node, replacements: Replacements) -> dict[Any, Expression]:
    """The replacements that apply where `variable` is bound."""
    free = _variables(item) - {variable}
    return {old: new for old, new in replacements.items() if _variables(old) <= free}


def _renamed_apart(variable: Any, item: Node, replacements: Replacements) -> Any:
    incoming = frozenset().union(*map(_variables, replacements.values()))
    used = [part for part in item.walk() if isinstance(part, Index | Symbol)]
    return fresh(variable, [*incoming, *used]) if variable in incoming else variable


def _under_binder(item: Any, replacements: Replacements) -> Node:
    inside = dict(replacements)
    for variable in item.bound:
        inside = _outside(variable, item, inside)
    for variable in item.bound:
        if (renamed := _renamed_apart(variable, item, inside)) != variable:
            inside[variable] = renamed
    outer = {name: substitute(part, replacements) for name in item.outside if (part := getattr(item, name)) is not None}
    return dataclasses.replace(item.map_children(lambda child: substitute(child, inside)), **outer)


def _under_derivative(item: Derivative, replacements: Replacements) -> Expression:
    symbol = base_symbol(item.variable)
    inside = _outside(symbol, item, replacements)
    value = replacements.get(symbol, symbol)
    others = (item.symbols - {symbol}).union(*(new.symbols for new in inside.values()))
    renamed = value if isinstance(value, Symbol) and value not in others else _renamed_apart(symbol, item, inside)
    if renamed != symbol:
        inside[symbol] = renamed
    derivative = item.map_children(lambda child: substitute(child, inside))
    return derivative if renamed == value else At(derivative, renamed, value)


def resize(item: N, sizes: Mapping[Size, Size]) -> N:
    """Replace size symbols, in shapes and as scalars."""
    done: dict[int, Any] = {}

    def change(value: Any) -> Any:
        if not isinstance(value, Node):
            return value.xreplace(sizes)
        if id(value) not in done:
            new = value.map_children(change, sympy.Basic)
            done[id(value)] = Number(new.size) if isinstance(new, Count) and new.size.is_Integer else new
        return done[id(value)]

    return change(item)


def unfold(item: N, kinds: type | tuple[type, ...] = Notation) -> N:
    """Replace definitions, or all notation, with what they mean."""
    done: dict[Node, Any] = {}

    def visit(part: Any) -> Any:
        if part not in done:
            done[part] = visit(part.body) if isinstance(part, kinds) else part.map_children(visit)  # type: ignore[attr-defined]
        return done[part]

    return visit(item)


def size_symbols(*items: Node) -> set[sympy.Symbol]:
    """The names of sizes that the nodes use, in shapes or as scalars."""
    return set().union(*map(_size_symbols, items))


@kept
def _size_symbols(item: Node) -> frozenset[sympy.Symbol]:
    fields = [value for part in item.walk() if not part.args for value in part._content if value is not None]
    values = {each for value in fields for each in (value if isinstance(value, tuple) else (value,))}
    return frozenset().union(*(value.free_symbols for value in values if isinstance(value, sympy.Expr)))


def subs(item: Node, *arguments: Any) -> Node:
    """As SymPy's, but all at once. A key is a part of the expression, a size, or the plain name of either.

    Takes (old, new), a dict or a list of pairs, and keeps the declarations that still apply.
    """
    context = context_of(item)
    size_names = {symbol.name for symbol in size_symbols(item, *context.symbols)}
    sizes, parts = {}, {}
    for old, new in [arguments] if len(arguments) == 2 else dict(*arguments).items():
        name = old if isinstance(old, str) else str(old.size if isinstance(old, Count) else old)
        if isinstance(old, Expression) and not isinstance(old, Count):
            parts[old] = as_expression(new)
        elif name not in size_names:
            parts[context.symbol(name)] = as_expression(new)
        elif new == 1:
            raise InputError(f"{name} cannot be set to 1, since that would turn vectors into scalars")
        else:
            sizes[size(name)] = size(new.size if isinstance(new, Count) else new)
    replaced = frozenset().union(*(old.symbols for old in parts if isinstance(old, Symbol)))
    kept = Context(
        tuple(resize(symbol, sizes) for symbol in context.symbols if symbol not in replaced),
        tuple(resize(fact, sizes) for fact in context.hypotheses if not fact.symbols & replaced),
        tuple(resize(named, sizes) for named in context.definitions if not named.symbols & replaced),
    )
    return declared(substitute(resize(item, sizes), {resize(old, sizes): new for old, new in parts.items()}), kept)

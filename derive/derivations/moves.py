"""Small moves that compute a line from the one before, by definitions and by earlier results."""

from collections.abc import Callable
from typing import Any

from derive.errors import InputError
from derive.expressions import Expression, Inner, Named, Relation, Symbol, context_of, declared, substitute

Move = Callable[[Any], Any]


def opened(*definitions: Named) -> Move:
    """Write out these definitions, at whatever arguments they are used."""
    names = {named.name for named in definitions}

    def visit(part: Any) -> Any:
        return visit(part.body) if isinstance(part, Named) and part.name in names else part.map_children(visit)

    return lambda line: declared(visit(line), context_of(line))


def using(*equations: Relation) -> Move:
    """Replace the left side of each equation with its right side, wherever the line shows it."""
    replacements = {equation.left: equation.right for equation in equations}

    def visit(part: Any) -> Any:
        if part in replacements:
            return replacements[part]
        return part if isinstance(part, Named) else part.map_children(visit)

    return lambda line: declared(visit(line), context_of(line))


def in_turn(*moves: Move) -> Move:
    """Several moves as one step."""

    def move(line: Any) -> Any:
        for each in moves:
            line = each(line)
        return line

    return move


def backwards(equation: Relation) -> Relation:
    """The equation read from right to left."""
    return Relation(equation.right, "=", equation.left)


def at(item: Any, symbol: Symbol, value: Expression) -> Any:
    """An earlier result, for another value of one of its symbols."""
    return substitute(item, {symbol: value})


def partner(expression: Expression, direction: Symbol) -> Expression:
    """The u of the inner product ⟨u, direction⟩ in an expression."""
    for part in expression.walk():
        if isinstance(part, Inner) and part.right == direction:
            return part.left
    raise InputError(f"{expression} has no inner product with {direction}")

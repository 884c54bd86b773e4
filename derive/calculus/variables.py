"""What a derivative is taken by."""

import re
from collections.abc import Sequence
from typing import Any

from derive import expressions as e
from derive.binding.naming import plain_name
from derive.errors import InputError
from derive.expressions import Context, Expression
from derive.printing import label_of


def variable_in(item: Expression, wrt: Expression | str) -> Expression:
    """A symbol, a part of one or a defined name, from itself, its plain name or its LaTeX."""
    context = e.context_of(item)
    variable = _named(wrt, item, context) if isinstance(wrt, str) else e.building.as_expression(wrt)
    if isinstance(variable, e.Symbol) and variable.family:
        taken: list[e.Index] = [part for part in item.walk() if isinstance(part, e.Index)]
        for size in variable.family:
            taken.append(e.fresh(e.Index("i", size), taken))
        return e.Member(variable, tuple(taken[-len(variable.family) :]))
    if not is_defined(variable):
        e.base_symbol(variable)
    return variable


def with_squares_as_symbols(loss: Expression, names: Sequence[Any]) -> tuple[Expression, list[Any]]:
    """For a name such as σ², the loss in a positive symbol of that name, of which σ is the root."""
    found = []
    for name in names:
        square = re.fullmatch(r"(.+?)\s*(\^\s*(2|\{\s*2\s*\})|²)", name) if isinstance(name, str) else None
        root = variable_in(loss, square[1]) if square else None
        if isinstance(root, e.Symbol) and root.is_scalar:
            name, context = e.Symbol(f"{root.name}_squared", label=f"{label_of(root)}^{{2}}"), e.context_of(loss)
            facts = [fact for fact in context.hypotheses if root not in fact.symbols]
            symbols = [symbol for symbol in context.symbols if symbol != root]
            body = e.substitute(e.unfold(loss, e.Named), {root**2: name, root: e.Apply("sqrt", name)})
            loss = e.declared(body, Context((*symbols, name), (*facts, e.building.relation(name, ">", 0))))
        found.append(name)
    return loss, found


def is_defined(variable: Expression) -> bool:
    """Whether it names a computed quantity, such as z = Wx + b, and not a part of a symbol."""
    try:
        e.base_symbol(variable)
    except InputError:
        return isinstance(variable, e.Named)
    return False


def _named(name: str, item: Expression, context: Context) -> Expression:
    stem, _, subscript = name.rpartition("_")
    letters = re.sub(r"[{}\s]", "", subscript)
    if ":" in letters:
        return _indexed(plain_name(stem), letters, item, context) or context.symbol(name)
    name = plain_name(name)
    for candidate in (*context.symbols, *context.definitions, *item.walk()):
        if isinstance(candidate, e.Symbol | e.Named) and candidate.name == name and not candidate.args[1:]:
            return context.symbol(name) if isinstance(candidate, e.Symbol) else candidate
    return _indexed(plain_name(stem) if stem else "", letters, item, context) or context.symbol(name)


def _indexed(stem: str, subscript: str, item: Expression, context: Context) -> Expression | None:
    """An entry, a row, a column or a member of what the stem names."""
    indices = {part.name: part for part in item.walk() if isinstance(part, e.Index)}
    taken = {size.name for size in e.size_symbols(item)}

    def places(sizes: Sequence[e.sizes.Size]) -> tuple | None:
        letters = subscript.split(",") if len(sizes) == 1 or "," in subscript else list(subscript)
        if len(letters) != len(sizes) or not all(re.fullmatch(r"\d+|[A-Za-z:]", x) and x not in taken for x in letters):
            return None
        return tuple(
            slice(None) if x == ":" else _place(x, size, indices) for x, size in zip(letters, sizes, strict=True)
        )

    for part in (*item.walk(), *context.definitions):
        match part:
            case e.Named(name=name, arguments=(e.Index() as own,)) if name == stem and subscript != ":":
                if found := places([own.size]):
                    return e.substitute(part, {own: found[0]})
    for symbol in context.symbols:
        if symbol.name == stem and (found := places(symbol.family or symbol.shape)):
            return symbol[found]
    return None


def _place(letter: str, size: e.sizes.Size, indices: dict[str, e.Index]) -> e.Place:
    if letter.isdigit():
        return e.building.number(int(letter))
    known = indices.get(letter)
    if known is not None and known.size == size:
        return known
    return e.Index(letter, size, next((index.start for index in indices.values() if index.size == size), 1))

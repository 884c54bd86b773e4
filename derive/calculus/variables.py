"""What a derivative is taken by."""

import importlib

from derive import expressions as e
from derive.errors import InputError
from derive.expressions import Context, Expression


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


def is_defined(variable: Expression) -> bool:
    """Whether it names a computed quantity, such as z = Wx + b, and not a part of a symbol."""
    try:
        e.base_symbol(variable)
    except InputError:
        return isinstance(variable, e.Named)
    return False


def _named(name: str, item: Expression, context: Context) -> Expression:
    for candidate in (*context.symbols, *context.definitions, *item.walk()):
        if isinstance(candidate, e.Symbol | e.Named) and candidate.name == name and not candidate.args[1:]:
            return context.symbol(name) if isinstance(candidate, e.Symbol) else candidate
    stem, _, places = name.rpartition("_")
    indices = {part.name: part for part in item.walk() if isinstance(part, e.Index)}
    for named in (part for part in (*item.walk(), *context.definitions) if isinstance(part, e.Named)):
        match named.arguments:
            case (e.Index() as own,) if named.name == stem and _is_place(places.strip("{}")):
                return e.substitute(named, {own: _place(places.strip("{}"), own.size, indices)})
    for symbol in (symbol for symbol in context.symbols if symbol.name == stem):
        sizes = symbol.family or symbol.shape
        letters = [places.strip("{}")] if len(sizes) == 1 else list(places.strip("{}").replace(",", ""))
        if len(letters) == len(sizes) and all(map(_is_place, letters)):
            return symbol[tuple(_place(letter, size, indices) for letter, size in zip(letters, sizes, strict=True))]
    if not name.replace("_", "").isalnum():
        plain = importlib.import_module("derive.reading").plain_name(name)
        if plain != name:
            return _named(plain, item, context)
    return context.symbol(e.names.checked_name(name))


def _is_place(letter: str) -> bool:
    return letter.isdigit() or (letter.isalpha() and len(letter) == 1)


def _place(letter: str, size: e.sizes.Size, indices: dict[str, e.Index]) -> e.Place:
    if letter.isdigit():
        return e.building.number(int(letter))
    known = indices.get(letter)
    if known is not None and known.size == size:
        return known
    return e.Index(letter, size, next((index.start for index in indices.values() if index.size == size), 1))

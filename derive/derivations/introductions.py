"""Which symbols and definitions a reader has yet to be told of."""

from collections.abc import Iterable

from derive.derivations.scope import is_general
from derive.expressions import Named, Node, Symbol


def mentioned(formulas: Iterable[Node]) -> list[Symbol | Named]:
    """The symbols, and then the definitions, each after those that it uses."""
    items = list(formulas)
    free = frozenset[Symbol]().union(*(item.symbols for item in items))
    symbols: dict[Symbol, None] = {}
    definitions: dict[str, Named] = {}
    seen: set[Node] = set()

    def visit(part: Node) -> None:
        if part in seen:
            return
        seen.add(part)
        for child in part.args:
            visit(child)
        if isinstance(part, Symbol) and part in free:
            symbols[part] = None
        elif isinstance(part, Named) and not (part.name in definitions and is_general(definitions[part.name])):
            definitions[part.name] = part

    for item in items:
        visit(item)
    return [*symbols, *definitions.values()]


def key_of(item: Symbol | Named) -> Symbol | str:
    """All the calls of a function are one definition."""
    return item.name if isinstance(item, Named) else item


class Introduced:
    def __init__(self, known: Iterable[Symbol | Named] = ()) -> None:
        self._known = set(map(key_of, known))

    def add(self, items: Iterable[Symbol | Named]) -> None:
        self._known.update(map(key_of, items))

    def new_in(self, formulas: Iterable[Node]) -> list[Symbol | Named]:
        """What these formulas use for the first time. From now on it is known."""
        new = [item for item in mentioned(formulas) if key_of(item) not in self._known]
        self.add(new)
        return new

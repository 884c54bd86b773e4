"""Put lessons into another notation."""

import dataclasses
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import sympy

from derive.derivations.lesson import Lesson
from derive.derivations.verbatim import Maths, in_notation
from derive.errors import InputError
from derive.expressions import Apply, Context, Identity, Index, Named, Node, Symbol, declared, size_symbols
from derive.expressions.names import ACCENTS, LETTERS, checked_name, default_label
from derive.expressions.sizes import size

_DECORATIONS = (*ACCENTS, "prime", "star")


def renamed(lessons: Sequence[Lesson], notation: Iterable[str] | Mapping[str, str]) -> list[Lesson]:
    """Rename symbols, sizes and indices all at once, so that swaps work. Takes "OLD=NEW" strings or a mapping.

    Names that are built on an old one follow it: with theta=w, `theta_hat` becomes `w_hat`.
    """
    changes = _changes(notation)
    if not changes:
        return list(lessons)
    used = [_names(lesson) for lesson in lessons]
    known = {part for names, _ in used for name in names for part in (name, name.split("_")[0])}
    for old in changes.keys() - known:
        raise InputError(f"there is no symbol {old!r} to rename; the symbols are: {', '.join(sorted(known))}")
    return [_renamed(lesson, changes, *names) for lesson, names in zip(lessons, used, strict=True)]


def _changes(notation: Iterable[str] | Mapping[str, str]) -> dict[str, str]:
    changes: dict[str, str] = {}
    for pair in notation.items() if isinstance(notation, Mapping) else (entry.split("=") for entry in notation):
        if len(pair) != 2:
            raise InputError(f"cannot read the notation {'='.join(pair)!r}: write OLD=NEW, as in theta=w")
        old, new = (checked_name(name.strip().removeprefix("\\")) for name in pair)
        if changes.setdefault(old, new) != new:
            raise InputError(f"{old} cannot become both {changes[old]} and {new}")
    return changes


def _mapped(value: Any, change: Callable[[Node], Node]) -> Any:
    """A copy of any part of a lesson, with `change` applied to each formula."""
    if isinstance(value, Node):
        return change(value)
    if type(value) in (tuple, list):
        return tuple(_mapped(item, change) for item in value)
    if isinstance(value, dict):
        return {_mapped(key, change): _mapped(item, change) for key, item in value.items()}
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        fields = {field.name: _mapped(getattr(value, field.name), change) for field in dataclasses.fields(value)}
        return dataclasses.replace(value, **fields)
    return value


def _names(lesson: Lesson) -> tuple[set[str], dict[str, str]]:
    """The names in a lesson, and the letters that fixed notation takes."""
    formulas: list[Node] = []
    _mapped(lesson, lambda item: formulas.append(item) or item)  # type: ignore[func-returns-value]
    parts = {part for item in set(formulas) for part in item.walk()}
    names = {part.name for part in parts if isinstance(part, Symbol | Named | Index)}
    labels = " ".join(part.label for part in parts if isinstance(part, Symbol | Named))
    names |= {word for word in re.findall("[A-Za-z]+", labels) if len(word) == 1 or word in LETTERS}
    taken = {}
    if any(isinstance(part, Identity) for part in parts):
        taken["I"] = "the identity matrix"
    if any(isinstance(part, Apply) and part.function == "sigmoid" for part in parts):
        taken["sigma"] = "the sigmoid"
    return names | {symbol.name for symbol in size_symbols(*set(formulas))}, taken


def _new_name(name: str, changes: Mapping[str, str]) -> str:
    stem, *parts = name.split("_")
    followed = (part if part in _DECORATIONS else changes.get(part, part) for part in parts)
    return changes.get(name, "_".join((changes.get(stem, stem), *followed)))


def _new_label(item: Symbol | Named, changes: Mapping[str, str]) -> str:
    """A label keeps its layout, and the letters in it change."""
    letters = {default_label(old): default_label(new) for old, new in changes.items()}
    if item.name in changes and "_" in item.name:
        return ""

    def letter(found: re.Match[str]) -> str:
        if found[1] in letters:
            return default_label(changes[found[1].lstrip("\\")], bold=True)
        return found[0] if found[0] not in letters else f"{{{letters[found[0]]}}}"

    return re.sub(r"\\(?:mathbf|boldsymbol)\{(\\?[A-Za-z]+)\}|\\?[A-Za-z]+", letter, item.label)


def _renamed(lesson: Lesson, changes: Mapping[str, str], names: set[str], taken: Mapping[str, str]) -> Lesson:
    new_names = {name: _new_name(name, changes) for name in sorted(names)}
    holders = {name: name for name, new in new_names.items() if name == new}
    for old, new in new_names.items():
        holder = old if old == new else taken.get(new) or holders.setdefault(new, old)
        if holder != old:
            cause = f"already uses {new}" if holder == new else f"would also use {new} for {holder}"
            raise InputError(f"cannot rename {old} to {new}: the lesson {lesson.name} {cause}; choose another name")
    sizes = {size(old): size(new) for old, new in new_names.items()}
    done: dict[int, tuple[Node, Node]] = {}  # by identity, since equal nodes may differ in their labels

    def change(item: Any) -> Any:
        if not isinstance(item, Node):
            return item.xreplace(sizes)
        if id(item) not in done:
            new: Any = item.map_children(change, sympy.Basic)
            if isinstance(item, Symbol | Named | Index):
                label = {} if isinstance(item, Index) else {"label": _new_label(item, changes)}
                new = dataclasses.replace(new, name=new_names.get(item.name, item.name), **label)
            elif isinstance(item, Maths):
                new = Maths(in_notation(item.source, changes), item.cause)
            context: Context | None = item.__dict__.get("declarations")
            done[id(item)] = item, declared(new, _mapped(context, change)) if context else new
        return done[id(item)][1]

    earlier = {old: new_names.get(new, new) for old, new in lesson.notation.items()}
    fresh = {old: new for old, new in new_names.items() if old != new and old not in lesson.notation.values()}
    return dataclasses.replace(_mapped(lesson, change), notation=fresh | earlier)

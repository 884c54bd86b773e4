"""A part that cannot be read stands for some function of its letters, and spoils only what depends on its value."""

from collections.abc import Iterator
from zlib import crc32

from derive import expressions as e
from derive.binding.references import index_name, reference_of, spoken
from derive.elaboration.choices import Others, release
from derive.elaboration.context import Doubt, Elaborator
from derive.errors import InputError, LimitError
from derive.tex import syntax as s


def _letters(at: Elaborator, item: s.Syntax) -> Iterator[e.Expression]:
    """All that the part could depend on."""
    if (name := index_name(item)) in at.frame.indices:
        yield at.current(at.frame.indices[name])
    elif found := reference_of(item):
        try:
            if not at.scope.has("called", found[0].name) or at.scope.is_defined(found[0].name):
                yield at.variable(found[0])
        except LimitError:
            raise
        except InputError:
            if found[0].slots:
                yield from _letters(at, found[0].letter)
            elif at.scope.is_defined(found[0].name):
                raise
        for script in (*found[1], *(slot.item for slot in found[0].slots)):
            if script in found[1] or any(index_name(part) in at.frame.indices for part in script.walk()):
                yield from () if s.is_transpose(script) else _letters(at, script)
    else:
        for child in item.children:
            yield from _letters(at, child)


def hole(at: Elaborator, item: s.Syntax, error: InputError) -> e.Expression:
    name = f"unread{crc32(spoken(item).encode())}"
    arguments = tuple(dict.fromkeys(_letters(at, item)))
    # Another choice may make the part readable.
    at.trail += [choice._replace(others=Others.USUAL) for choice in at.blamed or () if choice.key[0] != "shape"]
    at.blamed = None
    release(error)
    at.doubts.append(Doubt(error, True))
    # A scalar would commute with everything, and an array with a superscript is hardly one.
    likely = len(arguments[0].shape) if arguments and isinstance(item, s.Sup) and reference_of(item) else 0
    rank = at.choose(("shape", name, ""), *dict.fromkeys((likely, 0, 1, 2)), cost=2)
    rows, cols = (at.sizes.axis(at.sizes.size((name, side))) if side < rank else None for side in range(2))
    return e.Call(e.FunctionSymbol(name, rows, cols, label=r"[\mathrm{unread}]"), tuple(map(at.current, arguments)))

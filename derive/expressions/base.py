"""What all nodes share: equality, traversal and SymPy's protocols.

Nodes are frozen dataclasses on `sympy.Basic`. They keep the order in which they were written, and never simplify.
"""

from __future__ import annotations

import dataclasses
import itertools
import operator
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeVar, dataclass_transform

import sympy

from derive import ports
from derive.caching import cached_property
from derive.errors import ShapeError
from derive.expressions.sizes import SCALAR, Axes, Axis, Size, describe

if TYPE_CHECKING:
    from derive.expressions.leaves import Index, Symbol

N = TypeVar("N", bound="Node")


@dataclass_transform(frozen_default=True, eq_default=False, field_specifiers=(dataclasses.field,))
def node(cls: type[N]) -> type[N]:
    made: Any = dataclasses.dataclass(frozen=True, eq=False, repr=False)(cls)
    made._compared = tuple(field.name for field in dataclasses.fields(made) if field.compare)
    return made


def _nodes_in(values: tuple) -> list[Node]:
    found = []
    for value in values:
        if isinstance(value, Node):
            found.append(value)
        elif isinstance(value, tuple):
            found += _nodes_in(value)
    return found


def _union(sets: list[frozenset]) -> frozenset:
    return sets[0].union(*sets[1:]) if sets[1:] else sets[0] if sets else frozenset()


def _mapped(value: Any, change: Callable[[Any], Any], kind: type) -> Any:
    if isinstance(value, tuple):
        items = tuple([_mapped(item, change, kind) for item in value])
        return value if all(map(operator.is_, items, value)) else items
    return change(value) if isinstance(value, kind) else value


class Node(sympy.Basic):
    """An expression or a statement."""

    _compared: ClassVar[tuple[str, ...]]  # the fields that are meaning, not spelling
    outside: ClassVar[tuple[str, ...]] = ()  # the fields that `bound` does not reach, such as an integral's bounds

    def __new__(cls, *args: object, **kwargs: object) -> Self:
        return object.__new__(cls)

    @cached_property
    def _content(self) -> tuple:
        return tuple([getattr(self, name) for name in self._compared])

    @cached_property
    def _hash(self) -> int:
        return hash((type(self).__name__, self._content))

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: Any) -> bool:
        return self is other or (
            type(self) is type(other) and self._hash == other._hash and self._content == other._content
        )

    def __reduce__(self) -> tuple:
        fields = tuple(getattr(self, name) for name in self.__match_args__)
        return type(self), fields, self.__dict__.get("declarations")

    def __setstate__(self, declarations: object) -> None:
        self.__dict__["declarations"] = declarations

    @cached_property
    def args(self) -> tuple[Any, ...]:
        """The child nodes, in the order of the fields."""
        return tuple(_nodes_in(self._content))

    def map_children(self, change: Callable[[Any], Any], kind: type | None = None) -> Self:
        """Rebuild with `change` applied to each child, or to each field of another `kind`, such as sizes."""
        old = [getattr(self, name) for name in self.__match_args__]
        new = [_mapped(value, change, kind or Node) for value in old]
        return self if all(map(operator.is_, new, old)) else type(self)(*new)

    def walk(self) -> Iterator[Node]:
        """Each node once, parents first. Shared definitions are not visited again."""
        return itertools.chain((self,), self._descendants)

    @cached_property
    def _descendants(self) -> tuple[Node, ...]:
        found, pending = dict[int, Node](), list(self.args[::-1])
        while pending:
            current = pending.pop()
            if (identity := id(current)) not in found:
                found[identity] = current
                pending += current.args[::-1]
        return tuple(found.values())

    @property
    def bound(self) -> tuple[Index | Symbol, ...]:
        """The variables that this node binds."""
        return ()

    @cached_property
    def symbols(self) -> frozenset[Symbol]:
        """The symbols that the value depends on, also through definitions."""
        return _union([child.symbols for child in self.args])

    @cached_property
    def free_indices(self) -> frozenset[Index]:
        return _union([child.free_indices for child in self.args])

    subs: ClassVar[Callable[..., Any]]  # set in `methods`
    xreplace: ClassVar[Callable[..., Any]]

    # SymPy's protocols.

    @property
    def func(self) -> Callable[..., Node]:
        def rebuild(*children: Node) -> Node:
            remaining = iter(children)
            return self.map_children(lambda _: next(remaining))

        return rebuild

    @property
    def free_symbols(self) -> set[Symbol]:
        return set(self.symbols)

    @property
    def _args(self) -> tuple[Node, ...]:
        return self.args

    @cached_property
    def _assumptions(self) -> dict:
        return self.default_assumptions.copy()

    def _hashable_content(self) -> tuple:
        return self._content

    def _latex(self, printer: object = None) -> str:
        return ports.latex(self)

    @cached_property
    def _text(self) -> str:
        return ports.text(self)

    def _sympystr(self, printer: object = None) -> str:
        return self._text

    __str__ = __repr__ = _sympystr

    def _repr_latex_(self) -> str:
        return rf"$\displaystyle {self._latex()}$"


class Expression(Node):
    """A scalar, a column, a row or a matrix. Building one checks the shapes of its operands."""

    rows: Axis
    cols: Axis
    axes: Axes
    is_scalar: bool
    __array_ufunc__ = None  # so that NumPy's scalars defer to the reflected operators
    __iter__ = None  # indexing does not make an expression a sequence
    _op_priority = 100.0

    def __post_init__(self) -> None:
        rows, cols = axes = self._axes()
        self.__dict__.update(rows=rows, cols=cols, axes=axes, is_scalar=rows is None and cols is None)

    def _axes(self) -> Axes:
        return SCALAR

    @property
    def shape(self) -> tuple[Size, ...]:
        """As NumPy's: a row and a column both have one axis."""
        rows, cols = self.axes
        return (() if rows is None else (rows,)) + (() if cols is None else (cols,))

    if TYPE_CHECKING:  # `methods` supplies these, since they build nodes of the classes that stand on this one

        @property
        def T(self) -> Expression: ...
        def __neg__(self) -> Expression: ...
        def __getitem__(self, key: Any) -> Expression: ...
        def __add__(self, other: Any) -> Expression: ...

        __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = __truediv__ = __rtruediv__ = __add__
        __pow__ = __rpow__ = __matmul__ = __rmatmul__ = __add__


def clash(action: str, *operands: Expression, hint: str = "") -> ShapeError:
    """The error for operands that an action does not take; `action` has {} for each."""
    texts = list(map(str, operands))
    shapes = " and ".join(f"{text} is {describe(item.axes)}" for text, item in zip(texts, operands, strict=True))
    cause = f"cannot {action.format(*texts)}: {shapes}{hint and '; ' + hint}"
    return ShapeError(cause, shapes=tuple(item.axes for item in operands))

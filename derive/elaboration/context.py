"""One pass over a formula's syntax, under one set of choices, that builds its nodes.

A pass that learns a size leaves stale parts behind, so it is repeated until one learns nothing.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

import sympy

from derive import expressions as e
from derive.binding.references import Reference
from derive.binding.scope import Key, Scope
from derive.elaboration.choices import Choice, Choices, Others
from derive.elaboration.probability.record import Record
from derive.elaboration.unknowns import Unknowns
from derive.errors import InputError, UnsupportedError
from derive.expressions.sizes import Axes, Axis, Size
from derive.tex import syntax as s
from derive.tex.source import Fault, fault_of

Option = TypeVar("Option")


@dataclass
class Frame:
    """What letters mean at one place in a formula. It is never changed; freezing it would slow each reading."""

    formula: s.Syntax
    indices: dict[str, e.Expression] = field(default_factory=dict)
    # The arguments of the functions being called, and the defined names that a derivative treats as variables.
    arguments: dict[str, e.Expression] = field(default_factory=dict)
    calls: tuple[s.Span, ...] = ()  # where they were called: a function may serve several sizes
    defining: tuple[str, ...] = ()  # the names whose definitions are being read
    traced: bool = False  # under a trace or a determinant


class Doubt(NamedTuple):
    """Something that was read as any value at all. A proof stands; a counterexample does not."""

    error: InputError
    is_hole: bool  # the value only stands in for what was written


class Elaborator(ABC):
    """The state of a pass. The rules for each kind of syntax call each other through its abstract methods."""

    def __init__(
        self, scope: Scope, choices: Choices, sizes: Unknowns, formula: s.Syntax, effort: Iterator[int]
    ) -> None:
        self.scope, self.choices, self.sizes = scope, choices, sizes
        self.frame = Frame(formula)
        self.trail: list[Choice] = []
        self.blamed: list[Choice] | None = None
        self.notes: dict[str, None] = {}
        self.guessed: dict[Key, tuple[str, e.Expression]] = {}  # with the LaTeX of each
        self.demoted: dict[str, None] = {}  # written as arrays, but the shapes fit only with fewer axes
        self.undeclared: dict[e.Symbol, Reference] = {}
        self.named: dict[tuple, tuple[e.Expression, list[Choice]]] = {}  # the definitions read so far
        self.sources: dict[Any, s.Span] = {}
        self.defaults: list[tuple[int, Size, Size]] = []  # what an unknown size is if nothing fixes it, by priority
        self.unsized: list[tuple[Size, s.Syntax]] = []  # sizes on which a value depends: those of I, 𝟏 and ∑
        self.implied: list[e.Statement] = []  # hypotheses that the notation brings with it
        self.chance = Record()
        self.shifts: list[tuple[e.Index, int]] = []  # the index and the offset of each x_{i+1} under the open sums
        self.ranges: list[tuple[Size, Size, Size]] = []  # an open size, and a first and last place that it must have
        self.numbering: dict[tuple[e.Expression, int], int] = {}  # whether an array's axis is counted from 0 or 1
        self.doubts: list[Doubt] = []
        self.effort = effort  # counts the parts read, here and in earlier passes

    def choose(self, key: tuple, *options: Option, others: Others = Others.NEEDED, cost: float = 1) -> Option:
        self.trail.append(Choice(key, len(options), others, cost))
        return options[min(self.choices.get(key, 0), len(options) - 1)]

    def note(self, text: str) -> None:
        self.notes[text] = None

    def doubt(self, span: s.Span, cause: str, hint: str = "", missing: tuple[str, ...] = (), code: str = "") -> None:
        self.doubts.append(Doubt(span.error(cause, hint, UnsupportedError, missing, code), False))

    @contextmanager
    def within(self, **changes: Any) -> Iterator[None]:
        outer, self.frame = self.frame, Frame(**vars(self.frame) | changes)
        try:
            yield
        finally:
            self.frame = outer

    def locate(self, error: InputError, span: s.Span, mark: int) -> InputError:
        """The error with a place, blaming the choices made since the mark, unless an inner part was blamed."""
        if self.blamed is None:
            self.blamed = self.trail[mark:]
        if fault_of(error):
            return error
        cause = str(error).replace("_unknown", "?")
        return type(error)(Fault(span, cause, code=error.code, shapes=getattr(error, "shapes", None)))

    @abstractmethod
    def read(self, item: s.Syntax) -> e.Expression: ...

    @abstractmethod
    def factor(self, items: s.Items) -> tuple[e.Expression, s.Items]:
        """The value of the first factor of a row, with whatever it applies to, and the items that are left."""

    @abstractmethod
    def variable(self, reference: Reference) -> e.Expression: ...

    @abstractmethod
    def statements(self, clause: s.Syntax) -> list[e.Statement]: ...

    def fit(self, first: Axis, second: Axis) -> bool:
        """Make two axes one, if that can be done."""
        if first is second or self.sizes.unify(first, second):
            return True
        first, second = self.sizes.axis(first), self.sizes.axis(second)
        if first is not None and second is not None and len((first - second).atoms(sympy.Dummy)) > 1:
            raise InputError("the sizes of these blocks do not follow from the formula; give them as subscripts")
        if not (isinstance(first, sympy.Symbol) and isinstance(second, sympy.Symbol)):
            return False
        together = any({first, second} <= set(known.axes) for known in self.scope.declarations.values())
        if together or self.choose(
            ("sizes", *sorted((first.name, second.name))), True, False, others=Others.SLOPPY, cost=3
        ):
            return False
        self.sizes.bind(second, first)
        return True

    def fit_axes(self, first: Axes, second: Axes) -> bool:
        same_rank = (first[0] is None, first[1] is None) == (second[0] is None, second[1] is None)
        return same_rank and self.fit(first[0], second[0]) and self.fit(first[1], second[1])

    def current(self, value: e.Expression) -> Any:
        """The value, or a stand-in of the right shape if a size in it was learnt since it was built."""
        if value.is_scalar and not isinstance(value, e.Index):
            return value
        if isinstance(value, e.Index):
            size = self.sizes.resolved(value.size)
            return value if size == value.size else e.Index(value.name, size, value.start)
        axes = self.sizes.axes(value.axes)
        if axes == value.axes:
            return value
        return e.Symbol(value.name if isinstance(value, e.Symbol) else "stale", *axes)

    def alike(self, values: Sequence[e.Expression]) -> list[e.Expression]:
        """The values, with the sizes of those that are arrays made equal where they can be."""
        arrays = [value for value in values if not value.is_scalar]
        for other in arrays[1:]:
            self.fit_axes(arrays[0].axes, other.axes)
        return [self.current(value) for value in values]

    def square(self, value: e.Expression) -> e.Expression:
        self.fit(value.rows, value.cols)
        return self.current(value)

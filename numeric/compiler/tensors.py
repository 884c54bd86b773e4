"""The compiler's own form of a formula: a graph of arrays whose axes are matched by labels, as in einsum.

Matrix notation and sums over indices meet in this form, so every later phase serves both. Equal terms are equal
tensors whatever their indices were called, which is all that sharing them takes.
"""

from __future__ import annotations

import hashlib
import itertools
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from types import MappingProxyType
from typing import Any, NamedTuple, TypeAlias

from derive.expressions.sizes import Size

Label: TypeAlias = Hashable
Sizes: TypeAlias = Mapping[Label, Size]
Rational: TypeAlias = int | Fraction

# A label that nothing else uses. A tensor numbers its own labels from 0.
fresh_label: Callable[[], Label] = itertools.count(1 << 20).__next__


@dataclass(frozen=True, eq=False)
class Tensor:
    """The array that one operation gives. Build it with `leaf` or `make`."""

    operation: Operation
    axes: tuple[Label, ...]
    shape: tuple[Size, ...]
    depth: int
    digest: bytes
    memo: dict[Any, Any] = field(default_factory=dict)  # what phases have worked out about it

    def __hash__(self) -> int:
        return hash(self.digest)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Tensor) and self.digest == other.digest

    def __repr__(self) -> str:
        return f"<{self.operation.name} {self.digest.hex()}>"

    @property
    def view(self) -> View:
        return View(self, self.axes)


class View(NamedTuple):
    """A multiple of a tensor, with a distinct label on each axis. It is constant along every other label."""

    tensor: Tensor
    labels: tuple[Label, ...] = ()
    scale: Rational = 1

    @property
    def name(self) -> str:
        return self.tensor.operation.name

    @property
    def sizes(self) -> dict[Label, Size]:
        return dict(zip(self.labels, self.tensor.shape, strict=True))

    @property
    def unscaled(self) -> View:
        return self if self.scale == 1 else View(self.tensor, self.labels)

    def times(self, factor: Rational) -> View:
        if factor == 1:
            return self
        return View(self.tensor, self.labels, self.scale * factor) if factor else ZERO

    def relabelled(self, labels: Mapping[Label, Label]) -> View:
        return View(self.tensor, tuple([labels.get(label, label) for label in self.labels]), self.scale)

    def opened(self) -> Operation:
        """The operation in this view's labels, without its scale."""
        name, operands, core, kept, parameter = self.tensor.operation
        labels = {label: fresh_label() for label in core} | dict(zip(self.tensor.axes, self.labels, strict=True))
        return Operation(
            name,
            tuple([operand.relabelled(labels) for operand in operands]),
            {labels[label]: size for label, size in core.items()},
            tuple([labels[label] for label in kept]),
            parameter,
        )

    @property
    def operands(self) -> tuple[View, ...]:
        return self.opened().operands


class Operation(NamedTuple):
    """It takes the `core` axes whole, and is repeated along all others. Of the core, only `kept` is in the result.

    So a "product" sums over its core, and an "inverse" keeps both labels of its core.
    """

    name: str
    operands: tuple[View, ...] = ()
    core: Sizes = MappingProxyType({})
    kept: tuple[Label, ...] = ()
    parameter: Any = None

    def on(self, operands: Iterable[View]) -> Operation:
        return Operation(self.name, tuple(operands), self.core, self.kept, self.parameter)


class Result(NamedTuple):
    """A value, and the axes that it is returned with."""

    view: View
    axes: Sizes


def _digest(*parts: object) -> bytes:
    return hashlib.blake2b(repr(parts).encode(), digest_size=16).digest()


def leaf(name: str, parameter: str, shape: Sequence[Size] = ()) -> Tensor:
    """An array that depends on no other. Its name and parameter must tell it from all others."""
    axes = tuple(range(len(shape)))
    return Tensor(Operation(name, parameter=parameter), axes, tuple(shape), 0, _digest(name, parameter))


def make(operation: Operation) -> View:
    """Carry out an operation exactly as it is given."""
    name, operands, core, kept, parameter = operation
    sizes: dict[Label, Size] = {}
    from_end: dict[Label, int] = {}
    for operand in operands:
        for place, label in enumerate(operand.labels):
            sizes[label] = operand.tensor.shape[place]
            from_end[label] = max(from_end.get(label, 0), len(operand.labels) - place)
    sizes.update(core)
    # Axes keep the places that they have in the operands, so that few need transposing.
    for label in kept:
        from_end.setdefault(label, max(from_end.get(other, 0) for other in core))
    labels = sorted((label for label in sizes if label not in core or label in kept), key=lambda at: -from_end[at])
    own: dict[Label, Label] = {label: number for number, label in enumerate(sizes)}
    operands = tuple([operand.relabelled(own) for operand in operands])
    core, kept = {own[label]: size for label, size in core.items()}, tuple([own[label] for label in kept])
    spelt = [(operand.tensor.digest, operand.labels, str(operand.scale)) for operand in operands]
    tensor = Tensor(
        Operation(name, operands, core, kept, parameter),
        tuple([own[label] for label in labels]),
        tuple([sizes[label] for label in labels]),
        1 + max(operand.tensor.depth for operand in operands),
        _digest(name, spelt, list(core), kept, str(parameter)),
    )
    return View(tensor, tuple(labels))


ONE = View(leaf("one", ""))
ZERO = View(ONE.tensor, (), 0)


def labels_of(views: Iterable[View]) -> dict[Label, Size]:
    return {label: size for view in views for label, size in zip(view.labels, view.tensor.shape, strict=True)}


def walk(views: Iterable[View]) -> list[Tensor]:
    """Each tensor that the views depend on, once, and after its operands."""
    found: dict[Tensor, None] = {}
    pending = [(view.tensor, False) for view in views][::-1]
    while pending:
        tensor, ready = pending.pop()
        if ready:
            found[tensor] = None
        elif tensor not in found:
            pending.append((tensor, True))
            pending += [(operand.tensor, False) for operand in reversed(tensor.operation.operands)]
    return list(found)


def replaced(view: View, value: View) -> View:
    """The view with another value for its tensor, which is given in that tensor's own labels."""
    return value.relabelled(dict(zip(view.tensor.axes, view.labels, strict=True))).times(view.scale)


def rewrite(views: Sequence[View], rule: Callable[[Tensor, tuple[View, ...]], View]) -> list[View]:
    """Replace each tensor, simplest first, with what the rule makes of it and its rewritten operands."""
    done: dict[Tensor, View] = {}
    for tensor in sorted(walk(views), key=lambda tensor: (tensor.depth, len(tensor.operation.operands))):
        operands = tuple([replaced(operand, done[operand.tensor]) for operand in tensor.operation.operands])
        done[tensor] = rule(tensor, operands) if operands else tensor.view
    return [replaced(view, done[view.tensor]) for view in views]


def remake(tensor: Tensor, operands: tuple[View, ...]) -> View:
    return tensor.view if operands == tensor.operation.operands else make(tensor.operation.on(operands))

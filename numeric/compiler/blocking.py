"""The fifth phase: run everything that goes row by row over a long axis in one pass, a block of rows at a time.

A block stays in the cache from its first use to its last, temporaries are the size of a block, and blocks can go
to different threads. Only what is summed over the rows, or is needed for all of them, is kept.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from derive.expressions.sizes import Size
from numeric.compiler.ordering import Length
from numeric.compiler.tensors import Label, Operation, Tensor, View, labels_of, leaf, make, remake, replaced, walk

# Blocks pay once this many entries go through work that BLAS would not share among threads,
LEAST_WORK = 1 << 17
# or once BLAS would share a matrix-vector product: its threads spin, and stall for milliseconds if a core is busy.
LEAST_ENTRIES = 1 << 18
# Passes of matrix-vector products alone are so quick that a thread needs this much to be worth waking.
_LIGHT_SHARE = 1 << 19
_COMBINED_BY = {"product": "add", "max": "maximum", "prod": "multiply"}

# A tensor, and the axis along which it is cut into blocks, or None if it is needed whole.
Piece: TypeAlias = tuple[Tensor, int | None]


@dataclass(frozen=True)
class Pass:
    """What is computed from one block. The inputs stand for the operands of the "pass" that holds this."""

    inputs: tuple[Tensor, ...]
    axes: tuple[int | None, ...]  # where each input is cut
    results: tuple[View, ...]
    combine: tuple[str | int, ...]  # the NumPy function that merges two blocks' results, or the axis that joins them
    width: int  # the entries in one row of its widest array
    least_rows: int  # in a block
    least_share: int  # the entries that make a thread worth waking, beyond one block


class _Cut(NamedTuple):
    label: Label  # in the tensor's own operation
    size: Size
    width: int
    least_rows: int
    light: bool = False


def blocked(results: Sequence[View], length: Length) -> list[View]:
    tensors = walk(results)
    if all(math.prod(map(length, tensor.shape)) < LEAST_WORK // 8 for tensor in tensors):
        return list(results)
    return _Blocking(results, tensors, length).views()


def _operands(tensor: Tensor, label: Label | None) -> Iterator[Piece]:
    for operand in tensor.operation.operands:
        yield operand.tensor, operand.labels.index(label) if label in operand.labels else None


def _goes_by_rows(tensor: Tensor, axis: int) -> bool:
    return bool(tensor.operation.operands) and tensor.axes[axis] not in tensor.operation.core


def _compared_with_largest(tensors: list[Tensor]) -> set[Tensor]:
    """Such a vector is kept. Computed again in other blocks it might round otherwise, and no entry be the largest."""

    def operands_of(*names: str) -> set[Tensor]:
        return {
            view.tensor for tensor in tensors if tensor.operation.name in names for view in tensor.operation.operands
        }

    return {tensor for tensor in operands_of("max") & operands_of(">=", "<=", "==") if len(tensor.axes) == 1}


class _Blocking:
    def __init__(self, results: Sequence[View], tensors: list[Tensor], length: Length) -> None:
        self.results, self.tensors, self.length = results, tensors, length
        self.whole = {view.tensor for view in results} | _compared_with_largest(tensors)
        self.cuts: dict[Tensor, _Cut] = {}
        for tensor in reversed(tensors):
            if tensor in self.whole:
                if cut := self._cut(tensor):
                    self.cuts[tensor] = cut
                self.whole.update(source for source, _ in self._reach(tensor, cut and cut.label)[1])

    def _reach(self, tensor: Tensor, label: Label | None) -> tuple[list[Piece], list[Piece]]:
        """What is computed in blocks on the way to a tensor that is cut along a label, and what that starts from."""
        computed: dict[Piece, None] = {}
        sources: dict[Piece, None] = {}
        pending = list(_operands(tensor, label))
        while pending:
            part, axis = piece = pending.pop(0)
            if axis is None or part in self.whole or not _goes_by_rows(part, axis):
                sources[piece] = None
            elif piece not in computed:
                computed[piece] = None
                pending += _operands(part, part.axes[axis])
        return list(computed), list(sources)

    def _entries(self, tensor: Tensor) -> int:
        return math.prod(map(self.length, tensor.shape))

    def _cut(self, tensor: Tensor) -> _Cut | None:
        name, operands, core, _, _ = tensor.operation
        sizes = {at: size for at, size in labels_of(operands).items() if at not in core or name in _COMBINED_BY}
        if not sizes:
            return None
        label = max(sizes, key=lambda at: (self.length(sizes[at]), at not in core))
        computed, sources = self._reach(tensor, label)
        temporaries = [self._entries(part) for part, _ in computed]
        widest = max(*temporaries, *(self._entries(part) for part, axis in sources if axis is not None), 0)
        own, width = self._entries(tensor), max(1, widest // self.length(sizes[label]))
        if label not in core:
            return _Cut(label, sizes[label], width, 1) if max(temporaries, default=0) > max(own, LEAST_WORK) else None
        work = sum(temporaries) + (widest if len(tensor.axes) > 1 else 0)
        cuts_columns_only = not computed and any(axis for _, axis in sources)
        if (work < LEAST_WORK and widest < LEAST_ENTRIES) or 4 * own > widest or cuts_columns_only:
            return None
        # Each block gives a partial sum the size of the result, which must stay small beside the block.
        return _Cut(label, sizes[label], width, max(1, 2 * own // width), light=work < LEAST_WORK)

    def views(self) -> list[View]:
        """Tensors that are cut alike, and wait for the same number of passes, share one."""
        stage: dict[Tensor, int] = {}
        passes: dict[tuple[int, Size], list[Tensor]] = {}
        for tensor in (tensor for tensor in self.tensors if tensor in self.whole):
            cut = self.cuts.get(tensor)
            sources = self._reach(tensor, cut and cut.label)[1]
            stage[tensor] = max((stage[source] for source, _ in sources), default=0) + bool(cut)
            if cut:
                passes.setdefault((stage[tensor], cut.size), []).append(tensor)
        done: dict[Tensor, View] = {}
        for tensor in sorted(stage, key=lambda tensor: (stage[tensor], tensor not in self.cuts)):
            if tensor not in self.cuts:
                operands = tuple(replaced(operand, done[operand.tensor]) for operand in tensor.operation.operands)
                done[tensor] = remake(tensor, operands)
            elif tensor not in done:
                done |= self._pass(passes[stage[tensor], self.cuts[tensor].size], done)
        return [replaced(view, done[view.tensor]) for view in self.results]

    def _pass(self, members: list[Tensor], done: dict[Tensor, View]) -> dict[Tensor, View]:
        reached = [self._reach(tensor, self.cuts[tensor].label) for tensor in members]
        sources = list(
            dict.fromkeys(piece for _, pieces in reached for piece in pieces if piece[0].operation.name != "one")
        )
        inside: dict[Piece, View] = {}
        for number, (source, axis) in enumerate(sources):
            name = source.operation.parameter if source.operation.name == "input" else "given"
            inside[source, axis] = View(leaf("input", f"{name} {number}", source.shape), source.axes)

        def in_block(tensor: Tensor, label: Label) -> View:
            pairs = zip(tensor.operation.operands, _operands(tensor, label), strict=True)
            return remake(tensor, tuple(replaced(view, inside.get(piece, piece[0].view)) for view, piece in pairs))

        for part, axis in sorted((piece for pieces, _ in reached for piece in pieces), key=lambda p: p[0].depth):
            inside[part, axis] = in_block(part, part.axes[axis or 0])
        cuts = [self.cuts[tensor] for tensor in members]
        width, share = max(cut.width for cut in cuts), _LIGHT_SHARE * all(cut.light for cut in cuts)
        work = Pass(
            tuple(inside[piece].tensor for piece in sources),
            tuple(axis for _, axis in sources),
            tuple(in_block(tensor, cut.label) for tensor, cut in zip(members, cuts, strict=True)),
            tuple(
                tensor.axes.index(cut.label) if cut.label in tensor.axes else _COMBINED_BY[tensor.operation.name]
                for tensor, cut in zip(members, cuts, strict=True)
            ),
            width,
            max(cut.least_rows for cut in cuts),
            share,
        )
        operands = tuple(
            done[source].relabelled({label: (number, label) for label in source.axes})
            for number, (source, _) in enumerate(sources)
        )
        results = make(Operation("pass", operands, labels_of(operands), (), work))
        return {
            tensor: make(Operation("item", (results,), tensor.view.sizes, tensor.axes, number))
            for number, tensor in enumerate(members)
        }

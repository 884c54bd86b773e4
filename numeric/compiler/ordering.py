"""The fourth phase: take each product apart into steps of two factors, in the order that is cheapest at given sizes."""

import itertools
import math
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias

from derive.expressions.sizes import Size
from numeric.compiler.algebra import as_power, spread
from numeric.compiler.tensors import (
    ONE,
    Label,
    Operation,
    Sizes,
    Tensor,
    View,
    fresh_label,
    labels_of,
    make,
    remake,
    rewrite,
)

Length: TypeAlias = Callable[[Size], int]
_EXHAUSTIVE = 6  # longer products are first shortened greedily
_STORING = 8  # writing an entry of a new array costs about as much as this many multiplications


def ordered(results: Sequence[View], length: Length) -> list[View]:
    built: set[Tensor] = set()

    def rule(tensor: Tensor, operands: tuple[View, ...]) -> View:
        if tensor.operation.name != "product":
            return remake(tensor, operands)
        return _Product(operands, tensor.operation.core, length, built).view()

    return rewrite(results, rule)


def _multiply(factors: Sequence[View], summed: Sizes | None = None) -> View:
    if len(factors) == 1 and not summed:
        return factors[0]
    core = {label: size for label, size in labels_of(factors).items() if summed and label in summed}
    return make(Operation("product", tuple(factors), core))


def _is_inverse(view: View) -> bool:
    return view.name == "inverse" and len(view.labels) == 2


class _Part(NamedTuple):
    """Some of the factors, multiplied: either one of them, or a pair of parts."""

    labels: frozenset[Label]
    cost: float
    factor: View | None = None
    pair: tuple["_Part", ...] = ()


class _Product:
    def __init__(self, factors: Sequence[View], summed: Sizes, length: Length, built: set[Tensor]) -> None:
        self.summed, self.built = summed, built
        self.lengths = {label: length(size) for label, size in labels_of(factors).items()}
        self.outside = [factor for factor in factors if not factor.labels]
        self.diagonal = [factor for factor in factors if factor.name == "delta"]
        self.arrays = [factor for factor in factors if factor.labels and factor.name != "delta"]

    def view(self) -> View:
        factors = self.outside + (self.arrays if not self.summed else [self._contracted()])
        if self.diagonal:
            factors = ([_multiply(factors)] if factors else []) + self.diagonal
        if not self.summed and len({frozenset(factor.labels) for factor in self.arrays}) > 1 and not self.diagonal:
            # Small arrays meet before they are spread over large ones.
            factors.sort(key=lambda factor: self._entries(frozenset(factor.labels)))
        return _multiply(factors)

    def _entries(self, labels: frozenset[Label]) -> int:
        return math.prod([self.lengths[label] for label in labels])

    def _grouped(self) -> list[View]:
        """Factors with the same axes are multiplied first, and an axis that only one has is summed first."""
        groups: dict[object, list[View]] = {}
        for factor in self.arrays:
            groups.setdefault(fresh_label() if _is_inverse(factor) else frozenset(factor.labels), []).append(factor)
        factors = []
        for group in groups.values():
            elsewhere = labels_of(factor for other in groups.values() if other is not group for factor in other)
            own = {at: self.summed[at] for at in group[0].labels if at in self.summed and at not in elsewhere}
            if own and _is_inverse(group[0]):
                factors += [*group, *(spread(ONE, {label: size}) for label, size in own.items())]
            elif own and len(group) > 1:
                factors.append(_multiply([_multiply(group[:-1]), group[-1]], own))
            elif own and as_power(group[0])[1] == 2 and as_power(group[0])[0].scale == 1:
                factors.append(_multiply([as_power(group[0])[0]] * 2, own))
            else:
                factors.append(_multiply(group, own))
        return factors

    def _contracted(self) -> View:
        parts = [_Part(frozenset(factor.labels), 0, factor) for factor in self._grouped()]
        while len(parts) > _EXHAUSTIVE:
            parts = min(
                (self._with_pair(parts, pair) for pair in itertools.combinations(range(len(parts)), 2)),
                key=lambda parts: self._greed(parts[-1]),
            )
        return self._carried_out(self._cheapest(parts))

    def _greed(self, part: _Part) -> tuple[bool, float, float]:
        left, right = part.pair
        growth = self._entries(part.labels) - self._entries(left.labels) - self._entries(right.labels)
        return not left.labels & right.labels, growth, part.cost

    def _with_pair(self, parts: list[_Part], pair: tuple[int, int]) -> list[_Part]:
        others = [part for number, part in enumerate(parts) if number not in pair]
        return [*others, self._paired(parts[pair[0]], parts[pair[1]], others)]

    def _cheapest(self, parts: list[_Part]) -> _Part:
        """Try every order. A set of parts is a bit mask."""
        best = {1 << number: part for number, part in enumerate(parts)}
        for chosen in range(1, 1 << len(parts)):
            others = [part for number, part in enumerate(parts) if not chosen >> number & 1]
            halves = [half for half in range(1, chosen) if half & chosen == half and half < chosen ^ half]
            if halves:
                pairs = (self._paired(best[half], best[chosen ^ half], others) for half in halves)
                best[chosen] = min(pairs, key=lambda part: part.cost)
        return best[(1 << len(parts)) - 1]

    def _paired(self, left: _Part, right: _Part, others: list[_Part]) -> _Part:
        both = left.labels | right.labels
        labels = frozenset(at for at in both if at not in self.summed or any(at in part.labels for part in others))
        cost: float = self._entries(both) + _STORING * self._entries(labels)
        for side, other in ((left, right), (right, left)):
            if side.factor and _is_inverse(side.factor) and not _solvable(side.labels, other.labels, labels):
                cost += 10 * self._entries(side.labels) ** 1.5
            if side.factor and len(side.labels) == 2 and side.factor.labels[0] not in labels:
                cost += 0.5  # in a tie, Ax and not Aᵀx
        part = _Part(labels, left.cost + right.cost + cost, None, (left, right))
        if others and left.factor and right.factor and labels != both and self._step(part).tensor in self.built:
            return part._replace(cost=0)
        return part

    def _carried_out(self, part: _Part) -> View:
        if part.factor:
            return part.factor
        view = self._step(part._replace(pair=tuple(_Part(p.labels, 0, self._carried_out(p)) for p in part.pair)))
        self.built.add(view.tensor)
        return view

    def _step(self, part: _Part) -> View:
        pair = sorted(
            (side.factor for side in part.pair if side.factor),
            key=lambda view: (view.tensor.depth, -self._entries(frozenset(view.labels)), view.tensor.digest),
        )
        summed = {label: size for label, size in labels_of(pair).items() if label not in part.labels}
        for first, second in (pair, pair[::-1]):
            if _is_inverse(first) and _solvable(frozenset(first.labels), frozenset(second.labels), part.labels):
                return _solved(first, second, summed)
            if weighted := _weighted_gram(first, second, summed):
                return weighted
        return _multiply(pair, summed)


def _solvable(inverse: frozenset[Label], other: frozenset[Label], kept: frozenset[Label]) -> bool:
    return bool(inverse - kept) and len(other) <= 2


def _solved(inverse: View, right: View, summed: Sizes) -> View:
    _, (matrix,), core, _, _ = inverse.opened()
    given, found = core if next(iter(core)) in summed else reversed(list(core))
    # The right side may have both axes, as in tr(A⁻¹B); the solution's is then told apart until the diagonal is taken.
    unknown, size = fresh_label() if found in right.labels else found, core[found]
    matrix = matrix.relabelled({given: unknown, found: given})
    solution = make(Operation("solve", (matrix, right), {given: size, unknown: size}, (unknown,)))
    if unknown != found:
        solution = make(Operation("diagonal", (solution,), {found: size, unknown: size}, (found,)))
    return _multiply([solution], {found: size} if found in summed else None)


def _weighted_gram(matrix: View, scaled: View, summed: Sizes) -> View | None:
    """Xᵀ diag(s) X, as one step of three factors."""
    if len(summed) != 1 or len(matrix.labels) != 2 or scaled.name != "product" or scaled.tensor.operation.core:
        return None
    match sorted(scaled.operands, key=lambda factor: len(factor.labels)):
        case [weights, twin] if weights.labels == tuple(summed) and twin.tensor == matrix.tensor:
            if set(twin.labels) & set(matrix.labels) == set(summed):
                return _multiply([matrix, weights, twin], summed)
    return None

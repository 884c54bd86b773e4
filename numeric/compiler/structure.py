"""The third phase: apply a sum of diagonal and low-rank terms to its neighbours, term by term, and never build it.

So (I − H)y becomes y − Hy, with H still a chain of thin factors.
"""

import itertools
from collections.abc import Iterator, Sequence

from numeric.compiler.algebra import add, deltas, factors_of, product, rebuilt
from numeric.compiler.tensors import Label, Sizes, View, labels_of, rewrite, walk

_MOST_SUMS = 100  # to open in one product; each can double the work on the rest


def distributed(results: Sequence[View]) -> list[View]:
    if not any(tensor.operation.name == "add" and len(tensor.axes) > 1 for tensor in walk(results)):
        return list(results)

    return rewrite(results, lambda tensor, operands: _distributed(rebuilt(tensor, operands), itertools.count()))


def _is_stored(term: View, axes: int) -> bool:
    """Whether a term of a sum is, up to a scalar, a full array that exists in any case."""
    arrays = [factor for factor in factors_of(term) if factor.labels]
    if len(term.labels) < axes or len(arrays) > 1:
        return False
    return arrays[0].name != "delta" and not _is_structured(arrays[0])


def _is_structured(view: View) -> bool:
    """Whether a sum has terms that are cheaper to apply than to build. A difference of data, as in X − 1μᵀ, has
    none: taking it apart would lose digits."""
    if view.name != "add" or len(view.labels) < 2:
        return False
    if "structured" not in view.tensor.memo:
        terms = view.operands
        view.tensor.memo["structured"] = any(map(deltas, terms)) or (
            not any(_is_stored(term, len(view.labels)) for term in terms)
            and any(_is_structured(term) or sum(bool(f.labels) for f in factors_of(term)) > 1 for term in terms)
        )
    return view.tensor.memo["structured"]


def _side(label: Label, total: View, others: list[View], summed: Sizes) -> tuple[list[View], list[View]]:
    """The factors that the sum reaches through one of its axes, and the rest."""
    reached, near = {label}, list[View]()
    while more := [factor for factor in others if reached.intersection(factor.labels)]:
        near, others = near + more, [factor for factor in others if factor not in more]
        reached |= {at for at in labels_of(more) if at in summed and at not in total.labels}
    return near, others


def _distributed(view: View, opened: Iterator[int]) -> View:
    if view.name != "product" or not view.tensor.operation.core:
        return view
    _, factors, summed, _, _ = view.opened()
    for number, total in enumerate(factors):
        others = [*factors[:number], *factors[number + 1 :]]
        if not _is_structured(total) or not any(label in summed for label in total.labels):
            continue
        # Beside an array of its own shape the sum costs nothing more, and is more accurate whole.
        spanned = any(set(total.labels) <= set(other.labels) and not _is_structured(other) for other in others)
        if (spanned and not any(map(deltas, total.operands))) or next(opened) >= _MOST_SUMS:
            continue
        near, far = min(
            (_side(label, total, others, summed) for label in total.labels if label in summed),
            key=lambda sides: sum(label not in summed for label in labels_of(sides[0])),
        )
        outer = labels_of(far)
        own = {label: size for label, size in total.sizes.items() if label in summed and label not in outer}
        inner = {label: size for label, size in summed.items() if label not in outer and label not in own}
        neighbour = _distributed(product(near, inner), opened)
        applied = add(_distributed(product([term, neighbour], own), opened) for term in total.operands)
        remaining = {label: size for label, size in summed.items() if label in outer}
        return _distributed(product([applied, *far], remaining), opened).times(view.scale)
    return view

"""Build tensors in canonical form: flat products, merged powers, and no identity or ones that a product can absorb."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction

from derive.expressions.sizes import Size
from numeric.compiler.tensors import (
    ONE,
    ZERO,
    Label,
    Operation,
    Rational,
    Sizes,
    Tensor,
    View,
    labels_of,
    leaf,
    make,
)

_MOST_FACTORS = 32  # definitions that each square the last would otherwise flatten to exponential length
_EXACT_BITS = 256  # larger powers of numbers are left to floating point


def _of_size(name: str, size: Size, shape: tuple[Size, ...]) -> Tensor:
    tensor = leaf(name, size.name if size.is_Symbol else str(size), shape)
    tensor.memo["size"] = size
    return tensor


def length(size: Size) -> View:
    return ONE.times(int(size)) if size.is_Integer else View(_of_size("length", size, ()))


def places(label: Label, size: Size) -> View:
    """0, 1, 2, ... along an axis."""
    return View(_of_size("range", size, (size,)), (label,))


def sizes_in(tensors: Iterable[Tensor]) -> list[Size]:
    """The sizes that the tensors need as numbers, apart from those that are known."""
    sizes = (tensor.memo.get("size") for tensor in tensors)
    return list(dict.fromkeys(size for size in sizes if size and not size.is_Integer))


def spread(view: View, sizes: Sizes) -> View:
    """The same values, stored along all the given axes."""
    missing = [View(_of_size("ones", size, (size,)), (at,)) for at, size in sizes.items() if at not in view.labels]
    if not missing:
        return view
    factors = tuple(
        missing if view.unscaled == ONE and view.scale else [view.unscaled if view.scale else view, *missing]
    )
    return (factors[0] if len(factors) == 1 else make(Operation("product", factors))).times(view.scale or 1)


def delta(first: Label, second: Label, size: Size) -> View:
    return ONE if first == second else make(Operation("delta", (places(first, size), places(second, size))))


def deltas(view: View) -> list[set[Label]]:
    """The pairs of axes in which the view is diagonal."""
    return [set(factor.labels) for factor in factors_of(view) if factor.name == "delta"]


def is_symmetric(tensor: Tensor) -> bool:
    """Whether a matrix is symmetric by its form, as XᵀX + λI is."""
    if len(tensor.axes) != 2 or tensor.shape[0] != tensor.shape[1]:
        return False
    if "symmetric" not in tensor.memo:
        name, operands, core, _, _ = tensor.operation
        swap = dict(zip(tensor.axes, tensor.axes[::-1], strict=True))
        mirrored = [view if _is_own_mirror(view, swap) else view.relabelled(swap) for view in operands]
        if name in ("product", "add", "delta"):
            tensor.memo["symmetric"] = Counter(mirrored) == Counter(operands)
        else:
            tensor.memo["symmetric"] = (
                bool(operands) and tuple(mirrored) == operands and (not core or name == "inverse")
            )
    return tensor.memo["symmetric"]


def _is_own_mirror(view: View, swap: Mapping[Label, Label]) -> bool:
    return set(view.labels) == set(swap) and is_symmetric(view.tensor)


def factors_of(view: View) -> tuple[View, ...]:
    return view.operands if view.name == "product" else (view.unscaled,)


def as_product(view: View) -> Operation:
    """Without its scale. Anything else is a product of one factor."""
    return view.opened() if view.name == "product" else Operation("product", (view.unscaled,))


def apply(name: str, *operands: View) -> View:
    """An elementwise function."""
    return make(Operation(name, operands))


def where(condition: View, value: View, otherwise: View) -> View:
    return apply("where", condition, value, otherwise)


def reduce(name: str, view: View, core: Sizes, kept: tuple[Label, ...] = (), parameter: object = None) -> View:
    """An operation on whole axes, such as "max", "det" or "inverse"."""
    return make(Operation(name, (spread(view, core),), core, kept, parameter))


def join(parts: Sequence[View], core: Sizes, joined: Label) -> View:
    """Concatenate into the axis `joined`. Each part has its own axis of the core, or none if it is one entry long."""
    shared = {label: size for label, size in labels_of(parts).items() if label not in core}
    return make(Operation("join", tuple(spread(part, shared) for part in parts), core, (joined,)))


def add(terms: Iterable[View]) -> View:
    """Like terms are merged. Inner sums stay whole, since regrouping them would cost accuracy and sharing."""
    scales: dict[View, Rational] = {}
    for term in terms:
        scales[term.unscaled] = scales.get(term.unscaled, 0) + term.scale
    terms = [term.times(scale) for term, scale in scales.items() if scale]
    if len(terms) < 2:
        return terms[0] if terms else ZERO
    for pair in deltas(terms[0]):
        if all(pair in deltas(term) for term in terms[1:]):
            first, second = (label for label in terms[0].labels if label in pair)
            diagonal = add(select(term, {second: first}) for term in terms)
            return product([delta(first, second, terms[0].sizes[first]), diagonal])
    sign = -1 if all(term.scale < 0 for term in terms) else 1
    return make(Operation("add", tuple([term.times(sign) for term in terms]))).times(sign)


def subtract(left: View, right: View) -> View:
    return add([left, right.times(-1)])


def as_power(view: View) -> tuple[View, Rational]:
    """The base and the exponent of a factor."""
    return (view.operands[0], view.tensor.operation.parameter) if view.name == "power" else (view.unscaled, 1)


def power(view: View, exponent: Rational) -> View:
    if exponent in (0, 1):
        return view if exponent else ONE
    if exponent > 0 and (view == ZERO or (view.scale == 1 and view.name == "delta")):
        return view
    if view == ONE:
        return ONE
    bits = view.scale.numerator.bit_length() + view.scale.denominator.bit_length() - 2
    if exponent.denominator == 1 and view.scale and bits * abs(exponent.numerator) <= _EXACT_BITS:
        if view.scale != 1:
            return power(view.unscaled, exponent).times(Fraction(view.scale) ** int(exponent))
        if view.name == "power":
            base, inner = as_power(view)
            return power(base, inner * exponent)
        if view.name == "abs" and exponent % 2 == 0:
            return power(view.operands[0], exponent)
        # High powers of the factors could overflow where that of their product does not.
        if view.name == "product" and not view.tensor.operation.core and -3 <= exponent <= 3:
            return product([power(factor, exponent) for factor in view.operands])
    return make(Operation("power", (view,), parameter=exponent))


def _merged(factors: Sequence[View]) -> list[View]:
    groups: dict[View, list[tuple[View, Rational]]] = {}
    for factor in factors:
        base, exponent = as_power(factor)
        groups.setdefault(base, []).append((factor, exponent))
    merged = []
    for base, group in groups.items():
        if len(group) == 1:
            merged.append(group[0][0])
        else:
            merged.append(power(base, sum(exponent for _, exponent in group)))
            merged += [ONE.times(factor.scale) for factor, _ in group]
    return merged


def product(factors: Sequence[View], summed: Sizes | None = None) -> View:
    """The product of the factors, entry by entry, summed over some of their labels."""
    core = dict(summed or {})
    scale: Rational = 1
    pending, flat, diagonal = _merged(factors), list[View](), list[View]()
    while pending:
        factor = pending.pop(0)
        scale, factor = scale * factor.scale, factor.unscaled
        inner = factor.tensor.operation
        if factor.name == "delta":
            stays, goes = factor.labels[::-1] if factor.labels[0] in core else factor.labels
            if core.pop(goes, None) is None:
                diagonal.append(factor)
            pending, flat = [select(other, {goes: stays}) for other in flat + pending], []
        elif (
            factor.name == "product"
            and (not inner.core or any(label in core for label in factor.labels))
            and len(flat) + len(pending) + len(inner.operands) <= _MOST_FACTORS
        ):
            inner = factor.opened()
            core |= inner.core
            pending += inner.operands
        elif factor.name not in ("one", "ones"):
            flat.append(factor)
    flat = _merged(flat)
    present = labels_of(flat)
    flat += [length(core.pop(label)) for label in list(core) if label not in present]
    for factor in flat:
        scale *= factor.scale
    flat = sorted((factor.unscaled for factor in flat if factor.name != "one"), key=_rank) + diagonal
    if not core and len(flat) < 2:
        return (flat[0] if flat else ONE).times(scale)
    core = {label: core[label] for label in labels_of(flat) if label in core}
    return make(Operation("product", tuple(flat), core)).times(scale)


def _rank(factor: View) -> tuple:
    return factor.tensor.depth, str(factor.tensor.operation.parameter), factor.tensor.digest


def rebuild(old: Operation, operands: Sequence[View]) -> View:
    """The same operation on other operands, in canonical form."""
    match old.name:
        case "add":
            return add(operands)
        case "product":
            return product(operands, old.core)
        case "power":
            return power(operands[0], old.parameter)
        case "delta" if operands[0] == operands[1]:
            return ONE
        case "delta" if any(operand.name != "range" for operand in operands):
            return where(apply("==", *operands), ONE, ZERO)
    # An operand may have turned out constant along an axis that the operation needs.
    operands = [
        spread(new, {label: old.core[label] for label in was.labels if label in old.core})
        for was, new in zip(old.operands, operands, strict=True)
    ]
    return join(operands, old.core, old.kept[0]) if old.name == "join" else make(old.on(operands))


def rebuilt(tensor: Tensor, operands: tuple[View, ...]) -> View:
    return tensor.view if operands == tensor.operation.operands else rebuild(tensor.operation, operands)


def select(view: View, chosen: Mapping[Label, Label | View]) -> View:
    """Give axes other labels, or fix them at places counted from 0. Two axes with one label leave their diagonal.

    Only what is selected is computed: the choice moves down to the operands wherever it can.
    """
    wanted = [chosen.get(label, label) for label in view.labels]
    pattern = tuple([place if isinstance(place, View) else wanted.index(place) for place in wanted])
    if pattern == tuple(range(len(pattern))):
        return View(view.tensor, tuple(wanted), view.scale)
    if pattern not in view.tensor.memo:
        changes: dict[Label, Label | View] = {axis: place for axis, place in enumerate(pattern) if place != axis}
        view.tensor.memo[pattern] = _selected(View(view.tensor, tuple(range(len(pattern)))), changes)
    return view.tensor.memo[pattern].relabelled(dict(enumerate(wanted))).times(view.scale)


def _selected(view: View, changes: Mapping[Label, Label | View]) -> View:
    operation = view.opened()
    if operation.operands and not any(label in operation.core for pair in changes.items() for label in pair):
        return rebuild(operation, [select(operand, changes) for operand in operation.operands])
    for label, place in changes.items():
        size = view.sizes[label]
        if view.name in ("range", "ones") and isinstance(place, View):
            view = place if view.name == "range" else ONE
        elif isinstance(place, View):
            view = make(Operation("take", (view, place), {label: size}))
        else:
            view = make(Operation("diagonal", (view,), {place: size, label: size}, (place,)))
    return view

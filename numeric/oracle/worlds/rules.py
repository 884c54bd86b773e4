"""The values that probabilities, means and sums over a variable's values have in a world."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from derive import expressions as e
from derive.errors import UnsupportedError
from derive.expressions.forms import bare, has
from derive.expressions.randomness import Chancy, measure_of
from numeric.oracle.points.requirements import is_variable
from numeric.oracle.values import matrices, scalars
from numeric.oracle.values.budget import Undefined
from numeric.oracle.values.comparison import Comparison, entrywise
from numeric.oracle.values.evaluator import Evaluator, applied
from numeric.oracle.values.jets import ONE, ZERO, primal
from numeric.oracle.values.matrices import Array, single
from numeric.oracle.values.point import Rules
from numeric.oracle.worlds.constructions import Draws
from numeric.oracle.worlds.gaussians import Normals
from numeric.oracle.worlds.independence import compare_independent
from numeric.oracle.worlds.inference import Inference, Leaf, ancestors, built, connected
from numeric.oracle.worlds.parts import MODEL, takes_in
from numeric.oracle.worlds.preimages import preimages
from numeric.oracle.worlds.stated import Kind
from numeric.oracle.worlds.weights import assign, density_of, is_random
from numeric.oracle.worlds.world import State, World, placed, same

_HIGHEST_MOMENT = 6


class Conditions:
    """Outcomes or conditions, as the entries that they fix and the events that remain."""

    def __init__(self, world: World, at: Evaluator, parts: Sequence[e.Expression]) -> None:
        self.world, self.state, self.events = world, dict[int, Any](), list[e.Expression]()
        self.parameters: dict[e.Symbol, Array] = {}
        self.conflict = False
        for part in world.listed(parts, at):
            if not isinstance(part, e.Takes):
                self.events.append(part)
            elif part.variable.symbols <= world.scene.variables:
                for slot, value in zip(world.slots(part.variable, at), at.value(part.value).flat, strict=True):
                    self.conflict |= not same([self.state.setdefault(slot, value)], [value])
            else:
                assign(self.parameters, at, part.variable, list(at.value(part.value).flat))
        self.reach = set[int]().union(*(world.reach(event, at, world.scene.random) for event in self.events))
        if any(not event.symbols & world.scene.random and event.symbols for event in self.events):
            raise UnsupportedError(f"nothing in the event {self.events[0]} is random")

    def hold(self, at: Evaluator, state: State) -> Any:
        inner = at_outcome(self.world, at, state) if self.events else at
        return math.prod(map(inner.number, self.events), start=ONE)


def at_outcome(world: World, at: Evaluator, state: State) -> Evaluator:
    return at.changing(world.arrays(state, at, world.scene.random))


def conditional(
    world: World,
    at: Evaluator,
    node: e.Node,
    leaf: Leaf,
    query: set[int],
    given: Sequence[e.Expression] = (),
    observed: State | None = None,
) -> Array | None:
    """The mean of the leaf under some conditions, times the density of what is `observed`."""
    conditions = Conditions(world, at, given)
    if conditions.conflict:
        raise Undefined("it conditions on what cannot happen")
    measure, parameters = (measure_of(node), node.parameters) if isinstance(node, e.Probability) else (MODEL, ())
    inner = at.changing(conditions.parameters) if conditions.parameters else at
    inference = Inference(world, inner, measure, list(map(at.value, parameters)))
    observed, fixed = observed or {}, conditions.state
    if not all(same([value], [fixed[slot]]) for slot, value in observed.items() if slot in fixed):
        return None
    query = query | observed.keys() | conditions.reach
    factors = connected(ancestors(inference.network, [*query, *fixed]), query, fixed.keys())
    below = inference.total(
        ancestors(factors, [*fixed, *conditions.reach]), fixed, lambda x: single(conditions.hold(inner, x))
    )
    if below is None:
        raise Undefined("it conditions on what cannot happen")
    world.rough |= {node} if inference.is_rough else set()
    inference.is_rough = False

    def weighted(state: State) -> Array:
        return leaf(state) * single(conditions.hold(inner, state)) if conditions.events else leaf(state)

    above = inference.total(factors, {**observed, **fixed}, weighted)
    world.rough |= {None} if inference.is_rough else set()
    return None if above is None else above * single(scalars.reciprocal(below.item()))


def _of_a_function(world: World, at: Evaluator, node: e.Probability) -> Array | None:
    """The density of a variable that is tied to one continuous variable of its own shape."""
    scene, (takes, *others) = world.scene, node.outcomes
    if others or node.given or not isinstance(takes, e.Takes):
        return None
    ties = [
        x.content[0]
        for x in scene.stated
        if x.kind is Kind.TIE and x.outcomes == (e.Takes(takes.variable, takes.variable),)
    ]
    sources = ties[0].symbols & scene.random if ties else ()
    if (
        len(sources) != 1
        or (symbol := min(sources)) in scene.discrete
        or symbol.axes != takes.value.axes
        or symbol.family
    ):
        return None
    slope, total = e.Derivative(ties[0], symbol), ZERO
    for candidate in preimages(scene, ties[0], symbol, takes.value):
        try:
            inner = at.changing({symbol: at.value(candidate)})
            reached = inner.value(ties[0])
        except Undefined:
            continue
        if (
            is_random(reached.flat)
            or entrywise(matrices.each(primal, reached), "=", matrices.each(primal, at.value(takes.value))).holds
        ):
            height = inner.number(replace(node, outcomes=(e.Takes(symbol, symbol),)))
            total = total + height * scalars.reciprocal(scalars.absolute(matrices.determinant(inner.value(slope))))
    return single(total)


def probability(world: World, at: Evaluator, node: e.Probability) -> Array:
    if (transformed := _of_a_function(world, at, node)) is not None:
        return transformed
    outcomes = Conditions(world, at, node.outcomes)
    value = conditional(
        world, at, node, lambda x: single(outcomes.hold(at, x)), outcomes.reach, node.given, outcomes.state
    )
    return single(ZERO) if value is None or outcomes.conflict else value


def mean(world: World, at: Evaluator, node: Any, of: Callable[[Evaluator], Array], *operands: e.Expression) -> Array:
    random = world.scene.random
    if not random:
        raise UnsupportedError("nothing in it is declared random; give a mean, a variance or a distribution")
    given = getattr(node, "given", ())
    query = set[int]().union(*(world.reach(operand, at, random) for operand in operands))
    # What is conditioned on has its value in the operand too, even if it is not otherwise random.
    conditions = Conditions(world, at, given)
    held = (
        at.changing(conditions.parameters | world.arrays(conditions.state, at, world.scene.variables)) if given else at
    )
    value = conditional(world, at, node, lambda state: of(at_outcome(world, held, state)), query, given)
    if value is None:
        raise Undefined("it conditions on what cannot happen")
    return value


def _covariance(world: World, at: Evaluator, node: Any) -> Array:
    left, right = node.left, node.right
    first = mean(world, at, node, lambda inner: inner.value(left), left)
    second = first if left == right else mean(world, at, node, lambda inner: inner.value(right), right)
    return mean(world, at, node, lambda inner: inner.value(left) @ inner.value(right).T, left, right) - first @ second.T


def under_law(world: World, at: Evaluator, law: e.Law, of: Callable[[Array], Array]) -> Array:
    world.sources.budget = at.budget
    draws = Draws(world.sources)
    first, *others = (of(value) * single(chance) for value, chance in built(law, at, draws))
    return draws.averaged(Normals(draws.made).straightened(sum(others, first)))


def _has_the_support_of(density: e.Density, weight: e.Expression) -> bool:
    own = list(density.law.family.support(density.point))
    return isinstance(weight, e.Density) and own == list(weight.law.family.support(weight.point))


def _by_factors(at: Evaluator, factor: e.Expression) -> Any:
    match factor:
        case e.Multiply(left, right):
            return _by_factors(at, left) + _by_factors(at, right)
        case e.Divide(top, bottom):
            return _by_factors(at, top) - _by_factors(at, bottom)
        case e.Power(base, exponent):
            return at.number(exponent) * _by_factors(at, base)
    return scalars.log(at.number(factor))


def _logarithm(at: Evaluator, node: e.Apply) -> Array:
    """Of a named density, factor by factor: multiplied out, the powers of a variate could not be told apart."""

    density = bare(node.operand)
    if node.function == "log" and isinstance(density, e.Density) and is_random(at.value(density.point).flat):
        return single(_by_factors(at, density.body))
    return applied(at, node)


def _average(world: World, at: Evaluator, node: e.Average) -> Array:
    weight = bare(node.weight)
    # The formula of another density is wrong outside its support.
    others = [
        x
        for x in node.body.walk()
        if isinstance(x, e.Density) and x.point.symbols & set(node.bound) and not _has_the_support_of(x, weight)
    ]
    limits = [
        fact
        for x in others
        for fact in x.law.family.support(x.point)
        if isinstance(fact, e.Relation)
        and fact.operator in ("<", "<=", ">", ">=")
        and not fact.free_indices
        and fact.symbols <= at.values.keys() | set(node.bound)
    ]
    for fact in limits:
        if not matrices.vanishes(primal(_averaged(world, at, weight, e.Indicator(fact)).flat[0] - 1)):
            raise Undefined("it takes a density outside its support")
    return _averaged(world, at, weight, node.body)


def _averaged(world: World, at: Evaluator, weight: Any, body: e.Expression) -> Array:
    if isinstance(weight, e.Density):
        return under_law(world, at, weight.law, lambda value: at.changing({weight.point: value}).value(body))
    query = {slot for takes in world.listed(weight.outcomes, at) for slot in world.slots(takes.variable, at)}

    def leaf(state: State) -> Array:
        changes: dict[e.Symbol, Array] = {}
        for takes in world.listed(weight.outcomes, at):
            assign(changes, at, takes.value, [state[slot] for slot in world.slots(takes.variable, at)])
        return at.changing(changes).value(body)

    value = conditional(world, at, weight, leaf, query, weight.given)
    if value is None:
        raise Undefined("it conditions on what cannot happen")
    return value


def _accumulation(world: World, at: Evaluator, node: e.Accumulation, otherwise: Rules) -> Array:
    """A sum or an integral over the values of a variable."""
    symbol = node.variable
    named = [x for x in takes_in(node.body) if is_variable(x.value) and x.value.symbols == {symbol}]
    names = {x.variable if x.value == symbol else e.base_symbol(x.variable) for x in named}
    names = {name for name in names if name.symbols <= world.scene.variables and name.free_indices <= node.free_indices}
    if (
        not names
        and symbol in world.scene.variables
        and node.lower is None
        and node.upper is None
        and has(node.body, Chancy)
    ):
        names = {symbol}
    if not names:
        if type(node) not in otherwise:
            raise UnsupportedError(f"the numeric check cannot evaluate {node}")
        return otherwise[type(node)](at, node)
    if len(names) > 1 and isinstance(node, e.Integral):
        raise UnsupportedError(f"the numeric check cannot integrate over the values of two variables at once in {node}")
    ends = [
        (at.number(end), way)
        for end, way in ((node.lower, ">="), (node.upper, "<="))
        if end is not None and not has(end, e.Infinity)
    ]

    def term(values: Sequence[Any]) -> Array:
        inside = math.prod((scalars.indicator(values[0] - end, way) for end, way in ends), start=ONE)
        shape = at.sizes[node.rows], at.sizes[node.cols]
        array = matrices.array(values, *at.sizes.shape(symbol))
        return (
            matrices.filled(ZERO, *shape)
            if inside == 0
            else at.changing({symbol: array}).value(node.body) * single(inside)
        )

    runs = [world.slots(name, at) for name in sorted(names, key=str)]
    if not world.scene.coarse and any(world.symbol_of(slots[0]) not in world.scene.spares for slots in runs):
        return _over_a_law(world, at, node, runs, term)
    if ends and not any(isinstance(part, e.Indicator) for part in world.scene.parts):
        world.rough.add(None)  # the bounds may be meant as those of the support
    symbols = {world.symbol_of(slots[0]) for slots in runs if world.alike[world.atom_of[slots[0]]] not in world.closed}
    if any(part.targets & symbols and not isinstance(part.content[0], e.Probability) for part in world.scene.stated):
        world.rough.add(None)
    cells: list[tuple[list[Any], Any]] = []
    for slots in runs:
        for values, width in world.choices(slots):
            if not any(same(other, [values[slot] for slot in slots]) for other, _ in cells):
                cells.append(([values[slot] for slot in slots], width))
    first, *others = (term(values) * single(width) for values, width in cells)
    return sum(others, first)


def _over_a_law(world: World, at: Evaluator, node: e.Accumulation, runs: list, term: Callable[..., Array]) -> Array:
    """∫ f as the mean of f/p, under the law p that the variable has at the present values of its parents."""
    factors = [x for network in world.networks.values() for x in network if x.targets == runs[0] and x.cases]
    stated = factors[0].cases[0].stated if factors else None
    if len(runs) > 1 or not stated or stated.kind is not Kind.LAW or node.variable in stated.uses:
        raise UnsupportedError(f"the numeric check has no exact value for {node}")
    law = stated.content[0]
    if law.family.discrete != isinstance(node, e.Series):
        raise UnsupportedError(f"{node} does not suit a variable whose law is {law}")
    density, places = density_of(law), dict(at.places)

    def ratio(value: Array) -> Array:
        height = at.changing({density.point: value}).number(density.body)
        with placed(at, places):
            return term(list(value.flat)) * single(scalars.reciprocal(height))

    with placed(at, factors[0].cases[0].places):
        return under_law(world, at, law, ratio)


def _distributed(world: World, at: Evaluator, claim: e.Gaussian | e.Distributed) -> Comparison:
    """Two laws that differ in a moment differ. Those that agree in the first few pass."""
    law = claim.law if isinstance(claim, e.Distributed) else e.Law("normal", (claim.mean, claim.covariance))
    variable = claim.variable

    def both(of: Callable[[Array], Array]) -> tuple[Array, Array]:
        return mean(world, at, claim, lambda inner: of(inner.value(variable)), variable), under_law(world, at, law, of)

    means = both(lambda value: value)
    if not (found := entrywise(means[0], "=", means[1], "mean")).holds:
        return found
    centred = lambda value: (value - means[1]).reshape(-1, 1)  # noqa: E731
    spreads = both(lambda value: centred(value) @ centred(value).T)
    found = entrywise(spreads[0], "=", spreads[1], "variance" if variable.is_scalar else "covariance")
    for order in range(3, (_HIGHEST_MOMENT if len(world.entries) < 3 else 4) + 1):
        if not found.holds:
            break

        def power(value: Array, order: int = order) -> Array:
            mixed = sum(entry * (weight + 1) for weight, entry in enumerate(centred(value).flat))
            return single(scalars.integer_power(mixed, order))

        try:
            mine, theirs = both(power)
        except Undefined:
            if order <= 4:
                raise
            break
        found = entrywise(mine, "=", theirs, f"central moment of order {order}")
    return found


def rules_in(world: World, otherwise: Rules) -> Rules:
    def bound(rule: Callable[..., Any], *more: Any) -> Callable[[Evaluator, Any], Any]:
        return lambda at, node: rule(world, at, node, *more)

    def first_moment(at: Evaluator, node: Any) -> Array:
        return mean(world, at, node, lambda inner: inner.value(node.operand), node.operand)

    return {
        **otherwise,
        e.Probability: bound(probability),
        e.Apply: _logarithm,
        e.Average: bound(_average),
        **dict.fromkeys((e.Expectation, e.ConditionalMean), first_moment),
        **dict.fromkeys((e.Covariance, e.ConditionalCovariance), bound(_covariance)),
        **dict.fromkeys((e.Integral, e.Series), bound(_accumulation, otherwise)),
        **dict.fromkeys((e.Gaussian, e.Distributed), bound(_distributed)),
        **dict.fromkeys((e.Independent, e.IndependentGiven), bound(compare_independent)),
    }

"""What the notation of probability leaves to the whole formula: which letters name one variable or one law."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from derive import expressions as e
from derive.binding import customs
from derive.elaboration.choices import Others
from derive.elaboration.context import Elaborator
from derive.elaboration.probability.moments import averaged, covariance_from
from derive.elaboration.probability.randomness import random_hypotheses
from derive.errors import UnsupportedError
from derive.expressions.randomness import MEANS, conditions_of, outside_means, variables_in, without_conditions
from derive.tex.source import Span


@dataclass
class Formula:
    at: Elaborator
    span: Span
    claimed: list[Any]
    hypotheses: list[e.Statement]

    def parts(self, kind: Any, claimed_only: bool = False) -> list[Any]:
        nodes = self.claimed if claimed_only else [*self.claimed, *self.hypotheses]
        return list(dict.fromkeys(part for node in nodes for part in node.walk() if isinstance(part, kind)))

    def rewrite(self, change: Callable[[Any], Any]) -> None:
        """From the leaves up."""
        done: dict[int, Any] = {}

        def visit(part: Any) -> Any:
            if id(part) not in done:
                done[id(part)] = change(part.map_children(visit))
            return done[id(part)]

        hypotheses = list(map(visit, self.hypotheses))
        sources = self.at.sources
        sources.update(
            {new: sources[old] for old, new in zip(self.hypotheses, hypotheses, strict=True) if old in sources}
        )
        self.claimed, self.hypotheses = list(map(visit, self.claimed)), hypotheses

    @property
    def with_laws(self) -> frozenset[e.Symbol]:
        return e.random_symbols([x for x in self.hypotheses if isinstance(x, e.Gaussian | e.Distributed)])

    @property
    def continuous(self) -> frozenset[e.Symbol]:
        laws = [
            x
            for x in self.hypotheses
            if isinstance(x, e.Gaussian) or (isinstance(x, e.Distributed) and not x.law.family.discrete)
        ]
        stated = [x.variable for x in self.hypotheses if isinstance(x, e.Valued) and not x.discrete]
        integrated = {part.variable for part in self.parts(e.Integral)}
        stated += [part.variable for part in self.parts(e.Takes) if part.value.symbols & integrated]
        return e.random_symbols(laws).union(*(variable.symbols for variable in stated))


def settled(
    at: Elaborator, span: Span, claimed: Sequence[e.Node], hypotheses: Sequence[e.Statement]
) -> tuple[list[Any], list[e.Statement]]:
    formula = Formula(at, span, list(claimed), list(hypotheses))
    _link_definitions(formula)
    for step in (
        _join_capitals,
        _share_parameters,
        _find_what_is_random,
        _choose_weights,
        _hold_conditions,
        _tell_kinds_of_values,
        _allow_for_independence,
        _doubt_laws_that_are_not_drawn,
    ):
        step(formula)
    return formula.claimed, formula.hypotheses


def _link_definitions(formula: Formula) -> None:
    """The formula of a density says something of the probabilities and means of its variables."""
    parts = formula.parts((e.Probability, e.Distributed, e.Gaussian, *MEANS))
    names = {x.name.lower() for part in parts for x in part.symbols | variables_in(part)}
    pending = list(formula.at.chance.formulas)
    while found := [
        fact for fact in pending if names & {x.name.lower() for x in variables_in(fact) or fact.args[0].symbols}
    ]:
        formula.hypotheses += found
        names |= {x.name.lower() for x in variables_in(*found)}
        pending = [fact for fact in pending if fact not in found]


def _doubt_laws_that_are_not_drawn(formula: Formula) -> None:
    """P(X ≤ x) = F(x) is met at one x only, and an f(x) beside 𝔼[X] may be its density."""
    at, random = formula.at, e.random_symbols(formula.hypotheses)
    for fact in (fact for fact in formula.hypotheses if isinstance(fact, e.Relation)):
        events = [
            x
            for side in fact.args
            if isinstance(side, e.Probability)
            for x in side.walk()
            if isinstance(x, e.Indicator)
        ]
        others = frozenset[e.Symbol]().union(
            *(side.symbols for side in fact.args if not isinstance(side, e.Probability))
        )
        if any((event.symbols - random) & others for event in events):
            at.doubt(at.sources.get(fact, formula.span), f"no law was drawn that meets {fact} at all values")
    lawless = {x.name.lower() for x in random - formula.with_laws - variables_in(*formula.hypotheses)}
    averaged = {part.name for mean in formula.parts(MEANS) for part in mean.walk() if isinstance(part, e.Named)}
    for name in {customs.OTHER_DENSITIES[0], customs.DISTRIBUTION} - averaged:
        for function in at.scope.functions.get((name, ""), ()):
            if function.parameters and function.parameters[0].name in lawless:
                at.doubt(function.span, f"it is not known whether {name} gives the law of a random variable")


def _join_capitals(formula: Formula) -> None:
    """Beside a variable X, p(x) is its density at x."""
    means = [x for part in formula.parts(MEANS) for x in part.symbols] + [
        x for relation, _ in formula.at.chance.comparisons for x in relation.symbols
    ]
    known = {*variables_in(*formula.claimed, *formula.hypotheses), *e.random_symbols(formula.hypotheses), *means}
    capitals = {x.name: x for x in known if x.name[0].isupper()}
    together = [variables_in(part) for part in formula.parts(e.Probability)]
    pairs = {
        small: large
        for small in known
        if small.name[0].islower()
        and (large := capitals.get(small.name[0].upper() + small.name[1:])) is not None
        and (large.axes, large.family) == (small.axes, small.family)
        and not any({small, large} <= group for group in together)
        and small not in e.random_symbols(formula.hypotheses)
    }
    if pairs:

        def change(part: Any) -> Any:
            return replace(part, variable=e.substitute(part.variable, pairs)) if isinstance(part, e.Takes) else part

        formula.rewrite(change)
        drawn = Formula(formula.at, formula.span, list(formula.at.chance.drawn.values()), [])
        drawn.rewrite(change)
        formula.at.chance.drawn = dict(zip(formula.at.chance.drawn, drawn.claimed, strict=True))


def _share_parameters(formula: Formula) -> None:
    """p(z) beside p_θ(x | z) is of the same model, and so is x ∼ Poisson(θ) beside p(x; θ)."""
    at, chances = formula.at, formula.parts(e.Probability)
    laws = [x for x in formula.hypotheses if isinstance(x, e.Gaussian | e.Distributed)]
    for name in sorted({part.measure for part in chances if part.parameters}):
        own = [part for part in chances if part.measure == name]
        settings = list(dict.fromkeys(part.parameters for part in own if part.parameters))
        symbols = frozenset[e.Symbol]().union(*(x.symbols for setting in settings for x in setting))
        if name == e.MODEL and formula.with_laws & variables_in(*own):
            if (
                len(settings) == 1
                and all(isinstance(x, e.Symbol) for x in settings[0])
                and symbols <= frozenset().union(*(law.symbols for law in laws))
            ):
                formula.rewrite(
                    lambda x: (
                        replace(x, parameters=(), label="")
                        if isinstance(x, e.Probability) and x.measure == e.MODEL
                        else x
                    )
                )
            else:
                at.doubt(formula.span, "it is not known how the stated laws depend on the parameters of p")
            continue
        longest = max(settings, key=len)
        if all(len(part.parameters) == len(longest) for part in own):
            continue
        varied = {x for part in formula.parts(e.Derivative, True) for x in part.variable.symbols}
        varied |= {x for part in formula.parts(e.Optimum | e.UpTo, True) for x in part.variables}
        fixed = (
            [part for part in own if not part.parameters and _is_fixed_factor(part, own)]
            if varied & symbols or settings[1:]
            else []
        )
        formula.hypotheses += [e.Relation(replace(part, parameters=longest), "=", part) for part in fixed]
        if rest := {part for part in own if len(part.parameters) < len(longest) and part not in fixed}:
            if varied & symbols or settings[1:]:
                at.doubt(formula.span, f"it is not known whether {min(map(str, rest))} depends on the parameters")
            if not settings[1:]:
                at.note(f"{min(map(str, rest))} is of the same model, with {', '.join(map(str, longest))} left out")
                completed = {x: replace(x, parameters=longest, label=f"{x.label or x.measure}#0") for x in rest}
                formula.rewrite(lambda x: completed.get(x, x))  # noqa: B023


def _is_fixed_factor(part: e.Probability, others: list[e.Probability]) -> bool:
    """A prior or a transition without the parameters, whose outcomes have no law with them."""
    mine = variables_in(*part.outcomes)
    return (
        bool(mine)
        and not any(x.parameters and variables_in(*x.outcomes) == mine for x in others)
        and any(mine <= variables_in(x) for x in others if x.parameters)
    )


def _find_what_is_random(formula: Formula) -> None:
    formula.hypotheses += random_hypotheses(formula.at, formula.hypotheses, formula.claimed)


def _choose_weights(formula: Formula) -> None:
    """𝔼ₓ over all that is random is plain 𝔼, and a plain 𝔼[log p(x | θ)] is under p(x | θ)."""
    at, random = formula.at, e.random_symbols(formula.hypotheses)
    model = [part for part in formula.parts(e.Probability) if part.measure == e.MODEL]

    def is_plain(weight: e.Expression) -> bool:
        return isinstance(weight, e.Probability) and (weight.measure, weight.parameters, weight.given) == (
            e.MODEL,
            (),
            (),
        )

    def weight_for(operand: e.Expression) -> e.Expression | None:
        varying = operand.symbols & random
        drawn = [at.chance.drawn[x] for x in varying if x in at.chance.drawn]
        if drawn:
            return drawn[0] if len(set(drawn)) == 1 and len(varying) == len(drawn) and not is_plain(drawn[0]) else None
        inner = [x for x in operand.walk() if x in model] or [x for x in model if x.parameters]
        inner = [
            x
            for x in inner
            if all(isinstance(t, e.Takes) for t in x.outcomes)
            and variables_in(*x.outcomes) == varying
            and not any(t.symbols & random for t in x.given)
        ]
        if not inner or is_plain(inner[0]) or varying & formula.with_laws:
            return None
        return replace(inner[0], outcomes=tuple(e.Takes(t.variable, t.variable) for t in inner[0].outcomes))

    def mean(operand: e.Expression, weight: e.Expression) -> e.Expression:
        if isinstance(weight, e.Probability):
            weight = replace(
                weight,
                outcomes=tuple(
                    replace(x, value=x.variable) if isinstance(x, e.Takes) and isinstance(x.variable, e.Symbol) else x
                    for x in weight.outcomes
                ),
            )
        return averaged(operand, weight)

    def change(part: Any) -> Any:
        match part:
            case e.Average(body, e.Probability(label="") as weight) if is_plain(weight):
                inside = outside_means(body) | {
                    x for inner in body.walk() if isinstance(inner, MEANS) for x in conditions_of(inner)
                }
                if (
                    set(part.bound) <= random
                    and inside & random <= set(part.bound)
                    and not any(x in model for x in body.walk())
                ):
                    return change(e.Expectation(body))
            case e.Expectation(operand) if law := weight_for(operand):
                return mean(operand, law)
            case e.Covariance(left, right) if law := weight_for(e.Block(((left,), (right,)))):
                return covariance_from(lambda operand: mean(operand, law), left, right)
        return part

    if model or at.chance.drawn:
        formula.rewrite(change)
    plain = {x for part in formula.parts(MEANS) for x in part.symbols}
    if any(x in plain and not is_plain(weight) for x, weight in at.chance.drawn.items()):
        raise formula.span.error(
            "it is not clear under which law a mean is taken", "Name it in a subscript.", UnsupportedError
        )


def _hold_conditions(formula: Formula) -> None:
    """Where every mean in the claim is under the same conditions, and those are not random, they are constants."""
    kinds = (*MEANS, e.Distributed, e.Gaussian)
    conditions = [part.given for part in formula.parts(kinds) if getattr(part, "given", ())]
    held = variables_in(*(part for given in conditions for part in given))
    is_plain = all(isinstance(part, e.Takes) and part.variable == part.value for given in conditions for part in given)
    is_alike = len({conditions_of(part) for part in formula.parts(kinds, claimed_only=True)}) <= 1
    is_constant = not held & e.random_symbols(formula.hypotheses) and not formula.parts(e.Probability)
    if held and is_plain and is_alike and is_constant:
        formula.at.note(f"{', '.join(sorted(map(str, held)))} is held fixed")
        formula.rewrite(without_conditions)


def _tell_kinds_of_values(formula: Formula) -> None:
    at, continuous = formula.at, formula.continuous

    # P(X = x) is 0 for a continuous X, unlike its density.
    def change(part: Any) -> Any:
        if isinstance(part, e.Probability) and part.label[:1] in ("P", "\\") and "pi" not in part.label:
            points = {
                x: e.Indicator(e.Relation(x.variable, "=", x.value))
                for x in part.outcomes
                if isinstance(x, e.Takes)
                and x.label == "#1 = #2"
                and x.variable.is_scalar
                and x.variable.symbols & continuous & formula.with_laws
            }
            return replace(part, outcomes=tuple(points.get(x, x) for x in part.outcomes))
        return part

    if continuous & formula.with_laws:
        formula.rewrite(change)
    lawful = formula.with_laws | continuous
    formula.hypotheses = [
        x for x in formula.hypotheses if not (isinstance(x, e.Valued) and x.discrete and x.symbols & lawful)
    ]
    entropies = [x for part in formula.parts(e.Entropy) for x in part.law.outcomes if isinstance(x, e.Takes)]
    formula.hypotheses += [e.Valued(x.variable, True) for x in entropies if not x.variable.symbols & lawful]
    listed = lawful.union(
        *(
            x.symbols
            for x in formula.hypotheses
            if isinstance(x, e.InSet | e.HasProperty)
            or (getattr(x, "index", None) is not None and isinstance(x, e.Valued))
        )
    )
    values: dict[e.Expression, list[e.Expression]] = {}
    for part in formula.parts(e.Takes):
        if not part.variable.symbols & listed and part.variable.is_scalar:
            values.setdefault(part.variable, []).append(part.value)
    summed = {part.index for part in formula.parts(e.Sum) if not part.conditions}
    has_events = {x for relation, _ in at.chance.comparisons for x in relation.symbols}
    for variable, found in values.items():
        indices = {x for x in found if x in summed}
        numbers = [x for x in found if not x.symbols and not x.free_indices]
        if len({(x.size, x.start) for x in indices}) == 1 and not variable.symbols & has_events:
            formula.hypotheses.append(e.Valued(variable, True, min(indices, key=str)))
            at.note(f"{variable} has no other values than those of {min(indices, key=str)}")
        elif len(numbers) > 1:
            is_class = str(getattr(variable, "name", "")).endswith("_class")
            is_stated = is_class and at.scope.has("covering", variable.name.removesuffix("_class"))
            if is_stated or at.choose(
                ("all values", str(variable)), False, True, others=Others.USUAL if is_class else Others.UNUSUAL
            ):
                formula.hypotheses.append(e.InSet(variable, tuple(numbers)))
                at.note(f"{variable} has no other values than {', '.join(map(str, numbers))}")
    for total in formula.parts(e.Sum):
        for part in _linear_in(total.body):
            if any(
                total.index in x.variable.free_indices and x.variable == x.value
                for x in part.outcomes
                if isinstance(x, e.Takes)
            ) or any(
                isinstance(x, e.Takes)
                and isinstance(x.value, e.Entry)
                and total.index in x.value.free_indices - x.variable.free_indices
                for x in part.outcomes
            ):
                at.doubt(
                    formula.span, f"it is not known whether the sum of {part} runs over all values of one variable"
                )


def _linear_in(item: e.Node) -> Iterator[e.Probability]:
    if isinstance(item, e.Probability):
        yield item
    elif isinstance(item, e.Multiply | e.Negate | e.Bracket | e.Sum | e.Add):
        yield from (part for child in item.args for part in _linear_in(child))


def _allow_for_independence(formula: Formula) -> None:
    """Samples are i.i.d. given the parameters. Running text leaves much other independence unsaid."""
    at, chances = formula.at, formula.parts(e.Probability)
    for place, fact in enumerate(formula.hypotheses):
        if isinstance(fact, e.Independent) and len(fact.variables) == 1 and fact.free_indices:
            laws = [x for x in formula.hypotheses if isinstance(x, e.Distributed) and x.variable == fact.variables[0]]
            given = [
                t.variable
                for x in (*laws, *(x for x in chances if variables_in(*x.outcomes) == fact.symbols))
                for t in x.given
                if isinstance(t, e.Takes) and not t.variable.symbols & fact.symbols
            ]
            parameters = [
                x
                for law in formula.hypotheses
                if isinstance(law, e.Gaussian | e.Distributed) and law.variable == fact.variables[0]
                for x in (law.symbols - fact.symbols) & e.random_symbols(formula.hypotheses)
            ]
            if given := [*given, *sorted(parameters, key=str)]:
                formula.hypotheses[place] = new = e.IndependentGiven(
                    (fact.variables,), tuple(dict.fromkeys(given)), fact.identical
                )
                at.sources[new] = at.sources.get(fact, formula.span)
    names = list(
        dict.fromkeys(
            t.variable for x in formula.parts(e.Probability, True) for t in x.walk() if isinstance(t, e.Takes)
        )
    )
    names += [
        x
        for part in formula.parts(e.Probability, True)
        for x in part.symbols & e.random_symbols(formula.hypotheses)
        if not any(x in name.symbols for name in names)
    ]
    inputs = variables_in(*chances) - variables_in(*(x for part in chances for x in part.outcomes))
    stated = [
        x
        for fact in formula.hypotheses
        if isinstance(fact, e.Relation)
        and isinstance(x := fact.left, e.Probability)
        and not isinstance(fact.right, e.Probability)
    ]
    # A model states p(y | X, w) and p(w): its inputs X are fixed throughout.
    is_model = any(inputs & variables_in(x) for x in stated) and any(not inputs & variables_in(x) for x in stated)
    is_several = len(names) > 1 or any(name.free_indices for name in names)
    ways = ["", *["inputs"] * bool(inputs), *["all"] * (is_several and not stated and not formula.with_laws)]
    way = (
        "inputs"
        if is_model
        else ""
        if not ways[1:]
        else at.choose(("independence",), *ways, others=Others.UNUSUAL | Others.SLOPPY)
    )
    if way == "inputs":
        at.note(f"{', '.join(sorted(map(str, inputs)))} is held fixed")
        formula.rewrite(
            lambda x: (
                replace(
                    x,
                    given=tuple(
                        t
                        for t in x.given
                        if not (
                            variables_in(t) & inputs
                            and all(u.variable == u.value for u in t.walk() if isinstance(u, e.Takes))
                        )
                    ),
                )
                if isinstance(x, e.Probability | e.Distributed)
                else x
            )
        )
    elif way:
        at.note(f"{', '.join(map(str, names))} are independent")
        whole = [
            name
            for name in names
            if not any(
                other != name
                and other.symbols == name.symbols
                and other.free_indices
                and (not name.free_indices or str(other) < str(name))
                for other in names
            )
        ]
        formula.hypotheses.append(e.Independent(tuple(whole)))

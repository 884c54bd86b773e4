"""Which letters name one variable, and which probabilities are of one law."""

from dataclasses import replace
from typing import Any

from derive import expressions as e
from derive.elaboration.choices import Others
from derive.elaboration.probability.formula import Formula, listed, symbols_of, within
from derive.elaboration.probability.probabilities import ANY_VALUE
from derive.expressions.randomness import MEANS, variables_in


def link_definitions(formula: Formula) -> None:
    """The formula of a density says something of the other probabilities and the means of its variables."""

    def names(symbols: frozenset[e.Symbol]) -> set[str]:
        return {symbol.name.lower() for symbol in symbols}

    parts = formula.parts((e.Probability, e.Distributed, e.Gaussian, *MEANS))
    known, pending = names(symbols_of(*parts) | variables_in(*parts)), list(formula.at.chance.formulas)
    while found := [fact for fact in pending if known & names(variables_in(fact) or fact.args[0].symbols)]:
        formula.hypotheses += found
        known |= names(variables_in(*found))
        pending = [fact for fact in pending if fact not in found]


def unlink_idle_definitions(formula: Formula) -> None:
    """Once each mean has become an integral of the density, no law is left for its formula to describe."""
    others = [fact for fact in formula.hypotheses if fact not in formula.at.chance.formulas]
    is_idle = not within((e.Probability, e.Distributed, e.Gaussian, *MEANS), *formula.claimed, *others)
    formula.hypotheses = others if is_idle else formula.hypotheses


def name_titled_laws(formula: Formula) -> None:
    """After `Q: X ∼ law`, Q and q(x) are that law."""

    def change(part: Any) -> Any:
        match part:
            case e.Probability((e.Takes(name, value),), (), measure, ()) if measure in formula.at.chance.titled:
                variable, law = formula.at.chance.titled[measure]
                if name == ANY_VALUE:
                    return e.Density(law, e.Symbol(ANY_VALUE.name, *variable.axes), False)
                if str(name).lower() == str(variable).lower():
                    return e.Density(law, value)
        return part

    if formula.at.chance.titled:
        formula.rewrite(change)
        for part in formula.parts(e.Probability):
            if part.measure in formula.at.chance.titled.keys() - {e.MODEL}:
                formula.at.doubt(formula.span, f"it is not known what the stated law says of {part}")


def join_capitals(formula: Formula) -> None:
    """Beside a variable X, p(x) is its density at x."""
    named = variables_in(*formula.claimed, *formula.hypotheses)
    capitals = {x.name: x for x in named | formula.random | formula.compared | symbols_of(*formula.parts(MEANS))}
    together = [variables_in(part) for part in formula.parts(e.Probability)]
    pairs = {}
    for small in (x for x in named if x.name[0].islower()):
        large = capitals.get(small.name[0].upper() + small.name[1:])
        is_alike = large is not None and (large.axes, large.family) == (small.axes, small.family)
        if large is not None and is_alike and not any({small, large} <= group for group in together):
            if small not in formula.random:
                pairs[small] = large
            elif large not in formula.random | formula.compared | symbols_of(*formula.parts(MEANS)):
                pairs[large] = small
    if pairs:
        formula.rewrite(lambda x: replace(x, variable=e.substitute(x.variable, pairs)) if isinstance(x, e.Takes) else x)


def take_mu_for_the_mean(formula: Formula) -> None:
    """Running text often leaves unsaid that μ is the mean of its one random variable."""
    means = within(MEANS, *formula.claimed)
    unstated = symbols_of(*means) - symbols_of(*formula.hypotheses)
    variables = symbols_of(*means) & formula.random
    for centre in (x for x in unstated if x.name == "mu" and len(variables) == 1):
        (variable,) = variables
        fits = centre.axes == variable.axes and not variable.family and variable not in formula.with_laws
        if fits and formula.at.choose(("mean", "mu"), False, True, others=Others.USUAL | Others.SLOPPY):
            formula.at.note(f"{centre} is the mean of {variable}")
            formula.hypotheses.append(e.Relation(e.Expectation(variable), "=", centre))


def share_parameters(formula: Formula) -> None:
    chances = formula.parts(e.Probability)
    for name in sorted({part.measure for part in chances if part.parameters}):
        own = [part for part in chances if part.measure == name]
        if name == e.MODEL and formula.with_laws & variables_in(*own):
            _as_the_stated_laws(formula, own)
        elif len({len(part.parameters) for part in own}) > 1:
            _with_all_parameters(formula, own)


def _as_the_stated_laws(formula: Formula, own: list[e.Probability]) -> None:
    """p(x; θ) beside x ∼ Poisson(θ) is that law."""
    first, *others = {part.parameters for part in own if part.parameters}
    if others or not set(first) <= symbols_of(*formula.laws):
        formula.at.doubt(formula.span, "it is not known how the stated laws depend on the parameters of p")
    else:
        plain = {part: replace(part, parameters=(), label="") for part in own}
        formula.rewrite(lambda part: plain.get(part, part))


def _with_all_parameters(formula: Formula, own: list[e.Probability]) -> None:
    """p(z) beside p_θ(x | z) is of the same model. Where θ varies, it matters whether p(z) depends on it."""
    at, settings = formula.at, list(dict.fromkeys(part.parameters for part in own if part.parameters))
    longest = max(settings, key=len)
    varied = symbols_of(*(part.variable for part in within(e.Derivative, *formula.claimed)))
    varied |= {x for part in within(e.Optimum | e.UpTo, *formula.claimed) for x in part.variables}
    it_matters = len(settings) > 1 or bool(varied & symbols_of(*longest))
    fixed = [part for part in own if it_matters and not part.parameters and _is_fixed_factor(part, own)]
    formula.hypotheses += [e.Relation(replace(part, parameters=longest), "=", part) for part in fixed]
    rest = [part for part in own if len(part.parameters) < len(longest) and part not in fixed]
    if rest and it_matters:
        at.doubt(formula.span, f"it is not known whether {rest[0]} depends on {listed(longest)}")
    if rest and len(settings) == 1:
        at.note(f"{rest[0]} is of the same model, with {listed(longest)} left out")
        completed = {part: replace(part, parameters=longest, label=f"{part.label or part.measure}#0") for part in rest}
        formula.rewrite(lambda part: completed.get(part, part))


def _is_fixed_factor(part: e.Probability, others: list[e.Probability]) -> bool:
    """A prior or a transition without the parameters, whose outcomes have no law of their own with them."""
    mine, shaped = variables_in(*part.outcomes), [other for other in others if other.parameters]
    is_within = any(mine and mine <= variables_in(other) for other in shaped)
    return is_within and all(variables_in(*other.outcomes) != mine for other in shaped)

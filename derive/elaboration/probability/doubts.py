"""Where a counterexample would only show that the author means a law which the formula does not give."""

from collections.abc import Iterator

from derive import expressions as e
from derive.binding import customs
from derive.elaboration.probability.formula import Formula, symbols_of, within
from derive.expressions.randomness import MEANS, variables_in


def doubt_what_is_not_given(formula: Formula) -> None:
    for causes in (_formulas_without_a_law, _laws_met_at_one_point, _sums_over_listed_values):
        for cause in causes(formula):
            formula.at.doubt(formula.span, cause)


def _formulas_without_a_law(formula: Formula) -> Iterator[str]:
    """p(x) = λe^(−λx) states a model, or follows from one that was not read."""
    stated = [fact for fact in formula.facts(e.Relation | e.UpTo) if within((e.Probability, *MEANS), fact)]
    known = formula.with_laws | variables_in(*stated) | symbols_of(*stated) & formula.random
    known |= symbols_of(
        *(fact for fact in formula.facts(e.Relation) if fact.operator == "=" and fact.symbols & formula.random)
    )
    for link in formula.claimed:
        is_equation = isinstance(link, e.UpTo) or (isinstance(link, e.Relation) and link.operator == "=")
        for one, other in (link.args[:2], link.args[1::-1]) if is_equation else ():
            is_formula = not within((e.Probability, e.Information, e.Average, *MEANS), other)
            is_trivial = isinstance(other, e.Zeros) or (isinstance(other, e.Number) and other.value in (0, 1))
            is_rule = is_trivial and not isinstance(one, e.Probability)  # as that some probabilities sum to 1
            for part in within(e.Probability, one) if is_formula and not is_rule else ():
                if (variables_in(*part.outcomes) | symbols_of(*part.outcomes) & formula.random) - known:
                    yield f"nothing that is given says what {part} is"


def _laws_met_at_one_point(formula: Formula) -> Iterator[str]:
    """P(X ≤ x) = F(x) is met at one x only, and an f(x) beside 𝔼[X] may be its density."""
    for fact in formula.facts(e.Relation):
        for chance, value in (fact.args, fact.args[::-1]):
            events = within(e.Indicator, chance) if isinstance(chance, e.Probability) else ()
            if (symbols_of(*events) - formula.random) & value.symbols:
                yield f"no law was drawn that meets {fact} at all values"
    lawless = {x.name.lower() for x in formula.random - formula.with_laws - variables_in(*formula.hypotheses)}
    averaged = {part.name for part in within(e.Named, *formula.parts(MEANS))}
    for name in sorted({customs.OTHER_DENSITIES[0], customs.DISTRIBUTION} - averaged):
        for function in formula.at.scope.functions.get((name, ""), ()):
            if function.parameters and function.parameters[0].name in lawless:
                yield f"it is not known whether {name} gives the law of a random variable"


def _sums_over_listed_values(formula: Formula) -> Iterator[str]:
    """The xᵢ of ∑ xᵢ p(xᵢ) are the values of one variable, which need not be apart as they are drawn here."""
    for total in formula.parts(e.Sum):
        for part in _linear_in(total.body):
            listed = [x for x in part.outcomes if isinstance(x, e.Takes) and isinstance(x.value, e.Entry | e.Member)]
            if any(total.index in takes.value.free_indices for takes in listed):
                yield f"it is not known whether the sum of {part} runs over all values of one variable"


def _linear_in(item: e.Node) -> Iterator[e.Probability]:
    if isinstance(item, e.Probability):
        yield item
    elif isinstance(item, e.Multiply | e.Negate | e.Bracket | e.Sum | e.Add):
        yield from (part for child in item.args for part in _linear_in(child))

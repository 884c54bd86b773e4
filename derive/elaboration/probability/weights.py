"""Under which law a mean is taken, where its subscript does not say so in full."""

from dataclasses import replace
from typing import Any

from derive import expressions as e
from derive.elaboration.probability.formula import Formula, symbols_of, within
from derive.elaboration.probability.moments import averaged, covariance_from
from derive.errors import UnsupportedError
from derive.expressions.randomness import MEANS, conditions_of, outside_means, variables_in


def _is_plain(weight: e.Expression) -> bool:
    return isinstance(weight, e.Probability) and weight == e.Probability(weight.outcomes)


def _weight_for(formula: Formula, *operands: e.Expression) -> e.Expression | None:
    """After x ∼ q, a plain 𝔼 is under q. That of log p(x | θ) is under p(x | θ). None if it is just plain."""
    varying, drawn = symbols_of(*operands) & formula.random, formula.at.chance.drawn
    if varying & drawn.keys():
        first, *others = {drawn.get(symbol) for symbol in varying}
        return None if others or first is None or _is_plain(first) else first
    inside = [part for part in within(e.Probability, *operands) if part.measure == e.MODEL]
    for law in inside or [part for part in formula.parts(e.Probability) if part.measure == e.MODEL and part.parameters]:
        outcomes = tuple(e.Takes(part.variable, part.variable) for part in law.outcomes if isinstance(part, e.Takes))
        fits = len(outcomes) == len(law.outcomes) and variables_in(*outcomes) == varying
        if fits and not symbols_of(*law.given) & formula.random and not varying & formula.with_laws:
            return None if _is_plain(law) else replace(law, outcomes=outcomes)
    return None


def _is_over_everything(formula: Formula, mean: e.Average) -> bool:
    """Whether 𝔼ₓ leaves nothing random."""
    inside = outside_means(mean.body).union(*map(conditions_of, within(MEANS, mean.body)))
    return inside & formula.random <= set(mean.bound) <= formula.random and not within(e.Probability, mean.body)


def choose_weights(formula: Formula) -> None:
    def change(part: Any) -> Any:
        match part:
            case e.Average(body, e.Probability(label="") as weight) if _is_plain(weight):
                return change(e.Expectation(body)) if _is_over_everything(formula, part) else part
            case e.Expectation(operand) if law := _weight_for(formula, operand):
                return averaged(operand, law)
            case e.Covariance(left, right) if law := _weight_for(formula, left, right):
                return covariance_from(lambda operand: averaged(operand, law), left, right)
        return part

    if formula.parts(e.Probability) or formula.at.chance.drawn:
        formula.rewrite(change)
    unweighted = symbols_of(*formula.parts(MEANS))
    if any(symbol in unweighted and not _is_plain(weight) for symbol, weight in formula.at.chance.drawn.items()):
        hint = "Name it in a subscript."
        raise formula.span.error("it is not clear under which law a mean is taken", hint, UnsupportedError)

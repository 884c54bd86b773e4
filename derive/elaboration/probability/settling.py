"""Settle what the notation of probability leaves to the whole formula. Each step changes it, or adds hypotheses."""

from collections.abc import Sequence
from typing import Any

from derive import expressions as e
from derive.elaboration.context import Elaborator
from derive.elaboration.probability import conditions, doubts, identities, randomness, values, weights
from derive.elaboration.probability.formula import Formula
from derive.tex.source import Span

_STEPS = (
    identities.name_titled_laws,
    identities.link_definitions,
    identities.join_capitals,
    identities.share_parameters,
    randomness.find_what_is_random,
    identities.take_mu_for_the_mean,
    conditions.average_over_conditions,
    weights.choose_weights,
    identities.unlink_idle_definitions,
    conditions.hold_conditions,
    values.tell_masses_from_densities,
    values.close_ranges,
    conditions.drop_axioms,
    conditions.tell_samples_apart,
    conditions.condition_samples,
    conditions.allow_for_independence,
    doubts.doubt_what_is_not_given,
)


def settled(
    at: Elaborator, span: Span, claimed: Sequence[e.Node], hypotheses: Sequence[e.Statement]
) -> tuple[list[Any], list[e.Statement]]:
    formula = Formula(at, span, list(claimed), list(hypotheses))
    for step in _STEPS:
        step(formula)
    return formula.claimed, formula.hypotheses

"""Lower the nodes whose index form depends on what is known of signs and definiteness."""

import contextlib
from collections.abc import Sequence

from derive import expressions as e
from derive.errors import UnsupportedError
from derive.expressions.randomness import has_means
from derive.expressions.ranges import with_range
from derive.proof.analysis.antiderivatives import as_atoms
from derive.proof.analysis.calls import lower_call
from derive.proof.analysis.classes import classes_in
from derive.proof.analysis.integrals import Integrator
from derive.proof.analysis.limits import lower_limit
from derive.proof.analysis.optima import lower_optimum
from derive.proof.analysis.series import closed_series
from derive.proof.indexform.arrays import Array
from derive.proof.indexform.atoms import NoProofError
from derive.proof.partitions import Parting
from derive.proof.properties import Properties


def lower_analysis(
    properties: Properties, facts: Sequence[e.Statement], item: e.Expression, parting: Parting
) -> Array | None:
    lower = properties.lower
    match item:
        case e.Call():
            classes = {name for function, name in classes_in(facts) if function == item.function}
            return lower_call(lower, item, parting, classes)
        case e.Binder() if has_means(item):
            raise NoProofError  # a moment does not show on what its law depends
        case e.Limit():
            return lower_limit(lower, item, parting)
        case e.Optimum():
            return lower_optimum(properties, facts, item, parting)
        case e.Integral() | e.Series():
            return _accumulated(properties, facts, item, parting)
    return None


def _accumulated(
    properties: Properties, facts: Sequence[e.Statement], written: e.Integral | e.Series, parting: Parting
) -> Array:
    lower = properties.lower
    try:
        item = with_range(written)
    except UnsupportedError:
        raise NoProofError from None
    with contextlib.suppress(NoProofError):
        if isinstance(item, e.Series):
            return closed_series(lower, item, parting)
        return Integrator(properties, facts, item, parting).value()
    lower.ring.spend(0)
    return as_atoms(lower, item, parting, {f for f, name in classes_in(facts) if name == "density"})

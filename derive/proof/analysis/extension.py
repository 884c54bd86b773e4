"""Lower the nodes whose index form depends on what is known of signs and definiteness."""

from collections.abc import Sequence

from derive import expressions as e
from derive.proof.analysis.calls import lower_call
from derive.proof.analysis.classes import classes_in
from derive.proof.indexform.arrays import Array
from derive.proof.indexform.atoms import NoProofError
from derive.proof.partitions import Parting
from derive.proof.properties import Properties


def lower_analysis(properties: Properties, facts: Sequence[e.Statement], item: e.Expression, parting: Parting) -> Array:
    match item:
        case e.Call():
            return lower_call(
                properties.lower, item, parting, {name for f, name in classes_in(facts) if f == item.function}
            )
    raise NoProofError

"""The rules that a point gets for the nodes which the evaluator alone does not know."""

from derive import expressions as e
from numeric.oracle.analysis.functions import Functions
from numeric.oracle.values.point import Rules


def rules_for(functions: Functions) -> Rules:
    return {e.Call: lambda at, node: at.value(functions.meaning(node))}

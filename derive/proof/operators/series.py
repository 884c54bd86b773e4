"""The geometric and the exponential series of a matrix, in closed form."""

from derive import expressions as e
from derive.expressions import operation
from derive.expressions.building import identity, number, relation
from derive.expressions.forms import constant_value
from derive.expressions.ranges import infinite_side
from derive.expressions.sizes import length_of
from derive.proof.matrix_rules import chain, product
from derive.proof.properties import Properties

_NORMS = ("spectral_norm", "induced_1_norm", "induced_inf_norm")
_MOST_SKIPPED = 3


def _factors(scalar: e.Expression, below: bool = False) -> list[tuple[e.Expression, bool]]:
    """Each factor other than 1, and whether it divides."""
    match scalar:
        case e.Multiply(left, right) | e.Divide(left, right):
            return _factors(left, below) + _factors(right, below != isinstance(scalar, e.Divide))
        case e.Inverse(inner):
            return _factors(inner, not below)
    return [] if constant_value(scalar) == 1 else [(scalar, below)]


def _ratio(item: e.Series) -> tuple[e.Expression, bool] | None:
    """The M of terms Mᵏ or Mᵏ/k!, and whether they have the factorial."""
    scalars, arrays = chain(e.unfold(item.body))
    factors, k = [factor for scalar in scalars for factor in _factors(scalar)], item.variable
    if has_factorial := (e.Apply("factorial", k), True) in factors:
        factors.remove((e.Apply("factorial", k), True))
    powers = [*(factor for factor, _ in factors), *arrays]
    is_power = [isinstance(part, e.Power) for part in powers[:-1]] + [getattr(arrays[0], "name", "") == "matrix_power"]
    if (
        arrays[1:]
        or not all(is_power)
        or any(below for _, below in factors)
        or any(part.args[1] != k for part in powers)
    ):
        return None
    matrix = product([part.args[0] for part in powers])
    return None if k in matrix.symbols else (matrix, has_factorial)


def matrix_series(item: e.Series, known: Properties) -> e.Expression | None:
    first = item.lower and constant_value(item.lower)
    if len(item.shape) < 2 or first not in range(_MOST_SKIPPED + 1) or not item.upper or not (found := _ratio(item)):
        return None
    (matrix, has_factorial), one = found, identity(length_of(item.rows))
    skipped = [e.substitute(item.body, {item.variable: number(k)}) for k in range(int(first or 0))]
    if infinite_side(item.upper) > 0 and has_factorial:
        whole: e.Expression = operation("expm", matrix)
    elif has_factorial or infinite_side(item.upper) < 0:
        return None
    elif not infinite_side(item.upper) and known.is_invertible(matrix - one):
        whole = (operation("matrix_power", matrix, item.upper + 1) - one) @ e.Inverse(matrix - one)
    elif infinite_side(item.upper) and _contracts(matrix, known):
        whole = e.Inverse(one - matrix)
    else:
        return None
    return e.Add((whole, *map(e.Negate, skipped))) if skipped else whole


def _contracts(matrix: e.Expression, known: Properties) -> bool:
    norms = (e.Norm(matrix), *(operation(name, matrix) for name in _NORMS))
    return any(known.holds(relation(norm, "<", 1)) for norm in norms)

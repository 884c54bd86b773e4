"""Signs that a step was read otherwise than its author meant. Such a reading refutes nothing."""

from derive import expressions as e
from derive.expressions.building import number
from derive.old_reading import syntax as s

_FUNCTION_LETTERS = ("f", "g", "h", "F", "G", "phi", "Phi", "psi", "sigma")


def may_be_misread(link: e.Statement) -> bool:
    return any(_is_counter(part) or _is_inverse_function(part) or _misses_a_dependence(part) for part in link.walk())


def _misses_a_dependence(part: e.Node) -> bool:
    """Whether a derivative, as read, is by something that its body lacks, or by a θ that may include θ₀."""
    if not isinstance(part, e.Derivative):
        return False
    variable = e.base_symbol(part.variable)
    apart = not part.variable.is_scalar and any(each.name == f"{variable.name}_0" for each in part.body.symbols)
    return apart or (bool(part.body.symbols) and variable not in part.body.symbols)


def _is_inverse_function(part: e.Node) -> bool:
    """Whether the g⁻¹ that was read as 1/g may be a function."""
    if not isinstance(part, e.Inverse | e.Power) or not isinstance(base := part.args[0], e.Symbol):
        return False
    inverts = isinstance(part, e.Inverse) or part.exponent in (number(-1), -number(1))
    return inverts and base.is_scalar and base.name.partition("_")[0] in _FUNCTION_LETTERS


def _is_counter(part: e.Node) -> bool:
    """Whether a power may be a superscript that counts steps, as in w⁰ or wᵏ⁻¹."""
    if not isinstance(part, e.Power):
        return False
    if any(letter.name in ("k", "t") for letter in part.exponent.symbols | part.exponent.free_indices) and isinstance(
        part.base, e.Symbol
    ):
        return part.base.name in ("w", "x", "theta", "beta")
    return part.exponent == number(0) or (
        not part.base.is_scalar and not isinstance(part.exponent, e.Number | e.Negate)
    )


def has_bare_nabla(link: s.Chain) -> bool:
    """Whether the variable of a gradient had to be guessed."""
    nablas = [part for part in link.walk() if s.operator_of(part) == "nabla"]
    return sum(isinstance(part, s.Operator) for part in nablas) > sum(isinstance(part, s.Sub) for part in nablas)

"""The density of a function of one random variable: ∑ p(x)/|h′(x)| over the x at which it has the value."""

from derive import expressions as e
from derive.errors import UnsupportedError
from numeric.oracle.worlds.scene import Scene


def preimages(scene: Scene, function: e.Expression, symbol: e.Symbol, value: e.Expression) -> list[e.Expression]:
    """Candidates, of which some may be undefined or fail to give the value."""
    if function == symbol:
        return [value]
    moving = [part for part in function.args if symbol in part.symbols]
    if isinstance(function, e.Named):
        inverses = (x for x in scene.parts if isinstance(x, e.Named) and x.name == f"{function.name}_inverse")
        inverse = next((x for x in inverses if x.arguments == (value,)), None)
        return (
            preimages(scene, function.arguments[0], symbol, inverse)
            if inverse
            else preimages(scene, function.body, symbol, value)
        )
    found: list[e.Expression] = []
    match function if len(moving) == 1 else None:
        case e.Bracket():
            found = [value]
        case e.Negate():
            found = [-value]
        case e.Add(terms):
            found = [e.Add((value, *(-term for term in terms if term is not moving[0])))]
        case e.Multiply(left, right):
            found = [value / (right if left is moving[0] else left)]
        case e.Divide(top, bottom):
            found = [value * bottom if top is moving[0] else top / value]
        case e.MatMul(left, right) if right is moving[0] and left.rows == left.cols:
            found = [e.MatMul(e.Inverse(left), value)]
        case e.Inverse() if function.is_scalar:
            found = [e.Inverse(value)]
        case e.Power(base, exponent) if function.is_scalar and base is moving[0]:
            root = e.Apply("abs", value) ** (1 / exponent)
            found = [root, -root]
        case e.Apply("abs") if function.is_scalar:
            found = [value, -value]
        case e.Apply("sqrt"):
            found = [value**2]
        case e.Apply(name) if name in _INVERSES:
            found = [e.Apply(_INVERSES[name], value)]
    if not found:
        raise UnsupportedError(f"the numeric check cannot find the density of {function}")
    return [x for inner in found for x in preimages(scene, moving[0], symbol, inner)]


_INVERSES = {"exp": "log", "log": "exp", "sigmoid": "logit", "logit": "sigmoid", "tanh": "artanh"}

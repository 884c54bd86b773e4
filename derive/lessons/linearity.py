"""Linear in the input, or linear in the weights."""

from derive import function, relation, scalar
from derive.algebra import expand, simplify
from derive.derivations import Derivation, Exercise, Figure, Heading, Lesson, Pitfall, prose
from derive.derivations.moves import in_turn, opened

w, w_1, w_2, x, x_1, x_2, a, b = map(scalar, ("w", "w_1", "w_2", "x", "x_1", "x_2", "a", "b"))
f, g = function("f", [w, x], w * x), function("g", [w, x], w * x**2)
multiplied_out = in_turn(opened(f(w, x), g(w, x)), expand)

line = (
    Derivation("A line through the origin is linear")
    .start(f(w, x_1 + x_2))
    .equals(multiplied_out, "multiply out")
    .equals(f(w, x_1) + f(w, x_2), "so it is additive")
    .start(f(w, a * x))
    .equals(a * f(w, x), "and homogeneous")
)

parabola = (
    Derivation("A parabola is not")
    .start(g(w, x_1 + x_2))
    .equals(multiplied_out, "multiply out")
    .equals(g(w, x_1) + g(w, x_2) + 2 * w * x_1 * x_2, "a term is left over")
    .start(g(w, a * x))
    .equals(a**2 * g(w, x), "the factor is squared")
)

in_weight = (
    Derivation("Both are linear in the weight")
    .start(f(a * w_1 + b * w_2, x))
    .equals(multiplied_out, "multiply out")
    .equals(a * f(w_1, x) + b * f(w_2, x), "the definition")
    .start(g(a * w_1 + b * w_2, x))
    .equals(multiplied_out, "multiply out")
    .equals(a * g(w_1, x) + b * g(w_2, x), "the definition")
)

h = function("h", [x], w * x + b)
affine = (
    Derivation()
    .define(h(x), "a line")
    .start(h(x_1 + x_2) - h(x_1) - h(x_2))
    .equals(opened(h(x)), "the definition")
    .equals(in_turn(expand, simplify), "cancel")
)

gap = (
    Derivation()
    .start(g(w, a * x) - a * g(w, x))
    .equals(multiplied_out, "multiply out")
    .equals(a * (a - 1) * w * x**2, "factorise")
)

LESSON = Lesson(
    "linearity",
    "What is linear in linear regression",
    symbols={x: "an input", w: "a weight", f(w, x): "a line", g(w, x): "a parabola"},
    body=[
        Heading("In the input"),
        """A function is linear if it passes two tests: it turns sums into sums, and it lets a constant factor out.
        Below, {x_1} and {x_2} are any inputs, and {a} and {b} are any numbers.""",
        line,
        parabola,
        "One counterexample is enough to fail a test.",
        Pitfall(relation(g(w, x_1 + x_2), "=", g(w, x_1) + g(w, x_2)), "The square of a sum has a cross term."),
        Pitfall(relation(g(w, a * x), "=", a * g(w, x)), "Doubling the input multiplies the output by four."),
        Heading("In the weight"),
        in_weight,
        """In fitting, the inputs are known and the weights are the unknowns. So this is the linearity that matters,
        and linear regression can fit curves.""",
        Figure("linearity"),
    ],
    results={"line": f(w, x), "parabola": g(w, x), "gap": gap.result},
    exercises=[
        Exercise(
            prose("For which {b} is the function {} additive in {x}?", h(x)),
            affine,
            "Only for a {b} of zero. A linear function plus a constant is called affine.",
            hint=prose("Work out {}.", affine.conclusion.left),
        ),
        Exercise(
            prose(
                "Let neither {w} nor {x} be zero. For which factors {a} do {} and {} agree?", g(w, a * x), a * g(w, x)
            ),
            gap,
            "Only for 0 and 1. A test that is passed at a few points proves nothing.",
            hint="Factorise their difference.",
        ),
    ],
)

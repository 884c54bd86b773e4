import pytest

import derive
from derive import expressions as e
from derive.errors import ShapeError

x, y, z, a, theta = map(derive.scalar, ("x", "y", "z", "a", "theta"))
X, Y, Z = (e.Takes(symbol, symbol) for symbol in (x, y, z))
q = e.Probability((Z,), (X,), "q", (a,), "q_{#1}")
gamma = e.Law("gamma", (a, theta))


@pytest.mark.parametrize(
    ("node", "text"),
    [
        (e.Probability((X, Y), (Z,), parameters=(theta,)), "p(x, y | z; θ)"),
        (e.Probability((e.Event("or", (x, e.Event("not", (y,)))),), label="P"), "P(x ∪ yᶜ)"),
        (e.Probability((e.Indicator(derive.relation(x, "<=", a)),), label=r"\Pr"), "Pr(x ≤ a)"),
        (e.Average(z * y, q), "𝔼_(qₐ(z | x))[zy]"),
        (e.Divergence(q, e.Probability((Z,))), "KL(qₐ(z | x) ‖ p(z))"),
        (e.Entropy(e.Probability((X,), (Y,))), "H(x | y)"),
        (e.MutualInformation((X,), (Y,), (Z,)), "I(x; y | z)"),
        (e.ConditionalCovariance(y, y, (X,)), "Var(y | x)"),
        (e.Density(gamma, x), "Gamma(x | a, θ)"),
        (e.Distributed(x, gamma, (Y,)), "x | y ∼ Gamma(a, θ)"),
        (e.IndependentGiven(((x,), (y, a)), (z,)), "x ⊥ (y, a) | z"),
    ],
)
def test_probability_prints_as_it_is_written(node, text):
    assert str(node) == text


def test_substitution_changes_a_value_but_not_which_variable_has_it():
    assert str(e.substitute(e.Probability((X,), (Y,)), {x: a + 1})) == "p(x = a + 1 | y)"


def test_an_average_binds_only_the_outcomes_of_its_weight():
    mean = e.Average(z * y, q)
    assert mean.symbols == {x, y, a}
    assert e.substitute(mean, {y: z}).symbols == {x, z, a}
    assert e.Entropy(e.Probability((X,), (Y, e.Takes(z, a)))).symbols == {a}


def test_a_law_checks_the_shapes_of_its_parameters_and_values():
    with pytest.raises(ShapeError, match="it takes a scalar"):
        e.Law("gamma", (a, derive.vector("b", "n")))
    with pytest.raises(ShapeError, match="a value of Gamma"):
        e.Density(gamma, derive.vector("b", "n"))

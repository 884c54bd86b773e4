import pickle

import numpy as np
import pytest
import sympy

import derive
from derive import expressions as e
from numeric.oracle import evaluate, sample
from tests.random_expressions import AXES, random_expression

X, y, w, v = derive.matrix("X", "N", "p"), derive.vector("y", "N"), derive.vector("w", "p"), derive.vector("v", "p")
i, j = derive.index("i", "N"), derive.index("j", "N")


def test_shapes_follow_numpy():
    assert (w @ v).shape == ()
    assert [str(length) for length in (y @ w.T).shape] == ["N", "p"]
    assert (X.T @ y).shape == (y @ X).shape == w.shape
    assert derive.matrix("c", "N", 1).shape == y.shape


@pytest.mark.parametrize(
    ("build", "words"),
    [
        (lambda: X @ y, ["X is a matrix of shape N × p", "y is a vector of length N"]),
        (lambda: y - w, ["subtract w from y", "length N", "length p"]),
        (lambda: y + 1, ["1 is a scalar", "nothing broadcasts"]),
        (lambda: w + v.T, ["a row vector of length p"]),
        (lambda: derive.inverse(X), ["must be square"]),
        (lambda: w[i], ["cannot index w", "N values"]),
        (lambda: w.subs(w, y), ["replace w with y"]),
    ],
)
def test_a_clash_of_shapes_names_the_operands(build, words):
    with pytest.raises(derive.ShapeError) as error:
        build()
    assert all(word in str(error.value) for word in words)


@pytest.mark.parametrize("name", ["", "a b", r"\input{x}", "x;y", "1x", 3])
def test_a_name_holds_no_markup(name):
    with pytest.raises(derive.InputError, match="not a name"):
        derive.scalar(name)


def test_text_is_never_taken_for_an_expression():
    with pytest.raises(derive.InputError, match=r"derive\.parse"):
        w * "2"


def test_floats_and_numpy_scalars_mean_their_decimals():
    assert (np.float64(0.1) * w).left.value == sympy.Rational(1, 10)


@pytest.mark.parametrize("seed", range(10))
def test_expressions_pickle_and_rebuild(seed):
    expression = random_expression(seed, AXES[seed % len(AXES)])
    assert pickle.loads(pickle.dumps(expression)) == expression == expression.func(*expression.args)


def test_declarations_survive_arithmetic_and_pickling():
    alpha = derive.scalar("alpha", positive=True)
    loss = pickle.loads(pickle.dumps(alpha * derive.norm(w) ** 2 + 1 + w @ v))
    assert [str(fact) for fact in e.context_of(loss).hypotheses] == ["α > 0"]


def test_subs_takes_symbols_names_and_sizes_all_at_once():
    mean = derive.norm(y - X @ w) ** 2 / derive.count("N")
    assert str(mean.subs(w, w + v)) == "‖y − X(w + v)‖²/N"
    assert str(mean.subs({"w": v, "N": 6})) == "‖y − Xv‖²/6"
    assert str((w - v).subs([(w, v), (v, w)])) == "v − w"


def test_a_substituted_index_is_not_captured_by_a_sum():
    spread = derive.total(y[i] - y[j], j)
    point = sample(spread)
    np.testing.assert_allclose(evaluate(spread.subs(i, j), point), evaluate(spread, point))


def test_a_derivative_is_taken_before_its_variable_is_replaced():
    moved = derive.derivative(w @ w, w).subs(w, 3 * v)
    point = sample(moved)
    np.testing.assert_allclose(evaluate(moved, point), 6 * point.arrays()["v"])


def test_a_name_is_dropped_when_its_meaning_changes_unseen():
    residual, cost = derive.define("r", y - X @ w), derive.function("E", [w], derive.norm(y - X @ w) ** 2)
    assert str(residual.subs(w, v)) == "y − Xv"
    assert str(cost(w).subs(w, v)) == "E(v)"


@pytest.mark.parametrize("row", e.FUNCTIONS.values(), ids=e.FUNCTIONS)
def test_each_row_of_the_function_table_has_the_derivative_of_its_formula(row):
    t = e.functions.t
    if row.derivative is None:
        assert row.formula.diff(t).has(sympy.polygamma, sympy.floor)
        return
    written = row.derivative.replace(
        lambda part: isinstance(part, sympy.core.function.AppliedUndef),
        lambda part: e.FUNCTIONS[part.name].formula.subs(t, part.args[0]),
    )
    for value in (1.3, 2.0) if row.name == "arcosh" else (0.3, 0.8) if row.domain else (-1.2, 0.3):
        assert float(written.subs(t, value)) == pytest.approx(float(row.formula.diff(t).subs(t, value)))

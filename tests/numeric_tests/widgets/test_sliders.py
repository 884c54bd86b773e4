import numpy as np
import pytest

import derive
import numeric
from numeric.data import six_points
from tests.numeric_tests.widgets.shown import ends, shows

X, y, w = derive.matrix("X", "N", "p"), derive.vector("y", "N"), derive.vector("w", "p")
x, a, alpha = derive.scalar("x"), derive.scalar("a"), derive.scalar("alpha", positive=True)
DATA = {"X": six_points().design, "y": six_points().y}


def test_every_scalar_gets_a_slider_and_x_is_the_axis():
    widget = numeric.explore(a * x**2, a=(1, 3))
    assert widget["against"] == "x" and widget["a"] == 2
    for name in "ax":
        for value in ends(widget.controls[name]):
            widget.set(**{name: value})
            grid, curve = widget.plot.lines[0].get_data()
            bottom, top = widget.plot.axes[0].get_ylim()
            assert shows(widget, widget["a"] * widget["x"] ** 2)
            assert curve == pytest.approx(widget["a"] * grid**2) and bottom <= curve.min() <= curve.max() <= top


def test_a_vector_takes_its_length_from_the_data():
    widget = numeric.explore(derive.gradient(derive.norm(X @ w - y) ** 2 / derive.count("N"), w), w=(-1, 1), **DATA)
    assert list(widget.controls) == ["w_1", "w_2", "against"] and shows(widget, -20 / 3, -94 / 3)
    widget.set(against="w_2")
    assert np.ptp(widget.plot.lines[1].get_ydata()) == pytest.approx(2 * 106 / 3)


def test_a_minimisation_shows_its_solution_and_a_positive_scalar_stays_positive():
    widget = numeric.explore(derive.minimise(derive.norm(X @ w - y) ** 2 + alpha * derive.norm(w) ** 2, w), **DATA)
    widget.set(alpha=0.5)
    assert widget.controls["alpha"].stops[0] > 0 and shows(widget, 1000 / 1169, 844 / 1169)


def test_latex_is_read_with_what_is_given():
    widget = numeric.explore(r"\|v\|^2 + t", given=[r"v \in \mathbb{R}^2", r"t \in \mathbb{R}"], v=[3, 4], t=2)
    assert shows(widget, 27)


def test_a_point_outside_the_domain_gets_a_message():
    widget = numeric.explore(derive.log(x), x=(-1, 3, -0.5))
    assert "no finite value" in widget.message
    widget.set(x=2)
    assert not widget.message and shows(widget, np.log(2))


def test_a_singular_start_gets_a_message():
    shifted = derive.inverse(X.T @ X + a * derive.identity("p"))
    assert "singular" in numeric.explore(shifted, X=np.ones((3, 2)), a=(0, 1, 0)).message


@pytest.mark.parametrize(
    ("expression", "values", "cause"),
    [
        (X @ w, {}, "X is a matrix"),
        (derive.norm(w), {}, "length p"),
        (a * x, {"b": 1}, "the symbols are: a, x"),
        (a * x, {"a": (2, 1)}, "must rise"),
        (a * x, {"a": "wide"}, "takes a number"),
        (a * x, {"against": "b"}, "'a', 'x'"),
        (X.T @ y, DATA, "nothing is left to move"),
        (a * X.T @ y, {"X": np.ones((3, 2)), "y": np.ones(4)}, "y"),
        (a * y, {"y": np.ones(50)}, "50 entries"),
        (derive.relation(a, "=", x), {}, "statement"),
    ],
)
def test_what_cannot_be_explored_is_refused_with_its_cause(expression, values, cause):
    with pytest.raises(derive.InputError, match=cause):
        numeric.explore(expression, **values)

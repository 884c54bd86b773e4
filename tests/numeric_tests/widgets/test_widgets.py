import gc

import ipywidgets
import numpy as np
import pandas as pd
import pytest

from derive.errors import InputError, LimitError
from derive.expressions import Expression
from numeric import widgets
from numeric.data import six_points
from numeric.figures.formulas import Formula
from numeric.figures.sigmoids import SURFACE
from numeric.widgets import editor, typesetting
from tests.numeric_tests.widgets.shown import edit, ends, shows

ONE_FEATURE = [
    widgets.LineAndCost,
    widgets.Overfitting,
    widgets.BasisFunctions,
    widgets.GradientDescent,
    widgets.RidgeAndLasso,
    widgets.BiasAndVariance,
]
ALL = [*ONE_FEATURE, widgets.Rank, widgets.Sigmoid, widgets.LogisticRegression]


def test_the_polynomials_have_the_values_of_the_lecture():
    widget = widgets.Overfitting(degree=2)
    assert shows(widget, 762 / 605, 67 / 165, 74 / 1815, times=2)
    widget.set(degree=5)
    assert shows(widget, 0, 167 / 49)
    widget.set(degree=1)
    assert shows(widget, 446 / 10443)


def test_ridge_and_the_lasso_have_the_values_of_the_lecture():
    widget = widgets.RidgeAndLasso(alpha=0.5)
    assert shows(widget, 250 / 239, 164 / 239, times=2) and shows(widget, 245 / 236, 325 / 472)
    widget.controls["penalise_intercept"].value = True
    assert shows(widget, 1000 / 1169, 844 / 1169, times=2) and shows(widget, 437 / 472, 335 / 472)
    assert shows(widget, 0.5, 0.5)


@pytest.mark.parametrize("kind", [widgets.LineAndCost, widgets.BasisFunctions])
def test_the_best_fit_button_reaches_the_least_cost(kind):
    widget = kind(family="monomials", width=3) if kind is widgets.BasisFunctions else kind()
    widget.buttons["Best fit"].click()
    assert widget.numbers["cost"] == pytest.approx(widget.numbers["least_cost"])


def test_the_step_buttons_descend_until_the_picture_ends():
    widget = widgets.GradientDescent(steps=0)
    costs = [widget.numbers["cost"]]
    for button in ["1 step"] + ["25 steps"] * 6:
        widget.buttons[button].click()
        costs.append(widget.numbers["cost"])
    assert widget["steps"] == 150 and (np.diff(costs) < 0).all()
    widget.buttons["1 step"].click()
    assert "ends at 150 steps" in widget.message


def test_a_diverging_descent_says_so_and_recovers():
    widget = widgets.GradientDescent(eta=0.07, steps=150)
    assert "diverges" in widget.message and widget.numbers["cost"] > 1e50
    widget.controls["eta"].value = 0.05
    assert not widget.message and widget.numbers["theta"] == pytest.approx([60 / 59, 41 / 59], abs=0.02)


def test_newton_steps_reach_the_direct_solve_once_a_penalty_allows_one():
    widget = widgets.LogisticRegression(dataset="iris: setosa, versicolor")
    assert "separable" in widget.message
    widget.controls["alpha"].value = 0.5
    for _ in range(8):
        widget.buttons["Newton step"].click()
    assert not widget.message and shows(widget, -4.5422064, -0.9249429, 2.6803676, times=2)


def test_the_squared_loss_is_stationary_at_its_best_fit():
    widget = widgets.LogisticRegression(loss="squared loss", alpha=0.1)
    widget.buttons["Best fit"].click()
    assert widget.numbers["gradient"] == pytest.approx([0, 0, 0], abs=1e-5)
    widget.buttons["Newton step"].click()
    assert "log-loss" in widget.message


def test_a_singular_experiment_says_so_and_recovers():
    widget = widgets.BiasAndVariance(degree=8, count=5, alpha=0)
    assert "singular" in widget.message and not widget.numbers
    widget.controls["alpha"].value = 0.1
    assert not widget.message and widget.numbers["exact"][1] > 0


@pytest.mark.parametrize("kind", ONE_FEATURE)
@pytest.mark.parametrize(
    ("x", "y"),
    [
        (1.7e9 + 86400 * np.arange(9), 1e6 + np.arange(9) ** 2),
        (1e-6 * np.arange(9), -1e-8 * np.arange(9)),
        (np.arange(4), np.zeros(4)),
    ],
    ids=["timestamps", "tiny", "flat"],
)
def test_awkward_data_of_a_user_leaves_the_sliders_working(kind, x, y):
    widget = kind(pd.Series(x, name="$when$ <b>"), y)
    assert widget.numbers
    for control in widget.controls.values():
        if "Slider" in type(control).__name__:
            for value in ends(control):
                control.value = value
                assert widget.numbers or widget.message
                assert "undefined" not in "".join(widget.formulas)


def test_a_users_classes_may_be_words():
    widget = widgets.LogisticRegression([[0, 0], [1, 0], [0, 1], [1, 1]], ["no", "yes", "yes", "no"])
    assert widget.numbers["best"] == pytest.approx([0, 0, 0], abs=1e-9)
    edit(widget, "0 0 not so\n1 0 yes\n0 1 not so\n1 1 yes")
    assert "separable" in widget.message
    edit(widget, "0 0 a\n1 0 b\n0 1 c")
    assert "two classes" in widget.message


def test_edited_points_are_fitted_until_a_reset():
    widget = widgets.LineAndCost()
    edit(widget, "0, 1\n1, 4\n2, 7")
    assert shows(widget, 1, 3, 1, 3)
    widget.buttons["Reset"].click()
    assert shows(widget, 60 / 59, 41 / 59) and widget.editor.boxes["Points"].value.count("\n") == 5


@pytest.mark.parametrize(
    "text",
    ["0, 1.5\n-2, 4", "0 1.5\r\n\r\n−2   4\n", "X;Y\n0;1,5;\n;;\n-2;4;", "0\t1,5\n-2\t4", "\ufeff0,1.5,\n-2,4,"],
)
def test_points_are_read_as_people_type_or_paste_them(text):
    points = editor.read(text, six_points(), "Points")
    assert (points.x.tolist(), points.y.tolist()) == ([0, -2], [1.5, 4])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("0, 1\n2, <img>", "line 2 of the points: '<img>' is not a finite number"),
        ("0, 1\n2, nan", "line 2 of the points: 'nan' is not"),
        ("0,5 1,5", "line 1 of the points: a point needs 2 values"),
        ("", "no points"),
        ("3, 1\n3, 2", "same x, so the fit is singular"),
        ("0, 1\n1e200, 2", "change the units"),
        ("0, 1\n1e-200, 2", "change the units"),
    ],
)
def test_bad_points_get_an_escaped_message_and_the_widget_goes_on(text, cause):
    widget = widgets.LineAndCost()
    edit(widget, text)
    assert cause in widget.message and "<img>" not in str(widget.children[3].value)
    assert widget.editor.boxes["Points"].value == text
    widget.set(c=0, m=1)
    assert shows(widget, 12 / 6) and not widget.message


@pytest.mark.parametrize(
    ("make", "error", "cause"),
    [
        (lambda: widgets.LineAndCost([1, 2]), InputError, "both"),
        (lambda: widgets.LineAndCost([[1, 2], [3, 4]], [1, 2]), InputError, "1 feature, but the data has 2"),
        (lambda: widgets.LineAndCost(slope=1), InputError, "the controls are: c, m"),
        (lambda: widgets.Overfitting(degree=9), InputError, "whole numbers from 0 to 6"),
        (lambda: widgets.BasisFunctions(family="waves"), InputError, "'Chebyshev'"),
        (lambda: widgets.LineAndCost(np.arange(10_001), np.arange(10_001)), LimitError, "10,000 points"),
    ],
)
def test_bad_arguments_are_refused_with_their_cause(make, error, cause):
    with pytest.raises(error, match=cause):
        make()


@pytest.mark.parametrize("kind", ALL)
def test_a_slider_derives_nothing_and_makes_no_new_artist_or_widget(kind, monkeypatch):
    widget = kind()
    sliders = [control for control in widget.controls.values() if "Slider" in type(control).__name__]
    for control in sliders:  # a formula is compiled on its first use
        start = control.value
        for value in [*ends(control), start]:
            control.value = value
    figure, artists = widget.plot.figure, len(widget.plot.figure.findobj())
    for made in (Expression, ipywidgets.Widget):
        name = "__post_init__" if made is Expression else "open"
        monkeypatch.setattr(made, name, lambda self: pytest.fail(f"a new {type(self).__name__}"))
    for control in sliders:
        for value in ends(control):
            control.value = value
            assert widget.plot.figure is figure and len(figure.findobj()) == artists


def test_old_figures_are_freed():
    widget = widgets.LineAndCost()
    kind = type(widget.plot)

    def alive():
        gc.collect()
        return sum(type(item) is kind for item in gc.get_objects())

    before = alive()
    for value in (True, False, True):
        widget.controls["centred"].value = value
    assert alive() == before


def test_numbers_put_into_a_formula_keep_its_meaning():
    assert r"(-2) x_{2} + (-3)" in typesetting.filled(SURFACE, a=1, b=-2, c=-3)
    assert "w" not in typesetting.filled(Formula("linearity", "parabola", "w x"), w=2, x=3)
    assert "2 (3)^{2}" in typesetting.filled(Formula("linearity", "parabola", "w x"), w=2, x=3)

import gc

import numpy as np
import pandas as pd
import pytest

from derive.errors import InputError, LimitError
from derive.expressions import Expression
from numeric import widgets
from numeric.data import noisy
from numeric.figures.formulas import Formula
from numeric.figures.sigmoids import SURFACE
from numeric.widgets import typesetting
from tests.numeric_tests.widgets.shown import edit, ends, enter, press, send, shows, sliders

ONE_FEATURE = [
    widgets.LineAndCost,
    widgets.Overfitting,
    widgets.BasisFunctions,
    widgets.GradientDescent,
    widgets.RidgeAndLasso,
    widgets.BiasAndVariance,
    widgets.BayesianRegression,
    widgets.RidgeShrinkage,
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
    widget.set(penalise_intercept=True)
    assert shows(widget, 1000 / 1169, 844 / 1169, times=2) and shows(widget, 437 / 472, 335 / 472)
    assert shows(widget, 0.5, 0.5)


@pytest.mark.parametrize("kind", [widgets.LineAndCost, widgets.BasisFunctions])
def test_the_best_fit_button_reaches_the_least_cost(kind):
    widget = kind(family="monomials", width=3) if kind is widgets.BasisFunctions else kind()
    press(widget, "Best fit")
    assert widget.numbers["cost"] == pytest.approx(widget.numbers["least_cost"])


def test_the_step_buttons_descend_until_the_picture_ends():
    widget = widgets.GradientDescent(steps=0)
    costs = [widget.numbers["cost"]]
    for button in ["1 step"] + ["25 steps"] * 6:
        press(widget, button)
        costs.append(widget.numbers["cost"])
    assert widget["steps"] == 151 and (np.diff(costs) < 0).all()
    widget.set(steps=widget.MOST_STEPS)
    press(widget, "1 step")
    assert "ends at 5,000 steps" in widget.message


def test_a_diverging_descent_says_so_and_recovers():
    widget = widgets.GradientDescent(eta=0.07, steps=150)
    assert "diverges" in widget.message and widget.numbers["cost"] > 1e50
    widget.set(eta=0.05)
    assert not widget.message and widget.numbers["theta"] == pytest.approx([60 / 59, 41 / 59], abs=0.02)


def test_newton_steps_reach_the_direct_solve_once_a_penalty_allows_one():
    widget = widgets.LogisticRegression(dataset="iris: setosa, versicolor")
    assert "separable" in widget.message
    widget.set(alpha=0.5)
    for _ in range(8):
        press(widget, "Newton step")
    assert not widget.message and shows(widget, -4.5422064, -0.9249429, 2.6803676, times=2)


def test_the_squared_loss_is_stationary_at_its_best_fit():
    widget = widgets.LogisticRegression(loss="squared loss", alpha=0.1)
    press(widget, "Best fit")
    assert widget.numbers["gradient"] == pytest.approx([0, 0, 0], abs=1e-5)
    press(widget, "Newton step")
    assert "log-loss" in widget.message


def test_a_singular_experiment_says_so_and_recovers():
    widget = widgets.BiasAndVariance(degree=8, count=5, alpha=0)
    assert "singular" in widget.message and not widget.numbers
    widget.set(alpha=0.1)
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
    for name, control in sliders(widget).items():
        for value in ends(control):
            widget.set(**{name: value})
            assert widget.numbers or widget.message
            assert "undefined" not in "".join(widget.formulas)


def test_the_posterior_says_when_rounding_spoils_its_formulas():
    widget = widgets.BayesianRegression(1.7e9 + np.arange(6), [1, 3, 2, 5, 4, 7], sigma=1, tau=1e9)
    assert "singular" in widget.message


def test_the_posterior_sees_an_added_point_unless_some_are_held_back():
    for count, expected in ((6, 7), (3, 3)):
        widget = widgets.BayesianRegression(count=count)
        send(widget, "add", plane=0, kind=0, place=[3, 3])
        assert widget["count"] == expected


def test_dependent_features_have_fewer_degrees_of_freedom():
    widget = widgets.RidgeShrinkage([[0, 0, 0.1], [1, 2, 0.1], [3, 6, 0.1]], [1, 2, 2], alpha=0)
    assert widget.numbers["degrees_of_freedom"] == 1 and "2 of the directions" in widget.message


def test_a_users_classes_may_be_words():
    widget = widgets.LogisticRegression([[0, 0], [1, 0], [0, 1], [1, 1]], ["no", "yes", "yes", "no"])
    assert widget.numbers["best"] == pytest.approx([0, 0, 0], abs=1e-9)
    edit(widget, "0 0 not so\n1 0 yes\n0 1 not so\n1 1 yes")
    assert "separable" in widget.message
    edit(widget, "0 0 a\n1 0 b\n0 1 c")
    assert "two classes" in widget.message


@pytest.mark.parametrize(("typed", "value"), [("0.7", 0.7), (" 0,125", 0.125), ("1/3", 1 / 3), ("2e5", 2e5), ("0", 0)])
def test_a_value_is_read_as_people_type_it(typed, value):
    widget = widgets.RidgeAndLasso()
    enter(widget, "alpha", typed)
    assert widget["alpha"] == value and shows(widget, 82 / 3 / (118 / 3 + value), times=2)


@pytest.mark.parametrize("typed", ["−1", "", "lots", "nan", "1e999", "1/0", "1,000"])
def test_a_value_that_cannot_be_used_is_refused_and_the_box_shows_the_one_in_use(typed):
    widget = widgets.RidgeAndLasso(alpha=0.7)
    enter(widget, "alpha", typed)
    assert widget.message and widget["alpha"] == 0.7 and widget.get_state()["_controls"]["alpha"]["text"] == "0.7"


@pytest.mark.parametrize("kind", ALL)
def test_an_extreme_value_gives_numbers_or_a_message(kind):
    widget = kind()
    for name, control in sliders(widget).items():
        for value in filter(control.takes, [-1e60, 1e-60, 1e60]):
            enter(widget, name, repr(value))
            assert widget.numbers or widget.message
        press(widget, "Reset")


@pytest.mark.parametrize("start", [0, 2015.1, 1.7e9])
def test_a_centred_intercept_is_zero(start):
    widget = widgets.LineAndCost(start + np.array([0, 1, 2, 4, 6, 7]), [1, 3, 1, 3, 7, 5], centred=True)
    press(widget, "Best fit")
    assert widget["c"] == 0 and "10<sup>−" not in "".join(widget.formulas)


def is_inside(axes, x, y):
    return axes.viewLim.contains(x, y)


@pytest.mark.parametrize("steps", [0, 5, 150])
def test_with_years_the_descent_shows_its_point_and_the_minimum(steps):
    widget = widgets.GradientDescent(np.arange(2015, 2021), [1, 3, 2, 5, 4, 7], steps=steps)
    (contours, costs, _), bowl = widget.plot.axes, widget.plot.bowl
    assert is_inside(costs, steps, widget.numbers["cost"]) and is_inside(costs, 0, bowl.cost(bowl.best))
    assert is_inside(contours, *widget.numbers["theta"]) and is_inside(contours, *bowl.best)


@pytest.mark.parametrize("origin", [2015, 1.7e9])
def test_far_from_zero_the_line_and_the_boundary_start_among_the_points(origin):
    x, y = origin + np.arange(6), np.array([1, 3, 2, 5, 4, 7])
    line = widgets.LineAndCost(x, y)
    assert y.min() < line["m"] * x.mean() + line["c"] < y.max()
    boundary = widgets.LogisticRegression(np.column_stack([x, y % 2]), [0, 0, 1, 0, 1, 1])
    assert abs(boundary.theta @ [1, x.mean(), (y % 2).mean()]) < 0.5


def test_the_contours_hold_a_line_that_was_typed_far_away():
    widget = widgets.LineAndCost(c=40, m=-9)
    assert is_inside(widget.plot.axes[1], 40, -9) and is_inside(widget.plot.axes[1], 60 / 59, 41 / 59)


@pytest.mark.parametrize(
    "make",
    [
        lambda: widgets.BiasAndVariance(degree=9, alpha=0, noise=1, count=10),
        lambda: widgets.Rank(alpha=500),
        lambda: widgets.RidgeAndLasso(
            [[1, 0], [2, 1], [3, 0], [4, 2]], [101, 100, 102, 101], penalise_intercept=True, alpha=5
        ),
    ],
)
def test_no_bar_is_cut_off(make):
    bars = [(axes, bar) for axes in make().plot.axes for bar in axes.patches]
    assert bars and all(is_inside(axes, bar.get_x(), bar.get_height()) for axes, bar in bars)


def test_identical_columns_are_said_to_leave_the_fit_not_unique():
    twice = np.array([[0, 1, 2, 3, 4, 5]] * 2).T
    assert "OLS and of the lasso is not unique" in widgets.RidgeAndLasso(twice, [1, 3, 1, 3, 7, 5], alpha=1).message
    assert "singular" in widgets.RidgeAndLasso(twice, [1, 3, 1, 3, 7, 5], alpha=0).message
    for loss in ("log-loss", "squared loss"):
        widget = widgets.LogisticRegression(np.tile(twice, (2, 1)), [0, 0, 1, 0, 1, 1, 0, 1, 0, 1, 0, 1], loss=loss)
        assert "not unique" in widget.message
        widget.set(alpha=0.1)
        assert not widget.message


@pytest.mark.parametrize("penalised", [False, True])
def test_the_paths_of_the_weights_pass_through_the_direct_solves(penalised):
    widget = widgets.RidgeAndLasso(dataset="diabetes", alpha=300, penalise_intercept=penalised)
    for path, weights in (
        (widget.plot.ridge, widget.numbers["ridge"].direct),
        (widget.plot.lasso, widget.numbers["lasso"]),
    ):
        assert [np.interp(300, *line.get_data()) for line in path.paths] == pytest.approx(weights[1:])


def test_the_error_curves_pass_through_the_errors_of_each_fit():
    points = noisy(30)
    widget = widgets.Overfitting(2000 + points.x, points.y)
    for degree in range(13):
        widget.set(degree=degree)
        errors = widget.numbers["training_error"], widget.numbers["test_error"]
        assert [line.get_ydata()[degree] for line in widget.plot.error_curves] == pytest.approx(errors, rel=1e-5)


@pytest.mark.parametrize(
    ("make", "error", "cause"),
    [
        (lambda: widgets.LineAndCost([1, 2]), InputError, "both"),
        (lambda: widgets.LineAndCost([[1, 2], [3, 4]], [1, 2]), InputError, "1 feature, but the data has 2"),
        (lambda: widgets.LineAndCost(slope=1), InputError, "the controls are: c, m"),
        (lambda: widgets.Overfitting(degree=2.5), InputError, "whole numbers from 0 to 12"),
        (lambda: widgets.RidgeAndLasso(alpha=-1), InputError, "numbers from 0"),
        (lambda: widgets.BasisFunctions(family="waves"), InputError, "'Chebyshev'"),
        (lambda: widgets.LineAndCost(np.arange(10_001), np.arange(10_001)), LimitError, "10,000 points"),
    ],
)
def test_bad_arguments_are_refused_with_their_cause(make, error, cause):
    with pytest.raises(error, match=cause):
        make()


@pytest.mark.parametrize("kind", ALL)
def test_a_slider_derives_nothing_and_makes_no_new_figure_or_line(kind, monkeypatch):
    widget = kind()

    def move_all():
        for name, control in sliders(widget).items():
            for value in [*ends(control), widget[name]]:
                widget.set(**{name: value})
        return widget.plot.figure, [len(axes.get_children()) for axes in widget.plot.axes]

    before = move_all()  # a formula is compiled on its first use
    monkeypatch.setattr(Expression, "__post_init__", lambda self: pytest.fail(f"a new {type(self).__name__}"))
    assert move_all() == before


def test_old_figures_are_freed():
    widget = widgets.RidgeAndLasso()
    kind = type(widget.plot)

    def alive():
        gc.collect()
        return sum(type(item) is kind for item in gc.get_objects())

    before = alive()
    for name in ("diabetes", "six points"):
        widget.set(dataset=name)
    assert alive() == before


def test_numbers_put_into_a_formula_keep_its_meaning():
    assert r"(-2) x_{2} + (-3)" in typesetting.filled(SURFACE, a=1, b=-2, c=-3)
    assert "w" not in typesetting.filled(Formula("linearity", "parabola", "w x"), w=2, x=3)
    assert "2 (3)^{2}" in typesetting.filled(Formula("linearity", "parabola", "w x"), w=2, x=3)

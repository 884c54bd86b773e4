"""Each control goes to both ends, and the numbers shown are compared with ones worked out here in NumPy."""

import numpy as np
import pytest
from numpy.linalg import lstsq, solve
from scipy import special, stats
from sklearn import linear_model

from numeric import widgets
from numeric.data import wave
from tests.numeric_tests.widgets.shown import drag, ends, enter, press, send, shown, shows, sliders


def line_data(widget):
    points = widget.data["Points"]
    x, y = (values - values.mean() * widget["centred"] for values in (points.x, points.y))
    return np.column_stack([np.ones_like(x), x]), y


def line_and_cost(widget):
    X, y = line_data(widget)
    line, best = np.array([widget["c"], widget["m"]]), lstsq(X, y)[0]
    theta = best if widget["about"] == "the best line" else np.array([y.mean(), 0])
    residual, change = X @ theta - y, X @ (line - theta)
    total = np.sum((X @ line - y) ** 2)
    assert shows(widget, total / len(y))
    assert shows(widget, residual @ residual, 2 * residual @ change, change @ change, total, total)
    assert shows(widget, best, best)


def overfitting(widget):
    training, test = widget.data.values()
    design, unseen = (np.vander(points.x, widget["degree"] + 1, increasing=True) for points in (training, test))
    weights = lstsq(design, training.y)[0]
    singular = widget["degree"] >= len(training.y)
    assert shows(widget, weights, times=1 if singular else 2) and ("singular" in widget.message) == singular
    assert shows(widget, np.mean((design @ weights - training.y) ** 2), np.mean((unseen @ weights - test.y) ** 2))


def basis_functions(widget):
    points, a, orders = widget.data["Points"], widget["width"], np.arange(4)
    x = points.x[:, None]
    design = {
        "radial bumps": np.exp(-(((x - [-1, 0, 1, 2]) / a) ** 2)),
        "monomials": ((2 * x - 1) / (5 * a)) ** orders,
        "Chebyshev": np.polynomial.chebyshev.chebvander((2 * points.x - 1) / (5 * a), 3),
        "Bessel": ((x - 3) / (7 * a)) ** orders @ [[1, 1, 1, 1], [0, 1, 3, 6], [0, 0, 3, 15], [0, 0, 0, 15]],
    }[widget["family"]]
    weights, best = np.array([widget[name] for name in widget.WEIGHTS]), lstsq(design, points.y)[0]
    assert shows(widget, weights, *(np.mean((design @ w - points.y) ** 2) for w in (weights, best)))
    assert shows(widget, best, best)


def gradient_descent(widget):
    X, y = line_data(widget)
    theta, limit = np.array([widget["c_0"], widget["m_0"]]), len(y) / np.linalg.norm(X, 2) ** 2
    for _ in range(widget["steps"]):
        theta = theta - widget["eta"] * 2 / len(y) * X.T @ (X @ theta - y)
    assert shows(widget, theta, np.mean((X @ theta - y) ** 2), lstsq(X, y)[0]) and shows(widget, limit)
    assert ("diverges" in widget.message) == (widget["eta"] > limit)


def ridge_and_lasso(widget):
    points, alpha, free = widget.data["Points"], widget["alpha"], not widget["penalise_intercept"]
    X = points.X if free else points.design
    ridge = linear_model.Ridge(alpha, fit_intercept=free).fit(X, points.y)
    lasso = linear_model.Lasso(alpha / 2 / len(X), fit_intercept=free, tol=1e-13, max_iter=10**6).fit(X, points.y)
    ridge, lasso = (np.append([fit.intercept_] * free, fit.coef_) for fit in (ridge, lasso))
    assert shows(widget, ridge, ridge, lasso)
    assert ("exactly 0" in widget.message) == (0 in lasso)


def rank(widget):
    points, blend = widget.data["Rows"], widget["collinearity"]
    first, second = points.X[: widget["rows"]].T
    X = np.column_stack([first, blend * first + (1 - blend) * second])
    y = points.y[: len(X)] + (X[:, 1] - second) * lstsq(points.X, points.y)[0][1]
    singular = blend == 1 or len(X) == 1
    assert shows(widget, (X.T @ X).ravel(), np.linalg.norm(X, 2)) and shows(widget, lstsq(X, y)[0])
    assert shows(widget, solve(X.T @ X + widget["alpha"] * np.eye(2), X.T @ y), times=2)
    assert widget.numbers["rank"] == 2 - singular and ("singular" in widget.message) == singular


def sigmoid(widget):
    value = 1 / (1 + np.exp(-widget["steepness"] * (widget["x"] - widget["x_0"])))
    assert shows(widget, value, widget["x"], widget["steepness"] * value * (1 - value), value)
    assert shows(widget, widget["a"], widget["b"], widget["c"])
    assert widget["steepness"] in abs(shown(widget)) and abs(widget["x_0"]) in abs(shown(widget))


def logistic_regression(widget):
    points, theta, alpha = widget.data["Points"], widget.theta, widget["alpha"]
    scores = points.design @ theta
    p = special.expit(scores)
    log_loss = widget["loss"] == "log-loss"
    loss = np.sum(np.logaddexp(0, scores) - points.y * scores) if log_loss else np.sum((p - points.y) ** 2)
    gradient = points.design.T @ ((p - points.y) * (1 if log_loss else 2 * p * (1 - p))) + 2 * alpha * theta * [0, 1, 1]
    assert shows(widget, theta, np.sum((p >= 0.5) != points.y)) and shows(widget, loss + alpha * theta[1:] @ theta[1:])
    assert shows(widget, gradient)
    if log_loss and not widget.message:
        fit = linear_model.LogisticRegression(C=0.5 / alpha if alpha else np.inf, solver="newton-cholesky", tol=1e-12)
        assert shows(widget, fit.fit(points.X, points.y).intercept_, fit.coef_[0])


def bias_and_variance(widget):
    grid = np.linspace(-1, 1, 61)
    assert widget.plot.truth(grid) == pytest.approx(wave(grid), abs=0.01)
    experiment(widget)


def experiment(widget):
    x, grid, noise = np.linspace(-1, 1, widget["count"]), np.linspace(-1, 1, 61), widget["noise"]
    X, tests = (np.vander(values, widget["degree"] + 1) for values in (x, grid))
    smoother, truth = tests @ solve(X.T @ X + widget["alpha"] * np.eye(X.shape[1]), X.T), widget.plot.truth
    terms = [np.mean((smoother @ truth(x) - truth(grid)) ** 2), noise**2 * np.sum(smoother**2) / 61, noise**2]
    assert shows(widget, terms, sum(terms)) and shows(widget, widget.numbers["simulated"])
    assert widget.numbers["simulated"] == pytest.approx([*terms, sum(terms)], rel=0.15, abs=0.002)


def bayesian_regression(widget):
    points, sigma, tau = widget.data["Points"], widget["sigma"], widget["tau"]
    X, y = points.design[: widget["count"]], points.y[: widget["count"]]
    # By conditioning the joint Gaussian of the weights and the targets.
    joint = tau**2 * X @ X.T + sigma**2 * np.eye(len(y))
    gain = tau**2 * solve(joint, X).T
    evidence = stats.multivariate_normal.logpdf(y, cov=joint) if len(y) else 0
    assert shows(widget, (tau**2 * (np.eye(2) - gain @ X)).ravel()) and shows(widget, gain @ y, times=2)
    assert shows(widget, evidence, evidence) and not widget.message


def ridge_shrinkage(widget):
    points, alpha = widget.data["Rows"], widget["alpha"]
    X = points.X - points.X.mean(axis=0)
    squares, directions = (part[..., ::-1] for part in np.linalg.eigh(X.T @ X))
    smoother = solve(X.T @ X + alpha * np.eye(X.shape[1]), X.T)
    ridge = abs(directions.T @ smoother @ points.y)
    assert shows(widget, np.trace(X @ smoother))
    assert shows(
        widget, squares**0.5, squares / (squares + alpha), abs(directions.T @ lstsq(X, points.y)[0]), ridge, ridge
    )


CHECKS = {
    widgets.BayesianRegression: bayesian_regression,
    widgets.RidgeShrinkage: ridge_shrinkage,
    widgets.LineAndCost: line_and_cost,
    widgets.Overfitting: overfitting,
    widgets.BasisFunctions: basis_functions,
    widgets.GradientDescent: gradient_descent,
    widgets.RidgeAndLasso: ridge_and_lasso,
    widgets.Rank: rank,
    widgets.Sigmoid: sigmoid,
    widgets.LogisticRegression: logistic_regression,
    widgets.BiasAndVariance: bias_and_variance,
}


@pytest.mark.parametrize("kind", CHECKS)
def test_the_numbers_are_right_at_both_ends_of_every_control(kind):
    widget = kind()
    first = widget.formulas
    for name, control in widget.controls.items():
        start, seen = widget[name], set()
        for value in ends(control):
            widget.set(**{name: value})
            CHECKS[kind](widget)
            seen.add((tuple(widget.formulas), widget.picture))
        assert all(len(set(part)) == len(ends(control)) for part in zip(*seen, strict=True)), f"{name} changes nothing"
        widget.set(**{name: start})
    for name, control in widget.controls.items():
        widget.set(**{name: ends(control)[0]})
    press(widget, "Reset")
    assert widget.formulas == first


@pytest.mark.parametrize("kind", CHECKS)
def test_a_slider_takes_and_shows_a_value_between_its_stops_and_one_beyond_them(kind):
    widget = kind()
    for name, control in sliders(widget).items():
        second, third, last = control.stops[1], control.stops[2], control.stops[-1]
        values = [last + 2] if isinstance(widget[name], int) else [0.3 * second + 0.7 * third, 1.37 * last]
        for value in (float(f"{value:.9g}") for value in values if value <= control.most):
            enter(widget, name, f"{value:.9g}")
            assert widget[name] == value == float(widget.get_state()["_controls"][name]["text"]) <= control.stops[-1]
            CHECKS[kind](widget)
        press(widget, "Reset")


@pytest.mark.parametrize(
    "kind", [kind for kind in CHECKS if kind not in (widgets.Rank, widgets.RidgeShrinkage, widgets.Sigmoid)]
)
def test_the_numbers_follow_what_is_dragged_added_and_removed(kind):
    widget = kind()
    check = CHECKS[kind] if kind is not widgets.BiasAndVariance else experiment
    for number in range(len(widget.planes())):
        plane = widget.get_state()["_planes"][number]
        left, bottom, width, height = plane["limits"]
        place, count = [left + 0.43 * width, bottom + 0.8 * height], len(plane["places"])
        before = widget.formulas
        send(widget, "move", plane=number, point=count // 2, place=place, held=True)
        check(widget)
        assert widget.formulas != before and widget.planes()[number].axes.viewLim.bounds == plane["limits"]
        drag(widget, count // 2, place, plane=number)
        places = widget.get_state()["_planes"][number]["places"]
        assert (abs(np.subtract(places[count // 2], place)) < np.array([width, height]) / 400).all()
        if plane["kinds"]:
            send(widget, "add", plane=number, kind=len(plane["kinds"]) - 1, place=[left + 0.66 * width, place[1]])
            check(widget)
            send(widget, "remove", plane=number, point=1)
            check(widget)
            assert widget.get_state()["_planes"][number]["places"][:-1] == places[:1] + places[2:]
            for _ in range(3):
                send(widget, "undo")
            assert widget.formulas == before and not widget.get_state()["_editor"]["undoable"]


def test_a_wrong_number_would_be_noticed():
    widget = widgets.LineAndCost(c=0, m=1)
    assert shows(widget, 60 / 59, 41 / 59, times=2)
    assert not shows(widget, 60 / 59, 41 / 59 + 0.001)

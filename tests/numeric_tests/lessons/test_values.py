"""The lambdified results give the values that exact arithmetic gives for the lectures' examples."""

import math

import numpy as np
import pytest

from derive.lessons import lesson
from numeric.lessons import Formulas
from numeric.lessons.references import flowers, iterated

x, y = np.array([0, 1, 2, 4, 6, 7]), np.array([1, 3, 1, 3, 7, 5])
X = np.column_stack([x**0, x])


def of(name):
    return Formulas(lesson(name))


def exactly(*values):
    return pytest.approx(values, rel=1e-12)


def test_the_best_line():
    assert of("normal-equations").solution(X=X, y=y) == exactly(60 / 59, 41 / 59)
    for line in (of("straight-line"), of("centring")):
        assert (line.intercept(x=x, y=y), line.slope(x=x, y=y)) == exactly(60 / 59, 41 / 59)
    assert of("straight-line").gram(x=x).tolist() == [[6, 20], [20, 106]]
    assert of("straight-line").moments(x=x, y=y).tolist() == [20, 94]


def test_ridge_with_the_intercept_penalised_and_free():
    ridge, given = of("ridge"), {"Z": x[:, None], "y": y, "alpha": 0.5}
    assert ridge.solution(X=X, y=y, alpha=0.5) == exactly(1000 / 1169, 844 / 1169)
    assert (ridge.free_intercept(**given), *ridge.free_slopes(**given)) == exactly(250 / 239, 164 / 239)


def test_ridge_does_little_against_an_outlier():
    wild = [*y[:-1], 105]
    slopes = [of("ridge").free_slopes(Z=x[:, None], y=wild, alpha=alpha)[0] for alpha in (0, 0.5)]
    assert np.round(slopes, 2).tolist() == [10.02, 9.89]


def test_the_gradient_at_zero():
    assert of("gradient").gradient(A=X, y=y, w=[0, 0]) == exactly(-20 / 3, -94 / 3)


def test_a_quintic_interpolates_and_overfits():
    basis = of("basis-functions")

    def errors(degree):
        A, unseen = (np.vander(inputs, degree + 1, increasing=True) for inputs in (x, [1, 3, 6]))
        w = basis.weights(A=A, y=y)
        return basis.loss(A=A, y=y, w=w), basis.loss(A=unseen, y=[2, 3, 5], w=w)

    assert basis.weights(A=np.vander(x, 3, increasing=True), y=y) == exactly(762 / 605, 67 / 165, 74 / 1815)
    assert errors(1)[1] == pytest.approx(446 / 10443)
    assert errors(5) == pytest.approx((0, 167 / 49), abs=1e-6)


def test_the_sum_of_four_bumps():
    value = of("basis-functions").bumps(x=0, mu=[-1, 0, 1, 2], w=[2, -4, 7, -5], a=1)
    assert value == pytest.approx(-4 + 9 / math.e - 5 / math.e**4)


@pytest.mark.parametrize(
    ("alpha", "signs", "weights"),
    [(0.5, [1, 1], (437 / 472, 335 / 472)), (0.5, [0, 1], (245 / 236, 325 / 472)), (6, [0, 1], (75 / 59, 73 / 118))],
)
def test_the_lasso(alpha, signs, weights):
    assert of("lasso").solution(X=X, y=y, alpha=alpha, s=signs) == exactly(*weights)


@pytest.mark.parametrize(
    ("species", "alpha", "weights"),
    [
        (("setosa", "versicolor"), 0.5, (-4.5422064, -0.9249429, 2.6803676)),
        (("versicolor", "virginica"), 0, (-37.058167, -2.5091244, 9.0982829)),
    ],
)
def test_newtons_method_on_iris(species, alpha, weights):
    points, step = flowers(*species), of("logistic-regression").penalised_newton
    found = iterated(
        lambda now: step(X=points.design, y=points.y, theta=now, alpha=alpha, d=[0, 1, 1]), np.zeros(3), 15
    )
    assert found == pytest.approx(weights, rel=1e-7)


def test_the_sigmoid_surface_is_one_half_on_the_diagonal():
    assert of("sigmoid").surface(x_1=3, x_2=3, a=-1, b=1, c=0) == 0.5
    assert of("sigmoid").boundary(x_1=3, a=-1, b=1, c=0) == 3

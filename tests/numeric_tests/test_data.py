import numpy as np
import pandas as pd
import pytest

from derive.errors import InputError
from numeric import data


def test_the_six_points_have_the_sums_of_the_lecture():
    points = data.six_points()
    assert (points.design.T @ points.design).tolist() == [[6, 20], [20, 106]]
    assert (points.design.T @ points.y).tolist() == [20, 94]


@pytest.mark.parametrize(
    ("load", "shape", "counts"),
    [(data.iris, (150, 4), [50, 50, 50]), (data.penguins, (342, 4), [151, 68, 123])],
)
def test_species_data_is_complete(load, shape, counts):
    loaded = load()
    assert loaded.X.shape == shape and np.isfinite(loaded.X).all()
    assert np.bincount(loaded.y.astype(int)).tolist() == counts


def test_classes_are_numbered_in_the_order_asked_for():
    pair = data.iris().select("petal length").only("virginica", "setosa")
    assert pair.x[pair.y == 0].min() > pair.x[pair.y == 1].max()


def test_an_unknown_feature_lists_the_real_ones():
    with pytest.raises(InputError, match="bill length, bill depth"):
        data.penguins().select("beak")


def test_standardising_leaves_a_constant_feature_at_zero():
    assert data.dataset([[1, 5], [3, 5]], [0, 1]).standardised().X.tolist() == [[-1, 0], [1, 0]]


def test_noise_follows_its_seed_and_its_size():
    assert (data.noisy(seed=1).y == data.noisy(seed=1).y).all()
    assert (data.noisy(seed=1).y != data.noisy(seed=2).y).all()
    many = data.noisy(5000, noise=0.2)
    assert np.std(many.y - data.wave(many.x)) == pytest.approx(0.2, rel=0.05)


def test_a_data_frame_keeps_its_names():
    frame = pd.DataFrame({"age": [1, 2], "mass": [3, 4], "kind": ["b", "a"]})
    made = data.dataset(frame[["age", "mass"]], frame["kind"], classify=True)
    assert (made.features, made.target, made.classes, made.y.tolist()) == (("age", "mass"), "kind", ("a", "b"), [1, 0])


def test_numeric_classes_are_ordered_as_numbers():
    assert data.dataset([1, 2], [10, 9], classify=True).y.tolist() == [1, 0]


@pytest.mark.parametrize(
    ("X", "y", "classify", "cause"),
    [
        ([1, 2], [1], False, "2 rows, but y has 1"),
        ([1, np.nan], [1, 2], False, "row 2 of X"),
        ([1, "a"], [1, 2], False, "only numbers"),
        ([], [], False, "a row for each point"),
        (3, 4, False, "single number"),
        ([1, 2], ["a", None], True, "row 2 of y has no class"),
    ],
)
def test_bad_data_is_refused_with_its_cause(X, y, classify, cause):
    with pytest.raises(InputError, match=cause):
        data.dataset(X, y, classify=classify)

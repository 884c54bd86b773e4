import json
import warnings
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn import linear_model

import numeric
from derive.errors import InputError
from numeric.fitting import comparing, formulas

x = np.array([0, 1, 2, 4, 6, 7])
y = np.array([1, 3, 1, 3, 7, 5])
labels = np.array(["no", "yes", "no", "no", "yes", "yes"])


def problem(model):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(60, 3))
    target = X @ [2, 0, -1] + 1 + rng.normal(size=60)
    return X, target > 1 if model == "logistic" else target


@pytest.mark.parametrize("options", [{}, {"intercept": False}, {"penalise_intercept": True}, {"degree": 2}])
@pytest.mark.parametrize(
    ("model", "alpha"), [("ols", 0), ("ridge", 3), ("ridge", 0), ("lasso", 20), ("logistic", 0), ("logistic", 2)]
)
def test_the_three_ways_agree_on_benign_data(model, alpha, options):
    fit = numeric.fit(*problem(model), model=model, alpha=alpha, **options)
    assert (fit.derived.cause, fit.scikit_learn.cause) == ("", "")
    assert min(fit.derived.agreement, fit.scikit_learn.agreement) >= 10


@pytest.mark.parametrize(("model", "field"), [("ridge", "solution"), ("lasso", "gradient"), ("logistic", "gradient")])
def test_a_wrong_formula_is_caught_and_not_blamed_on_rounding(monkeypatch, model, field):
    def wrong(chosen):
        right = formulas.formulas(chosen)
        return replace(right, **{field: getattr(right, field) + formulas.theta})

    monkeypatch.setattr(comparing, "formulas", wrong)
    fit = numeric.fit(*problem(model), model=model, alpha=1)
    assert fit.derived.agreement < 3
    assert "not known" in fit.derived.cause


@pytest.mark.parametrize(
    ("target", "options", "cause"),
    [
        (y, {"model": "lasso", "alpha": 0.5}, "alpha=0.5 is α = 6 here"),
        (y, {"model": "ridge", "penalise_intercept": True}, "leaves the intercept out of the penalty"),
        (labels, {"model": "logistic"}, "penalises by default"),
        (labels, {"model": "logistic", "alpha": 0.5}, "tolerance of 0.0001"),
    ],
)
def test_the_default_call_is_explained(target, options, cause):
    assert cause in numeric.fit(x, target, **options).defaults.cause


def test_timestamps_defeat_the_floats_and_the_causes_are_named():
    t = 1_700_000_000 + np.arange(20)
    fit = numeric.fit(t, np.arange(20) ** 3, degree=3)
    assert fit.coefficients.tolist() == [-4.913e27, 8.67e18, -5.1e9, 1]
    assert fit.predict(t) == pytest.approx(np.arange(20) ** 3, abs=1e-9)
    assert "nearly collinear" in fit.derived.cause
    assert "instead of 3" in fit.defaults.cause


def test_collinear_columns_are_named_and_the_formula_does_not_apply():
    fit = numeric.fit({"m": x, "other": x**2, "cm": 100 * x, "y": y}, "y")
    assert (fit.unique, fit.dependent, fit.derived.values) == (False, ["m", "cm"], None)
    assert "collinear or constant: m, cm" in fit.to_text(200)


def test_only_sure_digits_are_printed():
    fit = numeric.fit(1.7e9 + x / 10, labels, model="logistic")
    assert fit.digits.max() < 8
    shown = next(line for line in fit.to_text().splitlines() if line.startswith("x ")).split()[1]
    assert shown == f"{fit.coefficients[1]:.{fit.digits[1]}g}"
    assert float(shown) == pytest.approx(10 * numeric.fit(x, labels, model="logistic").coefficients[1], rel=1e-3)
    assert "sure of as few as" in fit.to_text(200)


@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_json_stays_valid_when_floats_overflow(scale):
    report = json.loads(json.dumps(numeric.fit(x * scale, y).to_json(), allow_nan=False))
    assert report["coefficients"] == pytest.approx([60 / 59, 41 / 59 / scale], rel=1e-14, abs=0)
    assert "range of 64-bit floats" in report["derived"]["cause"]


def test_a_frame_gives_the_same_as_arrays():
    frame = pd.DataFrame({"Size": x, "name": list("abcdef"), "Price": y})
    for fit in (numeric.fit(frame, "price", ["size"]), numeric.fit(frame[["Size"]], frame["Price"])):
        assert (fit.names, fit.coefficients.tolist()) == (["intercept", "Size"], [60 / 59, 41 / 59])


@pytest.mark.parametrize(
    ("data", "target", "options", "message"),
    [
        (pd.DataFrame({"x": [1, None], "y": [1, 2]}), "y", {}, "row 1 .*column 'x'"),
        (pd.DataFrame({"x": pd.to_datetime(["2020-01-01"] * 2), "y": [1, 2]}), "y", {}, "row 0 .*column 'x'"),
        (pd.DataFrame({"x": x}), pd.Series(y)[::-1], {}, "different indexes"),
        ({"x": x, "y": y}, "z", {}, "The columns are 'x', 'y'"),
        ({"x": x, "y": y}, "y", {"features": ["x", "Y"]}, "is the target"),
        (x, "y", {}, "no names"),
        (x, y, {"alpha": 1}, "ols has no penalty"),
        (x, y, {"model": "ridge", "alpha": -1}, "0 or more"),
        (x, y, {"degree": 0}, "1 or more"),
        (x, y, {"degree": 10**9}, "at most"),
        (x, y, {"model": "logistic"}, "two classes"),
    ],
)
def test_bad_input_is_refused(data, target, options, message):
    with pytest.raises(InputError, match=message):
        numeric.fit(data, target, **options)


def test_a_notebook_gets_formulas_and_the_names_stay_text():
    page = numeric.fit({"<b>$a|b$": x, "y": y}, "y")._repr_markdown_()
    assert r"$$E(\boldsymbol{\theta}) = " in page
    assert "<b>" not in page
    assert "$a" not in page


def test_the_plot_shows_the_residuals():
    _, residuals = numeric.fit(x, y).plot().axes
    assert residuals.collections[0].get_offsets()[:, 1].tolist() == pytest.approx(y - (60 + 41 * x) / 59)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"intercept": False},
        {"degree": 3},
        {"model": "ridge", "degree": 2, "penalise_intercept": True},
        {"model": "lasso"},
        {"model": "logistic", "alpha": 1},
    ],
)
@pytest.mark.parametrize("column", [lambda x: 5 * x, lambda x: 1e5 * x, np.ones_like, np.zeros_like])
def test_the_printed_call_gives_the_printed_coefficients(options, column):
    X, target = problem(options.get("model"))
    X[:, 0] = column(X[:, 0])
    fit = numeric.fit(X, target, **options)
    lines = fit.to_text(60).partition("scikit-learn  ")[2].partition("\n\n")[0].splitlines()
    names = {**vars(linear_model), "np": np, "X": X, "y": target}
    *preparation, last = map(str.strip, lines)
    with warnings.catch_warnings(action="ignore"):
        exec("\n".join([*preparation, last if "model" in last else f"model = {last}"]), names)
    model = names["model"]
    found = np.r_[np.ravel(model.intercept_)[: model.fit_intercept], model.coef_.ravel()]
    assert found == pytest.approx(fit.scikit_learn.values, rel=1e-9, abs=0)

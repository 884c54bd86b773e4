import json
from pathlib import Path

import pytest

from tests.chalkproof_tests.running import chalkproof


@pytest.fixture(autouse=True)
def points(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("points.csv").write_text("x,y,size\n0,1,small\n1,3,small\n2,1,small\n4,3,big\n6,7,big\n7,5,big\n")


def fit(*arguments):
    return chalkproof("fit", "points.csv", "--features", "x", *arguments)


def test_json_has_the_direct_solve_and_the_comparisons():
    report = json.loads(fit("--target", "y", "--model", "ridge", "--alpha", "0.5", "--json").out)
    assert (report["coefficients"], report["unique"]) == ([250 / 239, 164 / 239], True)
    assert report["derived"]["coefficients"] == pytest.approx(report["coefficients"])
    assert report["scikit_learn"]["call"] == "Ridge(alpha=0.5).fit(X, y)"


def test_decimal_text_keeps_digits_that_floats_lose():
    rows = (f"1700000000.00000000{k},{3 * k}\n" for k in range(5))
    Path("points.csv").write_text("x,y\n" + "".join(rows))
    assert json.loads(fit("--target", "y", "--json").out)["coefficients"] == [-5.1e18, 3e9]


def test_separable_classes_exit_with_1_until_there_is_a_penalty():
    run = fit("--target", "size", "--model", "logistic", "--plot", "fit.png")
    assert (run.status, run.out, Path("fit.png").exists()) == (1, "", False)
    assert "no finite fit exists" in run.err
    assert fit("--target", "size", "--model", "logistic", "--alpha", "1", "--plot", "fit.png").status == 0
    assert Path("fit.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--target", "price"], "The columns are 'x', 'y', 'size'"),
        (["--target", "size"], "line 2, column 3"),
        (["--target", "y", "--model", "tree"], "choose from"),
        (["--target", "y", "--plot", "points.csv"], "must end in"),
        (["--target", "y", "--plot", "nowhere/fit.png"], "no folder"),
    ],
)
def test_bad_input_exits_with_2(arguments, message):
    run = fit(*arguments)
    assert (run.status, run.out) == (2, "")
    assert message in run.err

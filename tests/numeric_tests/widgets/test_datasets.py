"""Pasted and dragged data are used as they are, and stay."""

import numpy as np
import pytest

from numeric import widgets
from numeric.data import dataset
from numeric.tables import read_pasted
from numeric.widgets.datasets import written
from tests.numeric_tests.widgets.shown import box_text, drag, edit, enter, press, send, shows

LINE = "0, 1\n1, 4\n2, 7"
EIGHT = "\n".join(f"{100 + x}, {x * x}" for x in range(8))


def test_a_spreadsheets_rows_keep_their_thousands_and_their_names_or_are_refused():
    widget = widgets.LineAndCost()
    edit(widget, "950\t214,500\n1,200\t262,000\n1,500\t330,000")
    assert "could be 214500 or 214.5" in widget.message and shows(widget, 60 / 59, 41 / 59)
    edit(widget, "area\tprice\n950\t214,500.00\n1,200\t262,000.00\n1,500\t330,000.00")
    assert shows(widget, np.polyfit([950, 1200, 1500], [214_500, 262_000, 330_000], 1)[::-1], times=2)
    assert (widget.plot.axes[0].get_xlabel(), widget.plot.axes[0].get_ylabel()) == ("area", "price")


@pytest.mark.parametrize(
    "points",
    [
        dataset([1.125, 980, -2.5e-7], [1e17, 0.001, 12.345]),
        dataset([[0, 1], [1.125, 2], [3, 4]], ["a, b", 'say "c"', "a, b"], classify=True),
    ],
)
def test_the_editors_own_text_reads_back_the_same(points):
    again = read_pasted(written(points), points)
    assert (again.X.tolist(), again.y.tolist(), again.classes) == (points.X.tolist(), points.y.tolist(), points.classes)


@pytest.mark.parametrize(
    ("kind", "text", "others"),
    [
        (widgets.LineAndCost, LINE, {"centred": True}),
        (widgets.BasisFunctions, EIGHT, {"seed": 3}),
        (widgets.Rank, "1 2 3\n2 1 0\n0 1 1", {"seed": 3}),
        (widgets.RidgeAndLasso, LINE, {"penalise_intercept": True}),
        (widgets.BiasAndVariance, LINE, {"seed": 3}),
    ],
)
def test_pasted_data_outlast_a_reset_a_seed_and_a_look_at_other_data(kind, text, others):
    widget = kind()
    example = widget["dataset"]
    edit(widget, text)
    formulas, name = widget.formulas, widget["dataset"]
    widget.set(**others)
    assert box_text(widget) == text
    widget.set(dataset=example)
    if widget.planes():
        drag(widget, 1, widget.get_state()["_planes"][0]["places"][2] + np.array([0.05, 0.5]))
    widget.set(dataset=name)
    press(widget, "Reset")
    assert box_text(widget) == text and widget.formulas == formulas


def test_one_paste_does_not_replace_another():
    widget = widgets.LineAndCost()
    edit(widget, LINE)
    edit(widget, EIGHT)
    edit(widget, EIGHT + "\n108, 64")
    assert list(widget.controls["dataset"].options) == ["six points", "pasted data", "pasted data 2"]
    widget.set(dataset="pasted data")
    assert shows(widget, 1, 3, 1, 3)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("0, 1\n2, <img>", "line 2"),
        ("0, 1\n2, nan", "line 2"),
        ("0, 1, 2", "a point needs 2 values"),
        ("", "no points"),
        ("3, 1\n3, 2", "same x, so the fit is singular"),
        ("0, 1\n1e200, 2", "change the units"),
        ("0, 1\n1e-200, 2", "change the units"),
    ],
)
def test_refused_text_stays_with_its_cause_until_it_is_discarded(text, cause):
    widget = widgets.LineAndCost()
    before = box_text(widget)
    edit(widget, text)
    assert cause in widget.message
    enter(widget, "centred", True)
    press(widget, "Reset")
    widget.set(c=0, m=1)
    assert shows(widget, 12 / 6) and box_text(widget) == text and cause in widget.get_state()["_editor"]["refusal"]
    send(widget, "discard")
    assert box_text(widget) == before


def test_rank_shows_the_rows_that_were_typed_or_passed():
    X = np.array([[1, 2], [2, 1], [0, 1]])
    widget = widgets.Rank()
    widget.set(collinearity=0.9, rows=2)
    edit(widget, "1 2 3\n2 1 0\n0 1 1")
    for shown in (widget, widgets.Rank(X, [3, 0, 1])):
        assert shows(shown, (X.T @ X).ravel()) and not shown.message
    press(widget, "Reset")
    assert widget["collinearity"] == 0 and widget["rows"] == 3
    widget.set(collinearity=0.5)
    assert "not your rows" in widget.message


def test_overfitting_holds_out_pasted_points_as_it_does_from_python():
    widget, x = widgets.Overfitting(degree=2), np.arange(8)
    edit(widget, "0 1\n1 0\n2 5\n3 3")
    drag(widget, 0, [0, 2])
    edit(widget, EIGHT)
    assert widget.formulas == widgets.Overfitting(100 + x, x * x, degree=2).formulas
    assert widget.data["Test points"].x.tolist() == [102, 106] and "held out" in widget.message


def test_overfitting_keeps_test_points_that_belong_to_the_training_points():
    widget = widgets.Overfitting()
    edit(widget, box_text(widget) + "\n8, 6")
    assert widget.data["Test points"].x.tolist() == [1, 3, 6]
    send(widget, "write", box="Test points", text="103.5, 12")
    edit(widget, EIGHT)
    assert widget.data["Test points"].x.tolist() == [103.5] and len(widget.data["Training points"].y) == 8


def test_a_centred_point_goes_where_it_is_dragged():
    widget = widgets.LineAndCost(centred=True)
    drag(widget, 2, [1.0, 2.0], [0.5, 3.0])
    assert widget.get_state()["_planes"][0]["places"][2] == pytest.approx([0.5, 3], abs=0.01)
    assert np.delete(widget.data["Points"].x, 2).tolist() == [0, 1, 4, 6, 7]


def test_a_move_along_one_axis_keeps_the_other_coordinate_and_the_controls():
    widget = widgets.LineAndCost([0.123456789, 1, 2], [0, 1, 3], c=0.25, m=1)
    drag(widget, 0, [0.123456789, 2.00004])
    assert (widget.data["Points"].x[0], widget.data["Points"].y[0], widget["c"]) == (0.123456789, 2, 0.25)


def test_a_point_let_go_at_the_edge_widens_the_view():
    widget = widgets.LineAndCost()
    right = widget.plot.axes[0].get_xlim()[1]
    drag(widget, 5, [right, 5])
    assert widget.plot.axes[0].get_xlim()[1] > right + 0.3


@pytest.mark.parametrize(
    "make",
    [
        lambda: widgets.LineAndCost([0, 1], [0, 1]),
        lambda: widgets.Overfitting([0, 1], [0, 1], test=([2], [2])),
        lambda: widgets.LogisticRegression([[0, 0], [1, 2], [2, 1]], [0, 0, 1], alpha=1),
    ],
)
def test_the_last_points_that_a_picture_needs_cannot_be_removed(make):
    widget = make()
    before = widget.formulas
    send(widget, "remove", plane=0, point=len(widget.get_state()["_planes"][0]["places"]) - 1)
    assert "stay as they were" in widget.message and widget.formulas == before


@pytest.mark.parametrize("kind", [widgets.RidgeAndLasso, widgets.RidgeShrinkage])
def test_data_with_another_number_of_features_need_no_new_figure_and_look_as_in_a_new_widget(kind, monkeypatch):
    widget = kind()
    first, second = widget.controls["dataset"].options
    fresh = {second: kind(dataset=second).picture, first: widget.picture}
    monkeypatch.setattr(kind, "PLOT", None)
    for name, picture in fresh.items():
        enter(widget, "dataset", name)
        assert widget.picture == picture


def test_a_pasted_header_renames_the_bars_and_the_paths():
    widget = widgets.RidgeAndLasso([[0, 1], [1, 0], [2, 3], [3, 1]], [1, 2, 4, 3])
    before = widget.picture
    edit(widget, "age, dose, y\n" + box_text(widget))
    [legend] = widget.plot.figure.legends
    assert [text.get_text() for text in legend.get_texts()] == ["age", "dose", "exactly 0"]
    assert [text.get_text() for text in widget.plot.axes[0].get_xticklabels()] == ["age", "dose"]
    assert widget.picture != before

import subprocess
import sys

import numpy as np
import pytest
from matplotlib.text import Text

from derive.errors import InputError
from derive.lessons import NAMES
from derive.lessons.examples import INPUTS, TARGETS
from numeric.data import dataset, held_out_points, six_points
from numeric.figures import FIGURES, figure, figures_of, style
from numeric.figures.contours import Bowl, ellipses
from numeric.figures.lines import LineAndCost
from numeric.figures.refitting import for_phone, for_slides
from numeric.figures.sigmoids import decision_line


def curve(name, label, panel=0):
    (line,) = (line for line in figure(name).draw().axes[panel].lines if line.get_label() == label)
    return np.array(line.get_data(), dtype=float)


def test_the_lessons_name_every_figure_and_each_names_one():
    named = [[item.name for item in figures_of(lesson)] for lesson in NAMES]
    assert all(named)
    assert {name for names in named for name in names} == set(FIGURES)


@pytest.mark.parametrize("name", FIGURES)
def test_a_figure_has_labels_and_a_legend_inside_its_edges(name):
    check_layout(figure(name).draw())
    assert figure(name).caption.count("$") % 2 == 0


@pytest.mark.slow
@pytest.mark.parametrize("name", FIGURES)
def test_on_a_phone_and_on_slides_a_figure_still_fits_and_its_panels_have_room(name):
    for drawn in (for_phone(figure(name).draw()), *for_slides(figure(name).draw, 5.6, 2.3)):
        check_layout(drawn)
        assert sum(axes.get_position().size.prod() for axes in drawn.axes) > 0.25


def check_layout(drawn):
    drawn.draw_without_rendering()
    legends = drawn.legends + [axes.get_legend() for axes in drawn.axes if axes.get_legend()]
    assert legends and any(axes.get_xlabel() for axes in drawn.axes) and any(axes.get_ylabel() for axes in drawn.axes)
    labels: list[Text] = [axis.label for axes in drawn.axes for axis in (axes.xaxis, axes.yaxis)]
    for part in legends + [label for label in labels if label.get_text()]:
        assert all(drawn.bbox.padded(1).contains(*corner) for corner in part.get_window_extent().corners())


@pytest.mark.parametrize(("format", "start"), [("png", b"\x89PNG"), ("pdf", b"%PDF"), ("svg", b"<?xml")])
def test_a_figure_is_saved_in_each_format(format, start):
    assert figure("line-and-residuals").render(format).startswith(start)


def test_what_moves_in_a_widget_is_drawn_in_a_handout():
    plot = LineAndCost(six_points())
    assert style.render(plot.at(0, 1)) != style.render(plot.at(2, 0))


def test_an_unknown_figure_lists_the_real_ones():
    with pytest.raises(InputError, match="overfitting"):
        figure("overfit")


def test_drawing_leaves_pyplot_and_the_global_settings_alone():
    script = (
        "import sys, matplotlib; before = repr(dict.items(matplotlib.rcParams));"
        "from numeric.figures import figure;"
        "figure('sigmoid-surface').render(); assert 'matplotlib.pyplot' not in sys.modules;"
        "assert repr(dict.items(matplotlib.rcParams)) == before"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_the_quintic_passes_through_the_six_points():
    points = six_points()
    assert np.interp(points.x, *curve("overfitting", "polynomial")) == pytest.approx(points.y, abs=0.01)


def test_the_bumps_sum_to_the_value_of_the_lecture_at_zero():
    assert np.interp(0, *curve("radial-bumps", "their sum")) == pytest.approx(-4 + 9 / np.e - 5 / np.e**4, abs=0.01)


@pytest.mark.parametrize(("model", "slope"), [("OLS", 10.02), ("ridge", 9.89)])
def test_ridge_does_little_against_the_outlier(model, slope):
    x, y = curve("ridge-outlier", model)
    assert np.ptp(y) / np.ptp(x) == pytest.approx(slope, abs=0.005)


def test_the_soft_threshold_is_flat_within_half_of_alpha():
    x, y = curve("soft-threshold", "lasso")
    assert y == pytest.approx(np.sign(x) * np.maximum(abs(x) - 1, 0))


def test_the_tikhonov_curves_lie_in_order():
    bound, cost, error = (line.get_ydata() for line in figure("tikhonov-bound").draw().axes[0].lines)
    assert (np.array(error) < cost).all() and (np.array(cost) < bound).all()


def test_the_cost_is_level_along_a_contour():
    bowl = Bowl(dataset([1, 2, 5, 9], [2, -1, 4, 3]))
    contour = np.array(ellipses(bowl.hessian, bowl.best, np.array([0.7]), bowl.reach)).T[:-1]
    costs = [np.mean((bowl.X @ theta - bowl.y) ** 2) for theta in contour]
    assert costs == pytest.approx([bowl.cost(bowl.best) + 0.7] * len(costs))


@pytest.mark.parametrize(
    ("weights", "ends"),
    [
        ((-1, 1, 0), [[-2, 2], [-2, 2]]),
        ((2, 0, -2), [[1, 1], [-2, 2]]),
        ((0, 1, 1), [[-2, 2], [-1, -1]]),
        ((1, 1, 9), [[], []]),
        ((0, 0, 0), [[], []]),
    ],
)
def test_the_decision_line_is_cut_to_its_box(weights, ends):
    assert decision_line(*weights, (-2, 2), (-2, 2)).tolist() == ends


@pytest.mark.parametrize(("panel", "cubic"), [(1, [1, 0, 0, 0]), (2, [4, 0, -3, 0]), (3, [15, 15, 6, 1])])
def test_each_family_of_polynomials_is_drawn_over_its_own_axis(panel, cubic):
    x, y = curve("basis-families", r"$\varphi_4$", panel)
    assert y == pytest.approx(np.polyval(cubic, x))


def test_the_points_that_the_captions_list_are_those_that_are_drawn():
    assert (tuple(six_points().x), tuple(six_points().y)) == (INPUTS, TARGETS)
    test = held_out_points()
    assert all(f"({x:g}, {y:g})" in figure("overfitting").caption for x, y in zip(test.x, test.y, strict=True))

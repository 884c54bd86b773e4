"""The widgets and the notebooks under a real pointer and keyboard. One server and one browser serve all the tests."""

import io
import os
import re

import nbformat
import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from chalkproof.commands.explore import packaged_notebooks
from tests.chalkproof_tests.jupyterlab import CHROMIUM, PATIENCE, Notebook, blank_notebook, chromium, jupyterlab

pytestmark = pytest.mark.slow
expect.set_options(timeout=PATIENCE * 250)
IMPORTS = "import derive, numeric\nfrom numeric import widgets"


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    if not CHROMIUM:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("there is no Chromium on PATH")
    folder = tmp_path_factory.mktemp("course")
    for name in ("scratch", "saved"):
        blank_notebook(folder / f"{name}.ipynb")
    with jupyterlab(folder) as server, chromium() as browser:
        yield browser, server


@pytest.fixture(scope="module")
def scratch(lab):
    notebook = Notebook(*lab, "scratch.ipynb")
    notebook.run(IMPORTS)
    yield notebook
    notebook.close()


@pytest.fixture
def book(scratch):
    yield scratch
    errors, scratch.errors = scratch.errors, []
    assert errors == []


def box(widget, label):
    return widget.get_by_role("textbox", name=f"{label}, value")


def type_in(widget, label, text):
    box(widget, label).fill(text)
    box(widget, label).press("Enter")


def press(widget, label):
    widget.get_by_role("button", name=label).click()


def paste(widget, text):
    if not widget.locator("textarea").first.is_visible():
        widget.get_by_text("Edit the data").click()
    widget.locator("textarea").first.fill(text)
    press(widget, "Use these points")


def says(widget, *texts):
    for text in texts:
        expect(widget).to_contain_text(text, use_inner_text=True)


def best_line(x, y):
    slope, intercept = np.polyfit(x, y, 1)
    return f"direct solve: ({intercept:.5g}, {slope:.5g})".replace("-", "−")


def test_a_typed_value_is_used_and_a_refused_one_is_taken_back(book):
    widget = book.show("widgets.RidgeAndLasso(alpha=0.7)")
    expect(box(widget, "penalty α")).to_have_value("0.7")
    type_in(widget, "penalty α", "0.5")
    says(widget, f"{164 / 239:.5g}")
    type_in(widget, "penalty α", "-3")
    says(widget, "alpha cannot be -3", f"{164 / 239:.5g}")
    expect(box(widget, "penalty α")).to_have_value("0.5")


def test_sliders_are_long_and_agree_with_the_formula(book):
    widget = book.show("widgets.LineAndCost()")
    assert widget.get_by_role("slider").first.bounding_box()["width"] > 300
    type_in(widget, "intercept c", "1.0169")
    says(widget, "x + 1.0169")
    press(widget, "Best fit")
    says(widget, "0.69492x + 1.0169", "+ 18.994 =")
    expect(box(widget, "slope m")).to_have_value("0.69492")
    widget.get_by_role("checkbox").click()
    says(widget, "= (0, 0.69492)", "direct solve: (0, 0.69492)")


def test_pasted_rows_are_read_rightly_or_refused_and_no_text_is_lost(book):
    widget, refused = book.show("widgets.LineAndCost()"), "950\t214,500\n1,200\t262,000\n1,500\t330,000"
    paste(widget, refused)
    widget.get_by_role("checkbox").click()
    says(widget, "direct solve: (0, 0.69492)", "could be 214500 or 214.5")
    expect(widget.locator("textarea")).to_have_value(refused)
    paste(widget, text := "area\tprice\n" + refused.replace(",", ""))
    press(widget, "Reset")
    says(widget, best_line([950, 1200, 1500], [214_500, 262_000, 330_000]))
    expect(widget.locator("textarea")).to_have_value(text)


def test_rank_shows_typed_rows_which_no_seed_replaces(book):
    widget = book.show("widgets.Rank()")
    paste(widget, "1 2 3\n2 1 0\n0 1 1")
    expect(widget.locator(".matrix td")).to_have_text(["5", "4", "4", "6"])
    expect(widget.get_by_label("seed")).to_be_disabled()


def test_overfitting_holds_out_some_pasted_points(book):
    widget = book.show("widgets.Overfitting(degree=2)")
    paste(widget, "\n".join(f"{100 + x}, {x * x}" for x in range(8)))
    says(widget, "Every fourth", re.compile(r"on the test points: 0\s"))


@pytest.mark.parametrize("kind", ["RidgeAndLasso", "LogisticRegression"])
def test_identical_columns_are_reported(kind, book):
    says(book.show(f"widgets.{kind}([[k, k] for k in range(6)], [0, 0, 1, 0, 1, 1])"), "not unique")


def test_tall_bars_end_inside_the_picture(book):
    widget = book.show("w = widgets.BiasAndVariance(degree=9, alpha=0, noise=1, count=10); w")
    says(widget, "= 7.4523")
    heights = [book.pixel(widget, "w", 1, 2.8, height) for height in (7.2, 7.8)]
    page = Image.open(io.BytesIO(book.page.screenshot())).convert("L")
    assert [page.getpixel(place) < 150 for place in heights] == [True, False]


def test_every_diabetes_weight_is_in_view_with_its_name(book):
    widget = book.show("widgets.RidgeAndLasso(dataset='diabetes')")
    expect(widget.get_by_role("row").filter(has_text="s5")).to_contain_text("24.2")
    assert widget.locator("table").bounding_box()["width"] < widget.bounding_box()["width"]


def test_the_pointer_drags_adds_and_removes_points_and_drags_the_line(book):
    widget, mouse = book.show("w = widgets.LineAndCost(); w"), book.page.mouse
    mouse.move(*book.pixel(widget, "w", 0, 4, 3))
    mouse.down()
    mouse.move(*book.pixel(widget, "w", 0, 3, 8), steps=5)
    expect(widget).not_to_contain_text("0.69492")  # before the release
    mouse.up()
    mouse.click(*book.pixel(widget, "w", 0, 5, 0))
    expect(widget.locator("textarea")).to_have_value(re.compile(r"(.*\n){6}"))
    mouse.dblclick(*book.pixel(widget, "w", 0, 0, 1), delay=20)
    expect(widget.locator("textarea")).to_have_value(re.compile(r"^1, 3\n"))
    points = np.loadtxt(widget.locator("textarea").input_value().splitlines(), delimiter=",")
    assert points == pytest.approx(np.array([[1, 3], [2, 1], [3, 8], [6, 7], [7, 5], [5, 0]]), abs=0.1)
    says(widget, best_line(*points.T))

    before = box(widget, "slope m").input_value()
    mouse.click(*book.pixel(widget, "w", 1, 2, 0.2))
    expect(box(widget, "slope m")).not_to_have_value(before)
    assert [float(box(widget, name).input_value()) for name in ("intercept c", "slope m")] == pytest.approx(
        [2, 0.2], abs=0.15
    )
    for _ in range(3):
        press(widget, "Undo")
    says(widget, "direct solve: (1.0169, 0.69492)")


def test_the_keyboard_does_all_that_the_pointer_does(book):
    widget, keys = book.show("widgets.LineAndCost(c=0, m=1)"), book.page.keyboard
    text = widget.locator("textarea")
    widget.get_by_role("button", name="Reset").focus()
    for key in ("Tab", "n", "Shift+ArrowUp", "Shift+ArrowUp"):
        keys.press(key)
    expect(text).to_have_value(re.compile(r"^0, 1\n1, 5.4\n2, 1\n"))
    says(widget, "Point 2 of 6 at (1, 5.4)")
    keys.press("Delete")
    says(widget, "Point 2 of 5 at (2, 1)", best_line([0, 2, 4, 6, 7], [1, 1, 3, 7, 5]))
    keys.press("a")
    says(widget, "Point 6 of 6")
    for key in ("n", "ArrowRight"):
        keys.press(key)
    expect(box(widget, "intercept c")).not_to_have_value("0")
    expect(box(widget, "slope m")).to_have_value("1")
    widget.get_by_role("button", name="Best fit").press("Enter")
    expect(box(widget, "slope m")).not_to_have_value("1")
    widget.get_by_text("Edit the data").press("Enter")
    expect(text).to_be_visible()
    assert book.page.locator(".jp-Cell").count() == 1  # JupyterLab's own A would have added one


def test_a_quick_drag_on_a_slow_kernel_leaves_no_queue(book):
    widget = book.show(
        "import time\nw, reports = widgets.Overfitting(), []\nreport = w.report\n"
        "w.report = lambda: (reports.append(time.sleep(0.5)), report())[1]\nw"
    )
    start, end = book.pixel(widget, "w", 0, 4, 3), book.pixel(widget, "w", 0, 5, 8)
    book.page.mouse.move(*start)
    book.page.mouse.down()
    book.page.mouse.move(*end, steps=40)
    book.page.mouse.up()
    expect(widget.locator("textarea").first).not_to_have_value(re.compile("4, 3"))
    assert float(book.ask("w.data['Training points'].y[3].item()")) == pytest.approx(8, abs=0.1)
    assert int(book.ask("len(reports)")) < 20


def test_no_verdict_stands_under_a_formula_that_it_is_not_about(book):
    widget = book.show("widgets.OwnFormula()")
    formula = widget.get_by_label("formula", exact=True)
    formula.fill(r"\nabla_w \|Xw - y\|^2 = X^\top (Xw - y)")
    expect(widget.get_by_text("proved")).to_be_hidden()
    formula.press("Shift+Enter")
    says(widget, "refuted")
    formula.fill(r"\|X\theta - y\|^2")
    press(widget, "Check")
    says(widget, "does not depend on w", "θ")
    formula.fill("<i id=typed>w</i>")
    press(widget, "Check")
    says(widget, "<i id=typed>")
    assert widget.locator("#typed").count() == 0


def test_a_users_names_stay_text(book):
    widget = book.show("widgets.RidgeAndLasso()")
    paste(widget, "<i id=typed>\\(a\\)\ty\n0\t1\n1\t3\n2\t4")
    expect(widget.get_by_role("row").first).to_contain_text("<i id=typed>\\(a\\)")
    assert widget.locator("#typed").count() == 0


def test_pictures_are_dark_in_the_dark_theme(book):
    book.command("apputils:change-theme", theme="JupyterLab Dark")
    expect(book.page.locator("body")).to_have_attribute("data-jp-theme-light", "false")
    expect(book.page.locator("#jupyterlab-splash")).to_be_hidden()
    for source in ("widgets.LineAndCost()", "numeric.figure('overfitting')"):
        picture = book.run(source).locator("img:not(.chalkproof-still *)")
        expect(picture).not_to_have_js_property("naturalWidth", 0)
        assert np.median(Image.open(io.BytesIO(picture.screenshot())).convert("L")) < 30
    book.command("apputils:change-theme", theme="JupyterLab Light")


def test_a_saved_notebook_shows_the_last_picture_and_says_to_run_it(lab):
    book = Notebook(*lab, "saved.ipynb")
    widget, still = book.show(f"{IMPORTS}\nwidgets.LineAndCost()"), book.page.locator(".chalkproof-still")
    press(widget, "Best fit")
    expect(still).to_contain_text("intercept c 1.0169")
    expect(still).to_be_hidden()
    book.command("docmanager:save")
    book.stop_kernel()
    book.open()
    expect(book.page.get_by_text("model not found")).to_be_attached()
    expect(book.page.get_by_text("model not found")).to_be_hidden()
    says(still, "Run this cell", "intercept c 1.0169")
    expect(still.locator("img")).to_be_visible()
    book.close()


@pytest.mark.parametrize("path", packaged_notebooks(), ids=lambda path: path.stem)
def test_in_each_notebook_the_widgets_respond_and_no_formula_is_cut_off(path, lab):
    code = [cell.source for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]
    book = Notebook(*lab, path.name)
    book.command("notebook:run-all-cells")
    driven = 0
    for output in book.outputs():
        if (widget := output.locator(".chalkproof-widget")).count():
            driven += 1
            expect(widget.locator("mjx-container").first).to_be_visible()
            if widget.get_by_role("slider").count():
                rows, picture = widget.locator(".rows").inner_html(), widget.locator("img").get_attribute("src")
                widget.get_by_role("slider").first.press("ArrowRight")
                expect(widget.locator("img")).not_to_have_attribute("src", picture)
                assert widget.locator(".rows").inner_html() != rows
        expect(output.locator("details[open], mjx-merror, [data-mime-type$='stderr']")).to_have_count(0)
        assert output.evaluate(CUT_OFF) == []
    assert driven == sum(bool(re.search(r"widgets\.|explore\(", source)) for source in code) and not book.errors
    book.close()


CUT_OFF = """output => {
    for (const fold of output.querySelectorAll('details')) fold.open = true;
    const edge = output.getBoundingClientRect().right + 1;
    return [...output.querySelectorAll('mjx-math')].filter(math => math.getBoundingClientRect().right > edge)
        .map(math => `${Math.round(math.getBoundingClientRect().right - edge)} px: ${math.parentElement.textContent}`);
}"""

import copy
import os
import re

import nbformat
import pytest
from nbclient import NotebookClient

from chalkproof.commands.explore import packaged_notebooks
from derive.lessons import NAMES
from numeric import widgets
from tests.chalkproof_tests.jupyterlab import CHROMIUM, PATIENCE, chromium, jupyterlab, running, widgets_on

NOTEBOOKS = {path.name: nbformat.read(path, 4) for path in packaged_notebooks()}
CODE = [cell for notebook in NOTEBOOKS.values() for cell in notebook.cells if cell.cell_type == "code"]
WIDGET = "application/vnd.jupyter.widget-view+json"


def test_the_notebooks_cover_every_lesson_and_every_widget():
    source = "\n".join(cell.source for cell in CODE)
    assert sorted(re.findall(r'derive\.lesson\("(.*?)"\)', source)) == sorted(NAMES)
    assert {"explore", *re.findall(r"widgets\.(\w+)", source)} == set(widgets.__all__)


def test_cells_are_short_and_have_no_outputs():
    assert all(len(cell.source.splitlines()) <= 6 and not cell.outputs and not cell.execution_count for cell in CODE)


@pytest.mark.slow
@pytest.mark.parametrize("name", NOTEBOOKS)
def test_a_notebook_runs_without_errors_or_warnings(name, tmp_path):
    client = NotebookClient(copy.deepcopy(NOTEBOOKS[name]), timeout=PATIENCE, startup_timeout=PATIENCE)
    outputs = [output for cell in client.execute(cwd=tmp_path).cells for output in cell.get("outputs", [])]
    assert [output.text for output in outputs if output.output_type == "stream"] == []
    assert any(WIDGET in output.data for output in outputs)


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    if not CHROMIUM:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("there is no Chromium on PATH")
    with jupyterlab(tmp_path_factory.mktemp("course")) as server, chromium() as browser:
        yield browser, server


def typeset(widget):
    """What MathJax has made of the widget's formulas, once none is left as source."""
    widget.page.wait_for_function(
        r"node => node.querySelector('mjx-container') && !node.innerText.includes('\\(')", arg=widget.element_handle()
    )
    return widget.evaluate("node => [...node.querySelectorAll('mjx-math')].map(math => math.innerHTML).join()")


def move_a_slider(widget):
    before = {"node": widget.element_handle(), "formulas": typeset(widget)}
    before["picture"] = widget.locator("img").get_attribute("src")
    handle = widget.locator(".noUi-handle").first
    handle.press("ArrowRight")
    widget.page.wait_for_function(
        """({node, picture, formulas}) => {
            const image = node.querySelector('img'), maths = [...node.querySelectorAll('mjx-math')];
            return image.src !== picture && image.complete && image.naturalWidth > 0
                && maths.map(math => math.innerHTML).join() !== formulas
        }""",
        arg=before,
    )
    assert typeset(widget) != before["formulas"]


def type_formulas(widget):
    box, check = widget.locator("textarea").first, widget.get_by_role("button", name="Check")
    box.fill(r"\nabla_w \|Xw - y\|^2 = X^\top (Xw - y)")
    check.click()
    widget.locator("b", has_text="refuted").wait_for()
    assert typeset(widget)
    box.fill("<i id=typed>w</i>")
    check.click()
    widget.get_by_role("status").filter(has_text="<i id=typed>").wait_for()
    assert widget.locator("#typed").count() == 0


def wait_for_digits(widget, digits):
    """Wait until the typeset formulas hold these digits, and see that they stay once the browser has answered."""
    holds = """([node, digits]) => [...node.querySelectorAll('mjx-mn')].some(number => digits ===
        [...number.children].map(glyph => String.fromCodePoint(parseInt(glyph.classList[0].slice(5), 16))).join(''))"""
    widget.page.wait_for_function(holds, arg=[widget.element_handle(), digits])
    widget.page.wait_for_timeout(1500)
    assert widget.page.evaluate(holds, [widget.element_handle(), digits])


@pytest.mark.slow
def test_the_browser_neither_rounds_nor_undoes_what_a_button_sets(lab):
    with running(*lab, "1-least-squares.ipynb") as page:
        widget = next(widgets_on(page))
        widget.get_by_role("button", name="Best fit").click()
        wait_for_digits(widget, "18.994")  # ‖Xv‖² from the flat line to the best one: 3362/177
        widget.get_by_role("button", name="Reset").click()
        widget.get_by_role("checkbox").click()
        wait_for_digits(widget, f"{widgets.LineAndCost(centred=True).numbers['cost']:.5g}")


@pytest.mark.slow
@pytest.mark.parametrize("name", NOTEBOOKS)
def test_every_widget_responds_in_jupyterlab(name, lab):
    expected = sum(bool(re.search(r"widgets\.|explore\(", c.source)) for c in NOTEBOOKS[name].cells if "outputs" in c)
    with running(*lab, name) as page:
        driven = 0
        for widget in widgets_on(page):
            (move_a_slider if widget.locator(".noUi-handle").count() else type_formulas)(widget)
            driven += 1
            faults = page.locator("mjx-merror, .jupyter-widgets-error-widget, [data-mime-type$='stderr']")
            assert faults.all_inner_texts() == []
        assert driven == expected

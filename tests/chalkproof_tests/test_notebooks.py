import copy
import re

import nbformat
import pytest
from nbclient import NotebookClient

from chalkproof.commands.explore import packaged_notebooks
from derive.lessons import NAMES
from numeric import widgets
from tests.chalkproof_tests.jupyterlab import PATIENCE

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

"""The notebook for students, run in a real kernel."""

import re
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell

ROOT = Path(__file__).parents[2]
WIDGET = "application/vnd.jupyter.widget-view+json"


def test_each_check_fails_until_its_task_is_solved(monkeypatch, tmp_path):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    notebook = nbformat.read(ROOT / "docs/exercise.ipynb", as_version=4)
    nbformat.validate(notebook)
    cells, unsolved = [], []
    for cell in notebook.cells:
        if "solution" in cell.metadata.get("tags", ()):
            unsolved.append(check := cells[-1])
            check.metadata.tags.append("raises-exception")
            solution = re.search(r"```python\n(.*?)```", cell.source, re.S)[1]
            cells += [new_code_cell(solution), new_code_cell(check.source)]
        elif cell.cell_type == "code":
            cells.append(cell)
    notebook.cells = cells

    NotebookClient(notebook, timeout=600, store_widget_state=False).execute(cwd=tmp_path)

    assert [check.outputs[-1].output_type for check in unsolved] == ["error"] * 6
    outputs = [output for cell in cells for output in cell.outputs]
    assert sum(WIDGET in output.get("data", {}) for output in outputs) == 4
    assert not [output.text for output in outputs if output.get("name") == "stderr"]

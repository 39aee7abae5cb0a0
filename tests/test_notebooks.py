import os

import nbformat
import pytest
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError

from tests.support import DATA, ROOT

NOTEBOOKS = sorted((ROOT / "notebooks").glob("*.ipynb"))


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebook_is_stored_without_outputs_and_runs(path, tmp_path):
    notebook = nbformat.read(path, as_version=4)
    assert not any(cell.get("outputs") for cell in notebook.cells)
    # With REJODDS_DATA set, nothing is downloaded.
    environment = os.environ | {"REJODDS_DATA": str(DATA.resolve())}
    environment.pop("MPLBACKEND", None)
    try:
        NotebookClient(notebook, timeout=300).execute(cwd=tmp_path, env=environment)
    except CellExecutionError as error:
        if error.ename == "FileNotFoundError" and "REJODDS_DATA is set" in error.evalue:
            pytest.skip("its data are not under REJODDS_DATA")
        raise
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert any("image/png" in output.get("data", {}) for output in outputs)
    errors = [output.text for output in outputs if output.get("name") == "stderr"]
    assert [text for text in errors if "DataWarning" not in text] == []

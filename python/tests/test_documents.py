"""The Python in the README and the manual, and the notebook, run as they are printed."""

import os
import re
import subprocess
import sys
from pathlib import Path

import nbclient
import nbformat
import pandas as pd
import pytest

import tutelage

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    (tmp_path / "data").symlink_to(ROOT / "data")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    return tmp_path


def blocks(text, language):
    return "".join(re.findall(rf"^```{language}\n(.*?)^```", text, re.M | re.S))


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_a_pages_python_runs(page, folder):
    code = blocks((ROOT / page).read_text(), "python")
    assert "tutelage.PoorAgent" in code
    exec(code, {})


def test_the_engineer_goes_from_a_pipeline_file_to_sql(folder):
    page = (ROOT / "docs/engineer.md").read_text().split("## From a served model")[0]
    exec(blocks(page, "python"), {})
    subprocess.run(["bash", "-euo", "pipefail", "-c", blocks(page, "sh")], check=True)
    copied = tutelage.load("copy.json").predict(pd.read_csv("rows.csv"))
    assert (pd.read_csv("original.csv")["prediction"] == copied).mean() > 0.9
    for shipped in ["from-sql.csv", "from-python.csv"]:
        assert (pd.read_csv(shipped)["prediction"] == copied).all()


def test_the_notebook_runs_and_shows_a_report(folder):
    notebook = nbformat.read(ROOT / "examples/committee.ipynb", as_version=4)
    (folder / "examples").mkdir()
    nbclient.execute(notebook, cwd=folder / "examples")
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert any("<iframe" in output.get("data", {}).get("text/html", "") for output in outputs)


def test_a_peers_generated_code_is_found_beside_the_package(folder):
    generated = folder / "tutelage/v1"
    generated.mkdir(parents=True)
    (generated / "table_pb2.py").write_text("NAME = 'generated'")
    code = "from tutelage import load; from tutelage.v1 import table_pb2; print(table_pb2.NAME)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "generated\n"

"""The scikit-learn member and trainee in examples/python, against the real jobs."""

import io
import json
import os
import shutil
import subprocess
import sys

import pandas as pd
import pytest

SCORE_PICKLE = """
import pickle, sys, pandas, wire
saved = pickle.load(open(sys.argv[1], "rb"))
cases = pandas.read_csv(sys.argv[2], keep_default_na=False, na_values=["", "?"])
classes = cases.pop("class")
print(saved["model"].score(wire.to_features(cases, saved["columns"]), classes))
"""


@pytest.fixture(scope="module")
def examples(root, documented, tmp_path_factory):
    """A copy of the examples, with their code generated as docs/protocol.md says."""
    copy = tmp_path_factory.mktemp("clone")
    for folder in ["proto/tutelage", "examples/python"]:
        shutil.copytree(root / folder, copy / folder)
    path = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])
    generate = documented("docs/protocol.md", "grpc_tools.protoc")
    subprocess.run(generate, shell=True, check=True, cwd=copy, env={**os.environ, "PATH": path})
    return copy / "examples/python"


def test_the_poor_agent_learns_from_the_python_member(root, tutelage, start, examples, tmp_path):
    tutelage("split", root / "data/car.csv", "--out", tmp_path, "--members", 1, "--own", 50)
    own, theirs, test = (tmp_path / f"{x}/data.csv" for x in ["poor-agent", "member-1", "test"])
    member = start(sys.executable, examples / "member.py", "--data", theirs, "--port", 0)
    tutelage("check", member, "--data", own)
    tutelage("poor-agent", "--data", own, "--member", member, "--out", tmp_path / "taught.json")
    tutelage("fit", "--data", own, "--out", tmp_path / "alone.json")

    def accuracy(model):
        return json.loads(tutelage("evaluate", tmp_path / model, test, "--json").stdout)["accuracy"]

    assert accuracy("taught.json") > accuracy("alone.json") + 0.05


def test_the_python_member_takes_numbers_unknowns_and_many_chunks(root, tutelage, start, examples):
    data = root / "data/breast-cancer.csv"
    member = start(sys.executable, examples / "member.py", "--data", data, "--port", 0)
    answers = pd.read_csv(io.StringIO(tutelage("predict", member, data).stdout))
    assert len(answers) == 699
    assert (answers["prediction"] == answers["class"]).mean() > 0.99


@pytest.mark.parametrize("name", ["car", "breast-cancer"])
def test_the_trainer_teaches_the_python_trainee(root, tutelage, start, examples, tmp_path, name):
    tutelage("split", root / f"data/{name}.csv", "--out", tmp_path, "--members", 1)
    out = tmp_path / "model.pickle"
    trainee = start(sys.executable, examples / "trainee.py", "--out", out, "--port", 0)
    taught = tutelage(
        "trainer", "--data", tmp_path / "member-1/data.csv", "--trainee", trainee, "--json"
    )
    assert 0 < json.loads(taught.stdout)["examples_sent"] <= 500
    score = [sys.executable, "-c", SCORE_PICKLE, out, tmp_path / "test/data.csv"]
    assert float(subprocess.check_output(score, cwd=examples)) > 0.88

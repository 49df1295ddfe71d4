"""Models behind the Open Inference Protocol, as the subject of every job."""

import json
import os
from pathlib import Path

import pandas as pd
import pytest

TABLES = {"matrix": "breast-cancer", "frame": "breast-cancer", "pipeline": "car"}


@pytest.fixture
def predict(tutelage):
    def predictions(*arguments, **options):
        return json.loads(tutelage("predict", *arguments, "--json", **options).stdout)[
            "predictions"
        ]

    return predictions


@pytest.mark.parametrize("model", TABLES)
@pytest.mark.parametrize("class_column", ["class", "outcome", None])
def test_our_labels_are_scikit_learns_own(model, class_column, mlserver, predict, root, tmp_path):
    rows = pd.read_csv(root / f"data/{TABLES[model]}.csv").rename(columns={"class": class_column})
    rows.iloc[:, : None if class_column else -1].to_csv(tmp_path / "rows.csv", index=False)
    labels = predict(f"oip://{mlserver.address}/{model}", tmp_path / "rows.csv")
    assert labels == mlserver.expected(model)


def test_the_address_names_columns_and_classes(mlserver, predict, root, tmp_path):
    rows = pd.read_csv(root / "data/breast-cancer.csv")
    rows.iloc[:, ::-1].to_csv(tmp_path / "rows.csv", index=False)
    address = (
        f"oip://{mlserver.address}/matrix?columns={','.join(rows.columns[:-1])}&classes=no,yes"
    )
    expected = [["no", "yes"][int(label)] for label in mlserver.expected("matrix")]
    assert predict(address, tmp_path / "rows.csv") == expected
    assert predict(f"{address}&output=predict_proba", tmp_path / "rows.csv") == expected


def test_a_table_beyond_the_servers_message_limit_gets_through(mlserver, predict, root, tmp_path):
    header, rows = (root / "data/breast-cancer.csv").read_text().split("\n", 1)
    (tmp_path / "rows.csv").write_text(f"{header}\n{rows * 150}")
    labels = predict(f"oip://{mlserver.address}/matrix", tmp_path / "rows.csv")
    assert labels == mlserver.expected("matrix") * 150


@pytest.mark.parametrize(
    ("model", "complaint"),
    [
        ("absent", "not found"),
        ("matrix", "columns=A,B"),
        ("pipeline?columns=buying", "not a number"),
        ("pipeline?output=predict_proba", "classes=A,B"),
        ("pipeline?token-env=HOME", "only over TLS"),
    ],
)
def test_a_mismatch_names_its_fix(model, complaint, mlserver, tutelage, root):
    address = f"oip://{mlserver.address}/{model}"
    assert complaint in tutelage("predict", address, root / "data/car.csv", code=1).stderr


@pytest.mark.parametrize("model", ["matrix", "pipeline"])
def test_an_agent_server_stands_in_front(model, mlserver, predict, serve, root):
    front = serve("agent-server", "--model", f"oip://{mlserver.address}/{model}")
    assert predict(front, root / f"data/{TABLES[model]}.csv") == mlserver.expected(model)


@pytest.mark.parametrize("model", ["matrix", "pipeline"])
@pytest.mark.parametrize("role", ["member", "teacher"])
def test_a_student_comes_to_agree(model, role, mlserver, predict, serve, tutelage, root, tmp_path):
    table, student = root / f"data/{TABLES[model]}.csv", tmp_path / "student.json"
    pd.read_csv(table).drop(columns="class").sample(200, random_state=0).to_csv(
        tmp_path / "own.csv"
    )
    common = ["--data", tmp_path / "own.csv", f"--{role}", f"oip://{mlserver.address}/{model}"]
    if role == "member":
        tutelage("poor-agent", *common, "--unlabelled", "--out", student)
    else:
        tutelage("trainer", *common, "--trainee", serve("trainee", "--out", student))
    agreed = pd.Series(predict(student, table)) == pd.Series(mlserver.expected(model))
    assert agreed.mean() > 0.8


def test_tls_a_token_and_a_models_own_metadata(mlserver_python, start, predict, tutelage, tmp_path):
    tutelage("certs", "ca", "--out", tmp_path / "ca")
    issue = ["certs", "issue", "server", "--ca", tmp_path / "ca", "--host", "127.0.0.1"]
    tutelage(*issue, "--out", tmp_path / "tls")
    script = Path(__file__).parent / "served/strict_server.py"
    server = f"oips://{start(mlserver_python, script, tmp_path / 'tls', 'sesame')}"
    rows = tmp_path / "rows.csv"
    jobs = ["café", "shop"] * 15
    pd.DataFrame({"job": jobs, "Age": range(30), "limit": 20.5}).to_csv(rows, index=False)
    trust = ["--tls-ca", tmp_path / "tls/ca.crt"]

    usual = os.environ | {"TUTELAGE_OIP_TOKEN": "sesame"}
    named = predict(f"{server}/named", rows, *trust, env=usual)
    assert named == [str(int(age > 9 and job == "café")) for age, job in enumerate(jobs)]
    matrix = f"{server}/matrix?columns=age,limit&classes=under,over&token-env=OTHER"
    other = os.environ | {"OTHER": "sesame"}
    assert predict(matrix, rows, *trust, env=other) == ["under"] * 21 + ["over"] * 9

    assert "no valid token" in tutelage("predict", f"{server}/named", rows, *trust, code=1).stderr
    assert "certificate" in tutelage("predict", f"{server}/named", rows, env=usual, code=1).stderr

"""Models behind MLServer and MLflow, as the subject of every job."""

import os
from pathlib import Path

import pandas as pd
import pytest

TABLES = {"matrix": "breast-cancer", "ordered": "breast-cancer", "pipeline": "car"}


@pytest.fixture(params=["grpc", "rest"])
def models(request, mlserver):
    """The start of each model's address, in either form of the protocol."""
    return mlserver.roots[request.param]


@pytest.fixture
def cancer(root):
    return pd.read_csv(root / "data/breast-cancer.csv")


@pytest.fixture
def save(tmp_path):
    def saved(table):
        table.to_csv(tmp_path / "rows.csv", index=False)
        return tmp_path / "rows.csv"

    return saved


def in_order(model, cancer):
    """Only the model that was fitted on a bare matrix needs to be told its columns."""
    return f"matrix?columns={','.join(cancer.columns[:-1])}" if model == "matrix" else model


@pytest.mark.parametrize("model", TABLES)
def test_our_labels_are_scikit_learns_own(model, models, mlserver, predict, root, cancer):
    labels = predict(f"{models}/{in_order(model, cancer)}", root / f"data/{TABLES[model]}.csv")
    assert labels == mlserver.expected(model)


def test_swapped_columns_give_the_right_labels_or_none(
    models, mlserver, predict, tutelage, cancer, save
):
    swapped = save(cancer.iloc[:, [5, 1, 2, 3, 4, 0, 6, 7, 8, 9]])
    assert predict(f"{models}/frame", swapped) == mlserver.expected("frame")
    for model, complaint in [
        ("ordered", "same order"),
        ("matrix", "add ?columns=Bare.nuclei,Cell.size,"),
        ("lightgbm", "ignores the names"),
    ]:
        assert complaint in tutelage("predict", f"{models}/{model}", swapped, code=1).stderr
        assert complaint in tutelage("check", f"{models}/{model}", "--data", swapped, code=1).stderr
    listed = f"{models}/ordered?columns={','.join(cancer.columns[:-1])}"
    assert predict(listed, swapped) == mlserver.expected("ordered")
    report = tutelage("check", f"{models}/frame", "--data", swapped).stdout
    assert "could not be compared" in report and "Nothing is wrong" not in report


def test_a_class_column_is_never_found_by_trial(models, mlserver, predict, tutelage, cancer, save):
    sick = cancer.pop("class").eq("malignant").astype(int).rename("sick")
    rows = save(pd.concat([sick, cancer], axis=1))
    address = f"{models}/matrix?layout=matrix"
    assert "--target" in tutelage("predict", address, rows, code=1).stderr
    assert predict(address, rows, "--target", "sick") == mlserver.expected("matrix")


def test_a_model_gets_the_values_that_pandas_would_give_it(models, mlserver, predict, serve):
    rows, expected = mlserver.folder / "awkward.csv", mlserver.expected("awkward")
    assert predict(f"{models}/awkward", rows) == expected
    assert predict(serve("agent-server", "--model", f"{models}/awkward"), rows) == expected


def test_mlflow_gets_those_values_too(mlflow, predict, tutelage):
    assert predict(mlflow.address, mlflow.rows) == mlflow.expected
    refusal = tutelage("predict", mlflow.address, mlflow.rows, "--drop", "ward", code=1)
    assert "refused the rows" in refusal.stderr


@pytest.mark.parametrize("model", ["lightgbm", "booster"])
def test_one_column_of_probabilities_decides(model, models, mlserver, predict, cancer, save):
    address = f"{models}/{model}?columns={','.join(cancer.columns[:-1])}&classes=no,yes"
    expected = [["no", "yes"][int(label)] for label in mlserver.expected(model)]
    assert predict(address, save(cancer)) == expected


def test_an_index_is_not_taken_for_a_class(models, mlserver, predict, tutelage, cancer, save):
    address, expected = f"{models}/grades?classes=1,2,3", pd.Series(mlserver.expected("grades"))
    assert predict(address, save(cancer)) == list(expected)
    without_zero = save(cancer[expected != "1"])
    assert "labels=index" in tutelage("predict", address, without_zero, code=1).stderr
    assert predict(f"{address}&labels=index", without_zero) == list(expected[expected != "1"])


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
    labels = predict(f"oip://{mlserver.address}/matrix?layout=matrix", tmp_path / "rows.csv")
    assert labels == mlserver.expected("matrix") * 150


@pytest.mark.parametrize(
    ("model", "complaint"),
    [
        ("absent", "not found"),
        ("matrix", "columns=A,B"),
        ("pipeline?columns=buying", "number"),
        ("pipeline?output=predict_proba", "classes=A,B"),
        ("pipeline?token-env=HOME", "only over TLS"),
    ],
)
def test_a_mismatch_names_its_fix(model, complaint, mlserver, tutelage, root):
    address = f"oip://{mlserver.address}/{model}"
    assert complaint in tutelage("predict", address, root / "data/car.csv", code=1).stderr


@pytest.mark.parametrize("model", ["matrix", "pipeline"])
def test_an_agent_server_stands_in_front(model, mlserver, predict, serve, root, cancer):
    front = serve("agent-server", "--model", f"oip://{mlserver.address}/{in_order(model, cancer)}")
    assert predict(front, root / f"data/{TABLES[model]}.csv") == mlserver.expected(model)


@pytest.mark.parametrize("model", ["matrix", "pipeline"])
@pytest.mark.parametrize("role", ["member", "teacher"])
def test_a_student_comes_to_agree(
    model, role, mlserver, predict, serve, tutelage, root, tmp_path, cancer
):
    table, student = root / f"data/{TABLES[model]}.csv", tmp_path / "student.json"
    pd.read_csv(table).drop(columns="class").sample(200, random_state=0).to_csv(
        tmp_path / "own.csv"
    )
    address = f"oip://{mlserver.address}/{in_order(model, cancer)}"
    common = ["--data", tmp_path / "own.csv", f"--{role}", address]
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


def test_a_copy_asks_in_the_spellings_that_the_model_knows(mlserver, tutelage, tmp_path):
    job = ["poor-agent", "--data", mlserver.folder / "awkward.csv", "--unlabelled", "--member"]
    job.append(f"oip://{mlserver.address}/awkward")
    assert " east" in tutelage(*job, "--dry-run").stdout
    # The model refuses any category that it was not fitted on.
    tutelage(*job, "--queries", 200, "--out", tmp_path / "copy.json")


def test_an_unstated_order_stops_a_run_before_another_member_is_asked(
    mlserver, serve, tutelage, root, tmp_path
):
    data = ["--data", root / "data/breast-cancer.csv"]
    member = serve("agent-server", *data, "--learner", "c45", "--state", tmp_path)
    job = ["poor-agent", *data, "--out", tmp_path / "model.json", "--member", member]
    assert "?columns=" in tutelage(*job, f"oip://{mlserver.address}/matrix", code=1).stderr
    assert "Classify" not in (tmp_path / "audit.jsonl").read_text()

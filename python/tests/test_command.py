"""The package's command, on the model files of other libraries."""

import json
import os
import pickle
import sqlite3

import joblib
import lightgbm
import numpy as np
import pandas as pd
import pytest
import xgboost
from sklearn.linear_model import LogisticRegression

NUMBERS = ["age", "blood pressure"]


@pytest.fixture
def predict(command, unseen, tmp_path):
    """The command's answers on the unseen rows, whose columns are in another order."""
    X, y = unseen
    X.join(y).iloc[:, ::-1].to_csv(rows := tmp_path / "rows.csv", index=False)

    def answers(source, code=0):
        ended = command("predict", source, rows, "--json", code=code)
        return ended.stderr if code else json.loads(ended.stdout)["predictions"]

    return answers


def test_from_a_pipeline_file_to_sql_in_two_commands(pipeline, patients, unseen, command, tmp_path):
    joblib.dump(pipeline, tmp_path / "model.joblib")
    patients(300, 4)[0].to_csv(sample := tmp_path / "sample.csv", index=False)
    member, copy = f"pickle:{tmp_path}/model.joblib", tmp_path / "copy.json"
    command("poor-agent", "--data", sample, "--unlabelled", "--member", member, "--out", copy)
    database = sqlite3.connect(":memory:")
    unseen[0].to_sql("data", database, index=False)
    answers = pd.read_sql(command("show", copy, "--format", "sql").stdout, database)["prediction"]
    assert (answers == pipeline.predict(unseen[0])).mean() > 0.95


def test_a_pickle_runs_only_when_it_is_named_as_one(predict, tmp_path):
    class MakesAFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    (file := tmp_path / "model.json").write_bytes(pickle.dumps(MakesAFolder()))
    assert f"pickle:{file}" in predict(file, code=1) and not (tmp_path / "ran").exists()
    assert "no predict" in predict(f"pickle:{file}", code=1) and (tmp_path / "ran").exists()


def test_a_model_without_names_needs_its_order_stated(patients, unseen, predict, tmp_path):
    X, y = patients(500, 1)
    model = LogisticRegression().fit(X[NUMBERS].to_numpy(), y)
    joblib.dump(model, file := tmp_path / "model.joblib")
    assert "?columns=" in predict(f"pickle:{file}", code=1)
    expected = model.predict(unseen[0][NUMBERS].to_numpy()).tolist()
    assert predict(f"pickle:{file}?columns=age,blood pressure") == expected


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("library", ["xgboost", "lightgbm"])
def test_boosters_with_categories(library, classes, patients, unseen, predict, tmp_path):
    X, y = patients(500, 1)
    y = (y == "yes") + (classes - 2) * (X["ward"] == "north").astype(int)
    file, wards = tmp_path / "model.json", {"ward": "category"}
    if library == "xgboost":
        model = xgboost.XGBClassifier(n_estimators=10, enable_categorical=True)
        model.fit(X.astype(wards), y).save_model(file)
    else:
        model = lightgbm.LGBMClassifier(n_estimators=20, verbose=-1)
        model.fit(X.astype(wards), y).booster_.save_model(file)
    names = np.array(["low", "high", "worst"][:classes])
    expected = model.predict(unseen[0].astype(wards))
    if classes == 2:
        assert predict(file) == expected.astype(str).tolist()
    else:
        assert predict(f"{library}:{file}?classes={','.join(names)}") == names[expected].tolist()


def test_an_onnx_graph(patients, unseen, predict, tmp_path):
    from skl2onnx import to_onnx
    from sklearn.compose import make_column_transformer
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import OneHotEncoder

    X, y = patients(500, 1)
    X = X.drop(columns="smoker").astype(
        {"age": "float32", "blood pressure": "float32", "ward": object}
    )
    columns = make_column_transformer(("passthrough", NUMBERS), (OneHotEncoder(), ["ward"]))
    model = make_pipeline(columns, LogisticRegression(max_iter=1000)).fit(X, y)
    (tmp_path / "model.onnx").write_bytes(to_onnx(model, X[:1]).SerializeToString())
    assert (predict(tmp_path / "model.onnx") == model.predict(unseen[0][X.columns])).mean() > 0.999


def test_an_mlflow_folder(pipeline, unseen, predict, tmp_path, monkeypatch):
    monkeypatch.setenv("MLFLOW_DISABLE_TELEMETRY", "true")
    monkeypatch.setenv("DO_NOT_TRACK", "true")
    import mlflow.sklearn

    folder = tmp_path / "model"
    mlflow.sklearn.save_model(pipeline, folder, pip_requirements=[], serialization_format="pickle")
    assert f"mlflow:{folder}" in predict(folder, code=1)
    assert predict(f"mlflow:{folder}") == pipeline.predict(unseen[0]).tolist()


def test_usage_errors_and_help_end_as_they_do_in_the_plain_binary(command):
    assert "Usage: tutelage" in command("--help").stdout
    assert "--data" in command("fit", code=2).stderr

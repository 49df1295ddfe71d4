"""Usage: make_models.py DATA OUT. Fits models for MLServer and records their own predictions."""

import json
import sys
from pathlib import Path

import joblib
import lightgbm
import pandas as pd
import xgboost
from awkward import awkward_table, fit_to_awkward
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

data, out = map(Path, sys.argv[1:])


def describe(name, runtime, labels):
    (out / name).mkdir()
    settings = {"name": name, "implementation": runtime}
    (out / name / "model-settings.json").write_text(json.dumps(settings))
    (out / name / "expected.json").write_text(json.dumps(list(map(str, labels))))
    return out / name


def publish(name, model, inputs):
    folder = describe(name, "mlserver_sklearn.SKLearnModel", model.predict(inputs))
    joblib.dump(model, folder / "model.joblib")


def fit_and_publish(name, steps, inputs, classes):
    model = make_pipeline(*steps, RandomForestClassifier(10, random_state=0))
    publish(name, model.fit(inputs[::5], classes[::5]), inputs)


cancer = pd.read_csv(data / "breast-cancer.csv")
numbers, malignant = cancer.drop(columns="class"), cancer["class"].eq("malignant").astype(int)
fit_and_publish("matrix", [], numbers.to_numpy(), malignant)
fit_and_publish("ordered", [], numbers, cancer["class"])
by_name = make_column_transformer(("passthrough", ["Cell.size", "Bare.nuclei"]))
fit_and_publish("frame", [by_name], numbers, cancer["class"])

car = pd.read_csv(data / "car.csv")
words = car.drop(columns="class")
encode = make_column_transformer((OneHotEncoder(), list(words)))
fit_and_publish("pipeline", [encode], words, car["class"])

awkward = awkward_table(out / "awkward.csv")
publish("awkward", fit_to_awkward(awkward), awkward)

booster = lightgbm.train({"objective": "binary"}, lightgbm.Dataset(numbers, malignant), 10)
labels = (booster.predict(numbers) > 0.5).astype(int)
booster.save_model(describe("lightgbm", "mlserver_lightgbm.LightGBMModel", labels) / "model.bst")

rows = xgboost.DMatrix(numbers, malignant)
booster = xgboost.train({"objective": "binary:logistic"}, rows, 10)
labels = (booster.predict(rows) > 0.5).astype(int)
booster.save_model(describe("booster", "mlserver_xgboost.XGBoostModel", labels) / "model.json")

grades = pd.cut(numbers["Cell.size"], [0, 1, 5, 10], labels=False)
model = xgboost.XGBClassifier(n_estimators=5).fit(numbers, grades)
labels = model.predict(numbers) + 1
model.save_model(describe("grades", "mlserver_xgboost.XGBoostModel", labels) / "model.json")

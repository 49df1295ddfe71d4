"""Usage: make_models.py DATA OUT. Fits models for MLServer and records their own predictions."""

import json
import sys
from pathlib import Path

import joblib
import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

data, out = map(Path, sys.argv[1:])


def publish(name, model, inputs, classes):
    model.fit(inputs[::5], classes[::5])
    (out / name).mkdir()
    joblib.dump(model, out / name / "model.joblib")
    settings = {"name": name, "implementation": "mlserver_sklearn.SKLearnModel"}
    (out / name / "model-settings.json").write_text(json.dumps(settings))
    (out / name / "expected.json").write_text(json.dumps(list(map(str, model.predict(inputs)))))


def forest():
    return RandomForestClassifier(10, random_state=0)


cancer = pd.read_csv(data / "breast-cancer.csv")
numbers, malignant = cancer.drop(columns="class"), cancer["class"].eq("malignant").astype(int)
publish("matrix", forest(), numbers.to_numpy(), malignant)
by_name = make_column_transformer(("passthrough", ["Cell.size", "Bare.nuclei"]))
publish("frame", make_pipeline(by_name, forest()), numbers, cancer["class"])

car = pd.read_csv(data / "car.csv")
words = car.drop(columns="class")
encode = make_column_transformer((OneHotEncoder(), list(words)))
publish("pipeline", make_pipeline(encode, forest()), words, car["class"])

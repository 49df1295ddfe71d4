"""Usage: make_mlflow_model.py OUT. Saves a model for MLflow and records its own predictions."""

import json
import sys
from pathlib import Path

import mlflow.sklearn
from awkward import awkward_table, fit_to_awkward

out = Path(sys.argv[1])
table = awkward_table(out / "awkward.csv")
model = fit_to_awkward(table)
mlflow.sklearn.save_model(
    model, str(out / "model"), pip_requirements=[], serialization_format="cloudpickle"
)
(out / "expected.json").write_text(json.dumps(list(model.predict(table))))

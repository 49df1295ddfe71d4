"""The model files of other libraries, which the command opens through those libraries."""

import os
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl

import numpy as np
import pandas as pd

from . import _native
from ._boosters import LightGBM, XGBoost, as_classifier
from ._estimators import Answering, Layout
from ._sources import feature_names, fingerprint
from .errors import InputError


def open_file(kind: str, address: str) -> _native.Source:
    """Opens `PATH`, or `PATH?columns=A,B&classes=NO,YES` for a model that names neither."""
    path, query = (address, "") if os.path.exists(address) else address.partition("?")[::2]
    stated = {key: value.split(",") for key, value in parse_qsl(query)}
    if unknown := stated.keys() - {"columns", "classes"}:
        raise InputError(f"{min(unknown)}= is no setting of a model file; give columns or classes")
    if not os.path.exists(path):
        raise InputError("there is no such file")
    model = _LOADERS[kind](Path(path))
    if not hasattr(model, "predict"):
        raise InputError(f"the file holds a {type(model).__name__}, which has no predict")

    names = feature_names(model)
    columns = stated.get("columns", names)
    if columns is None:
        raise InputError(
            "the model names no columns, so state them in its order, as in FILE?columns=age,weight"
        )
    if len(columns) != (width := getattr(model, "n_features_in_", len(columns))):
        raise InputError(f"columns= names {len(columns)} columns, but the model takes {width}")
    layout = Layout(names or columns, None, "pandas" if names else "numpy")
    if "classes" in stated:
        model = _Renamed(model, stated["classes"])
    answering = Answering(model, layout, wanted=columns)
    files = sorted(Path(path).rglob("*")) if os.path.isdir(path) else [Path(path)]
    contents = [file.read_bytes() for file in files if file.is_file()]
    return _native.Source.estimator(answering, address, fingerprint((query, contents)))


class _Renamed:
    """A model whose classes are 0, 1 and so on, with the names that the user gave them."""

    def __init__(self, model: Any, classes: list[str]) -> None:
        own = list(getattr(model, "classes_", range(len(classes))))
        if own != list(range(len(classes))):
            raise InputError(
                f"classes= must name the model's classes 0, 1 and so on, but it has {own}"
            )
        self.model, self.classes_ = model, np.array(classes, object)

    def predict(self, X: Any) -> Any:
        return self.classes_[np.asarray(self.model.predict(X)).astype(int)]


class _Onnx:
    """A graph with one input for each column, or one matrix, whose first output is the class."""

    def __init__(self, path: Path) -> None:
        runtime = _library("onnxruntime", "onnx")
        runtime.disable_telemetry_events()
        self.session = runtime.InferenceSession(str(path), providers=["CPUExecutionProvider"])
        self.inputs = self.session.get_inputs()
        self.is_matrix = len(self.inputs) == 1 and self.inputs[0].shape[1:] not in ([], [1])
        if not self.is_matrix:
            self.feature_names_in_ = [tensor.name for tensor in self.inputs]
        elif isinstance(width := self.inputs[0].shape[-1], int):
            self.n_features_in_ = width

    def predict(self, X: Any) -> Any:
        parts = (
            [X] if self.is_matrix else [pd.DataFrame(X).iloc[:, [at]] for at in range(X.shape[1])]
        )
        feed = {
            tensor.name: self._tensor(tensor, pd.DataFrame(part))
            for tensor, part in zip(self.inputs, parts, strict=True)
        }
        answers = np.asarray(self.session.run([self.session.get_outputs()[0].name], feed)[0])
        has_scores = answers.ndim == 2 and answers.shape[1] > 1
        return answers.argmax(axis=1) if has_scores else answers

    @staticmethod
    def _tensor(tensor: Any, part: pd.DataFrame) -> Any:
        element = tensor.type.removeprefix("tensor(").removesuffix(")")
        if element == "string":
            values = part.astype(object).fillna("").map(str).to_numpy(object)
        else:
            values = part.astype({"float": "float32"}.get(element, element)).to_numpy()
        return values.ravel() if len(tensor.shape) == 1 else values


class _MlFlow:
    """A model folder, whose signature names its columns and their types."""

    def __init__(self, path: Path) -> None:
        self.model = _mlflow().pyfunc.load_model(str(path))
        schema = self.model.metadata.get_input_schema()
        self.dtypes = {}
        if schema is not None and schema.has_input_names() and not schema.is_tensor_spec():
            self.dtypes = dict(zip(schema.input_names(), schema.numpy_types(), strict=True))
        self.feature_names_in_ = list(self.dtypes) or None

    def predict(self, X: Any) -> Any:
        # MLflow refuses whole numbers for a column of floats.
        floats = {name: dtype for name, dtype in self.dtypes.items() if dtype.kind in "fi"}
        return self.model.predict(X.astype(floats) if floats else X)


def _load_mlflow(path: Path) -> Any:
    """Uses the model itself where MLflow can give it, since that names its classes."""
    folder = _MlFlow(path)
    try:
        model = as_classifier(folder.model.get_raw_model())
    except NotImplementedError:
        return folder
    return model if hasattr(model, "predict") and feature_names(model) else folder


def _load_pickle(path: Path) -> Any:
    return (
        _load_mlflow(path) if path.is_dir() else as_classifier(import_module("joblib").load(path))
    )


def _mlflow() -> Any:
    os.environ.setdefault("MLFLOW_DISABLE_TELEMETRY", "true")
    return _library("mlflow", "mlflow")


def _library(module: str, extra: str) -> Any:
    try:
        return import_module(module)
    except ImportError as error:
        raise InputError(f"it needs {module}; run pip install 'tutelage[{extra}]'") from error


_LOADERS: dict[str, Callable[[Path], Any]] = {
    "pickle": _load_pickle,
    "xgboost": lambda path: XGBoost(
        _library("xgboost", "xgboost").Booster(model_file=bytearray(path.read_bytes()))
    ),
    "lightgbm": lambda path: LightGBM(_library("lightgbm", "lightgbm").Booster(model_file=path)),
    "onnx": _Onnx,
    "mlflow": _load_mlflow,
}

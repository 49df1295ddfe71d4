"""XGBoost's and LightGBM's own model objects, behind scikit-learn's interface."""

import json
import sys
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .errors import InputError


class Scoring:
    """A classifier that gives only scores. Its classes are 0, 1 and so on until they are named."""

    classes_: NDArray[Any]
    feature_names_in_: Sequence[str] | None

    def scores(self, X: Any) -> Any:
        raise NotImplementedError

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        scores = np.asarray(self.scores(X), float).reshape(len(X), -1)
        return np.hstack([1 - scores, scores]) if scores.shape[1] == 1 else scores

    def predict(self, X: Any) -> Any:
        return self.classes_[self.predict_proba(X).argmax(axis=1)]


class XGBoost(Scoring):
    def __init__(self, booster: Any) -> None:
        self.booster = booster
        learner = json.loads(booster.save_config())["learner"]
        _require_classifier(learner["objective"]["name"], ("binary:", "multi:", "reg:logistic"))
        self.classes_ = np.arange(max(2, int(learner["learner_model_param"]["num_class"])))
        self.feature_names_in_ = booster.feature_names
        self.n_features_in_ = booster.num_features()

    def scores(self, X: Any) -> Any:
        kinds = enumerate(self.booster.feature_types or ())
        X = _with_categories(X, [position for position, kind in kinds if kind == "c"])
        # The scikit-learn wrapper stops at the best round too.
        rounds = (0, int(self.booster.attr("best_iteration") or -1) + 1)
        margins = self.booster.inplace_predict(X, rounds, "margin").reshape(len(X), -1)
        if margins.shape[1] == 1:
            margins = np.hstack([np.zeros_like(margins), margins])
        weights = np.exp(margins - margins.max(axis=1, keepdims=True))
        return weights / weights.sum(axis=1, keepdims=True)


class LightGBM(Scoring):
    def __init__(self, booster: Any) -> None:
        self.booster = booster
        objective = booster.dump_model(num_iteration=1).get("objective", "")
        _require_classifier(objective, ("binary", "multiclass", "cross_entropy"))
        self.classes_ = np.arange(max(2, booster.num_model_per_iteration()))
        self.feature_names_in_ = booster.feature_name()
        self.n_features_in_ = booster.num_feature()

    def scores(self, X: Any) -> Any:
        stated = self.booster.params.get("categorical_feature")
        stated = stated if self.booster.pandas_categorical and isinstance(stated, list) else []
        return self.booster.predict(_with_categories(X, stated))


def as_classifier(model: Any) -> Any:
    """A Booster behind scikit-learn's interface; any other object as it is."""
    for library, wrapper in (("xgboost", XGBoost), ("lightgbm", LightGBM)):
        if library in sys.modules and isinstance(model, sys.modules[library].Booster):
            return wrapper(model)
    return model


def _require_classifier(objective: str, classifying: tuple[str, ...]) -> None:
    if not objective.startswith(classifying):
        raise InputError(f"the model's objective is {objective!r}, so it gives no classes")


def _with_categories(X: Any, positions: Sequence[int]) -> Any:
    """Both libraries take text only as categories, which they match to their own by value."""
    if not isinstance(X, pd.DataFrame):
        return X
    is_text = [dtype.kind == "O" or at in positions for at, dtype in enumerate(X.dtypes)]
    return X.astype(dict.fromkeys(X.columns[is_text], "category"))

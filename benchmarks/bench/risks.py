"""The risks that Tutelage's models and the usual alternatives give, and their scores."""

from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.compose import ColumnTransformer, make_column_selector, make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import brier_score_loss, roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from xgboost import XGBClassifier

from .jobs import predictions
from .sites import Sites, is_yes

Risks = NDArray[np.float64]
# Both were chosen on these very tables, which favours the alternatives. More trees gain nothing.
REGRESSION_C = 0.1
XGBOOST = {"n_estimators": 40, "learning_rate": 0.2, "max_depth": 3}


def encoder(frame: pd.DataFrame) -> ColumnTransformer:
    """Standardises the numbers, and gives each category an indicator column."""
    numbers = make_pipeline(SimpleImputer(strategy="median"), StandardScaler())
    categories = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    return make_column_transformer(
        (numbers, make_column_selector(dtype_include="number")), remainder=categories
    ).fit(frame.iloc[:, :-1])


def of_estimator(
    estimator: LogisticRegression | XGBClassifier, train: pd.DataFrame, test: pd.DataFrame
) -> Risks:
    if not is_yes(train).any():
        return np.zeros(len(test))
    encode = encoder(train).transform
    estimator.fit(encode(train), is_yes(train))
    return np.asarray(estimator.predict_proba(encode(test))[:, 1], dtype=float)


def alone(sites: Sites) -> Risks:
    return of_estimator(LogisticRegression(C=REGRESSION_C), sites.own, sites.test)


def pooled(sites: Sites) -> Risks:
    return of_estimator(XGBClassifier(**XGBOOST, n_jobs=1), sites.pooled, sites.test)


def of_model(model: Path, sites: Sites) -> Risks:
    answers = predictions(model, sites.test_file, "--probabilities")
    return np.asarray(1 - answers["probability_no"], dtype=float)


def of_committee(models: list[Path], sites: Sites) -> Risks:
    return np.asarray(np.mean([of_model(model, sites) for model in models], axis=0))


def scores(risks: Risks, sites: Sites) -> dict[str, float]:
    truth = is_yes(sites.test)
    return {"auc": roc_auc_score(truth, risks), "brier": brier_score_loss(truth, risks)}


def the_way(ours: float, alone: float, pooled: float) -> str:
    """The share of the distance from learning alone to pooling everyone's rows."""
    return f"{(ours - alone) / (pooled - alone):.0%}"

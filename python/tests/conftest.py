"""These tests run against the installed package: `pip install .` first."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler


def make_patients(rows, seed):
    """A made-up table with a rare outcome, which a linear model can learn."""
    random = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "age": random.integers(20, 90, rows),
            "blood pressure": random.normal(130, 15, rows).round(1),
            "ward": random.choice(["north", "south", "east"], rows),
            "smoker": random.random(rows) < 0.3,
        }
    )
    risk = (X["age"] - 55) / 10 + (X["blood pressure"] - 130) / 20 + 2 * (X["ward"] == "east")
    return X, pd.Series(
        np.where(risk + random.normal(0, 0.5, rows) > 2.5, "yes", "no"), name="relapse"
    )


def make_fitted_pipeline(X, y):
    columns = make_column_transformer(
        (StandardScaler(), ["age", "blood pressure"]), (OneHotEncoder(), ["ward", "smoker"])
    )
    return make_pipeline(columns, LogisticRegression()).fit(X, y)


@pytest.fixture(scope="session")
def patients():
    return make_patients


@pytest.fixture(scope="session")
def fit_pipeline():
    return make_fitted_pipeline


@pytest.fixture(scope="session")
def pipeline():
    return make_fitted_pipeline(*make_patients(1000, 1))


@pytest.fixture(scope="session")
def own():
    return make_patients(80, 2)


@pytest.fixture(scope="session")
def unseen():
    return make_patients(2000, 3)


class Recorder:
    """A member that keeps every table that it is given, and answers by `rule`."""

    def __init__(self, rule):
        self.rule, self.tables = rule, []

    def predict(self, X):
        self.tables.append(X)
        return self.rule(X)


@pytest.fixture
def recorder():
    return Recorder


@pytest.fixture(scope="session")
def command():
    """Runs the package's own command, asserts its exit code, and returns the finished process."""

    def run(*arguments, code=0):
        words = [sys.executable, "-m", "tutelage", *map(str, arguments)]
        ended = subprocess.run(words, capture_output=True, text=True, timeout=300)
        assert ended.returncode == code, ended.stderr
        return ended

    return run

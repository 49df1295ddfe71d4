"""A table whose values are easily respelt, and a model that notices every such change."""

import itertools

import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeClassifier

VALUES = {
    "ward": ["", "2.0", "2", "TRUE", "?", "NA", " east", "East"],
    "insured": ["TRUE", "FALSE"],
    "smokes": ["True", "False", ""],
    "weight": ["70.5", ""],
}


def awkward_table(path):
    """Writes the file, and returns it as pandas reads it."""
    rows = [",".join(row) for row in itertools.product(*VALUES.values())]
    # The first batch of 64 rows has no ward at all.
    path.write_text("\n".join([",".join(VALUES), *rows[:1] * 64, *rows]) + "\n")
    return pd.read_csv(path)


def fit_to_awkward(table):
    ward = make_pipeline(SimpleImputer(strategy="constant", fill_value="none"), OneHotEncoder())
    encode = make_column_transformer(
        (ward, ["ward"]),
        (OneHotEncoder(), ["insured", "smokes"]),
        (SimpleImputer(strategy="constant", fill_value=0), ["weight"]),
    )
    classes = [f"c{group % 7}" for group in table.groupby(list(table), dropna=False).ngroup()]
    return make_pipeline(encode, DecisionTreeClassifier()).fit(table, pd.Series(classes))

"""The shipped tables and generated ones, in the form that each program takes."""

import itertools
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow
import pyarrow.csv
from numpy.typing import NDArray

from .places import KEEL, ROOT, SCRATCH

Matrix = NDArray[np.float32]
_numbers = itertools.count()


def scratch_file(suffix: str) -> Path:
    return SCRATCH / f"{next(_numbers)}{suffix}"


def shipped(name: str) -> pd.DataFrame:
    """A table from data/, or else from the KEEL collection."""
    if (path := ROOT / f"data/{name}.csv").exists():
        return pd.read_csv(path, keep_default_na=False, na_values=[""])
    frame = pd.read_csv(KEEL / f"{name}.dat", header=None, skipinitialspace=True)
    classes = "c" + frame.pop(frame.columns[-1]).astype(str).str.strip()
    return frame.add_prefix("x").assign(**{"class": classes})


def generated(
    rows: int,
    columns: int = 20,
    classes: int = 2,
    categorical: int = 0,
    categories: int = 5,
    unknown: float = 0.0,
    seed: int = 0,
) -> pd.DataFrame:
    """Normal numbers, then uniform categories. The class is the highest of some scores, each a
    sum over eight columns and one product, and is drawn anew in one row of twenty."""
    random = np.random.default_rng(seed)
    values = random.normal(size=(rows, columns)).round(5)
    frame = pd.DataFrame(values.copy(), columns=[f"x{at}" for at in range(columns)])
    for at in range(columns - categorical, columns):
        codes = random.integers(categories, size=rows)
        values[:, at] = random.normal(size=categories)[codes]
        frame[f"x{at}"] = np.array([f"v{code}" for code in range(categories)])[codes]
    telling = values[:, np.linspace(0, columns - 1, 8).astype(int)]
    inputs = np.column_stack([telling, telling[:, 0] * telling[:, -1]])
    weights = random.normal(size=(9, classes))
    labels = (inputs @ (weights / np.linalg.norm(weights, axis=0))).argmax(axis=1)
    labels = np.where(random.random(rows) < 0.05, random.integers(classes, size=rows), labels)
    if unknown:
        frame = frame.mask(random.random(frame.shape) < unknown)
    names = np.array([f"c{code}" for code in range(classes)])
    return pd.concat([frame, pd.Series(names[labels], name="class")], axis=1)


def as_csv(frame: pd.DataFrame) -> Path:
    path = scratch_file(".csv")
    options = pyarrow.csv.WriteOptions(quoting_style="none")
    pyarrow.csv.write_csv(pyarrow.Table.from_pandas(frame, preserve_index=False), path, options)
    return path


def as_arff(frame: pd.DataFrame, declared_from: pd.DataFrame) -> Path:
    """Declares the categories of `declared_from`, sorted as ours are, since order settles ties."""
    path, frame = scratch_file(".arff"), frame.copy()
    header = ["@relation rows"]
    for name, values in declared_from.items():
        if pd.api.types.is_numeric_dtype(values):
            header.append(f"@attribute '{name}' numeric")
        else:
            names = sorted(values.dropna().unique())
            header.append(f"@attribute '{name}' {{{','.join(names)}}}")
            frame[name] = frame[name].where(frame[name].isin(names))
    rows = frame.to_csv(header=False, index=False, na_rep="?")
    path.write_text("\n".join([*header, "@data", rows]))
    return path


@dataclass
class Task:
    """Rows to learn from and rows to predict. The class is the last column."""

    name: str
    train: pd.DataFrame
    test: pd.DataFrame

    @staticmethod
    def cut(name: str, frame: pd.DataFrame, train_rows: int, seed: int = 0) -> "Task":
        frame = frame.sample(frac=1, random_state=seed)
        return Task(name, frame[:train_rows], frame[train_rows:])

    def asking(self, rows: int) -> "Task":
        """With this many test rows, drawn at random and more than once if there are too few."""
        test = self.test.sample(rows, replace=rows > len(self.test), random_state=0)
        return Task(self.name, self.train, test)

    @cached_property
    def csv_files(self) -> tuple[Path, Path]:
        return as_csv(self.train), as_csv(self.test)

    @cached_property
    def matrices(self) -> tuple[Matrix, Matrix]:
        """With an indicator column for each category."""
        both = pd.get_dummies(pd.concat([self.train, self.test]).iloc[:, :-1])
        matrix = np.ascontiguousarray(both.to_numpy(dtype=np.float32))
        return matrix[: len(self.train)], matrix[len(self.train) :]

    @cached_property
    def classes(self) -> tuple[NDArray[np.intp], NDArray[np.str_]]:
        """The training rows' classes as codes, and the name of each code."""
        codes, names = pd.factorize(self.train.iloc[:, -1])
        return codes, np.array(names, dtype=str)

    def accuracy(self, answers: NDArray[np.str_]) -> float:
        return float(np.mean(answers == self.test.iloc[:, -1].to_numpy(dtype=str)))

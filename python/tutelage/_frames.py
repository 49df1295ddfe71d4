"""pandas and Polars frames and NumPy arrays, on their way to the engine and back."""

import sys
import warnings
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, Literal

import numpy as np
import pandas as pd

from . import _native
from ._columns import Column, encode
from .errors import InputError, TutelageWarning

Library = Literal["pandas", "polars", "numpy"]


class Frame:
    """Any table, as named pandas columns. An array's columns are x0, x1 and so on."""

    def __init__(self, X: Any, array_names: Sequence[str] = ()) -> None:
        self.library: Library = "numpy"
        if isinstance(X, pd.DataFrame):
            self.library = "pandas"
        elif _is_polars(X, "DataFrame"):
            self.library = "polars"
        elif _is_polars(X, "LazyFrame"):
            raise InputError("X is a LazyFrame; pass X.collect()")
        else:
            X = _array(X)
        self.data = X
        self.rows, width = X.shape
        #: The columns as the table itself calls them.
        self.labels = list(range(width) if self.library == "numpy" else X.columns)
        self.has_names = self.labels != list(range(width))
        if self.has_names:
            self.names = [str(label) for label in self.labels]
        elif len(array_names) == width:
            self.names = list(array_names)
        else:
            self.names = [f"x{position}" for position in range(width)]
        if repeated := [name for name, count in Counter(self.names).items() if count > 1]:
            raise InputError(f"two columns of X are named {repeated[0]!r}; rename one")

    def series(self, position: int) -> pd.Series:
        if self.library == "pandas":
            return self.data.iloc[:, position]
        if self.library == "polars":
            return as_series(self.data.to_series(position))
        values = self.data[:, position]
        return pd.Series(values, dtype=object if values.dtype.kind in "OUS" else None, copy=False)

    def column(self, position: int) -> Column:
        return encode(self.names[position], self.series(position))

    def screened(self, keep: Iterable[str]) -> tuple[_native.Table, dict[str, str]]:
        """The table without its identifiers and free text, and the reason for each of those."""
        keep = names_in(keep)
        if unknown := [name for name in keep if name not in self.names]:
            raise InputError(f"keep= names the column {unknown[0]!r}, which X does not have")
        table = to_table([self.column(at) for at in range(len(self.names))], self.rows)
        table, set_aside = table.screened(keep)
        listed = "; ".join(f"{name!r} ({reason})" for name, reason in set_aside)
        if not table.names:
            raise InputError(f"every column of X was set aside: {listed}. Name some in keep=")
        if set_aside:
            message = f"Set aside and never sent: {listed}. To use one, name it in keep="
            warnings.warn(message, TutelageWarning, stacklevel=3)
        return table, dict(set_aside)


def names_in(names: Iterable[str] | None) -> list[str]:
    """Column names, where a lone string is one name."""
    return [names] if isinstance(names, str) else [*map(str, () if names is None else names)]


def as_series(values: Any) -> pd.Series:
    """A pandas or Polars series, an array or a list, as a pandas series."""
    if not _is_polars(values, "Series"):
        return pd.Series(values, copy=False)
    pl = sys.modules["polars"]
    if values.dtype in (pl.String, pl.Categorical, pl.Enum):
        text = values.cast(pl.String)
        names = text.drop_nulls().unique().sort()
        codes = text.cast(pl.Enum(names)).to_physical().cast(pl.Int64).fill_null(-1)
        return pd.Series(pd.Categorical.from_codes(codes.to_numpy(), names.to_list()))
    if values.dtype.is_integer() and values.has_nulls():
        known = values.fill_null(0).to_numpy()
        return pd.Series(pd.arrays.IntegerArray(known, values.is_null().to_numpy()))
    return pd.Series(values.to_numpy(), copy=False)


def to_table(columns: Sequence[Column], rows: int) -> _native.Table:
    def packed(column: Column) -> Column:
        is_ready = column.kind == "category" or column.values.dtype == np.float32
        dtype = column.values.dtype if is_ready else np.float64
        return column._replace(values=np.require(column.values, dtype, ["C", "A"]))

    return _native.Table([packed(column) for column in columns], rows)


def from_table(table: _native.Table) -> list[Column]:
    return [
        Column(name, kind, np.frombuffer(data, np.uint32 if kind == "category" else float), names)
        for name, kind, data, names in table.columns()
    ]


def _is_polars(value: object, kind: str) -> bool:
    """Polars is not imported for this: whoever holds one of its frames has done so."""
    return "polars" in sys.modules and isinstance(value, getattr(sys.modules["polars"], kind))


def _array(X: Any) -> Any:
    if hasattr(X, "toarray"):
        raise TypeError("X is sparse, which is not supported; pass X.toarray()")
    array = np.asarray(X)
    if array.dtype.kind in "US" and not isinstance(X, np.ndarray):
        # NumPy would turn the numbers in a list of mixed rows into text.
        array = np.array(X, object)
    if array.ndim != 2:
        raise InputError(
            f"X must be a data frame or a 2D array, not a {array.ndim}D {type(X).__name__}. "
            "Reshape your data to one row for each case"
        )
    if array.shape[1] == 0:
        raise InputError(
            f"X has 0 feature(s) (shape={array.shape}) while a minimum of 1 is required."
        )
    return array

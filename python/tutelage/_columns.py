"""One column of a frame as the engine holds it, and back again."""

import datetime
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .errors import InputError

Kind = Literal["number", "date", "time", "category"]

#: The code of an unknown category or class. An unknown number is NaN.
UNKNOWN = 2**32 - 1
#: Whole numbers this long are codes, which a float would round into each other.
_LONG = 10**15
_DAY = 86_400
_NUMBERS = {"integer", "floating", "mixed-integer-float", "decimal", "empty"}


class Column(NamedTuple):
    """Numbers, days since 1970, fractions of a day, or positions in `categories`."""

    name: str
    kind: Kind
    values: NDArray[Any]
    categories: list[str]

    def take(self, rows: slice | NDArray[Any]) -> "Column":
        return self._replace(values=self.values[rows])


def spell(value: object) -> str:
    """The name of a category or class."""
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)


def factorize(series: pd.Series) -> tuple[NDArray[np.uint32], dict[str, Any]]:
    """Each row's code, and the value behind each name. Empty text is unknown."""
    if isinstance(series.dtype, pd.CategoricalDtype):
        codes, distinct = series.array.codes, series.dtype.categories
    else:
        codes, distinct = pd.factorize(series)
    values = distinct.tolist()
    names = [spell(value) for value in values]
    named = {name: value for name, value in zip(names, values, strict=True) if name.strip()}
    position = {name: code for code, name in enumerate(named)}
    # pandas codes a missing value as -1, which picks the last entry.
    recoded = np.array([*(position.get(name, UNKNOWN) for name in names), UNKNOWN], np.uint32)
    return recoded[codes], named


def encode(name: str, series: pd.Series) -> Column:
    """A column of the kind that its dtype declares. Plain numbers are not copied."""
    if series.dtype == object:
        series = _narrowed(series)
    letter = series.dtype.kind
    if letter == "c":
        raise InputError(f"Complex data not supported, and column {name!r} holds some")
    if letter in "iu" and series.dtype.itemsize == 8 and _is_long(series):
        letter = "O"
    if letter in "fiu":
        is_plain = isinstance(series.dtype, np.dtype)
        wide = np.float32 if letter == "f" and series.dtype.itemsize == 4 else np.float64
        numbers = series.to_numpy() if is_plain else series.to_numpy(wide, na_value=np.nan)
        return Column(name, "number", numbers, [])
    if letter == "M":
        moments = pd.to_datetime(series, utc=True).dt.tz_localize(None).to_numpy("datetime64[s]")
        return Column(name, "date", (moments - np.datetime64(0, "s")) / np.timedelta64(1, "D"), [])
    if letter == "m":
        return Column(name, "number", series.dt.total_seconds().to_numpy(float), [])
    if series.dtype == object and pd.api.types.infer_dtype(series) == "time":
        seconds = series.map(_seconds, na_action="ignore").to_numpy(float, na_value=np.nan)
        return Column(name, "time", seconds / _DAY, [])
    try:
        codes, named = factorize(series)
    except TypeError as error:
        raise TypeError(
            f"column {name!r}: each argument must be a string, a number or a date ({error})"
        ) from error
    return Column(name, "category", codes, list(named))


def decode(column: Column, like: pd.Series | None) -> pd.Series:
    """The column in the dtype of `like`, or else as `pandas.read_csv` would have given it."""
    if column.kind == "category":
        return _decode_categories(column, like)
    numbers = pd.Series(column.values)
    held = "" if like is None else pd.api.types.infer_dtype(like)
    if column.kind in ("date", "time"):
        moments = pd.to_datetime((numbers * _DAY).round(), unit="s")
        if column.kind == "time" or held == "date":
            return moments.dt.time if column.kind == "time" else moments.dt.date
        if zone := getattr(getattr(like, "dtype", None), "tz", None):
            moments = moments.dt.tz_localize("UTC").dt.tz_convert(zone)
        return moments if like is None else moments.astype(like.dtype)
    if like is None:
        is_whole = ((numbers % 1 == 0) & (numbers.abs() < _LONG)).all()
        return numbers.astype(np.int64) if is_whole else numbers
    if like.dtype.kind == "m":
        return pd.to_timedelta(numbers.round(), unit="s").astype(like.dtype)
    if like.dtype.kind in "iu":
        limits = np.iinfo(getattr(like.dtype, "numpy_dtype", like.dtype))
        numbers = numbers.round().clip(max(limits.min, -_LONG), min(limits.max, _LONG))
    return _cast(numbers, like.dtype)


def _decode_categories(column: Column, like: pd.Series | None) -> pd.Series:
    truths = {name: name.lower() == "true" for name in column.categories}
    if like is not None:
        named = factorize(like)[1]
    else:
        named = truths if {name.lower() for name in truths} <= {"true", "false"} else {}
    values = np.array([*(named.get(name, name) for name in column.categories), np.nan], object)
    series = pd.Series(values[np.minimum(column.values, len(values) - 1)], dtype=object)
    if like is None:
        return series.infer_objects()
    if not pd.api.types.is_string_dtype(like.dtype):
        # Such a dtype has no place for another party's categories.
        listed = getattr(like.dtype, "categories", [True, False, *named.values()])
        series = series.where(series.isin(listed))
    return _cast(series, like.dtype)


def _cast(series: pd.Series, dtype: Any) -> pd.Series:
    """NumPy's integers and booleans cannot hold an unknown value, so such a column stays wider."""
    is_narrow = isinstance(dtype, np.dtype) and dtype.kind in "iub"
    return series if is_narrow and series.isna().any() else series.astype(dtype)


def _narrowed(series: pd.Series) -> pd.Series:
    """A column of Python objects in the dtype that holds them, if one does."""
    held = pd.api.types.infer_dtype(series)
    if held == "integer" and _is_long(series.dropna()):
        return series
    if held in _NUMBERS:
        return pd.Series(series.to_numpy(float, na_value=np.nan))
    if held in ("date", "datetime"):
        return pd.to_datetime(series, utc=True)
    return pd.to_timedelta(series) if held == "timedelta" else series


def _is_long(numbers: pd.Series) -> bool:
    highest = numbers.max()
    return bool(pd.notna(highest) and highest >= _LONG)


def _seconds(time: datetime.time) -> int:
    return time.hour * 3600 + time.minute * 60 + time.second

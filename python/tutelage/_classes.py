"""Classes travel by name, and come back in the type that they went in."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.utils.validation import column_or_1d

from ._columns import factorize, spell
from ._frames import as_series
from .errors import InputError

#: The names of the classes, and each row's position among them.
Labels = tuple[list[str], NDArray[np.uint32]]


def encode_labels(values: Any, argument: str) -> tuple[Labels, NDArray[Any]]:
    """The labels for the engine, and the value behind each name. None and NaN are no class."""
    if not hasattr(values, "dtype"):
        array = np.asarray(values)
        # NumPy would turn a NaN among names into the name "nan".
        values = np.array(values, object) if array.dtype.kind == "U" else array
    if len(values.shape) != 1:
        values = column_or_1d(values, warn=True)
    series = as_series(values)
    if isinstance(series.dtype, pd.CategoricalDtype):
        series = series.cat.remove_unused_categories()
    codes, named = factorize(series)
    for value in named.values():
        if isinstance(value, complex):
            raise InputError(f"Complex data not supported, and {argument} holds some")
        if isinstance(value, float) and not value.is_integer():
            raise InputError(
                f"Unknown label type: {argument} holds continuous values such as {value}, "
                "but classes are needed"
            )
    dtype = series.dtype if isinstance(series.dtype, np.dtype) else None
    return (list(named), codes), _array(list(named.values()), dtype)


def target_name(y: Any) -> str:
    name = getattr(y, "name", None)
    return name if isinstance(name, str) and name else "class"


def typed(names: Sequence[str], known: Sequence[Any] | NDArray[Any] = ()) -> NDArray[Any]:
    """The value for each name: the one in `known` that is spelt so, or else what it reads as."""
    given = {spell(value): value for value in np.asarray(known, object).tolist()}
    others = [name for name in names if name not in given]
    read = [_read(name) for name in others]
    if any(isinstance(value, str) for value in [*read, *given.values()]):
        read = list(others)
    values = given | dict(zip(others, read, strict=True))
    dtype = None if others else getattr(known, "dtype", None)
    return _array([values[name] for name in names], dtype)


def _read(name: str) -> Any:
    """The boolean or number that Python spells just so, or the text itself."""
    for kind in (int, float):
        try:
            if str(value := kind(name)) == name and np.isfinite(float(value)):
                return value
        except (ValueError, OverflowError):
            pass
    return {"True": True, "False": False}.get(name, name)


def _array(values: list[Any], dtype: Any) -> NDArray[Any]:
    """Text stays in objects, and so does not make text of any numbers beside it."""
    if any(isinstance(value, str) for value in values):
        return np.array(values, object)
    return np.array(values, None if dtype == np.dtype(object) else dtype)

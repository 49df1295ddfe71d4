"""Whatever a user may give as a member or a teacher, as a source that the engine can open."""

import os
import uuid
from collections.abc import Iterable, Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Any

import joblib
import numpy as np
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError
from sklearn.utils.validation import check_is_fitted

from . import _native
from ._boosters import as_classifier
from ._estimators import Answering, Layout, find_columns
from ._frames import Frame
from ._model import Model
from .errors import InputError

#: A frame, and the part of it that passed the identifier screen.
Screened = tuple[Frame, _native.Table]
_LIBRARIES = ("sklearn.", "xgboost.", "lightgbm.", "tutelage.")


@dataclass(frozen=True, eq=False)
class Member:
    """An estimator with the table that it was fitted on, where that differs from yours.

    The estimator is then given that table's columns and dtypes, and a column that yours lacks is
    unknown. Its balanced labels rest on the classes' shares there.
    """

    estimator: Any
    X: Any
    _: KW_ONLY
    #: Columns to use although they look like identifiers or free text.
    keep: Iterable[str] = ()


def as_source(
    value: Any, name: str | None, own: Screened | None, target: str = "class"
) -> _native.Source:
    """`own` shows an estimator's columns, unless it comes with a table of its own."""
    if isinstance(address := getattr(value, "address", None), str) and not _predicts(value):
        value = address
    if isinstance(value, str | os.PathLike):
        return _native.Source.at(os.fspath(value), name)
    name = name or label(value)
    rows_are_its_own = isinstance(value, Member)
    if isinstance(value, Member):
        frame = Frame(value.X)
        value, own = value.estimator, (frame, frame.screened(value.keep)[0])
    if isinstance(model := getattr(value, "model_", value), Model):
        return _native.Source.model(model._native, name)
    _require_fitted(value, name)
    if own is None:
        raise InputError(f"{name} needs X, to show its columns and where to draw examples")
    frame, table = own
    try:
        answering = _answering(as_classifier(value), frame)
    except InputError as error:
        raise InputError(f"{name} cannot take X: {error}") from None
    table = table.select(list(answering.wanted))
    identity = fingerprint(value)
    return _native.Source.estimator(answering, name, identity, table, rows_are_its_own, target)


def as_members(members: Any, own: Screened) -> list[_native.Source]:
    """A list, or a dictionary from each member's name."""
    if isinstance(members, Mapping):
        return [as_source(value, str(name), own) for name, value in members.items()]
    sources = []
    for number, value in enumerate(listed(members), 1):
        is_address = isinstance(value, str | os.PathLike) or hasattr(value, "address")
        sources.append(as_source(value, None if is_address else f"{label(value)} {number}", own))
    return sources


def listed(members: Any) -> list[Any]:
    """The members, where a lone one needs no list."""
    if isinstance(members, Mapping):
        return list(members.values())
    is_many = isinstance(members, Iterable) and not isinstance(members, str)
    if is_many and not _predicts(members):
        return list(members)
    return [] if members is None else [members]


def classes_of(value: Any) -> Any:
    """The classes of a Python object, in their own type; none for any other source."""
    return getattr(value.estimator if isinstance(value, Member) else value, "classes_", ())


def label(value: Any) -> str:
    return type(value.estimator if isinstance(value, Member) else value).__name__


def feature_names(estimator: Any) -> list[str] | None:
    """The names of the columns that it was fitted on, if they had any."""
    names = getattr(estimator, "feature_names_in_", None)
    if names is None:
        return None
    names = [str(name) for name in np.asarray(names, object)]
    # LightGBM makes these up for an array.
    return None if names == [f"Column_{at}" for at in range(len(names))] else names


def fingerprint(value: Any) -> str:
    """Equal for equal objects. One that cannot be pickled is never taken for another."""
    try:
        return str(joblib.hash(value, "sha1"))
    except Exception:
        return uuid.uuid4().hex


def _answering(estimator: Any, frame: Frame) -> Answering:
    names, width = feature_names(estimator), getattr(estimator, "n_features_in_", None)
    if names is not None and frame.has_names:
        wanted = find_columns(names, frame.names)
        return Answering(estimator, Layout(names, frame, frame.library), wanted)
    if width not in (None, len(frame.names)):
        raise InputError(f"it takes {width} columns by position, and X has {len(frame.names)}")
    if names is not None:
        return Answering(estimator, Layout(names, frame, "pandas"), frame.names)
    library = frame.library if width is None else "numpy"
    return Answering(estimator, Layout(frame.labels, frame, library), frame.names)


def _predicts(value: Any) -> bool:
    return callable(getattr(type(value), "predict", None)) or hasattr(value, "predict")


def _require_fitted(estimator: Any, name: str) -> None:
    if not _predicts(estimator):
        raise TypeError(f"{name} is no address, no model file and no object with predict")
    # A user's own estimator may need no fitting.
    is_library = type(estimator).__module__.startswith(_LIBRARIES)
    if isinstance(estimator, BaseEstimator) and is_library:
        try:
            check_is_fitted(estimator)
        except NotFittedError:
            raise InputError(f"{name} is not fitted; call its fit first") from None

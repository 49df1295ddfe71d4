"""Python objects as the engine calls them: one that answers, and one that is taught."""

import sys
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from . import _native
from ._classes import Labels, encode_labels, typed
from ._columns import UNKNOWN, Column, decode, spell
from ._frames import Frame, Library, from_table
from .errors import InputError

#: The most calls spent on finding which values an estimator refuses.
_TRIALS = 300


class Layout:
    """The table that an estimator takes: its columns, their dtypes, and its library."""

    def __init__(self, labels: Sequence[Any], like: Frame | None, library: Library) -> None:
        #: The columns as the estimator calls them, in its order.
        self.labels = list(labels)
        self.like = like
        self.library = library
        self._samples: dict[str, pd.Series] = {}

    def build(self, names: Sequence[str], columns: Sequence[Column], rows: int) -> Any:
        """The columns of these names, in this order. One that `columns` lacks is unknown."""
        by_name = {column.name: column for column in columns}
        built = [self._series(name, by_name.get(name), rows) for name in names]
        if self.library == "polars" and self.like is not None:
            pl, dtypes = sys.modules["polars"], self.like.data.schema
            cells = (series.astype(object).where(series.notna(), None) for series in built)
            return pl.DataFrame(
                pl.Series(label, values.tolist()).cast(dtypes[name], strict=False)
                for label, name, values in zip(self.labels, names, cells, strict=True)
            )
        frame = pd.DataFrame(dict(zip(self.labels, built, strict=True)))
        return frame.to_numpy(copy=True) if self.library == "numpy" else frame

    def _series(self, name: str, column: Column | None, rows: int) -> pd.Series:
        like = self._sample(name)
        if column is not None:
            return decode(column, like)
        return (
            pd.Series(np.nan, range(rows)) if like is None else like.iloc[:0].reindex(range(rows))
        )

    def _sample(self, name: str) -> pd.Series | None:
        """Enough of a column to show its dtype and the value behind each category."""
        if self.like is None:
            return None
        if name not in self._samples:
            series = self.like.series(self.like.names.index(name))
            if self.like.library == "polars" and isinstance(series.dtype, pd.CategoricalDtype):
                series = series.astype(object)
            few = series.iloc[:1] if series.dtype.kind in "fMm" else series.drop_duplicates()
            self._samples[name] = few.reset_index(drop=True)
        return self._samples[name]


class Answering:
    """Any object with `predict`, given its columns by name."""

    def __init__(self, estimator: Any, layout: Layout, wanted: Sequence[str]) -> None:
        self.estimator = estimator
        self.layout = layout
        #: The name under which to look for each of the layout's columns.
        self.wanted = wanted
        classes = getattr(estimator, "classes_", None)
        self.classes = [] if classes is None else [*map(spell, np.asarray(classes).tolist())]
        self.gives_probabilities = bool(self.classes) and hasattr(estimator, "predict_proba")

    def labels(self, table: _native.Table) -> Labels:
        answered, answers = self._ask(self.estimator.predict, table)
        codes = np.full(table.rows, UNKNOWN, np.uint32)
        if answers is None:
            return self.classes, codes
        answers = np.asarray(answers)
        if answers.shape not in [(len(answered),), (len(answered), 1)]:
            raise InputError(
                f"predict gave an array of shape {answers.shape} for {len(answered)} rows, "
                "not one class for each"
            )
        (names, codes[answered]), _ = encode_labels(answers.ravel(), "its answer")
        return names, codes

    def probabilities(self, table: _native.Table) -> NDArray[np.float64]:
        """In the order of `classes`, and NaN for a row that the estimator refuses."""
        answered, answers = self._ask(self.estimator.predict_proba, table)
        probabilities = np.full((table.rows, len(self.classes)), np.nan)
        if answers is not None:
            probabilities[answered] = np.asarray(answers, float).reshape(len(answered), -1)
        return probabilities

    def _ask(self, method: Callable[[Any], Any], table: _native.Table) -> tuple[NDArray[Any], Any]:
        """The rows that `method` answers, and what it gives for them."""
        columns, rows = from_table(table), np.arange(table.rows)
        names = self.wanted if self.layout.like else find_columns(self.wanted, table.names)

        def call(columns: Sequence[Column]) -> Any:
            return method(self.layout.build(names, columns, len(columns[0].values)))

        if not len(rows):
            return rows, None
        try:
            return rows, call(columns)
        except Exception:
            rows = _accepted_rows(call, [column for column in columns if column.name in names])
            if not len(rows):
                raise
        return rows, call([column.take(rows) for column in columns])


class Taught:
    """Any object with `fit` and `predict`, fitted in place to all the examples so far."""

    def __init__(
        self, estimator: Any, like: Frame | None, classes: Any, always: Sequence[str] = ()
    ) -> None:
        #: Columns of `like` that the estimator gets, as unknown, even if they are not sent.
        self.always = always
        self.estimator = estimator
        self.like = like
        self.known_classes = classes

    def fit(self, table: _native.Table, names: list[str], codes: bytes) -> None:
        like, sent = self.like, table.names
        if like is not None and set(sent) <= set(like.names):
            columns = [name for name in like.names if name in sent or name in self.always]
            labels = [like.labels[like.names.index(name)] for name in columns]
            layout = Layout(labels, like, like.library)
        else:
            columns, layout = sent, Layout(sent, None, "pandas")
        classes = typed(names, self.known_classes)[np.frombuffer(codes, np.uint32)]
        self.estimator.fit(layout.build(columns, from_table(table), table.rows), classes)
        self.answering = Answering(self.estimator, layout, columns)

    def labels(self, table: _native.Table) -> Labels:
        return self.answering.labels(table)


def find_columns(wanted: Sequence[Any], names: Sequence[str]) -> list[str]:
    """Our name for each column that an estimator wants."""
    # LightGBM keeps a space in a name as an underscore.
    spelt = [name.replace(" ", "_") for name in names]
    partners = _native.partners([str(label).replace(" ", "_") for label in wanted], spelt)
    exact = {name: position for position, name in enumerate(names)}
    found = [exact.get(label, partner) for label, partner in zip(wanted, partners, strict=True)]
    if lacking := [str(label) for label, at in zip(wanted, found, strict=True) if at is None]:
        raise InputError(f"it needs columns that the table lacks: {', '.join(lacking[:12])}")
    return [names[position] for position in found if position is not None]


def _accepted_rows(call: Callable[[Sequence[Column]], Any], columns: list[Column]) -> NDArray[Any]:
    """The rows without a category or an unknown value on which `call` raises.

    An encoder raises on a category that it never met, and many learners on NaN. One such row must
    not silence a member, so each value is tried once in a row that is known to be accepted.
    """

    def accepts(row: Sequence[Column]) -> bool:
        try:
            call(row)
        except Exception:
            return False
        return True

    # One key for each category; numbers differ only in whether they are known.
    keys = [c.values if c.kind == "category" else np.isnan(c.values) for c in columns]
    gaps = sum(key == UNKNOWN if key.dtype != bool else key for key in keys)
    candidates = np.argsort(gaps, kind="stable")[:20]
    rows = ([column.take(slice(row, row + 1)) for column in columns] for row in candidates)
    base = next(filter(accepts, rows), None)
    trials = [
        (position, row)
        for position, key in enumerate(keys)
        for row in np.unique(key, return_index=True)[1]
        if key.dtype != bool or key[row]
    ]
    if base is None or len(trials) > _TRIALS:
        return np.arange(0)
    accepted = np.ones(len(keys[0]), bool)
    for position, row in trials:
        changed = columns[position].take(slice(row, row + 1))
        if not accepts([*base[:position], changed, *base[position + 1 :]]):
            accepted &= keys[position] != keys[position][row]
    return np.flatnonzero(accepted)

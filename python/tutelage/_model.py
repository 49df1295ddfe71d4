"""The model that every job ends in."""

import json
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from . import _native, _options
from ._classes import typed
from ._columns import Column, Kind
from ._display import framed, warn
from ._frames import Frame, to_table
from .errors import InputError

#: Rows are converted and classified in blocks that stay in the processor's cache.
_BLOCK = 1 << 15


def load(path: _options.StrPath, *, classes: Sequence[Any] = ()) -> "Model":
    """Reads a model file, from Python or from the command.

    The file keeps classes as text. They come back as integers, floats or booleans if all read as
    such, as from `pandas.read_csv`. Give their values in `classes` to have those instead.
    """
    return Model(_native.Model.load(path), classes)


class Model:
    """A fitted model. Columns and categories are matched by name."""

    def __init__(self, native: _native.Model, classes: Any = ()) -> None:
        self._native = native
        values = typed(native.classes, classes)
        is_text = values.dtype == object
        self._order = np.argsort(values.astype(str) if is_text else values, kind="stable")
        self._values = values
        #: The classes in the order of the columns of `predict_proba`.
        self.classes_: NDArray[Any] = values[self._order]
        #: The columns that it learned from, which is also the order of an array's columns.
        self.feature_names_in_: NDArray[Any] = np.array(native.columns, object)

    @property
    def rules(self) -> int | None:
        """The number of leaves, rules or lines, for a readable model."""
        return self._native.rules

    def predict(
        self,
        X: Any,
        *,
        balanced: bool = False,
        positive: Any = None,
        recall: float | None = None,
        allow_missing: bool = False,
    ) -> NDArray[Any]:
        """A class for each row, by the model's own decision rule unless another is given.

        `allow_missing` takes a column that X lacks as unknown.
        """
        rule = _options.rule(balanced, positive, recall)
        model = self._native if rule is None else self._native.with_rule(json.dumps(rule))

        def codes(table: _native.Table) -> NDArray[Any]:
            return np.frombuffer(model.predict(table), np.uint32)

        return self._values.take(self._in_blocks(X, allow_missing, codes))

    def predict_proba(self, X: Any, *, allow_missing: bool = False) -> NDArray[np.float64]:
        """For each row, the probability of each of `classes_`."""

        def probabilities(table: _native.Table) -> NDArray[Any]:
            values = np.frombuffer(self._native.probabilities(table))
            return values.reshape(-1, len(self._order)).take(self._order, axis=1)

        return self._in_blocks(X, allow_missing, probabilities)

    def explain(self, X: Any, *, allow_missing: bool = False) -> list[str]:
        """For each row, why it gets its class."""
        sentences = self._in_blocks(
            X, allow_missing, lambda t: np.array(self._native.explain(t), object)
        )
        return list(sentences)

    def save(self, path: _options.StrPath) -> None:
        """Writes the model file, which the command can show, export, serve and teach from."""
        self._native.save(path)

    def to_sql(
        self,
        table: str = "data",
        dialect: Literal["sqlite", "postgres"] = "sqlite",
        prefix: str = "",
    ) -> str:
        """A SELECT on `table` that adds probabilities and a prediction, named with `prefix`."""
        dialect_name = _options.choice("dialect", dialect, ["sqlite", "postgres"])
        return self._native.sql(table, dialect_name == "postgres", prefix)

    def to_python(self) -> str:
        """The source of a module that needs no other package."""
        return self._native.python()

    def __repr__(self) -> str:
        return self._native.text()

    def _repr_html_(self) -> str:
        return framed(self._native.html())

    def _in_blocks(
        self, X: Any, allow_missing: bool, work: Callable[[_native.Table], NDArray[Any]]
    ) -> NDArray[Any]:
        frame = X if isinstance(X, Frame) else Frame(X, self._native.columns)
        columns = self._used_columns(frame, allow_missing)

        def block(start: int) -> NDArray[Any]:
            rows = slice(start, min(start + _BLOCK, frame.rows))
            return work(to_table([column.take(rows) for column in columns], rows.stop - start))

        if frame.rows <= _BLOCK:
            return block(0)
        with ThreadPoolExecutor(os.cpu_count()) as threads:
            return np.concatenate(list(threads.map(block, range(0, frame.rows, _BLOCK))))

    def _used_columns(self, frame: Frame, allow_missing: bool) -> list[Column]:
        used = self._native.used_columns()
        partners = _native.partners([name for name, _ in used], frame.names)
        columns = [
            _as_kind(frame.column(position)._replace(name=name), kind)
            for (name, kind), position in zip(used, partners, strict=True)
            if position is not None
        ]
        self._native.require_columns(
            to_table([c.take(slice(0)) for c in columns], 0), allow_missing
        )
        for column in columns:
            unseen = self._native.unseen_categories(column.name, column.categories)
            if unseen and (rows := np.flatnonzero(np.isin(column.values, unseen))).size:
                warn(
                    f"Column {column.name!r}: values that the model does not list, such as "
                    f"{column.categories[column.values[rows[0]]]!r}, count as unknown "
                    f"({rows.size} of {frame.rows} rows)"
                )
        if not (markers := self._native.unknown_numbers):
            return columns
        return [
            c._replace(values=np.where(np.isin(c.values, markers), np.nan, c.values))
            if c.kind == "number"
            else c
            for c in columns
        ]


def _as_kind(column: Column, kind: Kind) -> Column:
    """Reads a column as the model's kind, and refuses what would silently count as unknown."""
    if kind in (column.kind, "category") or {kind, column.kind} == {"number", "time"}:
        return column
    if column.kind != "category":
        if np.isnan(column.values).all():
            return column
        raise InputError(f"column {column.name!r} of X holds {column.kind}s, not {kind}s")
    read, unreadable = _native.read_values(column.categories, kind)
    if unreadable is not None:
        raise InputError(
            f"column {column.name!r} of X holds {unreadable!r}, but the model needs {kind}s there"
        )
    values = np.array([*read, np.nan])[np.minimum(column.values, len(read))]
    return column._replace(kind=kind, values=values, categories=[])

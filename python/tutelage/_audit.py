"""Measuring what a table gives away."""

from collections.abc import Iterable
from typing import Any

from sklearn.base import clone

from . import _native, _options
from ._agent import PoorAgent
from ._classes import encode_labels, target_name
from ._display import Progress, Report
from ._estimators import Taught
from ._frames import Frame, names_in
from ._sources import label
from .errors import InputError


def audit(
    subject: Any,
    X: Any,
    y: Any,
    *,
    keep: Iterable[str] = (),
    random_state: Any = 0,
    verbose: bool | None = None,
) -> Report:
    """Tests whether another party could tell who is in the table X, by holding rows out.

    The subject says which use of the table is tested:

    - an estimator: serving it. Copies are fitted on parts of X, and the estimator is not changed.
    - a `PoorAgent`: asking a committee with its `real_rows`, `method` and `keep`. Its own
      members are not asked.
    - the name of a learner, such as "forest": every job, as `tutelage audit --learner` does.

    These are tests, not proofs.
    """
    is_agent = isinstance(subject, PoorAgent)
    is_estimator = not is_agent and not isinstance(subject, str)
    if is_estimator and not (hasattr(subject, "fit") and hasattr(subject, "predict")):
        raise TypeError("subject must have fit and predict, or be the name of a learner")
    frame = Frame(X)
    labels, classes = encode_labels(y, "y")
    if frame.rows != len(labels[1]):
        raise InputError("y must have one class for each row of X")
    table, _ = frame.screened(names_in(keep) + names_in(subject.keep if is_agent else ()))
    options = _options.packed(
        learner=subject if isinstance(subject, str) else None,
        real_rows=is_agent and (bool(subject.real_rows) or subject.method == "paper"),
        seed=_options.seed(random_state),
    )

    def refit(rows: _native.Table, names: list[str], codes: bytes) -> _native.Source:
        taught = Taught(clone(subject, safe=False), frame, classes, frame.names)
        taught.fit(rows, names, codes)
        return _native.Source.estimator(taught.answering, label(subject), "", rows, True)

    with Progress(verbose) as progress:
        fit = refit if is_estimator else None
        return Report(_native.audit(table, target_name(y), labels, fit, options, progress))

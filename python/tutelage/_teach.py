"""Teaching a trainee what a teacher knows."""

import os
from collections.abc import Iterable
from typing import Any, Literal

from . import _native, _options
from ._classes import encode_labels, target_name
from ._display import Progress, Report
from ._estimators import Taught
from ._frames import Frame
from ._sources import as_source, classes_of, label
from .errors import InputError


def teach(
    teacher: Any,
    trainee: Any,
    X: Any = None,
    y: Any = None,
    *,
    examples: int = 500,
    balanced: bool = False,
    positive: Any = None,
    recall: float | None = None,
    real_rows: bool = False,
    method: Literal["guided", "paper", "random"] = "guided",
    keep: Iterable[str] = (),
    tls: _options.Tls = None,
    insecure_dial: bool = False,
    wait: float | None = None,
    timeout: float | None = None,
    random_state: Any = 0,
    verbose: bool | None = None,
) -> Report:
    """Sends `trainee` up to `examples` made-up rows with the teacher's classes.

    The teacher is whatever can be a member. The trainee is an address, or any object with `fit`
    and `predict`, which is fitted in place. X shows where to draw examples, and a model file can do
    without. y, its true classes, helps to choose them. The other arguments are `PoorAgent`'s.
    """
    options = _options.packed(
        examples=_options.count("examples", examples),
        method=_options.choice("method", method, ["guided", "paper", "random"]),
        rule=_options.rule(balanced, positive, recall),
        real_rows=_options.switch("real_rows", real_rows),
        dial=_options.dial(tls, insecure_dial, wait, timeout),
        seed=_options.seed(random_state),
    )
    frame = None if X is None else Frame(X)
    own = None if frame is None else (frame, frame.screened(keep)[0])
    labels, classes = None, classes_of(teacher)
    if y is not None:
        labels, classes = encode_labels(y, "y")
        if frame is None or frame.rows != len(labels[1]):
            raise InputError("y must have one class for each row of X")
    source = as_source(teacher, None, own, target_name(y))

    if isinstance(trainee, str | os.PathLike):
        taught, name = None, str(trainee)
    elif trainee is teacher:
        raise InputError("the trainee is the teacher itself, which fitting would overwrite")
    elif hasattr(trainee, "fit") and hasattr(trainee, "predict"):
        taught, name = Taught(trainee, frame, classes), label(trainee)
    else:
        raise TypeError("trainee must be an address, or an object with fit and predict")
    with Progress(verbose) as progress:
        table = None if own is None else own[1]
        return Report(_native.teach(source, name, taught, table, labels, options, progress))

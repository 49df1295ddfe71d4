"""Arguments that several functions share, checked here so that errors can name them."""

import json
import math
import numbers
import os
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ._columns import spell
from .errors import InputError

StrPath = str | os.PathLike[str]
#: A folder as `tutelage certs` writes it, or the files under the keys ca, certificate and key.
Tls = StrPath | Mapping[str, StrPath] | None

#: The most rows that a job may ask about or send, which it holds in memory.
MOST_ROWS = 10_000_000
_WEEK = 7 * 86_400


def packed(**options: Any) -> str:
    """Options as the JSON that the engine reads."""
    return json.dumps(options, default=os.fspath)


def count(name: str, value: Any, least: int = 1, most: int = MOST_ROWS) -> int:
    is_whole = isinstance(value, numbers.Integral) and not isinstance(value, bool)
    if not is_whole or not least <= value <= most:
        raise InputError(f"{name} must be a whole number from {least} to {most}, not {value!r}")
    return int(value)


def choice(name: str, value: Any, allowed: Sequence[str]) -> str:
    if not isinstance(value, str) or value not in allowed:
        raise InputError(f"{name} must be one of {', '.join(map(repr, allowed))}, not {value!r}")
    return value


def switch(name: str, value: Any) -> bool:
    """Text such as "no" is true to Python, and must not let real rows out."""
    if not isinstance(value, bool | np.bool_):
        raise InputError(f"{name} must be True or False, not {value!r}")
    return bool(value)


def seed(random_state: Any) -> int:
    """None is 0, as on the command line, so that a run repeats."""
    if isinstance(random_state, np.random.RandomState):
        return int(random_state.randint(2**31))
    return 0 if random_state is None else count("random_state", random_state, 0, 2**64 - 1)


def rule(balanced: Any, positive: Any, recall: Any) -> str | dict[str, Any] | None:
    """The decision rule, or None if none was chosen."""
    balanced = switch("balanced", balanced)
    if (positive is None) != (recall is None):
        raise InputError("positive= and recall= go together; give both or neither")
    if recall is None:
        return "balanced" if balanced else None
    if balanced:
        raise InputError("give balanced=True or positive= and recall=, not both")
    if not isinstance(recall, numbers.Real) or not 0 < float(recall) <= 1:
        raise InputError(f"recall must be above 0 and at most 1, not {recall!r}")
    return {"recall": {"class": spell(positive), "recall": float(recall)}}


def dial(tls: Tls, insecure_dial: Any, wait: Any, timeout: Any) -> dict[str, Any]:
    return {
        "tls": tls_files(tls),
        "insecure_dial": switch("insecure_dial", insecure_dial),
        "wait": _seconds("wait", wait, 0),
        "timeout": _seconds("timeout", timeout, math.ulp(0)),
    }


def tls_files(tls: Tls) -> dict[str, Any]:
    if not isinstance(tls, Mapping):
        return {"folder": path("tls", tls)}
    keys = ["ca", "certificate", "key"]
    return {choice("a key of tls", key, keys): path("tls", file) for key, file in tls.items()}


def path(name: str, value: Any) -> StrPath | None:
    if value is not None and not isinstance(value, str | os.PathLike):
        raise InputError(f"{name} must be a path, not {value!r}")
    return value


def _seconds(name: str, value: Any, least: float) -> float | None:
    if value is None:
        return None
    if not isinstance(value, numbers.Real) or not least <= float(value) <= _WEEK:
        raise InputError(f"{name} must be a number of seconds, up to a week, not {value!r}")
    return float(value)

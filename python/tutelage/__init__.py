"""Moves what one tabular classifier knows into another, through questions and answers alone."""

from importlib import import_module
from pkgutil import extend_path
from typing import TYPE_CHECKING

from ._native import __version__
from .errors import InputError, SourceError, TutelageError, TutelageWarning

# Code that protoc generates for a peer lies in a folder `tutelage/v1`, which this must not hide.
__path__ = extend_path(__path__, __name__)

if TYPE_CHECKING:
    from ._agent import PoorAgent
    from ._audit import audit
    from ._display import Report
    from ._model import Model, load
    from ._serve import Server, serve
    from ._sources import Member
    from ._teach import teach
else:
    _MODULES = {
        "PoorAgent": "_agent",
        "audit": "_audit",
        "Report": "_display",
        "Model": "_model",
        "load": "_model",
        "Server": "_serve",
        "serve": "_serve",
        "Member": "_sources",
        "teach": "_teach",
    }

    # Importing pandas and scikit-learn takes a second, which the command must not wait for.
    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module 'tutelage' has no attribute {name!r}")
        return getattr(import_module(f".{_MODULES[name]}", __name__), name)

    def __dir__() -> list[str]:
        return __all__


__all__ = [
    "InputError",
    "Member",
    "Model",
    "PoorAgent",
    "Report",
    "Server",
    "SourceError",
    "TutelageError",
    "TutelageWarning",
    "__version__",
    "audit",
    "load",
    "serve",
    "teach",
]

"""Putting a model on the network, as `tutelage agent-server` does."""

import weakref
from collections.abc import Iterable
from types import TracebackType
from typing import Any, Self

from . import _native, _options
from ._sources import Member, as_source, label
from .errors import InputError


class Server:
    """A member that answers in the background, until `stop` or the end of a `with` block."""

    def __init__(self, native: _native.Server) -> None:
        self._native = native
        #: What callers give as the member, with the port that was chosen.
        self.address: str = native.address
        # It holds on to the server, so that `serve(...).address` alone keeps answering.
        self._stop = weakref.finalize(Server, native.stop)

    def stop(self) -> None:
        """Lets the calls in progress finish, and closes the port."""
        self._stop()

    def wait(self) -> None:
        """Blocks until the server stops or Ctrl-C is pressed, for a script that only serves."""
        self._native.wait()

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        self.stop()

    def __repr__(self) -> str:
        return f"<tutelage.Server at {self.address}>"


def serve(
    model: Any,
    X: Any = None,
    *,
    target: str = "class",
    keep: Iterable[str] = (),
    listen: str = "127.0.0.1:0",
    tls: _options.Tls = None,
    insecure_listen: bool = False,
    allow: _options.StrPath | None = None,
    budget: int | None = None,
    state: _options.StrPath | None = None,
    audit_log: _options.StrPath | None = None,
    rate_limit: int | None = None,
    max_connections: int = 512,
    admin_listen: str | None = None,
) -> Server:
    """Serves the labels of `model`: a fitted object with `predict`, a `Model` or a model file.

    X is the table that an estimator was fitted on. It gives the columns, their dtypes and the
    classes' shares, and none of its rows is sent. `target` names the class column to callers.

    The other arguments are the options of `tutelage agent-server`. `budget` is the most rows that
    each caller may ever ask about, and needs the folder `state` for its ledger.
    """
    if budget is not None and state is None:
        raise InputError("budget= needs state=, a folder in which to keep the ledger")
    options = _options.packed(
        listen=str(listen),
        admin_listen=admin_listen and str(admin_listen),
        tls=_options.tls_files(tls),
        insecure_listen=_options.switch("insecure_listen", insecure_listen),
        allow=_options.path("allow", allow),
        budget=None if budget is None else _options.count("budget", budget, 0, 2**63 - 1),
        state=_options.path("state", state),
        audit_log=_options.path("audit_log", audit_log),
        rate_limit=None if rate_limit is None else _options.count("rate_limit", rate_limit),
        max_connections=_options.count("max_connections", max_connections, most=65_535),
    )
    if X is not None and hasattr(model, "predict"):
        model = Member(model, X, keep=keep)
    return Server(_native.Server(as_source(model, label(model), None, target), options))

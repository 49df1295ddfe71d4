"""What a notebook or a terminal shows: reports, and the progress of a job."""

import html
import json
import os
import sys
import time
import warnings
from collections.abc import Iterator, Mapping
from types import TracebackType
from typing import Any, Self

from . import _native
from .errors import TutelageWarning

#: A job that is over within this many seconds shows no progress unless asked to.
_PATIENCE = 2.0


class Report(Mapping[str, Any]):
    """What a job found. Its keys are those that the command prints under `--json`."""

    def __init__(self, parts: tuple[str, str, str]) -> None:
        summary, self._text, self._html = parts
        self._summary: dict[str, Any] = json.loads(summary)

    def __getitem__(self, key: str) -> Any:
        return self._summary[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._summary)

    def __len__(self) -> int:
        return len(self._summary)

    def __repr__(self) -> str:
        return self._text

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the report as one HTML file."""
        _native.write(path, self._html)

    def _repr_html_(self) -> str:
        return framed(self._html)


def framed(page: str) -> str:
    """A whole page inside a notebook's, where neither's styles reach the other."""
    style = "width: 100%; height: 36em; border: 0; background: white"
    return (
        f'<iframe sandbox title="Tutelage" style="{style}" srcdoc="{html.escape(page)}"></iframe>'
    )


def warn(message: str) -> None:
    warnings.warn(printable(message), TutelageWarning, stacklevel=3)


def printable(text: str) -> str:
    """Another party's names are shown as text, never obeyed by the terminal."""
    return "".join(c if c.isprintable() or c == "\n" else repr(c)[1:-1] for c in text)


class Progress:
    """One line on standard error. `verbose` is True for always, None for long jobs, or False."""

    def __init__(self, verbose: bool | None) -> None:
        self.verbose = verbose
        self.started = time.monotonic()
        self.shown = ""

    def step(self, done: int, total: int, doing: str) -> None:
        """Called again and again while the step lasts."""
        is_long = time.monotonic() - self.started > _PATIENCE
        if self.verbose or self.verbose is None and is_long:
            filled = 20 * min(done, total) // max(total, 1)
            self._show(f"[{'#' * filled:<20}] {printable(doing)}")

    def note(self, sentence: str) -> None:
        if self.verbose:
            self._show("")
            print(printable(sentence), file=sys.stderr)

    def _show(self, line: str) -> None:
        if line != self.shown:
            print(f"\r{' ' * len(self.shown)}\r{line}", end="", file=sys.stderr, flush=True)
            self.shown = line

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        self._show("")

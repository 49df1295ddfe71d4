"""Timing programs and functions, and printing what was found."""

import json
import os
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy import stats

from .places import SCRATCH, STOPWATCH, TUTELAGE
from .tables import Task

Result = TypeVar("Result")
CORES = len(os.sched_getaffinity(0))
# As in the stopwatch: short work is repeated for this long, and the median taken.
REPEAT_FOR = 0.4
# No program may run longer.
LIMIT = 300


def timed(work: Callable[[], Result]) -> tuple[float, Result]:
    seconds: list[float] = []
    while True:
        began = time.perf_counter()
        result = work()
        seconds.append(time.perf_counter() - began)
        if sum(seconds) > REPEAT_FOR:
            return statistics.median(seconds), result


@dataclass
class Lap:
    fit: float
    predict: float
    answers: NDArray[np.str_]


def stopwatch(learner: str, task: Task, threads: int = CORES) -> Lap:
    answers = SCRATCH / "answers.txt"
    printed = subprocess.check_output(
        [STOPWATCH, learner, *task.csv_files, answers],
        env={**os.environ, "RAYON_NUM_THREADS": str(threads)},
    )
    return Lap(**json.loads(printed), answers=np.array(answers.read_text().splitlines()))


@dataclass
class Cost:
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{duration(self.seconds)}, {self.megabytes:,.0f} MB"


def process(*command: object, output: Path | None = None) -> Cost:
    """The whole life of a process. GNU time starts it, or it would inherit our peak memory."""
    peak = SCRATCH / "peak.txt"
    measured = ["/usr/bin/time", "-f", "%M", "-o", peak, "timeout", LIMIT, *command]
    with (output or SCRATCH / "output.txt").open("w") as stdout:
        began = time.perf_counter()
        ended = subprocess.run(list(map(str, measured)), stdout=stdout, stderr=subprocess.PIPE)
        seconds = time.perf_counter() - began
    if ended.returncode != 0:
        raise RuntimeError(f"{command} exited with {ended.returncode}: {ended.stderr.decode()}")
    return Cost(seconds, int(peak.read_text()) * 1024 / 1e6)


def tutelage(*arguments: object, output: Path | None = None) -> Cost:
    return process(TUTELAGE, *arguments, output=output)


def summary(*arguments: object) -> Any:
    tutelage(*arguments, "--json", output=(printed := SCRATCH / "summary.json"))
    return json.loads(printed.read_text())


@dataclass
class Server:
    address: str
    pid: int


@contextmanager
def server(*arguments: object) -> Iterator[Server]:
    command = [TUTELAGE, *arguments, "--listen", "127.0.0.1:0", "--stop-with-stdin"]
    with subprocess.Popen(
        list(map(str, command)),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
    ) as child:
        assert child.stdout
        yield Server(child.stdout.readline().split()[-1], child.pid)


def resident_megabytes(pid: int, field: str = "VmRSS") -> float:
    """Of a process and its descendants."""
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    own = sum(int(line.split()[1]) for line in lines if line.startswith(field)) * 1024 / 1e6
    children = subprocess.run(["pgrep", "-P", str(pid)], stdout=subprocess.PIPE).stdout.split()
    return own + sum(resident_megabytes(int(child), field) for child in children)


def duration(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{seconds * 1000:.3g} ms"


def typical(seconds: Sequence[float]) -> str:
    return duration(statistics.median(seconds))


def rate(count: int, seconds: Sequence[float]) -> str:
    return f"{float(f'{count / statistics.median(seconds):.3g}'):,.0f}/s"


def ratio(ours: Sequence[float], theirs: Sequence[float]) -> str:
    """How many times lower our cost is: the median over the rounds, then the least and most."""
    ratios = [their / our for our, their in zip(ours, theirs, strict=True)]
    figures = statistics.median(ratios), min(ratios), max(ratios)
    return "{}x ({} to {})".format(*(f"{float(f'{figure:.3g}'):,g}" for figure in figures))


def mean_and_margin(scores: Sequence[float]) -> str:
    """With the half width of the mean's 95% interval."""
    margin = stats.sem(scores) * stats.t.ppf(0.975, len(scores) - 1)
    return f"{statistics.mean(scores):.1f} ± {margin:.1f}"


def header(*titles: str) -> None:
    row(*titles)
    row(*["---"] * len(titles))


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)

"""Timing programs and functions, and printing what was found."""

import json
import os
import select
import socket
import statistics
import subprocess
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy import stats

from .places import SCRATCH, STOPWATCH, TUTELAGE
from .tables import Task, scratch_file

Item = TypeVar("Item")
Result = TypeVar("Result")
CORES = len(os.sched_getaffinity(0))
# As in the stopwatch: short work is repeated for this long, and the median taken.
REPEAT_FOR = 0.4
# No program may run longer.
LIMIT = 300
# The exit code of `timeout` when it stops a program.
TIMED_OUT = 124


def timed(work: Callable[[], Result]) -> tuple[float, Result]:
    seconds: list[float] = []
    while True:
        began = time.perf_counter()
        result = work()
        seconds.append(time.perf_counter() - began)
        if sum(seconds) > REPEAT_FOR:
            return statistics.median(seconds), result


def on_every_core(work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """For work that is not timed."""
    with ThreadPoolExecutor(CORES) as pool:
        return list(pool.map(work, items))


@dataclass
class Lap:
    fit: float
    predict: float
    # The log loss on the test rows, for boosted trees.
    loss: float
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


def process(*command: object, output: Path | None = None, limit: float = LIMIT) -> Cost:
    """The whole life of a process. GNU time starts it, or it would inherit our peak memory."""
    peak = scratch_file(".txt")
    measured = ["/usr/bin/time", "-f", "%M", "-o", peak, "timeout", limit, *command]
    with (output or SCRATCH / "output.txt").open("w") as stdout:
        began = time.perf_counter()
        ended = subprocess.run(list(map(str, measured)), stdout=stdout, stderr=subprocess.PIPE)
        seconds = time.perf_counter() - began
    if ended.returncode == TIMED_OUT:
        raise TimeoutError(f"{command} took over {limit} s")
    if ended.returncode != 0:
        raise RuntimeError(f"{command} exited with {ended.returncode}: {ended.stderr.decode()}")
    return Cost(seconds, int(peak.read_text()) * 1024 / 1e6)


def tutelage(*arguments: object, output: Path | None = None, limit: float = LIMIT) -> Cost:
    return process(TUTELAGE, *arguments, output=output, limit=limit)


def summary(*arguments: object) -> Any:
    tutelage(*arguments, "--json", output=(printed := scratch_file(".json")))
    return json.loads(printed.read_text())


@dataclass
class Server:
    address: str
    pid: int


@contextmanager
def child(*command: object) -> Iterator[subprocess.Popen[str]]:
    """A process that is stopped on leaving."""
    with subprocess.Popen(
        list(map(str, command)),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=(log := scratch_file(".log").open("w")),
        text=True,
    ) as started:
        try:
            yield started
        except RuntimeError as problem:
            if started.poll():
                problem.add_note(Path(log.name).read_text())
            raise
        finally:
            started.kill()
            log.close()


def next_line(started: subprocess.Popen[str]) -> str:
    assert started.stdout
    if not select.select([started.stdout], [], [], LIMIT)[0]:
        raise TimeoutError(f"{started.args!r} printed nothing in {LIMIT} s")
    if not (line := started.stdout.readline()):
        raise RuntimeError(f"{started.args!r} exited with {started.wait()}")
    return str(line)


@contextmanager
def servers(commands: Iterable[Sequence[object]]) -> Iterator[list[Server]]:
    """Starts them all at once, and waits until each listens."""
    options = "--listen", "127.0.0.1:0", "--stop-with-stdin"
    with ExitStack() as running:
        children = [running.enter_context(child(TUTELAGE, *each, *options)) for each in commands]
        yield [Server(next_line(each).split()[-1], each.pid) for each in children]


@contextmanager
def server(*arguments: object) -> Iterator[Server]:
    with servers([arguments]) as [started]:
        yield started


def free_port() -> int:
    """For a peer that cannot say which port it was given."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        return int(free.getsockname()[1])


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


def mean_and_margin(scores: Sequence[float], form: str = ".1f") -> str:
    """With the half width of the mean's 95% interval."""
    margin = stats.sem(scores) * stats.t.ppf(0.975, len(scores) - 1)
    return f"{statistics.mean(scores):{form}} ± {margin:{form.lstrip('+')}}"


def header(*titles: str) -> None:
    row(*titles)
    row(*["---"] * len(titles))


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)

"""Time and peak memory of the jobs as each axis grows tenfold, twice. About five minutes."""

import sys
import time
from collections.abc import Callable
from functools import partial
from itertools import pairwise

import pandas as pd

from . import jobs
from .growth import tenfold
from .measure import Cost, header, resident_megabytes, row, server, tutelage
from .tables import as_csv, generated
from .wire import Call

# The seconds that one cell may take.
LIMIT, MEMBER_LIMIT = 90, 70
DESCRIBE = Call("/tutelage.v1.Classify/Describe", b"")
# Forests are fitted quickly at every size, and their fits are no part of the poor agent's cost.
poor_agent = partial(jobs.poor_agent, member_options=["--learner", "forest"], limit=LIMIT)
trainer = partial(jobs.trainer, limit=LIMIT)


def mixed(rows: int, columns: int = 20, classes: int = 2) -> pd.DataFrame:
    return generated(rows, columns, classes, categorical=columns // 2)


def categorical(size: int) -> pd.DataFrame:
    return generated(40_000, columns=8, categorical=1, categories=size)


def audit(frame: pd.DataFrame) -> Cost:
    return tutelage("audit", "--data", as_csv(frame), limit=LIMIT)


def member(frame: pd.DataFrame) -> Cost:
    """From the start of a default member until it has learned its table."""
    data = as_csv(frame)
    began = time.perf_counter()
    with server("agent-server", "--data", data) as started:
        DESCRIBE.wait_for(started.address, pause=0.05, limit=MEMBER_LIMIT)
        return Cost(time.perf_counter() - began, resident_megabytes(started.pid, "VmHWM"))


def many_members(count: int) -> Cost:
    return jobs.poor_agent(mixed(50 + 300 * count), members=count, limit=LIMIT)


AXES: list[tuple[str, int, Callable[[int], Cost]]] = [
    ("`poor-agent`, members of 300 rows", 1, many_members),
    ("`poor-agent`, queries", 2000, lambda n: poor_agent(mixed(1550), "--queries", n)),
    ("`poor-agent`, own rows", 1000, lambda n: poor_agent(mixed(1500 + n), own=n)),
    ("`poor-agent`, columns", 20, lambda n: poor_agent(mixed(1550, columns=n))),
    ("`poor-agent`, classes", 2, lambda n: poor_agent(mixed(24_000, classes=n), own=4000)),
    ("`poor-agent`, categories", 100, lambda n: poor_agent(categorical(n))),
    ("`trainer`, examples", 500, lambda n: trainer(mixed(1550), "--examples", n)),
    ("`trainer`, rows", 1000, lambda n: trainer(mixed(n))),
    ("`trainer`, columns", 20, lambda n: trainer(mixed(1550, columns=n))),
    ("`trainer`, classes", 2, lambda n: trainer(mixed(4000, classes=n))),
    ("`trainer`, categories", 100, lambda n: trainer(categorical(n))),
    ("`audit`, rows", 1000, lambda n: audit(mixed(n))),
    ("`audit`, columns", 20, lambda n: audit(mixed(1550, columns=n))),
    ("`audit`, classes", 2, lambda n: audit(mixed(4000, classes=n))),
    ("`audit`, categories", 100, lambda n: audit(categorical(n))),
    ("`agent-server`, rows of 20 numbers", 10_000, lambda n: member(generated(n))),
]


def run() -> None:
    sizes = "Usual size", "At that size", "Ten times", "A hundred times"
    header("Job and axis", *sizes, "Steepest step in time, and in memory")
    for title, usual, measure in AXES:
        cells = [cell(measure, size) for size in tenfold(usual)]
        row(title, f"{usual:,}", *cells, steepest_step(cells))


def cell(measure: Callable[[int], Cost], size: int) -> Cost | str:
    try:
        return measure(size)
    except TimeoutError:
        return "over the limit"
    except RuntimeError as problem:
        print(problem, file=sys.stderr)
        return "failed"


def steepest_step(cells: list[Cost | str]) -> str:
    costs = [cost for cost in cells if isinstance(cost, Cost)]
    if len(costs) < len(cells):
        return "unknown"
    steps = [(b.seconds / a.seconds, b.megabytes / a.megabytes) for a, b in pairwise(costs)]
    return "{:.1f}x, {:.1f}x".format(*map(max, zip(*steps, strict=True)))

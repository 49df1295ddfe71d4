"""Runs of the two jobs, and of the commands around them."""

from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from .delay import delayed
from .measure import (
    LIMIT,
    Cost,
    on_every_core,
    resident_megabytes,
    server,
    servers,
    summary,
    tutelage,
)
from .tables import as_csv, scratch_file


def poor_agent(
    frame: pd.DataFrame,
    *options: object,
    own: int = 50,
    members: int = 5,
    member_options: Sequence[object] = (),
    round_trip: float = 0,
    limit: float = LIMIT,
) -> Cost:
    """The rows that the agent does not own are dealt out to servers, whose fits are not timed."""
    frame = frame.sample(frac=1, random_state=0)
    files = [as_csv(frame[own + member :: members]) for member in range(members)]
    models = on_every_core(lambda file: fitted(file, member_options), files)
    with ExitStack() as running:
        started = running.enter_context(servers(("agent-server", "--model", m) for m in models))
        addresses = [through(running, member.address, round_trip) for member in started]
        job = poor_agent_command(as_csv(frame[:own]), addresses, scratch_file(".json"))
        return tutelage(*job, *options, limit=limit)


def trainer(
    frame: pd.DataFrame,
    *options: object,
    learner: str = "c45",
    round_trip: float = 0,
    limit: float = LIMIT,
) -> Cost:
    """The memory is the trainer's peak plus the trainee's."""
    with ExitStack() as running:
        starting = server("trainee", "--learner", learner, "--out", scratch_file(".json"))
        trainee = running.enter_context(starting)
        address = through(running, trainee.address, round_trip)
        job = "trainer", "--data", as_csv(frame), "--trainee", address
        cost = tutelage(*job, *options, limit=limit)
        return Cost(cost.seconds, cost.megabytes + resident_megabytes(trainee.pid, "VmHWM"))


def poor_agent_command(own: Path, members: Iterable[object], model: Path) -> list[object]:
    return ["poor-agent", "--data", own, "--out", model, "--member", *members]


def learned(own: Path, members: Iterable[object], *options: object) -> tuple[Path, Any]:
    """The poor agent's model, and the summary of its run."""
    model = scratch_file(".json")
    return model, summary(*poor_agent_command(own, members, model), *options)


def fitted(data: Path, options: Sequence[object] = ()) -> Path:
    model = scratch_file(".json")
    tutelage("fit", "--data", data, "--out", model, *options)
    return model


def shuffled(frame: pd.DataFrame, *seed: int) -> pd.DataFrame:
    """With the classes in a random order, so that there is nothing to learn."""
    classes = np.random.default_rng(seed).permutation(frame.iloc[:, -1].to_numpy())
    return frame.assign(**{frame.columns[-1]: classes})


def predictions(model: Path, rows: Path, *options: object) -> pd.DataFrame:
    tutelage("predict", model, rows, *options, output=(answers := scratch_file(".csv")))
    return pd.read_csv(answers, dtype={"prediction": str})


def accuracy(model: Path, test: Path) -> float:
    return 100 * float(summary("evaluate", model, test)["accuracy"])


def through(running: ExitStack, address: str, round_trip: float) -> str:
    return running.enter_context(delayed(address, round_trip)).address if round_trip else address

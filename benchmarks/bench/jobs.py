"""Runs of the two jobs against real servers."""

from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

import pandas as pd

from .delay import delayed
from .measure import Cost, resident_megabytes, server, summary, tutelage
from .tables import as_csv, scratch_file


def poor_agent(
    frame: pd.DataFrame,
    *options: object,
    own: int = 50,
    members: int = 5,
    round_trip: float = 0,
) -> Cost:
    """The rows that the agent does not own are dealt out to members, which fit forests."""
    frame = frame.sample(frac=1, random_state=0)
    with ExitStack() as running:
        addresses = []
        for member in range(members):
            model = fitted(as_csv(frame[own + member :: members]))
            address = running.enter_context(server("agent-server", "--model", model)).address
            addresses += ["--member", through(running, address, round_trip)]
        files = ["--data", as_csv(frame[:own]), "--out", scratch_file(".json")]
        return tutelage("poor-agent", *files, *addresses, *options)


def trainer(
    frame: pd.DataFrame, *options: object, learner: str = "c45", round_trip: float = 0
) -> Cost:
    """The memory is the trainer's peak plus the trainee's."""
    with ExitStack() as running:
        pupil = server("trainee", "--learner", learner, "--out", scratch_file(".json"))
        trainee = running.enter_context(pupil)
        address = through(running, trainee.address, round_trip)
        cost = tutelage("trainer", "--data", as_csv(frame), "--trainee", address, *options)
        return Cost(cost.seconds, cost.megabytes + resident_megabytes(trainee.pid, "VmHWM"))


def fitted(data: Path, options: Sequence[object] = ()) -> Path:
    model = scratch_file(".json")
    tutelage("fit", "--data", data, "--out", model, *options)
    return model


def accuracy(model: Path, test: Path) -> float:
    return 100 * float(summary("evaluate", model, test)["accuracy"])


def through(running: ExitStack, address: str, round_trip: float) -> str:
    return running.enter_context(delayed(address, round_trip)) if round_trip else address

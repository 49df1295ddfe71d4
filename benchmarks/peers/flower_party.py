"""One party to a logistic regression that Flower averages (FedAvg).

    flower_party.py coordinator PORT SITES COLUMNS ROUNDS MODEL.npy
    flower_party.py site ROWS.npz PENALTY

A site reads the coordinator's address from standard input. The coordinator saves the model, then
prints a line. This is Flower's lightest form: one process for each party, and NumPy alone.
"""

import os
import signal
import sys
from typing import Any

os.environ |= {"FLWR_TELEMETRY_ENABLED": "0", "FLWR_DISABLE_UPDATE_CHECK": "1"}

import flwr
import numpy as np
from numpy.typing import NDArray

Weights = list[NDArray[np.float64]]
LOCAL_STEPS, STEP_SIZE = 20, 1.0


class Site(flwr.client.NumPyClient):  # type: ignore[misc]
    def __init__(self, file: str, penalty: float) -> None:
        rows = np.load(file)
        self.is_yes, self.penalty = rows["is_yes"], penalty
        self.inputs = np.column_stack([rows["inputs"], np.ones(len(self.is_yes))])

    def fit(self, parameters: Weights, config: Any) -> tuple[Weights, int, dict[str, float]]:
        [weights], rows = parameters, len(self.is_yes)
        for _ in range(LOCAL_STEPS):
            errors = 1 / (1 + np.exp(-self.inputs @ weights)) - self.is_yes
            gradient = errors @ self.inputs / rows + self.penalty * np.append(weights[:-1], 0)
            weights = weights - STEP_SIZE * gradient
        return [weights], rows, {}


def coordinator(port: str, sites: str, columns: str, rounds: str, model: str) -> None:
    def after_round(number: int, parameters: Weights, config: Any) -> None:
        if number == int(rounds):
            np.save(model, parameters[0])
            print("saved", flush=True)

    strategy = flwr.server.strategy.FedAvg(
        min_fit_clients=int(sites),
        min_available_clients=int(sites),
        fraction_evaluate=0,
        evaluate_fn=after_round,
        initial_parameters=flwr.common.ndarrays_to_parameters([np.zeros(int(columns) + 1)]),
    )
    config = flwr.server.ServerConfig(num_rounds=int(rounds))
    flwr.server.start_server(server_address=f"127.0.0.1:{port}", config=config, strategy=strategy)


def site(file: str, penalty: str) -> None:
    client = Site(file, float(penalty)).to_client()
    flwr.client.start_client(server_address=input(), client=client, insecure=True)


signal.alarm(300)
(coordinator if sys.argv[1] == "coordinator" else site)(*sys.argv[2:])
# The benchmark reads this process's peak memory before it ends it.
sys.stdin.read()

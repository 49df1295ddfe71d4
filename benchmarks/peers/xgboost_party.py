"""One party to XGBoost's federated mode.

    xgboost_party.py coordinator PORT SITES
    xgboost_party.py site ROWS.npz RANK SITES SETTINGS MODEL.json

A site reads the coordinator's address from standard input. The site of rank 0 saves the model,
then prints a line.
"""

import json
import signal
import sys

import numpy as np
import xgboost
from xgboost.federated import run_federated_server


def coordinator(port: str, sites: str) -> None:
    # It listens on every interface, and has no setting to narrow that.
    run_federated_server(n_workers=int(sites), port=int(port))


def site(file: str, rank: str, sites: str, settings: str, model: str) -> None:
    rows, parameters = np.load(file), json.loads(settings)
    rounds = parameters.pop("n_estimators")
    # Six sites share the cores, so further threads would only wait for each other.
    parameters |= {"objective": "binary:logistic", "nthread": 1}
    with xgboost.collective.CommunicatorContext(
        dmlc_communicator="federated",
        federated_server_address=input(),
        federated_world_size=int(sites),
        federated_rank=int(rank),
    ):
        matrix = xgboost.DMatrix(rows["inputs"], rows["is_yes"], nthread=1)
        booster = xgboost.train(parameters, matrix, rounds)
        if rank == "0":
            booster.save_model(model)
            print("saved", flush=True)


signal.alarm(300)
(coordinator if sys.argv[1] == "coordinator" else site)(*sys.argv[2:])
# The benchmark reads this process's peak memory before it ends it.
sys.stdin.read()

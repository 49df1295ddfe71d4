"""One whole job from cold, by Tutelage or by a federated peer, with a process for every party.

The clock runs from the start of the first process until the small site has its model. A peer's
coordinator is at the small site, so every system has five links to other sites.
"""

import json
import socket
import time
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.special import expit
from xgboost import XGBClassifier

from . import risks
from .delay import Link, delayed
from .jobs import poor_agent_command
from .measure import child, free_port, next_line, resident_megabytes, servers, tutelage
from .places import ENVIRONMENTS, PEERS
from .sites import Sites, is_yes
from .tables import scratch_file

# After this many, the average is as good as a regression on the pooled rows.
FLOWER_ROUNDS = 5


@dataclass
class Run:
    seconds: float
    # Each process's peak.
    megabytes: list[float]
    links: list[Link]


def far_away(
    running: ExitStack, addresses: Sequence[str], round_trip: float
) -> tuple[list[str], list[Link]]:
    """Without a delay there is no proxy either, since it would slow the talkative most."""
    links = [running.enter_context(delayed(to, round_trip)) for to in addresses if round_trip]
    return [link.address for link in links] or list(addresses), links


def by_tutelage(sites: Sites, round_trip: float, *options: object) -> tuple[Run, risks.Risks]:
    own, files, model = sites.own_file, sites.member_files, scratch_file(".json")
    with ExitStack() as running:
        began = time.perf_counter()
        members = running.enter_context(servers(("agent-server", "--data", f) for f in files))
        addresses, links = far_away(running, [member.address for member in members], round_trip)
        agent = tutelage(*poor_agent_command(own, addresses, model), *options)
        seconds = time.perf_counter() - began
        peaks = [resident_megabytes(member.pid, "VmHWM") for member in members]
    return Run(seconds, [agent.megabytes, *peaks], links), risks.of_model(model, sites)


def by_xgboost(sites: Sites, round_trip: float) -> tuple[Run, risks.Risks]:
    files, test = encoded(sites)
    port, model, settings = free_port(), scratch_file(".json"), json.dumps(risks.XGBOOST)
    parties: list[Sequence[object]] = [("coordinator", port, len(files))]
    parties += [("site", f, rank, len(files), settings, model) for rank, f in enumerate(files)]
    run = federate("xgboost", parties, port, round_trip, saver=1)
    (classifier := XGBClassifier()).load_model(model)
    return run, np.asarray(classifier.predict_proba(test)[:, 1], dtype=float)


def by_flower(sites: Sites, round_trip: float) -> tuple[Run, risks.Risks]:
    files, test = encoded(sites)
    port, model = free_port(), scratch_file(".npy")
    penalty = 1 / (risks.REGRESSION_C * len(sites.pooled))
    parties: list[Sequence[object]] = [
        ("coordinator", port, len(files), test.shape[1], FLOWER_ROUNDS, model),
        *(("site", file, penalty) for file in files),
    ]
    run = federate("flower", parties, port, round_trip, saver=0)
    weights = np.load(model)
    return run, expit(test @ weights[:-1] + weights[-1])


def encoded(sites: Sites) -> tuple[list[Path], risks.Risks]:
    """Each site's matrix, and the test rows'. The peers get their common encoding for nothing."""
    encode, files = risks.encoder(sites.pooled).transform, []
    for frame in [sites.own, *sites.members]:
        files.append(scratch_file(".npz"))
        np.savez(files[-1], inputs=encode(frame), is_yes=is_yes(frame))
    return files, encode(sites.test)


def federate(
    peer: str, parties: Sequence[Sequence[object]], port: int, round_trip: float, saver: int
) -> Run:
    """The parties are the coordinator, the small site and the others. One saves the model."""
    python = ENVIRONMENTS / peer / "bin/python"
    # With seven processes on the cores, a pool of threads in each would only slow them.
    program = "env", "OPENBLAS_NUM_THREADS=1", python, PEERS / f"{peer}_party.py"
    with ExitStack() as running:
        began = time.perf_counter()
        started = [running.enter_context(child(*program, *party)) for party in parties]
        # A site that dialled too early would lose a second to gRPC's pause before it tries again.
        while started[0].poll() is None and not is_listening(port):
            time.sleep(0.01)
        near = f"127.0.0.1:{port}"
        far, links = far_away(running, [near] * (len(parties) - 2), round_trip)
        for site, address in zip(started[1:], [near, *far], strict=True):
            print(address, file=site.stdin, flush=True)
        while next_line(started[saver]) != "saved\n":
            pass
        seconds = time.perf_counter() - began
        return Run(seconds, [resident_megabytes(party.pid, "VmHWM") for party in started], links)


def is_listening(port: int) -> bool:
    with socket.socket() as caller:
        return caller.connect_ex(("127.0.0.1", port)) == 0

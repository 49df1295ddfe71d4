"""A member beside MLServer, with one tree and with the default model. About two minutes each."""

import json
import os
import signal
import statistics
import subprocess
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

import joblib
from sklearn.tree import DecisionTreeClassifier
from xgboost import XGBClassifier

from .agreement import require
from .jobs import fitted, predictions
from .measure import (
    CORES,
    Server,
    free_port,
    header,
    rate,
    ratio,
    resident_megabytes,
    row,
    server,
    typical,
)
from .places import MLSERVER, SCRATCH
from .shared_tree import as_model_file, boosted_size
from .tables import Matrix, Task, shipped
from .wire import Call, messages

ROUNDS = range(3)
BATCH = 1000
HEALTH = Call("/grpc.health.v1.Health/Check", b"")


@dataclass(frozen=True)
class Setting:
    workers: int
    batching: int
    # For XGBoost's own pool.
    threads: int = 1

    def __str__(self) -> str:
        return f"{self.workers} workers, batches of {self.batching or 1}, {self.threads} threads"


# MLServer is tried at each of these, and measured at whichever suits the work best.
SETTINGS = [
    Setting(0, 0),
    Setting(0, 16),
    Setting(0, 32),
    Setting(CORES, 0),
    Setting(CORES, 16),
]
Peer: TypeAlias = DecisionTreeClassifier | XGBClassifier


@contextmanager
def mlserver(peer: Peer, setting: Setting) -> Iterator[Server]:
    folder = SCRATCH / "mlserver"
    folder.mkdir(exist_ok=True)
    port = free_port()
    settings = {
        "host": "127.0.0.1",
        "grpc_port": port,
        "http_port": 0,
        "metrics_endpoint": None,
        "tracing_server": None,
    }
    if isinstance(peer, XGBClassifier):
        peer.save_model(file := folder / "model.ubj")
        runtime = "mlserver_xgboost.XGBoostModel"
    else:
        joblib.dump(peer, file := folder / "model.joblib")
        runtime = "mlserver_sklearn.SKLearnModel"
    model = {"name": "model", "implementation": runtime, "parameters": {"uri": str(file)}}
    batching = {"max_batch_size": setting.batching, "max_batch_time": 0.01}
    for name, contents in [
        ("settings", {**settings, "debug": False, "parallel_workers": setting.workers}),
        ("model-settings", {**model, **(batching if setting.batching else {})}),
    ]:
        (folder / f"{name}.json").write_text(json.dumps(contents))
    environment = {**os.environ, "OMP_NUM_THREADS": str(setting.threads)}
    with (folder / "log.txt").open("w") as log:
        command = [str(MLSERVER), "start", str(folder)]
        child = subprocess.Popen(
            command, cwd=folder, env=environment, stdout=log, stderr=log, start_new_session=True
        )
    try:
        yield Server(f"127.0.0.1:{port}", child.pid)
    finally:
        os.killpg(child.pid, signal.SIGKILL)
        child.wait()


def inferences(rows: Matrix) -> list[Call]:
    """With the values typed, and as raw bytes."""
    tensor = {"name": "rows", "datatype": "FP32", "shape": rows.shape}
    request = partial(messages()["inference.InferRequest"], model_name="model")
    forms = [
        request(inputs=[{**tensor, "contents": {"floats": rows.ravel()}}]),
        request(inputs=[tensor], raw_input_contents=[rows.tobytes()]),
    ]
    return [
        Call("/inference.GRPCInferenceService/ModelInfer", form.SerializeToString())
        for form in forms
    ]


def classification(rows: Matrix, names: list[str]) -> Call:
    """The call for people, with a JSON-like case, for one row; the columnar one for more."""
    if len(rows) == 1:
        request = messages()["tutelage.v1.ClassifyRequest"]()
        request.cases.add().update(dict(zip(names, rows[0].tolist(), strict=True)))
        return Call("/tutelage.v1.Classify/Classify", request.SerializeToString())
    columns = [{"name": n, "kind": 1, "numbers": v} for n, v in zip(names, rows.T, strict=True)]
    batch = {"count": len(rows), "columns": columns}
    request = messages()["tutelage.v1.ClassifyBatchRequest"](rows=batch)
    return Call("/tutelage.v1.Classify/ClassifyBatch", request.SerializeToString())


def decoded(kind: str, reply: bytes) -> Any:
    return messages()[kind].FromString(reply)


def tree() -> None:
    """Both sides serve the very same tree."""
    task = Task.cut("letter", shipped("letter"), 19_000)
    peer = DecisionTreeClassifier(random_state=0).fit(task.matrices[0], task.classes[0])
    model = as_model_file(peer, list(task.train.columns[:-1]))
    compare("One tree, letter", task, model, peer, peer.predict(task.matrices[1]), SETTINGS)


def default_model() -> None:
    """The peer has as many trees as the default model, of as many leaves."""
    task = Task.cut("spambase", shipped("spambase"), len(shipped("spambase")) - BATCH)
    # Both sides then see the same numbers, since the peer takes single precision.
    task.test[task.test.columns[:-1]] = task.matrices[1].astype(float)
    trees, leaves = boosted_size(model := fitted(task.csv_files[0]))
    peer = XGBClassifier(
        n_estimators=trees, max_leaves=leaves, max_depth=0, grow_policy="lossguide"
    )
    peer.fit(task.matrices[0], task.classes[0])
    answers = predictions(model, task.csv_files[1])["prediction"]
    title = f"The default model, spambase: {trees} trees of {leaves} leaves"
    compare(title, task, model, peer, answers, [*SETTINGS, Setting(0, 0, threads=CORES)])


def compare(
    title: str, task: Task, model: Path, peer: Peer, answers: Any, settings: list[Setting]
) -> None:
    """`answers` are what our model says of the test rows when it is not served."""
    test, names = task.matrices[1], list(task.train.columns[:-1])
    theirs = {rows: inferences(test[:rows]) for rows in (1, BATCH)}
    ours = {rows: classification(test[:rows], names) for rows in (1, BATCH)}

    trials: dict[int, list[tuple[float, Setting, Call]]] = {1: [], BATCH: []}
    for setting in settings:
        with mlserver(peer, setting) as served:
            reply = decoded("inference.InferResponse", theirs[BATCH][0].wait_for(served.address))
            labels = list(reply.outputs[0].contents.longs)
            require(labels == peer.predict(test).tolist(), "MLServer's labels")
            for rows, calls in theirs.items():
                trials[rows] += [
                    (call.seconds_each(served.address, 1), setting, call) for call in calls
                ]

    header(title, "Tutelage", "Peer", "Ratio", "The peer")
    with server("agent-server", "--model", model) as member:
        reply = ours[BATCH].wait_for(member.address)
        coded = decoded("tutelage.v1.ClassifyBatchResponse", reply).labels
        labels = [coded.classes[code - 1] for code in coded.codes]
        require(labels == list(map(str, answers)), "the member's labels")
        for rows, work in [(1, "One-row calls"), (BATCH, "Rows in 1,000-row calls")]:
            _, best, call = min(trials[rows], key=lambda trial: trial[0])
            with mlserver(peer, best) as served:
                call.wait_for(served.address)
                note = f"MLServer, {best}"
                side_by_side(work, rows, (ours[rows], member), (call, served), note)
        side_by_side("One-row calls", 1, (ours[1], member), (HEALTH, member), "our health check")

    starts = []
    for _ in ROUNDS:
        starts.append(first_answer(server("agent-server", "--model", model), ours[1]))
        starts.append(first_answer(mlserver(peer, settings[0]), theirs[1][0]))
    seconds, memory = zip(*starts, strict=True)
    note = "MLServer, 0 workers"
    sides = seconds[::2], seconds[1::2]
    row("From start to first answer", *map(typical, sides), ratio(*sides), note)
    sides = memory[::2], memory[1::2]
    sizes = (f"{statistics.median(side):.0f} MB" for side in sides)
    row("Resident after a second of load", *sizes, ratio(*sides), note)


def side_by_side(
    title: str,
    rows: int,
    ours: tuple[Call, Server],
    theirs: tuple[Call, Server],
    note: str,
) -> None:
    rounds = [[call.seconds_each(to.address, 2) for call, to in (ours, theirs)] for _ in ROUNDS]
    sides = list(zip(*rounds, strict=True))
    row(title, *(rate(rows, side) for side in sides), ratio(*sides), note)


def first_answer(starting: AbstractContextManager[Server], call: Call) -> tuple[float, float]:
    """The seconds until a server first answers, and its megabytes after some load."""
    began = time.perf_counter()
    with starting as started:
        call.wait_for(started.address)
        seconds = time.perf_counter() - began
        call.seconds_each(started.address, 1)
        return seconds, resident_megabytes(started.pid)

"""Guided teaching beside random examples, for every kind of trainee."""

import importlib
import pickle
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from grpc_tools import protoc

from .growth import LEARNERS
from .jobs import accuracy
from .measure import header, mean_and_margin, row, server, tutelage
from .places import ROOT, SCRATCH
from .tables import Task, scratch_file, shipped

SPLITS = range(100, 108)
COUNTS = [100, 500]
EXAMPLES = ROOT / "examples/python"


def with_noise(task: Task, seed: int) -> Task:
    """A fifth of the training rows get another row's class."""
    random, train = np.random.default_rng(seed), task.train.copy()
    classes = train.iloc[:, -1].to_numpy()
    noisy = random.random(len(train)) < 0.2
    train[train.columns[-1]] = np.where(noisy, random.permutation(classes), classes)
    return Task(task.name, train, task.test)


@contextmanager
def trainee(learner: str, out: Path) -> Iterator[str]:
    if learner != "Python":
        with server("trainee", "--learner", learner, "--out", out) as started:
            yield started.address
        return
    command = [sys.executable, str(EXAMPLES / "trainee.py"), "--out", str(out), "--port", "0"]
    environment = {"PYTHONPATH": str(SCRATCH), "PYTHONDONTWRITEBYTECODE": "1"}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as child:
        assert child.stdout
        try:
            yield child.stdout.readline().split()[-1]
        finally:
            child.kill()


def pickled_accuracy(model: Path, test: pd.DataFrame) -> float:
    wire = importlib.import_module("wire")
    saved = pickle.loads(model.read_bytes())
    features = wire.to_features(test.iloc[:, :-1], saved["columns"])
    return 100 * float(saved["model"].score(features, test.iloc[:, -1]))


def run() -> None:
    protos = [str(path) for path in (ROOT / "proto/tutelage").rglob("*.proto")]
    folders = [ROOT / "proto", Path(protoc.__file__).parent / "_proto"]
    outputs = [f"--python_out={SCRATCH}", f"--grpc_python_out={SCRATCH}"]
    protoc.main(["protoc", *(f"-I{folder}" for folder in folders), *outputs, *protos])
    sys.path += [str(SCRATCH), str(EXAMPLES)]

    def splits(name: str) -> list[Task]:
        frame = shipped(name)
        return [Task.cut(name, frame, 2 * len(frame) // 3, seed) for seed in SPLITS]

    domains = {name: splits(name) for name in ["car", "spambase", "satimage"]}
    domains["noisy phoneme"] = list(map(with_noise, splits("phoneme"), SPLITS))
    columns = list(product(domains, COUNTS))
    header("Guided less random", *(f"{name}, {count}" for name, count in columns))
    for learner in [*LEARNERS, "Python"]:
        with trainee(learner, model := scratch_file(".json")) as address:
            leads = [
                [
                    taught(learner, address, model, task, "guided", count, seed)
                    - taught(learner, address, model, task, "random", count, seed)
                    for task, seed in zip(domains[name], SPLITS, strict=True)
                ]
                for name, count in columns
            ]
        row(learner, *map(mean_and_margin, leads))


def taught(
    learner: str, address: str, model: Path, task: Task, method: str, count: int, seed: int
) -> float:
    train, test = task.csv_files
    options = "--method", method, "--examples", count, "--seed", seed
    tutelage("trainer", "--data", train, "--trainee", address, *options)
    return pickled_accuracy(model, task.test) if learner == "Python" else accuracy(model, test)

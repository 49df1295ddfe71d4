"""Weka's J48, in a JVM of its own."""

import subprocess
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .places import PEERS, WEKA
from .tables import Task, as_arff, scratch_file


@dataclass
class Fitted:
    leaves: int
    seconds: float
    answers: NDArray[np.str_]


def j48(tasks: Sequence[Task], warm_up_seconds: float = 0) -> list[Fitted]:
    files = [
        (
            as_arff(task.train, task.train),
            as_arff(task.test, task.train),
            scratch_file(".txt"),
        )
        for task in tasks
    ]
    command = [
        "java",
        "--add-opens=java.base/java.lang=ALL-UNNAMED",
        "-cp",
        WEKA,
        PEERS / "TimeJ48.java",
        warm_up_seconds,
    ]
    arguments = [*command, *(path for triple in files for path in triple)]
    lines = subprocess.check_output(list(map(str, arguments)), text=True).splitlines()
    return [
        Fitted(int(leaves), float(seconds), np.array(answers.read_text().splitlines()))
        for (leaves, seconds), (_, _, answers) in zip(map(str.split, lines), files, strict=True)
    ]

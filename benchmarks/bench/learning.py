"""Fitting and predicting in memory. The two sides take turns, and neither pays for its files."""

import json
from functools import partial

import faiss
import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier

from . import weka
from .agreement import agreeing, require
from .measure import (
    CORES,
    duration,
    header,
    rate,
    ratio,
    row,
    stopwatch,
    timed,
    tutelage,
    typical,
)
from .places import SCRATCH
from .tables import Task, generated, shipped

ROUNDS = range(3)


def mixed(rows: int, queries: int) -> Task:
    frame = generated(rows + queries, categorical=10, unknown=0.1)
    return Task.cut(f"{rows:,} x 20, mixed, a tenth unknown", frame, rows)


def numeric(rows: int, queries: int) -> Task:
    return Task.cut(f"{rows:,} x 20", generated(rows + queries), rows)


def rounded(task: Task) -> Task:
    """To four decimals, since J48 alone treats numbers within 1e-5 of each other as equal."""
    return Task(task.name, task.train.round(4), task.test.round(4))


def c45() -> None:
    header(
        "Fitting C4.5",
        "Tutelage",
        "scikit-learn",
        "J48",
        "Ratio",
        "On one thread",
        "As J48",
    )
    whole = [Task(name, frame := shipped(name), frame) for name in ["spambase", "letter", "car"]]
    for task in [*whole, mixed(20_000, 5000), rounded(numeric(200_000, 5000))]:
        [j48] = weka.j48([task], warm_up_seconds=2)
        tree = DecisionTreeClassifier(criterion="entropy", min_samples_leaf=2, random_state=0)
        ours, alone, theirs = [], [], []
        for _ in ROUNDS:
            ours.append((lap := stopwatch("c45", task)).fit)
            alone.append(stopwatch("c45", task, threads=1).fit)
            theirs.append(timed(partial(tree.fit, task.matrices[0], task.classes[0]))[0])
        faster = [min(seconds, j48.seconds) for seconds in theirs]
        times = typical(ours), typical(theirs), duration(j48.seconds)
        same = agreeing(f"C4.5 on {task.name}", lap.answers, j48.answers, 0.99)
        row(task.name, *times, ratio(ours, faster), ratio(alone, faster), same)


def forest() -> None:
    queries = 50_000
    header(
        "Forest",
        "Work",
        "Tutelage",
        "scikit-learn",
        "Ratio",
        "Accuracy, ours and theirs",
    )
    sizes = {"spambase": 3000, "letter": 15_000, "car": 1200}
    real = [Task.cut(name, shipped(name), rows).asking(queries) for name, rows in sizes.items()]
    for task in [*real, mixed(10_000, queries), numeric(30_000, queries)]:
        (train, test), (codes, names) = task.matrices, task.classes
        peer = RandomForestClassifier(n_jobs=CORES, random_state=0)
        laps, fits, predictions = [], [], []
        for _ in ROUNDS:
            laps.append(stopwatch("forest", task))
            fits.append(timed(partial(peer.fit, train, codes))[0])
            seconds, answers = timed(partial(peer.predict, test))
            predictions.append(seconds)
        scores = task.accuracy(laps[0].answers), task.accuracy(names[answers])
        require(
            scores[0] > scores[1] - 0.01,
            f"the forest is over a point behind on {task.name}",
        )
        ours = [lap.fit for lap in laps]
        accuracies = "{:.1%}, {:.1%}".format(*scores)
        row(
            task.name,
            "fit",
            typical(ours),
            typical(fits),
            ratio(ours, fits),
            accuracies,
        )
        ours = [lap.predict for lap in laps]
        rates = rate(queries, ours), rate(queries, predictions)
        row("", "predict", *rates, ratio(ours, predictions), "")


def ib2() -> None:
    """FAISS searches the cases that IB2 stored, and is handed its queries already scaled."""
    queries = 100_000
    header("IB2", "Stored", "Tutelage", "FAISS", "Ratio", "Same answer, or a tie")
    faiss.omp_set_num_threads(CORES)
    sizes = {"spambase": 3700, "letter": 15_000}
    real = [Task.cut(name, shipped(name), rows).asking(queries) for name, rows in sizes.items()]
    plane = Task.cut("800 x 2", generated(800 + queries, columns=2), 800)
    for task in [*real, plane, numeric(30_000, queries)]:
        path = SCRATCH / "ib2.json"
        tutelage(
            "fit",
            "--data",
            task.csv_files[0],
            "--learner",
            "ib2",
            "--seed",
            1,
            "--out",
            path,
        )
        model = json.loads(path.read_text())
        cases, (low, high) = (
            model["model"]["ib2"]["cases"],
            np.array(model["model"]["ib2"]["ranges"]).T,
        )
        stored = np.array([column["numbers"] for column in cases["columns"]]).T
        scaled = [
            np.ascontiguousarray((rows - low) / (high - low), dtype=np.float32)
            for rows in (stored, task.matrices[1])
        ]
        index = faiss.IndexFlatL2(stored.shape[1])
        index.add(scaled[0])
        ours, theirs = [], []
        for _ in ROUNDS:
            ours.append((lap := stopwatch("ib2", task)).predict)
            seconds, (_, nearest) = timed(partial(index.search, scaled[1], 1))
            theirs.append(seconds)
        classes = np.array(model["classes"])[cases["classes"]]
        answers = classes[nearest[:, 0]]
        # FAISS rounds to single precision, so it settles some ties the other way.
        for query in np.flatnonzero(lap.answers != answers):
            distances = np.square(scaled[0] - scaled[1][query]).sum(axis=1)
            if distances[classes == lap.answers[query]].min() - distances.min() < 1e-5:
                answers[query] = lap.answers[query]
        same = agreeing(f"IB2 on {task.name}", lap.answers, answers, 1)
        rates = rate(queries, ours), rate(queries, theirs)
        row(
            task.name,
            "{:,} x {}".format(*stored.shape),
            *rates,
            ratio(ours, theirs),
            same,
        )


def lid() -> None:
    """On one thread. The fast LID starts from the bare cases, and pays for indexing them."""
    header("LID", "Queries", "Tutelage", "Plain loop", "Ratio", "Same answer")
    queries = 100_000
    categorical = generated(100_000 + queries, categorical=20)
    car = Task.cut("car, 300 cases", shipped("car"), 300)
    tasks = [
        (car, 1428),
        (car.asking(queries), 5000),
        (Task.cut("spambase, 300 cases", shipped("spambase"), 300), 300),
        (Task.cut("300 x 20, categorical", categorical[: 300 + queries], 300), 5000),
        (mixed(300, queries), 1000),
        (Task.cut("100,000 x 20, categorical", categorical, 100_000), 100),
        (numeric(100_000, queries), 3),
    ]
    for task, sampled in tasks:
        sample, queries = (
            Task(task.name, task.train, task.test[:sampled]),
            len(task.test),
        )
        ours, plain = [], []
        for _ in ROUNDS:
            lap, plain_lap = (
                stopwatch("lid", task, threads=1),
                stopwatch("plain-lid", sample),
            )
            ours.append((lap.fit + lap.predict) / queries)
            plain.append(plain_lap.predict / sampled)
        same = agreeing(f"LID on {task.name}", lap.answers[:sampled], plain_lap.answers, 1)
        row(
            task.name,
            f"{queries:,}",
            rate(1, ours),
            rate(1, plain),
            ratio(ours, plain),
            same,
        )

"""`--learner boosted` beside XGBoost and LightGBM, each at its defaults."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from lightgbm import LGBMClassifier
from xgboost import XGBClassifier

from .measure import CORES, header, rate, ratio, row, stopwatch, timed, typical
from .sites import OUTCOMES, loaded
from .tables import Task, generated, shipped

PEERS: dict[str, Callable[[], Any]] = {
    "XGBoost": partial(XGBClassifier, n_jobs=CORES, enable_categorical=True),
    "LightGBM": partial(LGBMClassifier, n_jobs=CORES, verbose=-1),
}
# No default was chosen on these, or on the outcome tables.
KEEL_TABLES = "penbased", "satimage", "optdigits", "texture", "phoneme", "splice", "pima", "ring"
SPLITS = range(3)


def tables() -> dict[str, pd.DataFrame]:
    outcomes = {outcome.name: loaded(outcome)[0] for outcome in OUTCOMES}
    return outcomes | {name: shipped(name) for name in KEEL_TABLES}


def inputs(task: Task) -> tuple[pd.DataFrame, pd.DataFrame]:
    """With text as categories, which both peers split as sets."""
    both = pd.concat([task.train, task.test]).iloc[:, :-1]
    both.columns = pd.Index([f"x{at}" for at in range(both.shape[1])])
    both = both.astype(dict.fromkeys(both.select_dtypes(exclude="number"), "category"))
    return both[: len(task.train)], both[len(task.train) :]


def scores(task: Task) -> list[float]:
    """Accuracy and log loss: ours, then each peer's."""
    lap = stopwatch("boosted", task)
    found = [100 * task.accuracy(lap.answers), lap.loss]
    (train, test), (codes, names) = inputs(task), task.classes
    is_true = names == task.test.iloc[:, -1].to_numpy(dtype=str)[:, None]
    for peer in PEERS.values():
        probabilities = peer().fit(train, codes).predict_proba(test)
        of_truth = (probabilities * is_true).sum(axis=1).clip(min=1e-7)
        found += [
            100 * task.accuracy(names[probabilities.argmax(axis=1)]),
            -np.log(of_truth).mean(),
        ]
    return found


def accuracy() -> None:
    """Two thirds of each table to learn from, and the rest to test on."""
    header("Accuracy, log loss", "Tutelage", *PEERS)
    means = {}
    for name, frame in tables().items():
        tasks = [Task.cut(name, frame, 2 * len(frame) // 3, seed) for seed in SPLITS]
        means[name] = np.mean([scores(task) for task in tasks], axis=0)
    for name, figures in {**means, "Mean": np.mean(list(means.values()), axis=0)}.items():
        row(name, *("{:.1f}, {:.3f}".format(*pair) for pair in figures.reshape(-1, 2)))


def speed() -> None:
    header("Boosted trees", "Work", "Tutelage", *PEERS, "Ratio to the faster")
    queries = 100_000
    sizes = 1000, 10_000, 100_000, 1_000_000
    tasks = [Task.cut(f"{rows:,} x 20", generated(rows + queries), rows) for rows in sizes]
    mixed = generated(10_000 + queries, categorical=10, unknown=0.1)
    tasks.append(Task.cut("10,000 x 20, mixed, a tenth unknown", mixed, 10_000))
    tasks.append(Task.cut("letter", shipped("letter"), 15_000).asking(queries))
    for task in tasks:
        (train, test), (codes, _) = inputs(task), task.classes
        laps, seconds = [], []
        for _round in range(3):
            laps.append(stopwatch("boosted", task))
            fits = [timed(partial(peer().fit, train, codes)) for peer in PEERS.values()]
            predictions = [timed(partial(model.predict, test))[0] for _, model in fits]
            seconds.append([[fit for fit, _ in fits], predictions])
        # By work, by peer, and by round.
        fitting, predicting = np.transpose(seconds, (1, 2, 0)).tolist()
        ours = [lap.fit for lap in laps]
        faster = np.min(fitting, axis=0).tolist()
        row(task.name, "fit", *map(typical, [ours, *fitting]), ratio(ours, faster))
        ours = [lap.predict for lap in laps]
        faster = np.min(predicting, axis=0).tolist()
        rates = (rate(queries, each) for each in [ours, *predicting])
        row("", "predict", *rates, ratio(ours, faster))

"""Whether our learners answer as the established ones do, on tables of every kind."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.ensemble import RandomForestClassifier

from . import weka
from .measure import header, row, summary, tutelage
from .places import SCRATCH
from .tables import Task, generated, shipped

SHIPPED = ["car", "soybean", "breast-cancer", "spambase"]
SPLITS = range(8)


class Disagreement(Exception):
    pass


def require(holds: bool, problem: str) -> None:
    if not holds:
        raise Disagreement(problem)


def agreeing(name: str, ours: NDArray[np.str_], theirs: NDArray[np.str_], least: float) -> str:
    share = float(np.mean(ours == theirs))
    require(share >= least, f"{name}: {share:.2%} of rows agree")
    return f"{share:.2%}"


def fit_and_predict(task: Task, learner: str) -> tuple[NDArray[np.str_], int | None]:
    """Through the command line: the answers, and the number of rules."""
    train, test = task.csv_files
    model, printed = SCRATCH / "model.json", SCRATCH / "printed.txt"
    rules = summary("fit", "--data", train, "--learner", learner, "--out", model).get("rules")
    tutelage("predict", model, test, output=printed)
    return pd.read_csv(printed)["prediction"].to_numpy(dtype=str), rules


def random_task(seed: int) -> Task:
    random = np.random.default_rng(seed)
    rows, columns = int(random.choice([60, 300, 1500])), int(random.integers(2, 12))
    frame = generated(
        rows + 500,
        columns,
        classes=int(random.integers(2, 6)),
        categorical=int(random.integers(columns + 1)),
        categories=int(random.choice([2, 4, 9, 20])),
        unknown=float(random.choice([0, 0.05, 0.3])),
        seed=seed,
    )
    # Four decimals at most, since J48 alone treats numbers within 1e-5 of each other as equal.
    return Task.cut(f"random table {seed}", frame.round(int(random.choice([0, 1, 4]))), rows)


def without_rare_categories(task: Task) -> Task:
    """`fit` takes a category of under three rows as unknown, so J48 gets the same rows."""
    train = task.train.copy()
    for name, values in train.iloc[:, :-1].select_dtypes(exclude="number").items():
        train[name] = values.where(values.map(values.value_counts()) >= 3)
    return Task(task.name, train, task.test)


def halved(name: str, frame: pd.DataFrame, seed: int = 0) -> Task:
    return Task.cut(name, frame, len(frame) // 2, seed)


def forest_accuracies(task: Task) -> tuple[float, float]:
    (train, test), (codes, names) = task.matrices, task.classes
    peer = RandomForestClassifier(random_state=0, n_jobs=-1).fit(train, codes)
    return task.accuracy(fit_and_predict(task, "forest")[0]), task.accuracy(
        names[peer.predict(test)]
    )


def run() -> None:
    frames = {name: shipped(name) for name in SHIPPED}
    tasks = [halved(*named) for named in frames.items()]
    tasks += [random_task(seed) for seed in range(100)]
    tasks = list(map(without_rare_categories, tasks))
    same_size, same_answers = 0, 0
    for task, theirs in zip(tasks, weka.j48(tasks), strict=True):
        answers, leaves = fit_and_predict(task, "c45")
        agreeing(f"C4.5 on {task.name}", answers, theirs.answers, 0.99)
        same_size += leaves == theirs.leaves
        same_answers += bool(np.all(answers == theirs.answers))
    print(
        f"Of {len(tasks)} tables, C4.5 has J48's number of leaves on {same_size}",
        end="",
    )
    print(f" and all of its predictions on {same_answers}.\n")

    header(f"Forest accuracy over {len(SPLITS)} splits", "Tutelage", "scikit-learn")
    frames["mixed, a tenth unknown"] = generated(4000, classes=4, categorical=10, unknown=0.1)
    frames["50 categories a column"] = generated(4000, categorical=10, categories=50)
    frames["200 categories a column"] = generated(4000, categorical=5, categories=200)
    for name, frame in frames.items():
        scores = np.mean([forest_accuracies(halved(name, frame, seed)) for seed in SPLITS], axis=0)
        row(name, *(f"{score:.1%}" for score in scores))
        require(scores[0] > scores[1] - 0.01, f"the forest is over a point behind on {name}")

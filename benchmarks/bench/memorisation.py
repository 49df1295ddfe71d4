"""How much better a member answers about its own rows than about strangers, and at what cost."""

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from .boosting import tables
from .jobs import fitted, predictions
from .measure import header, row
from .tables import Task

LEARNERS = "self-distilled", "forest"
MEMBER_ROWS, MOST_STRANGERS = 1000, 4000
SPLITS = range(5)


def one_member(learner: str, task: Task) -> dict[str, float]:
    """Of two classes the rarer one's recall and the AUC; of more, accuracy for both."""
    model = fitted(task.csv_files[0], ["--learner", learner])
    truths = [side.iloc[:, -1].to_numpy(dtype=str) for side in (task.train, task.test)]
    classes, counts = np.unique(truths[0], return_counts=True)
    counted = [classes[counts.argmin()]] if len(classes) == 2 else classes
    figures = {}
    for labelling, option in {"balanced": "--balanced", "usual": "--probabilities"}.items():
        given = [predictions(model, rows, option) for rows in task.csv_files]
        own, strangers = (
            (side["prediction"] == truth)[np.isin(truth, counted)].mean()
            for side, truth in zip(given, truths, strict=True)
        )
        figures[labelling] = 100 * (own - strangers)
    if len(classes) == 2:
        strangers = roc_auc_score(truths[1] == counted[0], given[1][f"probability_{counted[0]}"])
    return {**figures, "quality": 100 * strangers}


def run() -> None:
    titles = "own less strangers, usual", "balanced", "AUC or accuracy"
    header("Table", *(f"{learner}: {title}" for learner in LEARNERS for title in titles))
    means = {}
    for name, frame in tables().items():
        rows = min(MEMBER_ROWS, len(frame) // 2)
        tasks = [Task.cut(name, frame, rows, seed) for seed in SPLITS]
        tasks = [task.asking(min(MOST_STRANGERS, len(task.test))) for task in tasks]
        members = [pd.DataFrame([one_member(each, task) for task in tasks]) for each in LEARNERS]
        means[name] = pd.concat([each[["usual", "balanced", "quality"]].mean() for each in members])
        row(name, *(f"{figure:.1f}" for figure in means[name]))
    row("Mean", *(f"{figure:.1f}" for figure in np.mean(list(means.values()), axis=0)))

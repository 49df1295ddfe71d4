"""What the poor agent learns on other tables, from bad members, and from a black box."""

import statistics

import numpy as np
import pandas as pd

from .jobs import accuracy, fitted
from .measure import header, mean_and_margin, row, summary, tutelage
from .tables import Task, as_csv, scratch_file, shipped

SPLITS = range(100, 120)
# The defaults were chosen on these, and on Car and Soybean.
TRIED = ["housevotes", "german", "segment", "vehicle", "letter", "mushroom", "spambase"]
# Every other table of the collection that has 2,000 rows.
UNSEEN = (
    "banana chess magic marketing optdigits penbased phoneme ring satimage splice texture titanic"
    " twonorm"
).split()


def other_tables() -> None:
    for title, names in [("Tried", TRIED), ("Unseen", UNSEEN)]:
        header(title, "Forest alone", "Scorecard alone", "Probing", "Gain", "Its own estimate")
        gains = []
        for name in names:
            study = summary(
                *("experiment", "committee", "--data", as_csv(shipped(name)), "--splits", 1),
                *("--probe-splits", len(SPLITS), "--queries", 5000, "--seed", SPLITS[0]),
            )
            forest, scorecard, probing, estimate = (
                measure["figures"][0]["mean"] for measure in study["parts"][-1]["measures"]
            )
            gains.append(probing - max(forest, scorecard))
            scores = (f"{score:.1f}" for score in (forest, scorecard, probing))
            row(name, *scores, f"{gains[-1]:+.1f}", f"{estimate:.1f}")
        row("Mean", "", "", "", f"{statistics.mean(gains):+.1f}", "")
        print()


def bad_members() -> None:
    """Car 50, as in the paper, but some members learn from shuffled classes."""
    header("Members with shuffled classes", "Accuracy")
    for shuffled in (0, 1, 3):
        scores = []
        for seed in SPLITS:
            frame = shipped("car").sample(frac=1, random_state=seed)
            test, own, rest = frame[:173], frame[173:223], frame[223:]
            members: list[object] = []
            for member in range(5):
                cases = rest[member::5].copy()
                if member < shuffled:
                    random = np.random.default_rng([seed, member])
                    cases[cases.columns[-1]] = random.permutation(cases.iloc[:, -1].to_numpy())
                members += ["--member", fitted(as_csv(cases), ["--learner", "lid"])]
            model = scratch_file(".json")
            tutelage("poor-agent", "--data", as_csv(own), *members, "--out", model, "--seed", seed)
            scores.append(accuracy(model, as_csv(test)))
        row(f"{shuffled} of 5", mean_and_margin(scores))


def copying() -> None:
    """The forest, the 200 rows and the rows on which agreement is measured share no row."""
    header("Copying a forest", "Any form", "A tree")
    for name in ["car", "spambase"]:
        scores: dict[str, list[float]] = {"auto": [], "tree": []}
        for seed in SPLITS:
            frame = shipped(name)
            task = Task.cut(name, frame, 2 * len(frame) // 3, seed)
            forest, answers = fitted(task.csv_files[0]), scratch_file(".csv")
            rows = task.test.iloc[:, :-1]
            tutelage("predict", forest, as_csv(rows[200:]), output=answers)
            exam = pd.read_csv(answers).rename(columns={"prediction": frame.columns[-1]})
            for form, agreements in scores.items():
                tutelage(
                    *("poor-agent", "--data", as_csv(rows[:200]), "--unlabelled"),
                    *("--member", forest, "--queries", 10_000, "--student", form),
                    *("--out", model := scratch_file(".json"), "--seed", seed),
                )
                agreements.append(accuracy(model, as_csv(exam)))
        row(name, *map(mean_and_margin, scores.values()))

"""What the poor agent learns on balanced tables, from bad members, and from a black box."""

import statistics
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import stats
from sklearn.tree import DecisionTreeClassifier

from .jobs import accuracy, fitted, learned, predictions, shuffled
from .measure import header, mean_and_margin, on_every_core, row, summary
from .risks import the_way
from .tables import Task, as_csv, shipped

SPLITS = range(100, 120)
# The defaults were chosen on these, and on Car and Soybean.
TRIED = (
    "housevotes german segment vehicle letter mushroom spambase satimage penbased splice".split()
)
# Every other table of the collection that has 2,000 rows.
UNSEEN = "banana chess magic marketing optdigits phoneme ring texture titanic twonorm".split()
FOREST = ["--learner", "forest"]
OWN_ROWS, MEMBERS, MEMBER_ROWS = 50, 5, 600
# The Dirichlet parameter by which each class is shared among the members. None is at random.
DEALS = {"Dealt at random": None, "Dirichlet 0.15": 0.15}


def other_tables() -> None:
    """About two minutes."""
    measures = ["forest alone", "scorecard alone", "probing", "probing's own estimate"]
    for title, names in [("Tried", TRIED), ("Unseen", UNSEEN)]:
        header(title, "Forest alone", "Scorecard alone", "Probing", "Gain", "Its own estimate")
        gains = []
        for name in names:
            study = summary(
                *("experiment", "committee", "--data", as_csv(shipped(name)), "--splits", 1),
                *("--probe-splits", 10, "--queries", 5000, "--seed", SPLITS[0]),
            )
            means = {m["name"]: m["figures"][0]["mean"] for m in study["parts"][-1]["measures"]}
            forest, scorecard, probing, estimate = map(means.__getitem__, measures)
            gains.append(probing - max(forest, scorecard))
            scores = (f"{score:.1f}" for score in (forest, scorecard, probing))
            row(name, *scores, f"{gains[-1]:+.1f}", f"{estimate:.1f}")
        row("Mean", "", "", "", f"{statistics.mean(gains):+.1f}", "")
        print()


def balanced() -> None:
    """On the unseen tables that have rows enough. About two minutes."""
    names = [name for name in UNSEEN if len(shipped(name)) > 5000]
    runs = list(product(names, SPLITS[:6]))
    scores = pd.DataFrame(on_every_core(lambda run: balanced_split(*run), runs))
    header("Accuracy, `--student boosted`", *scores.columns)
    for name, means in scores.groupby(np.array([name for name, _ in runs])).mean().iterrows():
        row(name, *(f"{mean:.1f}" for mean in means))
    alone, pooled, *ours = scores.mean()
    row("Mean", *(f"{mean:.1f}" for mean in scores.mean()))
    row("The way", "", "", *(the_way(mean, alone, pooled) for mean in ours))


def balanced_split(name: str, seed: int) -> dict[str, float]:
    task = Task.cut(name, shipped(name), OWN_ROWS + MEMBERS * MEMBER_ROWS, seed)
    own, (pooled, test) = as_csv(task.train[:OWN_ROWS]), task.csv_files
    models = {"Forest alone": fitted(own, FOREST), "Forest pooled": fitted(pooled, FOREST)}
    scores = {title: accuracy(model, test) for title, model in models.items()}
    for title, concentration in DEALS.items():
        members = [
            fitted(as_csv(rows)) for rows in deal(task.train[OWN_ROWS:], concentration, seed)
        ]
        model, _ = learned(own, members, "--student", "boosted", "--seed", seed)
        scores[title] = accuracy(model, test)
        scores[f"{title}: the members' vote"] = 100 * task.accuracy(vote(members, test))
    return scores


def vote(members: list[Path], rows: Path) -> NDArray[np.str_]:
    """Each row's most frequent answer, had the members been sent the rows themselves."""
    answers = pd.concat([predictions(member, rows)["prediction"] for member in members])
    codes, names = pd.factorize(answers)
    return np.asarray(names[stats.mode(codes.reshape(len(members), -1)).mode], dtype=str)


def deal(rows: pd.DataFrame, concentration: float | None, seed: int) -> list[pd.DataFrame]:
    """A deal that leaves a member with under 20 rows is made again."""
    if concentration is None:
        return [rows[member::MEMBERS] for member in range(MEMBERS)]
    random, classes = np.random.default_rng(seed), rows.iloc[:, -1].to_numpy()
    holders = np.zeros(len(rows), dtype=int)
    while np.bincount(holders, minlength=MEMBERS).min() < 20:
        for name in np.unique(classes):
            shares = random.dirichlet([concentration] * MEMBERS)
            holders[classes == name] = random.choice(MEMBERS, np.sum(classes == name), p=shares)
    return [rows[holders == member] for member in range(MEMBERS)]


def bad_members() -> None:
    """Car 50, as in the paper, but some members learn from shuffled classes. Half a minute."""

    def one_split(bad: int, seed: int) -> float:
        frame = shipped("car").sample(frac=1, random_state=seed)
        test, own, held = frame[:173], frame[173:223], deal(frame[223:], None, seed)
        held[:bad] = [shuffled(rows, seed, member) for member, rows in enumerate(held[:bad])]
        members = [fitted(as_csv(rows), ["--learner", "lid"]) for rows in held]
        return accuracy(learned(as_csv(own), members, "--seed", seed)[0], as_csv(test))

    header("Members with shuffled classes", "Accuracy")
    for bad in (0, 1, 3):
        scores = on_every_core(lambda run: one_split(*run), product([bad], SPLITS))
        row(f"{bad} of 5", mean_and_margin(scores))


def copying() -> None:
    """About a minute and a half."""
    # Car's columns allow so few rows that the black box is asked about every one.
    titles = {"car": "car, with every possible row asked", "spambase": "spambase, on unseen rows"}
    header("Agreement with a forest, from 200 rows", "Any form", "A tree")
    for name, title in titles.items():
        scores = on_every_core(lambda run: from_few_rows(*run), product([name], SPLITS))
        row(title, *map(mean_and_margin, zip(*scores, strict=True)))
    print()
    header("From a large table, on unseen rows", "Leaves", "`--real-rows`", "CART", "Lead")
    for name in ["magic", "phoneme", "texture", "optdigits", "spambase"]:
        scores = on_every_core(lambda run: from_real_rows(*run), product([name], SPLITS[:8]))
        leaves, ours, theirs = np.transpose(scores)
        means = f"{leaves.mean():.0f}", f"{ours.mean():.1f}", f"{theirs.mean():.1f}"
        row(name, *means, mean_and_margin(ours - theirs, "+.1f"))


def black_box(name: str, share: float, seed: int) -> tuple[Path, pd.DataFrame]:
    """A forest fitted to that share of a table, and the other rows with its answers as classes."""
    frame = shipped(name)
    task = Task.cut(name, frame, int(share * len(frame)), seed)
    forest = fitted(task.csv_files[0], FOREST)
    answers = predictions(forest, as_csv(task.test.iloc[:, :-1]))
    return forest, answers.rename(columns={"prediction": frame.columns[-1]})


def from_few_rows(name: str, seed: int) -> list[float]:
    forest, answers = black_box(name, 2 / 3, seed)
    own, exam = as_csv(answers.iloc[:200, :-1]), as_csv(answers[200:])
    options = "--unlabelled", "--queries", 10_000, "--seed", seed
    copies = (learned(own, [forest], *options, "--student", form)[0] for form in ("auto", "tree"))
    return [accuracy(copy, exam) for copy in copies]


def from_real_rows(name: str, seed: int) -> list[float]:
    """The copy's leaves, its agreement, and that of a CART with as many, fitted to the answers."""
    forest, answers = black_box(name, 1 / 4, seed)
    task = Task.cut(name, answers, 2 * len(answers) // 3, seed)
    options = "--unlabelled", "--real-rows", "--student", "tree", "--seed", seed
    copy, report = learned(as_csv(task.train.iloc[:, :-1]), [forest], *options)
    (train, test), (codes, classes) = task.matrices, task.classes
    cart = DecisionTreeClassifier(max_leaf_nodes=report["rules"], random_state=0).fit(train, codes)
    theirs = 100 * task.accuracy(classes[cart.predict(test)])
    return [report["rules"], accuracy(copy, task.csv_files[1]), theirs]

"""The Python package beside the command and beside scikit-learn. About a minute and a half."""

from functools import partial
from importlib import import_module
from pathlib import Path

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.tree import DecisionTreeClassifier

from .agreement import agreeing
from .jobs import fitted, poor_agent_command
from .measure import CORES, header, rate, ratio, row, servers, timed, tutelage, typical
from .shared_tree import as_model_file, boosted_size
from .sites import OUTCOMES, Sites
from .tables import Task, as_csv, generated, scratch_file

ROUNDS = range(3)
ROWS = 1_000_000


def run() -> None:
    jobs()
    print()
    predicting()


def jobs() -> None:
    """Both sides ask the same running members. Python has its imports done, and its frame read."""
    package = import_module("tutelage")
    header("The poor agent", "In Python", "The command", "Python's time over the command's")
    for outcome in OUTCOMES[::3]:
        sites, saved = Sites.deal(outcome, 100), scratch_file(".json")
        commands = [("agent-server", "--model", fitted(file)) for file in sites.member_files]
        with servers(commands) as members:
            addresses = [member.address for member in members]
            agent = package.PoorAgent(members=addresses)
            fit = partial(agent.fit, sites.own.iloc[:, :-1], sites.own.iloc[:, -1])
            command = partial(tutelage, *poor_agent_command(sites.own_file, addresses, saved))
            rounds = [(timed(fit)[0], timed(command)[0]) for _ in ROUNDS]
        python, commanded = zip(*rounds, strict=True)
        row(outcome.name, typical(python), typical(commanded), ratio(commanded, python))


def predicting() -> None:
    package = import_module("tutelage")
    task = Task.cut("", generated(10_000 + ROWS), 10_000)
    inputs, classes, frame = task.train.iloc[:, :-1], task.train.iloc[:, -1], task.test.iloc[:, :-1]

    def ours(learner: str) -> Path:
        return fitted(as_csv(task.train), ["--learner", learner])

    tree = DecisionTreeClassifier(max_leaf_nodes=64, random_state=0).fit(inputs, classes)
    trees, leaves = boosted_size(boosted := ours("boosted"))
    boosting = HistGradientBoostingClassifier(
        max_iter=trees, max_leaf_nodes=leaves, early_stopping=False, random_state=0
    )
    pairs = {
        "The same tree of 64 leaves": (as_model_file(tree, list(inputs)), tree),
        "A scorecard, and a logistic regression": (ours("scorecard"), LogisticRegression()),
        f"{trees} boosted trees of {leaves} leaves": (boosted, boosting),
        "A forest each": (ours("forest"), RandomForestClassifier(n_jobs=CORES, random_state=0)),
    }
    header(f"Predicting a frame of {ROWS:,} x 20", "Tutelage", "scikit-learn", "Ratio", "Answers")
    for title, (file, peer) in pairs.items():
        models = package.load(file), peer.fit(inputs, classes)
        laps = [[timed(partial(model.predict, frame)) for _ in ROUNDS] for model in models]
        seconds = [[taken for taken, _ in side] for side in laps]
        answers = [np.asarray(side[0][1], dtype=str) for side in laps]
        if peer is tree:
            check = agreeing(title, answers[0], answers[1], 0.9999) + " the same"
        else:
            check = "{:.1%} and {:.1%} right".format(*map(task.accuracy, answers))
        row(title, *(rate(ROWS, side) for side in seconds), ratio(*seconds), check)

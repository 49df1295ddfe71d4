"""Whole processes, from start to exit."""

import sys
from collections.abc import Callable
from itertools import product

import joblib
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier

from . import jobs
from .agreement import SHIPPED, agreeing, require
from .delay import ROUND_TRIP
from .measure import (
    CORES,
    Cost,
    duration,
    header,
    process,
    ratio,
    row,
    server,
    tutelage,
    typical,
)
from .places import PEERS, ROOT, SCRATCH
from .shared_tree import as_model_file
from .tables import Task, as_arff, as_csv, generated, scratch_file, shipped

ROUNDS = range(3)


def predict() -> None:
    header(
        "`predict`, 1,000,000 x 20",
        "Tutelage",
        "pandas, scikit-learn",
        "Ratio",
        "Answers",
    )
    task = Task.cut("", generated(1_010_000), 10_000)
    inputs, classes = task.train.iloc[:, :-1], task.train.iloc[:, -1]
    tree = DecisionTreeClassifier(random_state=0).fit(inputs, classes)
    forest = RandomForestClassifier(n_jobs=CORES, random_state=0).fit(inputs, classes)
    train, test = task.csv_files
    outputs = SCRATCH / "ours.csv", SCRATCH / "theirs.csv"
    for name, model, peer in [
        ("the same tree", as_model_file(tree, list(inputs)), tree),
        ("a forest each", jobs.fitted(train, ["--learner", "forest"]), forest),
    ]:
        joblib.dump(peer, saved := scratch_file(".joblib"))
        ours, theirs = [], []
        for _ in ROUNDS:
            ours.append(tutelage("predict", model, test, output=outputs[0]).seconds)
            script = sys.executable, PEERS / "predict_csv.py"
            theirs.append(process(*script, saved, test, output=outputs[1]).seconds)
        written = [pd.read_csv(path, usecols=["prediction"], engine="pyarrow") for path in outputs]
        answers = [frame["prediction"].to_numpy(dtype=str) for frame in written]
        scores = [task.accuracy(side) for side in answers]
        require(scores[0] > scores[1] - 0.01, f"{name}: accuracies of {scores}")
        if peer is tree:
            # scikit-learn rounds to single precision, which moves a few values over a threshold.
            check = agreeing(name, answers[0], answers[1], 0.9999) + " the same"
        else:
            check = "{:.1%} and {:.1%} right".format(*scores)
        row(name, typical(ours), typical(theirs), ratio(ours, theirs), check)


def every_command() -> None:
    header("Command, at its defaults", "Time and peak memory")
    for name in SHIPPED:
        row(f"`poor-agent`, {name}", jobs.poor_agent(shipped(name)))
    for name in SHIPPED:
        row(f"`trainer`, {name}", jobs.trainer(shipped(name)))
    spambase, model = ROOT / "data/spambase.csv", SCRATCH / "model.json"
    for learner in ["lid", "indie", "ib2", "svm", "forest", "scorecard", "c45"]:
        fit = tutelage("fit", "--data", spambase, "--learner", learner, "--out", model)
        explain = tutelage("predict", model, spambase, "--explain")
        row(f"`fit`, then `predict --explain`: {learner}, spambase", f"{fit}; {explain}")
    row("`evaluate`", tutelage("evaluate", model, spambase))
    for form in ["text", "dot", "sql", "python"]:
        row(f"`show --format {form}`", tutelage("show", model, "--format", form))
    row("`split`", tutelage("split", spambase, "--out", SCRATCH / "split"))
    with server("agent-server", "--model", model) as member:
        row("`check`", tutelage("check", member.address))
        row("`predict` through a member", tutelage("predict", member.address, spambase))
    row("`certs`", tutelage("certs", "ca", "--out", SCRATCH / "ca"))
    row("`demo`", tutelage("demo", "--out", SCRATCH / "demo"))
    for experiment in ["committee", "teaching"]:
        report = "--report", SCRATCH / "report.html"
        row(f"`experiment {experiment}`", tutelage("experiment", experiment, *report))
    frame = generated(20_000, categorical=5, unknown=0.05)
    frame.to_excel(xlsx := scratch_file(".xlsx"), index=False)
    frame.to_parquet(parquet := scratch_file(".parquet"))
    for path in [as_csv(frame), as_arff(frame, frame), parquet, xlsx]:
        cost = tutelage("fit", "--data", path, "--learner", "c45", "--out", model)
        row(f"`fit --learner c45`, 20,000 x 20 in {path.suffix}", cost)


def latency() -> None:
    header("A default run", "On loopback", "With a 50 ms round trip", "Added")
    runs: dict[str, Callable[..., Cost]] = {"poor-agent": jobs.poor_agent, "trainer": jobs.trainer}
    for (title, job), name in product(runs.items(), ["car", "spambase"]):
        near, far = (job(shipped(name), round_trip=delay).seconds for delay in (0, ROUND_TRIP))
        row(f"`{title}`, {name}", duration(near), duration(far), f"{far - near:.1f} s")

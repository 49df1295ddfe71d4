"""What the two jobs give away, and whether teaching carries a rare class."""

from itertools import product
from statistics import mean

import pandas as pd

from .measure import header, mean_and_margin, on_every_core, row, server, summary, tutelage
from .sites import OUTCOMES, Outcome, loaded
from .tables import as_csv, scratch_file, shipped

TABLES = ["credit", "breast-cancer", "soybean", "spambase", "car"]
OWN_ROWS = [20, 100, 2000]
JOBS = {"poor_agent": "Poor agent", "trainer": "Trainer"}
SEED = 100


def audited(name: str, own_rows: int) -> dict[str, float] | None:
    """The strongest test's AUC for each job. The audit gives half of its rows to the sender."""
    frame = shipped(name)
    if len(frame) < 2 * own_rows:
        return None
    sample = as_csv(frame.sample(2 * own_rows, random_state=SEED))
    found = summary("audit", "--data", sample, "--job", "poor-agent,trainer", "--seed", SEED)
    return {job: found[job]["auc"]["value"] for job in JOBS}


def disclosure() -> None:
    runs = list(product(TABLES, OWN_ROWS))
    found = dict(zip(runs, on_every_core(lambda run: audited(*run), runs), strict=True))
    header("Sender, own rows", *TABLES, "Mean")
    for job, own_rows in product(JOBS, OWN_ROWS):
        audits = [found[name, own_rows] for name in TABLES]
        cells = [f"{audit[job]:.2f}" if audit else "" for audit in audits]
        average = mean(audit[job] for audit in audits if audit)
        row(f"{JOBS[job]}, {own_rows}", *cells, f"{average:.2f}")


def balanced_lesson(outcome: Outcome) -> tuple[float, float]:
    """The balanced accuracy of a teacher's model file, and of the trainee that it alone teaches."""
    frame: pd.DataFrame = loaded(outcome)[0].sample(frac=1, random_state=SEED)
    cut = min(len(frame) // 2, 3000)
    train, test = as_csv(frame[:cut]), as_csv(frame[cut:])
    teacher, trainee = scratch_file(".json"), scratch_file(".json")
    tutelage("fit", "--data", train, "--out", teacher)
    with server("trainee", "--out", trainee) as started:
        tutelage("trainer", "--teacher", teacher, "--trainee", started.address, "--balanced")
    return (
        100 * summary("evaluate", teacher, test, "--balanced")["balanced_accuracy"],
        100 * summary("evaluate", trainee, test)["balanced_accuracy"],
    )


def rare_class() -> None:
    scores = on_every_core(balanced_lesson, OUTCOMES)
    header("Balanced accuracy", "Teacher", "Trainee", "Difference")
    for outcome, (teacher, trainee) in zip(OUTCOMES, scores, strict=True):
        row(outcome.name, f"{teacher:.1f}", f"{trainee:.1f}", f"{trainee - teacher:.1f}")
    means = [f"{mean(side):.1f}" for side in zip(*scores, strict=True)]
    row("Mean", *means, mean_and_margin([trainee - teacher for teacher, trainee in scores]))

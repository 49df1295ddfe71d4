"""Scores for use on paper: `--max-rules` beside FasterRisk. About three minutes."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from . import risks
from .jobs import fitted, poor_agent_command
from .measure import header, on_every_core, process, row, tutelage, typical
from .places import ENVIRONMENTS, PEERS
from .sites import OUTCOMES, Outcome, Sites, is_yes
from .tables import scratch_file

SEED = 100
LINES = [6, 12]
# FasterRisk chooses among conditions that it is given: each number is cut at these quantiles.
QUANTILES = [0.1, 0.3, 0.5, 0.7, 0.9]
LIMIT = 30
WAYS = ["Tutelage", "FasterRisk alone", "FasterRisk pooled"]
Found = tuple[risks.Risks, float]


def run() -> None:
    """A table runs on each core, so the times are rough."""
    found = pd.DataFrame(sum(on_every_core(on_table, OUTCOMES), []))
    header("AUC", *(f"{way}, {lines}" for lines in LINES for way in WAYS))
    for table, cells in found.groupby("table", sort=False):
        row(table, *(f"{auc:.3f}".replace("nan", "none") for auc in cells["auc"]))
    print(f"\nNone: the own rows hold no yes, or the fit took over {LIMIT} s.\n")
    header("Means", "Lines", "Tables that all finished", "AUC", "Brier", "Median time")
    for lines, rows in found.groupby("lines"):
        finished = rows.groupby("table").filter(lambda table: table["auc"].notna().all())
        for way, fits in finished.groupby("way", sort=False):
            scores = f"{fits['auc'].mean():.3f}", f"{fits['brier'].mean():.4f}"
            row(way, lines, len(fits), *scores, typical(list(fits["seconds"])))


def on_table(outcome: Outcome) -> list[dict[str, object]]:
    sites, records = Sites.deal(outcome, SEED), []
    members = list(map(fitted, sites.member_files))
    for lines in LINES:
        model = scratch_file(".json")
        job = poor_agent_command(sites.own_file, members, model)
        cost = tutelage(*job, "--student", "scorecard", "--max-rules", lines)
        results = [
            (risks.of_model(model, sites), cost.seconds),
            *(by_fasterrisk(train, sites.test, lines) for train in (sites.own, sites.pooled)),
        ]
        for way, found in zip(WAYS, results, strict=True):
            figures = {**risks.scores(found[0], sites), "seconds": found[1]} if found else {}
            records.append({"table": outcome.name, "lines": lines, "way": way, **figures})
    return records


def by_fasterrisk(train: pd.DataFrame, test: pd.DataFrame, lines: int) -> Found | None:
    if not is_yes(train).any():
        return None
    rows, out, printed = map(scratch_file, [".npz", ".npy", ".txt"])
    inputs, test_inputs = conditions(train, test)
    np.savez(rows, inputs=inputs, is_yes=is_yes(train), test=test_inputs)
    program = ENVIRONMENTS / "fasterrisk/bin/python", PEERS / "fasterrisk_score.py"
    try:
        command = "env", "OPENBLAS_NUM_THREADS=1", *program, rows, lines, out
        process(*command, output=printed, limit=LIMIT)
    except TimeoutError:
        return None
    return np.load(out), float(printed.read_text().split()[-1])


def conditions(train: pd.DataFrame, test: pd.DataFrame) -> list[NDArray[np.float64]]:
    """For both tables, a column of 0 and 1 for each condition that splits the training rows."""
    both, columns = pd.concat([train, test]), []
    for name, values in train.iloc[:, :-1].items():
        if pd.api.types.is_numeric_dtype(values):
            cuts = {values.min(), *values.quantile(QUANTILES, interpolation="lower")}
            columns += [both[name].isna(), *(both[name] > cut for cut in sorted(cuts))]
        else:
            columns += [both[name] == category for category in values.dropna().unique()]
    matrix = np.column_stack(columns).astype(float)
    matrix = matrix[:, matrix[: len(train)].std(axis=0) > 0]
    return [matrix[: len(train)], matrix[len(train) :]]

"""Tutelage beside federated learning, on the same six sites. About three minutes."""

from collections.abc import Callable
from statistics import median

import pandas as pd

from . import risks
from .delay import ROUND_TRIP
from .federation import Run, by_flower, by_tutelage, by_xgboost
from .measure import header, mean_and_margin, ratio, row, typical
from .places import ENVIRONMENTS, TUTELAGE
from .sites import OUTCOMES, Sites

SEED = 100
# A run over a long link is slow, so it is made on every fourth table.
FAR_EVERY = 4
OURS = "Tutelage"
SYSTEMS: dict[str, Callable[[Sites, float], tuple[Run, risks.Risks]]] = {
    OURS: by_tutelage,
    "`--student boosted`": lambda sites, delay: by_tutelage(sites, delay, "--student", "boosted"),
    "Federated XGBoost": by_xgboost,
    "Flower": by_flower,
}


def run() -> None:
    tables = {outcome.name: Sites.deal(outcome, SEED) for outcome in OUTCOMES}
    # An untimed run lets Python cache the peers' bytecode, and brings every program into memory.
    for job in SYSTEMS.values():
        job(tables[OUTCOMES[0].name], 0)

    near: dict[str, list[Run]] = {system: [] for system in SYSTEMS}
    far: dict[str, list[Run]] = {system: [] for system in SYSTEMS}
    records = []
    header("AUC and time from cold", "Regression alone", "XGBoost pooled", *SYSTEMS)
    for number, (table, sites) in enumerate(tables.items()):
        baselines = (risks.scores(way(sites), sites) for way in (risks.alone, risks.pooled))
        cells = [f"{scores['auc']:.3f}" for scores in baselines]
        for system, job in SYSTEMS.items():
            cost, found = job(sites, 0)
            near[system].append(cost)
            records.append({"table": table, "system": system, **risks.scores(found, sites)})
            cells.append(f"{records[-1]['auc']:.3f}, {typical([cost.seconds])}")
            if number % FAR_EVERY == 0:
                far[system].append(job(sites, ROUND_TRIP)[0])
        row(table, *cells)
    print()
    header("The whole job", *SYSTEMS)
    report_scores(pd.DataFrame(records).pivot(index="table", columns="system"))
    report_costs(near, far)


def report_scores(scores: pd.DataFrame) -> None:
    for title, form, by_system in [("AUC", ".3f", scores.auc), ("Brier", ".4f", scores.brier)]:
        row(title, *(f"{by_system[system].mean():{form}}" for system in SYSTEMS))
        leads = (list(by_system[system] - by_system[OURS]) for system in list(SYSTEMS)[1:])
        row("Less Tutelage's", "", *(mean_and_margin(lead, f"+{form}") for lead in leads))


def report_costs(near: dict[str, list[Run]], far: dict[str, list[Run]]) -> None:
    for title, runs in [("From cold, on loopback", near), ("With a 50 ms round trip", far)]:
        seconds = [[run.seconds for run in runs[system]] for system in SYSTEMS]
        row(title, *map(typical, seconds))
        row("Times Tutelage's", "", *(ratio(seconds[0], theirs) for theirs in seconds[1:]))

    def medians(title: str, runs: dict[str, list[Run]], figure: Callable[[Run], float]) -> None:
        row(title, *(f"{median(map(figure, runs[system])):,.0f}" for system in SYSTEMS))

    medians("Round trips on a link", far, lambda run: max(to.round_trips for to in run.links))
    medians(
        "kB on all links", far, lambda run: sum(to.sent + to.received for to in run.links) / 1e3
    )
    medians("Peak MB of the largest process", near, lambda run: max(run.megabytes))
    medians("Peak MB of all", near, lambda run: sum(run.megabytes))
    sizes = [TUTELAGE.stat().st_size] * 2 + [installed_bytes("xgboost"), installed_bytes("flower")]
    row("MB installed at each site, Python aside", *(f"{size / 1e6:.0f}" for size in sizes))


def installed_bytes(peer: str) -> int:
    """Of the peer's packages, without pip's own and without cached bytecode."""
    [packages] = (ENVIRONMENTS / peer).glob("lib/python*/site-packages")
    aside = {"pip", "setuptools", "pkg_resources", "__pycache__"}
    files = (path for path in packages.rglob("*") if path.is_file())
    return sum(f.stat().st_size for f in files if aside.isdisjoint(f.relative_to(packages).parts))

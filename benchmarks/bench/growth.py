"""Time and peak memory of whole processes at a usual size, and at ten and a hundred times it."""

from collections.abc import Callable, Sequence

import pandas as pd

from .jobs import poor_agent, trainer
from .measure import Cost, header, row, tutelage
from .places import SCRATCH
from .tables import as_csv, generated

LEARNERS = ["c45", "forest", "lid", "scorecard", "indie", "ib2", "svm"]


def tenfold(usual: int) -> list[int]:
    return [usual, 10 * usual, 100 * usual]


def axis(
    title: str, usual: int, table: Callable[[int], pd.DataFrame], names: Sequence[str]
) -> None:
    """Each cell is a fit, then a prediction of the same rows."""
    header(title, *(f"{size:,}" for size in tenfold(usual)))
    files, model = (
        [as_csv(table(size)) for size in tenfold(usual)],
        SCRATCH / "model.json",
    )
    for learner in names:
        cells = []
        for data in files:
            fit = tutelage("fit", "--data", data, "--learner", learner, "--out", model)
            cells.append(f"{fit}; {tutelage('predict', model, data)}")
        row(learner, *cells)
    print()


def learners() -> None:
    axis("Rows, of 20 numbers", 10_000, generated, LEARNERS[:4])
    axis("Rows, of 20 numbers", 1000, generated, ["indie", "ib2"])
    axis("Rows, of 20 numbers", 200, generated, ["svm"])
    axis(
        "Columns, of 2,000 rows",
        20,
        lambda size: generated(2000, columns=size),
        LEARNERS,
    )
    axis(
        "Classes, in 5,000 rows",
        2,
        lambda size: generated(5000, classes=size),
        LEARNERS,
    )

    def categorical(size: int) -> pd.DataFrame:
        return generated(40_000, columns=8, categorical=1, categories=size)

    axis("Categories, in 40,000 rows", 100, categorical, LEARNERS[:-1])


def series(title: str, usual: int, run: Callable[[int], Cost]) -> None:
    row(title, f"{usual:,}", *(run(size) for size in tenfold(usual)))


def jobs() -> None:
    header("Job and axis", "Usual size", "At that size", "Ten times", "A hundred times")

    def mixed(rows: int, columns: int = 20, classes: int = 2) -> pd.DataFrame:
        return generated(rows, columns, classes, categorical=columns // 2)

    def categorical(size: int) -> pd.DataFrame:
        return generated(40_000, columns=8, categorical=1, categories=size)

    usual = mixed(1550)
    series("`poor-agent`, members", 1, lambda n: poor_agent(mixed(50 + 300 * n), members=n))
    series("`poor-agent`, queries", 5000, lambda n: poor_agent(usual, "--queries", n))
    series("`poor-agent`, own rows", 50, lambda n: poor_agent(mixed(1500 + n), own=n))
    series("`poor-agent`, columns", 20, lambda n: poor_agent(mixed(1550, columns=n)))
    series(
        "`poor-agent`, classes",
        2,
        lambda n: poor_agent(mixed(5500, classes=n), own=500),
    )
    series("`poor-agent`, categories", 100, lambda n: poor_agent(categorical(n)))
    series("`trainer`, examples", 500, lambda n: trainer(usual, "--examples", n))
    series("`trainer`, rows", 10_000, lambda n: trainer(mixed(n)))
    series("`trainer`, columns", 20, lambda n: trainer(mixed(1550, columns=n)))
    series("`trainer`, classes", 2, lambda n: trainer(mixed(5500, classes=n)))
    series("`trainer`, categories", 100, lambda n: trainer(categorical(n)))

"""Time and peak memory of each learner at a usual size, and at ten and a hundred times it."""

from collections.abc import Callable, Sequence

import pandas as pd

from .measure import header, row, tutelage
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

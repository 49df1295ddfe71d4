"""How near a small site comes to pooling, on real yes/no tables. About three minutes."""

from itertools import product

import numpy as np
import pandas as pd
from sklearn.metrics import balanced_accuracy_score, recall_score

from . import risks
from .jobs import fitted, learned, predictions, shuffled
from .measure import header, mean_and_margin, on_every_core, row
from .sites import LARGE_OUTCOMES, OUTCOMES, Outcome, Sites, is_yes
from .tables import as_csv

SPLITS = range(200, 208)
# With fewer own yes cases, learning alone is so poor that most of the way is easily gained.
ENOUGH_YES = 5
RECALL = 0.8
BASELINES = {"Regression alone": risks.alone, "XGBoost pooled": risks.pooled}
ALONE, POOLED = BASELINES
DEFAULT = "Default"
OPTIONS = {
    DEFAULT: [],
    "`--max-rules 12`": ["--max-rules", "12"],
    "`--student boosted`": ["--student", "boosted"],
}
# What no caller gets: the mean of the members' own probabilities for the test rows.
MEMBERS = "The members' mean risk"
TWO, THREE_SHUFFLED, ALL_SHUFFLED = "Two members", "Those and three shuffled", "Five shuffled"
# A figure by the way of learning and the measure.
Figures = dict[tuple[str, str], float]


def run() -> None:
    runs = list(product(OUTCOMES, SPLITS))
    figures = as_frame(on_every_core(lambda run: one_split(*run), runs), runs)
    report_risks(figures, [*OPTIONS, MEMBERS])
    report_with_enough_yes(figures[figures["yes cases", ALONE] >= ENOUGH_YES])
    report_decisions(figures)
    report_shuffled(figures)


def many_members() -> None:
    """About a minute."""
    runs = list(product(LARGE_OUTCOMES, SPLITS[:4]))
    figures = as_frame(on_every_core(lambda run: one_crowd(*run), runs), runs)
    report_risks(figures, ["5 members of 1,000", "100 members of 300", MEMBERS])


def as_frame(figures: list[Figures], runs: list[tuple[Outcome, int]]) -> pd.DataFrame:
    """A row for each run, named by its table. Columns are by measure, then by way of learning."""
    frame = pd.DataFrame(map(pd.Series, figures), index=[outcome.name for outcome, _ in runs])
    return frame.swaplevel(axis=1)


def scored(way: str, found: risks.Risks, sites: Sites) -> Figures:
    return {(way, measure): score for measure, score in risks.scores(found, sites).items()}


def one_split(outcome: Outcome, seed: int) -> Figures:
    sites = Sites.deal(outcome, seed)
    truth, pooled = is_yes(sites.test), risks.pooled(sites)
    figures = scored(ALONE, risks.alone(sites), sites) | scored(POOLED, pooled, sites)
    figures[POOLED, "balanced"] = balanced_accuracy_score(
        truth, pooled > is_yes(sites.pooled).mean()
    )
    figures[ALONE, "yes cases"] = is_yes(sites.own).sum()

    members = list(map(fitted, sites.member_files))
    figures |= scored(MEMBERS, risks.of_committee(members, sites), sites)
    useless = [fitted(as_csv(shuffled(rows, seed, at))) for at, rows in enumerate(sites.members)]
    committees = {
        TWO: members[:2],
        THREE_SHUFFLED: members[:2] + useless[2:],
        ALL_SHUFFLED: useless,
    }
    models = {}
    for way in [*OPTIONS, *committees]:
        options = *OPTIONS.get(way, []), "--seed", seed
        models[way], summary = learned(sites.own_file, committees.get(way, members), *options)
        figures |= scored(way, risks.of_model(models[way], sites), sites)
        figures[way, "helped"] = summary.get("verdict") == "helped"
        figures[way, "rules"] = summary.get("rules", np.nan)

    def says_yes(*rule: object) -> pd.Series:
        return predictions(models[DEFAULT], sites.test_file, *rule)["prediction"] == "yes"

    commonest = max(truth.mean(), 1 - truth.mean())
    return figures | {
        (DEFAULT, "lead"): np.mean(says_yes() == truth) - commonest,
        (DEFAULT, "balanced"): balanced_accuracy_score(truth, says_yes("--balanced")),
        (DEFAULT, "recall"): recall_score(truth, says_yes("--positive", "yes", "--recall", RECALL)),
    }


def one_crowd(outcome: Outcome, seed: int) -> Figures:
    """Both committees serve the same own rows, and the pooled rows are those of the hundred."""
    crowd = Sites.deal(outcome, seed, members=100, member_rows=300)
    others = pd.concat(crowd.members)
    fifths = [others.iloc[rows] for rows in np.array_split(np.arange(len(others)), 5)]
    five = [as_csv(rows.sample(1000, random_state=seed)) for rows in fifths]
    figures: Figures = {}
    for way, baseline in BASELINES.items():
        figures |= scored(way, baseline(crowd), crowd)
    for way, files in [("5 members of 1,000", five), ("100 members of 300", crowd.member_files)]:
        members = list(map(fitted, files))
        model, _ = learned(crowd.own_file, members, "--seed", seed)
        figures |= scored(way, risks.of_model(model, crowd), crowd)
    return figures | scored(MEMBERS, risks.of_committee(members, crowd), crowd)


def report_risks(figures: pd.DataFrame, ways: list[str]) -> None:
    for title, measure, form in [("AUC", "auc", ".3f"), ("Brier score", "brier", ".4f")]:
        scores = figures[measure][[*BASELINES, *ways]]
        header(title, *scores.columns)
        for table, means in scores.groupby(level=0, sort=False).mean().iterrows():
            row(table, *(f"{mean:{form}}" for mean in means))
        means = scores.mean()
        row("Mean", *(f"{mean:{form}}" for mean in means))
        row("The way", "", "", *(risks.the_way(*means[[way, ALONE, POOLED]]) for way in ways))
        print()


def report_with_enough_yes(figures: pd.DataFrame) -> None:
    header(f"The way in the {len(figures)} runs with {ENOUGH_YES} own yes cases or more", *OPTIONS)
    for title, means in [("AUC", figures["auc"].mean()), ("Brier score", figures["brier"].mean())]:
        row(title, *(risks.the_way(*means[[way, ALONE, POOLED]]) for way in OPTIONS))
    print()


def report_decisions(figures: pd.DataFrame) -> None:
    by_table = figures.groupby(level=0).mean()
    balanced = 100 * (figures["balanced", DEFAULT] - figures["balanced", POOLED])
    leads, recalls = 100 * by_table["lead", DEFAULT], by_table["recall", DEFAULT]
    header("The default model", "Figure")
    row(
        "Balanced accuracy under `--balanced`, less pooled", mean_and_margin(list(balanced), "+.1f")
    )
    row(f"Accuracy less the commonest class's, at worst ({leads.idxmin()})", f"{leads.min():+.1f}")
    spread = f"by table, {recalls.min():.2f} to {recalls.max():.2f}"
    row(f"Recall under `--recall {RECALL}`", f"{recalls.mean():.2f}; {spread}")
    row("Lines or leaves, the median", f"{figures['rules', DEFAULT].median():.0f}")
    row("Runs whose verdict is `helped`", f"{figures['helped', DEFAULT].mean():.0%}")
    print()


def report_shuffled(figures: pd.DataFrame) -> None:
    header("Members with shuffled classes", "AUC", "Compared with", "Cost", "Verdict `helped`")
    auc = figures["auc"]
    for way, other in [(THREE_SHUFFLED, TWO), (THREE_SHUFFLED, DEFAULT), (ALL_SHUFFLED, ALONE)]:
        cost = mean_and_margin(list(auc[other] - auc[way]), "+.3f")
        row(way, f"{auc[way].mean():.3f}", other, cost, f"{figures['helped', way].mean():.0%}")

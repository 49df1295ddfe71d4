"""`evaluate` against scikit-learn, and decision rules on rows that a model has not seen."""

import io
import json

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.calibration import calibration_curve


def patients(path, rows, seed, classes=2):
    """About one in ten relapses; with more classes, some of the others are lost."""
    draw = np.random.default_rng(seed)
    frame = pd.DataFrame(draw.normal(size=(rows, 4)).round(2), columns=list("abcd"))
    risk = 1 / (1 + np.exp(2.9 - 1.2 * frame.a - 0.8 * (frame.b > 0.5)))
    frame["outcome"] = np.where(draw.random(rows) < risk, "relapse", "well")
    if classes > 2:
        frame.loc[frame.c + draw.normal(size=rows) > 1.5, "outcome"] = "lost"
    frame.to_csv(path, index=False)
    return path


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("learner", ["scorecard", "c45"])
def test_evaluate_agrees_with_scikit_learn(tutelage, tmp_path, learner, classes):
    model, test = tmp_path / "m.json", patients(tmp_path / "test.csv", 1000, 2, classes)
    training = patients(tmp_path / "training.csv", 1500, 1, classes)
    tutelage("fit", "--data", training, "--learner", learner, "--balanced", "--out", model)
    printed = tutelage("predict", model, test, "--probabilities").stdout
    frame = pd.read_csv(io.StringIO(printed))
    ours = json.loads(tutelage("evaluate", model, test, "--json").stdout)
    names, truth, labels = sorted(set(frame.outcome)), frame.outcome, frame.prediction
    chances = frame[[f"probability_{name}" for name in names]].to_numpy()

    assert ours["baseline"] == pytest.approx(truth.value_counts(normalize=True).max())
    balanced = metrics.balanced_accuracy_score(truth, labels)
    assert ours["balanced_accuracy"] == pytest.approx(balanced)
    for name, score in [("precision", metrics.precision_score), ("recall", metrics.recall_score)]:
        theirs = dict(zip(names, score(truth, labels, labels=names, average=None), strict=True))
        assert ours[name] == pytest.approx(theirs)
    if classes == 2:
        events, risks = truth == "relapse", frame.probability_relapse
        auc, brier = metrics.roc_auc_score(events, risks), metrics.brier_score_loss(events, risks)
    else:
        events, risks = truth == np.array(names)[chances.argmax(1)], chances.max(1)
        auc = metrics.roc_auc_score(truth, chances, multi_class="ovr")
        brier = metrics.brier_score_loss(truth, chances, labels=names)
    assert (ours["auc"], ours["brier"]) == pytest.approx((auc, brier))
    observed, predicted = calibration_curve(events, risks, n_bins=10, strategy="quantile")
    assert [line["observed"] for line in ours["calibration"]] == pytest.approx(observed)
    assert [line["predicted"] for line in ours["calibration"]] == pytest.approx(predicted)


@pytest.mark.parametrize("learner", ["self-distilled", "boosted", "scorecard", "forest"])
def test_the_recall_that_was_asked_for_holds_on_unseen_rows(tutelage, tmp_path, learner):
    model, test = tmp_path / "m.json", patients(tmp_path / "test.csv", 10_000, 0)
    found = []
    for seed in range(1, 6):
        training = patients(tmp_path / "training.csv", 1000, seed)
        tutelage("fit", "--data", training, "--learner", learner, "--out", model)
        scores = tutelage("evaluate", model, test, "--positive=relapse", "--recall=0.8", "--json")
        found.append(json.loads(scores.stdout)["recall"]["relapse"])
    assert 0.75 <= np.mean(found) <= 0.85, found


def test_a_server_gives_balanced_labels_but_no_probabilities(tutelage, serve, tmp_path):
    model, table = tmp_path / "m.json", patients(tmp_path / "table.csv", 500, 1)
    tutelage("fit", "--data", table, "--learner", "scorecard", "--out", model)
    member = serve("agent-server", "--model", model)
    balanced = tutelage("predict", model, table, "--balanced").stdout
    assert balanced != tutelage("predict", model, table).stdout
    assert tutelage("predict", member, table, "--balanced").stdout == balanced
    assert "model file" in tutelage("predict", member, table, "--probabilities", code=2).stderr


def test_a_column_that_is_empty_in_every_row_is_named(tutelage, tmp_path):
    model, table = tmp_path / "m.json", patients(tmp_path / "table.csv", 200, 1)
    tutelage("fit", "--data", table, "--learner", "scorecard", "--out", model)
    pd.read_csv(table).assign(b=None).to_csv(table, index=False)
    assert 'empty in every row: "b"' in tutelage("predict", model, table).stderr

"""PoorAgent as a scikit-learn classifier."""

import _thread
import pickle
import sqlite3
import threading

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import tutelage


@pytest.fixture(scope="module")
def agent(pipeline, own):
    return tutelage.PoorAgent([pipeline], queries=1000).fit(*own)


@parametrize_with_checks([tutelage.PoorAgent()])
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)


def test_it_learns_from_a_pipeline(agent, unseen):
    X, y = unseen
    assert agent.score(X, y) > max(0.9, (y == "no").mean() + 0.08)
    assert agent.report_["members"][0]["fault"] is None
    likeliest = agent.classes_[agent.predict_proba(X).argmax(axis=1)]
    assert (likeliest == agent.predict(X)).all()


def test_the_file_the_pickle_the_command_and_sql_agree(agent, unseen, command, tmp_path):
    X, expected = unseen[0], agent.predict(unseen[0]).tolist()
    agent.save(tmp_path / "model.json")
    assert tutelage.load(tmp_path / "model.json").predict(X[X.columns[::-1]]).tolist() == expected
    assert pickle.loads(pickle.dumps(agent)).predict(X).tolist() == expected
    X.to_csv(tmp_path / "rows.csv", index=False)
    lines = command("predict", tmp_path / "model.json", tmp_path / "rows.csv").stdout.split()
    assert [line.split(",")[-1] for line in lines[-len(X) :]] == expected
    database = sqlite3.connect(":memory:")
    X.to_sql("data", database, index=False)
    assert pd.read_sql(agent.model_.to_sql(), database)["prediction"].tolist() == expected


def test_members_stay_fitted_in_a_pipeline_under_cross_validation(patients):
    def numbers(X):
        return np.c_[X["age"], X["blood pressure"], X["ward"] == "east"]

    (X, y), (own_X, own_y) = patients(1000, 1), patients(150, 2)
    member = LogisticRegression().fit(StandardScaler().fit_transform(numbers(X)), y)
    model = make_pipeline(StandardScaler(), tutelage.PoorAgent([member], queries=500))
    assert cross_val_score(model, numbers(own_X), own_y, cv=3, scoring="roc_auc").mean() > 0.9


@pytest.mark.parametrize("classes", [[0, 1], [False, True], [2.0, 10.0], [10, 9], ["no", "yes"]])
def test_classes_come_back_in_their_type(classes, own, tmp_path):
    y = np.array(classes)[(own[1] == "yes").astype(int)]
    agent = tutelage.PoorAgent().fit(own[0], y)
    agent.save(tmp_path / "model.json")
    for model in (agent, tutelage.load(tmp_path / "model.json")):
        assert model.classes_.tolist() == sorted(classes)
        assert {type(value) for value in model.predict(own[0]).tolist()} == {type(classes[0])}
        assert (model.predict(own[0]) == y).mean() > 0.8


def test_rows_without_a_class_and_a_copy_without_any(pipeline, patients, unseen):
    X, y = patients(300, 4)
    partly = tutelage.PoorAgent(pipeline, queries=1000).fit(X, y.where(y.index < 60))
    assert partly.classes_.tolist() == ["no", "yes"] and partly.score(*unseen) > 0.88
    copy = tutelage.PoorAgent(pipeline, queries=1000).fit(X)
    assert (copy.predict(unseen[0]) == pipeline.predict(unseen[0])).mean() > 0.93


def test_a_decision_rule_finds_more_of_the_rare_class(agent, pipeline, own, unseen):
    X, y = unseen

    def recall(answers):
        return (answers[y == "yes"] == "yes").mean()

    balanced = tutelage.PoorAgent(pipeline, queries=1000, balanced=True).fit(*own)
    assert recall(balanced.predict(X)) > recall(agent.predict(X))
    assert recall(agent.model_.predict(X, positive="yes", recall=0.99)) > recall(agent.predict(X))


def test_a_rerun_with_state_asks_only_a_sample(own, tmp_path):
    agent = tutelage.PoorAgent(Counting(), queries=2000, state=tmp_path)
    first = repr(agent.fit(*own).model_)
    paid, Counting.rows = Counting.rows, 0
    assert repr(agent.fit(*own).model_) == first
    assert 0 < Counting.rows < paid / 4


class Counting:
    rows = 0

    def predict(self, X):
        Counting.rows += len(X)
        return np.where(X["age"] > 70, "yes", "no")


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"queries": 0}, "queries must be"),
        ({"student": "forest"}, "student must be"),
        ({"real_rows": "no"}, "real_rows must be"),
        ({"recall": 0.8}, "positive= and recall="),
        ({"positive": "maybe", "recall": 0.8}, "maybe"),
        ({"send": ["height"]}, "correct send="),
        ({"keep": ["height"]}, "keep= names"),
        ({"min_members": 2}, "lower min_members="),
    ],
)
def test_a_wrong_argument_is_named_before_any_query(options, words, own, recorder):
    member = recorder(Counting().predict)
    member.classes_ = ["no", "yes"]
    with pytest.raises(ValueError, match=words) as raised:
        tutelage.PoorAgent([member], **options).fit(*own)
    assert "--" not in str(raised.value) and not member.tables


def test_a_member_that_cannot_answer_is_explained(own, pipeline, recorder):
    with pytest.raises(ValueError, match="not fitted"):
        tutelage.PoorAgent([LogisticRegression()]).fit(*own)
    with pytest.raises(ValueError, match="lacks: ward"):
        tutelage.PoorAgent([pipeline]).fit(own[0].drop(columns="ward"), own[1])
    with pytest.raises(ValueError, match="CAD"):
        tutelage.PoorAgent(recorder(lambda X: np.where(X["age"] > 60, "CAD", "no"))).fit(*own)
    with pytest.raises(tutelage.SourceError, match="KeyError") as raised:
        tutelage.PoorAgent(recorder(lambda X: X["height"])).fit(*own)
    assert isinstance(raised.value.__cause__, KeyError)
    with pytest.warns(tutelage.TutelageWarning, match="Left out broken"):
        members = {"broken": recorder(lambda X: 1 / 0), "sound": pipeline}
        tutelage.PoorAgent(members, min_members=1, queries=200).fit(*own)


def test_ctrl_c_stops_a_job_whose_member_is_still_busy(own, recorder):
    released = threading.Event()

    def interrupt_and_hang(X):
        _thread.interrupt_main()
        released.wait()
        return Counting().predict(X)

    agent = tutelage.PoorAgent(recorder(interrupt_and_hang))
    with pytest.raises(KeyboardInterrupt):
        agent.fit(*own)
    released.set()
    assert not hasattr(agent, "model_")


def test_progress_and_reports_show_names_as_text(pipeline, own, capsys, tmp_path):
    agent = tutelage.PoorAgent({"<b>\x1b[2J": pipeline}, queries=200, verbose=True).fit(*own)
    shown = capsys.readouterr().err
    assert "Round 1" in shown and "\x1b" not in shown
    agent.report_.save(tmp_path / "report.html")
    assert "<b>\x1b" not in (tmp_path / "report.html").read_text()
    assert agent._repr_mimebundle_()["text/html"].startswith("<iframe sandbox")
    assert "age" in agent.model_._repr_html_() and "age" in repr(agent.model_)

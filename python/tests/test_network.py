"""Serving, teaching and auditing."""

import json
import subprocess
import sys

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.neighbors import KNeighborsClassifier

import tutelage


def test_a_served_pipeline_answers_the_command_as_it_does_here(
    pipeline, patients, unseen, command, tmp_path
):
    X, y = unseen
    X.to_csv(rows := tmp_path / "rows.csv", index=False)
    with tutelage.serve(pipeline, patients(1000, 1)[0]) as member:
        usual, balanced = (
            np.array(
                json.loads(command("predict", member.address, rows, "--json", *rule).stdout)[
                    "predictions"
                ]
            )
            for rule in ([], ["--balanced"])
        )
    assert (usual == pipeline.predict(X)).all()
    share = (patients(1000, 1)[1] == "yes").mean()
    assert (
        balanced == np.where(pipeline.predict_proba(X)[:, 1] > share, "yes", "no")
    ).mean() > 0.995
    command("check", member.address, code=1)


def test_tls_a_budget_and_the_audit_log(pipeline, own, command, tmp_path):
    command("certs", "ca", "--out", tmp_path / "ca")
    for name in ("member", "asker"):
        command(
            "certs",
            "issue",
            name,
            "--ca",
            tmp_path / "ca",
            "--host",
            "127.0.0.1",
            "--out",
            tmp_path / name,
        )
    state = tmp_path / "state"
    with tutelage.serve(
        pipeline, own[0], tls=tmp_path / "member", budget=300, state=state
    ) as member:
        agent = tutelage.PoorAgent([member], tls=tmp_path / "asker")
        assert agent.fit(*own).report_["queries"] == 300
        with pytest.raises(tutelage.SourceError, match="budget"):
            agent.fit(*own)
    assert '"asker"' in (state / "audit.jsonl").read_text()


def test_serving_is_safe_by_default(pipeline, own):
    with pytest.raises(ValueError, match="insecure_listen="):
        tutelage.serve(pipeline, own[0], listen="0.0.0.0:0")
    with pytest.raises(ValueError, match="needs X"):
        tutelage.serve(pipeline)
    X = own[0].assign(ward=["hospice", *own[0]["ward"][1:]])
    with tutelage.serve(pipeline, X) as member:
        report = tutelage.PoorAgent([member.address], queries=100).fit(*own).report_
    assert "hospice" not in json.dumps(dict(report))


def test_a_committee_file_names_and_maps_a_member(patients, fit_pipeline, own, unseen, tmp_path):
    X, y = patients(1000, 1)
    with tutelage.serve(fit_pipeline(X, y.replace("yes", "CAD")), X) as member:
        (tmp_path / "committee.toml").write_text(COMMITTEE.format(member.address))
        agent = tutelage.PoorAgent(committee=tmp_path / "committee.toml", queries=1000).fit(*own)
    assert agent.report_["members"][0]["name"] == "north" and agent.score(*unseen) > 0.9


COMMITTEE = """
[[member]]
name = "north"
address = "{}"
classes = {{ yes = "CAD" }}
"""


def test_an_estimator_is_taught_in_place(pipeline, own, unseen):
    trainee = clone(pipeline)
    report = tutelage.teach(pipeline, trainee, own[0], examples=200)
    assert report["examples_sent"] <= 200 and "iframe" in report._repr_html_()
    assert (trainee.predict(unseen[0]) == pipeline.predict(unseen[0])).mean() > 0.93


def test_a_trainee_that_cannot_fit_says_why(pipeline, own):
    with pytest.raises(tutelage.SourceError, match="KNeighborsClassifier.*could not convert"):
        tutelage.teach(pipeline, KNeighborsClassifier(), own[0], examples=50)


def test_a_trainee_process_is_taught_by_a_served_teacher(pipeline, own, unseen, tmp_path):
    words = [sys.executable, "-m", "tutelage", "trainee", "--listen", "127.0.0.1:0"]
    with subprocess.Popen(
        [*words, "--out", tmp_path / "m.json"], stdout=subprocess.PIPE
    ) as trainee:
        try:
            address = trainee.stdout.readline().decode().split()[-1]
            with tutelage.serve(pipeline, own[0]) as teacher:
                tutelage.teach(teacher.address, address, own[0], examples=300)
        finally:
            trainee.terminate()
    assert trainee.returncode == 0
    taught = tutelage.load(tmp_path / "m.json")
    assert (taught.predict(unseen[0]) == pipeline.predict(unseen[0])).mean() > 0.88


def test_an_audit_tells_a_memoriser_from_a_regression(pipeline, patients):
    X, y = patients(400, 1)
    noisy = y.where(y.index % 5 > 0, "yes")
    nearest = clone(pipeline).set_params(logisticregression=KNeighborsClassifier(1))
    assert tutelage.audit(nearest, X, noisy)["leak"] == "large"
    assert not hasattr(nearest, "classes_")
    assert tutelage.audit(pipeline, X, noisy)["leak"] != "large"


def test_an_audit_of_an_agent_shows_what_real_rows_give_away(own):
    assert tutelage.audit(tutelage.PoorAgent(real_rows=True), *own)["leak"] == "large"
    assert tutelage.audit(tutelage.PoorAgent(), *own)["leak"] != "large"
    with pytest.raises(ValueError, match="forest"):
        tutelage.audit("jungle", *own)

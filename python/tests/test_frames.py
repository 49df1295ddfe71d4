"""Frames on their way in, and on their way out to a member."""

import datetime

import numpy as np
import pandas as pd
import polars as pl
import pytest

import tutelage


def by_age(X):
    return np.where(np.asarray(X["age"]) > 60, "yes", "no")


def of_every_dtype(own):
    X, days = own[0], pd.to_timedelta(own[0]["age"], unit="D")
    return X.assign(
        small=X["age"].astype("uint8"),
        gaps=X["age"].astype("Int32").where(X["smoker"]),
        narrow=X["blood pressure"].astype("float32"),
        grade=pd.Categorical(X["age"] // 30, [2, 1, 0], ordered=True),
        text=X["ward"].astype(object),
        maybe=X["smoker"].astype("boolean").where(X["age"] > 40),
        seen=pd.Timestamp("2020-01-01", tz="Europe/Oslo") + days,
        born=(pd.Timestamp("1960-01-01") + days).dt.date,
        stay=days,
        arrived=[datetime.time(age % 24, 30) for age in X["age"]],
    )


def test_a_member_gets_the_dtypes_of_the_frame_and_none_of_its_rows(own, recorder):
    X, member = of_every_dtype(own), recorder(by_age)
    tutelage.PoorAgent(member, queries=400).fit(X, own[1])
    for table in member.tables:
        pd.testing.assert_series_equal(table.dtypes, X.dtypes)
    sent = pd.concat(member.tables)
    assert len(sent) == 400 and sent.merge(X, on=["age", "blood pressure", "small"]).empty


def test_real_rows_reach_a_member_unchanged(own, recorder):
    X, member = of_every_dtype(own), recorder(by_age)
    tutelage.PoorAgent(member, method="paper").fit(X, own[1])
    in_order = [
        table.sort_values(["age", "blood pressure"]).reset_index(drop=True)
        for table in (member.tables[0], X)
    ]
    pd.testing.assert_frame_equal(*in_order)


def test_polars_gives_the_model_that_pandas_gives(own, unseen, recorder):
    X, y = own
    polars = pl.from_pandas(X).with_columns(
        pl.col("ward").cast(pl.Enum(["north", "south", "east"]))
    )
    member = recorder(by_age)
    from_polars = tutelage.PoorAgent(member, queries=400).fit(polars, pl.from_pandas(y))
    from_pandas = tutelage.PoorAgent(recorder(by_age), queries=400).fit(X, y)
    assert member.tables[0].schema == polars.schema
    expected = from_pandas.predict_proba(unseen[0])
    assert (from_polars.predict_proba(pl.from_pandas(unseen[0])) == expected).all()


def test_identifiers_are_set_aside_unless_kept(own, recorder, tmp_path):
    emails = [f"person{row}@example.org" for row in range(len(own[0]))]
    X, member = own[0].assign(MRN=np.arange(80) * 37 + 5000, contact=emails), recorder(by_age)
    with pytest.warns(tutelage.TutelageWarning, match="MRN"):
        agent = tutelage.PoorAgent(member, queries=200, real_rows=True).fit(X, own[1])
    agent.save(tmp_path / "model.json")
    assert list(agent.set_aside_) == ["MRN", "contact"]
    assert pd.concat(member.tables)[["MRN", "contact"]].isna().all(axis=None)
    assert "example.org" not in (tmp_path / "model.json").read_text()
    assert not tutelage.PoorAgent(keep=["MRN", "contact"]).fit(X, own[1]).set_aside_


def test_a_category_that_an_encoder_refuses_costs_only_its_rows(own, unseen, pipeline):
    X = own[0].assign(ward=own[0]["ward"].where(own[0].index % 4 > 0, "west"))
    agent = tutelage.PoorAgent(pipeline, queries=1000).fit(X, own[1])
    assert agent.report_["members"][0]["fault"] is None and agent.score(*unseen) > 0.85


def test_a_member_with_its_own_table_gets_its_own_columns(patients, own, recorder):
    theirs = patients(200, 5)[0].assign(height=1.7).rename(columns=str.upper)
    member = recorder(lambda X: np.where(X["AGE"] > 60, "yes", "no"))
    with pytest.warns(tutelage.TutelageWarning, match="unknown: HEIGHT"):
        tutelage.PoorAgent(tutelage.Member(member, theirs), queries=200).fit(*own)
    assert list(member.tables[0]) == list(theirs) and member.tables[0]["HEIGHT"].isna().all()


def test_a_float32_on_a_threshold_is_read_as_its_decimal():
    rates = np.tile([0.05, 0.08, 0.12, 0.15], 20)
    model = tutelage.PoorAgent(student="tree").fit(pd.DataFrame({"rate": rates}), rates > 0.1)
    grid = pd.DataFrame({"rate": np.arange(200) / 1000})
    assert (model.predict(grid.astype("float32")) == model.predict(grid)).all()


def test_many_blocks_give_what_one_gives(own, unseen):
    agent = tutelage.PoorAgent().fit(*own)
    many = pd.concat([unseen[0]] * 40)
    assert (agent.predict(many) == np.tile(agent.predict(unseen[0]), 40)).all()
    assert agent.predict_proba(many[:0]).shape == (0, 2)


def test_predicting_names_what_is_wrong_with_a_frame(own, pipeline):
    X, agent = own[0], tutelage.PoorAgent(pipeline, queries=500).fit(*own)
    with pytest.raises(ValueError, match='lacks 1 of the columns.*"age"'):
        agent.predict(X.drop(columns="age"))
    with pytest.raises(ValueError, match="'age' of X holds 'old'"):
        agent.predict(X.assign(age="old"))
    with pytest.warns(tutelage.TutelageWarning, match="'west'"):
        agent.predict(X.assign(ward="west"))
    assert (agent.predict(X.astype({"age": str})) == agent.predict(X)).all()
    assert len(agent.model_.predict(X.drop(columns="age"), allow_missing=True)) == len(X)

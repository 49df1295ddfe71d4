"""`predict`, the Python export, SQLite and PostgreSQL give the same answers, on awkward values."""

import csv
import datetime
import io
import json
import math
import random
import runpy
import subprocess
import sys
import unicodedata
from xml.etree import ElementTree

import databases
import numpy as np
import pandas as pd
import pytest

COLOUR, SIZE, DAY, DOORS = 'it\'s "the" colour\\', "size; -- <b>&amp;\n{0}", "class", "share"
SMOKER, CLOCK = "place", "weight"
COLOURS = ["Red", "o'range", 'a "b"\\', "Köln", "Aa", "aa", "Éire", "Na"]
CLASSES = ["it's", 'no"\\', "'); DROP TABLE data; --"]
AGGREGATIONS = ["majority", "confidence", "arbiter", "combiner"]
RULES = {"usual": [], "balanced": ["--balanced"], "recall": ["--positive", "it's", "--recall", 0.9]}
MODELS = [
    *(f"{kind} {rule}" for kind in ["c45", "scorecard", "points"] for rule in RULES),
    *(f"{kind} usual" for kind in ["student", "indie", "boosted", *AGGREGATIONS]),
    *["indie recall", "self-distilled balanced"],
]

# Every reader takes these.
AWKWARD = {
    COLOUR: ["unseen", " RED ", "AA", "NA", "na", "\tRed\xa0", 'a\xa0"b"\\', "KÖLN", "éire", "Zoë"]
    + [unicodedata.normalize("NFD", name) for name in ["Köln", "ÉIRE"]],
    SIZE: [-1e9, 1e9, "+1.5", " .5e1\t", "2.", "-999", "-999.0", "N/A", "Missing", "1e-310"],
    DAY: ["1969-12-31 23:59:59", "2024-01-06", "2024-02-29", "?", "2024-01-05T23:59:59.9999Z"]
    + [f"2024-01-06T0{hour}:00{zone}" for hour in "05" for zone in ["+01", "+0900", ":00-05:00"]]
    + ["2024-01-05 22:30 UTC"],
    DOORS: ["2.0", "2.00", "4", "5MORE", "3e0", "-999"],
    SMOKER: ["1", "0", "1.0", "TRUE", "false", "yes"],
    CLOCK: ["5:54", "13:00:01", "00:00", "23:59:59.5", "-"],
}
# `predict` and Python take these, and SQL may give NULL.
DRESSED = {
    COLOUR: ["KöLN", "Kölln", "éIRE"],
    SIZE: ["3-", "(2.5)", "$3", "1,200.5", "250%", "$1.5K", "\u22123", "\uff13"],
    DAY: ["31/01/2024", "05.01.2024", "2024/1/9", "2024-01-05 11:30 PM"],
    CLOCK: ["1:30 PM"],
}
# `predict` refuses these.
WRONG = {
    SIZE: ["10-20", "1e", "1.2.3", "1e999", "0x10", "1_0", "+-3"],
    DAY: ["2023-02-29", "2024-13-01", "12345", "now", "2024-01-06T24:00", "2024-01-06x"],
    CLOCK: ["25:00", "12:60", "noon"],
}


def draw_row(draw):
    row = {
        COLOUR: draw.choice(COLOURS),
        SIZE: draw.randrange(-40, 40) / 10,
        DAY: str(datetime.datetime(2024, 1, 1) + datetime.timedelta(hours=7 * draw.randrange(40))),
        DOORS: draw.choice(["2", "3", "5more"]),
        SMOKER: draw.choice(["True", "False"]),
        CLOCK: f"{draw.randrange(24):02}:{draw.choice(['00', '30'])}",
    }
    level = COLOURS.index(row[COLOUR]) // 2 + 2 * (row[SIZE] > 1.1) + (row[DOORS] == "2")
    level += 2 * (row[DAY] > "2024-01-06") + (row[SMOKER] == "True") + 2 * (row[CLOCK] > "13")
    level += draw.random() < 0.1
    blanked = {name: None if draw.random() < 0.08 else value for name, value in row.items()}
    return blanked, CLASSES[(level > 4) + (level > 7)]


def write_csv(path, rows):
    with open(path, "w", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)


def read_csv(text):
    return list(csv.DictReader(io.StringIO(text)))


def as_student():
    """Sends unknowns down one branch and tests sets of categories, as a student's tree does."""
    draw, nodes = random.Random(1), []

    def grow(depth):
        at = len(nodes)
        nodes.append({"weights": [[draw.randrange(3), 1.0]]})
        if depth:
            column, test = draw.choice(
                [
                    (0, {"one_of": sorted(draw.sample(range(6), draw.randrange(1, 7)))}),
                    (1, {"at_most": draw.randrange(-40, 40) / 10}),
                    (3, {"one_of": [draw.randrange(3)]}),
                ]
            )
            nodes[at]["split"] = {"column": column, "test": test, "unknowns": draw.randrange(2)}
            nodes[at]["children"] = [grow(depth - 1), grow(depth - 1)]
        return at

    grow(6)
    return {"tree": {"nodes": nodes}}


def as_committee(rules, aggregation):
    """Voters with overlapping, loosened parts of one theory, so that every kind of tie occurs."""
    draw = random.Random(2)

    def theory():
        chosen = draw.sample(rules, len(rules) // 5)
        return {"rules": [{**rule, "conditions": rule["conditions"][:3]} for rule in chosen]}

    def by_class():
        return [draw.choice([0.0, 0.1, 0.2, 0.3]) for _ in CLASSES]

    voters = [
        {"name": CLASSES[at % 3], "confidence": by_class(), "theory": theory()} for at in range(4)
    ]
    weights = [[by_class() for _ in CLASSES] for _ in voters]
    detailed = {
        "arbiter": {"arbiter": theory()},
        "combiner": {"combiner": {"weights": weights, "bias": by_class()}},
    }
    return {"committee": {"voters": voters, "aggregation": detailed.get(aggregation, aggregation)}}


def as_points():
    tests = [
        (0, {"one_of": [2, 5]}, 2),
        (1, {"above": 1.1}, 3),
        (1, {"above": sys.float_info.max}, -1),
        (2, {"at_most": 19728.0}, -2),
        (3, {"is": 0}, 1),
        (4, {"is": 1}, 1),
        (5, {"above": 0.5}, 2),
    ]
    lines = [
        {"condition": {"column": column, "test": test, "or_unknown": n == -1}, "points": n}
        for column, test, n in tests
    ]
    return {"points": {"class": 0, "intercept": -0.9, "slope": 0.3, "lines": lines}}


@pytest.fixture(scope="module", params=MODELS)
def model(request, tutelage, tmp_path_factory):
    (kind, rule), draw = request.param.split(), random.Random(0)
    folder = tmp_path_factory.mktemp("exports")
    training = [{**row, "answer": answer} for row, answer in (draw_row(draw) for _ in range(700))]
    if kind == "points":
        training = [row for row in training if row["answer"] != CLASSES[2]]
    write_csv(folder / "training.csv", training)
    stand_ins = {"student": "c45", "points": "scorecard"} | dict.fromkeys(AGGREGATIONS, "indie")
    options = ["--learner", stand_ins.get(kind, kind), "--unknown=-999", *RULES[rule]]
    options += ["--type", f"{COLOUR}=category"]
    tutelage("fit", "--data", "training.csv", "--out", "m.json", *options, cwd=folder)
    stored = json.loads((folder / "m.json").read_text())
    if kind in AGGREGATIONS:
        stored["model"] = as_committee(stored["model"]["theory"]["rules"], kind)
    elif kind in stand_ins:
        stored["model"] = as_student() if kind == "student" else as_points()
    (folder / "m.json").write_text(json.dumps(stored))
    (folder / "m.py").write_text(tutelage("show", folder / "m.json", "--format", "python").stdout)
    return folder / "m.json"


@pytest.fixture(scope="module")
def postgres():
    with databases.postgres() as run:
        yield run


@pytest.fixture(params=["sqlite", "postgres"])
def ask_database(request, tutelage):
    """Each row's answer and probabilities from the model's query."""
    is_postgres = request.param == "postgres"
    run = request.getfixturevalue("postgres") if is_postgres else databases.sqlite

    def ask(model, rows, types=None):
        query = tutelage("show", model, "--format", "sql", *["--postgres"] * is_postgres).stdout
        types = {name: pair[is_postgres] for name, pair in (types or {}).items()}
        names = [f"probability_{name}" for name in json.loads(model.read_text())["classes"]]
        return [(row["prediction"], [row[n] for n in names]) for row in run(query, rows, types)]

    return ask


def ask_predict(tutelage, model, rows):
    write_csv(model.with_name("rows.csv"), rows)
    printed = tutelage("predict", model, model.with_name("rows.csv"), "--probabilities", "--json")
    answers = json.loads(printed.stdout)
    return list(zip(answers["predictions"], answers["probabilities"], strict=True))


def ask_python(model, rows):
    module = runpy.run_path(model.with_name("m.py"))
    return [(module["predict"](row), [*module["predict_proba"](row).values()]) for row in rows]


def assert_same(rows, answers, expected):
    for row, (label, chances), (right, right_chances) in zip(rows, answers, expected, strict=True):
        assert label == right, row
        assert chances == pytest.approx(right_chances, abs=1e-9), row


def rows_with(values, count, seed):
    """Rows in which up to two columns hold one of `values`."""
    draw = random.Random(seed)
    rows = [draw_row(draw)[0] for _ in range(count)]
    for row in rows:
        for name in draw.sample(list(values), draw.randrange(min(len(values), 2) + 1)):
            row[name] = draw.choice(values[name])
    return rows


def test_awkward_text(model, tutelage, ask_database):
    rows = [dict.fromkeys(AWKWARD), *rows_with(AWKWARD, 500, 3)]
    expected = ask_predict(tutelage, model, rows)
    assert len({label for label, _ in expected}) > 1
    assert_same(rows, ask_database(model, rows), expected)


def test_typed_columns_with_values_on_the_thresholds(model, tutelage, ask_database):
    tenths = [tenth / 10 for tenth in range(-40, 40)]
    rows = rows_with({SIZE: [math.nextafter(n, 9) for n in tenths if n] + [-999.0]}, 200, 4)
    for row in rows:
        row[SMOKER] = row[SMOKER] and row[SMOKER] == "True"
        row[DAY] = row[DAY] and row[DAY] + "+02:00"
    types = {SIZE: ("real", "float8"), DAY: ("text", "timestamptz"), CLOCK: ("text", "time")}
    types[SMOKER] = ("integer", "boolean")
    assert_same(rows, ask_database(model, rows, types), ask_predict(tutelage, model, rows))


def test_single_precision_numbers(model, tutelage, ask_database):
    rows = rows_with({SIZE: [1.1]}, 200, 5)
    widened = [{**row, SIZE: row[SIZE] and float(np.float32(row[SIZE]))} for row in rows]
    expected = [label for label, _ in ask_predict(tutelage, model, rows)]
    assert [label for label, _ in ask_python(model, widened)] == expected
    assert [label for label, _ in ask_database(model, widened, {SIZE: ("real",) * 2})] == expected


def test_sql_gives_null_rather_than_another_class(model, tutelage, ask_database):
    rows = rows_with(DRESSED, 150, 6)
    answers, expected = ask_database(model, rows), ask_predict(tutelage, model, rows)
    read = [at for at, (_, chances) in enumerate(answers) if chances[0] is not None]
    assert 20 < len(read) < len(rows)
    assert_same(*([each[at] for at in read] for each in (rows, answers, expected)))


@pytest.mark.parametrize("model", ["scorecard usual"], indirect=True)
def test_nothing_answers_a_value_that_predict_refuses(model, tutelage, ask_database):
    sound = rows_with({}, 30, 7)
    rows = [{**sound[0], name: value} for name, values in WRONG.items() for value in values]
    for row in rows:
        write_csv(model.with_name("rows.csv"), [*sound, row])
        tutelage("predict", model, model.with_name("rows.csv"), code=1)
        with pytest.raises(ValueError, match="cannot read"):
            ask_python(model, [row])
    assert ask_database(model, rows) == [(None, [None] * 3)] * len(rows)


def test_python_as_a_module_and_as_a_program(model, tutelage):
    rows = rows_with(AWKWARD, 300, 8) + rows_with(DRESSED, 100, 9)
    expected = ask_predict(tutelage, model, rows)
    assert_same(rows, ask_python(model, rows), expected)
    frame = pd.DataFrame(rows)
    assert_same(rows, ask_python(model, [row for _, row in frame.iterrows()]), expected)
    with open(model.with_name("rows.csv")) as source:
        command = [sys.executable, "-I", model.with_name("m.py")]
        printed = read_csv(subprocess.check_output(command, stdin=source, text=True))
    assert [row["prediction"] or None for row in printed] == [label for label, _ in expected]


@pytest.mark.parametrize("model", ["points usual"], indirect=True)
def test_python_refuses_a_misspelled_column(model):
    row = dict.fromkeys(AWKWARD)
    assert ask_python(model, [row])[0][0] in CLASSES
    row["shaer"] = row.pop(DOORS)
    with pytest.raises(ValueError, match=DOORS):
        ask_python(model, [row])


@pytest.mark.parametrize("model", ["points usual"], indirect=True)
def test_an_earlier_prediction_is_not_taken_for_the_new_one(model, tutelage, postgres):
    rows = [{**row, "prediction": "earlier"} for row in rows_with({}, 20, 10)]
    expected = [label for label, _ in ask_predict(tutelage, model, rows)]
    query = tutelage("show", model, "--format", "sql").stdout
    assert [row["prediction"] for row in databases.sqlite(query, rows, {})] == expected
    query = tutelage("show", model, "--format", "sql", "--postgres", "--prefix", "new_").stdout
    assert [row["new_prediction"] for row in postgres(query, rows, {})] == expected


@pytest.mark.parametrize(
    "model", ["c45 usual", "indie usual", "scorecard usual", "arbiter usual"], indirect=True
)
def test_graphviz_draws_names_as_they_are(model, tutelage):
    graph = tutelage("show", model, "--format", "dot").stdout
    drawn = subprocess.run(
        ["dot", "-Tsvg"], input=graph, text=True, capture_output=True, check=True
    )
    assert not drawn.stderr
    text = "".join(ElementTree.fromstring(drawn.stdout).itertext()).replace("\xa0", " ")
    for name in [COLOUR, SIZE.replace("\n", " "), *CLASSES]:
        assert name in text
    assert "Köln" in text


@pytest.mark.parametrize("learner", ["c45", "indie", "scorecard", "boosted"])
@pytest.mark.parametrize("name", ["soybean", "spambase", "one-class"])
def test_large_and_empty_models(name, learner, root, tutelage, ask_database, tmp_path):
    table, model = root / f"data/{name}.csv", tmp_path / "m.json"
    if name == "one-class":
        table = tmp_path / "t.csv"
        table.write_text("x,class\n1,a\n2,a\n")
    tutelage("fit", "--data", table, "--learner", learner, "--out", model)
    rows = read_csv(table.read_text())
    rows = rows[:: len(rows) // 40 + 1]
    expected = ask_predict(tutelage, model, rows)
    assert_same(rows, ask_database(model, rows), expected)
    (tmp_path / "m.py").write_text(tutelage("show", model, "--format", "python").stdout)
    assert_same(rows, ask_python(model, rows), expected)

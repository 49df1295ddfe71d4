"""Exported models, run by SQLite and Python, give the model's own answer on every row."""

import csv
import datetime
import io
import json
import math
import random
import runpy
import sqlite3
import subprocess
import sys
from xml.etree import ElementTree

import pandas as pd
import pytest

COLOUR, SIZE, DAY, DOORS = 'it\'s "the" colour\\', "size; -- <b>&amp;\n{0}", "class", "share"
COLOURS = ["Red", "o'range", 'a "b"\\', "Köln", "Aa", "aa"]
CLASSES = ["it's", 'no"\\', "'); DROP TABLE data; --"]
AGGREGATIONS = ["majority", "confidence", "arbiter", "combiner"]


def draw_row(draw):
    row = {
        COLOUR: draw.choice(COLOURS),
        SIZE: draw.randrange(-40, 40) / 10,
        DAY: str(datetime.datetime(2024, 1, 1) + datetime.timedelta(hours=7 * draw.randrange(40))),
        DOORS: draw.choice(["2", "3", "5more"]),
    }
    level = COLOURS.index(row[COLOUR]) // 2 + (row[SIZE] > 1.3) + (row[DOORS] == "2")
    level += (row[DAY] > "2024-01-06") + (draw.random() < 0.1)
    blanked = {name: None if draw.random() < 0.12 else value for name, value in row.items()}
    return blanked, CLASSES[level % 3]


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


@pytest.fixture(scope="module", params=["c45", "student", "indie", "scorecard", *AGGREGATIONS])
def model(request, tutelage, tmp_path_factory):
    kind, folder, draw = request.param, tmp_path_factory.mktemp("exports"), random.Random(0)
    training = [{**row, "answer": answer} for row, answer in (draw_row(draw) for _ in range(900))]
    write_csv(folder / "training.csv", training)
    learner = "indie" if kind in AGGREGATIONS else {"student": "c45"}.get(kind, kind)
    tutelage("fit", "--data", "training.csv", "--learner", learner, "--out", "m.json", cwd=folder)
    stored = json.loads((folder / "m.json").read_text())
    if kind == "student":
        stored["model"] = as_student()
    elif kind in AGGREGATIONS:
        stored["model"] = as_committee(stored["model"]["theory"]["rules"], kind)
    (folder / "m.json").write_text(json.dumps(stored))
    return folder / "m.json"


def numbers_in(stored):
    if isinstance(stored, dict):
        stored = [value for key, value in stored.items() if key not in ("weights", "points")]
    if isinstance(stored, list):
        return [number for item in stored for number in numbers_in(item)]
    return [stored] if isinstance(stored, float) else []


@pytest.fixture(scope="module")
def questions(model, tutelage):
    """Awkward rows, also saved beside the model, and the model's answers to them."""
    draw = random.Random(3)
    thresholds = [n for n in numbers_in(json.loads(model.read_text())["model"]) if abs(n) < 5]
    awkward = {
        COLOUR: ["unseen", " RED ", "AA", "NA"],
        SIZE: [-1e9, 1e9, *thresholds, *(math.nextafter(n, 9) for n in thresholds)],
        DAY: ["1999-01-01", "2024-01-06"],
        DOORS: ["2.0", "4", "5MORE"],
    }
    rows = [dict.fromkeys(awkward)] + [draw_row(draw)[0] for _ in range(1500)]
    for row in rows[1:]:
        for name in draw.sample(list(awkward), draw.randrange(3)):
            row[name] = draw.choice(awkward[name])
    write_csv(model.with_name("rows.csv"), rows)
    answers = json.loads(tutelage("predict", model, model.with_name("rows.csv"), "--json").stdout)
    assert set(answers["predictions"]) >= set(CLASSES)
    return rows, answers["predictions"]


def run_sql(query, rows):
    database = sqlite3.connect(":memory:")
    names = ", ".join('"' + name.replace('"', '""') + '"' for name in rows[0])
    database.execute(f"CREATE TABLE data ({names})")
    places = ", ".join("?" * len(rows[0]))
    database.executemany(f"INSERT INTO data VALUES ({places})", [[*row.values()] for row in rows])
    return [row[-1] for row in database.execute(query)]


def test_sql_on_typed_columns_and_on_imported_text(model, questions, tutelage):
    rows, answers = questions
    query = tutelage("show", model, "--format", "sql").stdout
    assert run_sql(query, rows) == answers
    assert run_sql(query, read_csv(model.with_name("rows.csv").read_text())) == answers


def test_python_as_a_module_and_as_a_program(model, questions, tutelage):
    rows, answers = questions
    module = model.with_name("exported.py")
    module.write_text(tutelage("show", model, "--format", "python").stdout)
    predict = runpy.run_path(module)["predict"]
    assert list(map(predict, rows)) == answers
    assert list(pd.DataFrame(rows).apply(predict, axis=1).replace({math.nan: None})) == answers
    with open(model.with_name("rows.csv")) as source:
        printed = subprocess.check_output([sys.executable, "-I", module], stdin=source, text=True)
    assert [row["prediction"] or None for row in read_csv(printed)] == answers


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


@pytest.mark.parametrize("learner", ["c45", "indie", "scorecard"])
@pytest.mark.parametrize("name", ["soybean", "spambase", "one-class"])
def test_large_and_empty_models(name, learner, root, tutelage, tmp_path):
    table, model = root / f"data/{name}.csv", tmp_path / "m.json"
    if name == "one-class":
        table = tmp_path / "t.csv"
        table.write_text("x,class\n1,a\n2,a\n")
    tutelage("fit", "--data", table, "--learner", learner, "--out", model)
    rows = read_csv(table.read_text())
    step = len(rows) // 300 + 1
    answers = json.loads(tutelage("predict", model, table, "--json").stdout)["predictions"][::step]
    assert run_sql(tutelage("show", model, "--format", "sql").stdout, rows[::step]) == answers
    (tmp_path / "m.py").write_text(tutelage("show", model, "--format", "python").stdout)
    assert list(map(runpy.run_path(tmp_path / "m.py")["predict"], rows[::step])) == answers

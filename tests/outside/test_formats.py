"""One table, saved by outside programs in every form, gives one model."""

import datetime
import decimal

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from openpyxl.utils.datetime import CALENDAR_MAC_1904


@pytest.fixture(scope="module")
def frame():
    draw = np.random.default_rng(0)
    rows = 1500
    frame = pd.DataFrame(
        {
            "city": draw.choice(["Köln", "São Paulo", 'a "b"; c, d', "none"], rows),
            "joined": pd.Timestamp("2021-01-01")
            + pd.to_timedelta(draw.integers(0, 9e7, rows), "s"),
            "income": draw.integers(-5e4, 9e6, rows) / 100,
            "doors": draw.choice(["2", "3", "5more"], rows),
            "children": draw.integers(0, 4, rows),
            "member": draw.random(rows) < 0.5,
        }
    )
    for column in ["city", "joined", "income", "children"]:
        frame[column] = frame[column].mask(draw.random(rows) < 0.05)
    frame["class"] = draw.choice(["sí", "no"], rows)
    return frame


def as_r_does(frame, path):
    def cell(value):
        if pd.isna(value):
            return "NA"
        if isinstance(value, str):
            return '"' + value.replace('"', '""') + '"'
        return str(value).removesuffix(".0")

    lines = [["", *frame], *([str(row + 1), *cells] for row, *cells in frame.itertuples())]
    path.write_text("".join(",".join(map(cell, line)) + "\n" for line in lines))


def as_a_report(frame, path):
    book = openpyxl.Workbook()
    book.epoch = CALENDAR_MAC_1904
    book.active.append(["Exported for the board"])
    sheet = book.create_sheet("Customers")
    for line in [[None, "Customers by city"], [], [None, *frame]]:
        sheet.append(line)
    for cells in frame.itertuples(index=False):
        sheet.append([None, *("#N/A" if pd.isna(cell) else cell for cell in cells)])
    sheet.append([None, "Total", None, frame.income.sum()])
    book.save(path)


def as_arff(frame, path):
    def cell(value):
        return "?" if pd.isna(value) else repr(str(value))

    kinds = {"joined": "date 'yyyy-MM-dd HH:mm:ss'", "income": "real", "children": "integer"}
    lines = ["@relation customers"]
    for name in frame:
        listed = "{" + ",".join(sorted(map(cell, frame[name].dropna().unique()))) + "}"
        lines.append(f"@attribute {name} {kinds.get(name, listed)}")
    lines += ["@data", *(",".join(map(cell, row)) for row in frame.itertuples(index=False))]
    path.write_text("\n".join(lines))


def as_a_warehouse_does(frame, path):
    table = pa.Table.from_pandas(frame.astype({"city": "category", "children": "UInt8"}))
    money = [None if pd.isna(sum) else decimal.Decimal(str(sum)) for sum in frame.income]
    table = table.set_column(2, "income", pa.array(money, pa.decimal128(12, 2)))
    table = table.append_column("tags", pa.array([[1]] * len(frame)))
    pq.write_table(table, path, row_group_size=400, use_deprecated_int96_timestamps=True)


FORMS = {
    "indexed.csv": lambda frame, path: frame.to_csv(path),
    "r.csv": as_r_does,
    "german.csv": lambda frame, path: frame.to_csv(
        path,
        index=False,
        sep=";",
        decimal=",",
        encoding="cp1252",
        lineterminator="\r\n",
        date_format="%d.%m.%Y %H:%M:%S",
    ),
    "unicode.txt": lambda frame, path: frame.to_csv(
        path, index=False, sep="\t", encoding="utf-16", date_format="%m/%d/%Y %I:%M:%S %p"
    ),
    "plain.xlsx": lambda frame, path: frame.to_excel(path, index=False),
    "report.xlsx": as_a_report,
    "weka.arff": as_arff,
    "indexed.parquet": lambda frame, path: frame.astype({"joined": "datetime64[ns]"}).to_parquet(
        path, index=True, compression="zstd"
    ),
    "single.parquet": lambda frame, path: frame.astype(
        {"income": "float32", "children": "float16"}
    ).to_parquet(path, compression="gzip"),
    "warehouse.parquet": as_a_warehouse_does,
}


@pytest.fixture
def model_of(tutelage, tmp_path):
    def fit(path):
        # A LID model holds every cell of its table.
        tutelage("fit", "--data", path, "--learner", "lid", "--out", tmp_path / "model.json")
        return (tmp_path / "model.json").read_bytes()

    return fit


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_model(form, frame, model_of, tmp_path):
    frame.to_csv(tmp_path / "plain.csv", index=False)
    FORMS[form](frame, tmp_path / form)
    assert model_of(tmp_path / form) == model_of(tmp_path / "plain.csv")


def test_predict_writes_a_workbooks_cells_as_people_see_them(tutelage, tmp_path):
    (tmp_path / "t.csv").write_text("day,class\n" + "2024-01-01,old\n2024-06-01,new\n" * 3)
    tutelage("fit", "--data", "t.csv", "--learner", "c45", "--out", "m.json", cwd=tmp_path)
    book = openpyxl.Workbook()
    book.active.append(["id", "day", "sum"])
    book.active.append(["007", datetime.date(2024, 7, 1), 1.5])
    book.save(tmp_path / "new.xlsx")
    predicted = tutelage("predict", "m.json", "new.xlsx", cwd=tmp_path).stdout
    assert predicted == "id,day,sum,prediction\n007,2024-07-01,1.5,new\n"
    wrong = tutelage("predict", "m.json", "new.xlsx", "--sheet", "Data", cwd=tmp_path, code=1)
    assert '"Sheet"' in wrong.stderr


@pytest.mark.parametrize("form", ["plain.xlsx", "warehouse.parquet"])
def test_a_file_that_was_cut_short_is_refused(form, frame, tutelage, tmp_path):
    path = tmp_path / form
    FORMS[form](frame, path)
    path.write_bytes(path.read_bytes()[:-200])
    refusal = tutelage("fit", "--data", path, "--out", tmp_path / "m.json", code=1)
    assert "save or export it again" in refusal.stderr

"""Workbooks and Parquet, whose cells have types, as outside programs write them."""

import datetime
import zipfile

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlwt


def as_xls(frame, path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Cases")
    clock = xlwt.easyxf(num_format_str="hh:mm")
    for row, cells in enumerate([list(frame), *frame.itertuples(index=False)]):
        for column, cell in enumerate(cells):
            sheet.write(row, column, cell, *([clock] if isinstance(cell, datetime.time) else []))
    book.save(path)


def as_xlsx(frame, path, merged=()):
    book = openpyxl.Workbook()
    for cells in [list(frame), *frame.itertuples(index=False)]:
        book.active.append(list(cells))
    for cells in merged:
        book.active.merge_cells(cells)
    book.save(path)


WRITERS = {
    "csv": lambda frame, path: frame.to_csv(path, index=False),
    "csv.gz": lambda frame, path: frame.to_csv(path, index=False),
    "xlsx": as_xlsx,
    "xls": as_xls,
    "ods": lambda frame, path: frame.to_excel(path, index=False, engine="odf"),
    "parquet": lambda frame, path: frame.to_parquet(path),
}


@pytest.fixture
def saved(tmp_path):
    def save(form, name="t", **columns):
        path = tmp_path / f"{name}.{form}"
        WRITERS[form](pd.DataFrame(columns), path)
        return path

    return save


@pytest.fixture
def rules_of(tutelage, tmp_path):
    def fit(path):
        tutelage("fit", "--data", path, "--learner", "c45", "--out", tmp_path / "m.json")
        return tutelage("show", tmp_path / "m.json").stdout

    return fit


@pytest.fixture
def refusal_of(tutelage, tmp_path):
    return lambda path: tutelage("fit", "--data", path, "--out", tmp_path / "m.json", code=1).stderr


@pytest.mark.parametrize("form", WRITERS)
def test_leading_zeros_make_codes(form, saved, rules_of):
    codes = ["0117", "117", "0042", "042"]
    rules = rules_of(saved(form, code=codes * 6, outcome=list("abcd") * 6))
    for code, outcome in zip(codes, "abcd", strict=True):
        assert f"code = {code}: {outcome}" in rules


@pytest.mark.parametrize("form", ["xlsx", "xls", "ods", "parquet"])
@pytest.mark.parametrize("codes", [["1.1", "1.10"], ["101", "205"]])
def test_declared_text_is_text(form, codes, saved, rules_of):
    rules = rules_of(saved(form, code=codes * 6, age=[40] * 12, outcome=["a", "b"] * 6))
    assert f"code = {codes[1]}: b" in rules


def test_measurements_that_a_workbook_stores_as_text_are_numbers(saved, rules_of):
    sizes = [f"{row}.5" for row in range(20)]
    table = saved("xlsx", size=sizes, age=[40] * 20, outcome=["a"] * 10 + ["b"] * 10)
    assert "size <= 9.5: a" in rules_of(table)


@pytest.mark.parametrize("form", WRITERS)
def test_a_time_of_day_stays_one(form, saved, rules_of, tutelage, tmp_path):
    times = [datetime.time(hour, 54) for hour in range(24)]
    table = saved(form, arrived=times, shift=["night"] * 6 + ["day"] * 18)
    assert "arrived <= 05:54: night" in rules_of(table)
    row = tutelage("predict", tmp_path / "m.json", table).stdout.splitlines()[6]
    assert "5:54" in row and row.endswith("night,night")


def test_a_duration_has_one_unit(saved, rules_of, tmp_path):
    waits, outcomes = pd.to_timedelta(range(0, 72, 6), "h"), ["short"] * 7 + ["long"] * 5
    tables = [saved(form, wait=waits, outcome=outcomes) for form in ["csv", "xlsx"]]
    for unit in ["s", "ms", "us", "ns"]:
        # Without pandas' metadata, as Polars writes it.
        columns = {"wait": pa.array(waits).cast(pa.duration(unit)), "outcome": outcomes}
        pq.write_table(pa.table(columns), tmp_path / f"{unit}.parquet")
        tables.append(tmp_path / f"{unit}.parquet")
    for table in tables:
        assert "wait <= 1.5: short" in rules_of(table), table


def test_a_merged_range_gives_every_row_its_value(rules_of, tmp_path):
    frame = pd.DataFrame(
        {"site": ["North"] * 6 + ["South"] * 6, "depth": [3] * 12, "soil": ["a"] * 6 + ["b"] * 6}
    )
    as_xlsx(frame, tmp_path / "t.xlsx", merged=["A2:A7", "A8:A13", "C2:C7"])
    assert "site = North: a (6 cases)" in rules_of(tmp_path / "t.xlsx")


def test_merged_cells_that_cannot_be_followed_are_refused(refusal_of, tmp_path):
    frame = pd.DataFrame({"site": list("NNSS"), "plot": [1, 2, 1, 2], "soil": list("aabb")})
    frame.set_index(["site", "plot"]).to_excel(tmp_path / "t.ods", engine="odf")
    assert "merged" in refusal_of(tmp_path / "t.ods")


def test_formulas_without_values_are_pointed_out(saved, tutelage, tmp_path):
    table = saved("xlsx", a=[1, 2], half=["=A2/2", "=A3/2"], outcome=["a", "b"])
    notes = tutelage("fit", "--data", table, "--learner", "c45", "--out", tmp_path / "m").stderr
    assert '"half"' in notes and "formulas" in notes


@pytest.mark.parametrize("index", [["region"], ["region", "x"]])
def test_the_index_of_a_frame_is_not_its_class(index, rules_of, tmp_path):
    frame = pd.DataFrame({"x": [1] * 12, "outcome": ["a", "b"] * 6, "region": ["N", "S"] * 6})
    frame.set_index(index).to_parquet(tmp_path / "t.parquet")
    assert "region = S: b" in rules_of(tmp_path / "t.parquet")


def test_formats_that_are_not_read_are_named(refusal_of, tmp_path):
    frame = pd.DataFrame({"x": [1, 2], "outcome": ["a", "b"]})
    for name, save in {
        "Feather": frame.to_feather,
        "Stata": frame.to_stata,
        "pickle": frame.to_pickle,
        "Brotli": lambda path: frame.to_parquet(path, compression="brotli"),
        "bzip2": lambda path: frame.to_csv(path, compression="bz2"),
        "zip": lambda path: frame.to_csv(path, compression="zip"),
        "HTML": frame.to_html,
    }.items():
        save(tmp_path / "table")
        assert name in refusal_of(tmp_path / "table")


def test_a_small_file_cannot_unpack_without_end(saved, refusal_of, tmp_path):
    long = pa.DictionaryArray.from_arrays([0] * 5000, ["x" * (4 << 20)])
    table = pa.table({"text": long, "outcome": ["a"] * 5000})
    options = {"compression": "zstd", "write_statistics": False}
    pq.write_table(table, tmp_path / "t.parquet", dictionary_pagesize_limit=8 << 20, **options)
    assert "times its size" in refusal_of(tmp_path / "t.parquet")

    row = '<row r="{0}"><c r="A{0}"><v>1</v></c><c r="XFD{0}"><v>2</v></c></row>'
    rows = "".join(row.format(number) for number in range(1, 70_000))
    sheet = f"<worksheet><sheetData>{rows}</sheetData></worksheet>"
    with (
        zipfile.ZipFile(saved("xlsx", x=[1])) as small,
        zipfile.ZipFile(tmp_path / "sparse.xlsx", "w", zipfile.ZIP_DEFLATED) as sparse,
    ):
        for name in small.namelist():
            sparse.writestr(name, sheet if "sheet1" in name else small.read(name))
    assert "past the limit" in refusal_of(tmp_path / "sparse.xlsx")


def test_numbers_that_pandas_holds_as_categories_are_categories(saved, rules_of):
    table = saved("parquet", ward=pd.Categorical([30, 10, 20] * 4), outcome=list("aba") * 4)
    assert "ward = 10: b" in rules_of(table)

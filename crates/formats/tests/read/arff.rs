use crate::{assert_refused, first_column, load};

pub const HEADER: &str = "% A comment\n@RELATION 'a b'\n\n@attribute 'it\\'s, here' {z, 'a b', \"c%\"} % more\n\
    @Attribute size REAL\n@attribute day date 'dd/MM/yyyy'\n@attribute class{no,yes}\n@data\n";
pub const DENSE: &str =
    "'a b', 1.5, 01/02/2024, yes % why\n\n% gap\nz,0,?,no\n\"c%\"\t?\t03/02/2024\tno\n";
pub const SPARSE: &str =
    "{0 'a b', 1 1.5, 2 01/02/2024, 3 yes}\n{2 ?}\n{0 \"c%\",1 ?,2 03/02/2024}\n";

#[test]
fn dense_and_sparse_rows_equal_their_csv() {
    let csv =
        load("\"it's, here\",size,day,class\na b,1.5,2024-02-01,yes\nz,0,,no\nc%,,2024-02-03,no\n");
    for rows in [DENSE, SPARSE] {
        assert_eq!(
            load(format!("{HEADER}{rows}")).dataset().unwrap(),
            csv.dataset().unwrap()
        );
    }
}

#[test]
fn declared_categories_stay_categories() {
    let loaded =
        load("@relation r\n@attribute grade {1,2,NA}\n@attribute c {a}\n@data\n2,a\nNA,a\n?,a\n");
    assert_eq!(first_column(&loaded), "category: 2|NA|?");
}

#[test]
fn a_bad_line_is_named() {
    for (row, complaint) in [
        ("q,1,?,no", "declared values"),
        ("z,1,?", "3 values for 4"),
        ("z,1,?,no,no", "more values"),
        ("z,1,?,no,{2}", "weights"),
        ("z,1,2024,no", "a date"),
        ("'z,1,?,no", "never closed"),
        ("{1 2, 0 z}", "index"),
        ("{9 2}", "index"),
        ("{1 2", "missing"),
    ] {
        assert_refused(format!("{HEADER}{row}\n"), &["line 9", complaint]);
    }
    assert_refused(
        format!("{HEADER}z,big,?,no\n"),
        &["row 9", "\"big\" is not a number"],
    );
    assert_refused(
        "@relation r\n@attribute bag relational\n",
        &["line 2", "relational"],
    );
}

#[test]
fn lines_may_end_in_a_carriage_return_alone() {
    let text = "% old\r@relation r\r@attribute x numeric\r@attribute c {a,b}\r@data\r1,a\r2,b\r";
    assert_eq!(first_column(&load(text)), "number: 1|2");
}

#[test]
fn values_mean_what_they_do_to_weka() {
    let read = |kind: &str, cells: &str| {
        let rows = String::from_iter(cells.split('|').map(|cell| format!("{cell},a\n")));
        first_column(&load(format!(
            "@relation r\n@attribute x {kind}\n@attribute c {{a}}\n@data\n{rows}"
        )))
    };
    assert_eq!(
        read("string", "'01'|1|1.10|1.0|NA|?"),
        "category: 01|1|1.10|1.0|NA|?"
    );
    assert_eq!(
        read("date dd/MM/yy", "01/02/66|01/02/15"),
        "date: 1966-02-01|2015-02-01"
    );
    let marks = load("@relation r\n@attribute x {'?'}\n@attribute c {a}\n@data\n'?',a\n?,a\n");
    let cell = |row| marks.table().cell(row, 0);
    assert_eq!(
        [cell(0), cell(1)],
        [table::Cell::Category("?"), table::Cell::Unknown]
    );
}

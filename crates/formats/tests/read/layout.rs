use tutelage_formats::read::{self, Problem, ReadOptions, Target};

use crate::{assert_refused, first_column, load, load_with};

const CLEAN: &str = "size,city,class\n1200.5,Köln,yes\n-3,\"Paris, TX\",no\n0.25,Köln,no\n";

#[test]
fn every_way_of_saving_gives_the_same_table() {
    let (header, rows) = CLEAN.split_once('\n').unwrap();
    let utf16: Vec<u8> = format!("\u{FEFF}{CLEAN}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let latin1: Vec<u8> = CLEAN.chars().map(|letter| letter as u8).collect();
    let texts = [
        format!("\u{FEFF}{CLEAN}"),
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace('\n', ",\n"),
        CLEAN.replace('\n', "\r\n\r\n"),
        CLEAN.replacen('ö', "o\u{308}", 1),
        CLEAN.trim_end().to_owned(),
        format!("Sales report,,\n,,\n{CLEAN}"),
        format!("# Exported: today\nsep=,\n{CLEAN},,\n,,\n"),
        format!("Details,,Result\n{CLEAN}"),
        format!("# From Ann, Bob, Cy\n{header}\n# checked\n{rows}"),
        format!("Exported,2024-01-31,Ann\nRows,3,all\n\n{CLEAN}"),
        "size, city, class\n1200.5, \"Köln\", yes\n-3, \"Paris, TX\", no\n0.25, Köln, no\n".into(),
        "\"size\" \"city\" \"class\"\n\"1\" 1200.5 Köln yes\n\"2\" -3 \"Paris, TX\" no\n\"3\" 0.25 Köln no\n".into(),
        format!("```csv\n{CLEAN}```\n"),
        format!("{header}\nkg,,\n{rows}"),
        format!("{CLEAN}Total,,\n\nSource: a survey,,\n"),
        "size;city;class\n1.200,5;Köln;yes\n-3;Paris, TX;no\n0,25;Köln;no\n".into(),
        "size\tcity\tclass\n1,200.5\tKöln\tyes\n(3)\tParis, TX\tno\n25%\tKöln\tno\n".into(),
        "size,city,class\n\"1200,5\",Köln,yes\n-3,\"Paris, TX\",no\n\"0,25\",Köln,no\n".into(),
        ",size,city,class\n0,1200.5,Köln,yes\n1,-3,\"Paris, TX\",no\n2,0.25,Köln,no\n".into(),
        "size,city,class\nr1,1200.5,Köln,yes\nr2,-3,\"Paris, TX\",no\nr3,0.25,Köln,no\n".into(),
    ];
    let clean = load(CLEAN).dataset().unwrap();
    for bytes in texts
        .map(String::into_bytes)
        .into_iter()
        .chain([utf16, latin1])
    {
        assert_eq!(
            load(&bytes).dataset().unwrap(),
            clean,
            "{}",
            String::from_utf8_lossy(&bytes)
        );
    }
}

#[test]
fn rows_are_numbered_as_an_editor_shows_them() {
    for end in ["\n", "\r\n", "\r"] {
        assert_refused(
            "a,b,class\n1,2,x\n3,4\n5,6,y\n".replace('\n', end),
            &["row 3 has 2 cells"],
        );
        assert_refused(
            "a,b,class\n1,2,x\n3,4,\"y\n5,6,y\n".replace('\n', end),
            &["row 3 opens a quote"],
        );
    }
    assert_refused(
        "a,b,class\r\n\r\n1,2,x\r\n3,4,x,y\r\n",
        &["row 4 has 4 cells"],
    );
}

#[test]
fn a_fault_far_down_a_file_is_found() {
    let rows = "1.5,a,yes\n".repeat(50_000);
    assert_refused(
        format!("x,y,class\n{rows}2,b\n{rows}"),
        &["row 50002 has 2 cells"],
    );
    let late_accent = [
        format!("y,x,class\n{}", "a,1.5,yes\n".repeat(50_000)).as_bytes(),
        b"K\xF6ln,2,no\n",
    ]
    .concat();
    assert!(first_column(&load(late_accent)).ends_with("a|Köln"));
}

#[test]
fn a_file_without_names_is_not_robbed_of_its_first_row() {
    let text = "5.1,3.5,setosa\n4.9,3.0,setosa\n7.0,3.2,versicolor\n";
    assert_refused(text, &["row 1 looks like data"]);
    let options = ReadOptions {
        header_row: Some(0),
        ..ReadOptions::default()
    };
    assert_eq!(
        first_column(&load_with(text, &options)),
        "number: 5.1|4.9|7"
    );
    assert_eq!(load("0,1,2\n5.1,3.5,1\n4.9,3.0,2\n").target(), Some("2"));
}

#[test]
fn rows_that_only_resemble_decoration_are_kept() {
    let options = ReadOptions {
        target: Target::Absent,
        ..ReadOptions::default()
    };
    let text = "loss,size\ntotal,\npartial,2\n,\npartial,3\ntotal,\n";
    assert_eq!(
        first_column(&load_with(text, &options)),
        "category: total|partial|?|partial|total"
    );
}

#[test]
fn files_with_no_table_say_so() {
    assert_refused("", &["empty"]);
    assert_refused("{\"a\":1,\"b\":2}\n{\"a\":3,\"b\":4}\n", &["JSON"]);
    assert_refused("x,y,class\n1,2,a\n3", &["row 3 has 1"]);
    assert_refused("a,class\n", &["no rows"]);
    assert_refused("a,a,class\n1,2,x\n", &["two columns are named \"a\""]);
    assert_refused(",a".repeat(60_000), &["limit"]);
}

#[test]
fn what_is_written_reads_back_unchanged() {
    let data = load(
        "\"a \"\"b\"\"\",day,class\n=1+1,2024-03-01 12:30,+\n\"x;y\nz\",,-\n=1+1,2024-03-02,-\n",
    )
    .dataset()
    .unwrap();
    let mut written = Vec::new();
    tutelage_formats::write::csv(&data, &mut written).unwrap();
    assert!(String::from_utf8_lossy(&written).contains("\n'=1+1,"));
    assert_eq!(load(written).dataset().unwrap(), data);
}

#[test]
fn a_last_row_that_only_begins_like_a_total_is_data() {
    let unlabelled = tutelage_formats::read::ReadOptions {
        target: tutelage_formats::read::Target::Absent,
        ..Default::default()
    };
    let always_empty = "firm,x,y\nAcme,1,\nBolt,2,\nTotal,7,\n";
    assert_eq!(
        crate::load_with(always_empty, &unlabelled).table().rows(),
        3
    );
    let known = crate::load("rating,x,y\nGood,1,a\nAverage,2,b\n");
    let for_a_model = tutelage_formats::read::ReadOptions {
        expect: Some(known.table().schema().clone()),
        ..unlabelled
    };
    let rows = crate::load_with("rating,x\nGood,1\nAverage,\n", &for_a_model);
    assert_eq!(rows.table().rows(), 2);
}

#[test]
fn a_single_column_is_not_split() {
    let options = ReadOptions {
        target: Target::Absent,
        ..ReadOptions::default()
    };
    let days = load_with("day\n31/01/2024\n28/02/2024\n", &options);
    assert_eq!(first_column(&days), "date: 2024-01-31|2024-02-28");
}

#[test]
fn further_headers_never_become_cases() {
    let (header, rows) = ("plan,age,renews\n", "Plus,30,Yes\nBasic,41,No\n".repeat(6));
    let clean = load(format!("{header}{rows}")).dataset().unwrap();
    let skipping = |rows| ReadOptions {
        skip_rows: Some(rows),
        ..ReadOptions::default()
    };
    for (more, count) in [
        ("Response,Open-ended,Response\n", 1),
        ("\"Which\nplan?\",Age?,Renew?\r\nQID1,QID2,QID3\n", 2),
        ("\"Which\nplan?\",Age?,Renew?\n", 1),
        ("d,c,d\n,,class\n", 2),
    ] {
        let text = format!("{header}{more}{rows}");
        let problem = read::from_bytes("test", text.as_bytes(), &ReadOptions::default());
        let found = problem.unwrap_err().problem;
        assert!(
            matches!(found, Problem::FurtherHeaders { rows, .. } if rows == count),
            "{found:?}"
        );
        assert_eq!(
            load_with(text, &skipping(count as u16)).dataset().unwrap(),
            clean
        );
    }
    let rare = format!("{header}Gold,77,Maybe\n{rows}");
    assert_eq!(load(rare).table().rows(), 13);
    let all_new = format!("a,class\nGold,Maybe\n{}", "Plus,Yes\n".repeat(9));
    assert_eq!(load_with(all_new, &skipping(0)).table().rows(), 10);
}

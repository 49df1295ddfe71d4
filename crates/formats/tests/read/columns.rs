use tutelage_formats::read::{ColumnType, ReadOptions, Target};

use crate::{assert_refused, assert_refused_with, file_of, first_column, load, load_with};

fn is_set_aside(name: &str, cell: impl Fn(usize) -> String) -> bool {
    !load(file_of(name, (0..50).map(cell))).set_aside.is_empty()
}

#[test]
fn identifiers_and_free_text_are_set_aside() {
    assert!(is_set_aside("customerId", |row| format!(
        "{}",
        row * 7919 % 1000
    )));
    assert!(is_set_aside("respondent", |row| format!("{}", row + 1)));
    assert!(is_set_aside("ref", |row| format!("A-{row}")));
    assert!(is_set_aside("Full name", |row| format!(
        "Person {}",
        row / 2
    )));
    assert!(is_set_aside("contact", |row| format!(
        "p{}@example.org",
        row % 5
    )));
    assert!(is_set_aside("remark", |row| if row < 3 {
        format!("called {row} times last week")
    } else {
        String::new()
    }));
}

#[test]
fn measurements_and_categories_are_not() {
    assert!(!is_set_aside("income", |row| format!(
        "{}",
        row * 7919 % 1000
    )));
    assert!(!is_set_aside("centroid-row", |row| format!(
        "{}",
        row * 7919 % 1000
    )));
    assert!(!is_set_aside("paid", |row| format!(
        "{}",
        row * 7919 % 1000
    )));
    assert!(!is_set_aside("year", |row| format!("{}", 1970 + row)));
    assert!(!is_set_aside("email", |row| format!("0.{row}1")));
    assert!(!is_set_aside("product name", |row| format!("p{}", row % 5)));
    assert!(!is_set_aside("history", |row| format!(
        "all {} credits paid back duly",
        row % 4
    )));
}

#[test]
fn options_keep_drop_and_rename_columns() {
    let options = ReadOptions {
        target: Target::Named("RESULT".into()),
        keep: vec!["id".into()],
        drop: vec!["b".into()],
        rename: vec![("a".into(), "result".into())],
        ..ReadOptions::default()
    };
    let text = "id,a,b,c\n1,x,2,3\n2,,oops,3\n3,y,4,3\n";
    let loaded = load_with(text, &options);
    assert_eq!(**loaded.table().schema().names(), ["id", "c"]);
    assert_eq!(
        (loaded.target(), loaded.rows_without_class),
        (Some("result"), 1)
    );
    assert_eq!(loaded.dataset().unwrap().rows(), 2);
    assert_refused_with(
        text.replace("id", "key"),
        &options,
        &["no column \"id\"", "\"key\""],
    );
}

#[test]
fn a_class_that_is_none_suggests_target() {
    let file = |class: &dyn Fn(usize) -> String| {
        "x,last\n".to_owned()
            + &(0..400)
                .map(|row| format!("{},{}\n", row % 3, class(row)))
                .collect::<String>()
    };
    let ages = file(&|row| format!("{}", 18 + row % 60));
    for text in [
        &file(&|row| format!("{row}.5")),
        &file(&|row| format!("A{row}")),
        &ages,
    ] {
        assert_refused(text, &["\"last\" looks like"]);
    }
    assert_eq!(
        load(file(&|row| format!("{}", row % 200)))
            .labels()
            .unwrap()
            .classes
            .len(),
        200
    );
    let options = ReadOptions {
        retype: vec![("last".into(), ColumnType::Category)],
        ..ReadOptions::default()
    };
    assert_eq!(
        load_with(ages, &options).labels().unwrap().classes.len(),
        60
    );
}

#[test]
fn a_model_decides_which_columns_are_read_and_how() {
    let schema = load("code,size,class\nEU,1.5,a\nNA,2,b\nAS,3,a\n")
        .table()
        .schema()
        .clone();
    let options = ReadOptions {
        target: Target::Absent,
        expect: Some(schema),
        echo: true,
        ..ReadOptions::default()
    };
    let loaded = load_with("junk;Code;size\n01/02/2024;NA;1,5\n;007;\n", &options);
    assert_eq!(first_column(&loaded), "category: NA|007");
    assert_eq!(loaded.echo().unwrap().line(0), b"01/02/2024,NA,\"1,5\",");
    assert_refused_with(
        "code,size\nEU,big\n",
        &options,
        &["row 2", "\"big\" is not a number"],
    );
}

#[test]
fn a_class_column_that_is_not_last_is_pointed_out() {
    assert!(
        load("Class,colour\nyes,red\nno,blue\n").notes()[0]
            .to_string()
            .contains("not \"Class\"")
    );
}

#[test]
fn identifiers_are_set_aside_when_people_recur() {
    for name in [
        "Customer",
        "Forename",
        "username",
        "Address",
        "Phone number",
    ] {
        assert!(is_set_aside(name, |row| format!("x{}", row % 24)), "{name}");
    }
    assert!(is_set_aside("Account", |row| format!(
        "{}",
        71_000_000 + row % 24 * 13
    )));
    assert!(is_set_aside("x", |row| format!(
        "+44 7700 90028{}",
        row % 5
    )));
    assert!(is_set_aside("x", |row| format!("Ann B{}", row % 40)));
    assert!(!is_set_aside("customer", |row| format!("tier {}", row % 3)));
    assert!(!is_set_aside("minutes on phone", |row| format!(
        "{}",
        row * 7919 % 1000
    )));
}

#[test]
fn a_preposition_in_the_name_excuses_only_short_amounts() {
    for name in ["Approved by name", "Log on username", "Sign on ID"] {
        assert!(is_set_aside(name, |row| format!("x{}", row % 24)), "{name}");
    }
    assert!(is_set_aside("Sign on ID", |row| format!(
        "{}",
        row % 24 * 7
    )));
    assert!(is_set_aside("Reached on phone", |row| format!(
        "{}",
        7_700_900_000 + row % 24 * 7
    )));
}

#[test]
fn the_order_of_rows_decides_no_list() {
    let [first, second] = ["red,yes\nblue,no\n", "blue,no\nred,yes\n"]
        .map(|rows| load(format!("colour,class\n{rows}")).dataset().unwrap());
    assert_eq!(first.table().schema(), second.table().schema());
    assert_eq!(first.classes(), second.classes());
}

#[test]
fn later_rows_are_read_as_the_models_table_was() {
    let stated = ReadOptions {
        unknown: vec!["-999".into()],
        retype: vec![("x".into(), ColumnType::Number)],
        ..ReadOptions::default()
    };
    let own = load_with("x,class\n-999,a\n3,b\n", &stated);
    let later = ReadOptions {
        expect: Some(own.table().schema().clone()),
        expect_classes: ["NA", "b"].into_iter().collect(),
        remembered: own.conventions().clone(),
        ..ReadOptions::default()
    };
    let loaded = load_with("x,class\n-999.0,NA\n4,b\n", &later);
    assert_eq!(first_column(&loaded), "number: ?|4");
    assert_eq!(loaded.labels().unwrap().name(0), Some("NA"));
}

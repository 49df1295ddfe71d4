use std::fs::File;

use serde_json::json;

use crate::support::{Ended, Scratch, data, run, tutelage};
use crate::{fitted, sizes};

#[test]
fn the_summary_names_the_class_and_what_was_left_out() {
    let scratch = Scratch::new();
    let row = |row: usize| {
        format!(
            "p{row}@example.org,{},{}\n",
            ["yes", "no", ""][row % 3],
            row % 3
        )
    };
    let table = scratch.write(
        "t.csv",
        format!("contact,bought,x\n{}", (0..30).map(row).collect::<String>()),
    );
    let model = scratch.path("m.json");
    let summary = run(&[
        "fit",
        "--data",
        &table,
        "--target",
        "bought",
        "--learner",
        "lid",
        "--out",
        &model,
        "--json",
    ])
    .json();
    assert_eq!(
        (
            &summary["target"],
            &summary["rows"],
            &summary["rows_without_class"]
        ),
        (&json!("bought"), &json!(20), &json!(10))
    );
    assert_eq!(summary["set_aside"][0]["column"], "contact");
    assert!(!scratch.read("m.json").contains("example.org"));
}

#[test]
fn standard_input_gives_the_same_model() {
    let scratch = Scratch::new();
    fitted(&scratch, &data("car.csv"), "c45");
    let mut piped = tutelage(&[
        "fit",
        "--data",
        "-",
        "--learner",
        "c45",
        "--out",
        &scratch.path("piped.json"),
    ]);
    Ended::from(
        piped
            .stdin(File::open(data("car.csv")).unwrap())
            .output()
            .unwrap(),
    )
    .ok();
    assert_eq!(scratch.read("piped.json"), scratch.read("c45.json"));
}

#[test]
fn the_table_is_never_written_over() {
    let scratch = Scratch::new();
    let table = sizes(&scratch);
    run(&[
        "fit",
        "--data",
        &table,
        "--out",
        &scratch.path("./sizes.csv"),
    ])
    .fails(2, "replace one of the inputs");
    assert!(scratch.read("sizes.csv").starts_with("noise,"));
}

#[test]
fn show_uses_the_tables_names_and_exports_only_readable_models() {
    let scratch = Scratch::new();
    let table = sizes(&scratch);
    let text = run(&["show", &fitted(&scratch, &table, "c45")]).ok();
    assert!(text.contains("size <= 19.5: small (20 cases)"), "{text}");
    run(&[
        "show",
        &fitted(&scratch, &table, "forest"),
        "--format",
        "sql",
    ])
    .fails(1, "--learner c45");
}

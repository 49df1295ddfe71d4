//! The reader's errors and notes name the option that settles them, and that option works.

use crate::support::{Scratch, run};

#[test]
fn each_refusal_names_an_option_that_settles_it() {
    let scratch = Scratch::new();
    let model = scratch.path("m.json");
    let survey = format!(
        "plan,renews\nResponse,Answer\n{}",
        "Plus,Yes\nBasic,No\n".repeat(5)
    );
    for (text, option) in [
        (&*survey, "--skip-rows 1"),
        ("x,class\n\"1,2\",a\n3,b\n", "--type x=category"),
        ("x;class\n1.234;a\n12;b\n", "--decimal comma"),
        (
            "x,class\n01/02/2024,a\n03/04/2024,b\n",
            "--date-order day-first",
        ),
        ("x,class\n3/15/55,a\n3/15/85,b\n", "--type x=date"),
        ("5.1,a\n4.9,a\n7.0,b\n", "--header-row 0"),
        ("x\0,\0c\0\n\x001\0,\0a\0\n\0", "--encoding utf-16le"),
    ] {
        let table = scratch.write("t.csv", text);
        let fit = ["fit", "--data", &table, "--learner", "c45", "--out", &model];
        run(&fit).fails(1, option);
        run(&[&fit[..], &Vec::from_iter(option.split(' '))].concat()).ok();
    }
}

#[test]
fn a_model_remembers_its_markers_and_its_spellings() {
    let scratch = Scratch::new();
    let rows = "-999,EU,high\n50,EU,high\n60,EU,high\n10,EU,low\n55,NA,NA\n".repeat(10);
    let table = scratch.write("t.csv", format!("level,region,class\n{rows}"));
    let model = scratch.path("m.json");
    let fit = ["fit", "--data", &table, "--learner", "c45", "--out", &model];
    let plain = run(&fit);
    assert!(
        plain.stderr.contains("\"NA\" (20, in 2 columns)"),
        "{plain:?}"
    );
    let stated = [
        "--unknown",
        "-999",
        "--type",
        "region=category",
        "--type",
        "class=category",
    ];
    run(&[&fit[..], &stated].concat()).ok();
    let predictions = |rows: &str| {
        let rows = scratch.write("new.csv", format!("level,region\n{rows}"));
        run(&["predict", &model, &rows, "--json"]).json()["predictions"].clone()
    };
    assert_eq!(
        predictions("-999.0,EU\n10,EU\n55,NA\n"),
        serde_json::json!(["high", "low", "NA"])
    );
    assert_eq!(
        run(&["evaluate", &model, &table, "--json"]).json()["rows"],
        50
    );
}

#[test]
fn a_rule_on_a_time_of_day_reads_as_one() {
    let scratch = Scratch::new();
    let row = |hour| format!("{hour:02}:54,{}\n", if hour < 6 { "night" } else { "day" });
    let rows = String::from_iter((0..24).map(row));
    let table = scratch.write("t.csv", format!("arrived,shift\n{rows}"));
    let model = crate::fitted(&scratch, &table, "c45");
    let text = run(&["show", &model]).ok();
    assert!(text.contains("arrived <= 05:54"), "{text}");
}

#[test]
fn a_table_too_wide_to_send_is_refused_before_any_fit() {
    let scratch = Scratch::new();
    let names = String::from_iter((0..10_001).map(|column| format!("x{column},")));
    let rows = ["a", "b"].map(|class| format!("{}{class}\n", "1,".repeat(10_001)));
    let table = scratch.write("t.csv", format!("{names}class\n{}", rows.concat()));
    let trainer = run(&["trainer", "--data", &table, "--dry-run"]);
    assert!(!trainer.stderr.contains("Fitting"), "{trainer:?}");
    trainer.fails(1, "10000");
}

#[test]
fn a_version_1_model_may_begin_with_a_column_of_categories() {
    let scratch = Scratch::new();
    let model = serde_json::json!({
        "format": "tutelage-model", "version": 1, "target": "class", "classes": ["b", "a"],
        "columns": [
            {"kind": "category", "name": "ward", "categories": ["y", "x"], "rare": []},
            {"kind": "number", "name": "age", "quantiles": Vec::from_iter(20..53)},
        ],
        "model": {"tree": {"nodes": [{"weights": [[0, 9.0], [1, 9.0]]}]}},
    });
    let model = scratch.write("m.json", model.to_string());
    let rows = scratch.write("t.csv", "ward,age\nx,30\n");
    assert!(run(&["predict", &model, &rows]).ok().ends_with("x,30,b\n"));
}

use serde_json::json;

use crate::support::{Scratch, Server, data, run};
use crate::{fitted, sizes};

#[test]
fn rows_come_back_in_order_as_they_were_spelled() {
    let scratch = Scratch::new();
    let model = fitted(&scratch, &sizes(&scratch), "c45");
    let rows = scratch.write(
        "new.csv",
        "ref;SIZE;prediction\n007;30,50;x\n\"a\"\"b\";1;=1+1\n",
    );
    assert_eq!(
        run(&["predict", &model, &rows, "--explain"]).ok(),
        "ref,SIZE,earlier_prediction,prediction,explanation\n\
         007,\"30,50\",x,large,size > 19.5 (20 cases)\n\
         \"a\"\"b\",1,'=1+1,small,size <= 19.5 (20 cases)\n"
    );
}

#[test]
fn an_absent_column_is_named_unless_it_is_allowed() {
    let scratch = Scratch::new();
    let model = fitted(&scratch, &sizes(&scratch), "c45");
    let rows = scratch.write("new.csv", "noise,length\na,30\n");
    run(&["predict", &model, &rows]).fails(1, "\"size\"");
    assert!(
        run(&["predict", &model, &rows, "--rename", "length=size"])
            .ok()
            .ends_with("a,30,large\n")
    );
    assert!(
        run(&["predict", &model, &rows, "--allow-missing"])
            .ok()
            .ends_with("a,30,large\n")
    );
}

#[test]
fn a_column_never_stands_in_for_its_namesake_in_another_case() {
    let scratch = Scratch::new();
    let table = scratch.write(
        "t.csv",
        format!("Size,size,kind\n{}", "1,1,a\n1,2,b\n".repeat(5)),
    );
    let model = fitted(&scratch, &table, "c45");
    run(&["predict", &model, &scratch.write("new.csv", "Size\n2\n")]).fails(1, "\"size\"");
}

#[test]
fn no_single_answer_is_an_empty_prediction_and_counts_as_wrong() {
    let scratch = Scratch::new();
    let table = scratch.write("t.csv", "colour,kind\nred,a\nblue,b\n");
    let model = fitted(&scratch, &table, "indie");
    let rows = scratch.write("new.csv", "KIND,colour\nA,red\na,green\nb,red\n,red\n");
    let predicted = run(&["predict", &model, &rows]);
    assert!(predicted.stderr.contains("\"green\""), "{predicted:?}");
    assert!(predicted.ok().contains("\na,green,\n"));
    let summary = run(&["evaluate", &model, &rows, "--json"]).json();
    assert_eq!(
        (&summary["rows"], &summary["right"], &summary["unanswered"]),
        (&json!(3), &json!(1), &json!(1))
    );
    assert_eq!(summary["recall"], json!({"A": 0.5, "b": 0.0}));
}

#[test]
fn evaluating_needs_the_models_classes() {
    let scratch = Scratch::new();
    let model = fitted(&scratch, &sizes(&scratch), "c45");
    for rows in ["noise,size\na,1\n", "size,remark\n1,checked\n"] {
        run(&["evaluate", &model, &scratch.write("new.csv", rows)]).fails(1, "--target");
    }
}

#[test]
fn a_server_predicts_as_its_model_file_does() {
    let scratch = Scratch::new();
    let table = data("soybean.csv");
    let model = fitted(&scratch, &table, "c45");
    let server = Server::start(&["agent-server", "--model", &model]);
    let [remote, local] = [&server.address, &model].map(|source| {
        let right = run(&["evaluate", source, &table, "--json"]).json()["right"].clone();
        (run(&["predict", source, &table]).ok(), right)
    });
    assert_eq!(remote, local);
    run(&["predict", &server.address, &table, "--explain"]).fails(2, "labels only");
}

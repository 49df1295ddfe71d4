//! What every learner promises. A new one joins by being in `Learner::ALL`.

use std::path::Path;

use model::Model;
use table::{Column, Dataset, Field, Labels, Names, Schema, Table, UNKNOWN};
use tutelage_learners::{Binned, Body, FitError, Learner, SoftTargets, distilled};

use crate::samples::noisy_mixed;
use crate::{accuracy, parsed};

fn for_each_model(data: &Dataset, check: impl Fn(Learner, Model)) {
    for learner in Learner::ALL {
        check(learner, Model::fit(learner, data, 7).unwrap());
    }
}

/// Each learner's model, and the distilled tree.
fn every_body(data: &Dataset) -> Vec<(&'static str, Body)> {
    let targets = SoftTargets::from_labels(data.codes(), data.classes().len());
    let tree = distilled::fit(&Binned::new(data.table()), &targets, &Default::default());
    let fitted = Learner::ALL.map(|learner| (learner.name(), learner.fit(data, 7).unwrap()));
    fitted
        .into_iter()
        .chain([("distilled", Body::Tree(tree))])
        .collect()
}

fn reloaded(model: &Model) -> Model {
    Model::from_bytes(Path::new("model.json"), &model.to_bytes()).unwrap()
}

fn one_column(field: Field, values: Column, labels: Vec<u32>) -> Dataset {
    let table = Table::new(
        Schema::new(vec![field]).unwrap(),
        vec![values],
        labels.len(),
    )
    .unwrap();
    let labels = Labels {
        classes: Names::from_iter(["a", "b"]),
        codes: labels,
    };
    Dataset::new(table, "class", labels).unwrap()
}

#[test]
fn it_learns_mixed_noisy_data() {
    let test = noisy_mixed(1000, 6);
    for_each_model(&noisy_mixed(1500, 1), |learner, model| {
        // Always giving the commonest class scores under 0.5. INDIE often gives no answer here.
        assert!(
            accuracy(&model, &test) > 0.55,
            "{learner}: {}",
            accuracy(&model, &test)
        );
    });
}

#[test]
fn probabilities_sum_to_one_and_the_answer_has_the_highest() {
    let (data, queries) = (noisy_mixed(300, 1), noisy_mixed(400, 5));
    for (name, body) in every_body(&data) {
        let probabilities = body.probabilities(queries.table(), 3);
        assert_eq!(
            (probabilities.rows(), probabilities.classes()),
            (400, 3),
            "{name}"
        );
        for (row, answer) in probabilities.iter().zip(body.predict(queries.table())) {
            assert!((row.iter().sum::<f64>() - 1.0).abs() < 1e-9, "{name}");
            let highest = row.iter().copied().fold(0.0, f64::max);
            let of_answer = row.get(answer as usize).unwrap_or(&highest);
            assert!(
                row.iter().all(|&p| p >= 0.0) && highest - of_answer < 2e-6,
                "{name}"
            );
        }
        let of_first_class = probabilities
            .iter()
            .zip(queries.codes())
            .map(|(p, &class)| (p[0], class == 0));
        assert!(table::score::auc(of_first_class).unwrap() > 0.65, "{name}");
    }
}

#[test]
fn a_model_says_of_its_rows_what_its_learner_does() {
    for_each_model(&noisy_mixed(40, 1), |learner, model| {
        assert_eq!(
            reloaded(&model).body().memorisation(),
            learner.memorisation()
        );
    });
}

#[test]
fn the_thread_count_changes_nothing() {
    let (data, queries) = (noisy_mixed(5200, 1), noisy_mixed(9000, 5));
    for learner in Learner::ALL {
        let [one, three] = [1, 3].map(|threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
            pool.unwrap().install(|| {
                let model = Model::fit(learner, &data, 3).unwrap();
                (model.fingerprint(), model.predict(queries.table()))
            })
        });
        assert!(one == three, "{learner}");
    }
}

#[test]
fn a_reloaded_model_is_the_same_model() {
    let queries = noisy_mixed(300, 5);
    for_each_model(&noisy_mixed(200, 1), |learner, model| {
        let again = reloaded(&model);
        assert_eq!(
            again.explain(queries.table()),
            model.explain(queries.table()),
            "{learner}"
        );
        assert_eq!(
            again.predict(queries.table()),
            model.predict(queries.table()),
            "{learner}"
        );
        assert_eq!(again.to_string(), model.to_string(), "{learner}");
        assert_eq!(again.summary(), model.summary(), "{learner}");
        assert!(again.to_bytes() == model.to_bytes(), "{learner}");
    });
}

#[test]
fn an_answer_depends_on_its_row_alone() {
    let queries = noisy_mixed(200, 5);
    for_each_model(&noisy_mixed(300, 1), |learner, model| {
        let alone = |row| model.predict(&queries.table().take(&[row])).codes[0];
        let one_by_one: Vec<u32> = (0..queries.rows()).map(alone).collect();
        assert_eq!(
            model.predict(queries.table()).codes,
            one_by_one,
            "{learner}"
        );
    });
}

#[test]
fn only_the_used_columns_matter_and_they_are_found_by_name() {
    let queries = noisy_mixed(200, 5);
    for_each_model(&noisy_mixed(40, 1), |learner, model| {
        let used = model.used_columns();
        let recoded = queries
            .compacted()
            .table()
            .select(|column| used.contains(&column));
        assert_eq!(
            model.predict(&recoded),
            model.predict(queries.table()),
            "{learner}"
        );
    });
}

#[test]
fn no_queries_and_wholly_unknown_ones_are_answered() {
    let data = noisy_mixed(100, 1);
    for_each_model(&data, |learner, model| {
        for table in [Table::empty(model.schema()), data.table().select(|_| false)] {
            let answers = model.predict(&table).codes;
            assert_eq!(
                (answers.len(), model.explain(&table).len()),
                (table.rows(), table.rows())
            );
            assert!(
                learner == Learner::Indie || !answers.contains(&UNKNOWN),
                "{learner}"
            );
        }
    });
}

#[test]
fn nothing_to_learn_from_is_an_error() {
    let data = noisy_mixed(10, 1);
    let no_columns = Dataset::new(
        data.table().select(|_| false),
        "kind",
        data.labels().clone(),
    )
    .unwrap();
    for learner in Learner::ALL {
        assert_eq!(
            Model::fit(learner, &data.take(&[]), 0).unwrap_err(),
            FitError::NoRows
        );
        assert_eq!(
            Model::fit(learner, &no_columns, 0).unwrap_err(),
            FitError::NoColumns
        );
    }
}

#[test]
fn with_one_row_or_one_class_that_class_is_the_answer() {
    let data = noisy_mixed(60, 6);
    let of_last_class: Vec<usize> = (0..60).filter(|&row| data.codes()[row] == 2).collect();
    for rows in [&of_last_class[..1], &of_last_class] {
        for_each_model(&data.take(rows), |learner, model| {
            assert_eq!(
                reloaded(&model).predict(data.table()).codes,
                [2; 60],
                "{learner}"
            );
        });
    }
}

#[test]
fn a_column_that_tells_nothing_gives_one_answer_for_all() {
    let labels: Vec<u32> = (0..30).map(|row| u32::from(row % 3 > 0)).collect();
    for (field, values) in [
        (Field::numeric("x"), Column::Numbers(vec![f64::NAN; 30])),
        (Field::numeric("x"), Column::Numbers(vec![0.0; 30])),
        (
            Field::categorical("x", Names::default()),
            Column::Codes(vec![UNKNOWN; 30]),
        ),
        (
            Field::categorical("x", Names::from_iter(["only"])),
            Column::Codes(vec![0; 30]),
        ),
    ] {
        let data = one_column(field, values, labels.clone());
        for_each_model(&data, |learner, model| {
            let answers = reloaded(&model).predict(data.table()).codes;
            assert!(
                answers.iter().all(|answer| *answer == answers[0]),
                "{learner}"
            );
        });
    }
}

#[test]
fn numbers_of_any_size_are_told_apart() {
    for [low, high] in [
        [-1e300, 1e300],
        [-0.0, 1.0],
        [1e15, 1e15 + 1.0],
        [-1e300, -1e299],
    ] {
        let labels: Vec<u32> = (0..20).map(|row| row % 2).collect();
        let numbers = labels
            .iter()
            .map(|&class| [low, high][class as usize])
            .collect();
        let data = one_column(Field::numeric("x"), Column::Numbers(numbers), labels);
        for_each_model(&data, |learner, model| {
            assert_eq!(
                accuracy(&reloaded(&model), &data),
                1.0,
                "{learner} on {low:e} and {high:e}"
            );
        });
    }
}

#[test]
fn a_column_of_many_categories_is_learned() {
    let codes: Vec<u32> = (0..1000).map(|row| row % 100).collect();
    let labels = codes.iter().map(|code| u32::from(code % 7 < 2)).collect();
    let field = Field::categorical("town", (0..100).map(|code| format!("t{code}")).collect());
    let data = one_column(field, Column::Codes(codes), labels);
    for_each_model(&data, |learner, model| {
        assert_eq!(accuracy(&reloaded(&model), &data), 1.0, "{learner}");
    });
}

#[test]
fn categories_of_under_three_cases_are_not_described() {
    let data = parsed("job,class\nnurse,a\nnurse,a\nnurse,b\nmayor,b\njudge,a\njudge,b\n");
    for_each_model(&data, |_, model| {
        let schema = reloaded(&model).public_schema();
        assert_eq!(schema.fields()[0].categories().unwrap().to_vec(), ["nurse"]);
    });
}

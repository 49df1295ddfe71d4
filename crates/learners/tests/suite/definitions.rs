//! Each learner against its definition.

use table::random::{permutation, seeded};
use table::{Dataset, UNKNOWN};
use tutelage_learners::ib2::{Ib2, Metric, ranges};
use tutelage_learners::rules::{Check, Rule};
use tutelage_learners::{Body, Learner, indie};

use crate::samples::noisy_mixed;
use crate::{accuracy, halves, parsed, plain_lid, shipped};

fn shuffled(data: &Dataset, rows: usize, seed: u64) -> Dataset {
    data.take(&permutation(data.rows(), &mut seeded(seed, 0))[..rows])
}

fn varied_tables() -> Vec<Dataset> {
    let shipped = ["car", "soybean", "breast-cancer", "spambase"].map(shipped);
    let samples = shipped.iter().map(|data| shuffled(data, 300, 1));
    samples
        .chain((0..6).map(|seed| noisy_mixed(300, seed)))
        .collect()
}

#[test]
fn lid_gives_the_plain_loops_answers_and_similitude_terms() {
    for data in varied_tables() {
        for size in [2, 30, 200] {
            let cases = data.take(&Vec::from_iter(0..size));
            let model = model::Model::fit(Learner::Lid, &cases, 0).unwrap();
            let Body::Lid(lid) = model.body() else {
                panic!()
            };
            let answers = lid.predict(data.table());
            for row in (0..data.rows()).step_by(2) {
                let plain = plain_lid::solve(&cases, data.table(), row);
                assert_eq!(lid.similitude(data.table(), row), plain);
                assert_eq!(answers[row], plain.answer);
            }
        }
    }
}

#[test]
fn indie_rules_are_consistent_minimal_and_complete() {
    for data in varied_tables() {
        let (table, mut labels) = (data.table(), data.codes().to_vec());
        labels
            .iter_mut()
            .step_by(17)
            .for_each(|label| *label = UNKNOWN);
        let theory = indie::induce(table, &labels, data.classes().len());
        let covered = |rule: &Rule| {
            (0..data.rows())
                .filter(|&row| rule.covers(table, row))
                .collect::<Vec<_>>()
        };
        let is_consistent =
            |rule: &Rule| covered(rule).iter().all(|&row| labels[row] == rule.class);
        for rule in &theory.rules {
            assert!(is_consistent(rule));
            assert_eq!(covered(rule).len(), rule.support);
            for dropped in 0..rule.conditions.len() {
                let mut shorter = rule.clone();
                shorter.conditions.remove(dropped);
                assert!(
                    !is_consistent(&shorter),
                    "{rule:?} does not need condition {dropped}"
                );
            }
        }
        for (row, classes) in theory.covering(table).iter().enumerate() {
            let same_where_known = |other: usize| {
                table
                    .columns()
                    .all(|column| !column.is_known(row) || column.key(row) == column.key(other))
            };
            let has_twin = (0..data.rows())
                .any(|other| labels[other] != labels[row] && same_where_known(other));
            let expected =
                Vec::from_iter((labels[row] != UNKNOWN && !has_twin).then_some(labels[row]));
            assert_eq!(*classes, expected);
        }
    }
}

#[test]
fn indie_puts_bounds_halfway_to_the_nearest_negative() {
    let data = parsed("x,class\n1.5,no\n3.5,yes\n4.5,yes\n8.5,no\n");
    let theory = indie::induce(data.table(), data.codes(), 2);
    let yes = theory.rules.iter().find(|rule| rule.class == 1).unwrap();
    let checks: Vec<_> = yes
        .conditions
        .iter()
        .map(|condition| &condition.check)
        .collect();
    assert_eq!(checks, [&Check::Above(2.5), &Check::AtMost(6.5)]);
}

#[test]
fn ib2_stores_the_cases_that_the_plain_loop_does() {
    for data in varied_tables() {
        let (table, labels) = (data.table(), data.codes());
        let order = permutation(data.rows(), &mut seeded(5, 0));
        let mut stored: Vec<usize> = Vec::new();
        for (seen, &row) in order.iter().enumerate() {
            let metric = Metric::new(ranges(&table.take(&order[..=seen])));
            let distance = |case: usize| metric.distance(table, row, table, case);
            let nearest = stored
                .iter()
                .min_by(|&&a, &&b| distance(a).total_cmp(&distance(b)));
            if nearest.is_none_or(|&nearest| labels[nearest] != labels[row]) {
                stored.push(row);
            }
        }
        assert_eq!(*Ib2::fit(&data, 5).cases().0, table.take(&stored));
    }
}

#[test]
fn the_metric_treats_unknown_values_as_far() {
    let data = parsed("x,colour,class\n0.5,red,a\n10.5,red,a\n2.5,blue,b\n,,b\n");
    let (table, metric) = (data.table(), Metric::of(data.table()));
    let squared = |a, b| (metric.distance(table, a, table, b).powi(2) * 100.0).round();
    assert_eq!(
        [squared(0, 1), squared(0, 2), squared(2, 3), squared(3, 3)],
        [100.0, 104.0, 164.0, 200.0]
    );
}

#[test]
fn a_forest_that_stops_counting_early_picks_the_same_winner() {
    let model = model::Model::fit(Learner::Forest, &noisy_mixed(300, 1), 0).unwrap();
    let Body::Forest(forest) = model.body() else {
        panic!()
    };
    let queries = noisy_mixed(3000, 5);
    let winner = |votes: &[u32]| {
        (0..3)
            .rev()
            .max_by_key(|&class| votes[class as usize])
            .unwrap()
    };
    let winners: Vec<u32> = forest
        .votes(queries.table())
        .chunks(3)
        .map(winner)
        .collect();
    assert_eq!(forest.predict(queries.table()), winners);
}

/// The figures are scikit-learn 1.9.1's on the same halves: `RandomForestClassifier` as it comes, and
/// `SVC(C=10, gamma="auto")` on standardised numbers.
#[test]
fn the_forest_and_the_svm_are_within_a_point_of_scikit_learn() {
    for (name, learner, peer) in [
        ("spambase", Learner::Forest, 0.947),
        ("spambase", Learner::Svm, 0.933),
    ] {
        let (train, test) = halves(&shipped(name));
        let ours = accuracy(&model::Model::fit(learner, &train, 0).unwrap(), &test);
        assert!(ours > peer - 0.01, "{learner} on {name}: {ours}");
    }
}

//! C4.5 against Weka 3.9.7's J48 at its defaults, grown on the odd rows and tried on the even ones.

use sha2::{Digest, Sha256};
use table::{Column, Dataset, Kind, Labels, Names, Table};
use tutelage_learners::{Body, Learner};

use crate::{halves, shipped};

/// Weka lists categories and classes as they first appear, and J48 settles ties by that order.
fn in_wekas_order(data: &Dataset) -> Dataset {
    let as_met = |codes: &[u32], names: &Names| -> Names {
        let mut seen = std::collections::HashSet::new();
        let firsts = codes.iter().filter(|&&code| seen.insert(code));
        firsts.filter_map(|&code| names.name(code)).collect()
    };
    let table = data.table();
    let kind = |column, field: &table::Field| match (table.column(column), field.categories()) {
        (Column::Codes(codes), Some(names)) => Kind::Categorical(as_met(codes, names)),
        _ => field.kind.clone(),
    };
    let classes = as_met(data.codes(), data.classes());
    let codes = data.labels().align(&classes);
    let table = table.align(&table.schema().with_kinds(kind));
    Dataset::new(table, data.target(), Labels { classes, codes }).unwrap()
}

/// `answers` starts the SHA-256 of J48's predictions, one to a line.
fn check(name: &str, leaves: usize, nodes: usize, answers: &str) {
    let (train, test) = halves(&shipped(name));
    let model = model::Model::fit(Learner::C45, &in_wekas_order(&train), 0).unwrap();
    let Body::Tree(tree) = model.body() else {
        panic!()
    };
    assert_eq!((tree.leaf_count(), tree.nodes().len()), (leaves, nodes));
    let predicted = model.predict(test.table());
    let line = |row| format!("{}\n", predicted.name(row).unwrap());
    let lines: String = (0..test.rows()).map(line).collect();
    assert_eq!(&hex::encode(Sha256::digest(lines))[..16], answers);
}

#[test]
fn breast_cancer() {
    check("breast-cancer", 6, 11, "c0f1dc900526dfdb");
}

#[test]
fn car() {
    check("car", 65, 90, "721bd2b3cac31703");
}

#[test]
fn soybean() {
    check("soybean", 35, 51, "79400aa38154cf47");
}

#[test]
fn spambase() {
    check("spambase", 70, 139, "e3d6331c6da19553");
}

#[test]
fn a_weak_cut_is_made_only_as_of_1993() {
    // The best cut gains 0.20 bits, and choosing it among nine costs 0.26.
    let row = |(x, class)| format!("{x}.5,{class}\n");
    let rows: String = "aabaabbababb".chars().enumerate().map(row).collect();
    let data = crate::parsed(&format!("x,class\n{rows}"));
    assert_eq!(tutelage_learners::c45::fit(&data).leaf_count(), 1);
    assert!(tutelage_learners::c45::fit_as_of_1993(&data).leaf_count() > 1);
}

#[test]
fn the_unit_of_the_numbers_changes_nothing() {
    let data = shipped("spambase");
    let answers = |unit: f64| {
        let scaled = data.table().columns().map(|column| match column {
            Column::Numbers(numbers) => Column::Numbers(numbers.iter().map(|x| x * unit).collect()),
            Column::Codes(_) => column.clone(),
        });
        let table = Table::new(data.table().schema().clone(), scaled.collect(), data.rows());
        let scaled = Dataset::new(table.unwrap(), "class", data.labels().clone()).unwrap();
        let (train, test) = halves(&scaled);
        let tree = tutelage_learners::c45::fit(&train);
        (tree.leaf_count(), tree.predict(test.table()))
    };
    for unit in [1e-4, 1e-12, 1e9] {
        assert!(answers(unit) == answers(1.0), "{unit}");
    }
}

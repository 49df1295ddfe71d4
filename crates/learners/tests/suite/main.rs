//! The learners through their public interface.
#![allow(clippy::unwrap_used, clippy::panic)]

mod contract;
mod definitions;
mod j48;
mod memorisation;
mod plain_lid;
#[path = "../../src/samples.rs"]
mod samples;

use std::path::Path;

use formats::read::{self, ReadOptions};
use table::Dataset;

fn shipped(name: &str) -> Dataset {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../../data/{name}.csv"));
    let loaded = read::from_path(&path, &ReadOptions::default()).unwrap();
    loaded.dataset().unwrap()
}

fn parsed(csv: &str) -> Dataset {
    let loaded = read::from_bytes("test.csv", csv.as_bytes(), &ReadOptions::default()).unwrap();
    loaded.dataset().unwrap()
}

/// Data rows 1, 3, 5, ... as if read from a file of their own, and the other rows.
fn halves(data: &Dataset) -> (Dataset, Dataset) {
    let every_other = |first| data.take(&(first..data.rows()).step_by(2).collect::<Vec<_>>());
    (every_other(0).compacted(), every_other(1))
}

fn accuracy(model: &model::Model, test: &Dataset) -> f64 {
    let answers = model.predict(test.table()).align(test.classes());
    let right = answers.iter().zip(test.codes()).filter(|(a, b)| a == b);
    right.count() as f64 / test.rows() as f64
}

//! Models through their public interface.
#![allow(clippy::unwrap_used, clippy::panic)]

mod model_file;
#[path = "../../../learners/src/samples.rs"]
mod samples;
mod text;

use formats::read::{self, ReadOptions};
use table::Dataset;

fn parsed(csv: &str) -> Dataset {
    let loaded = read::from_bytes("test.csv", csv.as_bytes(), &ReadOptions::default()).unwrap();
    loaded.dataset().unwrap()
}

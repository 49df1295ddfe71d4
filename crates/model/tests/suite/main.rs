//! Models through their public interface.
#![allow(clippy::unwrap_used, clippy::panic)]

mod model_file;
#[path = "../../../learners/src/samples.rs"]
mod samples;
mod text;

use formats::read::{self, ReadOptions};
use learners::Body;
use learners::points::{Line, PointScore};
use learners::rules::{Check, Condition};
use table::Dataset;
use tutelage_model::Model;

/// Log odds of -3, and half a unit more for each point.
fn point_score() -> Model {
    let data = parsed("age,ward,relapse\n70,a,yes\n40,b,no\n50,c,no\n30,a,no\n");
    let line = |column, check, points| Line {
        condition: Condition::new(column, check),
        points,
    };
    let lines = vec![
        line(0, Check::Above(60.0), 3),
        line(1, Check::OneOf(vec![0, 2]), 4),
    ];
    Model::new(
        Body::Points(PointScore {
            class: 1,
            lines,
            intercept: -3.0,
            slope: 0.5,
        }),
        &data,
    )
}

fn parsed(csv: &str) -> Dataset {
    let loaded = read::from_bytes("test.csv", csv.as_bytes(), &ReadOptions::default()).unwrap();
    loaded.dataset().unwrap()
}

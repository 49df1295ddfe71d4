//! The commands on one table or one model, run as real processes.

mod fit;
mod habits;
mod outputs;
mod predict;
mod reading;
mod split;
#[path = "../support/mod.rs"]
mod support;

use support::Scratch;

/// Fits a model and gives its path.
fn fitted(scratch: &Scratch, table: &str, learner: &str) -> String {
    support::fit(scratch, table, learner, &format!("{learner}.json"))
}

/// `size` decides the class, and `noise` does not.
fn sizes(scratch: &Scratch) -> String {
    let row = |row: usize| {
        format!(
            "{},{}.5,{}\n",
            ["a", "b"][row % 2],
            row,
            if row < 20 { "small" } else { "large" }
        )
    };
    scratch.write(
        "sizes.csv",
        format!("noise,size,kind\n{}", (0..40).map(row).collect::<String>()),
    )
}

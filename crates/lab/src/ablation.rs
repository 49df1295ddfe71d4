//! What each part and constant of probing earns: the same deals, with one thing changed at a time.

use learners::Learner;
use poor_agent::{Params, Settings};
use table::Dataset;

use crate::domains::Shipped;
use crate::parties::{Design, Parties, without_estimate};
use crate::sites::Scores;
use crate::study::{Reading, Spread, run_all};
use crate::{LabError, Part, Study};

/// A name, and the change to the defaults that it stands for.
type Variant = (&'static str, fn(&mut Params));

const VARIANTS: &[Variant] = &[
    ("usual labels", |it| it.balanced_labels = false),
    ("one round", |it| it.rounds = 1),
];

/// Runs every variant on `splits` deals of `data`, or of the shipped tables. `progress` is called
/// after each deal with the number of deals in all.
pub fn run(
    data: Option<(String, Dataset)>,
    splits: usize,
    seed: u64,
    progress: &(dyn Fn(usize) + Sync),
) -> Result<Study, LabError> {
    let designs = match data {
        Some((name, data)) => vec![Design::new(&name, data, 100, Learner::default())],
        None => vec![
            Design::new("Credit", Shipped::Credit.load()?, 100, Learner::default()),
            Design::new(
                "Spambase",
                Shipped::Spambase.load()?,
                50,
                Learner::default(),
            ),
            Design::new("Car", Shipped::Car.load()?, 50, Learner::Lid),
            Design::new("Soybean", Shipped::Soybean.load()?, 50, Learner::Lid),
        ],
    };
    let tick = || progress(designs.len() * splits);
    let runs = run_all(designs.len(), splits, &tick, |design, split| {
        changes(&designs[design].deal(seed, split)?)
    })?;
    let note = format!(
        "Brier skill in percent on test rows, and how each variant changes it: mean ± 95% interval over {splits} splits."
    );
    Ok(Study {
        title: "What each part of the default methods earns".to_owned(),
        findings: vec!["A part earns its place where removing it lowers the score.".to_owned()],
        settings: designs.iter().map(|design| design.name.clone()).collect(),
        spent_unit: "queries",
        parts: vec![Part::new("Probing", note, Spread::Interval, &runs)],
    })
}

fn changes(parties: &Parties) -> Result<Vec<Reading>, LabError> {
    let score = |params| {
        let settings = Settings {
            params,
            ..without_estimate()
        };
        let model = parties.learn(&parties.members, settings)?.model;
        Ok::<_, LabError>(Scores::of(&model, &parties.test)?.brier_skill)
    };
    let usual = score(Params::default())?;
    let mut readings = vec![Reading::new("the defaults", usual)];
    for (name, change) in VARIANTS {
        let mut params = Params::default();
        change(&mut params);
        readings.push(Reading::new(name, score(params)? - usual));
    }
    Ok(readings)
}

//! What each part of the default methods earns: the same deals, with one thing changed at a time.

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
    ("one round", |it| it.rounds = 1),
    ("no probe beyond the own ranges", |it| it.wide_share = 0.0),
    ("usual labels only", |it| it.balanced_labels = false),
    ("no round of usual labels", |it| it.usual_share = 0.0),
    ("every member heard", |it| it.screen_members = false),
    ("no sharpening of the vote", |it| it.sharpness = 1.0),
    ("a prior of twice the spread of risk", |it| {
        it.risk_spread *= 2.0
    }),
    ("no own model", |it| it.own_weight = 0.0),
    ("no calibration", |it| it.calibrate = false),
    ("a third of the student's rows", |it| it.student_rows /= 3),
    ("no rows like the own cases", |it| it.local_share = 0.0),
    ("rules ten times as dear", |it| {
        it.leaf_cost *= 10.0;
        it.line_cost *= 10.0;
    }),
];

/// Runs every variant on `splits` deals of `data`, or of the shipped tables. `progress` is called
/// after each deal with the number of deals in all.
pub fn run(
    data: Option<(String, Dataset)>,
    splits: usize,
    seed: u64,
    progress: &(dyn Fn(usize) + Sync),
) -> Result<Study, LabError> {
    let designs = match data.clone() {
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
    let taught = if data.is_some() {
        1
    } else {
        crate::teaching::ABLATION_TABLES
    };
    let tick = || progress((designs.len() + taught) * splits);
    let teaching = crate::teaching::ablation(data, splits, seed, &tick)?;
    let runs = run_all(designs.len(), splits, &tick, |design, split| {
        changes(&designs[design].deal(seed, split)?)
    })?;
    let note = format!(
        "Brier skill in percent on test rows, and how each variant changes it: mean ± 95% interval over {splits} splits."
    );
    let settings = Some(teaching.settings);
    let of_teaching = teaching.parts.into_iter().map(|part| Part {
        settings: settings.clone(),
        ..part
    });
    let of_probing = Part::new("Probing", note, Spread::Interval, &runs);
    Ok(Study {
        title: "What each part of the default methods earns".to_owned(),
        findings: vec!["A part earns its place where removing it lowers the score.".to_owned()],
        settings: designs.iter().map(|design| design.name.clone()).collect(),
        spent_unit: "queries",
        parts: std::iter::once(of_probing).chain(of_teaching).collect(),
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

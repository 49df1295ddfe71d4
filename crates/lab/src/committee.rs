//! Puertas & Armengol's Table 1, their future work, and probing on the same splits.

use learners::voting::Committee;
use learners::{Body, Learner};
use model::Model;
use poor_agent::paper::{Aggregate, PaperOptions};
use poor_agent::{Member, Method, Settings};
use table::Dataset;

use crate::domains::Shipped;
use crate::parties::{Design, MEMBERS, Parties, without_estimate};
use crate::study::{Reading, Spread, accuracy, run_all};
use crate::{LabError, Part, Study};

const BEST_MEMBERS: usize = 3;
const LEARNED: &str = "learned theory";
const PROBING: &str = "probing";
const FOREST_ALONE: &str = "forest alone";

/// What to run on.
pub struct Options {
    /// A table to use instead of the paper's, with its name.
    pub data: Option<(String, Dataset)>,
    /// For `data`: the poor agent's cases.
    pub own_cases: usize,
    /// For `data`: the most cases that a member holds.
    pub member_cases: usize,
    /// How many splits the paper's method runs on.
    pub splits: usize,
    /// How many of the splits also run probing, which takes far longer.
    pub probe_splits: usize,
    /// The points of probing's learning curve, in rising order.
    pub queries: Vec<usize>,
    /// The source of every random choice.
    pub seed: u64,
}

/// One row of Table 1.
struct Setting {
    design: Design,
    /// Own theory, its multiple answers, learned theory, its multiple answers, and LID alone.
    published: Option<[f64; 5]>,
}

fn the_papers_settings() -> Result<Vec<Setting>, LabError> {
    let (car, soybean) = (
        ("Car", Shipped::Car.load()?, 10),
        ("Soybean", Shipped::Soybean.load()?, 5),
    );
    let table_1 = [
        (&car, 50, [61.86, 15.22, 75.61, 0.02, 73.0]),
        (&car, 100, [64.64, 16.64, 78.67, 0.02, 77.0]),
        (&soybean, 37, [45.06, 17.05, 52.69, 0.37, 53.07]),
        (&soybean, 50, [54.38, 15.64, 61.31, 0.09, 58.08]),
        (&soybean, 100, [66.51, 16.53, 68.43, 0.05, 74.61]),
    ];
    let setting = |((name, data, test_one_in), own_cases, published): (
        &(&str, Dataset, usize),
        usize,
        [f64; 5],
    )| Setting {
        design: Design {
            test_one_in: *test_one_in,
            ..Design::new(name, data.clone(), own_cases, Learner::Lid)
        },
        published: Some(published),
    };
    Ok(table_1.map(setting).into())
}

/// `progress` is called after each run with the number of runs in all.
pub fn run(options: Options, progress: &(dyn Fn(usize) + Sync)) -> Result<Study, LabError> {
    let Options {
        own_cases,
        member_cases,
        splits,
        probe_splits,
        seed,
        ..
    } = options;
    let settings = match options.data {
        None => the_papers_settings()?,
        Some((name, data)) => vec![Setting {
            design: Design {
                member_cases,
                ..Design::new(&name, data, own_cases, Learner::Lid)
            },
            published: None,
        }],
    };
    let tick = || progress(settings.len() * (splits + probe_splits));
    let deal = |setting: usize, split: usize| settings[setting].design.deal(seed, split);
    let paper = run_all(settings.len(), splits, &tick, |setting, split| {
        deal(setting, split)?.paper(settings[setting].published)
    })?;
    let probing = run_all(settings.len(), probe_splits, &tick, |setting, split| {
        deal(setting, split)?.probing(&options.queries)
    })?;

    let note = |splits: usize| {
        format!("Percent of test rows, mean ± 95% interval over {splits} random splits.")
    };
    let mut paper = Part::new(
        "Table 1",
        note(splits) + " Five LID members; no answer and multiple answers count as wrong.",
        Spread::Interval,
        &paper,
    );
    let first_option = paper
        .measures
        .iter()
        .position(|measure| measure.name == "confidence alone")
        .unwrap_or(0);
    let future_work = Part {
        heading: "The paper's future work".to_owned(),
        note: note(splits),
        settings: None,
        measures: paper.measures.split_off(first_option),
    };
    let probing = Part::new(
        "Probing, and learning alone",
        note(probe_splits)
            + " No party learns a test row's class. Where the queries cover every possible row, as on Car, the members are asked about the test rows too.",
        Spread::Interval,
        &probing,
    );
    let finding = |(index, setting): (usize, &Setting)| {
        let ours = format!(
            "{}: the paper's method scores {:.1}%",
            setting.design.name,
            paper.mean(LEARNED, index)
        );
        let published = setting
            .published
            .map(|published| format!(" (published: {}%)", published[2]))
            .unwrap_or_default();
        let others = format!(
            ", a forest on the own cases alone {:.1}%, and probing {:.1}%",
            probing.mean(FOREST_ALONE, index),
            probing.mean(PROBING, index)
        );
        format!(
            "{ours}{published}{}.",
            if probe_splits > 0 { &others } else { "" }
        )
    };
    Ok(Study {
        title: "Learning from a committee: Puertas & Armengol's results beside ours".to_owned(),
        findings: settings.iter().enumerate().map(finding).collect(),
        settings: settings
            .iter()
            .map(|setting| setting.design.name.clone())
            .collect(),
        spent_unit: "queries",
        parts: [paper, future_work, probing]
            .into_iter()
            .filter(|part| !part.measures.is_empty())
            .collect(),
    })
}

impl Parties {
    fn theories(&self, members: &[Member], options: PaperOptions) -> Result<Model, LabError> {
        let settings = Settings {
            method: Method::Paper(Box::new(options)),
            ..without_estimate()
        };
        Ok(self.learn(members, settings)?.model)
    }

    fn paper(&self, published: Option<[f64; 5]>) -> Result<Vec<Reading>, LabError> {
        let published = |index: usize| published.map(|figures| figures[index]);
        let plain = PaperOptions::default;
        let (own, learned) = (
            Model::fit(Learner::Indie, &self.own, self.seed)?,
            self.theories(&self.members, plain())?,
        );
        let ((own_several, own_none), (several, none)) =
            (self.indecision(&own), self.indecision(&learned));
        let mut readings = vec![
            Reading::new("own theory", accuracy(&own, &self.test)).published(published(0)),
            Reading::new("own theory: multiple answers", own_several).published(published(1)),
            Reading::new("own theory: no answer", own_none),
            Reading::new(LEARNED, accuracy(&learned, &self.test))
                .published(published(2))
                .level(),
            Reading::new("learned theory: multiple answers", several).published(published(3)),
            Reading::new("learned theory: no answer", none),
            Reading::new(
                "LID alone",
                accuracy(&Model::fit(Learner::Lid, &self.own, self.seed)?, &self.test),
            )
            .published(published(4)),
        ];
        let (earlier, last) = self.members.split_at(MEMBERS - 1);
        let options = [
            (
                "confidence alone",
                &self.members[..],
                PaperOptions {
                    aggregate: Aggregate::Confidence,
                    ..plain()
                },
            ),
            (
                "own theory as a voter",
                &self.members,
                PaperOptions {
                    own_voter: true,
                    ..plain()
                },
            ),
            (
                "combiner",
                &self.members,
                PaperOptions {
                    aggregate: Aggregate::Combiner,
                    ..plain()
                },
            ),
            (
                "arbiter",
                &self.members,
                PaperOptions {
                    aggregate: Aggregate::Arbiter,
                    ..plain()
                },
            ),
            (
                "best 3 members",
                &self.members,
                PaperOptions {
                    best: Some(BEST_MEMBERS),
                    ..plain()
                },
            ),
            (
                "4 members, then a fifth added",
                last,
                PaperOptions {
                    extend: Some(self.theories(earlier, plain())?),
                    ..plain()
                },
            ),
        ];
        for (name, members, options) in options {
            readings.push(Reading::new(
                name,
                accuracy(&self.theories(members, options)?, &self.test),
            ));
        }
        Ok(readings)
    }

    /// The percentages of test rows that get several answers, and none.
    fn indecision(&self, model: &Model) -> (f64, f64) {
        let problems = self.test.table().align(model.schema());
        let answers = match model.body() {
            Body::Theory(theory) => theory.covering(&problems),
            Body::Committee(committee) => Committee::candidates(committee, &problems),
            _ => Vec::new(),
        };
        let percent = |counts: fn(usize) -> bool| {
            100.0
                * answers
                    .iter()
                    .filter(|classes| counts(classes.len()))
                    .count() as f64
                / self.test.rows() as f64
        };
        (
            percent(|classes| classes > 1),
            percent(|classes| classes == 0),
        )
    }

    fn probing(&self, curve: &[usize]) -> Result<Vec<Reading>, LabError> {
        let alone = |learner: Learner| {
            Ok::<_, LabError>(accuracy(
                &Model::fit(learner, &self.own, self.seed)?,
                &self.test,
            ))
        };
        let mut readings = vec![
            Reading::new(FOREST_ALONE, alone(Learner::Forest)?).level(),
            Reading::new("scorecard alone", alone(Learner::Scorecard)?).level(),
        ];
        let mut estimate = None;
        for &queries in curve {
            let outcome = self.learn(
                &self.members,
                Settings {
                    queries: Some(queries),
                    estimate: curve.last() == Some(&queries),
                    ..Settings::default()
                },
            )?;
            readings
                .push(Reading::new(PROBING, accuracy(&outcome.model, &self.test)).after(queries));
            estimate = outcome.summary.estimated_accuracy;
        }
        readings.extend(
            estimate.map(|estimate| Reading::new("probing's own estimate", 100.0 * estimate)),
        );
        Ok(readings)
    }
}

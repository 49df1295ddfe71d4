//! What a small site gains by asking, between learning alone and pooling everyone's rows.

use learners::Learner;
use model::{DecisionRule, Model};
use poor_agent::{Settings, Student};
use table::score::{Evaluation, auc, brier};
use table::{Dataset, Probabilities};

use crate::domains::Shipped;
use crate::parties::{Design, Parties, without_estimate};
use crate::study::{Reading, Spread, accuracy, run_all};
use crate::{LabError, Part, Study};

/// The lines of a scorecard that fits on a card.
const FEW_RULES: usize = 12;
const ALONE: &str = "regression alone";
const ASKING: &str = "asking";
const POOLED: &str = "everyone's rows pooled";

/// A name, and where to find it among the scores.
type Measure = (&'static str, fn(&Scores) -> f64);

/// What to compare on.
pub struct Options {
    /// A table with its name; the shipped credit table if there is none.
    pub data: Option<(String, Dataset)>,
    /// The column that says which site holds each row. Without one, five members are dealt at random.
    pub site_column: Option<String>,
    /// The poor agent's cases.
    pub own_cases: usize,
    /// The most rows that a member holds.
    pub member_cases: usize,
    /// How many deals to average over.
    pub splits: usize,
    /// The source of every random choice.
    pub seed: u64,
}

/// A model's scores on test rows, in percent.
#[derive(Debug, Clone, Copy, serde::Serialize)]
pub struct Scores {
    /// The area under the ROC curve, as a mean over the classes, each against the rest.
    pub auc: f64,
    /// The share of the Brier score of quoting the classes' shares that the model removes.
    pub brier_skill: f64,
    /// The mean of the classes' recalls, under the balanced rule.
    pub balanced_accuracy: f64,
    /// With the most probable class.
    pub accuracy: f64,
}

impl Scores {
    pub(crate) fn of(model: &Model, test: &Dataset) -> Result<Self, LabError> {
        let (classes, truth) = (test.classes().len(), test.codes());
        let own = model.probabilities(test.table());
        let places = test.classes().codes_in(model.classes());
        let aligned = own.iter().flat_map(|row| table::recode(&places, row, 0.0));
        let probabilities = Probabilities::new(classes, aligned.collect());
        let of_class = |class: usize| {
            let is_it = truth.iter().map(|&actual| actual as usize == class);
            auc(probabilities.of_class(class).into_iter().zip(is_it))
        };
        let counts = test.labels().counts().into_iter().map(|count| count as f64);
        let shares =
            Probabilities::from_weights(classes, Vec::from_iter(counts).repeat(test.rows()));
        let balanced = model.predict_with(test.table(), &DecisionRule::Balanced)?;
        let balanced = Evaluation::new(test.labels(), &balanced);
        Ok(Self {
            auc: mean_percent((0..classes).filter_map(of_class)),
            brier_skill: 100.0 * (1.0 - brier(&probabilities, truth) / brier(&shares, truth)),
            balanced_accuracy: mean_percent(
                (0..classes).filter_map(|class| balanced.recall(class)),
            ),
            accuracy: accuracy(model, test),
        })
    }
}

fn mean_percent(shares: impl Iterator<Item = f64>) -> f64 {
    let shares: Vec<f64> = shares.collect();
    100.0 * shares.iter().sum::<f64>() / shares.len() as f64
}

/// `progress` is called after each run with the number of runs in all.
pub fn run(options: Options, progress: &(dyn Fn(usize) + Sync)) -> Result<Study, LabError> {
    let (name, data) = match options.data {
        Some(named) => named,
        None => ("Credit".to_owned(), Shipped::Credit.load()?),
    };
    let mut design = Design::new(&name, data, options.own_cases, Learner::default());
    design.member_cases = options.member_cases;
    if let Some(column) = &options.site_column {
        design = design.with_sites(column)?;
    }
    let tick = || progress(options.splits);
    let runs = run_all(1, options.splits, &tick, |_, split| {
        let parties = design.deal(options.seed, split)?;
        // Test rows of one class have no AUC, and their baseline makes no error.
        let classes = parties.test.labels().counts().into_iter();
        let can_be_scored = classes.filter(|&rows| rows > 0).count() > 1;
        can_be_scored.then(|| compare(&parties)).transpose()
    })?;
    let runs = Vec::from_iter(runs.into_iter().flatten().flatten());
    if runs.is_empty() {
        return Err(LabError::OneClassToTest);
    }
    let measures: [Measure; 4] = [
        ("AUC", |scores| scores.auc),
        ("Brier skill", |scores| scores.brier_skill),
        ("balanced accuracy", |scores| scores.balanced_accuracy),
        ("accuracy", |scores| scores.accuracy),
    ];
    let readings = |(_, measure): &Measure| -> Vec<Vec<Reading>> {
        let reading = |(way, scores): &(&'static str, Scores)| Reading::new(way, measure(scores));
        runs.iter()
            .map(|run| run.iter().map(reading).collect())
            .collect()
    };
    let note = format!(
        "Percent, on test rows, as the mean ± 95% interval over the {} splits whose test rows have more than one class. Balanced accuracy is under the balanced rule.",
        runs.len()
    );
    let part = Part::new(
        &design.name,
        note,
        Spread::Interval,
        &measures.each_ref().map(readings),
    );
    let finding = |(measure, (name, _)): (usize, &(&str, _))| {
        let [alone, asking, pooled] = [ALONE, ASKING, POOLED].map(|way| part.mean(way, measure));
        format!(
            "{name}: {alone:.1} alone, {asking:.1} by asking, and {pooled:.1} with the rows pooled."
        )
    };
    Ok(Study {
        title: "A small site: alone, asking, and with everyone's rows pooled".to_owned(),
        findings: measures.iter().enumerate().take(2).map(finding).collect(),
        settings: measures.map(|(name, _)| name.to_owned()).into(),
        spent_unit: "queries",
        parts: vec![part],
    })
}

fn compare(parties: &Parties) -> Result<Vec<(&'static str, Scores)>, LabError> {
    let fit = |learner, data| Model::fit(learner, data, parties.seed);
    let ask = |settings| {
        parties
            .learn(&parties.members, settings)
            .map(|outcome| outcome.model)
    };
    let short = Settings {
        max_rules: FEW_RULES,
        ..without_estimate()
    };
    let boosted = Settings {
        student: Student::Boosted,
        ..without_estimate()
    };
    let models = [
        (ALONE, fit(Learner::Scorecard, &parties.own)?),
        ("forest alone", fit(Learner::Forest, &parties.own)?),
        ("asking, at most 12 rules", ask(short)?),
        (ASKING, ask(without_estimate())?),
        ("asking, boosted student", ask(boosted)?),
        (POOLED, fit(Learner::Boosted, &parties.pooled)?),
    ];
    let scored =
        |(way, model): &(&'static str, Model)| Ok((*way, Scores::of(model, &parties.test)?));
    models.iter().map(scored).collect()
}
